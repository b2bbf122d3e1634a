//! CPU profiles and sampled heap profiles in JSON: flat, as a tree, or in the chunks of a trace.

mod events;
mod frames;
mod nodes;
mod pprof;
mod resolve;
#[cfg(test)]
pub mod tests;
mod thread;

use std::io::BufRead;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};

pub use self::events::ThreadEvents;
use self::frames::Frames;
use self::thread::ThreadNodes;
use super::{
    LineTicks, PageLayout, Profile, Sample, SampledAllocation, StacksBuilder, Unit, Weight,
};
use crate::base::{HashMap, count_in_order};
use crate::input::json::Scanner;
use crate::input::{Disk, Warnings};

const DAMAGED: &str = "the profile is cut short or damaged; what came before was kept";

/// Sums the profiles of any number of threads.
#[derive(Default)]
pub struct ProfileReader {
    frames: Frames,
    stacks: StacksBuilder,
    thread: ThreadNodes,
    samples: Vec<Sample>,
    lines: Vec<LineTicks>,
    threads: Vec<Range<usize>>,
    long_tasks: Option<Vec<Range<usize>>>,
    layouts: Vec<PageLayout>,
    is_of_memory: bool,
    allocations: Vec<SampledAllocation>,
    lacks_times: bool,
    /// Its samples say how long they took, but not when.
    has_only_durations: bool,
    warnings: Warnings,
}

impl ProfileReader {
    /// Reads a file that is one profile.
    pub fn read_whole(
        reader: &mut impl BufRead,
        disk: &Disk,
        warnings: &mut Warnings,
    ) -> Result<Profile> {
        let mut profile = Self::default();
        let result = profile
            .thread
            .read(&mut Scanner::new(reader), &mut profile.frames);
        let is_damaged = result.is_err();
        if let Err(error) = result {
            if profile.thread.nodes.is_empty() || error.is::<std::io::Error>() {
                return Err(error.context("the profile cannot be read"));
            }
            profile.warnings.add(DAMAGED, 1);
        }
        profile.end_thread();
        ensure!(
            !profile.samples.is_empty() || !is_damaged,
            "the profile is cut short or damaged before its first sample"
        );
        Ok(profile.finish(disk, warnings))
    }

    /// Reads the next part of the current thread's profile, from a trace.
    pub fn read_chunk(&mut self, mut json: &[u8]) {
        let result = self
            .thread
            .read(&mut Scanner::new(&mut json), &mut self.frames);
        self.warnings.add(DAMAGED, result.is_err().into());
    }

    pub fn finish(mut self, disk: &Disk, warnings: &mut Warnings) -> Profile {
        warnings.append(self.warnings);
        let start = self
            .samples
            .iter()
            .map(|sample| sample.time)
            .min()
            .unwrap_or(0);
        for sample in &mut self.samples {
            sample.time -= start;
        }
        let lines = self
            .lines
            .into_iter()
            .map(|line| ((line.function, line.line), line.weight.ticks));
        let lines = count_in_order(lines);
        let has_clock = !self.is_of_memory && !self.lacks_times && !self.has_only_durations;
        let (functions, scripts) = self.frames.finish(disk);
        let mut profile = Profile {
            functions: Arc::new(functions),
            stacks: Arc::new(self.stacks.finish()),
            samples: self.samples,
            unit: if self.is_of_memory {
                Some(Unit::Bytes)
            } else {
                (!self.lacks_times).then_some(Unit::Micros)
            },
            has_clock,
            layouts: self
                .layouts
                .into_iter()
                .map(|layout| PageLayout {
                    forced_at: scripts.adopt(&layout.forced_at),
                    ..layout
                })
                .collect(),
            scripts,
            threads: self.threads,
            long_tasks: self.long_tasks,
            allocations: self.allocations,
            ..Profile::default()
        };
        // A file gives a line its ticks alone, so each lasts as long as the mean one of its function.
        let own: HashMap<_, _> = profile
            .weigh_by(|sample| Some(profile.running(sample)))
            .into_iter()
            .collect();
        let timed = |((function, line), ticks): ((_, _), u64)| {
            let own = own.get(&function).copied().unwrap_or_default();
            let amount = (own.amount as f64 * ticks as f64 / own.ticks.max(ticks).max(1) as f64)
                .round() as u64;
            LineTicks {
                function,
                line: profile.scripts.adopt(&line),
                weight: Weight { ticks, amount },
            }
        };
        profile.lines = lines.into_iter().map(timed).collect();
        profile
    }
}
