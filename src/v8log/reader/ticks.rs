//! The records of `--prof`.

use std::time::SystemTime;

use super::code::CodeState;
use super::libraries::{Libraries, NativeNames, UNLISTED_LIBRARY};
use super::{LogReader, Parsed, Record};
use crate::base::Interner;
use crate::input::Disk;
use crate::profile::{
    FunctionId, FunctionKind, Profile, Sample, StackId, StacksBuilder, VmState, Weight,
};
use crate::source::Origin;
use crate::v8log::charges::{
    CodePoint, InliningFrame, InliningFramesId, SourceInfo, TickPath, TickPathId, TickPaths,
};
use crate::v8log::{Tier, Version};

const MOST_FRAMES: usize = 255;
const TOO_DEEP: &str =
    "ticks whose stack V8 cut at 255 frames, so the outer callers lack their time";

#[derive(Clone, Default)]
pub struct TickState {
    stacks: StacksBuilder,
    ticks: Vec<Tick>,
    paths: Interner<TickPathId, TickPath>,
    inlining_frames: Interner<InliningFramesId, Box<[InliningFrame]>>,
    pub interval_us: Option<u64>,
    /// How often V8 has dropped ticks.
    pub overflows: u64,
    pub libraries: Libraries,
    /// The frames of the tick being read, innermost first.
    frames: Vec<CodePoint>,
}

/// Its native frames are still addresses: each binary is read once, at the end of the log.
#[derive(Clone)]
struct Tick {
    time: u64,
    state: VmState,
    /// The frames in logged code.
    stack: Option<StackId>,
    path: TickPathId,
    inlining_frames: InliningFramesId,
    /// The entry of the embedder's function that JavaScript called.
    callback: Option<u64>,
    is_in_callback: bool,
    /// `None` if logged code was running.
    pc: Option<u64>,
}

impl TickState {
    pub fn count(&self) -> usize {
        self.ticks.len()
    }
}

impl CodeState {
    /// A bytecode handler is left out, so that its time is the interpreted function's.
    fn is_shown_in_stacks(&self, frame: CodePoint) -> bool {
        let function = self.created[frame.code].function;
        self.functions.values[function].kind != FunctionKind::BytecodeHandler
    }

    fn inlines(&self, frame: CodePoint) -> bool {
        let is_optimized = matches!(
            self.created[frame.code].tier,
            Some(Tier::Maglev | Tier::TurboFan)
        );
        let has_inlined = |info: &SourceInfo| !info.inlined.is_empty();
        is_optimized && self.source_infos.get(&frame.code).is_some_and(has_inlined)
    }
}

impl LogReader {
    pub(super) fn profiler(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        if fields.unquoted()? == b"begin" {
            self.ticks.interval_us = Some(match fields.unsigned()? {
                // Older versions say 1, and mean a millisecond.
                1 => 1000,
                micros => micros,
            });
        }
        Some(())
    }

    pub(super) fn tick(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let pc = fields.address()?;
        let time = fields.unsigned()?;
        let is_in_callback = fields.unsigned()? == 1;
        let top_of_stack = fields.address()?;
        let state = vm_state(fields.unsigned()?, self.version);

        // In a callback, the field for the top of the stack holds the callback's address.
        let innermost = self
            .code
            .point_at(if is_in_callback { top_of_stack } else { pc });
        self.ticks.frames.clear();
        self.ticks.frames.extend(innermost);
        // Code that builds no frame leaves its caller's return address on top of the stack.
        if !is_in_callback
            && let Some(caller) = self.code.point_at(top_of_stack)
            && self.code.is_javascript(caller)
        {
            self.ticks.frames.push(caller);
        }
        let mut depth = 0;
        while !fields.is_finished() {
            if fields.is_at_address() {
                depth += 1;
                self.ticks
                    .frames
                    .extend(self.code.point_at(fields.address()?));
            } else if fields.raw()? == b"overflow" {
                self.ticks.overflows += 1;
            } else {
                return None;
            }
        }
        self.warnings.add(TOO_DEEP, (depth >= MOST_FRAMES).into());
        self.advance_clock(time);

        let path = TickPath {
            starts_at_pc: innermost.is_some() && !is_in_callback,
            frames: self.frames_that_may_pay(),
        };
        let inlining_frames = self.inlining_frames(path.starts_at_pc);
        let tick = Tick {
            time,
            state,
            stack: self.stack_of_frames(),
            path: self.ticks.paths.intern(path),
            inlining_frames: self.ticks.inlining_frames.intern(inlining_frames),
            callback: (is_in_callback && innermost.is_none()).then_some(top_of_stack),
            is_in_callback,
            pc: (is_in_callback || innermost.is_none()).then_some(pc),
        };
        self.ticks.ticks.push(tick);
        Some(())
    }

    fn stack_of_frames(&mut self) -> Option<StackId> {
        let frames = self.ticks.frames.iter().rev();
        let shown = frames.filter(|&&frame| self.code.is_shown_in_stacks(frame));
        let functions = shown.map(|frame| self.code.created[frame.code].function);
        self.ticks.stacks.stack_of(functions)
    }

