//! The Heap screen: what grows, the objects of a snapshot, or the parts of a Dart program.

mod allocations;
mod classes;
mod dart;
mod detached;
mod detail;
mod dominators;
mod duplicate_strings;
mod growth;
mod holder;
mod instances;
mod leaks;
mod object_tree;
mod objects;
mod retainers;
mod totals;

use std::sync::Arc;

use anyhow::Result;

pub use self::dart::LIBRARIES;
pub use self::leaks::{LEAKS, NEXT_SNAPSHOT, growth_text, headline, tone_of_leak, trend};
use super::detail::Detail;
use super::glossary::Glossary;
use super::link::Lead;
use super::maps::SHAPES;
use super::subject::NodeSet;
use super::{Context, Link, OVERVIEW, Screen, Subject, View};
use crate::base::Owned;
use crate::heap::{Heap, NodeId, NodeKind};
use crate::load::Data;

pub static SCREEN: Screen = Screen::new(
    "Heap",
    &[
        &LIBRARIES,
        &LEAKS,
        &holder::HOLDER,
        &growth::GROWTH,
        &classes::CLASSES,
        &classes::CLASS_TOTALS,
        &dominators::DOMINATORS,
        &objects::CONTAINMENT,
        &objects::OBJECTS,
        &duplicate_strings::DUPLICATE_STRINGS,
        &allocations::ALLOCATIONS,
        &detached::DETACHED,
        &totals::STATISTICS,
        &totals::NODE_TYPES,
        &totals::ID_SPACES,
        &dart::DROPPED,
        &retainers::RETAINERS,
        &retainers::PATH,
    ],
)
.with_subjects(describe, follow)
.with_words(WORDS);

const WORDS: Glossary = &[
    ("self", "the size of the object itself"),
    ("retained", "all that would be freed with it"),
    (
        "retainer",
        "an object that refers to it, and so keeps it alive",
    ),
    (
        "dominator",
        "the nearest object that every path to it passes through",
    ),
    (
        "distance",
        "the steps from a root, such as the global object",
    ),
    (
        "holder",
        "one object whose entries multiply, such as a Map of sessions",
    ),
];

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Finding(ranked) => leaks::describe(detail, ranked),
        Subject::Class(class) => detail::describe_class(detail, &class.owner, class.id),
        Subject::Node(node) => detail::describe_node(detail, context, &node.owner, node.id),
        Subject::Nodes(set) => detail::describe_set(detail, &set.owner, &set.id),
        Subject::Part(part) => dart::describe_part(detail, &part.owner, part.id),
        _ => {}
    }
    Ok(())
}

fn follow(context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    match subject {
        Subject::Part(part) if from == Some(&LIBRARIES) => {
            let node = part.owner.program().parts[part.id].node?;
            Some(Lead::Subject(node_subject(&part.owner, node)?))
        }
        Subject::Part(_) => Some(Link::to(&LIBRARIES).revealing(subject).into()),
        Subject::Node(node) if from == Some(&OVERVIEW) && node.owner.graph.is_dart => {
            let user = node.owner.program().user_of(node.id)?;
            Some(Lead::Subject(Subject::Part(node.sibling(user))))
        }
        Subject::Node(node) if leads_to_map(context, subject, node) => Some(
            Link::to(&SHAPES)
                .focusing(subject)
                .revealing(subject)
                .into(),
        ),
        Subject::Node(_) if context.focus.as_ref() == Some(subject) => Some(Lead::Source),
        Subject::Shape(_) => Some(Link::to(&objects::OBJECTS).focusing(subject).into()),
        Subject::Instances(_) => Some(Link::to(&classes::CLASSES).focusing(subject).into()),
        Subject::Node(_) => Some(Link::to(&retainers::RETAINERS).focusing(subject).into()),
        Subject::Nodes(set) if set.id.nodes.is_empty() => {
            Some(Lead::Subject(node_subject(&set.owner, set.id.holder?)?))
        }
        Subject::Finding(ranked) => leaks::follow(ranked),
        _ => None,
    }
}

/// An object leads to its retainers, and from there to its map. A function's line says more than its map.
fn leads_to_map(context: &Context, subject: &Subject, node: &Owned<Heap, NodeId>) -> bool {
    let has_its_page = context.focus.as_ref() == Some(subject);
    match node.owner.graph.kind(node.id) {
        NodeKind::Closure => false,
        NodeKind::Object | NodeKind::RegExp => has_its_page && node.owner.has_shape(node.id),
        _ => node.owner.has_shape(node.id),
    }
}

fn node_subject(heap: &Arc<Heap>, node: NodeId) -> Option<Subject> {
    Some(Subject::Node(Owned::new(heap, node)))
}

fn set_subject(heap: &Arc<Heap>, set: &Arc<NodeSet>) -> Option<Subject> {
    Some(Subject::Nodes(Owned::new(heap, set.clone())))
}

/// The baseline's snapshot that the table's is compared with.
fn partner_heap(context: &Context) -> Option<&Arc<Heap>> {
    context
        .loaded()
        .partner(&context.file, Data::Heap)?
        .heap
        .as_ref()
}
