//! The sections on the files themselves.

use super::{DigestItem, Section};
use crate::base::units::count;
use crate::load::{Capture, Data};
use crate::table::Tone;
use crate::views::Context;
use crate::views::advice::Advice;
use crate::views::overview::summary::SUMMARY;
use crate::views::overview::warnings::WARNINGS;

pub fn contents(context: &Context) -> Section {
    let items = context.loaded().files().map(|file| {
        let role = if context.loaded().is_of_baseline(file) {
            " (baseline)"
        } else {
            ""
        };
        let text = format!("{}{role}: {}", file.short_name(), file.contents);
        DigestItem::note(
            text,
            format!("{}: {}.", file.name, file.contents),
            Some(&SUMMARY),
        )
    });
    Section::leading_to(&SUMMARY, "Files", items)
}

pub fn skipped(context: &Context) -> Section {
    let mut items = Vec::new();
    for file in context.loaded().files() {
        for warning in file.warnings() {
            let item =
                DigestItem::note(warning.cause, warning.describe(&file.name), Some(&WARNINGS));
            items.push(
                item.with_figure(format!("×{}", count(warning.count)))
                    .toned(Tone::Warning),
            );
        }
    }
    Section::leading_to(&WARNINGS, "Skipped or in doubt", items)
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
    if map_logs.any(|log| !log.maps.has_details()) {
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
    } else if capture.has(Data::Heap) || capture.has(Data::Allocations) {
        &[]
    } else {
        &[Data::ObjectStats, Data::Pauses, Data::RuntimeCalls]
    }
}
