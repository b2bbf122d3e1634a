//! The records about maps.

use super::tracker::{Change, Effect, Event};
use super::{LogReader, Parsed, Record};
use crate::v8log::EdgeKind;

/// ` - type: ` is within the first two attributes in every layout.
const TYPE_WITHIN_BYTES: usize = 256;

#[derive(Default)]
pub struct MapState {
    pub created: usize,
    /// The number of deopts when the latest `map-create` came, until its edge does.
    deopts_before_creation: Option<usize>,
}

impl LogReader {
    pub(super) fn map_create(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (time, address) = (
            fields.unsigned()?,
            fields.address().filter(|&address| address != 0)?,
        );
        fields.end()?;
        self.advance_clock(time);
        self.maps = MapState {
            created: self.maps.created + 1,
            deopts_before_creation: Some(self.log.deopts.len()),
        };
        self.tracker.send(Event::Create { time, address });
        Some(())
    }

    pub(super) fn map_move(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (time, from, to) = (fields.unsigned()?, fields.address()?, fields.address()?);
        fields.end()?;
        self.advance_clock(time);
        self.tracker.send(Event::Move { from, to });
        Some(())
    }

    pub(super) fn map_details(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let (time, address, text) = (fields.unsigned()?, fields.address()?, fields.remainder()?);
        self.advance_clock(time);
        let (instance_type, text) = match text {
            [] => (None, None),
            _ => (
                instance_type(text).map(|name| self.intern(name)),
                self.keep(line, text),
            ),
        };
        self.tracker.send(Event::Details {
            time,
            address,
            instance_type,
            text,
        });
        Some(())
    }

    pub(super) fn map_event(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (type_name, time, from, to) = (
            fields.raw()?,
            fields.unsigned()?,
            fields.address()?,
            fields.address()?,
        );
        let (pc, line, column) = (fields.address()?, fields.integer()?, fields.integer()?);
        let (reason, name) = (
            fields.raw().unwrap_or_default(),
            fields.raw().unwrap_or_default(),
        );
        fields.end()?;
        self.advance_clock(time);
        let effect = match type_name {
            b"Transition" => Effect::Edge(EdgeKind::Transition),
            b"ReplaceDescriptors" => Effect::Edge(EdgeKind::ReplaceDescriptors),
            b"InitialMap" => Effect::Edge(EdgeKind::InitialMap),
            b"Normalize" => Effect::Edge(EdgeKind::Normalize),
            b"SlowToFast" => Effect::Edge(EdgeKind::SlowToFast),
            b"NormalizeCached" => Effect::NormalizeCached,
            b"Deprecate" => Effect::Deprecate,
            _ => Effect::Edge(EdgeKind::Other),
        };
        let position = self.position(pc, line, column);
        // A deopt between a map's creation and its edge was caused by that change.
        if let Some(first) = self.maps.deopts_before_creation.take() {
            self.log.deopts[first..]
                .iter_mut()
                .for_each(|deopt| deopt.during_map_change = Some(position));
        }
        let (type_name, name, reason) = (
            self.intern(type_name),
            self.intern(name),
            self.intern(reason),
        );
        self.tracker.send(Event::Change(Change {
            time,
            from,
            to,
            effect,
            type_name,
            name,
            reason,
            position,
        }));
        Some(())
    }
}

/// The only attribute that is needed before the details are asked for.
fn instance_type(text: &[u8]) -> Option<&[u8]> {
    let head = &text[..text.len().min(TYPE_WITHIN_BYTES)];
    let value =
        memchr::memchr_iter(b'\\', head).find_map(|at| text[at..].strip_prefix(br"\n - type: "))?;
    // An embedder's own types have no name, and print as `[api object] 0`.
    Some(&value[..memchr::memchr(b'\\', value).unwrap_or(value.len())])
        .filter(|name| !name.starts_with(b"["))
}
