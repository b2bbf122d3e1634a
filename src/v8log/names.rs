//! What to call maps, properties and sites, in the words of the source.

use std::borrow::Cow;

use super::{IcKind, Log, MapId, SiteId};
use crate::base::Sym;

/// Chains of copies can be endless, and a map has at most 1,020 properties.
const MOST_STEPS_BACK: usize = 2000;

/// A property, and the map that added it.
#[derive(Clone, Copy, PartialEq)]
pub struct Addition {
    pub name: Sym,
    pub map: MapId,
}

impl Log {
    /// A symbol loses its hash, which differs between runs.
    pub fn property_name(&self, name: Sym) -> Cow<'_, str> {
        let name = &self.strings[name];
        match name
            .strip_prefix("symbol(")
            .and_then(|rest| rest.rsplit_once("hash "))
        {
            Some((description, _hash)) => {
                format!("symbol({})", description.trim_end().trim_matches('"')).into()
            }
            None => name.into(),
        }
    }

    /// The constructor at the root of the map's tree or, failing that, the root's instance type.
    pub fn class_name(&self, map: MapId) -> &str {
        let root = self.maps.root(map);
        let from_details = || self.start_details().get(&root)?.name.as_deref();
        let unnamed = if self.maps.edge(root).is_some() {
            "(anonymous)"
        } else {
            "(built-in)"
        };
        self.initial_map_name(root)
            .or_else(from_details)
            .unwrap_or(unnamed)
    }

    /// The type of the map's edge as V8 names it, or `new`.
    pub fn edge_type(&self, map: MapId) -> &str {
        self.edge_type_name(self.maps.edge(map).map(|edge| edge.type_name))
    }

    pub fn edge_type_name(&self, name: Option<Sym>) -> &str {
        name.map_or("new", |name| &self.strings[name])
    }

    /// The map's properties, first to last, back to when it last went to dictionary mode.
    pub fn additions(&self, map: MapId) -> Vec<Addition> {
        let lineage = self.maps.lineage(map).take(MOST_STEPS_BACK);
        let same_layout = lineage.take_while(|&map| !self.maps.is_normalized(map));
        let addition = |map| {
            Some(Addition {
                name: self.maps.added_property(map)?,
                map,
            })
        };
        let mut additions: Vec<_> = same_layout.filter_map(addition).collect();
        additions.reverse();
        additions
    }

    /// `.price`, `[…] =`: the access as it reads in source.
    pub fn access_name(&self, site: SiteId) -> String {
        let kind = self.sites[site].kind;
        let key = self
            .sites
            .misses_at(site)
            .next_back()
            .map_or(Sym::EMPTY, |miss| miss.key);
        let target = match kind {
            IcKind::KeyedLoad | IcKind::KeyedStore | IcKind::StoreInArrayLiteral => {
                "[…]".to_owned()
            }
            IcKind::LoadGlobal | IcKind::StoreGlobal => self.property_name(key).into_owned(),
            IcKind::Load | IcKind::Store | IcKind::Other => format!(".{}", self.property_name(key)),
        };
        if kind.is_load() {
            target
        } else {
            target + " ="
        }
    }
}
