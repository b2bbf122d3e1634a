//! The section on where the time goes that no cost or finding explains.

use std::borrow::Cow;

use anyhow::Result;

use super::profile::{FUNCTIONS_SHOWN, function_item, timed_file};
use super::time::finding_item;
use super::{DigestItem, Section};
use crate::base::units::share;
use crate::base::{Owned, count_in_order, group_in_order};
use crate::load::{Data, Thread, Threads};
use crate::profile::{Activity, FunctionId, LineTicks};
use crate::source::{Location, Scope};
use crate::table::Tone;
use crate::views::profile::{TICKS, hot_lines_of};
use crate::views::{Context, Subject};

/// From here on, the other shares say little about the program.
const SWAMPING_SHARE: f64 = 0.5;
const ABOUT_LOGGING: &str = "V8 spent much of this run writing its log, which distorts every other share. `v8scope record` with no flags logs only as much as leaves the profile true. `--twice` gives a profile and every map, from two runs.";
const LEAST_SHARE_SHOWN: f64 = 0.02;
const ABOUT_GC: &str = "Time in the garbage collector follows from how much is allocated, and how much of it survives. `v8scope record --allocations` shows what stays.";

/// What a thread spent ticks on.
struct Pursuit<'a> {
    thread: &'a Thread<'a>,
    activity: Activity,
    function: Option<FunctionId>,
    ticks: u64,
}

pub fn section(context: &Context) -> Result<Section> {
    let Some(threads) = timed_file(context).map(|file| context.capture.threads_with(file)) else {
        return Ok(Section::default());
    };
    let mut items = library_calls(context, &threads)?;
    let has_calls = !items.is_empty();
    items.extend(busiest_functions(context, &threads)?);
    let share_of = |item: &DigestItem| item.share.unwrap_or(0.0);
    items.sort_by(|a, b| share_of(b).total_cmp(&share_of(a)));
    let notable = items
        .iter()
        .filter(|item| share_of(item) >= LEAST_SHARE_SHOWN);
    items.truncate(notable.count().clamp(1, FUNCTIONS_SHOWN));
    match logging(&threads) {
        Some(item) if share_of(&item) >= SWAMPING_SHARE => items.insert(0, item),
        item => items.extend(item),
    }
    let mut section = Section::leading_to(&TICKS, "Where the time goes", items);
    // A call includes the rows of its library's functions.
    if has_calls && context.is_screen && context.settings.scope != Scope::App {
        section.heading.figure = "can overlap".to_owned();
    }
    Ok(section)
}

fn library_calls(context: &Context, threads: &Threads) -> Result<Vec<DigestItem>> {
    let findings = &context.analysis.findings;
    let calls = findings.library_calls(threads, context.settings.scope)?;
    let notable = calls
        .iter()
        .filter(|call| call.cost_share >= Some(LEAST_SHARE_SHOWN));
    Ok(notable.map(finding_item).collect())
}

fn logging(threads: &Threads) -> Option<DigestItem> {
    let mut logs = threads.list.iter().flat_map(|thread| &thread.file.log);
    if !logs.any(|log| log.is_slowed_by_logging) {
        return None;
    }
    let logging = threads
        .list
        .iter()
        .map(|thread| thread.ticks_in(Activity::Logging));
    let share = share(logging.sum(), threads.all_ticks)?;
    let item = DigestItem::note(
        "V8 writing its log: record with no flags, or --twice",
        ABOUT_LOGGING,
        None,
    );
    Some(item.toned(Tone::Warning).with_share(share))
}

/// Each activity's, over all threads.
fn busiest_functions(context: &Context, threads: &Threads) -> Result<Vec<DigestItem>> {
    let mut pursuits = Vec::new();
    for thread in &threads.list {
        pursuits.extend(by_stack(thread, context.settings.scope));
        pursuits.extend(by_position(context, thread)?);
    }
    let by_identity = group_in_order(pursuits.into_iter().map(|pursuit| {
        let function = pursuit
            .function
            .map(|id| &pursuit.thread.profile.functions[id]);
        (
            (
                pursuit.activity,
                function.map(|function| (&function.name, &function.start)),
            ),
            pursuit,
        )
    }));
    let mut shares: Vec<_> = by_identity
        .iter()
        .map(|(_, same)| {
            let ticks = same
                .iter()
                .filter_map(|pursuit| share(pursuit.ticks, threads.all_ticks));
            (&same[0], ticks.sum::<f64>())
        })
        .collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares.truncate(FUNCTIONS_SHOWN);
    let mut items = Vec::new();
    for (pursuit, share) in shares {
        let mut item = activity_item(context, pursuit).with_share(share);
        if let Some(line) = chief_line(context, pursuit)? {
            item.place = line.short();
            item.subject = Some(Subject::Place(Owned::new(pursuit.thread.file, line)));
        }
        items.push(item);
    }
    Ok(items)
}

