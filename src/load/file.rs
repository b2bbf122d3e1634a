//! One file, and the models that were read from it.

use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use super::Data;
use super::series::Snapshot;
use crate::base::text::file_name;
use crate::heap::Heap;
use crate::input::{FileStamp, Manifest, Warning, Warnings};
use crate::profile::Profile;
use crate::source::{Origin, Script, Scripts};
use crate::v8log::Log;

const MOSTLY_UNREACHABLE: &str = "most objects have no path from the root, as in Bun's snapshots, so retained sizes are too small and leaks may be missed";

/// A file is equal to itself alone.
#[derive(Clone, Default)]
pub struct File {
    /// As it was given.
    pub name: String,
    /// What the file holds, in words.
    pub contents: String,
    pub(super) warnings: Warnings,
    pub stamp: Option<FileStamp>,
    pub(super) written_at: Option<SystemTime>,
    /// Of the recording that it belongs to.
    pub(super) manifest: Option<Arc<Manifest>>,
    /// Its process or thread, if a recording tells.
    pub label: Option<String>,
    /// Of the isolates whose object statistics it has.
    pub(super) isolate_addresses: Vec<String>,
    pub log: Option<Arc<Log>>,
    pub profile: Option<Arc<Profile>>,
    /// `None` for a snapshot that a later one of its series has replaced.
    pub heap: Option<Arc<Heap>>,
    /// The snapshots that this one has replaced, oldest first.
    pub(super) earlier: Vec<Arc<Snapshot>>,
    /// Its object ids have nothing to do with theirs.
    pub(super) has_own_ids: bool,
    /// It was taken at exit, when the program had let go of its data, and so is in no series.
    pub is_after_release: bool,
    /// Its own summary, for when it keeps its graph and is not the newest.
    pub(super) snapshot: OnceLock<Snapshot>,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl File {
    pub fn short_name(&self) -> &str {
        file_name(&self.name)
    }

    /// What to call it on screen.
    pub fn title(&self) -> &str {
        self.label.as_deref().unwrap_or(self.short_name())
    }

    /// For a snapshot this walks the graph, unless a table has done so already.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.warnings.clone();
        if let Some(heap) = &self.heap
            && !heap.graph.is_dart
            && heap.unreachable_count() > heap.graph.node_count() / 2
        {
            warnings.add(MOSTLY_UNREACHABLE, 1);
        }
        warnings.iter().cloned().collect()
    }

    pub(super) fn add_contents(&mut self, contents: &str) {
        if !self.contents.is_empty() {
            self.contents += ", ";
        }
        self.contents += contents;
    }

    pub(super) fn add_profile(&mut self, profile: Profile) {
        self.add_contents(&profile.describe());
        self.profile = Some(Arc::new(profile));
    }

    pub fn scripts(&self) -> Option<&Scripts> {
        let logged = self.log.as_ref().map(|log| &log.scripts);
        logged.or(self.profile.as_ref().map(|profile| &profile.scripts))
    }

    /// Those of a snapshot too.
    pub(super) fn all_scripts(&self) -> impl Iterator<Item = &Script> {
        let of_heap = self.heap.iter().flat_map(|heap| heap.scripts().values());
        self.scripts()
            .into_iter()
            .flat_map(Scripts::iter)
            .chain(of_heap)
    }

    pub fn ran_own_code(&self) -> bool {
        self.all_scripts().any(Script::is_own_file)
    }

    /// Why lines of the program's own scripts may not be those of its files.
    pub(super) fn doubts_about_lines(&self) -> Vec<String> {
        let own = self
            .all_scripts()
            .filter(|script| script.origin() == Origin::App);
        let mut doubts: Vec<_> = own.filter_map(Script::doubt).collect();
        doubts.sort();
        doubts.dedup();
        doubts
    }

    /// False for data that is pooled.
    pub fn has(&self, data: Data) -> bool {
        let log_has = |test: fn(&Log) -> bool| self.log.as_deref().is_some_and(test);
        let heap_has = |test: fn(&Heap) -> bool| self.heap.as_deref().is_some_and(test);
        match data {
            Data::Events => self.has(Data::Maps) || self.has(Data::Sites) || self.has(Data::Deopts),
            Data::Maps => log_has(|log| !log.maps.is_empty()),
            Data::Sites => log_has(|log| !log.sites.misses.is_empty()),
            Data::Deopts => log_has(|log| !log.deopts.is_empty()),
            Data::Timers => log_has(|log| !log.timers.is_empty()),
            Data::Ticks => self.has(Data::Stacks) && !self.has(Data::Allocations),
            Data::LoggedTicks => self.has(Data::Ticks) && self.log.is_some(),
            Data::Stacks => self.profile.is_some() && !self.is_of_garbage(),
            Data::Scripts => self.scripts().is_some_and(|scripts| !scripts.is_empty()),
            Data::Heap => self.heap.is_some(),
            Data::JavaScriptHeap => heap_has(|heap| !heap.graph.is_dart),
            Data::Allocations => {
                self.profile.as_deref().is_some_and(Profile::is_of_memory) && !self.is_of_garbage()
            }
            Data::Dart => heap_has(|heap| heap.graph.is_dart),
            Data::Anything
            | Data::Memory
            | Data::ObjectStats
            | Data::Pauses
            | Data::Zones
            | Data::RuntimeCalls
            | Data::CounterDump => false,
        }
    }

    /// Logging maps slows a program, so only ticks without them show where its time goes.
    pub fn is_clean_profile(&self) -> bool {
        self.has(Data::Ticks) && !self.has(Data::Maps)
    }

    pub fn is_worker(&self) -> bool {
        self.worker_number().is_some() || self.all_scripts().any(Script::starts_worker)
    }
}
