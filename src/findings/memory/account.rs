//! The account of growth: the leaks by the part that they play, and what none of them explains.

use super::holders::Verdict;
use super::idiom::LeakKind;
use super::leak::Leak;
use crate::findings::{Findings, RankedFinding};
use crate::load::Series;
use crate::source::{Origin, Scope};

/// Growth that no holder explains is worth a word from this many bytes and one part in this many of the heap.
const LEAST_SPREAD_BYTES: i128 = 1 << 20;
const LEAST_SPREAD_SHARE: i128 = 20;

/// Each leak in scope is in one list.
#[derive(Default)]
pub struct GrowthAccount<'a> {
    pub causes: Vec<&'a RankedFinding>,
    pub side_effects: Vec<&'a RankedFinding>,
    /// The collector's rising figures, where snapshots name a holder that grows.
    pub confirmations: Vec<&'a RankedFinding>,
    pub evicting: Vec<&'a RankedFinding>,
    pub one_offs: Vec<&'a RankedFinding>,
}

/// The part of a series' last step that no leak in scope has.
pub struct OtherGrowth {
    /// The bytes of each holder in dependencies, if the scope leaves those out.
    pub hidden: Vec<u64>,
    /// What no holder explains, if that is much.
    pub spread: Option<i128>,
}

impl GrowthAccount<'_> {
    pub fn has_suspects(&self) -> bool {
        !(self.causes.is_empty() && self.side_effects.is_empty())
    }
}

impl Findings {
    pub fn growth_account(&self, scope: Scope) -> GrowthAccount<'_> {
        let mut account = GrowthAccount::default();
        let mut has_growing_holder = false;
        let in_scope = self
            .leaks()
            .iter()
            .filter(|ranked| scope.includes(ranked.finding.origin));
        for (ranked, leak) in in_scope.filter_map(|ranked| Some((ranked, ranked.finding.leak()?))) {
            let is_trend = matches!(leak.kind, LeakKind::HeapGrowth | LeakKind::TypeGrowth);
            has_growing_holder |= leak.verdict == Verdict::Growing && !is_trend;
            let list = match leak.verdict {
                Verdict::Evicting => &mut account.evicting,
                Verdict::OneOff => &mut account.one_offs,
                _ if is_trend => &mut account.confirmations,
                _ if leak.is_side_effect() => &mut account.side_effects,
                _ => &mut account.causes,
            };
            list.push(ranked);
        }
        if !has_growing_holder {
            account
                .causes
                .splice(0..0, std::mem::take(&mut account.confirmations));
        }
        account
    }

    pub fn other_growth(&self, series: &Series, scope: Scope) -> OtherGrowth {
        let holders = || self.holders_of(series);
        let hidden = holders()
            .filter(|&(origin, _)| origin == Origin::Dependency && !scope.includes(origin));
        let named =
            holders().filter(|&(origin, _)| origin != Origin::Runtime || scope.includes(origin));
        let explained: i128 = named.map(|(_, leak)| i128::from(leak.bytes)).sum();
        let rest = series.last_step() - explained;
        let total = i128::from(series.heap.reachable_bytes());
        OtherGrowth {
            hidden: hidden.map(|(_, leak)| leak.bytes).collect(),
            spread: (rest >= LEAST_SPREAD_BYTES.max(total / LEAST_SPREAD_SHARE)).then_some(rest),
        }
    }

    fn holders_of(&self, series: &Series) -> impl Iterator<Item = (Origin, &Leak)> {
        let of_series = self
            .leaks()
            .iter()
            .filter(|ranked| ranked.file == *series.newest);
        let leaks =
            of_series.filter_map(|ranked| Some((ranked.finding.origin, ranked.finding.leak()?)));
        leaks.filter(|(_, leak)| leak.retention().is_some())
    }
}
