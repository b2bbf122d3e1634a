//! What refers to one object.

use anyhow::Result;

use crate::views::shared::objects;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "retainers",
    Screen::Heap,
    Need::Heap,
    build,
    "The edges that lead to one object (--id N), nearest to a root first",
)
.explored_as(|context| {
    Ok(objects::retainers(
        context.heap(),
        objects::chosen(context)?,
        true,
    ))
})
.drill_down();

fn build(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let edges = heap
        .ranked_retainers(objects::chosen(context)?)
        .into_iter()
        .map(|edge| (Some(edge), heap.graph.source(edge)));
    let table = objects::edge_table(heap, edges);
    Ok(Sheet::of(table))
}
