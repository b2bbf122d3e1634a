//! The section on why it grows: the measured change, divided among the leaks and everything else.

use super::{DigestItem, ITEMS_SHOWN, Section};
use crate::base::text::clip_middle;
use crate::base::units::{self, bytes, plural, signed_bytes};
use crate::findings::{
    FEWEST_COLLECTIONS, Finding, GrowthAccount, GrowthTotals, Leak, LineRole, RankedFinding,
    Unexamined, Verdict,
};
use crate::load::Data;
use crate::table::Tone;
use crate::views::heap::{LEAKS, NEXT_SNAPSHOT, growth_text, headline, tone_of_leak, trend};
use crate::views::{Context, Subject};

const ABOUT_SERIES: &str = "The rows add up to the change from the first sample to the last. Each object is named by the variables and properties that lead to it, and the bytes under each name are compared from snapshot to snapshot. A cache that has not reached its limit looks like a leak.";
const ABOUT_COLLECTIONS: &str = "What is left after each full collection shows whether the heap grows. Snapshots show what holds it: v8scope record --heap --every 60 -- node app.js";
const ABOUT_SIDE_EFFECTS: &str = "Each gains an entry whenever a larger holder does, and no line of yours adds to it directly. Fixing the larger one probably ends these too.";
const ABOUT_ENGINE: &str =
    "V8 keeps compiled code and feedback for what has run. They grow while a program warms up.";
const ABOUT_REST: &str = "What is left of the measured change. It has a row of its own once it rises by 1 MiB and 5% of the heap.";
const ABOUT_UNEXAMINED: &str = "Memory outside V8's heap and open files are judged from four samples or more, which record and attach take of Node with --every. Holders need snapshots: --heap.";
const WIDEST_HOLDER_IN_A_SENTENCE: usize = 24;

pub fn leaks(context: &Context) -> Section {
    if !context.capture.has(Data::Memory) {
        return Section::default();
    }
    let account = context
        .analysis
        .findings
        .growth_account(context.settings.scope);
    let mut items = suspect_items(&account);
    let all_series = context.loaded().series();
    let Some(totals) = &account.totals else {
        let Some(series) = all_series.first() else {
            items.extend(verdict_on_collections(context, &account));
            return Section::new("Memory", ABOUT_COLLECTIONS, Some(&LEAKS), items);
        };
        let advice = "Size is not growth. Take several: record --heap --every SECONDS";
        items.push(DigestItem::note(advice, NEXT_SNAPSHOT, None).toned(Tone::Dim));
        let title = format!(
            "Memory: 1 snapshot of {}",
            bytes(series.heap.reachable_bytes())
        );
        return Section::new(title, ABOUT_SERIES, Some(&LEAKS), items);
    };
    items.extend(all_clear(&account));
    items.extend(settled_items(&account));
    items.extend(remainders(totals));
    items.extend(not_looked_at(&account));
    let mut section = Section::new(heading(totals), ABOUT_SERIES, Some(&LEAKS), items);
    section.heading.figure = signed_bytes(totals.growth);
    if totals.is_all_in_heaps {
        section.heading.trend = trend(&totals.sizes);
    }
    section
}

/// `Memory: 3 snapshots over 10 min`
fn heading(totals: &GrowthTotals) -> String {
    let noun = if totals.has_snapshots {
        "snapshot"
    } else {
        "sample"
    };
    let mut text = format!("Memory: {}", plural(totals.sizes.len(), noun));
    if let Some(span) = totals.span {
        text += &format!(" over {}", units::span(span));
    }
    if totals.heaps > 1 {
        text += &format!(", {}", plural(totals.heaps, "thread"));
    }
    text
}

fn suspect_items(account: &GrowthAccount) -> Vec<DigestItem> {
    let (shown, others) = account
        .causes
        .split_at(account.causes.len().min(ITEMS_SHOWN));
    let mut items = leak_items(shown);
    items.extend(fold(
        &format!("… and {} more", others.len()),
        ABOUT_SERIES,
        others,
    ));
    let in_step = format!(
        "{} of a larger leak",
        plural(account.side_effects.len(), "likely side effect")
    );
    items.extend(fold(&in_step, ABOUT_SIDE_EFFECTS, &account.side_effects));
    let hidden = format!("{} in dependencies", plural(account.hidden.len(), "holder"));
    items.extend(fold(&hidden, ABOUT_SERIES, &account.hidden));
    let confirmations = fold(
        "the GC statistics show growth too",
        ABOUT_COLLECTIONS,
        &account.confirmations,
    );
    items.extend(confirmations.map(|item| item.with_figure(String::new())));
    items
}

/// One row for several leaks, with their sum.
fn fold(title: &str, about: &str, leaks: &[&RankedFinding]) -> Option<DigestItem> {
    let sum: u64 = leaks
        .iter()
        .filter_map(|ranked| ranked.finding.leak())
        .map(Leak::counted_bytes)
        .sum();
    (!leaks.is_empty()).then(|| DigestItem {
        folded: leak_items(leaks),
        figure: if sum > 0 {
            signed_bytes(sum.into())
        } else {
            String::new()
        },
        ..DigestItem::note(title, about, Some(&LEAKS)).toned(Tone::Dim)
    })
}

