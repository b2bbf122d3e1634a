//! The scripts of one file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Origin, Script, SourceMap};

/// One for each name.
#[derive(Clone, Default)]
pub struct Scripts(BTreeMap<String, Script>);

impl FromIterator<Script> for Scripts {
    fn from_iter<Items: IntoIterator<Item = Script>>(scripts: Items) -> Self {
        Self(
            scripts
                .into_iter()
                .map(|script| (script.name().to_owned(), script))
                .collect(),
        )
    }
}

impl Scripts {
    pub fn get(&self, name: &str) -> Option<&Script> {
        self.0.get(name)
    }

    /// This file's script of that name: an original that one of its source maps names, or else one that ran.
    pub fn same_as(&self, script: &Script) -> Option<Script> {
        let original = self
            .iter()
            .find_map(|own| own.source_map()?.original_named(script.name()));
        original.or(self.get(script.name())).cloned()
    }

    /// This file's own handle for a script of another.
    pub fn equal_to(&self, script: &Script) -> Option<&Script> {
        self.get(script.name())
            .or_else(|| self.iter().find(|&own| own == script))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = &Script> {
        self.0.values()
    }

    /// Uses `map` for the scripts that it names or, if it names none, for the app's only script. False if none took it.
    pub fn apply_source_map(&self, map: &Arc<SourceMap>) -> bool {
        let is_named = |script: &&Script| script.origin() != Origin::Runtime && map.is_for(script);
        let mut targets: Vec<_> = self.iter().filter(is_named).collect();
        if targets.is_empty() {
            targets = self
                .iter()
                .filter(|script| script.origin() == Origin::App)
                .collect();
            if targets.len() > 1 {
                return false;
            }
        }
        let mut is_used = false;
        for script in targets {
            is_used |= script.adopt_source_map(map);
        }
        is_used
    }

    /// Looks for every script's source map now, so that no later look-up of a location reads a file.
    pub fn find_source_maps(&self) {
        for script in self.iter() {
            script.source_map();
        }
    }
}
