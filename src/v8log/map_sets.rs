//! Sets of maps that have something in common.

use std::sync::OnceLock;

use super::{FrameId, Log, MapId, SiteId};
use crate::base::{Buckets, HashMap, Id, Sym, TimeRange, fold_in_order, group_in_order, tally};
use crate::source::Location;

#[derive(Clone, PartialEq)]
pub enum MapSet {
    Adding(Sym),
    OfType(Option<Sym>),
    AtDepth(u32),
    WithChildren(usize),
    MadeAt(Location),
    MadeIn(TimeRange),
    SeenAt(SiteId),
}

impl MapSet {
    pub fn describe(&self, log: &Log) -> String {
        match self {
            Self::Adding(name) => format!("maps that add {}", &log.strings[*name]),
            Self::OfType(name) => format!("{} maps", log.edge_type_name(*name)),
            Self::AtDepth(depth) => format!("maps at depth {depth}"),
            Self::WithChildren(children) => format!("maps with {children} children"),
            Self::MadeAt(location) if *location == Location::default() => {
                "maps made outside any script".to_owned()
            }
            Self::MadeAt(location) => format!("maps made at {}", location.short()),
            Self::MadeIn(range) => format!("maps made in {range}"),
            Self::SeenAt(site) => format!(
                "seen by {} at {}",
                log.access_name(*site),
                log.frame_of_site(*site).location().short()
            ),
        }
    }

    /// `None` if the other log lacks the name that it goes by.
    pub fn in_other_log(&self, own: &Log, other: &Log) -> Option<Self> {
        let translated = |name: Sym| other.strings.find(own.strings[name].as_bytes());
        Some(match self {
            Self::Adding(name) => Self::Adding(translated(*name)?),
            Self::OfType(Some(name)) => Self::OfType(Some(translated(*name)?)),
            Self::SeenAt(site) => Self::SeenAt(other.same_site(own, *site)?),
            _ => self.clone(),
        })
    }

    /// In order of creation or, for a site, of first sight.
    pub fn members(&self, log: &Log) -> Vec<MapId> {
        let forest = &log.maps;
        let having = |is_member: &dyn Fn(MapId) -> bool| {
            forest.ids().filter(|&map| is_member(map)).collect()
        };
        match self {
            Self::Adding(name) => log.maps_by_property().get(name.index()).to_vec(),
            Self::OfType(name) => {
                having(&|map| forest.edge(map).map(|edge| edge.type_name) == *name)
            }
            Self::AtDepth(depth) => having(&|map| forest.depth(map) == *depth),
            Self::WithChildren(children) => having(&|map| forest.children(map).len() == *children),
            Self::MadeIn(range) => having(&|map| range.contains(forest.time(map))),
            Self::SeenAt(site) => log.sites.maps_at(*site).collect(),
            Self::MadeAt(location) => {
                let made_there = log.maps_by_location().get(location);
                made_there.cloned().unwrap_or_default()
            }
        }
    }
}

/// Properties and places are so many that their sets are looked up, not searched for.
#[derive(Default)]
pub(super) struct MapSetIndex {
    by_property: OnceLock<Buckets<MapId>>,
    by_location: OnceLock<HashMap<Location, Vec<MapId>>>,
}

/// The maps that one place in source made.
#[derive(Default)]
pub struct MapSource {
    pub location: Location,
    /// That of the first map.
    pub frame: Option<FrameId>,
    pub maps: u64,
}

impl Log {
    fn maps_by_property(&self) -> &Buckets<MapId> {
        self.map_sets.by_property.get_or_init(|| {
            let maps = self.maps.ids();
            let named = maps.filter_map(|map| Some((self.maps.added_property(map)?.index(), map)));
            Buckets::new(self.strings.len(), named)
        })
    }

    fn maps_by_location(&self) -> &HashMap<Location, Vec<MapId>> {
        self.map_sets.by_location.get_or_init(|| {
            let with_frame = |map| (self.maps.edge(map).map(|edge| edge.frame), map);
            let mut by_location = HashMap::<Location, Vec<MapId>>::new();
            for (_, maps) in group_in_order(self.maps.ids().map(with_frame)) {
                let location = self.location_of_map(maps[0]);
                by_location.entry(location).or_default().extend(maps);
            }
            // Several frames can share a place, such as those of two tiers.
            for maps in by_location.values_mut() {
                maps.sort_unstable();
            }
            by_location
        })
    }

    /// Counts by frame first, so that each is only looked up in a source map once.
    pub fn map_sources(&self, maps: impl IntoIterator<Item = MapId>) -> Vec<MapSource> {
        let frames = maps
            .into_iter()
            .map(|map| self.maps.edge(map).map(|edge| edge.frame));
        let located = tally(frames).into_iter().map(|(frame, maps)| {
            let location = frame
                .map(|frame| self.frames[frame].location())
                .unwrap_or_default();
            (
                location.clone(),
                MapSource {
                    location,
                    frame,
                    maps,
                },
            )
        });
        let merged = fold_in_order(located, |source: &mut MapSource, more: MapSource| {
            if source.maps == 0 {
                *source = more;
            } else {
                source.maps += more.maps;
            }
        });
        merged.into_iter().map(|(_, source)| source).collect()
    }
}