    fn inlining_frames(&self, starts_at_pc: bool) -> Box<[InliningFrame]> {
        let frames = self.ticks.frames.iter().copied().enumerate().rev();
        let shown = frames.filter(|&(_, frame)| self.code.is_shown_in_stacks(frame));
        let inlining = (0..)
            .zip(shown)
            .filter(|&(_, (_, frame))| self.code.inlines(frame));
        inlining
            .map(|(depth, (index, mut point))| {
                let is_past_its_call = index > 0 || !starts_at_pc;
                point.offset = point.offset.saturating_sub(is_past_its_call.into());
                InliningFrame { depth, point }
            })
            .collect()
    }

    /// Down to the caller of the first JavaScript frame, and from there on each that is nearer to the user's own code,
    /// with the library function which that code called and the user's function which called that code.
    fn frames_that_may_pay(&self) -> Box<[CodePoint]> {
        let frames = &self.ticks.frames;
        let first_javascript = frames
            .iter()
            .position(|&frame| self.code.is_javascript(frame));
        let always_kept = first_javascript.map_or(0, |first| first + 2);
        let origin_of = |frame: &CodePoint| self.code.rough_origins[frame.code];
        let first_own = frames
            .iter()
            .position(|frame| origin_of(frame) == Origin::App);
        let called_library = frames[..first_own.unwrap_or(0)]
            .iter()
            .rposition(|frame| origin_of(frame) == Origin::Dependency);
        let outer_own = called_library
            .and(first_own)
            .map(|own| own + 1)
            .filter(|&next| frames.get(next).map(origin_of) == Some(Origin::App));
        let mut nearest = Origin::Runtime;
        let kept = frames.iter().enumerate().filter(|&(index, frame)| {
            let origin = origin_of(frame);
            let is_nearer = origin < nearest;
            nearest = nearest.min(origin);
            index < always_kept || is_nearer || [called_library, outer_own].contains(&Some(index))
        });
        kept.map(|(_, &frame)| frame).collect()
    }

    /// The profile still lacks its functions, scripts and times. `None` if there are no ticks.
    pub(super) fn finish_ticks(
        &mut self,
        written_at: Option<SystemTime>,
        disk: &Disk,
    ) -> Option<(Profile, TickPaths)> {
        let ticks = std::mem::take(&mut self.ticks.ticks);
        if ticks.is_empty() {
            return None;
        }
        let addresses = ticks
            .iter()
            .flat_map(|tick| [tick.callback, tick.pc])
            .flatten();
        let names = self.name_native_code(addresses, written_at, disk);
        let weight = Weight::tick_of(0);
        let samples = ticks.iter().map(|tick| Sample {
            time: tick.time,
            stack: self.whole_stack(tick, &names),
            state: tick.state,
            weight,
        });
        let profile = Profile {
            samples: samples.collect(),
            stacks: std::mem::take(&mut self.ticks.stacks).finish().into(),
            has_clock: true,
            ..Profile::default()
        };
        let paths = TickPaths {
            paths: std::mem::take(&mut self.ticks.paths).values,
            of_samples: ticks.iter().map(|tick| tick.path).collect(),
            inlining_frames: std::mem::take(&mut self.ticks.inlining_frames).values,
            inlining_of_samples: ticks.iter().map(|tick| tick.inlining_frames).collect(),
        };
        Some((profile, paths))
    }

    fn whole_stack(&mut self, tick: &Tick, names: &NativeNames) -> StackId {
        let callback = tick
            .callback
            .map(|address| self.native_function(address, names));
        let running = match tick.pc {
            // The callback says more than a library's name would.
            Some(pc) if tick.is_in_callback => names
                .get(&pc)
                .copied()
                .filter(|&function| Some(function) != callback),
            pc => pc.map(|pc| self.native_function(pc, names)),
        };
        let mut stack = tick.stack;
        for function in callback.into_iter().chain(running) {
            if self.code.functions.values[function].kind != FunctionKind::BytecodeHandler {
                stack = Some(self.ticks.stacks.call(stack, function));
            }
        }
        stack.unwrap_or_else(|| self.ticks.stacks.call(None, self.code.unknown_function()))
    }

    fn native_function(&mut self, address: u64, names: &NativeNames) -> FunctionId {
        let named = names.get(&address).copied();
        match named.or_else(|| self.ticks.libraries.function_at(address)) {
            Some(function) => function,
            None if self.ticks.libraries.are_unlisted() => self
                .code
                .function_named(FunctionKind::Library, UNLISTED_LIBRARY.as_bytes()),
            None => self.code.unknown_function(),
        }
    }
}

/// V8 has renumbered its states three times.
fn vm_state(number: u64, version: Option<Version>) -> VmState {
    use VmState::*;
    let states: &[VmState] = match version {
        None => &[JavaScript, Gc, Compiler, Compiler, Other, External],
        Some(version) if version < Version(6, 4) => &[
            JavaScript,
            Gc,
            Compiler,
            Other,
            External,
            Idle,
            Parser,
            BytecodeCompiler,
        ],
        Some(version) if version < Version(8, 0) => &[
            JavaScript,
            Gc,
            Parser,
            BytecodeCompiler,
            Compiler,
            Other,
            External,
            Idle,
        ],
        Some(_) => &[
            JavaScript,
            Gc,
            Parser,
            BytecodeCompiler,
            Compiler,
            Other,
            External,
            AtomicsWait,
            Idle,
            Logging,
            IdleExternal,
        ],
    };
    let index = usize::try_from(number).unwrap_or(usize::MAX);
    states.get(index).copied().unwrap_or(Unknown)
}
