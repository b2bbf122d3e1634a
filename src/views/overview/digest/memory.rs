//! The section on why it grows: the leaks, and a verdict on everything else.

use super::{DigestItem, ITEMS_SHOWN, Section, folding_the_rest};
use crate::base::text::clip_middle;
use crate::base::units::{self, bytes, plural, signed_bytes};
use crate::findings::{GrowthAccount, RankedFinding};
use crate::gc::FEWEST_COLLECTIONS;
use crate::load::{Data, Series};
use crate::table::Tone;
use crate::views::heap::{LEAKS, NEXT_SNAPSHOT, growth_text, headline, tone_of_leak};
use crate::views::{Context, Subject};

const ABOUT_SERIES: &str = "Each object is named by the variables and properties that lead to it, and the bytes under each name are compared from snapshot to snapshot. A cache that has not reached its limit looks like a leak.";
const ABOUT_COLLECTIONS: &str = "What is left after each full collection shows whether the heap grows. Snapshots show what holds it: v8scope record --heap --every 60 -- node app.js";
const ABOUT_SIDE_EFFECTS: &str = "Each gains an entry whenever a larger holder does, and no line of yours adds to it directly. Fixing the larger one probably ends these too.";
const WIDEST_HOLDER_IN_A_SENTENCE: usize = 30;

pub fn leaks(context: &Context) -> Section {
    if !context.capture.has(Data::Memory) {
        return Section::default();
    }
    let all_series = context.loaded().series();
    let series = all_series
        .iter()
        .find(|series| Some(series.newest) == context.file_with(Data::JavaScriptHeap))
        .or(all_series.first());
    let account = context
        .analysis
        .findings
        .growth_account(context.settings.scope);

    let mut items = suspect_items(&account);
    match series {
        Some(series) if series.earlier.is_empty() => {
            items.push(
                DigestItem::note(
                    "Size is not growth. Take several: record --heap --every SECONDS",
                    NEXT_SNAPSHOT,
                    None,
                )
                .toned(Tone::Dim),
            );
        }
        Some(series) => {
            let mut verdict = verdict_on_the_rest(context, series, &account);
            // Else the mean in the heading seems to contradict it.
            if !account.has_suspects() && series.earlier.len() > 1 {
                verdict.figure = signed_bytes(series.last_step());
            }
            items.push(verdict);
        }
        None if !account.has_suspects() => items.push(verdict_on_collections(context)),
        None => {}
    }
    match series {
        Some(series) => {
            let title = heading(series, all_series.len());
            let mut section = Section::new(title, ABOUT_SERIES, Some(&LEAKS), items);
            // The heading gives the mean of all steps.
            if series.earlier.len() > 1 {
                section.heading.figure = "last step".to_owned();
            }
            section
        }
        None => Section::new("Memory", ABOUT_COLLECTIONS, Some(&LEAKS), items),
    }
}

fn suspect_items(account: &GrowthAccount) -> Vec<DigestItem> {
    let mut items = folding_the_rest(leak_items(&account.causes), ITEMS_SHOWN, &LEAKS);
    let in_step = format!(
        "{} of a larger leak",
        plural(account.side_effects.len(), "likely side effect")
    );
    items.extend(fold(&in_step, ABOUT_SIDE_EFFECTS, &account.side_effects));
    items.extend(fold(
        "the GC statistics show growth too",
        ABOUT_COLLECTIONS,
        &account.confirmations,
    ));
    items
}

fn fold(title: &str, about: &str, leaks: &[&RankedFinding]) -> Option<DigestItem> {
    (!leaks.is_empty()).then(|| DigestItem {
        folded: leak_items(leaks),
        ..DigestItem::note(title, about, Some(&LEAKS)).toned(Tone::Dim)
    })
}

fn leak_items(leaks: &[&RankedFinding]) -> Vec<DigestItem> {
    leaks.iter().copied().map(leak_item).collect()
}

fn leak_item(ranked: &RankedFinding) -> DigestItem {
    let finding = &ranked.finding;
    DigestItem {
        text: headline(finding),
        place: finding.location().short(),
        figure: growth_text(finding),
        tone: finding.leak().map_or(Tone::Plain, tone_of_leak),
        subject: Some(Subject::Finding(ranked.clone())),
        ..DigestItem::default()
    }
}

/// `Memory: 3 snapshots over 10 min, +4.1 MiB per step`
fn heading(series: &Series, processes: usize) -> String {
    let mut text = format!("Memory: {}", plural(series.earlier.len() + 1, "snapshot"));
    let total = series.heap.reachable_bytes();
    match series.earlier.first() {
        Some(oldest) => {
            if let Some(span) = series.span() {
                text += &format!(" over {}", units::span(span));
            }
            let each = (i128::from(total) - i128::from(oldest.summary.total_bytes))
                / series.earlier.len() as i128;
            text += &format!(
                ", {}{}",
                signed_bytes(each),
                if series.earlier.len() > 1 {
                    " per step"
                } else {
                    ""
                }
            );
        }
        None => text += &format!(" of {}", bytes(total)),
    }
    if processes > 1 {
        text += &format!(" ({}, one of {processes} series)", series.newest.title());
    }
    text
}

/// `pages is a cache that evicts; nothing else grows`. It opens to the rows that it speaks of.
fn verdict_on_the_rest(context: &Context, series: &Series, account: &GrowthAccount) -> DigestItem {
    let mut parts = Vec::new();
    parts.extend(clause(
        &account.evicting,
        "is a cache that evicts",
        "are caches that evict",
    ));
    parts.extend(clause(&account.one_offs, "grew once", "grew once"));
    let other = context
        .analysis
        .findings
        .other_growth(series, context.settings.scope);
    if !other.hidden.is_empty() {
        parts.push(format!(
            "{} in dependencies: +{} in the last step",
            plural(other.hidden.len(), "holder"),
            bytes(other.hidden.iter().sum::<u64>())
        ));
    }
    parts.push(match other.spread {
        Some(growth) => format!(
            "{} more is spread over small holders and V8's own data",
            bytes(growth)
        ),
        None if account.has_suspects() || !parts.is_empty() => "nothing else grows".to_owned(),
        None => "Nothing grows".to_owned(),
    });
    let is_calm = !account.has_suspects() && other.hidden.is_empty() && other.spread.is_none();
    let tone = if is_calm { Tone::Good } else { Tone::Dim };
    DigestItem {
        folded: [leak_items(&account.evicting), leak_items(&account.one_offs)].concat(),
        ..DigestItem::note(parts.join("; "), ABOUT_SERIES, Some(&LEAKS)).toned(tone)
    }
}

fn clause(leaks: &[&RankedFinding], of_one: &str, of_several: &str) -> Option<String> {
    match leaks {
        [] => None,
        [only] => {
            let holder = only.finding.words().subject;
            Some(format!(
                "{} {of_one}",
                clip_middle(&holder, WIDEST_HOLDER_IN_A_SENTENCE)
            ))
        }
        _ => Some(format!("{} {of_several}", plural(leaks.len(), "holder"))),
    }
}

fn verdict_on_collections(context: &Context) -> DigestItem {
    let collections = context.gc().most_full_collections();
    let counted = plural(collections, "full collection");
    if collections < FEWEST_COLLECTIONS {
        DigestItem::note(format!("It takes {FEWEST_COLLECTIONS} full collections to see growth, and there are {collections}"), ABOUT_COLLECTIONS, None).toned(Tone::Dim)
    } else {
        DigestItem::note(
            format!("Nothing grows over {counted}"),
            ABOUT_COLLECTIONS,
            None,
        )
        .toned(Tone::Good)
    }
}
