//! The sections on the size of a Dart build.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{DigestItem, ITEMS_SHOWN, Section};
use crate::base::units::{bytes, percent, share, signed_bytes};
use crate::base::{HashMap, Owned};
use crate::heap::{DartProgram, Heap, PartId};
use crate::load::Data;
use crate::views::heap::LIBRARIES;
use crate::views::{Context, Subject};

const LIBRARIES_SHOWN: usize = 10;

type Parts = fn(&DartProgram) -> Vec<PartId>;

fn build(context: &Context) -> Option<&Arc<Heap>> {
    let heap = context.file_with(Data::Heap)?.heap.as_ref();
    heap.filter(|heap| heap.graph.is_dart)
}

/// With the baseline's.
fn builds(context: &Context) -> Option<(&Arc<Heap>, &Arc<Heap>)> {
    let partner = context
        .loaded()
        .partner(context.file_with(Data::Heap)?, Data::Dart)?;
    build(context).zip(partner.heap.as_ref())
}

fn item(heap: &Arc<Heap>, part: PartId) -> DigestItem {
    DigestItem {
        text: heap.program().full_name(part),
        subject: Some(Subject::Part(Owned::new(heap, part))),
        ..DigestItem::default()
    }
}

/// A package of many small files is among no largest libraries, so both are ranked.
pub fn sections(context: &Context) -> Vec<Section> {
    let mut sections = builds(context).map_or_else(Vec::new, |(new, old)| growth(new, old));
    if let Some(heap) = build(context) {
        let title = format!(
            "Largest packages, of {} in all",
            bytes(heap.program().bytes)
        );
        sections.extend([
            Section::leading_to(
                &LIBRARIES,
                &title,
                largest(heap, DartProgram::packages, ITEMS_SHOWN),
            ),
            Section::leading_to(
                &LIBRARIES,
                "Largest libraries",
                largest(heap, DartProgram::libraries, LIBRARIES_SHOWN),
            ),
        ]);
    }
    sections
}

fn largest(heap: &Arc<Heap>, parts_of: Parts, most: usize) -> impl Iterator<Item = DigestItem> {
    let program = heap.program();
    parts_of(program).into_iter().take(most).map(|part| {
        let size = program.parts[part].bytes;
        let share = percent(share(size, program.bytes).unwrap_or(0.0));
        item(heap, part).with_figure(format!("{:>10} {share:>6}", bytes(size)))
    })
}

fn growth(new: &Arc<Heap>, old: &Heap) -> Vec<Section> {
    let change = i128::from(new.program().bytes) - i128::from(old.program().bytes);
    let title = format!(
        "Packages that grew: the build changed by {}",
        signed_bytes(change)
    );
    let mut packages = grown(new, old, DartProgram::packages);
    if packages.is_empty() {
        packages.push(DigestItem::note("None", LIBRARIES.about, Some(&LIBRARIES)));
    }
    vec![
        Section::leading_to(&LIBRARIES, &title, packages),
        Section::leading_to(
            &LIBRARIES,
            "Libraries that grew",
            grown(new, old, DartProgram::libraries),
        ),
        Section::leading_to(
            &LIBRARIES,
            "Classes that grew",
            grown(new, old, DartProgram::classes),
        ),
    ]
}

fn grown(new: &Arc<Heap>, old: &Heap, parts_of: Parts) -> Vec<DigestItem> {
    let old = old.program();
    let before: HashMap<_, _> = parts_of(old)
        .into_iter()
        .map(|part| (old.full_name(part), old.parts[part].bytes))
        .collect();
    let mut growths = Vec::new();
    for part in parts_of(new.program()) {
        let size = new.program().parts[part].bytes;
        let mut item = item(new, part);
        match before.get(&item.text) {
            Some(&old_size) if size > old_size => growths.push((item, size - old_size)),
            Some(_) => {}
            None => {
                item.text += " (new)";
                growths.push((item, size));
            }
        }
    }
    growths.sort_by_cached_key(|&(_, growth)| Reverse(growth));
    growths
        .into_iter()
        .take(ITEMS_SHOWN)
        .map(|(item, growth)| item.with_figure(signed_bytes(growth.into())))
        .collect()
}
