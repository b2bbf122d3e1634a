//! The sections on why it is slow.

use anyhow::Result;

use super::{DigestItem, ITEMS_SHOWN, Section};
use crate::base::units::{self, count, plural};
use crate::counters::call_group;
use crate::findings::RankedFinding;
use crate::load::Data;
use crate::table::Tone;
use crate::views::counters::{GC_PAUSES, RUNTIME_CALLS};
use crate::views::overview::findings::{FINDINGS, NONE_FOUND, tone_of};
use crate::views::{Context, Subject};

const FINDINGS_SHOWN: usize = 9;
const ABOUT_FINDINGS: &str = "Each finding is one cause, with the line to edit. They are ranked by how many sites they touch, not by time.";

pub fn findings(context: &Context) -> Result<Section> {
    if !context.capture.has(Data::Events) {
        return Ok(Section::default());
    }
    let findings = context
        .analysis
        .findings
        .ranking(context.settings.scope)?
        .findings;
    let mut items: Vec<_> = findings
        .iter()
        .take(FINDINGS_SHOWN)
        .map(finding_item)
        .collect();
    if findings.is_empty() {
        items.push(DigestItem::note("No findings", NONE_FOUND, None).toned(Tone::Good));
    } else if findings.len() > FINDINGS_SHOWN {
        let more = format!("… and {} more", findings.len() - FINDINGS_SHOWN);
        items.push(DigestItem::note(more, ABOUT_FINDINGS, Some(&FINDINGS)));
    }
    Ok(Section::new(
        "Findings",
        ABOUT_FINDINGS,
        Some(&FINDINGS),
        items,
    ))
}

fn finding_item(ranked: &RankedFinding) -> DigestItem {
    let finding = &ranked.finding;
    DigestItem {
        text: match ranked.change {
            Some(change) => format!("{}: {}", change.name(), finding.title),
            None => finding.title.clone(),
        },
        place: finding.location.short(),
        figure: match finding.sites.len() {
            0 => String::new(),
            sites => plural(sites, "site"),
        },
        tone: tone_of(ranked),
        subject: Some(Subject::Finding(ranked.clone())),
    }
}

fn micros(time: u64) -> String {
    units::micros(time as f64)
}

pub fn pauses(context: &Context) -> Section {
    let kinds = context.gc().pauses_by_kind(|time| context.in_range(time));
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
    Section::leading_to(&GC_PAUSES, "GC pauses", items)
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
