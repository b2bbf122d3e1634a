//! The sections on what takes more or less time than in the baseline.

use anyhow::Result;

use super::profile::{FUNCTIONS_SHOWN, function_item, functions_of, timed_file};
use super::time::finding_item;
use super::{DigestItem, Section};
use crate::base::units::{count, micros, plural};
use crate::counters::Counters;
use crate::findings::{Spender, TimeChange, TimedRun};
use crate::load::Data;
use crate::table::Tone;
use crate::views::Context;
use crate::views::counters::{RUNTIME_CALLS, explain_counter};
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

pub fn of_counters(context: &Context) -> Section {
    let counters = &context.capture.counters;
    let Some(baseline) = context.loaded().baseline_with(Data::RuntimeCalls) else {
        return Section::default();
    };
    if !context.capture.has(Data::RuntimeCalls) {
        return Section::default();
    }
    let changes = counters.time_changes_since(&baseline.counters);
    let items = changes
        .into_iter()
        .take(FUNCTIONS_SHOWN)
        .map(|(name, change)| {
            let (sign, tone) = look_of_change(change > 0);
            let figure = format!("{sign}{}", micros(change.abs() as f64));
            DigestItem::note(&name, explain_counter(&name), Some(&RUNTIME_CALLS))
                .with_figure(figure)
                .toned(tone)
        });
    let total = |counters: &Counters| micros(counters.total_calls().time_us as f64);
    let title = format!(
        "Counters since the baseline: {} → {}",
        total(&baseline.counters),
        total(counters)
    );
    Section::leading_to(&RUNTIME_CALLS, &title, items)
}

fn look_of_change(is_rise: bool) -> (char, Tone) {
    if is_rise {
        ('+', Tone::Bad)
    } else {
        ('-', Tone::Good)
    }
}

fn item(change: &TimeChange) -> DigestItem {
    let item = match &change.spender {
        Spender::Line(ranked) => finding_item(ranked),
        Spender::Function(function) => function_item(&function.owner, function.id, ""),
    };
    let (sign, tone) = look_of_change(change.ticks > 0);
    DigestItem {
        figure: format!("{sign}{}", plural(change.ticks.abs(), "tick")),
        share: None,
        tone,
        ..item
    }
}
