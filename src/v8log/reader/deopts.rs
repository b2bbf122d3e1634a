//! The `code-deopt` record.

use super::function_names::split_spot;
use super::{LogReader, Parsed, Record};
use crate::v8log::Deopt;
use crate::v8log::escapes::Escapes;

impl LogReader {
    pub(super) fn deopt(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        // V8 6.2 without --prof has no clock, and logs -1.
        let time = fields.integer()?.try_into().unwrap_or(self.clock);
        let (_size, start, _inlining, _offset) = (
            fields.integer()?,
            fields.address()?,
            fields.integer()?,
            fields.integer()?,
        );
        let (kind, location, reason) = (fields.unquoted()?, fields.unquoted()?, fields.unquoted()?);
        fields.end()?;
        self.advance_clock(time);
        let location = match self.escapes {
            Escapes::Quoted => String::from_utf8_lossy(location),
            escapes => escapes.decode_utf8(location),
        };
        let inside = location
            .strip_prefix('<')
            .and_then(|location| location.strip_suffix('>'))
            .unwrap_or_default();
        let placed = inside
            .split("> inlined at <")
            .map(split_spot)
            .filter(|(_, spot)| spot.is_some());
        let frames = placed
            .map(|(script, spot)| (self.script_named(script), spot))
            .collect();
        let (kind, reason) = (
            self.intern(kind.strip_prefix(b"deopt-").unwrap_or(kind)),
            self.intern(reason),
        );
        let code = self.code.live.find(start);
        self.log.deopts.push(Deopt {
            time,
            code,
            kind,
            reason,
            frames,
            during_map_change: None,
        });
        Some(())
    }
}
