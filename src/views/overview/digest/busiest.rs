//! The section on where the time goes that no cost or finding explains.

use anyhow::Result;

use super::profile::{FUNCTIONS_SHOWN, function_item, timed_file};
use super::time::finding_item;
use super::{DigestItem, Section};
use crate::base::Owned;
use crate::findings::{LEAST_CAUSE_SHARE, Occupation, logging_share};
use crate::load::Threads;
use crate::profile::Activity;
use crate::source::Scope;
use crate::table::Tone;
use crate::views::profile::TICKS;
use crate::views::{Context, Subject};

/// From here on, the other shares say little about the program.
const SWAMPING_SHARE: f64 = 0.5;
const ABOUT_LOGGING: &str = "V8 spent much of this run writing its log, which distorts every other share. `v8scope record` with no flags logs only as much as leaves the profile true. `--twice` gives a profile and every map, from two runs.";
const ABOUT_GC: &str = "Time in the garbage collector follows from how much is allocated, and how much of it survives. `v8scope record --allocations` shows what stays.";

pub fn section(context: &Context) -> Result<Section> {
    let Some(threads) = timed_file(context).map(|file| context.capture.threads_with(file)) else {
        return Ok(Section::default());
    };
    let mut items = library_calls(context, &threads)?;
    let has_calls = !items.is_empty();
    let busiest =
        context
            .analysis
            .findings
            .busiest(&threads, context.settings.scope, FUNCTIONS_SHOWN)?;
    items.extend(
        busiest
            .into_iter()
            .map(|occupation| occupation_item(context, occupation)),
    );
    let share_of = |item: &DigestItem| item.share.unwrap_or(0.0);
    items.sort_by(|a, b| share_of(b).total_cmp(&share_of(a)));
    let notable = items
        .iter()
        .filter(|item| share_of(item) >= LEAST_CAUSE_SHARE);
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
        .filter(|call| call.cost_share >= Some(LEAST_CAUSE_SHARE));
    Ok(notable.map(finding_item).collect())
}

fn logging(threads: &Threads) -> Option<DigestItem> {
    let share = logging_share(threads)?;
    let item = DigestItem::note(
        "V8 writing its log: record with no flags, or --twice",
        ABOUT_LOGGING,
        None,
    );
    Some(item.toned(Tone::Warning).with_share(share))
}

fn occupation_item(context: &Context, occupation: Occupation) -> DigestItem {
    let item = activity_item(context, &occupation).with_share(occupation.share);
    match occupation.line {
        Some(line) => DigestItem {
            place: line.short(),
            subject: Some(Subject::Place(Owned::new(&occupation.file, line))),
            ..item
        },
        None => item,
    }
}

fn activity_item(context: &Context, occupation: &Occupation) -> DigestItem {
    let profile = &occupation.profile;
    if let Some(function) = occupation.function {
        let what = match occupation.activity {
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
    match occupation.activity {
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
