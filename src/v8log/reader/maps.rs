//! The records about maps.

use super::tracker::{MapEffect, MapEvent, MapRecord};
use super::{LogReader, Parsed, Record};
use crate::input::Check;
use crate::v8log::MapEdgeKind;

/// ` - type: ` is within the first two attributes in every layout.
const TYPE_WITHIN_BYTES: usize = 256;

#[derive(Clone, Default)]
pub struct MapState {
    pub created: usize,
    /// The number of deopts when the latest `map-create` came, until its edge does.
    deopts_before_creation: Option<usize>,
    latest_creation: Option<Creation>,
}

/// A `map-create` record.
#[derive(Clone, Copy, PartialEq)]
struct Creation {
    address: u64,
    line_number: u64,
}

impl LogReader {
    pub(super) fn map_create(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let time = fields.unsigned()?;
        let address = fields.address().filter(|&address| address != 0)?;
        fields.end()?;
        self.advance_clock(time);
        self.maps.created += 1;
        self.maps.latest_creation = Some(Creation {
            address,
            line_number: line.number,
        });
        self.maps.deopts_before_creation = Some(self.deopts.count());
        self.tracker.send(MapEvent::Create { time, address });
        Some(())
    }

    pub(super) fn map_move(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let time = fields.unsigned()?;
        let from = fields.address()?;
        let to = fields.address()?;
        fields.end()?;
        self.advance_clock(time);
        self.tracker.send(MapEvent::Move { from, to });
        Some(())
    }

    pub(super) fn map_details(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let time = fields.unsigned()?;
        let address = fields.address()?;
        let details = fields.remainder()?;
        self.advance_clock(time);
        // With `--no-log-maps-details`, each creation is followed by a record that says nothing new.
        let creation = Creation {
            address,
            line_number: line.number - 1,
        };
        if details.is_empty() && self.maps.latest_creation == Some(creation) {
            return Some(());
        }
        let instance_type = instance_type(details).map(|name| self.intern(name));
        let text = if details.is_empty() {
            None
        } else {
            self.keep(line, details, Check::Start)
        };
        self.tracker.send(MapEvent::Details {
            time,
            address,
            instance_type,
            text,
        });
        Some(())
    }

    pub(super) fn map_event(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let type_name = fields.raw()?;
        let time = fields.unsigned()?;
        let from = fields.address()?;
        let to = fields.address()?;
        let pc = fields.address()?;
        let line = fields.integer()?;
        let column = fields.integer()?;
        let reason = fields.raw().unwrap_or_default();
        let name = fields.raw().unwrap_or_default();
        fields.end()?;
        self.advance_clock(time);

        let frame = self.frame(pc, line, column);
        // A deopt between a map's creation and its edge was caused by that change.
        if let Some(first) = self.maps.deopts_before_creation.take()
            && first < self.deopts.count()
        {
            self.deopts.blame_map_change(first, frame);
        }
        let record = MapRecord {
            time,
            from,
            to,
            effect: effect_of(type_name),
            type_name: self.intern(type_name),
            name: self.intern(name),
            reason: self.intern(reason),
            frame,
        };
        self.tracker.send(MapEvent::Record(record));
        Some(())
    }
}

#[inline]
fn effect_of(type_name: &[u8]) -> MapEffect {
    match type_name {
        b"Transition" => MapEffect::Edge(MapEdgeKind::Transition),
        b"ReplaceDescriptors" => MapEffect::Edge(MapEdgeKind::ReplaceDescriptors),
        b"InitialMap" => MapEffect::Edge(MapEdgeKind::InitialMap),
        b"Normalize" => MapEffect::Edge(MapEdgeKind::Normalize),
        b"SlowToFast" => MapEffect::Edge(MapEdgeKind::SlowToFast),
        b"NormalizeCached" => MapEffect::NormalizeCached,
        b"Deprecate" => MapEffect::Deprecate,
        _ => MapEffect::Edge(MapEdgeKind::Other),
    }
}

/// The only attribute that is needed before the details are asked for.
fn instance_type(details: &[u8]) -> Option<&[u8]> {
    let head = &details[..details.len().min(TYPE_WITHIN_BYTES)];
    let mut escapes = memchr::memchr_iter(b'\\', head);
    let value = escapes.find_map(|at| details[at..].strip_prefix(br"\n - type: "))?;
    let name = &value[..memchr::memchr(b'\\', value).unwrap_or(value.len())];
    // An embedder's own types have no name, and print as `[api object] 0`.
    (!name.starts_with(b"[")).then_some(name)
}
