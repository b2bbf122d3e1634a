//! Which tables lead to another's flame graph. A table with a weight column has its own, and needs no entry.

use super::View;
use crate::views::catalogue;

/// A flat table, and the tree of the same samples.
const FLAME_TABLES: &[(&str, &str)] = &[
    ("ticks", "top-down"),
    ("hot-lines", "top-down"),
    ("costs", "top-down"),
    ("allocations", "top-down"),
];

/// Two trees of the same stacks, read from opposite ends.
const INVERSES: &[(&str, &str)] = &[("top-down", "bottom-up")];

impl View {
    /// The table whose flame graph stands in for this one's.
    pub fn flame_table(&self) -> Option<&'static View> {
        self.partner_in(FLAME_TABLES.iter().copied())
    }

    pub fn inverse(&self) -> Option<&'static View> {
        self.partner_in(INVERSES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]))
    }

    fn partner_in(
        &self,
        mut pairs: impl Iterator<Item = (&'static str, &'static str)>,
    ) -> Option<&'static View> {
        let (_, partner) = pairs.find(|&(name, _)| name == self.name)?;
        catalogue::table_named(partner)
    }
}
