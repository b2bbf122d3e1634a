//! What grows in a process besides its heaps: other memory, and descriptors.

use super::course::CourseRule;
use super::idiom::LeakKind;
use super::leak::{DescriptorGrowth, Leak, LeakEvidence, OutsideGrowth};
use super::verdict::Verdict;
use super::workload::Workload;
use crate::input::{SNAPSHOT_MEMORY_PER_HEAP_BYTE, SampleRecord, VitalFigures};
use crate::load::{SampledThread, Series};

/// Two values cannot tell growth from what a request or the allocator holds for a moment.
const FEWEST_VALUES: usize = 3;
const LEAST_NEW_DESCRIPTORS: u64 = 20;
/// V8 counts these bytes exactly.
const LEAST_EXTERNAL_BYTES: u64 = 4 << 20;
/// The allocator's own slack, and code pages that are read in, come to less.
const LEAST_RESIDENT_BYTES: u64 = 16 << 20;

/// One process, as the samples of its main thread show it.
pub struct ProcessFigures<'a> {
    pub main: &'a SampledThread<'a>,
    /// All of its threads, the main one included.
    pub threads: Vec<&'a SampledThread<'a>>,
    pub series: Vec<&'a Series<'a>>,
}

impl<'a> ProcessFigures<'a> {
    pub fn can_judge_descriptors(&self) -> bool {
        self.main
            .samples
            .iter()
            .filter(|sample| sample.before.descriptors.is_some())
            .count()
            >= FEWEST_VALUES
    }

    pub fn can_judge_outside(&self) -> bool {
        self.main
            .samples
            .iter()
            .filter(|sample| sample.before.rss.is_some())
            .count()
            > FEWEST_VALUES
    }

    pub fn descriptors(&self) -> Option<Leak> {
        let counted =
            self.samples_with(|sample| Some(sample.before.descriptors.as_ref()?.count.into()));
        let first = &counted.first()?.0.before;
        let last = &counted.last()?.0.before;
        let (target, count) = &last.descriptors.as_ref()?.commonest;
        let new_count = last
            .descriptors
            .as_ref()?
            .count
            .saturating_sub(first.descriptors.as_ref()?.count);
        let handle_rises = last.handles.iter().map(|(kind, count)| {
            (
                kind.clone(),
                count.saturating_sub(first.handles.get(kind).copied().unwrap_or(0)),
            )
        });
        let evidence = LeakEvidence::Descriptors(DescriptorGrowth {
            target: (!target.is_empty() && *count > new_count / 2).then(|| target.clone()),
            handles: handle_rises
                .max_by_key(|&(_, rise)| rise)
                .filter(|&(_, rise)| rise > new_count / 2),
        });
        let leak = self.judge(
            LeakKind::Descriptors,
            &counted,
            LEAST_NEW_DESCRIPTORS,
            evidence,
        )?;
        Some(Leak {
            bytes: 0,
            series_bytes: 0,
            ..leak
        })
    }

    /// By RSS, and by the external memory that V8 counts. The worse verdict counts.
    pub fn outside_heap(&self) -> Option<Leak> {
        let external = self.samples_with(|sample| {
            Some(i128::from(sample.after.external) - self.native_bytes_by(sample))
        });
        let resident = |reading: fn(&SampleRecord) -> &VitalFigures| {
            let mut values = self.samples_with(|sample| self.resident_outside(sample, reading));
            // Until the first sample has run, RSS lacks what that costs.
            values.drain(..values.len().min(1));
            values
        };
        let judge = |values, least, is_estimate| {
            self.judge(
                LeakKind::OutsideHeap,
                values,
                least,
                self.outside_evidence(is_estimate),
            )
        };
        let before = resident(|sample| &sample.before);
        let after = resident(|sample| &sample.after);
        // Garbage makes one reading noisy, and our snapshot the other, so the milder verdict counts.
        let by_rss = judge(&before, LEAST_RESIDENT_BYTES, true).and_then(|leak| {
            let second_opinion = match after[..] {
                [] => leak.verdict,
                _ => judge(&after, LEAST_RESIDENT_BYTES / 2, true)?.verdict,
            };
            Some(Leak {
                verdict: leak.verdict.max(second_opinion),
                ..leak
            })
        });
        let both = [by_rss, judge(&external, LEAST_EXTERNAL_BYTES, false)];
        both.into_iter()
            .flatten()
            .min_by_key(|leak| (leak.verdict, std::cmp::Reverse(leak.series_bytes)))
    }

