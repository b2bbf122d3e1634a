//! The section on why it grows: the leaks, and a verdict on everything else.

use super::{DigestItem, ITEMS_SHOWN, Section, folding_the_rest};
use crate::base::text::clip_middle;
use crate::base::units::{self, bytes, plural, signed_bytes};
use crate::findings::{FindingKind, Leak, LeakKind, RankedFinding, Verdict};
use crate::gc::FEWEST_COLLECTIONS;
use crate::load::{Data, Series};
use crate::source::Origin;
use crate::table::Tone;
use crate::views::heap::{LEAKS, NEXT_SNAPSHOT, growth_text, headline, tone_of_leak};
use crate::views::{Context, Subject};

const ABOUT_SERIES: &str = "Each object is named by the variables and properties that lead to it, and the bytes under each name are compared from snapshot to snapshot. A cache that has not reached its limit looks like a leak.";
const ABOUT_COLLECTIONS: &str = "What is left after each full collection shows whether the heap grows. Snapshots show what holds it: v8scope record --heap --every 60 -- node app.js";
const ABOUT_SIDE_EFFECTS: &str = "Each gains an entry whenever a larger holder does, and no line of yours adds to it directly. Fixing the larger one probably ends these too.";
/// Growth that no holder explains is worth a word from this many bytes and one part in this many of the heap.
const LEAST_SPREAD_BYTES: i128 = 1 << 20;
const LEAST_SPREAD_SHARE: i128 = 20;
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
    let (leaks, _) = context.scoped(context.analysis.findings.leaks(), |ranked| {
        ranked.finding.origin
    });
    let (harmless, suspects): (Vec<_>, Vec<_>) = leaks
        .into_iter()
        .partition(|ranked| matches!(verdict_of(ranked), Verdict::Evicting | Verdict::OneOff));

    let mut items = suspect_items(&suspects);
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
            let mut verdict = verdict_on_the_rest(context, series, !suspects.is_empty(), &harmless);
            // Else the mean in the heading seems to contradict it.
            if suspects.is_empty() && series.earlier.len() > 1 {
                verdict.figure = signed_bytes(last_step(series));
            }
            items.push(verdict);
        }
        None if suspects.is_empty() => items.push(verdict_on_collections(context)),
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

/// Where snapshots name a holder, the collector's rising figures only confirm it, and are folded.
fn suspect_items(suspects: &[&RankedFinding]) -> Vec<DigestItem> {
    let is_trend = |ranked: &&RankedFinding| {
        matches!(
            ranked.finding.kind,
            FindingKind::Leak(LeakKind::HeapGrowth | LeakKind::TypeGrowth)
        )
    };
    let (mut trends, mut shown): (Vec<_>, Vec<_>) = suspects.iter().copied().partition(is_trend);
    if !shown
        .iter()
        .any(|ranked| verdict_of(ranked) == Verdict::Growing)
    {
        shown.splice(0..0, std::mem::take(&mut trends));
    }
    let is_side_effect = |ranked: &&RankedFinding| {
        let leak = ranked.finding.leak.as_ref();
        leak.is_some_and(|leak| leak.is_side_effect)
    };
    let (side_effects, causes): (Vec<_>, Vec<_>) = shown.into_iter().partition(is_side_effect);
    let causes = causes.into_iter().map(leak_item).collect();
    let mut items = folding_the_rest(causes, ITEMS_SHOWN, &LEAKS);
    let in_step = format!(
        "{} of a larger leak",
        plural(side_effects.len(), "likely side effect")
    );
    items.extend(fold(&in_step, ABOUT_SIDE_EFFECTS, side_effects));
    items.extend(fold(
        "the GC statistics show growth too",
        ABOUT_COLLECTIONS,
        trends,
    ));
    items
}

fn fold(title: &str, about: &str, rows: Vec<&RankedFinding>) -> Option<DigestItem> {
    (!rows.is_empty()).then(|| DigestItem {
        folded: rows.into_iter().map(leak_item).collect(),
        ..DigestItem::note(title, about, Some(&LEAKS)).toned(Tone::Dim)
    })
}

