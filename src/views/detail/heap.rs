//! A heap object: why it is alive, and what refers to it.

use std::sync::Arc;

use super::Detail;
use crate::base::text::clip;
use crate::base::units::{bytes, plural};
use crate::heap::{ClassId, Heap, NodeId, dart};
use crate::table::Tone;
use crate::views::shared::objects;
use crate::views::subject::NodeSet;
use crate::views::{Context, Subject};

pub fn describe_node(detail: &mut Detail, context: &Context, node: NodeId) {
    let (heap, graph) = (context.heap(), &context.heap().graph);
    detail.title = format!("{} @{}", clip(&heap.label(node), 60), graph.id(node));
    detail.labelled(
        if graph.is_dart { "Why" } else { "Path" },
        heap.path_text(node),
    );
    let place = Some(objects::location(heap, node).short()).filter(|place| !place.is_empty());
    let sizes = format!(
        "{} itself, retains {}",
        bytes(graph.size(node)),
        bytes(heap.retention().retained(node))
    );
    let space = graph
        .is_dart
        .then(|| dart::id_space(graph.id(node)).to_owned());
    detail.facts([
        Some(graph.type_name(node).to_owned()),
        Some(sizes),
        space,
        place,
    ]);
    if graph.is_string(node) && graph.name(node).len() > 60 {
        detail.say(heap.label(node), Tone::Plain);
    }
    // The table that walks retainers needs no second one beside it.
    if !matches!(context.focus, Some(Subject::Node(_))) {
        retainers(detail, heap, node);
    }
}

fn retainers(detail: &mut Detail, heap: &Arc<Heap>, node: NodeId) {
    let edges = heap.retainers(node).len();
    detail.relate(
        (edges > 0)
            .then(|| objects::retainers(heap, node, false).noting(plural(edges, "retainer"))),
    );
}

pub fn describe_class(detail: &mut Detail, heap: &Arc<Heap>, class: ClassId) {
    detail.title = heap.classes().name(class).to_owned();
    largest(detail, heap, heap.classes().members(class));
}

pub fn describe_set(detail: &mut Detail, heap: &Arc<Heap>, set: &NodeSet) {
    detail.title.clone_from(&set.title);
    if let Some(holder) = set.holder {
        detail.labelled("Held by", heap.path_text(holder));
    }
    set.remarks
        .iter()
        .for_each(|remark| detail.say(remark, Tone::Plain));
    match set.holder {
        Some(holder) => retainers(detail, heap, holder),
        None => largest(detail, heap, &set.nodes),
    }
}

fn largest(detail: &mut Detail, heap: &Arc<Heap>, nodes: &[NodeId]) {
    let Some(&node) = nodes
        .iter()
        .rev()
        .max_by_key(|&&node| heap.retention().retained(node))
    else {
        return;
    };
    detail.labelled(
        "Largest",
        format!(
            "retains {}: {}",
            bytes(heap.retention().retained(node)),
            heap.path_text(node)
        ),
    );
    retainers(detail, heap, node);
}
