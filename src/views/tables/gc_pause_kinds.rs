//! GC pauses by kind.

use anyhow::Result;

use crate::base::{group_in_order, units};
use crate::table::Column;
use crate::views::shared::{Table, charts};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "gc-pause-kinds",
    Screen::Counters,
    Need::Pauses,
    build,
    "Count, total, p50, p99 and maximum of each kind of pause",
)
.charted(charts::pauses);

pub struct Kind {
    pub name: String,
    /// Sorted, and never empty.
    pauses: Vec<u64>,
}

impl Kind {
    pub fn count(&self) -> usize {
        self.pauses.len()
    }

    pub fn total(&self) -> u64 {
        self.pauses.iter().copied().fold(0, u64::saturating_add)
    }

    /// By nearest rank, so it is always a real pause.
    pub fn percentile(&self, percent: usize) -> u64 {
        self.pauses[(self.count() * percent).div_ceil(100).max(1) - 1]
    }

    pub fn describe(&self) -> String {
        let [total, median, p99, longest] = [
            self.total(),
            self.percentile(50),
            self.percentile(99),
            self.percentile(100),
        ]
        .map(|time| units::micros(time as f64));
        format!(
            "{} ×{}: {total}, p50 {median}, p99 {p99}, max {longest}",
            self.name,
            units::count(self.count())
        )
    }
}

/// Longest total first.
pub fn kinds(context: &Context) -> Vec<Kind> {
    let in_range = context
        .gc()
        .pauses
        .iter()
        .filter(|pause| context.in_range(pause.time_ms * 1000));
    let kinds = group_in_order(in_range.map(|pause| (pause.kind.name(), pause.pause_us)))
        .into_iter()
        .map(|(name, mut pauses)| {
            pauses.sort_unstable();
            Kind {
                name: name.to_owned(),
                pauses,
            }
        });
    let mut kinds: Vec<_> = kinds.collect();
    kinds.sort_by_cached_key(|kind| std::cmp::Reverse(kind.total()));
    kinds
}

fn build(context: &Context) -> Result<Sheet> {
    let mut table = Table::new((), kinds(context))
        .column(Column::text("kind").identity(), |(), kind| {
            (&kind.name).into()
        })
        .column(Column::count("count").measure(), |(), kind| {
            kind.count().into()
        })
        .column(Column::micros("total_us").measure().sorted(), |(), kind| {
            kind.total().into()
        });
    for (key, percent) in [("p50_us", 50), ("p99_us", 99), ("max_us", 100)] {
        table = table.column(Column::micros(key).measure(), move |(), kind| {
            kind.percentile(percent).into()
        });
    }
    Ok(Sheet::of(table))
}
