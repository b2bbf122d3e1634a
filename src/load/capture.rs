//! Everything that was read from a set of files.

use std::sync::{Arc, OnceLock};

use super::joined_maps::JoinedMaps;
use super::pairing::{Pairs, Partners};
use super::recordings::Recording;
use super::{Data, File, FileWarning};
use crate::counters::Counters;
use crate::gc::GcStats;
use crate::source::Location;

/// Immutable once the loader has handed it over.
pub struct Capture {
    /// In the order of reading. Never empty.
    pub files: Vec<Arc<File>>,
    pub gc: Arc<GcStats>,
    pub counters: Arc<Counters>,
    /// Indices of `files`.
    pub(super) ranking: Vec<usize>,
    /// From each log to a profile of the same thread in another run.
    pub(super) clean_profiles: OnceLock<Pairs>,
    /// For each file that is a log: its maps in a snapshot of the same isolate.
    pub(super) joined_maps: Vec<OnceLock<Option<Arc<JoinedMaps>>>>,
    pub(super) recordings: Vec<Recording>,
    /// About the files of a folder that could not be read.
    pub(super) left_out: Vec<FileWarning>,
    pub(super) warnings: OnceLock<Vec<FileWarning>>,
}

impl Capture {
    pub fn is_recording(&self) -> bool {
        self.files.iter().any(|file| file.label.is_some())
    }

    /// Files that were named keep their order. In a folder the main isolate and the last snapshot come first.
    pub fn ranked_files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.ranking.iter().map(|&index| &self.files[index])
    }

    pub fn files_with(&self, data: Data) -> impl Iterator<Item = &Arc<File>> {
        self.ranked_files().filter(move |file| file.has(data))
    }

    pub fn has(&self, data: Data) -> bool {
        match data {
            Data::Anything => true,
            Data::ObjectStats => !self.gc.isolates.is_empty(),
            Data::Pauses => !self.gc.pauses.is_empty(),
            Data::Memory => self.has(Data::JavaScriptHeap) || self.has_growth_figures(),
            Data::Zones => !self.gc.zones.is_empty(),
            Data::RuntimeCalls => !self.counters.call_tables.is_empty(),
            Data::CounterDump => !self.counters.dumped.is_empty(),
            _ => self.files_with(data).next().is_some(),
        }
    }

    /// Whether anything but snapshots can show growth.
    pub(super) fn has_growth_figures(&self) -> bool {
        let has_collections = self.has(Data::ObjectStats) || self.has(Data::Pauses);
        let has_crash = !self.gc.crashes.is_empty()
            || !self.deaths().is_empty()
            || self.files.iter().any(|file| file.is_from_heap_limit());
        has_collections || has_crash || !self.sampled_threads().is_empty()
    }

    /// The profile that shows where the time of this log's thread goes.
    pub fn clean_profile_of(&self, log: &File) -> Option<&Arc<File>> {
        let pairs = self.clean_profiles();
        Some(&self.files[pairs.partner_of(self.index_of(log)?)?])
    }

    /// That profile or, failing that, the log's own ticks. Only a log's ticks can be charged to sites.
    pub fn logged_ticks_of<'a>(&'a self, log: &'a Arc<File>) -> Option<&'a Arc<File>> {
        self.clean_profile_of(log)
            .into_iter()
            .chain([log])
            .find(|file| file.has(Data::LoggedTicks))
    }

    /// The log whose events go with this profile.
    pub fn log_of(&self, clean_profile: &File) -> Option<&Arc<File>> {
        self.files_with(Data::Events).find(|log| {
            self.clean_profile_of(log)
                .is_some_and(|own| **own == *clean_profile)
        })
    }

    fn clean_profiles(&self) -> &Pairs {
        self.clean_profiles
            .get_or_init(|| Pairs::of_logs_and_profiles(self))
    }

    pub(super) fn index_of(&self, file: &File) -> Option<usize> {
        self.files.iter().position(|own| **own == *file)
    }
}

/// A capture, and what it is compared with.
#[derive(Clone)]
pub struct Loaded {
    pub capture: Arc<Capture>,
    pub baseline: Option<Arc<Capture>>,
    pub(super) partners: Arc<Partners>,
}

impl Loaded {
    pub fn captures(&self) -> impl Iterator<Item = &Arc<Capture>> {
        std::iter::once(&self.capture).chain(&self.baseline)
    }

    /// The baseline's come last.
    pub fn files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.captures().flat_map(|capture| &capture.files)
    }

    pub fn baseline_with(&self, data: Data) -> Option<&Arc<Capture>> {
        self.baseline.as_ref().filter(|baseline| baseline.has(data))
    }

    pub fn is_of_baseline(&self, file: &File) -> bool {
        self.baseline
            .as_ref()
            .is_some_and(|baseline| baseline.index_of(file).is_some())
    }

    /// The baseline's file that this one's data is compared with, if it has such data too.
    pub fn partner(&self, file: &File, data: Data) -> Option<&Arc<File>> {
        self.paired_with(file, data)
            .filter(|partner| partner.has(data))
    }

    /// The baseline's file of the same thread or process, whether or not that has such data.
    pub fn paired_with(&self, file: &File, data: Data) -> Option<&Arc<File>> {
        let index = self
            .partners
            .for_data(file, data)
            .partner_of(self.capture.index_of(file)?)?;
        Some(&self.baseline.as_ref()?.files[index])
    }

    /// For a place that a source map gave: where it is in the script that ran.
    pub fn place_that_ran(&self, original: &Location) -> Option<Location> {
        let mut scripts = self.files().flat_map(|file| file.all_scripts());
        scripts.find_map(|script| original.generated_in(script))
    }

    /// Says so if a file is no longer what was read.
    pub fn change_on_disk(&self) -> Option<String> {
        self.files().find_map(|file| {
            let change = file.stamp.as_ref()?.change()?;
            Some(format!("{} {change}", file.short_name()))
        })
    }
}
