//! The section on what takes more or less time than in the baseline.

use anyhow::Result;

use super::profile::{FUNCTIONS_SHOWN, function_item, functions_of, timed_file};
use super::time::finding_item;
use super::{DigestItem, Section};
use crate::base::units::{count, plural};
use crate::findings::{Spender, TimeChange, TimedRun};
use crate::load::Data;
use crate::table::Tone;
use crate::views::Context;
use crate::views::profile::TICKS;

pub fn section(context: &Context) -> Result<Section> {
    let Some(file) = timed_file(context) else {
        return Ok(Section::default());
    };
    let Some(old_file) = context.loaded().partner(file, Data::Ticks) else {
        return Ok(Section::default());
    };
    let (Some(profile), Some(old)) = (&file.profile, &old_file.profile) else {
        return Ok(Section::default());
    };

    let run = |file, profile| TimedRun {
        file,
        profile,
        functions: functions_of(context, file),
    };
    let findings = &context.analysis.findings;
    let changes = findings.time_changes(
        &run(old_file, old),
        &run(file, profile),
        context.settings.scope,
    )?;
    let title = format!(
        "Since the baseline: {} → {}",
        count(old.total().ticks),
        plural(profile.total().ticks, "tick")
    );
    Ok(Section::leading_to(
        &TICKS,
        &title,
        changes.iter().take(FUNCTIONS_SHOWN).map(item),
    ))
}

fn item(change: &TimeChange) -> DigestItem {
    let item = match &change.spender {
        Spender::Line(ranked) => finding_item(ranked),
        Spender::Function(function) => function_item(&function.owner, function.id, ""),
    };
    let (sign, tone) = if change.ticks > 0 {
        ('+', Tone::Bad)
    } else {
        ('-', Tone::Good)
    };
    DigestItem {
        figure: format!("{sign}{}", plural(change.ticks.abs(), "tick")),
        share: None,
        tone,
        ..item
    }
}
