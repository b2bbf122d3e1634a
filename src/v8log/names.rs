//! What to call maps, properties and sites, in the words of the source.

use std::borrow::Cow;

use super::{IcKind, Log, MapEdgeKind, MapId, SiteId};
use crate::base::{HashMap, Sym};

/// Chains of copies can be endless, and a map has at most 1,020 properties.
const MOST_STEPS_BACK: usize = 2000;
const NAMES_IN_A_SHAPE: usize = 6;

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
        let from_details = || self.root_names().get(&root).map(String::as_str);
        let unnamed = if self.maps.edge(root).is_some() {
            "(anonymous)"
        } else {
            "(built-in)"
        };
        self.initial_map_name(root)
            .or_else(from_details)
            .unwrap_or(unnamed)
    }

    /// Reads the details of the roots that no record names, once.
    pub fn root_names(&self) -> &HashMap<MapId, String> {
        self.root_names.get_or_init(|| {
            let unnamed = self
                .maps
                .roots()
                .iter()
                .filter(|&&root| self.initial_map_name(root).is_none());
            unnamed
                .filter_map(|&root| Some((root, self.name_in_details(root)?)))
                .collect()
        })
    }

    fn name_in_details(&self, map: MapId) -> Option<String> {
        let details = self.details(map).ok().flatten();
        match details.and_then(|details| details.constructor) {
            Some(constructor) if !constructor.name.is_empty() => Some(constructor.name),
            _ => self.instance_type(map).map(str::to_owned),
        }
    }

    fn initial_map_name(&self, map: MapId) -> Option<&str> {
        let edge = self.maps.edge(map)?;
        let names_constructor = edge.kind == MapEdgeKind::InitialMap && edge.name != Sym::EMPTY;
        names_constructor.then(|| &self.strings[edge.name])
    }

    /// The type of the map's edge as V8 names it, or `new`.
    pub fn edge_type(&self, map: MapId) -> &str {
        self.edge_type_name(self.maps.edge(map).map(|edge| edge.type_name))
    }

    pub fn edge_type_name(&self, name: Option<Sym>) -> &str {
        name.map_or("new", |name| &self.strings[name])
    }

    /// The map as a step from its parent: `+name`, or a symbol and V8's reason. A root is its constructor.
    pub fn step_name(&self, map: MapId) -> String {
        let Some(edge) = self.maps.edge(map).filter(|edge| edge.parent.is_some()) else {
            return self.class_name(map).to_owned();
        };
        let reason = if edge.reason == Sym::EMPTY {
            edge.type_name
        } else {
            edge.reason
        };
        let reason = &self.strings[reason];
        match edge.kind {
            MapEdgeKind::Normalize => format!("⊡ {reason}"),
            MapEdgeKind::SlowToFast => format!("⊛ {reason}"),
            MapEdgeKind::InitialMap => self.strings[edge.name].to_owned(),
            _ if edge.name != Sym::EMPTY => format!("+{}", self.property_name(edge.name)),
            _ if reason.contains("Prototype") => format!("⊙ {reason}"),
            _ => format!("∥ {reason}"),
        }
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

    /// `Order {id, qty, coupon}`. A long list keeps its end, where shapes differ.
    pub fn shape_name(&self, map: MapId) -> String {
        let class = self.class_name(map);
        if self.maps.is_normalized(map) {
            return format!("{class} (dictionary)");
        }
        let additions = self.additions(map);
        let skipped = additions.len().saturating_sub(NAMES_IN_A_SHAPE);
        let mut names: Vec<_> = additions[skipped..]
            .iter()
            .map(|added| self.property_name(added.name))
            .collect();
        if skipped > 0 {
            names.insert(0, "…".into());
        }
        format!("{class} {{{}}}", names.join(", "))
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
