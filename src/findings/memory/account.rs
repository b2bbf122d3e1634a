//! The account of growth: a measured total, the leaks by the part that they play, and what none of them explains.

use std::time::Duration;

use super::course::growth;
use super::idiom::LeakKind;
use super::leak::Leak;
use super::report::{HeapLedger, MemoryReport};
use super::verdict::Verdict;
use crate::findings::RankedFinding;
use crate::source::{Origin, Scope};

/// Each leak is in one list at most.
#[derive(Default)]
pub struct GrowthAccount<'a> {
    /// Those that grow, or with one snapshot are large.
    pub causes: Vec<&'a RankedFinding>,
    pub side_effects: Vec<&'a RankedFinding>,
    /// The collector's rising figures, where other rows have the same bytes.
    pub confirmations: Vec<&'a RankedFinding>,
    /// Those that rose, but not steadily.
    pub settled: Vec<&'a RankedFinding>,
    /// Those in dependencies, if the scope leaves them out.
    pub hidden: Vec<&'a RankedFinding>,
    /// `None` with no series of samples.
    pub totals: Option<GrowthTotals>,
    pub unexamined: Vec<Unexamined>,
}

/// Over all threads. The leaks, `engine` and `rest` add up to `growth`.
pub struct GrowthTotals {
    pub growth: i128,
    pub engine: i128,
    pub rest: i128,
    pub is_all_in_heaps: bool,
    /// Of the heap that grew most, at each sample.
    pub sizes: Vec<u64>,
    pub span: Option<Duration>,
    pub has_snapshots: bool,
    pub heaps: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unexamined {
    OutsideHeap,
    Descriptors,
    Holders,
}

impl<'a> GrowthAccount<'a> {
    pub(in crate::findings) fn new(report: &'a MemoryReport, scope: Scope) -> Self {
        let mut account = Self::default();
        let leaks = || {
            report
                .leaks
                .iter()
                .filter_map(|ranked| Some((ranked, ranked.finding.leak()?)))
        };
        let is_in_heap = |leak: &Leak| {
            !leak.is_collector_s()
                && !matches!(leak.kind, LeakKind::OutsideHeap | LeakKind::Descriptors)
        };
        let has_own_rows = leaks().any(|(ranked, leak)| {
            is_in_heap(leak)
                && leak.verdict == Verdict::Growing
                && ranked.finding.origin != Origin::Runtime
        });
        let has_snapshots = report
            .heaps
            .iter()
            .any(|heap| heap.has_snapshots && heap.sizes.len() > 1);
        for (ranked, leak) in leaks() {
            let is_growing = matches!(leak.verdict, Verdict::Growing | Verdict::Large);
            let list = match ranked.finding.origin {
                Origin::Runtime if !scope.includes(Origin::Runtime) => continue,
                origin if !scope.includes(origin) => &mut account.hidden,
                _ if leak.is_collector_s() && !is_growing && has_snapshots => continue,
                _ if !is_growing => &mut account.settled,
                _ if leak.is_collector_s() && has_own_rows => &mut account.confirmations,
                _ if leak.is_side_effect() => &mut account.side_effects,
                _ => &mut account.causes,
            };
            list.push(ranked);
        }
        account.totals = account.add_up(&report.heaps);
        let gaps = [
            (Unexamined::Holders, has_snapshots),
            (Unexamined::OutsideHeap, report.has_process_figures),
            (Unexamined::Descriptors, report.has_descriptors),
        ];
        account.unexamined = gaps
            .into_iter()
            .filter(|&(_, is_examined)| !is_examined)
            .map(|(gap, _)| gap)
            .collect();
        account
    }

    pub fn has_suspects(&self) -> bool {
        !(self.causes.is_empty() && self.side_effects.is_empty())
    }

    /// Those of the settled ones that may only have stopped because the load did.
    pub fn in_doubt(&self) -> impl Iterator<Item = &'a RankedFinding> {
        let is_unsure = |leak: &Leak| leak.load.is_none() && leak.verdict == Verdict::Levelling;
        self.settled
            .iter()
            .copied()
            .filter(move |ranked| ranked.finding.leak().is_some_and(is_unsure))
    }

    fn add_up(&self, heaps: &[HeapLedger]) -> Option<GrowthTotals> {
        let heaps: Vec<_> = heaps.iter().filter(|heap| heap.sizes.len() > 1).collect();
        let leading = heaps.iter().max_by_key(|heap| growth(&heap.sizes))?;
        let lists = [
            &self.causes,
            &self.side_effects,
            &self.settled,
            &self.hidden,
        ];
        let sum = |is_counted: fn(&RankedFinding, &Leak) -> bool| {
            let rows = lists
                .into_iter()
                .flatten()
                .filter_map(|ranked| Some((ranked, ranked.finding.leak()?)));
            let counted = rows.filter(|(ranked, leak)| is_counted(ranked, leak));
            counted
                .map(|(_, leak)| i128::from(leak.counted_bytes()))
                .sum::<i128>()
        };
        let outside = sum(|_, leak| leak.kind == LeakKind::OutsideHeap);
        let total = heaps.iter().map(|heap| growth(&heap.sizes)).sum::<i128>() + outside;
        let in_engine_rows = sum(|ranked, leak| {
            ranked.finding.origin == Origin::Runtime && leak.retention().is_some()
        });
        let engine = heaps.iter().map(|heap| heap.engine_growth).sum::<i128>() - in_engine_rows;
        Some(GrowthTotals {
            growth: total,
            is_all_in_heaps: outside == 0,
            engine,
            rest: total - engine - sum(|_, _| true),
            sizes: leading.sizes.clone(),
            span: leading.span,
            has_snapshots: leading.has_snapshots,
            heaps: heaps.len(),
        })
    }
}
