//! Finding the frame that a stack skips.
//!
//! A built-in that builds no frame hides its caller, so the next address is the caller's caller's. Other ticks show
//! which code is called from that address.

use super::{CodePoint, TickPath};
use crate::base::{HashMap, group_in_order, sum_in_order, tally};
use crate::profile::FunctionKind;
use crate::v8log::{CodeId, Log};

/// For each return address that has been seen directly under JavaScript, that code and how often.
pub struct Callees(HashMap<CodePoint, Vec<(CodeId, u64)>>);

impl Callees {
    pub fn new(log: &Log) -> Self {
        let paths = tally(log.tick_paths.of_samples.iter().copied());
        let calls = paths.into_iter().filter_map(|(path, ticks)| {
            let frames = &log.tick_paths.paths[path].frames;
            let call = frames
                .windows(2)
                .find(|call| log.code[call[0].code].tier.is_some())?;
            Some(((call[1], call[0].code), ticks))
        });
        let calls = sum_in_order(calls);
        let by_address = calls
            .into_iter()
            .map(|((address, callee), ticks)| (address, (callee, ticks)));
        Self(group_in_order(by_address).into_iter().collect())
    }

    /// The index before which a frame is missing, and the share of each code that it may have been.
    pub fn skipped_in(
        &self,
        log: &Log,
        path: &TickPath,
        first_javascript: usize,
    ) -> Option<(usize, Vec<(CodeId, f64)>)> {
        let first_return_address = usize::from(path.starts_at_pc);
        let mut return_addresses = first_return_address..=first_javascript;
        let index = return_addresses.find(|&index| self.0.contains_key(&path.frames[index]))?;
        let callees = &self.0[&path.frames[index]];
        let above = &log.functions[log.code[path.frames[index.checked_sub(1)?].code].function];
        // Other code is called from a frame, and C++ can call back into JavaScript with no frame of its own between.
        if above.kind != FunctionKind::Builtin || is_called_like_javascript(&above.name) {
            return None;
        }
        let all: u64 = callees.iter().map(|(_, ticks)| ticks).sum();
        Some((
            index,
            callees
                .iter()
                .map(|&(code, ticks)| (code, ticks as f64 / all as f64))
                .collect(),
        ))
    }
}

/// One call can reach both these and JavaScript, so their return address proves no missing frame.
fn is_called_like_javascript(builtin: &str) -> bool {
    let makes_calls = [
        "Call",
        "Construct",
        "JSConstruct",
        "Interpreter",
        "Baseline",
        "CompileLazy",
    ]
    .iter()
    .any(|start| builtin.starts_with(start));
    makes_calls
        || builtin.starts_with("RegExp")
        || builtin.contains("Prototype")
        || builtin.ends_with("Constructor")
}
