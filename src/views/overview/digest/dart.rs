//! The sections on the size of a Dart build.

use std::cmp::Reverse;

use super::{DigestItem, ITEMS_SHOWN, Section};
use crate::base::HashMap;
use crate::base::units::{bytes, signed_bytes};
use crate::heap::dart::UNATTRIBUTED;
use crate::heap::{Heap, dart_parts};
use crate::load::Data;
use crate::views::Context;
use crate::views::heap::LIBRARIES;

const LIBRARIES_SHOWN: usize = 10;
const ABOUT_UNATTRIBUTED: &str = "Tables and names that the VM keeps for the whole program, and that no function uses directly. The dominators table lists them.";

type Parts = fn(&Heap) -> Vec<(String, u64)>;

fn build(context: &Context) -> Option<&Heap> {
    context
        .file_with(Data::Heap)?
        .heap
        .as_deref()
        .filter(|heap| heap.graph.is_dart)
}

/// With the baseline's.
fn builds(context: &Context) -> Option<(&Heap, &Heap)> {
    let partner = context
        .loaded()
        .partner(context.file_with(Data::Heap)?, Data::Dart)?;
    build(context).zip(partner.heap.as_deref())
}

fn item(name: String, figure: String) -> DigestItem {
    let about = match name.as_str() {
        UNATTRIBUTED => ABOUT_UNATTRIBUTED,
        _ => LIBRARIES.about,
    };
    DigestItem::note(name, about, Some(&LIBRARIES)).with_figure(figure)
}

pub fn largest_libraries(context: &Context) -> Section {
    let libraries = build(context)
        .map(dart_parts::libraries)
        .unwrap_or_default();
    let items = libraries
        .into_iter()
        .take(LIBRARIES_SHOWN)
        .map(|(name, size)| item(name, bytes(size)));
    Section::leading_to(&LIBRARIES, "Largest libraries", items)
}

pub fn grown_libraries(context: &Context) -> Section {
    let Some((new, old)) = builds(context) else {
        return Section::default();
    };
    let total = |heap| {
        dart_parts::libraries(heap)
            .iter()
            .map(|&(_, size)| i128::from(size))
            .sum::<i128>()
    };
    let title = format!(
        "Libraries that grew: the build changed by {}",
        signed_bytes(total(new) - total(old))
    );
    let mut items = grown(new, old, dart_parts::libraries);
    if items.is_empty() {
        items.push(item("None".to_owned(), String::new()));
    }
    Section::leading_to(&LIBRARIES, &title, items)
}

pub fn grown_classes(context: &Context) -> Section {
    let items = builds(context).map(|(new, old)| grown(new, old, dart_parts::classes));
    Section::leading_to(&LIBRARIES, "Classes that grew", items.unwrap_or_default())
}

fn grown(new: &Heap, old: &Heap, parts_of: Parts) -> Vec<DigestItem> {
    let before: HashMap<_, _> = parts_of(old).into_iter().collect();
    let mut growths = Vec::new();
    for (name, size) in parts_of(new) {
        match before.get(&name) {
            Some(&old_size) if size > old_size => growths.push((name, size - old_size)),
            Some(_) => {}
            None => growths.push((format!("{name} (new)"), size)),
        }
    }
    growths.sort_by_cached_key(|&(_, growth)| Reverse(growth));
    growths
        .into_iter()
        .take(ITEMS_SHOWN)
        .map(|(name, growth)| item(name, signed_bytes(growth.into())))
        .collect()
}
