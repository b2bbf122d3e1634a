//! A shortest retaining path to one object.

use anyhow::Result;

use crate::views::shared::objects;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "path",
    Screen::Heap,
    Need::Heap,
    build,
    "A shortest retaining path from a root to one object (--id N)",
)
.drill_down();

fn build(context: &Context) -> Result<Sheet> {
    let (heap, node) = (context.heap(), objects::chosen(context)?);
    let mut steps: Vec<_> = heap
        .edges_back_from(node)
        .map(|edge| (Some(edge), heap.graph.target(edge)))
        .collect();
    let start = steps
        .last()
        .and_then(|&(edge, _)| edge)
        .map_or(node, |edge| heap.graph.source(edge));
    steps.extend(heap.is_reachable(node).then_some((None, start)));
    let table = objects::edge_table(heap, steps.into_iter().rev());
    Ok(Sheet::of(table).or_say("No root leads to this object."))
}
