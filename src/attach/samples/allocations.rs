//! A sampled heap profile: who allocated, since its start, what is still live.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::SampleKind;
use crate::attach::inspector::{Limit, TargetThread, Trouble};
use crate::attach::{Attachment, News};
use crate::base::HashSet;
use crate::input::SAMPLING_INTERVAL;

/// Bounds what is lost if the process dies, as a growing one may. A fetch stops it for up to 40 ms.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);
const READ: &str = "HeapProfiler.getSamplingProfile";
const STOP: &str = "HeapProfiler.stopSampling";

pub struct AllocationSampling {
    number: usize,
    last_save: Instant,
}

/// The threads in which V8 samples allocations.
#[derive(Default)]
pub struct Samplers {
    /// A series of samples reads them, so they run until we leave.
    are_kept: bool,
    started: HashSet<TargetThread>,
    /// An isolate has one sampler. In these the program runs it itself, so it is read and never stopped.
    borrowed: HashSet<TargetThread>,
}

#[derive(Deserialize)]
struct Fetched {
    profile: Box<RawValue>,
}

impl Attachment {
    pub(super) fn start_allocations(&mut self) -> Result<()> {
        self.allocation_sampling = Some(AllocationSampling {
            number: self.recording.next_number(SampleKind::Allocations),
            last_save: Instant::now(),
        });
        self.start_samplers()
            .inspect_err(|_| self.allocation_sampling = None)
    }

    pub(super) fn tend_allocations(&mut self) -> Result<()> {
        let is_due = |sampling: &AllocationSampling| sampling.last_save.elapsed() >= SAVE_INTERVAL;
        if self.allocation_sampling.as_ref().is_some_and(is_due) {
            self.save_allocations_so_far()?;
        }
        self.start_samplers()
    }

    pub(super) fn save_allocations_so_far(&mut self) -> Result<()> {
        self.fetch_allocations(READ)?;
        Ok(())
    }

    pub(super) fn finish_allocations(&mut self) -> Result<PathBuf> {
        self.keep_late_sources();
        let fetched = self.fetch_allocations(STOP);
        self.allocation_sampling = None;
        if !self.samplers.are_kept {
            self.samplers = Samplers::default();
        }
        fetched?.context("the sampler was not running")
    }

    /// In each thread where none runs, such as a worker that is new.
    fn start_samplers(&mut self) -> Result<()> {
        if self.allocation_sampling.is_none() {
            return Ok(());
        }
        let mut isolates = self.session.isolates();
        isolates.retain(|isolate| !self.samplers.started.contains(isolate));
        self.on_each(isolates, SampleKind::Allocations, Self::start_sampler)?;
        Ok(())
    }

    /// Saves the profile of one sample of a series. The first starts the sampler, and so is nearly empty.
    pub(super) fn take_stacks(&mut self, isolate: TargetThread, number: usize) -> Result<PathBuf> {
        self.samplers.are_kept = true;
        if !self.samplers.started.contains(&isolate) {
            self.start_sampler(isolate)?;
        }
        self.fetch_profile(isolate, READ, number)
    }

    pub(super) fn sampling_interval(&self, isolate: TargetThread) -> Option<u64> {
        (!self.samplers.borrowed.contains(&isolate)).then_some(SAMPLING_INTERVAL)
    }

    fn start_sampler(&mut self, isolate: TargetThread) -> Result<()> {
        self.samplers.started.insert(isolate);
        match self.session.command(isolate, READ, json!({})) {
            Ok(()) => {
                self.samplers.borrowed.insert(isolate);
                let remark = "the program samples its allocations itself, so the profile starts where its own does";
                self.tell(News::Remark(remark.to_owned()));
                Ok(())
            }
            Err(error) if error.is::<Trouble>() => Err(error),
            Err(_not_running) => {
                let started =
                    self.session
                        .command(isolate, "HeapProfiler.startSampling", json!({}));
                if started.is_err() {
                    // The start may still be queued.
                    self.session.send(isolate, STOP, json!({})).ok();
                }
                started
            }
        }
    }

    fn fetch_allocations(&mut self, method: &'static str) -> Result<Option<PathBuf>> {
        let Some(sampling) = &mut self.allocation_sampling else {
            return Ok(None);
        };
        sampling.last_save = Instant::now();
        let number = sampling.number;
        let mut isolates = self.session.isolates();
        isolates.retain(|isolate| self.samplers.started.contains(isolate));
        self.on_each(isolates, SampleKind::Allocations, |own, isolate| {
            let runs_on = own.samplers.are_kept || own.samplers.borrowed.contains(&isolate);
            own.fetch_profile(isolate, if runs_on { READ } else { method }, number)
        })
    }

    fn fetch_profile(
        &mut self,
        isolate: TargetThread,
        method: &'static str,
        number: usize,
    ) -> Result<PathBuf> {
        let request = self.session.send(isolate, method, json!({}))?;
        let Fetched { profile } = self.session.reply(request, Limit::USUAL)?;
        let name = self
            .recording
            .name(SampleKind::Allocations, number, isolate);
        self.recording.save(name, profile.get().as_bytes())
    }
}
