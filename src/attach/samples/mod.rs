//! Taking each kind of sample from the main thread and its workers.

mod allocations;
mod joined_profile;
mod object_stats;
mod profile;
mod series;
mod snapshot;
mod sources;
mod waits;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::de::IgnoredAny;
use serde_json::json;

pub(super) use self::allocations::{AllocationSampling, Samplers};
#[cfg(any(test, fuzzing))]
pub use self::joined_profile::JoinedProfile;
pub(super) use self::profile::Profiling;
use super::inspector::{Limit, TargetThread, Trouble};
use super::program::RuntimeKind;
use super::{Attachment, News};

/// The timer is set in a microtask, since the inspector may interrupt the runtime while it rearranges its timers.
const NEXT_TURN: &str =
    "Promise.resolve().then(() => new Promise((resolve) => setTimeout(resolve, 0)))";
const MAIN_TURN_LIMIT: Limit = Limit::of(Duration::from_secs(10));
/// The idle workers of a pool block in `Atomics.wait`, and there may be many.
const WORKER_TURN_LIMIT: Limit = Limit::of(Duration::from_secs(1));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SampleKind {
    Profile,
    Allocations,
    /// One of a series of allocation profiles.
    AllocationStep,
    ObjectStats,
    Snapshot,
}

impl SampleKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "CPU profile",
            Self::Allocations => "allocation profile",
            Self::AllocationStep => "allocation sample",
            Self::ObjectStats => "instance-type sample",
            Self::Snapshot => "heap snapshot",
        }
    }

    /// Whether it runs beside the program for a while. The others stop the program, and take one moment.
    pub fn is_continuous(self) -> bool {
        matches!(self, Self::Profile | Self::Allocations)
    }
}

impl Attachment {
    /// Starts a continuous sample.
    pub(super) fn start(&mut self, kind: SampleKind) -> Result<()> {
        // They cannot be had once the program has ended.
        self.keep_sources()?;
        match kind {
            SampleKind::Profile => self.start_profile(),
            _ => self.start_allocations(),
        }
    }

    /// Ends a continuous sample, or takes one of a moment. Returns the main thread's file.
    pub(super) fn take(&mut self, kind: SampleKind) -> Result<PathBuf> {
        match kind {
            SampleKind::Profile => self.finish_profile(),
            SampleKind::Allocations => self.finish_allocations(),
            SampleKind::AllocationStep => self.outside_profile(Self::take_allocation_step),
            SampleKind::ObjectStats => self.outside_profile(Self::take_object_stats),
            SampleKind::Snapshot => self.outside_profile(Self::take_snapshots),
        }
    }

    /// What must be done about once a second while we are attached.
    pub(super) fn tend(&mut self) -> Result<()> {
        self.release_logged_objects()?;
        self.tend_profile()?;
        self.tend_allocations()
    }

    fn send_to_all(&mut self, method: &'static str) {
        for isolate in self.session.isolates() {
            self.session.send(isolate, method, json!({})).ok();
        }
    }

    /// Returns the main thread's result. A worker that fails is left out with a remark.
    fn on_each<T>(
        &mut self,
        isolates: Vec<TargetThread>,
        kind: SampleKind,
        mut work: impl FnMut(&mut Self, TargetThread) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut of_main = None;
        for isolate in isolates {
            match (isolate, work(self, isolate)) {
                (TargetThread::Main, outcome) => of_main = Some(outcome?),
                (TargetThread::Worker(number), Err(error)) => self.tell(News::Remark(format!(
                    "worker {number} is left out of the {}: {error:#}",
                    kind.name()
                ))),
                (TargetThread::Worker(_), Ok(_)) => {}
            }
        }
        Ok(of_main)
    }

    /// A collection is a task, so it would wait in a blocked thread, and stop it at some later time.
    fn check_loop_turns(&mut self, isolate: TargetThread) -> Result<()> {
        // A browser holds back the timers of a hidden page.
        if self.program.kind == RuntimeKind::Page {
            return Ok(());
        }
        let limit = match isolate {
            TargetThread::Main => MAIN_TURN_LIMIT,
            TargetThread::Worker(_) => WORKER_TURN_LIMIT,
        };
        match self.session.resolve(isolate, NEXT_TURN, limit) {
            Err(error) if matches!(error.downcast_ref(), Some(Trouble::Silent(_))) => bail!(
                "its event loop did not turn in {} s, so it is blocked or stopped; a CPU profile shows where",
                limit.time.as_secs()
            ),
            outcome => outcome.map(|IgnoredAny| ()),
        }
    }
}
