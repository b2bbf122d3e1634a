//! The tables that only a Dart size profile has.

use std::sync::Arc;

use anyhow::Result;

use super::node_subject;
use super::retainers::relate_retainers;
use crate::base::text::{clip, list_some};
use crate::base::units::{bytes, percent, plural, share};
use crate::base::{Id, Owned};
use crate::heap::dart::dropped_references;
use crate::heap::{Constant, Heap, PartId, PartKind, UNATTRIBUTED};
use crate::load::Data;
use crate::table::{Column, Tone};
use crate::views::detail::Detail;
use crate::views::{Context, Sheet, Subject, Table, View};

const CHILDREN_SHOWN: usize = 3;
const STRING_CELLS: usize = 16;
const ABOUT_UNATTRIBUTED: &str = "Tables and names that the VM keeps for the whole program, and that no function uses directly. They grow with the number of classes and functions, so a part of this goes when a large package does.";
const WITHOUT_INLINING: &str =
    "To tell which, build again with --extra-gen-snapshot-options=--inlining_depth_threshold=0";
const UNDECLARED: &str = "Dart does not say which file declares it: grep for what it holds.";

pub static LIBRARIES: View = View::new(
    "libraries",
    Data::Dart,
    libraries,
    "Bytes by package, library, class and function; each level adds up to the total",
);

pub static DROPPED: View = View::new(
    "dropped",
    Data::Dart,
    dropped,
    "References to objects that Dart's compiler left out of a build, and what replaced them",
);

/// A part of the program or, on the screen, one of the VM's types among what is in no part.
struct PartRow {
    name: String,
    kind: Option<&'static str>,
    bytes: u64,
    subject: Subject,
}

fn libraries(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let program = heap.program();
    let parts = program.parts.entries();
    let mut rows: Vec<_> = parts
        .map(|(id, part)| {
            let row = PartRow {
                name: part.name.clone(),
                kind: part.kind.map(PartKind::name),
                bytes: part.bytes,
                subject: Subject::Part(Owned::new(heap, id)),
            };
            (part.parent.map(Id::index), row)
        })
        .collect();
    if context.is_screen
        && let Some(parent) = program
            .parts
            .iter()
            .position(|part| part.name == UNATTRIBUTED)
    {
        rows.extend(
            program
                .unattributed_types
                .iter()
                .filter(|&&(_, bytes)| bytes > 0)
                .map(|(name, bytes)| {
                    let row = PartRow {
                        name: name.clone(),
                        kind: Some("VM type"),
                        bytes: *bytes,
                        subject: Subject::note(name, ABOUT_UNATTRIBUTED),
                    };
                    (Some(parent), row)
                }),
        );
    }
    let table = Table::tree(program.bytes, rows)
        .column(Column::text("name").identity(), |_, row| (&row.name).into())
        .column(Column::text("kind").minor(), |_, row| row.kind.into())
        .column(
            Column::bytes("bytes").measure().sorted().weight(),
            |_, row| row.bytes.into(),
        )
        .column(Column::percent("share"), |&total, row| {
            share(row.bytes, total).into()
        })
        .bar(|row| row.bytes)
        .about(|_, row| Some(row.subject.clone()));
    Ok(Sheet::of(table).noting(format!("total {}", bytes(program.bytes))))
}

/// Its size, what that is made of, and why it is in the build.
pub fn describe_part(detail: &mut Detail, heap: &Arc<Heap>, id: PartId) {
    let program = heap.program();
    let part = &program.parts[id];
    detail.title = program.full_name(id);
    if part.name == UNATTRIBUTED {
        detail.say(ABOUT_UNATTRIBUTED, Tone::Plain);
        let types = program.unattributed_types.iter();
        let sizes = types.map(|(name, size)| format!("{name} {}", bytes(*size)));
        detail.labelled("By type", list_some(sizes, CHILDREN_SHOWN));
    }
    if let Some(constant) = program.constant_in(id) {
        describe_constant(detail, heap, constant);
    }
    describe_reason(detail, heap, id);
    let children = part.children.iter().map(|&child| {
        let child = &program.parts[child];
        format!("{} {}", child.name, bytes(child.bytes))
    });
    if !part.children.is_empty() {
        let count = plural(part.children.len(), "part");
        let largest = list_some(children, CHILDREN_SHOWN);
        detail.labelled("Holds", format!("{count}: {largest}"));
    }
    let share = percent(share(part.bytes, program.bytes).unwrap_or(0.0));
    let size = format!(
        "{share} of {}, which leaves out the file's symbols and debug information",
        bytes(program.bytes)
    );
    detail.say(size, Tone::Dim);
    if let Some(node) = part.node {
        relate_retainers(detail, heap, node);
    }
}

/// A package, library or class is in the build because its functions are, so the largest of those speaks for it.
fn describe_reason(detail: &mut Detail, heap: &Heap, id: PartId) {
    let program = heap.program();
    let function = program.largest_function_in(id);
    let part = &program.parts[function.unwrap_or(id)];
    let is_large_part = matches!(part.kind, Some(PartKind::Package | PartKind::Library));
    let Some(path) = part.node.map(|node| heap.path_text(node)) else {
        return;
    };
    // The program's own functions are where paths start.
    if path == part.name || is_large_part {
        return;
    }
    let lead = if function.is_some_and(|function| function != id) {
        "its largest function is reached by "
    } else {
        ""
    };
    detail.labelled("Why", format!("{lead}{path} (inlined steps are left out)"));
}

/// What it holds, and how to learn whose it is.
pub fn describe_constant(detail: &mut Detail, heap: &Heap, constant: &Constant) {
    let kind = heap.graph.type_name(constant.node);
    let mut text = format!("{kind}, {}", bytes(constant.bytes));
    for (index, string) in constant.strings.iter().enumerate() {
        let separator = if index == 0 { ", with" } else { "," };
        text += &format!("{separator} \"{}\"", clip(string, STRING_CELLS));
    }
    detail.labelled("Constant", text);
    detail.say(UNDECLARED, Tone::Plain);
    if constant.inlined.is_empty() {
        return;
    }
    let inlined = constant.inlined.iter();
    let inlined = inlined.map(|inlined| format!("{} of {}", inlined.function, inlined.package));
    let doubt = format!(
        "Its user is {}, or a function inlined there: {}.",
        constant.function(),
        list_some(inlined, CHILDREN_SHOWN)
    );
    detail.say(doubt, Tone::Warning);
    detail.say(WITHOUT_INLINING, Tone::Plain);
}

fn dropped(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let rows = dropped_references(&heap.graph)
        .into_iter()
        .map(|dropped| (heap.graph.target(dropped.reference), dropped));
    let table = Table::new(heap.clone(), rows)
        .column(
            Column::text("name").titled("Dropped"),
            |heap, &(node, _)| heap.label(node).into(),
        )
        .column(Column::text("type"), |heap, &(node, _)| {
            heap.graph.type_name(node).into()
        })
        .column(Column::id("id").minor(), |heap, &(node, _)| {
            heap.graph.id(node).into()
        })
        .column(Column::text("edge"), |heap, (_, dropped)| {
            heap.graph.edge_label(dropped.reference).into()
        })
        .column(Column::text("referrer").minor(), |heap, (_, dropped)| {
            heap.label(heap.graph.source(dropped.reference)).into()
        })
        .column(Column::text("replacement"), |heap, (_, dropped)| {
            heap.label(dropped.replacement).into()
        })
        .about(|heap, &(node, _)| node_subject(heap, node));
    Ok(Sheet::of(table).or_say("The compiler dropped nothing."))
}