    /// A snapshot needs many times its heap, and the allocator keeps the most that any has needed.
    fn resident_outside(
        &self,
        sample: &SampleRecord,
        reading: fn(&SampleRecord) -> &VitalFigures,
    ) -> Option<i128> {
        let mut outside = i128::from(reading(sample).rss?) - self.native_bytes_by(sample);
        for thread in &self.threads {
            let so_far = || {
                thread
                    .samples
                    .iter()
                    .take_while(|own| own.before.time <= sample.before.time)
            };
            let Some(latest) = so_far().last() else {
                continue;
            };
            let garbage = reading(latest)
                .external
                .saturating_sub(latest.after.external);
            let snapshots =
                so_far().filter(|own| own.has_snapshot() && own.after.time <= reading(sample).time);
            let largest = snapshots.map(|own| own.after.heap_used).max().unwrap_or(0);
            // The pages of a heap that has shrunk stay resident for a while.
            let heap = so_far()
                .map(|own| reading(own).heap_total)
                .max()
                .unwrap_or(0);
            outside -= i128::from(heap)
                + i128::from(garbage)
                + i128::from(largest) * i128::from(SNAPSHOT_MEMORY_PER_HEAP_BYTE);
        }
        Some(outside)
    }

    /// What the latest snapshots count outside the heap, and so give to its holders.
    fn native_bytes_by(&self, sample: &SampleRecord) -> i128 {
        let latest = |series: &&Series| {
            let taken = series.samples().into_iter().zip(series.native_bytes());
            let so_far = taken
                .filter(|(own, _)| own.is_some_and(|own| own.before.time <= sample.before.time));
            so_far.last().map_or(0, |(_, bytes)| i128::from(bytes))
        };
        self.series.iter().map(latest).sum()
    }

    fn outside_evidence(&self, is_estimate: bool) -> LeakEvidence {
        let samples = &self.main.samples;
        let rise = |figure: fn(&SampleRecord) -> u64| {
            figure(samples[samples.len() - 1]).saturating_sub(figure(samples[0]))
        };
        let array_buffers = rise(|sample| sample.after.array_buffers.unwrap_or(0));
        LeakEvidence::Outside(OutsideGrowth {
            array_buffers: if self.series.is_empty() {
                array_buffers
            } else {
                0
            },
            other_external: rise(|sample| sample.after.external).saturating_sub(array_buffers),
            is_estimate,
        })
    }

    /// A program closes and frees things as it ends, so the last sample counts only if its figure has not fallen.
    fn samples_with(
        &self,
        figure: impl Fn(&SampleRecord) -> Option<i128>,
    ) -> Vec<(&'a SampleRecord, i128)> {
        let samples = self.main.samples.iter();
        let mut values: Vec<_> = samples
            .filter_map(|&sample| Some((sample, figure(sample)?)))
            .collect();
        if matches!(values[..], [.., (_, before), (last, value)] if last.is_last && value < before)
        {
            values.pop();
        }
        values
    }

    /// An estimate can be below zero, and is then raised as a whole.
    fn judge(
        &self,
        kind: LeakKind,
        values: &[(&SampleRecord, i128)],
        least: u64,
        evidence: LeakEvidence,
    ) -> Option<Leak> {
        if values.len() < FEWEST_VALUES {
            return None;
        }
        let lowest = values.iter().map(|&(_, value)| value).min()?.min(0);
        let sizes: Vec<_> = values
            .iter()
            .map(|(_, value)| (value - lowest) as u64)
            .collect();
        let steps = Workload::of(&self.main.samples)
            .steps_between(values.iter().map(|&(sample, _)| Some(sample)));
        let verdict = Verdict::of_course(CourseRule::from_rise(least).course(&sizes, &steps))?;
        let leak = Leak::of_sizes(kind, verdict, sizes, &steps, evidence);
        (leak.series_bytes >= least).then_some(leak)
    }
}
