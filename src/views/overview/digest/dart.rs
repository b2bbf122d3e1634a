//! The sections on the size of a Dart build.

use std::sync::Arc;

use super::{DigestItem, ITEMS_SHOWN, Section};
use crate::base::text::{file_name, list_some};
use crate::base::units::{bytes, percent, share, signed_bytes};
use crate::base::{HashMap, Owned, group_in_order, sum_in_order};
use crate::heap::{Constant, DartProgram, Heap, PartId, SDK};
use crate::load::Data;
use crate::table::Tone;
use crate::views::heap::LIBRARIES;
use crate::views::{Context, Subject};

const LIBRARIES_SHOWN: usize = 10;
const CANDIDATES_SHOWN: usize = 2;
const ABOUT_CONSTANTS: &str = "Data that the compiler built into the program. A profile keeps neither a constant's name nor its library, so each counts for the function that uses it.";
const ABOUT_MOVES: &str = "Bytes can move to a package that did not change. Code counts for the function that it is inlined into, and a constant for the function that uses it.";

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
        let packages = largest(heap, DartProgram::packages, ITEMS_SHOWN);
        let libraries = largest(heap, libraries_outside_sdk, LIBRARIES_SHOWN);
        let mut of_build = vec![
            Section::leading_to(&LIBRARIES, &title, packages),
            Section::leading_to(&LIBRARIES, "Largest libraries outside the SDK", libraries),
        ];
        let place = if is_top_package_in_doubt(heap.program()) {
            0
        } else {
            of_build.len()
        };
        of_build.insert(place, constants(heap));
        sections.extend(of_build);
    }
    sections
}

fn libraries_outside_sdk(program: &DartProgram) -> Vec<PartId> {
    let package_of = |library: PartId| Some(&*program.parts[program.parts[library].parent?].name);
    let mut libraries = program.libraries();
    libraries.retain(|&library| package_of(library) != Some(SDK));
    libraries
}

/// Whether most of it is constants that may be another's.
fn is_top_package_in_doubt(program: &DartProgram) -> bool {
    let packages = program.packages().into_iter().map(|id| &program.parts[id]);
    let mut own = packages.filter(|package| package.name != SDK && package.kind.is_some());
    own.next().is_some_and(|top| {
        let in_doubt = program
            .constants
            .iter()
            .filter(|constant| constant.package() == top.name && !constant.inlined.is_empty());
        in_doubt.map(|constant| constant.bytes).sum::<u64>() > top.bytes / 2
    })
}

fn constants(heap: &Arc<Heap>) -> Section {
    let program = heap.program();
    let items = program.constants.iter().take(ITEMS_SHOWN).map(|constant| {
        let kind = heap.graph.type_name(constant.node);
        DigestItem {
            text: format!("{kind} used by {}", possible_users(constant)),
            figure: size_and_share(program, constant.bytes),
            subject: Some(Subject::Node(Owned::new(heap, constant.node))),
            ..DigestItem::default()
        }
    });
    Section::new("Largest constants", ABOUT_CONSTANTS, None, items)
}

fn possible_users(constant: &Constant) -> String {
    if constant.inlined.is_empty() {
        return format!("{} in {}", constant.function(), constant.package());
    }
    let others = constant.inlined.iter().map(|inlined| &inlined.package);
    format!(
        "{} or {}",
        list_some(others, CANDIDATES_SHOWN),
        constant.package()
    )
}

fn size_and_share(program: &DartProgram, size: u64) -> String {
    let share = percent(share(size, program.bytes).unwrap_or(0.0));
    format!("{:>10} {share:>6}", bytes(size))
}

fn largest(heap: &Arc<Heap>, parts_of: Parts, most: usize) -> impl Iterator<Item = DigestItem> {
    let program = heap.program();
    parts_of(program).into_iter().take(most).map(|part| {
        item(heap, part).with_figure(size_and_share(program, program.parts[part].bytes))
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
    let changes_by_kind = kinds.map(|(noun, parts_of)| (noun, changes_of(new, old, parts_of)));
    let mut sections = Vec::new();
    for (verb, sign) in directions {
        for (noun, changes) in &changes_by_kind {
            let mut title = format!("{noun} that {verb}");
            let mut items = largest_changes(changes, sign);
            if sections.is_empty() {
                title += &format!(": the build changed by {}", signed_bytes(total));
                if items.is_empty() {
                    items.push(DigestItem::note("None", LIBRARIES.about, Some(&LIBRARIES)));
                }
                items.extend(opposite_change(changes, sign));
            }
            sections.push(Section::leading_to(&LIBRARIES, &title, items));
        }
    }
    sections
}

/// Without it, the rows that go with the whole build add up to more than that.
fn opposite_change(changes: &[(DigestItem, i128)], sign: i128) -> Option<DigestItem> {
    let amounts = changes.iter().map(|&(_, change)| change);
    let sum: i128 = amounts.filter(|change| change.signum() == -sign).sum();
    let item = DigestItem::note("others, listed below", ABOUT_MOVES, Some(&LIBRARIES));
    (sum != 0).then(|| item.with_figure(signed_bytes(sum)).toned(Tone::Dim))
}

fn largest_changes(changes: &[(DigestItem, i128)], sign: i128) -> Vec<DigestItem> {
    let mut changes: Vec<_> = changes
        .iter()
        .filter(|(_, change)| change.signum() == sign)
        .collect();
    changes.sort_by(|(a, of_a), (b, of_b)| of_b.abs().cmp(&of_a.abs()).then(a.text.cmp(&b.text)));
    changes
        .into_iter()
        .take(ITEMS_SHOWN)
        .map(|(item, change)| item.clone().with_figure(signed_bytes(*change)))
        .collect()
}

fn changes_of(new: &Arc<Heap>, old: &Heap, parts_of: Parts) -> Vec<(DigestItem, i128)> {
    let old = old.program();
    let old_sizes = parts_of(old)
        .into_iter()
        .map(|part| (without_folder(&old.full_name(part)), old.parts[part].bytes));
    let mut before: HashMap<_, _> = sum_in_order(old_sizes).into_iter().collect();
    let mut changes = Vec::new();
    let program = new.program();
    let named = parts_of(program)
        .into_iter()
        .map(|part| (without_folder(&program.full_name(part)), part));
    for (name, parts) in group_in_order(named) {
        let size: u64 = parts.iter().map(|&part| program.parts[part].bytes).sum();
        let old_size = before.remove(&name);
        let mut item = item(new, parts[0]);
        item.text = name;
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

/// A library outside any package is named by its whole path, and two builds are often made in different folders.
fn without_folder(name: &str) -> String {
    match name.split_once("file://") {
        Some((member, path)) => format!("{member}{}", file_name(path)),
        None => name.to_owned(),
    }
}