fn verdict_of(ranked: &RankedFinding) -> Verdict {
    ranked
        .finding
        .leak
        .as_ref()
        .map_or(Verdict::Large, |leak| leak.verdict)
}

fn leak_item(ranked: &RankedFinding) -> DigestItem {
    let finding = &ranked.finding;
    DigestItem {
        text: headline(finding),
        place: finding.location.short(),
        figure: growth_text(finding),
        tone: finding.leak.as_deref().map_or(Tone::Plain, tone_of_leak),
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
fn verdict_on_the_rest(
    context: &Context,
    series: &Series,
    has_leaks: bool,
    harmless: &[&RankedFinding],
) -> DigestItem {
    let mut parts = Vec::new();
    for (verdict, of_one, of_several) in [
        (
            Verdict::Evicting,
            "is a cache that evicts",
            "are caches that evict",
        ),
        (Verdict::OneOff, "grew once", "grew once"),
    ] {
        let found: Vec<_> = harmless
            .iter()
            .filter(|ranked| verdict_of(ranked) == verdict)
            .collect();
        match found[..] {
            [] => {}
            [only] => parts.push(format!(
                "{} {of_one}",
                clip_middle(&only.finding.subject, WIDEST_HOLDER_IN_A_SENTENCE)
            )),
            _ => parts.push(format!("{} {of_several}", plural(found.len(), "holder"))),
        }
    }
    let hidden = hidden_growth(context, series);
    let spread = unexplained_growth(context, series);
    let is_calm = !has_leaks && hidden.is_none() && spread.is_none();
    parts.extend(hidden);
    parts.push(match spread {
        Some(growth) => format!(
            "{} more is spread over small holders and V8's own data",
            bytes(growth)
        ),
        None if has_leaks || !parts.is_empty() => "nothing else grows".to_owned(),
        None => "Nothing grows".to_owned(),
    });
    DigestItem {
        folded: harmless.iter().copied().map(leak_item).collect(),
        ..DigestItem::note(parts.join("; "), ABOUT_SERIES, Some(&LEAKS)).toned(if is_calm {
            Tone::Good
        } else {
            Tone::Dim
        })
    }
}

/// Of the series, in any scope.
fn holders<'a>(context: &'a Context, series: &Series) -> impl Iterator<Item = (Origin, &'a Leak)> {
    let all = context.analysis.findings.leaks().iter();
    all.filter(|ranked| ranked.file == *series.newest)
        .filter_map(|ranked| Some((ranked.finding.origin, ranked.finding.leak.as_deref()?)))
        .filter(|(_, leak)| leak.objects.is_some())
}

/// What grows in dependencies, if the scope leaves them out.
fn hidden_growth(context: &Context, series: &Series) -> Option<String> {
    let hidden = holders(context, series)
        .filter(|&(origin, _)| origin == Origin::Dependency && !context.in_scope(origin));
    let steps: Vec<_> = hidden.map(|(_, leak)| leak.bytes).collect();
    (!steps.is_empty()).then(|| {
        format!(
            "{} in dependencies: +{} in the last step",
            plural(steps.len(), "holder"),
            bytes(steps.iter().sum::<u64>())
        )
    })
}

/// The change in the size of the whole heap.
fn last_step(series: &Series) -> i128 {
    let newest = i128::from(series.heap.reachable_bytes());
    let previous = series.earlier.last();
    previous.map_or(0, |previous| {
        newest - i128::from(previous.summary.total_bytes)
    })
}

/// Of the last step, if it is worth a word.
fn unexplained_growth(context: &Context, series: &Series) -> Option<i128> {
    let total = i128::from(series.heap.reachable_bytes());
    let is_named = |origin| origin != Origin::Runtime || context.in_scope(origin);
    let named = holders(context, series).filter(|&(origin, _)| is_named(origin));
    let explained: i128 = named.map(|(_, leak)| i128::from(leak.bytes)).sum();
    let rest = last_step(series) - explained;
    (rest >= LEAST_SPREAD_BYTES.max(total / LEAST_SPREAD_SHARE)).then_some(rest)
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
