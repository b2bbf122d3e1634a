//! The ticks that a recording has caused itself. Without them the profile is that of the program alone.

use crate::base::IdVec;
use crate::profile::{Activity, FunctionId, Profile};
use crate::source::{Origin, Script};
use crate::v8log::{Code, Log};

/// Leaves out the ticks in which V8 wrote the log, those of our hook's set-up, and those of Node's own start-up before
/// it, which takes several times as long under V8's logging flags.
pub fn leave_out_overhead(log: &mut Log, profile: &mut Profile) {
    let stacks = &profile.stacks;
    let mut is_below_hook = IdVec::filled(false, stacks.len());
    for stack in stacks.ids() {
        let caller_is = stacks
            .caller(stack)
            .is_some_and(|caller| is_below_hook[caller]);
        is_below_hook[stack] = caller_is || starts_hook(log, stacks.function(stack));
    }
    let start_up_end = end_of_start_up(log).unwrap_or(0);
    let ticks = profile.samples.iter().zip(profile.activities());
    let is_overhead: Vec<_> = ticks
        .map(|(sample, activity)| {
            activity == Activity::Logging
                || is_below_hook[sample.stack]
                || sample.time < start_up_end
        })
        .collect();
    remove_marked(&mut profile.samples, &is_overhead);
    remove_marked(&mut log.tick_paths.of_samples, &is_overhead);
    remove_marked(&mut log.tick_paths.inlining_of_samples, &is_overhead);
    log.ticks_of_overhead = is_overhead.len() - profile.samples.len();
}

/// When the hook last ran before the program's first code, or else when a preload of the user's did, which Node runs
/// first. `None` for a log without the hook.
fn end_of_start_up(log: &Log) -> Option<u64> {
    let is_hook = |code: &&Code| starts_hook(log, code.function);
    let is_runtime = |code: &&Code| log.functions[code.function].origin() == Origin::Runtime;
    log.code.iter().find(is_hook)?;
    let last_of_hook = log
        .code
        .iter()
        .take_while(is_runtime)
        .filter(is_hook)
        .last();
    let first_of_program = log.code.iter().find(|code| !is_runtime(code));
    last_of_hook.or(first_of_program).map(|code| code.time)
}

fn starts_hook(log: &Log, function: FunctionId) -> bool {
    let script = log.functions[function].start.script.as_ref();
    script.is_some_and(Script::starts_hook)
}

fn remove_marked<T>(items: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    items.retain(|_| marks.next() != Some(&true));
}
