//! Which tables lead to another's flame graph. A table with a weight column has its own, and needs no entry.

use super::View;
use crate::views::catalogue;

/// A flat table, and the tree of the same data. Of several, the first that has data counts.
const FLAME_TABLES: &[(&str, &str)] = &[
    ("overview", "top-down"),
    ("overview", "libraries"),
    ("overview", "dominators"),
    ("ticks", "top-down"),
    ("hot-lines", "top-down"),
    ("costs", "top-down"),
    ("allocations", "top-down"),
];

/// Two trees of the same stacks, read from opposite ends.
const INVERSES: &[(&str, &str)] = &[("top-down", "bottom-up")];

impl View {
    /// The tables whose flame graphs can stand in for this one's.
    pub fn flame_tables(&self) -> impl Iterator<Item = &'static View> {
        self.partners_in(FLAME_TABLES.iter().copied())
    }

    pub fn inverse(&self) -> Option<&'static View> {
        self.partners_in(INVERSES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]))
            .next()
    }

    fn partners_in(
        &self,
        pairs: impl Iterator<Item = (&'static str, &'static str)>,
    ) -> impl Iterator<Item = &'static View> {
        let own = pairs.filter(|&(name, _)| name == self.name);
        own.filter_map(|(_, partner)| catalogue::table_named(partner))
    }
}
