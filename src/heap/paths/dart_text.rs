//! A trail through a Dart build, in the steps that its author knows.

use super::abridged::{AbridgedTrail, LONGEST_NAME, STEP_SEPARATOR};
use crate::base::text::clip;
use crate::heap::{EdgeId, Graph, Heap, NodeId};

/// The class that the compiler makes up for a library's top level.
const TOP_LEVEL_CLASS: &str = "::";
const ALLOCATION_STUB: &str = "[Stub] Allocate ";
/// Before the name of a function's code.
const CODE_MARK: &str = "[Optimized] ";

/// `main › icon in package:icons/icons.dart`
pub fn path_text(heap: &Heap, trail: &AbridgedTrail, end: NodeId) -> String {
    let graph = &heap.graph;
    let step = |&edge: &EdgeId| {
        let target = graph.target(edge);
        let is_shown = target == end || !is_made_up(graph, edge);
        is_shown.then(|| name_of(heap, target))
    };
    let mut steps = vec![name_of(heap, trail.start)];
    steps.extend(trail.head.iter().filter_map(step));
    steps.extend(trail.gap());
    steps.extend(trail.tail.iter().filter_map(step));
    // A function and its code are one step.
    steps.dedup();

    match steps.split_last() {
        Some((library, users)) if graph.type_name(end) == "Library" && !users.is_empty() => {
            format!("{} in {library}", users.join(STEP_SEPARATOR))
        }
        _ => steps.join(STEP_SEPARATOR),
    }
}

/// Whether the edge leads to something that only the compiler knows.
fn is_made_up(graph: &Graph, edge: EdgeId) -> bool {
    let target = graph.target(edge);
    let name = graph.name(target);
    let is_pool_of_code = matches!(graph.type_name(target), "Array" | "ObjectPool")
        && graph.type_name(graph.source(edge)) == "Code";
    is_pool_of_code || name == TOP_LEVEL_CLASS || name.starts_with(ALLOCATION_STUB)
}

fn name_of(heap: &Heap, node: NodeId) -> String {
    let label = heap.label(node);
    if label == TOP_LEVEL_CLASS {
        return "(top level)".to_owned();
    }
    // An unnamed constructor is `new Store.`
    let name = label.trim_start_matches(CODE_MARK).trim_end_matches('.');
    clip(name, LONGEST_NAME).into_owned()
}
