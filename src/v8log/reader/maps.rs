//! The records about maps.

use super::live_maps::LiveMaps;
use super::{LogReader, Parsed, Record};
use crate::v8log::{Deprecation, Edge, EdgeKind, MapId, Normalization, PositionId};

/// ` - type: ` is within the first two attributes in every layout.
const TYPE_WITHIN_BYTES: usize = 256;

#[derive(Default)]
pub struct MapState {
    pub live: LiveMaps,
    pub never_created: u64,
    /// Whether the latest deprecation can still gain maps or replacements.
    is_deprecating: bool,
    /// The number of deopts when the latest `map-create` came, until its edge does.
    deopts_before_creation: Option<usize>,
}

impl LogReader {
    pub(super) fn map_create(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (time, address) = (fields.unsigned()?, fields.address().filter(|&address| address != 0)?);
        fields.end()?;
        self.advance_clock(time);
        self.maps.live.bind(address, self.log.maps.start(address, time));
        self.maps.deopts_before_creation = Some(self.log.deopts.len());
        Some(())
    }

    pub(super) fn map_move(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (time, from, to) = (fields.unsigned()?, fields.address()?, fields.address()?);
        fields.end()?;
        self.advance_clock(time);
        self.maps.live.relocate(from, to);
        Some(())
    }

    pub(super) fn map_details(&mut self, Record { mut fields, line, .. }: Record) -> Parsed {
        let (time, address, text) = (fields.unsigned()?, fields.address()?, fields.remainder()?);
        self.advance_clock(time);
        let map = self.map_at_or_new(address)?;
        let instance_type = instance_type(text).map(|name| self.intern(name));
        let extent = if text.is_empty() { None } else { self.keep(line, text) };
        self.log.maps.describe(map, instance_type, extent);
        Some(())
    }

    pub(super) fn map_event(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (type_name, time, from, to) = (fields.raw()?, fields.unsigned()?, fields.address()?, fields.address()?);
        let (pc, line, column) = (fields.address()?, fields.integer()?, fields.integer()?);
        let (reason, name) = (fields.raw().unwrap_or_default(), fields.raw().unwrap_or_default());
        fields.end()?;
        self.advance_clock(time);
        let (position, reason) = (self.position(pc, line, column), self.intern(reason));
        self.follow_up_on_earlier_records(position);
        if type_name == b"NormalizeCached" {
            let (from, to) = (self.maps.live.at(from), self.maps.live.at(to));
            self.log.normalizations.push(Normalization { time, position, reason, from, to });
            return Some(());
        }
        let (from, to) = (self.map_at_or_new(from), self.map_at_or_new(to));
        let kind = match type_name {
            b"Transition" => EdgeKind::Transition,
            b"ReplaceDescriptors" => EdgeKind::ReplaceDescriptors,
            b"InitialMap" => EdgeKind::InitialMap,
            b"Normalize" => EdgeKind::Normalize,
            b"SlowToFast" => EdgeKind::SlowToFast,
            b"Deprecate" => return from.map(|map| self.deprecate(map, position)),
            _ => EdgeKind::Other,
        };
        if kind == EdgeKind::Normalize {
            self.log.normalizations.push(Normalization { time, position, reason, from, to });
        }
        let (type_name, name) = (self.intern(type_name), self.intern(name));
        let edge = Edge { kind, type_name, parent: from, name, reason, position };
        let attached = to.filter(|&map| self.log.maps.attach(map, edge));
        if let Some(deprecation) = self.log.deprecations.last_mut().filter(|_| self.maps.is_deprecating) {
            deprecation.replacements.extend(attached.filter(|_| kind == EdgeKind::Transition));
        }
        Some(())
    }

    /// A `map` record ends a deprecation made elsewhere, and explains the deopts since its `map-create`.
    #[inline]
    fn follow_up_on_earlier_records(&mut self, position: PositionId) {
        self.maps.is_deprecating &= self.log.deprecations.last().is_some_and(|last| last.position == position);
        if let Some(first) = self.maps.deopts_before_creation.take() {
            self.log.deopts[first..].iter_mut().for_each(|deopt| deopt.during_map_change = Some(position));
        }
    }

    fn deprecate(&mut self, map: MapId, position: PositionId) {
        self.log.maps.deprecate(map);
        match self.log.deprecations.last_mut() {
            Some(last) if self.maps.is_deprecating && last.replacements.is_empty() => last.maps.push(map),
            _ => self.log.deprecations.push(Deprecation {
                time: self.clock,
                position,
                maps: vec![map],
                replacements: Vec::new(),
                misses_before: self.sites.misses.len(),
            }),
        }
        self.maps.is_deprecating = true;
    }

    /// `None` for the null address alone.
    #[inline]
    fn map_at_or_new(&mut self, address: u64) -> Option<MapId> {
        self.maps.live.at(address).or_else(|| {
            (address != 0).then(|| {
                let map = self.log.maps.start(address, self.clock);
                self.maps.live.bind(address, map);
                self.maps.never_created += 1;
                map
            })
        })
    }
}

/// The only attribute that is needed before the details are asked for.
fn instance_type(text: &[u8]) -> Option<&[u8]> {
    let head = &text[..text.len().min(TYPE_WITHIN_BYTES)];
    let value = memchr::memchr_iter(b'\\', head).find_map(|at| text[at..].strip_prefix(br"\n - type: "))?;
    // An embedder's own types have no name, and print as `[api object] 0`.
    Some(&value[..memchr::memchr(b'\\', value).unwrap_or(value.len())]).filter(|name| !name.starts_with(b"["))
}
