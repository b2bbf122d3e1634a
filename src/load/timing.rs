//! What a recording adds to a thread's ticks: its run, its waits, and who made its garbage.

use std::sync::Arc;

use super::{Capture, File};
use crate::base::TimeRange;
use crate::input::{LoopRecord, OutputKind, RunRecord, WaitRecord};
use crate::profile::{Stall, VmState, Weight};

impl File {
    /// Which of the repeated runs it is from, from 0.
    pub(super) fn run_number(&self) -> Option<usize> {
        let started = self.provenance()?.started?;
        self.manifest
            .as_ref()?
            .runs
            .iter()
            .rposition(|run| run.started <= started)
    }

    /// Only the main thread's loop is watched.
    fn loop_records(&self) -> impl Iterator<Item = &LoopRecord> {
        let of_main_thread = self
            .thread()
            .and_then(|(pid, thread)| (thread == 0).then_some(pid));
        let number = self.number_of_profile();
        let all = self.manifest.iter().flat_map(|manifest| &manifest.loops);
        all.filter(move |record| Some(record.pid) == of_main_thread && record.profile == number)
    }

    /// From milliseconds since 1970 to the clock of its ticks.
    fn own_time(&self) -> impl Fn(u64) -> u64 {
        let started = self.provenance().and_then(|provenance| provenance.started);
        move |time| {
            time.saturating_sub(started.unwrap_or(time))
                .saturating_mul(1000)
        }
    }

    /// The time for which a log's thread has waited. Its gaps also have the time that it lacked a core, so the hook's sum counts if
    /// there is one. That is too coarse for a range.
    pub fn time_in_gaps(&self, range: Option<TimeRange>) -> u64 {
        let mut records = self.loop_records().peekable();
        if self.log.is_some() && range.is_none() && records.peek().is_some() {
            let samples = self.profile.iter().flat_map(|profile| &profile.samples);
            let with_ticks: Weight = samples
                .filter(|sample| sample.state == VmState::Idle)
                .map(|sample| sample.weight)
                .sum();
            return records
                .map(|record| record.idle_us)
                .fold(0, u64::saturating_add)
                .saturating_sub(with_ticks.amount);
        }
        let within = |gap: &TimeRange| {
            let range = range.unwrap_or(*gap);
            gap.end
                .min(range.end)
                .saturating_sub(gap.start.max(range.start))
        };
        self.profile
            .iter()
            .flat_map(|profile| &profile.gaps)
            .map(within)
            .fold(0, u64::saturating_add)
    }

    /// Each with the time by which it had ended.
    pub fn waits(&self) -> impl Iterator<Item = (u64, &WaitRecord)> {
        let own_time = self.own_time();
        self.loop_records().flat_map(move |record| {
            let time = own_time(record.time);
            record.waits.iter().map(move |wait| (time, wait))
        })
    }

    /// Under full load, many short calls of one function look like a long one. The hook's timer tells them apart.
    pub fn stalls(&self) -> Vec<&Stall> {
        let own_time = self.own_time();
        // Only a log's clock is known to the millisecond.
        let turning = self
            .log
            .iter()
            .flat_map(|_log| self.loop_records())
            .flat_map(|record| &record.turning);
        let turning: Vec<_> = turning
            .map(|&(start, end)| TimeRange {
                start: own_time(start),
                end: own_time(end),
            })
            .collect();
        let is_many_turns = |stall: &Stall| {
            let middle = stall.range.start.midpoint(stall.range.end);
            let next = turning.partition_point(|range| range.end < middle);
            turning
                .get(next)
                .is_some_and(|range| range.contains(middle))
        };
        let all = self
            .profile
            .iter()
            .flat_map(|profile| &profile.episodes().stalls);
        all.filter(|stall| !is_many_turns(stall)).collect()
    }

    /// Nothing in such a file says that its objects are not all live.
    pub fn is_of_garbage(&self) -> bool {
        self.profile
            .as_ref()
            .is_some_and(|profile| profile.is_of_memory())
            && self
                .provenance()
                .is_some_and(|provenance| provenance.kind == OutputKind::Garbage)
    }
}

impl Capture {
    pub fn runs(&self) -> Vec<RunRecord> {
        self.recordings
            .iter()
            .flat_map(|recording| &recording.manifest.runs)
            .copied()
            .collect()
    }

    /// The profile of all that this file's thread allocated, live or not.
    pub fn garbage_of(&self, file: &File) -> Option<&Arc<File>> {
        let thread = file.thread()?;
        self.files
            .iter()
            .find(|other| other.is_of_garbage() && other.thread() == Some(thread))
    }
}
