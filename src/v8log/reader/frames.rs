//! From a record's pc, line and column to its frame.

use super::LogReader;
use super::recent::Recent;
use crate::base::{IdVec, Interner};
use crate::profile::{FunctionId, Functions};
use crate::source::Location;
use crate::v8log::{CodeId, Frame, FrameId, Tier};

#[derive(Default)]
pub struct FrameState {
    /// Their locations have no script yet: a function's script is only known at the end of the file.
    frames: Interner<FrameId, (Option<(FunctionId, Tier)>, Location)>,
    recent: Recent<RecentFrame>,
}

#[derive(Clone, Copy)]
struct RecentFrame {
    code: Option<CodeId>,
    line: i64,
    column: i64,
    frame: FrameId,
}

impl FrameState {
    pub fn finish(self, functions: &Functions) -> IdVec<FrameId, Frame> {
        let frames = self.frames.values.into_iter().map(|(compiled, location)| {
            let (function, tier) = compiled.unzip();
            let script = function.and_then(|function| functions[function].start.script.clone());
            Frame {
                function,
                tier,
                logged: location.in_script(script),
            }
        });
        frames.collect()
    }
}

impl LogReader {
    /// Looks up the code that holds `pc` at this point of the file.
    #[inline]
    pub(super) fn frame(&mut self, pc: u64, line: i64, column: i64) -> FrameId {
        let code = self.code.live.find(pc);
        let slot = self.frames.recent.slot(pc as usize);
        if let Some(recent) = slot
            && (recent.code, recent.line, recent.column) == (code, line, column)
        {
            return recent.frame;
        }
        let created = code.map(|code| self.code.created[code]);
        let javascript = created.and_then(|code| Some((code.function, code.tier?)));
        let frame = self
            .frames
            .frames
            .intern((javascript, Location::new(None, line, column)));
        *slot = Some(RecentFrame {
            code,
            line,
            column,
            frame,
        });
        frame
    }
}
