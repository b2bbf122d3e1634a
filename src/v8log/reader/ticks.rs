//! The records of `--prof`.

use super::code_map::CodeMap;
use super::{LogReader, Parsed, Record};
use crate::base::Interner;
use crate::base::text::file_name;
use crate::v8log::profile::{Stack, Tick, vm_state_name};
use crate::v8log::{Code, FunctionId, StackId};

#[derive(Default)]
pub struct TickState {
    pub stacks: Interner<StackId, Stack>,
    libraries: CodeMap<FunctionId>,
    /// Innermost first. Kept only for its allocation.
    frames: Vec<FunctionId>,
}

impl LogReader {
    pub(super) fn shared_library(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (path, start, end) = (fields.unquoted()?, fields.address()?, fields.address()?);
        let name = file_name(&String::from_utf8_lossy(path)).to_owned();
        let library = self.function_named(b"Library", name.as_bytes());
        self.ticks
            .libraries
            .insert(start, end.checked_sub(start)?, library);
        Some(())
    }

    pub(super) fn profiler(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        if fields.unquoted()? == b"begin" {
            // Older versions say 1, and mean a millisecond.
            self.log.profile.interval_us = Some(fields.unsigned()?)
                .map(|interval| if interval == 1 { 1000 } else { interval });
        }
        Some(())
    }

    pub(super) fn tick(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (pc, time, is_external) = (
            fields.address()?,
            fields.unsigned()?,
            fields.unsigned()? == 1,
        );
        let (top_of_stack, vm_state) = (fields.address()?, fields.unsigned()?);
        self.ticks.frames.clear();
        self.push_innermost_frames(
            if is_external { top_of_stack } else { pc },
            (!is_external).then_some(top_of_stack),
        );
        while !fields.is_finished() {
            if fields.is_at_address() {
                let frame = self
                    .code_at(fields.address()?)
                    .filter(|code| !self.is_bytecode_handler(code));
                self.ticks.frames.extend(frame.map(|code| code.function));
            } else {
                fields.raw().filter(|&word| word == b"overflow")?;
            }
        }
        if self.ticks.frames.is_empty() {
            let unknown = self.function_named(b"Unknown", b"(unknown)");
            self.ticks.frames.push(unknown);
        }
        let TickState { frames, stacks, .. } = &mut self.ticks;
        let stack = frames.iter().rev().fold(None, |caller, &function| {
            Some(stacks.intern(Stack { function, caller }))
        })?;
        self.advance_clock(time);
        self.log.profile.ticks.push(Tick {
            time,
            stack,
            vm_state: vm_state_name(vm_state, self.log.version),
        });
        Some(())
    }

    /// Logged code wins over a library's range, and a bytecode handler's time is the interpreted function's.
    fn push_innermost_frames(&mut self, pc: u64, top_of_stack: Option<u64>) {
        let innermost = match self.code_at(pc) {
            Some(code) if self.is_bytecode_handler(&code) => None,
            Some(code) => Some(code.function),
            None => Some(
                self.ticks
                    .libraries
                    .find(pc)
                    .unwrap_or_else(|| self.function_named(b"Unknown", b"(unknown)")),
            ),
        };
        // Code that builds no frame leaves its caller's return address on top of the stack.
        let caller = top_of_stack
            .and_then(|address| self.code_at(address))
            .filter(|code| code.tier.is_some());
        self.ticks.frames.extend(
            innermost
                .into_iter()
                .chain(caller.map(|code| code.function)),
        );
    }

    fn code_at(&mut self, address: u64) -> Option<Code> {
        self.code.live.find(address).map(|code| self.log.code[code])
    }

    fn is_bytecode_handler(&self, code: &Code) -> bool {
        code.tier.is_none()
            && &self.log.strings[self.code.functions.values[code.function].kind]
                == "BytecodeHandler"
    }
}