fn leak_items(leaks: &[&RankedFinding]) -> Vec<DigestItem> {
    leaks.iter().copied().filter_map(leak_item).collect()
}

fn leak_item(ranked: &RankedFinding) -> Option<DigestItem> {
    let finding = &ranked.finding;
    let leak = finding.leak()?;
    Some(DigestItem {
        text: headline(finding) + lead_to_line(finding),
        place: finding.location().short(),
        figure: growth_text(leak),
        trend: trend(&leak.sizes),
        tone: tone_of_leak(leak),
        subject: Some(Subject::Finding(ranked.clone())),
        ..DigestItem::default()
    })
}

/// The line stands right after the title, and would be taken for the one that adds.
fn lead_to_line(finding: &Finding) -> &'static str {
    match finding.blame.role {
        LineRole::Declaration | LineRole::UsersVariable => ", declared at",
        LineRole::SetUpCall => ", set up at",
        _ => "",
    }
}

/// It is a claim about the total, so nothing that rose may be hidden or in doubt.
fn all_clear(account: &GrowthAccount) -> Option<DigestItem> {
    if account.has_suspects() || !account.hidden.is_empty() || account.in_doubt().next().is_some() {
        return None;
    }
    let text = match (
        account.unexamined.contains(&Unexamined::OutsideHeap),
        account.settled.is_empty(),
    ) {
        (false, true) => "Nothing grows",
        (true, true) => "Nothing grows in the heap",
        (false, false) => "No part rises steadily",
        (true, false) => "No part of the heap rises steadily",
    };
    Some(DigestItem::note(text, ABOUT_SERIES, Some(&LEAKS)).toned(Tone::Good))
}

/// A row for each verdict, which opens to the leaks that it speaks of.
fn settled_items(account: &GrowthAccount) -> Vec<DigestItem> {
    let is_in_doubt = account.in_doubt().next().is_some();
    let levelling = if is_in_doubt {
        "rose and then slowed: either full, or the load ended"
    } else {
        "levelled off under load"
    };
    let verdicts = [
        (Verdict::Levelling, levelling),
        (
            Verdict::Evicting,
            "grew while old entries died, like a cache",
        ),
        (Verdict::OneOff, "grew once"),
    ];
    let item = |(verdict, what): (Verdict, &str)| {
        let mut leaks = account.settled.clone();
        leaks.retain(|ranked| {
            ranked
                .finding
                .leak()
                .is_some_and(|leak| leak.verdict == verdict)
        });
        let mut who = clip_middle(
            &leaks.first()?.finding.words().subject,
            WIDEST_HOLDER_IN_A_SENTENCE,
        )
        .into_owned();
        if leaks.len() > 1 {
            who += &format!(" and {} more", leaks.len() - 1);
        }
        let tone = if verdict == Verdict::Levelling && is_in_doubt {
            Tone::Warning
        } else {
            Tone::Dim
        };
        Some(fold(&format!("{who} {what}"), ABOUT_SERIES, &leaks)?.toned(tone))
    };
    verdicts.into_iter().filter_map(item).collect()
}

fn remainders(totals: &GrowthTotals) -> impl Iterator<Item = DigestItem> {
    let parts = [
        ("V8's own code and data", ABOUT_ENGINE, totals.engine),
        ("the rest, in small parts", ABOUT_REST, totals.rest),
    ];
    let changed = parts.into_iter().filter(|&(_, _, growth)| growth != 0);
    changed.map(|(text, about, growth)| {
        DigestItem::note(text, about, None)
            .with_figure(signed_bytes(growth))
            .toned(Tone::Dim)
    })
}

fn not_looked_at(account: &GrowthAccount) -> Option<DigestItem> {
    let name = |gap: &Unexamined| match gap {
        Unexamined::Holders => "holders",
        Unexamined::OutsideHeap => "other memory",
        Unexamined::Descriptors => "open files",
    };
    let names: Vec<_> = account.unexamined.iter().map(name).collect();
    (!names.is_empty()).then(|| {
        DigestItem::note(
            format!("not looked at: {}", names.join(", ")),
            ABOUT_UNEXAMINED,
            None,
        )
        .toned(Tone::Dim)
    })
}

fn verdict_on_collections(context: &Context, account: &GrowthAccount) -> Vec<DigestItem> {
    let mut items = settled_items(account);
    if account.has_suspects() || !items.is_empty() {
        return items;
    }
    let collections = context.gc().most_full_collections();
    let (text, tone) = if collections < FEWEST_COLLECTIONS {
        (
            format!(
                "It takes {FEWEST_COLLECTIONS} full collections to see growth, and there are {collections}"
            ),
            Tone::Dim,
        )
    } else {
        (
            format!(
                "Nothing grows in the heap over {}",
                plural(collections, "full collection")
            ),
            Tone::Good,
        )
    };
    items.push(DigestItem::note(text, ABOUT_COLLECTIONS, None).toned(tone));
    items
}
