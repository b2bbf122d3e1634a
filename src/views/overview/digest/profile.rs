//! The sections on a profile: how the run divides, and where the time that no finding explains goes.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{DigestItem, Section};
use crate::base::text::file_name;
use crate::base::units::{bytes, count, micros, percent, plural, share};
use crate::base::{Owned, count_in_order, group_in_order};
use crate::findings::LEAST_NOTABLE_SHARE;
use crate::load::{Data, File};
use crate::profile::{Activity, FunctionId, FunctionWeight, Profile, TopDown};
use crate::table::Tone;
use crate::views::chart::Division;
use crate::views::profile::{TICKS, TOP_DOWN, selection};
use crate::views::{Chart, Context, Subject};

const SECOND: u64 = 1_000_000;
const FUNCTIONS_SHOWN: usize = 5;
const LEAST_SHARE_SHOWN: f64 = 0.02;
const ABOUT_GC: &str = "Time in the garbage collector follows from how much is allocated, and how much of it survives. `v8scope record --allocations` shows what stays.";

/// The file that says where the time goes: the main one with ticks, or the clean profile of its thread.
pub fn timed_file(context: &Context) -> Option<&Arc<File>> {
    let file = context.file_with(Data::Ticks)?;
    Some(context.capture.clean_profile_of(file).unwrap_or(file))
}

pub fn division(context: &Context) -> Division {
    let Some(profile) = timed_file(context).and_then(|file| file.profile.as_ref()) else {
        return Division::default();
    };
    let total = profile.total();
    let title = match profile.duration_us() {
        Some(time @ SECOND..) => format!("{:.1} s", time as f64 / SECOND as f64),
        Some(time) => micros(time as f64),
        None => plural(total.ticks, "tick"),
    };
    let parts = profile
        .division()
        .into_iter()
        .filter_map(|(activity, ticks)| Some((activity, share(ticks, total.ticks)?)));
    Division {
        title,
        parts: parts.collect(),
    }
}

pub fn chart(context: &Context) -> Chart {
    Chart::Division(division(context))
}

/// Each activity's busiest functions. Built-ins have their lines in `costs`, if the profile is a log's.
pub fn busiest(context: &Context) -> Section {
    let Some((file, profile)) =
        timed_file(context).and_then(|file| Some((file, file.profile.as_ref()?)))
    else {
        return Section::default();
    };
    let all_ticks = profile.total().ticks;
    let by_payer = profile
        .activities()
        .into_iter()
        .zip(profile.payers(context.settings.scope))
        .zip(&profile.samples);
    let keyed = by_payer.filter_map(|((activity, payer), sample)| {
        let key = match activity {
            Activity::RegExp | Activity::SlowPaths if file.log.is_none() => {
                (activity, Some(profile.running(sample)))
            }
            Activity::JavaScript | Activity::RegExp => (activity, Some(payer?)),
            Activity::Gc | Activity::Compiling | Activity::Idle => (activity, None),
            Activity::SlowPaths | Activity::Logging | Activity::Other => return None,
        };
        Some((key, sample.weight.ticks))
    });
    let mut sums = count_in_order(keyed);
    sums.sort_by_key(|&(_, ticks)| Reverse(ticks));
    let shares = sums
        .into_iter()
        .filter_map(|(key, ticks)| Some((key, share(ticks, all_ticks)?)));
    let shown = shares
        .enumerate()
        .take(FUNCTIONS_SHOWN)
        .filter(|&(rank, (_, share))| rank == 0 || share >= LEAST_SHARE_SHOWN);
    let items = shown.map(|(_, ((activity, function), share))| {
        activity_item(context, profile, activity, function).with_share(share)
    });
    Section::leading_to(&TICKS, "Where the time goes", items)
}

fn activity_item(
    context: &Context,
    profile: &Arc<Profile>,
    activity: Activity,
    function: Option<FunctionId>,
) -> DigestItem {
    if let Some(function) = function {
        let what = match activity {
            Activity::RegExp if profile.functions[function].start.script.is_some() => {
                "regular expressions in"
            }
            Activity::RegExp => "the regular expression",
            Activity::SlowPaths => "the built-in",
            _ => "plain JavaScript in",
        };
        return function_item(profile, function, what);
    }
    match activity {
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
            "parsing and compiling",
            "It is mostly start-up: load fewer modules, or record a longer run.",
            None,
        ),
    }
}

