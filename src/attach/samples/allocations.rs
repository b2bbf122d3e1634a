//! A sampled heap profile: who allocated, since its start, what is still live.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::SampleKind;
use crate::attach::Attachment;
use crate::attach::inspector::{Isolate, Limit};
use crate::base::HashSet;

/// Bounds what is lost if the process dies, as a growing one may. A fetch stops it for up to 40 ms.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

pub struct AllocationSampling {
    number: usize,
    last_save: Instant,
    started: HashSet<Isolate>,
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
            started: HashSet::new(),
        });
        self.start_samplers().inspect_err(|_| {
            self.allocation_sampling = None;
            // The start may still be queued.
            self.send_to_all("HeapProfiler.stopSampling");
        })
    }

    pub(super) fn tend_allocations(&mut self) -> Result<()> {
        let is_due = |sampling: &AllocationSampling| sampling.last_save.elapsed() >= SAVE_INTERVAL;
        if self.allocation_sampling.as_ref().is_some_and(is_due) {
            self.save_allocations_so_far()?;
        }
        self.start_samplers()
    }

    pub(super) fn save_allocations_so_far(&mut self) -> Result<()> {
        self.fetch_allocations("HeapProfiler.getSamplingProfile")?;
        Ok(())
    }

    pub(super) fn finish_allocations(&mut self) -> Result<PathBuf> {
        self.keep_late_sources();
        let fetched = self.fetch_allocations("HeapProfiler.stopSampling");
        self.allocation_sampling = None;
        fetched?.context("the sampler was not running")
    }

    /// In each thread where none runs, such as a worker that is new.
    fn start_samplers(&mut self) -> Result<()> {
        let Some(sampling) = &mut self.allocation_sampling else {
            return Ok(());
        };
        let mut isolates = self.session.isolates();
        isolates.retain(|isolate| !sampling.started.contains(isolate));
        sampling.started.extend(&isolates);
        self.on_each(isolates, SampleKind::Allocations, |own, isolate| {
            own.session
                .command(isolate, "HeapProfiler.startSampling", json!({}))
        })?;
        Ok(())
    }

    fn fetch_allocations(&mut self, method: &'static str) -> Result<Option<PathBuf>> {
        let Some(sampling) = &mut self.allocation_sampling else {
            return Ok(None);
        };
        sampling.last_save = Instant::now();
        let number = sampling.number;
        let mut isolates = self.session.isolates();
        isolates.retain(|isolate| sampling.started.contains(isolate));
        self.on_each(isolates, SampleKind::Allocations, |own, isolate| {
            let request = own.session.send(isolate, method, json!({}))?;
            let Fetched { profile } = own.session.reply(request, Limit::USUAL)?;
            let name = own.recording.name(SampleKind::Allocations, number, isolate);
            own.recording.save(name, profile.get().as_bytes())
        })
    }
}
