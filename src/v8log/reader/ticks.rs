//! The records of `--prof`.

use std::sync::Arc;

use super::code_map::CodeMap;
use super::{LogReader, Parsed, Record};
use crate::base::text::file_name;
use crate::profile::{
    FunctionId, FunctionKind, Functions, Profile, Sample, StacksBuilder, VmState,
};
use crate::v8log::{Code, Version};

#[derive(Default)]
pub struct TickState {
    stacks: StacksBuilder,
    samples: Vec<Sample>,
    interval_us: Option<u64>,
    libraries: CodeMap<FunctionId>,
    /// The frames of the tick being read, innermost first.
    frames: Vec<FunctionId>,
}

impl TickState {
    pub fn count(&self) -> usize {
        self.samples.len()
    }

    pub fn finish(self, functions: Arc<Functions>) -> Option<Profile> {
        if self.samples.is_empty() {
            return None;
        }
        Some(Profile::new(
            functions,
            self.stacks.finish(),
            self.samples,
            self.interval_us,
        ))
    }
}

impl LogReader {
    pub(super) fn shared_library(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let path = String::from_utf8_lossy(fields.unquoted()?);
        let start = fields.address()?;
        let end = fields.address()?;
        let library = self
            .code
            .function_named(FunctionKind::Library, file_name(&path).as_bytes());
        self.ticks
            .libraries
            .insert(start, end.checked_sub(start)?, library);
        Some(())
    }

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

        self.ticks.frames.clear();
        if is_in_callback {
            // The field then holds the callback's address.
            self.push_running_code(top_of_stack);
        } else {
            self.push_running_code(pc);
            self.push_frameless_caller(top_of_stack);
        }
        while !fields.is_finished() {
            if fields.is_at_address() {
                self.push_caller(fields.address()?);
            } else if fields.raw()? != b"overflow" {
                return None;
            }
        }
        if self.ticks.frames.is_empty() {
            self.push_unknown();
        }
        let stack = self
            .ticks
            .stacks
            .stack_of(self.ticks.frames.iter().rev().copied())?;
        self.advance_clock(time);
        self.ticks.samples.push(Sample { time, stack, state });
        Some(())
    }

    /// Logged code wins over a library's range.
    fn push_running_code(&mut self, pc: u64) {
        if let Some(code) = self.code.at(pc) {
            self.push_code(code);
        } else if let Some(library) = self.ticks.libraries.find(pc) {
            self.ticks.frames.push(library);
        } else {
            self.push_unknown();
        }
    }

    /// Code that builds no frame leaves its caller's return address on top of the stack.
    fn push_frameless_caller(&mut self, top_of_stack: u64) {
        if let Some(code) = self.code.at(top_of_stack)
            && code.tier.is_some()
        {
            self.push_code(code);
        }
    }

    fn push_caller(&mut self, return_address: u64) {
        if let Some(code) = self.code.at(return_address) {
            self.push_code(code);
        }
    }

    /// A bytecode handler is left out, so that its time is the interpreted function's.
    fn push_code(&mut self, code: Code) {
        if self.code.functions.values[code.function].kind != FunctionKind::BytecodeHandler {
            self.ticks.frames.push(code.function);
        }
    }

    fn push_unknown(&mut self) {
        let unknown = self
            .code
            .function_named(FunctionKind::Unknown, b"(unknown)");
        self.ticks.frames.push(unknown);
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
