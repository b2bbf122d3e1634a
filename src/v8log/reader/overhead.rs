//! The ticks that a recording has caused itself. Without them the profile is that of the program alone.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::IdVec;
use crate::profile::{Activity, Function, FunctionId, FunctionKind, Profile, Sample};
use crate::source::{Origin, Script};
use crate::v8log::{Code, Log};

/// Writing one record takes a few microseconds, and V8 stamps a tick a little after it has taken it.
const NEAR_A_RECORD_US: u64 = 100;
/// V8 finds each record's line with these. So it does for a stack trace, which is the program's own cost.
static FINDS_A_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("SourcePosition|GetPositionInfo|StackFrameIterator|InnerPointerToCode|GetBytecodeOffset|GetAbstractPC").expect("the pattern is valid")
});

/// Leaves out the ticks in which V8 wrote the log, those of our hook's set-up, and those of Node's own start-up before
/// it, which takes several times as long under V8's logging flags.
pub fn leave_out_overhead(log: &mut Log, profile: &mut Profile) {
    let stacks = &profile.stacks;
    let is_below_hook = profile.stacks_below(Script::starts_hook);
    let start_up_end = end_of_start_up(log).unwrap_or(0);
    let record_times = record_times(log);
    let may_log: IdVec<FunctionId, bool> =
        profile.functions.iter().map(may_work_for_logger).collect();
    let helps_logging = |sample: &Sample| {
        may_log[stacks.function(sample.stack)] && is_near(&record_times, sample.time)
    };
    let ticks = profile.samples.iter().zip(profile.activities());
    let is_overhead: Vec<_> = ticks
        .map(|(sample, activity)| {
            activity == Activity::Logging
                || activity == Activity::SlowPaths && helps_logging(sample)
                || is_below_hook[sample.stack]
                || sample.time < start_up_end
        })
        .collect();
    let marked = profile
        .samples
        .iter()
        .zip(&is_overhead)
        .filter(|&(_, &is_overhead)| is_overhead);
    log.overhead = marked.map(|(sample, _)| sample.weight).sum();
    // The hook starts its watcher with the profiler off.
    let first_of_program = log
        .code
        .iter()
        .find(|code| log.functions[code.function].origin() != Origin::Runtime);
    let program_start = first_of_program.map_or(start_up_end, |code| code.time);
    profile.gaps.retain(|gap| gap.start >= program_start);
    remove_marked(&mut profile.samples, &is_overhead);
    remove_marked(&mut log.tick_paths.of_samples, &is_overhead);
    remove_marked(&mut log.tick_paths.inlining_of_samples, &is_overhead);
}

/// Code whose name does not tell whom it works for. Most of V8's writing shows as a system library without symbols.
fn may_work_for_logger(function: &Function) -> bool {
    match function.kind {
        FunctionKind::Library => true,
        FunctionKind::Native => FINDS_A_LINE.is_match(&function.name),
        _ => false,
    }
}

/// Of the maps and the inline caches, sorted.
fn record_times(log: &Log) -> Vec<u64> {
    let of_maps = log.maps.ids().map(|map| log.maps.time(map));
    let of_sites = log.sites.misses.iter().map(|miss| miss.time);
    let mut times: Vec<_> = of_maps.chain(of_sites).collect();
    times.sort_unstable();
    times
}

fn is_near(sorted_times: &[u64], time: u64) -> bool {
    let next = sorted_times.partition_point(|&other| other < time.saturating_sub(NEAR_A_RECORD_US));
    sorted_times
        .get(next)
        .is_some_and(|other| other.abs_diff(time) <= NEAR_A_RECORD_US)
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
