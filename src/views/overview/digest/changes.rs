//! The sections on what takes more or less time than in the baseline.

use std::sync::Arc;

use anyhow::Result;

use super::profile::{FUNCTIONS_SHOWN, amount, timed_file};
use super::time::finding_item;
use super::{DigestItem, Section};
use crate::base::units::{brief_micros, micros};
use crate::counters::Counters;
use crate::findings::{RatioInterval, TimeAccount, TimeChange, mean, time_changes};
use crate::input::RunRecord;
use crate::load::{Capture, Data, File};
use crate::profile::Profile;
use crate::table::Tone;
use crate::views::Context;
use crate::views::counters::{RUNTIME_CALLS, explain_counter};
use crate::views::profile::TICKS;

const ABOUT_VERDICT: &str = "The interval holds the true change with 95% confidence. A verdict needs all of it to lie beyond 10%, by which a machine drifts. Both sides include what recording costs.";
const ABOUT_ONE_RUN: &str = "One run does not show how much runs vary, so there is no verdict. Record both sides with --repeat 5.";

type RunTime = fn(&RunRecord) -> Option<u64>;

pub fn section(context: &Context) -> Result<Section> {
    let Some(baseline) = &context.loaded().baseline else {
        return Ok(Section::default());
    };
    let times: [(&str, RunTime); 2] = [
        ("wall time", |run| Some(run.wall_us)),
        ("CPU time", |run| run.cpu_us),
    ];
    let mut items: Vec<_> = times
        .into_iter()
        .filter_map(|(name, time)| verdict(name, time, baseline, &context.capture))
        .collect();
    let mut title = if items.is_empty() {
        "Since the baseline"
    } else {
        "Since the baseline, with what recording costs"
    }
    .to_owned();
    if let Some(file) = timed_file(context)
        && let Some(old_file) = context.loaded().partner(file, Data::Ticks)
        && let (Some(profile), Some(old_profile)) = (&file.profile, &old_file.profile)
        && profile.is_timed() == old_profile.is_timed()
    {
        let old = accounts(context, baseline, old_file)?;
        let new = accounts(context, &context.capture, file)?;
        let tick = profile.whole() as f64 / profile.total().ticks.max(1) as f64;
        if items.is_empty() {
            let [old, new] = [&old, &new].map(|side| amount(profile, side[0].whole));
            title += &format!(": {old} → {new}");
        }
        let changes = time_changes(&old, &new, tick);
        items.extend(
            changes
                .iter()
                .take(FUNCTIONS_SHOWN)
                .map(|change| change_item(change, profile)),
        );
        if items.is_empty() {
            items.push(DigestItem::note(
                "no row has changed by more than its error",
                ABOUT_ONE_RUN,
                None,
            ));
        }
    }
    Ok(Section::leading_to(&TICKS, &title, items))
}

/// One for each run.
fn accounts(context: &Context, capture: &Capture, leader: &Arc<File>) -> Result<Vec<TimeAccount>> {
    let leaders = capture.leaders_like(leader).into_iter();
    leaders
        .map(|leader| {
            context
                .analysis
                .findings
                .time_account(&capture.threads_with(leader), None)
        })
        .collect()
}

/// `None` unless both sides have such times.
fn verdict(
    name: &str,
    time_of: RunTime,
    baseline: &Capture,
    capture: &Capture,
) -> Option<DigestItem> {
    let times = |side: &Capture| {
        side.runs()
            .iter()
            .filter_map(time_of)
            .map(|time| time as f64)
            .collect::<Vec<_>>()
    };
    let [old, new] = [baseline, capture].map(times);
    old.first().and(new.first())?;
    let figure = format!(
        "{} → {}",
        brief_micros(mean(&old)),
        brief_micros(mean(&new))
    );
    let Some(interval) = RatioInterval::between(&old, &new) else {
        return Some(
            DigestItem::note(
                format!("{name}: no verdict without --repeat"),
                ABOUT_ONE_RUN,
                None,
            )
            .with_figure(figure),
        );
    };
    let [low, middle, high] =
        [interval.low, interval.ratio, interval.high].map(|ratio| (ratio - 1.0) * 100.0);
    let (text, tone) = match interval.is_change() {
        false => (
            format!("no detectable change ({low:+.0} to {high:+.0}%, drift 10%)"),
            Tone::Plain,
        ),
        true if middle < 0.0 => (
            format!("{:.0}% faster ({:.0} to {:.0}%)", -middle, -high, -low),
            Tone::Good,
        ),
        true => (
            format!("{middle:.0}% slower ({low:.0} to {high:.0}%)"),
            Tone::Bad,
        ),
    };
    Some(
        DigestItem::note(format!("{name}: {text}"), ABOUT_VERDICT, None)
            .with_figure(figure)
            .toned(tone),
    )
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

fn change_item(change: &TimeChange, profile: &Profile) -> DigestItem {
    let (sign, tone) = look_of_change(change.time > 0.0);
    DigestItem {
        figure: format!("{sign}{}", amount(profile, change.time.abs())),
        tone,
        ..finding_item(&change.row.ranked(None))
    }
}
