//! What the detail pane says about heap objects: why they are alive, and what refers to them.

use std::sync::Arc;

use super::dart::describe_constant;
use super::retainers::relate_retainers;
use crate::base::text::clip;
use crate::base::units::bytes;
use crate::heap::{ClassId, Heap, NodeId, dart};
use crate::table::Tone;
use crate::views::detail::Detail;
use crate::views::subject::NodeSet;
use crate::views::{Context, Subject};

const WIDEST_TITLE: usize = 60;

pub fn describe_node(detail: &mut Detail, context: &Context, heap: &Arc<Heap>, node: NodeId) {
    let graph = &heap.graph;
    detail.title = format!(
        "{} @{}",
        clip(&heap.label(node), WIDEST_TITLE),
        graph.id(node)
    );
    if graph.is_dart
        && let Some(constant) = heap.program().constant_at(node)
    {
        // What it retains would mislead, since the VM's tables hold its elements too.
        describe_constant(detail, heap, constant);
        return detail.labelled("Why", heap.path_text(node));
    }
    detail.labelled(
        if graph.is_dart { "Why" } else { "Path" },
        heap.path_text(node),
    );
    let sizes = format!(
        "{} itself, retains {}",
        bytes(graph.size(node)),
        bytes(heap.retained(node))
    );
    let space = if graph.is_dart {
        dart::id_space(graph.id(node))
    } else {
        ""
    };
    detail.facts([
        graph.type_name(node).to_owned(),
        sizes,
        space.to_owned(),
        heap.location(node).short(),
    ]);
    if graph.is_string(node) && graph.name(node).len() > WIDEST_TITLE {
        detail.say(heap.label(node), Tone::Plain);
    }
    // The table that walks retainers needs no second one beside it.
    if !matches!(context.focus, Some(Subject::Node(_))) {
        relate_retainers(detail, heap, node);
    }
}

pub fn describe_class(detail: &mut Detail, heap: &Arc<Heap>, class: ClassId) {
    detail.title = heap.classes().name(class).to_owned();
    describe_largest(detail, heap, heap.classes().members(class));
}

pub fn describe_set(detail: &mut Detail, heap: &Arc<Heap>, set: &NodeSet) {
    detail.title.clone_from(&set.title);
    if let Some(holder) = set.holder {
        detail.labelled("Held by", heap.path_text(holder));
    }
    for remark in &set.remarks {
        detail.say(remark, Tone::Plain);
    }
    match set.holder {
        Some(holder) => relate_retainers(detail, heap, holder),
        None => describe_largest(detail, heap, &set.nodes),
    }
}

fn describe_largest(detail: &mut Detail, heap: &Arc<Heap>, nodes: &[NodeId]) {
    let Some(node) = heap.largest_of(nodes) else {
        return;
    };
    let retained = bytes(heap.retained(node));
    detail.labelled(
        "Largest",
        format!("retains {retained}: {}", heap.path_text(node)),
    );
    relate_retainers(detail, heap, node);
}
