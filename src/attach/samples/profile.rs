//! A CPU profile, fetched in parts.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::SampleKind;
use super::joined_profile::{JoinedProfile, ProfilePart};
use super::waits::WaitWatch;
use crate::attach::Attachment;
use crate::attach::inspector::TargetThread;
use crate::base::units::now_ms;
use crate::base::{HashMap, HashSet};

/// Bounds the samples that the process holds, and what is lost if it dies. Each start stops it for up to 0.2 s.
const LONGEST_PART: Duration = Duration::from_secs(60);

pub struct Profiling {
    number: usize,
    /// In milliseconds since 1970.
    start_time: Option<u64>,
    waits: Option<WaitWatch>,
    part_start: Instant,
    /// Those whose profiler has been asked to start for this part.
    started: HashSet<TargetThread>,
    profiles: HashMap<TargetThread, JoinedProfile>,
}

#[derive(Deserialize)]
struct Stopped {
    profile: ProfilePart,
}

impl Attachment {
    pub(super) fn start_profile(&mut self) -> Result<()> {
        ensure!(
            !self.program.takes_coverage || self.options.force,
            "the program takes code coverage, which V8 drops at the end of a CPU profile; --force takes the profile anyway"
        );
        let number = self.recording.next_number(SampleKind::Profile);
        self.profiling = Some(Profiling {
            number,
            waits: self.watch_waits(number),
            start_time: now_ms(),
            part_start: Instant::now(),
            started: HashSet::new(),
            profiles: HashMap::new(),
        });
        self.start_profilers().inspect_err(|_| self.drop_profile())
    }

    pub(super) fn tend_profile(&mut self) -> Result<()> {
        let is_due = |profiling: &Profiling| profiling.part_start.elapsed() >= LONGEST_PART;
        if self.profiling.as_ref().is_some_and(is_due) {
            self.fetch_parts()?;
        }
        self.fetch_waits("read");
        self.start_profilers()
    }

    fn fetch_waits(&mut self, method: &str) {
        let Some(profiling) = self.profiling.take() else {
            return;
        };
        if let Some(watch) = &profiling.waits {
            self.save_waits(watch, method).ok();
        }
        self.profiling = Some(profiling);
    }

    /// The pause for a sample is none of the program's doing, so the profile leaves it out.
    pub(super) fn outside_profile(
        &mut self,
        take: fn(&mut Self) -> Result<PathBuf>,
    ) -> Result<PathBuf> {
        self.fetch_parts()?;
        self.save_allocations_so_far()?;
        let taken = take(self);
        let restarted = self.start_profilers();
        taken.and_then(|path| restarted.map(|()| path))
    }

    pub(super) fn finish_profile(&mut self) -> Result<PathBuf> {
        let fetched = self.fetch_parts();
        self.fetch_waits("end");
        self.drop_profile();
        fetched?.context("the profiler was not running")
    }

    /// Also undoes a start that is still queued.
    fn drop_profile(&mut self) {
        self.profiling = None;
        self.send_to_all("Profiler.disable");
    }

    /// In each thread where none runs, such as a worker that is new.
    fn start_profilers(&mut self) -> Result<()> {
        let Some(profiling) = &mut self.profiling else {
            return Ok(());
        };
        let mut isolates = self.session.isolates();
        isolates.retain(|isolate| !profiling.started.contains(isolate));
        profiling.started.extend(&isolates);
        self.on_each(isolates, SampleKind::Profile, |own, isolate| {
            own.session.command(isolate, "Profiler.enable", json!({}))?;
            own.session.command(isolate, "Profiler.start", json!({}))
        })?;
        Ok(())
    }

    /// Stops the profilers, and saves each thread's profile so far.
    fn fetch_parts(&mut self) -> Result<Option<PathBuf>> {
        let Some(mut profiling) = self.profiling.take() else {
            return Ok(None);
        };
        let fetched = self.fetch_parts_into(&mut profiling);
        profiling.part_start = Instant::now();
        self.profiling = Some(profiling);
        fetched
    }

    fn fetch_parts_into(&mut self, profiling: &mut Profiling) -> Result<Option<PathBuf>> {
        let mut isolates: Vec<_> = profiling.started.drain().collect();
        isolates.sort();
        let mut stopped = Vec::new();
        self.on_each(isolates, SampleKind::Profile, |own, isolate| {
            let Stopped { profile } = own.session.call(isolate, "Profiler.stop", json!({}))?;
            profiling
                .profiles
                .entry(isolate)
                .or_default()
                .append(profile)?;
            stopped.push(isolate);
            Ok(())
        })?;
        self.keep_late_sources();
        let mut of_main = None;
        for isolate in stopped {
            let name = self
                .recording
                .name(SampleKind::Profile, profiling.number, isolate)
                .started_at(profiling.start_time);
            let json = serde_json::to_vec(&profiling.profiles[&isolate])?;
            of_main.get_or_insert(self.recording.save(name, &json)?);
        }
        Ok(of_main)
    }
}
