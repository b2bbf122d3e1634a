//! From a record's pc, line and column to its frame.

use super::LogReader;
use super::recent::Recent;
use super::scripts::TextId;
use crate::base::{IdVec, Interner};
use crate::profile::FunctionId;
use crate::source::Location;
use crate::v8log::charges::{CodePoint, Positions};
use crate::v8log::{Frame, FrameId, Log, Tier};

#[derive(Clone, Default)]
pub struct FrameState {
    pub frames: Interner<FrameId, LoggedFrame>,
    recent: Recent<RecentFrame>,
}

/// A function's script is only known at the end of the file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LoggedFrame {
    compiled: Option<(FunctionId, Tier)>,
    /// It has no script yet.
    location: Location,
    /// The text of evaluated code that has no name.
    pub unnamed_text: Option<TextId>,
    /// The pc, where the logged line may be wrong: in code that has inlined a function of another script, and at 1:1 in
    /// Maglev's code, where V8 12 and 13 log every event.
    doubtful_at: Option<CodePoint>,
}

#[derive(Clone, Copy)]
struct RecentFrame {
    point: Option<CodePoint>,
    line: i64,
    column: i64,
    frame: FrameId,
}

impl FrameState {
    pub fn finish(&self, log: &Log) -> IdVec<FrameId, Frame> {
        let mut positions = None;
        let frames = self.frames.values.iter().map(|logged| {
            let (function, tier) = logged.compiled.unzip();
            let script = function.and_then(|function| log.functions[function].start.script.clone());
            let frame = Frame {
                function,
                tier,
                logged: logged.location.in_script(script),
            };
            match logged.doubtful_at {
                Some(point) => place_by_pc(
                    frame,
                    point,
                    log,
                    positions.get_or_insert_with(|| Positions::new(log)),
                ),
                None => frame,
            }
        });
        frames.collect()
    }
}

/// In an inlined function, V8 looks up the callee's offset in the caller's script.
fn place_by_pc(frame: Frame, point: CodePoint, log: &Log, positions: &mut Positions) -> Frame {
    let innermost = positions.before(point).swap_remove(0);
    let script = &log.functions[innermost.function].start.script;
    let mends_lost_line = frame.is_misplaced_by_maglev() && innermost.logged.is_some();
    if *script == frame.logged.script && !mends_lost_line {
        return frame;
    }
    Frame {
        function: Some(innermost.function),
        tier: frame.tier,
        logged: innermost
            .logged
            .unwrap_or_default()
            .in_script(script.clone()),
    }
}

impl LogReader {
    /// Looks up the code that holds `pc` at this point of the file.
    #[inline]
    pub(super) fn frame(&mut self, pc: u64, line: i64, column: i64) -> FrameId {
        let point = self.code.point_at(pc);
        let slot = self.frames.recent.slot(pc as usize);
        if let Some(recent) = slot
            && (recent.point, recent.line, recent.column) == (point, line, column)
        {
            return recent.frame;
        }
        let code = &self.code;
        let created = point.map(|point| code.created[point.code]);
        let is_maglev = created.is_some_and(|code| code.tier == Some(Tier::Maglev));
        let may_have_lost_line = is_maglev && (line, column) == (1, 1);
        let frame = self.frames.frames.intern(LoggedFrame {
            compiled: created.and_then(|code| Some((code.function, code.tier?))),
            location: Location::new(None, line, column),
            unnamed_text: point.and_then(|point| code.unnamed_texts.get(&point.code).copied()),
            doubtful_at: point.filter(|point| {
                may_have_lost_line || code.inlining_other_scripts.contains(&point.code)
            }),
        });
        *slot = Some(RecentFrame {
            point,
            line,
            column,
            frame,
        });
        frame
    }
}
