//! The scripts of one file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Location, Origin, Script, SourceMap};
use crate::base::distinct;
use crate::input::Disk;

/// Under each name, every text that ran by it.
#[derive(Clone, Default)]
pub struct Scripts(BTreeMap<String, Vec<Script>>);

impl FromIterator<Script> for Scripts {
    fn from_iter<Items: IntoIterator<Item = Script>>(scripts: Items) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for script in scripts {
            by_name
                .entry(script.name().to_owned())
                .or_default()
                .push(script);
        }
        Script::tell_apart(by_name.values().flatten());
        Self(by_name)
    }
}

impl Scripts {
    /// For a file that gives names alone.
    pub fn named<'a>(names: impl Iterator<Item = &'a str> + Clone, disk: &Disk) -> Self {
        let origin_of = Origin::rule_among(names.clone());
        let names = distinct(names.filter(|name| !name.is_empty()));
        names
            .into_iter()
            .map(|name| Script::named(name, origin_of(name), disk))
            .collect()
    }

    /// The first of that name.
    pub fn get(&self, name: &str) -> Option<&Script> {
        self.0.get(name)?.first()
    }

    /// The same place, in this file's script of that name.
    pub fn adopt(&self, location: &Location) -> Location {
        location.in_script(
            location
                .script_name()
                .and_then(|name| self.get(name))
                .cloned(),
        )
    }

    /// This file's script of that name: an original that one of its source maps names, or else one that ran.
    pub fn same_as(&self, script: &Script) -> Option<Script> {
        let original = self
            .iter()
            .find_map(|own| own.source_map()?.namesake_of(script));
        original.or(self.equal_to(script)).cloned()
    }

    /// This file's own handle for a script of another.
    pub fn equal_to(&self, script: &Script) -> Option<&Script> {
        self.iter().find(|&own| own == script)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = &Script> {
        self.0.values().flatten()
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
