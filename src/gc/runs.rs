//! The pauses of each thread, from its start to its end. A log often has those of several processes.

use std::cmp::Reverse;

use super::pauses::{PauseKind, PausedThread};
use super::{GcStats, Pause};
use crate::base::group_in_order;

pub struct Run {
    /// `pid 401`, with as much more as it takes to tell it from the others.
    pub name: String,
    /// Indices of `GcStats::pauses`, in order of time.
    pub pauses: Vec<usize>,
}

/// A clock that goes back is a new process with the old pid, as in a container that was started again.
pub fn split(pauses: &[Pause]) -> Vec<Run> {
    let by_thread = group_in_order(
        pauses
            .iter()
            .enumerate()
            .map(|(index, pause)| (&pause.thread, index)),
    );
    let by_process = group_in_order(
        by_thread
            .into_iter()
            .map(|(thread, indices)| (thread.pid, (thread, indices))),
    );
    let mut runs = Vec::new();
    for (_, threads) in by_process {
        for (thread, indices) in &threads {
            let name = name_of(thread, threads.len() > 1);
            let lives = indices
                .chunk_by(|&earlier, &later| pauses[earlier].time_ms <= pauses[later].time_ms);
            for (life, number) in lives.zip(1..) {
                let name = if number == 1 {
                    name.clone()
                } else {
                    format!("{name} #{number}")
                };
                runs.push(Run {
                    name,
                    pauses: life.to_vec(),
                });
            }
        }
    }
    runs.sort_by_cached_key(|run| {
        Reverse(total_us(run.pauses.iter().map(|&index| &pauses[index])))
    });
    runs
}

fn name_of(thread: &PausedThread, has_siblings: bool) -> String {
    let process = thread
        .pid
        .map_or("the process".to_owned(), |pid| format!("pid {pid}"));
    match (&thread.isolate, thread.tid) {
        (Some(isolate), _) if has_siblings => format!("{process}, isolate {isolate}"),
        (_, Some(tid)) if has_siblings => format!("{process}, thread {tid}"),
        _ => process,
    }
}

pub fn total_us<'a>(pauses: impl IntoIterator<Item = &'a Pause>) -> u64 {
    pauses
        .into_iter()
        .map(|pause| pause.pause_us)
        .fold(0, u64::saturating_add)
}

impl GcStats {
    fn pauses_of(&self, run: &Run) -> impl Iterator<Item = &Pause> {
        run.pauses.iter().map(|&index| &self.pauses[index])
    }

    fn full_collections(&self, run: &Run) -> impl Iterator<Item = &Pause> {
        self.pauses_of(run)
            .filter(|pause| pause.kind == PauseKind::MarkCompact)
    }

    /// Of any one run or isolate.
    pub fn most_full_collections(&self) -> usize {
        let of_runs = self
            .runs
            .iter()
            .map(|run| self.full_collections(run).count());
        let of_isolates = self
            .isolates
            .iter()
            .map(|isolate| isolate.collections.len());
        of_runs.chain(of_isolates).max().unwrap_or(0)
    }

    /// The time in microseconds, and the bytes that were left, of each full collection.
    pub fn survivors(&self, run: &Run) -> Vec<(u64, u64)> {
        self.full_collections(run)
            .filter_map(|pause| Some((pause.time_us(), pause.sizes?.after)))
            .collect()
    }

    /// A line's time is that of the pause's end.
    pub fn paused_between(&self, run: &Run, start_us: u64, end_us: u64) -> u64 {
        total_us(
            self.pauses_of(run)
                .filter(|pause| pause.time_us() > start_us && pause.time_us() <= end_us),
        )
    }
}
