//! The sections on the files themselves.

use super::{DigestItem, Section, folding_the_rest};
use crate::base::units::count;
use crate::load::{Capture, Data};
use crate::table::Tone;
use crate::views::Context;
use crate::views::advice::Advice;
use crate::views::overview::summary::SUMMARY;
use crate::views::overview::warnings::WARNINGS;

/// A test runner leaves dozens of files, and as many warnings when it kills its workers.
const ITEMS_UNFOLDED: usize = 8;

const STATISTICS: &[Data] = &[Data::ObjectStats, Data::Pauses, Data::RuntimeCalls];

pub fn contents(context: &Context) -> Section {
    let loaded = context.loaded();
    let mut items = Vec::new();
    for capture in loaded.captures() {
        let files: Vec<_> = if capture.is_recording() {
            capture.ranked_files().collect()
        } else {
            capture.files.iter().collect()
        };
        for file in files.into_iter().filter(|file| !file.is_beside_snapshot()) {
            let role = if loaded.is_of_baseline(file) {
                " (baseline)"
            } else {
                ""
            };
            let mut text = format!("{}{role}: {}", file.title(), file.contents);
            if file.is_after_release {
                text += ", not compared";
            }
            let about = format!("{}: {}.", file.name, file.contents);
            let item = DigestItem::note(text, about, Some(&SUMMARY));
            items.push(match file.number_of_snapshot() {
                _ if file.is_after_release => item.with_figure("at exit".into()),
                Some(number) => item.with_figure(format!("no. {number}")),
                None => item,
            });
        }
    }
    Section::leading_to(
        &SUMMARY,
        "Files",
        folding_the_rest(items, ITEMS_UNFOLDED, &SUMMARY),
    )
}

pub fn skipped(context: &Context) -> Section {
    let items = context.loaded().warnings().map(|found| {
        DigestItem::note(&*found.warning.cause, found.describe(), Some(&WARNINGS))
            .with_figure(format!("×{}", count(found.warning.count)))
            .toned(Tone::Warning)
    });
    Section::leading_to(
        &WARNINGS,
        "Skipped or in doubt",
        folding_the_rest(items.collect(), ITEMS_UNFOLDED, &WARNINGS),
    )
}

/// It comes first, since nothing else on the screen is about the user's program then.
pub fn no_own_code(context: &Context) -> Section {
    let why = context.capture.why_nothing_of_interest();
    let item = why.map(|why| {
        DigestItem::note(
            "these files show only the runtime and dependencies",
            why,
            Some(&WARNINGS),
        )
        .toned(Tone::Warning)
    });
    Section::leading_to(&WARNINGS, "None of your own code was recorded", item)
}

pub fn missing(context: &Context) -> Section {
    let capture = &context.capture;
    let mut items = Vec::new();
    for &data in expected_in(capture)
        .iter()
        .filter(|&&data| !capture.has(data))
    {
        let advice = Advice::on(data, Some(capture));
        let text = format!("{}: {}", advice.what, advice.how_to_record);
        items.push(DigestItem::note(text, advice.hint(capture), None));
    }
    let mut map_logs = capture
        .files_with(Data::Maps)
        .filter_map(|file| file.log.as_ref());
    if let Some(gap) = capture.gaps().first() {
        items.push(DigestItem::note(gap.headline(), gap.describe(), None));
    } else if map_logs.any(|log| !log.maps.has_details()) {
        let why = "Without map details there are no instance types or representations, and some findings are missed.";
        items.push(DigestItem::note(
            "map details: leave out --no-log-maps-details",
            why,
            None,
        ));
    }
    let items = items.into_iter().map(|item| item.toned(Tone::Dim));
    Section::new(
        "Not recorded",
        "What these files lack, with the command that records it.",
        None,
        items,
    )
}

/// Only what goes with the kinds of file that are open.
fn expected_in(capture: &Capture) -> &'static [Data] {
    if capture.files.iter().any(|file| file.log.is_some()) {
        &[Data::Maps, Data::Sites, Data::Ticks]
    } else if capture.has(Data::Ticks) {
        &[Data::LoggedTicks]
    } else if STATISTICS.iter().any(|&data| capture.has(data))
        && !capture.has(Data::Heap)
        && !capture.has(Data::Allocations)
    {
        STATISTICS
    } else {
        &[]
    }
}
