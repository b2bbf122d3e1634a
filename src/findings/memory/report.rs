//! All the rows about memory, and the measured totals that they divide.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use super::course::growth;
use super::history::PathHistory;
use super::idiom::LeakKind;
use super::process::ProcessFigures;
use super::stacks::NewAllocations;
use super::workload::Workload;
use super::{collector, functions, out_of_memory, snapshots, unexplained};
use crate::findings::{Finding, RankedFinding};
use crate::input::SampleRecord;
use crate::load::{File, Loaded, SampledThread, Series};
use crate::source::Origin;

#[derive(Default)]
pub struct MemoryReport {
    /// In the order of their table.
    pub leaks: Vec<RankedFinding>,
    /// The main one comes first.
    pub heaps: Vec<HeapLedger>,
    /// Whether any process has RSS, and descriptors, at enough samples.
    pub has_process_figures: bool,
    pub has_descriptors: bool,
}

/// One thread's heap over its series.
pub struct HeapLedger {
    pub sizes: Vec<u64>,
    /// Of V8's own code and data, if snapshots tell and no row has it.
    pub engine_growth: i128,
    pub span: Option<Duration>,
    pub has_snapshots: bool,
}

impl MemoryReport {
    pub fn of(loaded: &Loaded) -> Self {
        let capture = &loaded.capture;
        let threads = capture.sampled_threads();
        let all_series = loaded.series();
        let mut report = Self {
            leaks: out_of_memory::without_snapshot(capture),
            ..Self::default()
        };
        // Statistics are pooled over all files.
        report.add(&capture.files[0], collector::find(capture, &threads));
        for series in &all_series {
            report.add_series(
                series,
                threads.iter().find(|thread| is_of_thread(series, thread)),
            );
        }
        for thread in &threads {
            let has_series = all_series
                .iter()
                .any(|series| is_of_thread(series, thread) && !series.earlier.is_empty());
            if !has_series {
                report.add_thread_without_snapshots(thread);
            }
            if thread.thread == 0 {
                report.add_process(thread, &threads, &all_series);
            }
        }
        report.leaks.sort_by_cached_key(|ranked| {
            let leak = ranked.finding.leak()?;
            Some((
                leak.kind != LeakKind::OutOfMemory,
                leak.verdict,
                leak.is_collector_s(),
                Reverse(leak.series_bytes),
            ))
        });
        report
    }

    fn add(&mut self, file: &Arc<File>, findings: impl IntoIterator<Item = Finding>) {
        self.leaks.extend(
            findings
                .into_iter()
                .map(|finding| RankedFinding::unpriced(file, finding)),
        );
    }

    fn add_series(&mut self, series: &Series, thread: Option<&SampledThread>) {
        let samples = series.samples();
        let workload = Workload::of(thread.map_or(&[], |thread| &thread.samples));
        let history = PathHistory::new(series, workload.steps_between(samples.iter().copied()));
        let allocations =
            thread.and_then(|thread| NewAllocations::of(thread, samples[samples.len() - 1]));
        let mut findings = snapshots::find(&history, allocations.as_ref());
        let has_engine = unexplained::add_row(&history, &mut findings);
        if series.newest.is_from_heap_limit() {
            out_of_memory::mark_largest(series.heap, &mut findings);
        }
        self.add(series.newest, findings);
        let engine = unexplained::engine_sizes(&history);
        self.heaps.push(HeapLedger {
            sizes: history.totals(),
            engine_growth: if has_engine { 0 } else { growth(&engine) },
            span: span_of(samples.into_iter().flatten()).or(series.span()),
            has_snapshots: true,
        });
    }

    fn add_thread_without_snapshots(&mut self, thread: &SampledThread) {
        let with_profiles = thread.profiles.iter().map(|&(sample, _)| sample);
        let mut samples: Vec<_> = if thread.profiles.len() > 1 {
            with_profiles.collect()
        } else {
            thread.samples.clone()
        };
        // What a program frees as it ends says nothing about whether it grew.
        if matches!(samples[..], [_, .., before, last] if last.is_last && last.after.heap_used < before.after.heap_used)
        {
            samples.pop();
        }
        let sizes: Vec<_> = samples
            .iter()
            .map(|sample| sample.after.heap_used)
            .collect();
        if thread.profiles.len() > 1 {
            let steps =
                Workload::of(&thread.samples).steps_between(samples.iter().copied().map(Some));
            let profiles = thread.profiles[..samples.len()]
                .iter()
                .filter_map(|(_, file)| file.profile.as_ref());
            let mut findings = functions::find(&profiles.collect::<Vec<_>>(), &steps);
            let explained: Vec<_> = findings.iter().filter_map(Finding::leak).collect();
            let rest = unexplained::of_used_bytes(sizes.clone(), &explained, &steps);
            findings.extend(rest.map(|leak| leak.without_place(Origin::App)));
            self.add(thread.file, findings);
        }
        self.heaps.push(HeapLedger {
            sizes,
            engine_growth: 0,
            span: span_of(samples.into_iter()),
            has_snapshots: false,
        });
    }

    fn add_process<'a>(
        &mut self,
        main: &'a SampledThread<'a>,
        threads: &'a [SampledThread<'a>],
        all_series: &'a [Series<'a>],
    ) {
        let threads: Vec<_> = threads
            .iter()
            .filter(|thread| thread.pid == main.pid)
            .collect();
        let is_own = |series: &&Series| threads.iter().any(|thread| is_of_thread(series, thread));
        let process = ProcessFigures {
            main,
            series: all_series.iter().filter(is_own).collect(),
            threads,
        };
        self.has_process_figures |= process.can_judge_outside();
        self.has_descriptors |= process.can_judge_descriptors();
        let leaks = [process.outside_heap(), process.descriptors()]
            .into_iter()
            .flatten();
        self.add(main.file, leaks.map(|leak| leak.without_place(Origin::App)));
    }
}

fn is_of_thread(series: &Series, thread: &SampledThread) -> bool {
    series.newest.thread() == Some((thread.pid, thread.thread))
}

fn span_of<'a>(mut samples: impl DoubleEndedIterator<Item = &'a SampleRecord>) -> Option<Duration> {
    let start = samples.next()?.before.time;
    Some(Duration::from_millis(
        samples.next_back()?.before.time.checked_sub(start)?,
    ))
}