/// A log's built-ins and regular expressions have their lines in `costs`, and its JavaScript and compiling go by position.
fn by_stack<'a>(thread: &'a Thread<'a>, scope: Scope) -> Vec<Pursuit<'a>> {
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
    sums.map(|((activity, function), ticks)| Pursuit {
        thread,
        activity,
        function,
        ticks,
    })
    .collect()
}

/// A log's stacks lack the functions that were inlined, but its position tables have them.
fn by_position<'a>(context: &Context, thread: &'a Thread<'a>) -> Result<Vec<Pursuit<'a>>> {
    let findings = &context.analysis.findings;
    let bill = findings.bill(thread.file, context.settings.scope)?;
    let by_function = |activity, lines: &[LineTicks]| {
        let sums = count_in_order(lines.iter().map(|line| (line.function, line.ticks)));
        sums.into_iter().map(move |(function, ticks)| Pursuit {
            thread,
            activity,
            function: Some(function),
            ticks,
        })
    };
    // Every function is compiled once. Only one that asks for much of it is a cause.
    let least_ticks = LEAST_SHARE_SHOWN * thread.profile.total().ticks as f64;
    let mut pursuits: Vec<_> = by_function(Activity::Compiling, &bill.compiling_lines)
        .filter(|pursuit| pursuit.ticks as f64 >= least_ticks)
        .collect();
    let with_cause = pursuits.iter().map(|pursuit| pursuit.ticks).sum();
    pursuits.push(Pursuit {
        thread,
        activity: Activity::Compiling,
        function: None,
        ticks: thread
            .ticks_in(Activity::Compiling)
            .saturating_sub(with_cause),
    });
    pursuits.extend(by_function(Activity::JavaScript, &bill.javascript_lines));
    pursuits.retain(|pursuit| pursuit.ticks > 0);
    Ok(pursuits)
}

/// The line that has most of the function's ticks, if there is one.
fn chief_line(context: &Context, pursuit: &Pursuit) -> Result<Option<Location>> {
    let Some(function) = pursuit.function else {
        return Ok(None);
    };
    let Thread { file, profile, .. } = pursuit.thread;
    let scope = context.settings.scope;
    let bill = context.analysis.findings.bill(file, scope)?;
    let lines: Cow<[LineTicks]> = match pursuit.activity {
        Activity::Compiling => Cow::from(&bill.compiling_lines),
        Activity::JavaScript if file.has(Data::LoggedTicks) => Cow::from(&bill.javascript_lines),
        Activity::JavaScript => hot_lines_of(context, file, scope, function)?.into(),
        _ => return Ok(None),
    };
    let mut own = lines.iter().filter(|line| line.function == function);
    let chief = own.find(|line| line.ticks > pursuit.ticks / 2);
    // Ticks with no position are put on the function's first line.
    let start = profile.functions[function].location().without_column();
    Ok(chief
        .map(|chief| chief.line.clone())
        .filter(|line| *line != start))
}

fn activity_item(context: &Context, pursuit: &Pursuit) -> DigestItem {
    let profile = pursuit.thread.profile;
    if let Some(function) = pursuit.function {
        let what = match pursuit.activity {
            Activity::RegExp if profile.functions[function].start.script.is_some() => {
                "regular expressions in"
            }
            Activity::RegExp => "the regular expression",
            Activity::SlowPaths => "the built-in",
            Activity::Compiling => "compiling code for",
            _ => "plain JavaScript in",
        };
        return function_item(profile, function, what);
    }
    match pursuit.activity {
        Activity::Gc => match profile.most_interrupted_by_gc(context.settings.scope) {
            Some(function) => function_item(profile, function, "GC, most often during"),
            None => DigestItem::note("garbage collection", ABOUT_GC, None),
        },
        Activity::Idle => DigestItem::note(
            "idle, waiting for work",
            "The thread had nothing to run. Faster code will not shorten this.",
            None,
        )
        .toned(Tone::Dim),
        _ => DigestItem::note(
            "V8 compiling JavaScript",
            "This part is spread over many functions, so it is mostly start-up: load fewer modules, or record a longer run.",
            None,
        ),
    }
}
