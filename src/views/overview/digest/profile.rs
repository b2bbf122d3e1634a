//! The sections on a profile: how the run divides, and who allocates.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{DigestItem, Section};
use crate::base::units::{bytes, micros, percent, plural, share};
use crate::base::{Owned, count_in_order};
use crate::findings::LEAST_NOTABLE_SHARE;
use crate::load::{Data, File};
use crate::profile::{FunctionId, FunctionKind, FunctionWeight, Profile, TopDown};
use crate::source::Scope;
use crate::views::chart::{Division, DivisionPart};
use crate::views::profile::{TOP_DOWN, hue_of_activity, selection};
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
            hue: hue_of_activity(activity),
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

pub(super) fn functions_of(context: &Context, file: &Arc<File>) -> Vec<FunctionWeight> {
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
