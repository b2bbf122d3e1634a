//! Sorting names into kinds by a list of patterns.

use regex::bytes::{RegexSet, RegexSetBuilder};

/// The first pattern that is found anywhere in a name gives its kind.
pub struct Patterns<Kind> {
    kinds: Vec<Kind>,
    set: RegexSet,
}

impl<Kind: Copy> Patterns<Kind> {
    /// Classes such as `\w` are ASCII, which is much cheaper to compile.
    pub fn new(rules: impl IntoIterator<Item = (Kind, &'static str)>) -> Self {
        let (kinds, patterns): (Vec<_>, Vec<_>) = rules.into_iter().unzip();
        let set = RegexSetBuilder::new(patterns).unicode(false).build();
        Self {
            kinds,
            set: set.expect("the patterns are constants"),
        }
    }

    pub fn kind_of(&self, name: &str) -> Option<Kind> {
        let first = self.set.matches(name.as_bytes()).iter().next()?;
        Some(self.kinds[first])
    }
}
