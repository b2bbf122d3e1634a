//! The `code-deopt` record.

use super::function_names::split_location;
use super::{LogReader, Parsed, Record};
use crate::base::IdVec;
use crate::source::{Location, Script, Scripts};
use crate::v8log::escapes::Escapes;
use crate::v8log::{CodeId, Deopt, DeoptId, DeoptKind, FrameId};

/// What a location calls a script with no name.
const EVALUATED: &str = "unknown";

#[derive(Clone, Default)]
pub struct DeoptState {
    deopts: IdVec<DeoptId, Deopt>,
    /// The location field of each, since scripts are only known at the end of the file.
    locations: Vec<String>,
}

impl DeoptState {
    pub fn count(&self) -> usize {
        self.deopts.len()
    }

    /// Names the map change that caused the deopts from the `first` on.
    pub fn blame_map_change(&mut self, first: usize, frame: FrameId) {
        for deopt in self.deopts.iter_mut().skip(first) {
            deopt.during_map_change = Some(frame);
        }
    }

    /// `script_of` gives the script of the code that was thrown away, which a name alone may not tell.
    pub fn finish(
        mut self,
        scripts: &Scripts,
        script_of: impl Fn(CodeId) -> Option<Script>,
    ) -> IdVec<DeoptId, Deopt> {
        for (deopt, field) in self.deopts.iter_mut().zip(&self.locations) {
            let own = deopt.code.and_then(&script_of);
            let is_inlined = stack_in(field).count() > 1;
            let stack = stack_in(field).map(|(name, location)| {
                let is_own = |own: &&Script| own.name() == name || name == EVALUATED && !is_inlined;
                location.in_script(own.as_ref().filter(is_own).or(scripts.get(name)).cloned())
            });
            deopt.stack = stack.collect();
        }
        self.deopts
    }
}

/// The script names and places in `<a.js:2:3> inlined at <b.js:4:5>`.
fn stack_in(field: &str) -> impl Iterator<Item = (&str, Location)> {
    let inside = field
        .strip_prefix('<')
        .and_then(|field| field.strip_suffix('>'));
    let places = inside
        .unwrap_or_default()
        .split("> inlined at <")
        .map(split_location);
    places.filter(|(_, location)| location.line().is_some())
}

impl LogReader {
    pub(super) fn deopt(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let time = self.time_or_clock(fields.integer()?);
        let _code_size = fields.integer()?;
        let code_start = fields.address()?;
        let _inlining_id = fields.integer()?;
        let _script_offset = fields.integer()?;
        let kind = fields.unquoted()?;
        let location = fields.unquoted()?;
        let reason = fields.unquoted()?;
        fields.end()?;
        self.advance_clock(time);

        let location = match self.escapes {
            Escapes::Quoted => String::from_utf8_lossy(location),
            escapes => escapes.decode_utf8(location),
        };
        let code = self.code.live.find(code_start);
        let kind = DeoptKind::parse(&self.escapes.decode(kind));
        let reason = self.escapes.decode(reason).into_owned();
        self.add_deopt(time, code, kind, reason, location.into_owned());
        Some(())
    }

    pub(super) fn add_deopt(
        &mut self,
        time: u64,
        code: Option<CodeId>,
        kind: DeoptKind,
        reason: String,
        location: String,
    ) {
        for (script, _) in stack_in(&location) {
            self.code.scripts.mention(script);
        }
        self.deopts.locations.push(location);
        self.deopts.deopts.push(Deopt {
            time,
            code,
            kind,
            reason,
            stack: Vec::new(),
            during_map_change: None,
        });
    }
}
