//! The samples of a series, each with the process's vital figures before and after it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::SampleKind;
use crate::attach::Attachment;
use crate::attach::inspector::TargetThread;
use crate::attach::program::RuntimeKind;
use crate::base::units::now_ms;
use crate::input::{SampleRecord, VitalFigures};

const VITALS_MODULE: &str = include_str!("../../../assets/hook/vitals.cjs");

impl Attachment {
    pub(super) fn take_allocation_step(&mut self) -> Result<PathBuf> {
        self.keep_sources()?;
        let number = self.recording.next_number(SampleKind::Allocations);
        let isolates = self.session.isolates();
        self.on_each(isolates, SampleKind::AllocationStep, |own, isolate| {
            let before = own.vital_figures(isolate)?;
            let path = own.take_stacks(isolate, number)?;
            own.note_sample(isolate, before, &[&path]);
            Ok(path)
        })?
        .context("it has no main thread")
    }

    /// A runtime other than Node only tells the size of its heap.
    pub(super) fn vital_figures(&mut self, isolate: TargetThread) -> Result<VitalFigures> {
        if self.program.kind == RuntimeKind::Node {
            let script =
                format!("((module) => {{ {VITALS_MODULE}\nreturn module.exports(); }})({{}})");
            if let Ok(figures) = self.session.evaluate_with_require(isolate, &script) {
                return Ok(figures);
            }
        }
        let now = now_ms().unwrap_or(0);
        Ok(VitalFigures {
            time: now,
            uptime_ms: now as f64,
            heap_used: self.heap_used(isolate)?,
            ..VitalFigures::default()
        })
    }

    /// The files are worth having even if the figures after them cannot be had.
    pub(super) fn note_sample(
        &mut self,
        isolate: TargetThread,
        before: VitalFigures,
        files: &[&Path],
    ) {
        let Ok(after) = self.vital_figures(isolate) else {
            return;
        };
        let names = files.iter().filter_map(|path| path.file_name());
        let sample = SampleRecord {
            thread: isolate.number(),
            files: names.map(|name| name.display().to_string()).collect(),
            interval: self.sampling_interval(isolate),
            before,
            after,
            ..SampleRecord::default()
        };
        self.recording.add_sample(sample).ok();
    }
}
