//! Every node.

use anyhow::Result;

use crate::views::shared::objects;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "objects",
    Screen::Heap,
    Need::Heap,
    build,
    "Every object, with its sizes, distance and dominator",
);

fn build(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    heap.class_totals();
    Ok(objects::opening(
        context,
        objects::table(heap, heap.graph.nodes()),
    ))
}
