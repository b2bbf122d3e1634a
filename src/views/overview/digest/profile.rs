//! The sections on a profile: how the run divides, what has changed, and who allocates.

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
use crate::views::chart::{Division, DivisionPart};
use crate::views::profile::{TICKS, TOP_DOWN, selection};
use crate::views::{Chart, Context, Subject};

const SECOND: u64 = 1_000_000;
pub(super) const FUNCTIONS_SHOWN: usize = 5;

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

pub(super) fn function_item(profile: &Arc<Profile>, id: FunctionId, what: &str) -> DigestItem {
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
