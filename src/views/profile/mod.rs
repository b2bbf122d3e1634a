//! The Profile screen: where the samples fell.

mod call_rows;
mod calls;
mod costs;
mod hot_lines;
mod packages;
mod stalls;
mod timers;
mod vm_states;
mod waits;

use anyhow::Result;

pub use self::calls::{TICKS, TOP_DOWN, selection};
pub use self::packages::PACKAGES;
pub use self::stalls::STALLS;
use super::deopts::tier_history;
use super::detail::Detail;
use super::event_chart::{ChartEvent, event_chart};
use super::glossary::Glossary;
use super::link::Lead;
use super::{Chart, Context, Link, Screen, Subject, View};
use crate::findings::Occupation;
use crate::load::{Data, File};
use crate::profile::{Activity, FunctionKind};
use crate::source::{Location, Origin};
use crate::table::{Column, Hue, Tone, Total};

pub static SCREEN: Screen = Screen::new(
    "Profile",
    &[
        &costs::COSTS,
        &TICKS,
        &hot_lines::HOT_LINES,
        &TOP_DOWN,
        &calls::BOTTOM_UP,
        &PACKAGES,
        &STALLS,
        &waits::WAITS,
        &vm_states::VM_STATES,
        &timers::TIMERS,
    ],
)
.with_subjects(describe, follow)
.with_words(WORDS);

const WORDS: Glossary = &[
    (
        "tick",
        "one sample of what the thread was running, about every millisecond",
    ),
    (
        "self, total",
        "in the function itself; in it and in all that it called",
    ),
    (
        "built-in",
        "code that V8 supplies, such as Array.prototype.sort",
    ),
    (
        "stall",
        "one turn of the event loop that took 50 ms or more",
    ),
];

const ACTIVITY_HUES: [(Activity, Hue); 6] = [
    (Activity::JavaScript, Hue::Blue),
    (Activity::SlowPaths, Hue::Magenta),
    (Activity::RegExp, Hue::Cyan),
    (Activity::Gc, Hue::Green),
    (Activity::Compiling, Hue::Yellow),
    (Activity::Logging, Hue::Red),
];

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    let Subject::Function(owned) = subject else {
        return Ok(());
    };
    let function = &owned.owner.functions[owned.id];
    detail.title = function.label().to_owned();
    detail.code(&function.location());
    match &function.kind {
        FunctionKind::JavaScript => {
            let Some(file) = subject.file(context.loaded()) else {
                return Ok(());
            };
            hot_lines::describe_hottest(detail, context, &file, owned.id)?;
            // A log and its own profile number their functions alike.
            if let Some(log) = &file.log {
                tier_history(detail, log, owned.id, None);
            }
        }
        FunctionKind::Library => detail.say(
            "Native code in this file. Its functions have names only on a machine with the binary that ran, and its symbols.",
            Tone::Plain,
        ),
        FunctionKind::Native => detail.say("A native function of V8, the runtime or the system. The bottom-up table shows its callers.", Tone::Plain),
        FunctionKind::Wasm => detail.say("A WebAssembly function. Its column is its offset in the module.", Tone::Plain),
        FunctionKind::Vm => detail.say("This is outside JavaScript, and the profile gives it no caller.", Tone::Plain),
        FunctionKind::OutOfScope => detail.say("Stacks with no frame in this scope. u widens it.", Tone::Plain),
        FunctionKind::Unknown => {
            detail.say("Samples in no code that the file names.", Tone::Plain)
        }
        kind => detail.say(
            format!(
                "{} code that V8 generated. The bottom-up table shows its callers.",
                kind.name()
            ),
            Tone::Plain,
        ),
    }
    Ok(())
}

fn follow(_context: &Context, _from: Option<&View>, subject: &Subject) -> Option<Lead> {
    let Subject::Finding(ranked) = subject else {
        return matches!(subject, Subject::Function(_)).then_some(Lead::Source);
    };
    let link = match ranked.finding.occupation()? {
        Occupation::Stall(stall) => Link {
            range: Some(stall.longest),
            ..Link::to(&TOP_DOWN)
        },
        Occupation::Package { name, .. } => {
            Link::to(&PACKAGES).revealing(&packages::subject_of(name))
        }
        _ => return None,
    };
    Some(
        Link {
            file: Some(ranked.file.clone()),
            ..link
        }
        .into(),
    )
}

/// Waiting is left out, so that a bar is as high as the thread was busy.
pub fn chart(context: &Context) -> Chart {
    let profile = context.profile();
    let activities = if profile.has_clock {
        profile.activities()
    } else {
        Vec::new()
    };
    let busy = profile
        .samples
        .iter()
        .zip(&activities)
        .filter(|&(_, &activity)| activity != Activity::Idle);
    let events = busy.map(|(sample, activity)| ChartEvent {
        origin: Origin::App,
        series: activity.name(),
        time: sample.time,
    });
    let palette = ACTIVITY_HUES.map(|(activity, hue)| (activity.name(), hue));
    event_chart(context, "Ticks", &palette, events)
}

pub fn hue_of_activity(activity: Activity) -> Hue {
    let listed = ACTIVITY_HUES
        .iter()
        .find(|&&(listed, _)| listed == activity);
    listed.map_or(Hue::Grey, |&(_, hue)| hue)
}

/// The function's own share of the ticks in the clean profile that goes with this log.
pub fn tick_share(context: &Context, log: &File, function_start: &Location) -> Option<f64> {
    let profile = context.capture.clean_profile_of(log)?.profile.as_ref()?;
    Some(profile.self_share(function_start))
}

/// People only see it when there are ticks to charge.
pub fn cost_share_column(context: &Context) -> Column {
    let column = Column::percent("cost_share")
        .titled("Cost")
        .totalled(Total::Sum);
    if context.capture.has(Data::LoggedTicks) {
        column
    } else {
        column.data_only()
    }
}