fn function_item(profile: &Arc<Profile>, id: FunctionId, what: &str) -> DigestItem {
    let function = &profile.functions[id];
    DigestItem {
        text: format!("{what} {}", function.label())
            .trim_start()
            .to_owned(),
        place: function.location().short(),
        subject: Some(Subject::Function(Owned::new(profile, id))),
        ..DigestItem::default()
    }
}

fn functions_of(context: &Context, file: &Arc<File>) -> Vec<FunctionWeight> {
    TopDown::new(selection(&context.about(file))).by_function(&context.cancellation)
}

/// The functions whose own ticks changed most since the baseline.
pub fn changes(context: &Context) -> Section {
    let pair = timed_file(context)
        .and_then(|file| Some([file, context.loaded().partner(file, Data::Ticks)?]));
    let Some([(file, Some(profile)), (old_file, Some(old))]) =
        pair.map(|pair| pair.map(|file| (file, file.profile.as_ref())))
    else {
        return Section::default();
    };
    let sides = [(file, profile, 1), (old_file, old, -1)]
        .into_iter()
        .flat_map(|(file, profile, sign)| {
            functions_of(context, file).into_iter().map(move |node| {
                let function = &profile.functions[node.function];
                let identity = (
                    function.label(),
                    function
                        .location()
                        .script
                        .map(|script| file_name(script.name()).to_owned()),
                );
                (
                    identity,
                    (profile, node.function, sign * i128::from(node.own.ticks)),
                )
            })
        });
    let by_function = group_in_order(sides).into_iter();
    let mut changes: Vec<_> = by_function
        .map(|(_, sides)| {
            (
                sides[0].0,
                sides[0].1,
                sides.iter().map(|side| side.2).sum::<i128>(),
            )
        })
        .collect();
    changes.sort_by_key(|&(_, _, change)| Reverse(change.abs()));

    let (ticks, old_ticks) = (profile.total().ticks, old.total().ticks);
    let notable = changes
        .into_iter()
        .take(FUNCTIONS_SHOWN)
        .filter(|&(_, _, change)| change.abs() as f64 > LEAST_NOTABLE_SHARE * old_ticks as f64);
    let items = notable.map(|(profile, function, change)| {
        let tone = if change > 0 { Tone::Bad } else { Tone::Good };
        function_item(profile, function, "")
            .with_figure(format!("{change:+} ticks"))
            .toned(tone)
    });
    Section::leading_to(
        &TICKS,
        &format!(
            "Since the baseline: {} → {}",
            count(old_ticks),
            plural(ticks, "tick")
        ),
        items,
    )
}

pub fn allocations(context: &Context) -> Section {
    let Some((file, profile)) = context
        .file_with(Data::Allocations)
        .and_then(|file| Some((file, file.profile.as_ref()?)))
    else {
        return Section::default();
    };
    let mut functions = functions_of(context, file);
    functions.sort_by_key(|node| Reverse(node.own.amount));
    let heaviest = functions
        .into_iter()
        .take(FUNCTIONS_SHOWN)
        .filter(|node| node.own.amount > 0);
    let items = heaviest
        .map(|node| function_item(profile, node.function, "").with_figure(bytes(node.own.amount)));
    Section::leading_to(
        &TOP_DOWN,
        "Live bytes, by the function that allocated them",
        items,
    )
}

impl Division {
    /// `2.8 s: 52.0% JavaScript, 21.3% built-ins`
    pub fn describe(&self) -> String {
        let parts: Vec<_> = self
            .parts
            .iter()
            .filter(|(_, share)| *share >= LEAST_NOTABLE_SHARE)
            .map(|(activity, share)| format!("{} {}", percent(*share), activity.name()))
            .collect();
        format!("{}: {}", self.title, parts.join(", "))
    }
}
