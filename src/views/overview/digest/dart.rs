//! The sections on the size of a Dart build.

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
    let mut sections = builds(context).map_or_else(Vec::new, |(new, old)| changes(new, old));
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

/// What went the same way as the whole build comes first.
fn changes(new: &Arc<Heap>, old: &Heap) -> Vec<Section> {
    let total = i128::from(new.program().bytes) - i128::from(old.program().bytes);
    let mut directions = [("grew", 1), ("shrank", -1)];
    if total < 0 {
        directions.reverse();
    }
    let kinds: [(&str, Parts); 3] = [
        ("Packages", DartProgram::packages),
        ("Libraries", DartProgram::libraries),
        ("Classes", DartProgram::classes),
    ];
    let mut sections = Vec::new();
    for (verb, sign) in directions {
        for (noun, parts_of) in kinds {
            let mut title = format!("{noun} that {verb}");
            let mut items = largest_changes(changes_of(new, old, parts_of), sign);
            if sections.is_empty() {
                title += &format!(": the build changed by {}", signed_bytes(total));
                if items.is_empty() {
                    items.push(DigestItem::note("None", LIBRARIES.about, Some(&LIBRARIES)));
                }
            }
            sections.push(Section::leading_to(&LIBRARIES, &title, items));
        }
    }
    sections
}

fn largest_changes(mut changes: Vec<(DigestItem, i128)>, sign: i128) -> Vec<DigestItem> {
    changes.retain(|(_, change)| change.signum() == sign);
    changes.sort_by(|(a, of_a), (b, of_b)| of_b.abs().cmp(&of_a.abs()).then(a.text.cmp(&b.text)));
    changes
        .into_iter()
        .take(ITEMS_SHOWN)
        .map(|(item, change)| item.with_figure(signed_bytes(change)))
        .collect()
}

fn changes_of(new: &Arc<Heap>, old: &Heap, parts_of: Parts) -> Vec<(DigestItem, i128)> {
    let old = old.program();
    let mut before: HashMap<_, _> = parts_of(old)
        .into_iter()
        .map(|part| (old.full_name(part), old.parts[part].bytes))
        .collect();
    let mut changes = Vec::new();
    for part in parts_of(new.program()) {
        let size = new.program().parts[part].bytes;
        let mut item = item(new, part);
        let old_size = before.remove(&item.text);
        if old_size.is_none() {
            item.text += " (new)";
        }
        changes.push((item, i128::from(size) - i128::from(old_size.unwrap_or(0))));
    }
    changes.extend(before.into_iter().map(|(name, size)| {
        let item = DigestItem::note(format!("{name} (gone)"), "Only the baseline has it.", None);
        (item, -i128::from(size))
    }));
    changes
}
