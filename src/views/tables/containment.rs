//! The graph from its root.

use anyhow::Result;

use crate::views::shared::objects;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "containment",
    Screen::Heap,
    Need::Heap,
    build,
    "What the root refers to; the explorer opens each to its references",
);

fn build(context: &Context) -> Result<Sheet> {
    let graph = &context.heap().graph;
    Ok(objects::opening(
        context,
        objects::table(
            context.heap(),
            graph.edges(graph.root).map(|edge| graph.target(edge)),
        ),
    ))
}
