//! The Profile screen: where the samples fell.

mod calls;
mod timers;
mod vm_states;

use anyhow::Result;

use super::deopts::tier_history;
use super::detail::Detail;
use super::event_chart::{ChartEvent, event_chart};
use super::link::Lead;
use super::{Chart, Context, Screen, Subject, View};
use crate::load::File;
use crate::profile::FunctionKind;
use crate::source::{Location, Origin};
use crate::table::{Column, Tone};

pub static SCREEN: Screen = Screen::new(
    "Profile",
    &[
        &calls::TICKS,
        &calls::TOP_DOWN,
        &calls::BOTTOM_UP,
        &vm_states::VM_STATES,
        &timers::TIMERS,
    ],
)
.with_subjects(describe, follow);

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    let Subject::Function(owned) = subject else {
        return Ok(());
    };
    let function = &owned.owner.functions[owned.id];
    detail.title = function.label().to_owned();
    detail.code(&function.location());
    match &function.kind {
        FunctionKind::JavaScript => {
            // A log and its own profile number their functions alike.
            if let Some(log) = subject
                .file(context.loaded())
                .and_then(|file| file.log.clone())
            {
                tier_history(detail, &log, owned.id, None);
            }
        }
        FunctionKind::Library => detail.say(
            "Native code in this library: V8 itself, the runtime, or the system.",
            Tone::Plain,
        ),
        FunctionKind::Unknown => {
            detail.say("Addresses in no code that the log names.", Tone::Plain)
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
    matches!(subject, Subject::Function(_)).then_some(Lead::Source)
}

fn chart(context: &Context) -> Chart {
    let events = context.profile().samples.iter().map(|sample| ChartEvent {
        origin: Origin::App,
        series: sample.state.name(),
        time: sample.time,
    });
    event_chart(context, "Ticks", events)
}

/// The function's own share of the ticks in the clean profile that goes with this log.
pub fn tick_share(context: &Context, log: &File, function_start: &Location) -> Option<f64> {
    let profile = context.capture.clean_profile_of(log)?.profile.as_ref()?;
    Some(profile.self_share(function_start))
}

/// People only see it when there is a profile.
pub fn tick_share_column(context: &Context) -> Column {
    let column = Column::percent("tick_share").titled("Ticks");
    let has_profile = context
        .capture
        .files
        .iter()
        .any(|file| file.is_clean_profile());
    if has_profile {
        column
    } else {
        column.data_only()
    }
}
