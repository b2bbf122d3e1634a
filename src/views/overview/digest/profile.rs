//! The sections on a profile: how the run divides, and where the time that no finding explains goes.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{DigestItem, Section};
use crate::base::text::file_name;
use crate::base::units::{bytes, count, micros, percent, plural, share};
use crate::base::{Owned, count_in_order, group_in_order};
use crate::findings::LEAST_NOTABLE_SHARE;
use crate::load::{Data, File, Thread};
use crate::profile::{Activity, FunctionId, FunctionWeight, Profile, TopDown};
use crate::source::Scope;
use crate::table::Tone;
use crate::views::chart::{Division, DivisionPart};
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
    let Some(threads) = timed_file(context).map(|file| context.capture.threads_with(file)) else {
        return Division::default();
    };
    let duration = threads
        .list
        .iter()
        .filter_map(|thread| thread.profile.duration_us())
        .max();
    let mut title = match duration {
        Some(time @ SECOND..) => format!("{:.1} s", time as f64 / SECOND as f64),
        Some(time) => micros(time as f64),
        None => plural(threads.all_ticks, "tick"),
    };
    if threads.list.len() > 1 {
        title += &format!(", {}", plural(threads.list.len(), "thread"));
    }
    let mut sums = count_in_order(
        threads
            .list
            .iter()
            .flat_map(|thread| thread.division.iter().copied()),
    );
    sums.sort_by_cached_key(|&(_, ticks)| Reverse(ticks));
    let parts = sums.into_iter().filter_map(|(activity, ticks)| {
        Some(DivisionPart {
            name: activity.name(),
            share: share(ticks, threads.all_ticks)?,
            // What is not the program's own work shares the last colour.
            series: (activity as usize).min(Activity::Logging as usize),
        })
    });
    Division {
        title,
        parts: parts.collect(),
    }
}

pub fn chart(context: &Context) -> Chart {
    Chart::Division(division(context))
}

/// What a thread spent ticks on.
struct Pursuit<'a> {
    profile: &'a Arc<Profile>,
    activity: Activity,
    function: Option<FunctionId>,
    ticks: u64,
}

/// Each activity's busiest functions, over all threads.
pub fn busiest(context: &Context) -> Section {
    let Some(threads) = timed_file(context).map(|file| context.capture.threads_with(file)) else {
        return Section::default();
    };
    let pursuits = threads
        .list
        .iter()
        .flat_map(|thread| pursuits(thread, context.settings.scope));
    let by_identity = group_in_order(pursuits.map(|pursuit| {
        let function = pursuit.function.map(|id| &pursuit.profile.functions[id]);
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
    let shown = shares
        .into_iter()
        .enumerate()
        .take(FUNCTIONS_SHOWN)
        .filter(|&(rank, (_, share))| rank == 0 || share >= LEAST_SHARE_SHOWN);
    let items = shown.map(|(_, (pursuit, share))| {
        activity_item(context, pursuit.profile, pursuit.activity, pursuit.function)
            .with_share(share)
    });
    Section::leading_to(&TICKS, "Where the time goes", items)
}

/// Built-ins have their lines in `costs`, if the profile is a log's.
fn pursuits<'a>(thread: &Thread<'a>, scope: Scope) -> Vec<Pursuit<'a>> {
    let profile = thread.profile;
    let by_payer = profile
        .activities()
        .into_iter()
        .zip(profile.payers(scope))
        .zip(&profile.samples);
    let keyed = by_payer.filter_map(|((activity, payer), sample)| {
        let function = match activity {
            _ if !thread.counts(activity) => return None,
            Activity::RegExp | Activity::SlowPaths if thread.file.log.is_none() => {
                Some(profile.running(sample))
            }
            Activity::JavaScript | Activity::RegExp => Some(payer?),
            Activity::Gc | Activity::Compiling | Activity::Idle => None,
            Activity::SlowPaths | Activity::Logging | Activity::Other => return None,
        };
        Some(((activity, function), sample.weight.ticks))
    });
    let sums = count_in_order(keyed).into_iter();
    sums.map(|((activity, function), ticks)| Pursuit {
        profile,
        activity,
        function,
        ticks,
    })
    .collect()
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

/// How many more ticks a function takes than it did in the baseline.
#[derive(Clone, Copy)]
struct Change<'a> {
    profile: &'a Arc<Profile>,
    function: FunctionId,
    ticks: i128,
}

impl<'a> Change<'a> {
    /// Lines and folders differ between builds, so a function is known by its label and its file's name.
    fn identity(&self) -> (&'a str, Option<String>) {
        let function = &self.profile.functions[self.function];
        let script = function.location().script;
        let file = script.map(|script| file_name(script.name()).to_owned());
        (function.label(), file)
    }
}

/// The functions whose own ticks changed most since the baseline.
pub fn changes(context: &Context) -> Section {
    let Some(file) = timed_file(context) else {
        return Section::default();
    };
    let Some(old_file) = context.loaded().partner(file, Data::Ticks) else {
        return Section::default();
    };
    let (Some(profile), Some(old)) = (&file.profile, &old_file.profile) else {
        return Section::default();
    };

    let gained = functions_of(context, file).into_iter().map(|node| Change {
        profile,
        function: node.function,
        ticks: i128::from(node.own.ticks),
    });
    let lost = functions_of(context, old_file)
        .into_iter()
        .map(|node| Change {
            profile: old,
            function: node.function,
            ticks: -i128::from(node.own.ticks),
        });
    let by_function = group_in_order(gained.chain(lost).map(|side| (side.identity(), side)));
    let mut changes: Vec<Change> = by_function
        .into_iter()
        .map(|(_, sides)| Change {
            ticks: sides.iter().map(|side| side.ticks).sum(),
            ..sides[0]
        })
        .collect();
    changes.sort_by_cached_key(|change| Reverse(change.ticks.abs()));

    let ticks = profile.total().ticks;
    let old_ticks = old.total().ticks;
    let notable = changes
        .into_iter()
        .take(FUNCTIONS_SHOWN)
        .filter(|change| change.ticks.abs() as f64 > LEAST_NOTABLE_SHARE * old_ticks as f64);
    let items = notable.map(|change| {
        let tone = if change.ticks > 0 {
            Tone::Bad
        } else {
            Tone::Good
        };
        let sign = if change.ticks > 0 { '+' } else { '-' };
        function_item(change.profile, change.function, "")
            .with_figure(format!("{sign}{}", plural(change.ticks.abs(), "tick")))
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
    functions.sort_by_cached_key(|node| Reverse(node.own.amount));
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
            .filter(|part| part.share >= LEAST_NOTABLE_SHARE)
            .map(|part| format!("{} {}", percent(part.share), part.name))
            .collect();
        format!("{}: {}", self.title, parts.join(", "))
    }
}
