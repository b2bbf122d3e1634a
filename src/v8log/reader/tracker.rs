//! From addresses to maps: builds the forest out of parsed records. It runs beside the parser, on the second core.

use super::live_maps::LiveMaps;
use crate::base::{Consumer, Sym};
use crate::input::Extent;
use crate::v8log::{
    Deprecation, Forest, FrameId, MapEdge, MapEdgeKind, MapId, Miss, Normalization,
};

/// A record that names maps by their addresses.
pub enum MapEvent {
    Create {
        time: u64,
        address: u64,
    },
    Move {
        from: u64,
        to: u64,
    },
    Details {
        time: u64,
        address: u64,
        instance_type: Option<Sym>,
        text: Option<Extent>,
    },
    Record(MapRecord),
    Miss {
        miss: Miss,
        map_address: u64,
    },
}

/// A `map` record.
pub struct MapRecord {
    pub time: u64,
    pub from: u64,
    pub to: u64,
    pub effect: MapEffect,
    pub type_name: Sym,
    pub name: Sym,
    pub reason: Sym,
    pub frame: FrameId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MapEffect {
    Edge(MapEdgeKind),
    Deprecate,
    /// To a dictionary map that exists already.
    NormalizeCached,
}

#[derive(Clone, Default)]
pub struct Tracker {
    pub forest: Forest,
    pub normalizations: Vec<Normalization>,
    pub deprecations: Vec<Deprecation>,
    pub misses: Vec<Miss>,
    pub never_created: u64,
    live: LiveMaps,
    /// The frame of the latest deprecation, while that can still gain maps or replacements.
    deprecating_in: Option<FrameId>,
}

impl Consumer for Tracker {
    type Event = MapEvent;

    #[inline]
    fn take(&mut self, event: &MapEvent) {
        match *event {
            MapEvent::Create { time, address } => {
                self.start(address, time);
            }
            MapEvent::Move { from, to } => self.live.relocate(from, to),
            MapEvent::Details {
                time,
                address,
                instance_type,
                text,
            } => {
                if let Some(map) = self.existing_or_new(address, time) {
                    self.forest.describe(map, instance_type, text);
                }
            }
            MapEvent::Record(ref record) => self.apply(record),
            MapEvent::Miss { miss, map_address } => {
                let map = self.live.at(map_address);
                self.misses.push(Miss { map, ..miss });
            }
        }
    }
}

impl Tracker {
    fn apply(&mut self, record: &MapRecord) {
        if self.deprecating_in != Some(record.frame) {
            self.deprecating_in = None;
        }
        let from = self.map_named_by(record, record.from);
        let to = self.map_named_by(record, record.to);
        if matches!(
            record.effect,
            MapEffect::NormalizeCached | MapEffect::Edge(MapEdgeKind::Normalize)
        ) {
            let &MapRecord {
                time,
                frame,
                reason,
                ..
            } = record;
            self.normalizations.push(Normalization {
                time,
                frame,
                reason,
                from,
                to,
            });
        }
        match (record.effect, from, to) {
            (MapEffect::Deprecate, Some(map), _) => self.deprecate(map, record),
            (MapEffect::Edge(kind), parent, Some(map)) => {
                let &MapRecord {
                    type_name,
                    name,
                    reason,
                    frame,
                    ..
                } = record;
                self.attach(
                    map,
                    MapEdge {
                        kind,
                        type_name,
                        parent,
                        name,
                        reason,
                        frame,
                    },
                );
            }
            _ => {}
        }
    }

    #[inline]
    fn map_named_by(&mut self, record: &MapRecord, address: u64) -> Option<MapId> {
        if record.effect == MapEffect::NormalizeCached {
            self.live.at(address)
        } else {
            self.existing_or_new(address, record.time)
        }
    }

    fn attach(&mut self, map: MapId, edge: MapEdge) {
        let is_attached = self.forest.attach(map, edge);
        let is_replacement =
            is_attached && edge.kind == MapEdgeKind::Transition && self.deprecating_in.is_some();
        if is_replacement && let Some(deprecation) = self.deprecations.last_mut() {
            deprecation.replacements.push(map);
        }
    }

    fn deprecate(&mut self, map: MapId, record: &MapRecord) {
        self.forest.deprecate(map);
        match self.deprecations.last_mut() {
            Some(last) if self.deprecating_in.is_some() && last.replacements.is_empty() => {
                last.maps.push(map)
            }
            _ => self.deprecations.push(Deprecation {
                time: record.time,
                frame: record.frame,
                maps: vec![map],
                replacements: Vec::new(),
                misses_before: self.misses.len(),
            }),
        }
        self.deprecating_in = Some(record.frame);
    }

    #[inline]
    fn start(&mut self, address: u64, time: u64) -> MapId {
        let map = self.forest.start(address, time);
        self.live.bind(address, map);
        map
    }

    /// `None` for the null address alone.
    #[inline]
    fn existing_or_new(&mut self, address: u64, time: u64) -> Option<MapId> {
        let existing = self.live.at(address);
        if existing.is_some() || address == 0 {
            return existing;
        }
        self.never_created += 1;
        Some(self.start(address, time))
    }
}
