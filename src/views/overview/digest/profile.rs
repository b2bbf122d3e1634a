//! The sections on a profile: how the run divides, and who allocates.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{DigestItem, Section};
use crate::base::units::{brief_micros, bytes, plural, share};
use crate::base::{Owned, count_in_order};
use crate::load::{Data, File};
use crate::profile::{Activity, FunctionId, FunctionKind, FunctionWeight, Profile, TopDown};
use crate::source::Scope;
use crate::views::chart::{Division, DivisionPart};
use crate::views::profile::{TOP_DOWN, hue_of_activity, selection};
use crate::views::{Chart, Context, Subject};

pub(super) const FUNCTIONS_SHOWN: usize = 5;

/// The file that says where the time goes: the main one with ticks, or the clean profile of its thread.
pub fn timed_file(context: &Context) -> Option<&Arc<File>> {
    let file = context.file_with(Data::Ticks)?;
    Some(context.capture.clean_profile_of(file).unwrap_or(file))
}

/// In time or, where the profile has none, in ticks.
pub fn amount(profile: &Profile, time: f64) -> String {
    if profile.is_timed() {
        brief_micros(time)
    } else {
        plural(time.round() as i64, "tick")
    }
}

/// As in the account, other threads count only while they work.
pub fn chart(context: &Context) -> Chart {
    let threads = timed_file(context)
        .map(|file| context.capture.threads_with(file))
        .unwrap_or_default();
    let Some(leader) = threads.first() else {
        return Chart::Division(Division::default());
    };
    let mut times = vec![(Activity::Idle, leader.file.time_in_gaps(None))];
    for thread in &threads {
        let samples = thread
            .profile
            .activities()
            .into_iter()
            .zip(&thread.profile.samples);
        let counts = |&(activity, _): &(Activity, _)| {
            activity != Activity::Logging
                && (activity != Activity::Idle || thread.file == leader.file)
        };
        times.extend(count_in_order(samples.filter(counts).map(
            |(activity, sample)| (activity, thread.profile.measure(sample.weight)),
        )));
    }
    let mut times = count_in_order(times);
    times.sort_by_cached_key(|&(_, time)| Reverse(time));
    let whole = times
        .iter()
        .map(|&(_, time)| time)
        .fold(0, u64::saturating_add);
    let parts = times
        .into_iter()
        .filter(|&(_, time)| time > 0)
        .filter_map(|(activity, time)| {
            Some(DivisionPart {
                name: activity.name(),
                share: share(time, whole)?,
                hue: hue_of_activity(activity),
            })
        });
    Chart::Division(Division {
        title: amount(leader.profile, whole as f64),
        parts: parts.collect(),
    })
}

fn function_item(profile: &Arc<Profile>, id: FunctionId) -> DigestItem {
    let function = &profile.functions[id];
    DigestItem {
        text: function.label().to_owned(),
        place: function.location().short(),
        subject: Some(Subject::Function(Owned::new(profile, id))),
        ..DigestItem::default()
    }
}

fn functions_of(context: &Context, file: &Arc<File>) -> Vec<FunctionWeight> {
    TopDown::new(selection(&context.about(file))).by_function(&context.cancellation)
}

pub fn allocations(context: &Context) -> Section {
    let Some((file, profile)) = context
        .file_with(Data::Allocations)
        .filter(|file| !file.is_beside_snapshot())
        .and_then(|file| Some((file, file.profile.as_ref()?)))
    else {
        return Section::default();
    };
    let heaviest_first = |context: &Context| {
        let mut functions = functions_of(context, file);
        functions.sort_by_cached_key(|node| Reverse(node.own.amount));
        functions
    };
    let mut functions = heaviest_first(context);
    if functions
        .first()
        .is_some_and(|top| profile.functions[top.function].kind == FunctionKind::OutOfScope)
    {
        let mut everything = context.clone();
        everything.settings.scope = Scope::All;
        functions = heaviest_first(&everything);
    }
    let heaviest = functions
        .into_iter()
        .take(FUNCTIONS_SHOWN)
        .filter(|node| node.own.amount > 0);
    let items = heaviest
        .map(|node| function_item(profile, node.function).with_figure(bytes(node.own.amount)));
    Section::leading_to(
        &TOP_DOWN,
        "Live bytes, by the function that allocated them",
        items,
    )
}
