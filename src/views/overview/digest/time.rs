//! The sections on findings, deopts, pauses and runtime calls.

use std::cmp::Reverse;

use anyhow::Result;

use super::{DigestItem, ITEMS_SHOWN, Section, folding_the_rest};
use crate::base::tally;
use crate::base::units::{self, count, plural};
use crate::counters::call_group;
use crate::findings::RankedFinding;
use crate::load::Data;
use crate::table::Tone;
use crate::views::counters::{GC_PAUSES, RUNTIME_CALLS, pause_kinds, run_caption};
use crate::views::deopts::DEOPTS;
use crate::views::overview::findings::{
    ABOUT_NEGLIGIBLE, FINDINGS, NONE_FOUND, negligible_title, tone_of,
};
use crate::views::{Context, Subject, View};

const FINDINGS_SHOWN: usize = 9;
/// With a profile the first few matter, and the account of time needs the room.
const FINDINGS_SHOWN_WITH_TICKS: usize = 3;
const ABOUT_FINDINGS: &str = "Each finding is one cause, with the line to edit. They are ranked by how many sites they touch. With a profile, by the time of their look-ups, which is a part of the rows above.";

/// `above` are the sections that may have some of them as rows already.
pub fn findings(context: &Context, above: &[Section]) -> Result<Section> {
    let findings = &context.analysis.findings;
    let scope = context.settings.scope;
    if !context.capture.has(Data::Events) {
        return Ok(Section::default());
    }
    let has_ticks = context.capture.has(Data::Ticks);
    let most_shown = if has_ticks {
        FINDINGS_SHOWN_WITH_TICKS
    } else {
        FINDINGS_SHOWN
    };
    let mut ranked = findings.ranking(scope)?.findings;
    let shown = above
        .iter()
        .flat_map(|section| &section.items)
        .filter(|item| item.share.is_some());
    let shown: Vec<_> = shown.filter_map(|item| item.subject.as_ref()).collect();
    ranked.retain(|ranked| !shown.contains(&&Subject::Finding(ranked.clone())));
    if has_ticks && ranked.iter().all(RankedFinding::is_negligible) {
        return Ok(Section::default());
    }
    let mut items = ranked_items(ranked, most_shown, &FINDINGS);
    if items.is_empty() {
        items.push(DigestItem::note("No findings", NONE_FOUND, None).toned(Tone::Good));
    }
    Ok(Section::new(
        "Findings",
        ABOUT_FINDINGS,
        Some(&FINDINGS),
        items,
    ))
}

fn ranked_items(ranked: Vec<RankedFinding>, most_shown: usize, table: &View) -> Vec<DigestItem> {
    let (negligible, notable): (Vec<_>, Vec<_>) =
        ranked.into_iter().partition(RankedFinding::is_negligible);
    let items = notable.iter().map(finding_item).collect();
    let mut items = folding_the_rest(items, most_shown, table);
    if !negligible.is_empty() {
        let fold = DigestItem::note(
            negligible_title(negligible.len()),
            ABOUT_NEGLIGIBLE,
            Some(&FINDINGS),
        )
        .toned(Tone::Dim);
        items.push(DigestItem {
            folded: negligible.iter().map(finding_item).collect(),
            ..fold
        });
    }
    items
}

pub(super) fn finding_item(ranked: &RankedFinding) -> DigestItem {
    let finding = &ranked.finding;
    let item = DigestItem {
        text: match ranked.change {
            Some(change) => format!("{}: {}", change.name(), finding.words().title),
            None => finding.words().title.clone(),
        },
        place: finding.location().short(),
        figure: match finding.sites().len() {
            0 => String::new(),
            sites => plural(sites, "site"),
        },
        tone: tone_of(ranked),
        subject: Some(Subject::Finding(ranked.clone())),
        ..DigestItem::default()
    };
    match ranked.cost_share {
        Some(share) => item.with_share(share),
        None => item,
    }
}

/// Findings say more, but they need maps or inline caches.
pub fn deopts(context: &Context) -> Section {
    let has_more = context.capture.has(Data::Maps)
        || context.capture.has(Data::Sites)
        || context.capture.has(Data::Ticks);
    if has_more {
        return Section::default();
    }
    let logs = context
        .capture
        .files
        .iter()
        .filter_map(|file| file.log.as_ref());
    let faults = logs
        .flat_map(|log| log.deopts.iter())
        .filter(|deopt| !deopt.is_tier_up());
    let mut reasons = tally(faults.map(|deopt| (&deopt.reason, deopt.explanation())));
    reasons.sort_by_cached_key(|&(_, deopts)| Reverse(deopts));
    let items = reasons
        .into_iter()
        .take(ITEMS_SHOWN)
        .map(|((reason, explanation), deopts)| {
            DigestItem::note(reason, explanation.unwrap_or(DEOPTS.about), Some(&DEOPTS))
                .with_figure(plural(deopts, "deopt"))
        });
    Section::leading_to(&DEOPTS, "Why optimized code was thrown away", items)
}

fn micros(time: u64) -> String {
    units::micros(time as f64)
}

pub fn pauses(context: &Context) -> Section {
    let kinds = pause_kinds(context);
    let items = kinds.iter().map(|pauses| {
        let text = format!(
            "{} ×{}, longest {}",
            pauses.kind.name(),
            count(pauses.count()),
            micros(pauses.longest_us())
        );
        DigestItem::note(text, GC_PAUSES.about, Some(&GC_PAUSES))
            .with_figure(micros(pauses.total_us()))
    });
    let title = match run_caption(context) {
        Some(run) => format!("GC pauses of {run}"),
        None => "GC pauses".to_owned(),
    };
    Section::leading_to(&GC_PAUSES, &title, items)
}

pub fn runtime_calls(context: &Context) -> Section {
    let groups = context
        .capture
        .counters
        .calls_by(|_, name| call_group(name));
    let items = groups.into_iter().take(ITEMS_SHOWN).map(|(group, calls)| {
        DigestItem::note(group.name(), group.meaning(), Some(&RUNTIME_CALLS))
            .with_figure(micros(calls.time_us))
    });
    Section::leading_to(&RUNTIME_CALLS, "Where V8 spends its time", items)
}
