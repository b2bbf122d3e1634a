//! The time that no costly line explains, by activity and function.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::Result;

use crate::base::units::share;
use crate::base::{count_in_order, group_in_order};
use crate::findings::Findings;
use crate::load::{Data, File, Thread, Threads};
use crate::profile::{Activity, FunctionId, LineTicks, Profile};
use crate::source::{Location, Scope};

/// A function or a call with a smaller share of all ticks is no cause of slowness.
pub const LEAST_CAUSE_SHARE: f64 = 0.02;

/// What the threads spent a share of all ticks on.
pub struct Occupation {
    /// Of the first thread that did.
    pub file: Arc<File>,
    pub profile: Arc<Profile>,
    pub activity: Activity,
    pub function: Option<FunctionId>,
    /// The line that has most of the function's ticks, if one has.
    pub line: Option<Location>,
    pub share: f64,
}

/// One thread's part of an occupation.
struct ThreadTicks<'a> {
    thread: &'a Thread<'a>,
    activity: Activity,
    function: Option<FunctionId>,
    ticks: u64,
}

impl Findings {
    /// Largest first.
    pub fn busiest(&self, threads: &Threads, scope: Scope, most: usize) -> Result<Vec<Occupation>> {
        let mut parts = Vec::new();
        for thread in &threads.list {
            parts.extend(by_stack(thread, scope));
            parts.extend(by_position(self, thread, scope)?);
        }
        let alike = group_in_order(parts.into_iter().map(|part| {
            let function = part.function.map(|id| &part.thread.profile.functions[id]);
            (
                (
                    part.activity,
                    function.map(|function| (&function.name, &function.start)),
                ),
                part,
            )
        }));
        let share_of = |parts: &[ThreadTicks]| {
            parts
                .iter()
                .filter_map(|part| share(part.ticks, threads.all_ticks))
                .sum()
        };
        let mut shares: Vec<(_, f64)> = alike
            .iter()
            .map(|(_, parts)| (&parts[0], share_of(parts)))
            .collect();
        shares.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let occupation = |(first, share): (&ThreadTicks, f64)| {
            Ok(Occupation {
                file: first.thread.file.clone(),
                profile: first.thread.profile.clone(),
                activity: first.activity,
                function: first.function,
                line: chief_line(self, first, scope)?,
                share,
            })
        };
        shares.into_iter().take(most).map(occupation).collect()
    }
}

/// The share of all ticks that V8 spent on writing its log, if that slowed some thread.
pub fn logging_share(threads: &Threads) -> Option<f64> {
    let mut logs = threads.list.iter().flat_map(|thread| &thread.file.log);
    if !logs.any(|log| log.is_slowed_by_logging) {
        return None;
    }
    let ticks = threads
        .list
        .iter()
        .map(|thread| thread.ticks_in(Activity::Logging));
    share(ticks.sum(), threads.all_ticks)
}

/// A log's built-ins and regular expressions have their lines in `costs`, and its JavaScript and compiling go by position.
fn by_stack<'a>(thread: &'a Thread<'a>, scope: Scope) -> Vec<ThreadTicks<'a>> {
    let profile = thread.profile;
    let is_log = thread.file.has(Data::LoggedTicks);
    let by_payer = profile
        .activities()
        .into_iter()
        .zip(profile.payers(scope))
        .zip(profile.library_calls())
        .zip(&profile.samples);
    let keyed = by_payer.filter_map(|(((activity, payer), call), sample)| {
        let has_row_as_call = call.is_some_and(|call| Some(call.caller) == payer);
        let function = match activity {
            _ if thread.ticks_in(activity) == 0 => return None,
            Activity::RegExp | Activity::SlowPaths if !is_log => Some(profile.running(sample)),
            Activity::JavaScript if is_log || has_row_as_call => return None,
            Activity::JavaScript => Some(payer?),
            Activity::Gc | Activity::Idle => None,
            _ => return None,
        };
        Some(((activity, function), sample.weight.ticks))
    });
    let sums = count_in_order(keyed).into_iter();
    sums.map(|((activity, function), ticks)| ThreadTicks {
        thread,
        activity,
        function,
        ticks,
    })
    .collect()
}

/// A log's stacks lack the functions that were inlined, but its position tables have them.
fn by_position<'a>(
    findings: &Findings,
    thread: &'a Thread<'a>,
    scope: Scope,
) -> Result<Vec<ThreadTicks<'a>>> {
    let account = findings.cost_account(thread.file, scope)?;
    let by_function = |activity, lines: &[LineTicks]| {
        let sums = count_in_order(lines.iter().map(|line| (line.function, line.ticks)));
        sums.into_iter().map(move |(function, ticks)| ThreadTicks {
            thread,
            activity,
            function: Some(function),
            ticks,
        })
    };
    // Every function is compiled once. Only one that asks for much of it is a cause.
    let least_ticks = LEAST_CAUSE_SHARE * thread.profile.total().ticks as f64;
    let mut parts: Vec<_> = by_function(Activity::Compiling, &account.compiling_lines)
        .filter(|part| part.ticks as f64 >= least_ticks)
        .collect();
    let with_cause = parts.iter().map(|part| part.ticks).sum();
    parts.push(ThreadTicks {
        thread,
        activity: Activity::Compiling,
        function: None,
        ticks: thread
            .ticks_in(Activity::Compiling)
            .saturating_sub(with_cause),
    });
    parts.extend(by_function(Activity::JavaScript, &account.javascript_lines));
    parts.retain(|part| part.ticks > 0);
    Ok(parts)
}

/// The line that has most of the function's ticks, if there is one.
fn chief_line(findings: &Findings, part: &ThreadTicks, scope: Scope) -> Result<Option<Location>> {
    let Some(function) = part.function else {
        return Ok(None);
    };
    let Thread { file, profile, .. } = part.thread;
    let account = findings.cost_account(file, scope)?;
    let lines: Cow<[LineTicks]> = match part.activity {
        Activity::Compiling => Cow::from(&account.compiling_lines),
        Activity::JavaScript if file.has(Data::LoggedTicks) => Cow::from(&account.javascript_lines),
        Activity::JavaScript => findings.hot_lines_of(file, scope, function)?.into(),
        _ => return Ok(None),
    };
    let mut own = lines.iter().filter(|line| line.function == function);
    let chief = own.find(|line| line.ticks > part.ticks / 2);
    // Ticks with no position are put on the function's first line.
    let start = profile.functions[function].location().without_column();
    let line = chief.map(|chief| chief.line.clone());
    // Every function of a minified script is on one line, which its source map cannot place without a column.
    Ok(line.filter(|line| *line != start && line.script == start.script))
}
