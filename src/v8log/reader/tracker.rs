//! From addresses to maps: builds the forest out of parsed records. It runs beside the parser, on the second core.

use super::live_maps::LiveMaps;
use crate::base::{Consumer, Sym};
use crate::input::Extent;
use crate::v8log::{Deprecation, Edge, EdgeKind, Forest, MapId, Miss, Normalization, PositionId};

pub enum Event {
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
    Change(Change),
    /// An IC record, whose map is still an address.
    Miss(Miss, u64),
}

/// A `map` record.
pub struct Change {
    pub time: u64,
    pub from: u64,
    pub to: u64,
    pub effect: Effect,
    pub type_name: Sym,
    pub name: Sym,
    pub reason: Sym,
    pub position: PositionId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Edge(EdgeKind),
    Deprecate,
    /// To a dictionary map that exists already.
    NormalizeCached,
}

#[derive(Default)]
pub struct Tracker {
    pub forest: Forest,
    pub normalizations: Vec<Normalization>,
    pub deprecations: Vec<Deprecation>,
    pub misses: Vec<Miss>,
    pub never_created: u64,
    live: LiveMaps,
    /// Whether the latest deprecation can still gain maps or replacements.
    is_deprecating: bool,
}

impl Consumer for Tracker {
    type Event = Event;

    #[inline]
    fn take(&mut self, event: Event) {
        match event {
            Event::Create { time, address } => {
                self.live.bind(address, self.forest.start(address, time))
            }
            Event::Move { from, to } => self.live.relocate(from, to),
            Event::Details {
                time,
                address,
                instance_type,
                text,
            } => {
                self.at_or_new(address, time)
                    .into_iter()
                    .for_each(|map| self.forest.describe(map, instance_type, text));
            }
            Event::Change(change) => self.change(change),
            Event::Miss(miss, address) => self.misses.push(Miss {
                map: self.live.at(address),
                ..miss
            }),
        }
    }
}

impl Tracker {
    fn change(
        &mut self,
        Change {
            time,
            from,
            to,
            effect,
            type_name,
            name,
            reason,
            position,
        }: Change,
    ) {
        self.is_deprecating &= self
            .deprecations
            .last()
            .is_some_and(|last| last.position == position);
        let [from, to] = [from, to].map(|address| {
            if effect == Effect::NormalizeCached {
                self.live.at(address)
            } else {
                self.at_or_new(address, time)
            }
        });
        if matches!(
            effect,
            Effect::NormalizeCached | Effect::Edge(EdgeKind::Normalize)
        ) {
            self.normalizations.push(Normalization {
                time,
                position,
                reason,
                from,
                to,
            });
        }
        match (effect, from, to) {
            (Effect::Deprecate, Some(map), _) => self.deprecate(map, time, position),
            (Effect::Edge(kind), parent, Some(map)) => {
                let is_attached = self.forest.attach(
                    map,
                    Edge {
                        kind,
                        type_name,
                        parent,
                        name,
                        reason,
                        position,
                    },
                );
                let is_replacement =
                    self.is_deprecating && is_attached && kind == EdgeKind::Transition;
                self.deprecations
                    .last_mut()
                    .filter(|_| is_replacement)
                    .into_iter()
                    .for_each(|last| last.replacements.push(map));
            }
            _ => {}
        }
    }

    fn deprecate(&mut self, map: MapId, time: u64, position: PositionId) {
        self.forest.deprecate(map);
        match self.deprecations.last_mut() {
            Some(last) if self.is_deprecating && last.replacements.is_empty() => {
                last.maps.push(map)
            }
            _ => self.deprecations.push(Deprecation {
                time,
                position,
                maps: vec![map],
                replacements: Vec::new(),
                misses_before: self.misses.len(),
            }),
        }
        self.is_deprecating = true;
    }

    /// `None` for the null address alone.
    #[inline]
    fn at_or_new(&mut self, address: u64, time: u64) -> Option<MapId> {
        self.live.at(address).or_else(|| {
            (address != 0).then(|| {
                let map = self.forest.start(address, time);
                self.live.bind(address, map);
                self.never_created += 1;
                map
            })
        })
    }
}
