//! DOM nodes that have left their document and are still alive.

use anyhow::Result;

use crate::views::shared::objects;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "detached",
    Screen::Heap,
    Need::JavaScriptHeap,
    build,
    "DOM nodes that have left their document but are still held",
);

fn build(context: &Context) -> Result<Sheet> {
    let graph = &context.heap().graph;
    let table = objects::table(
        context.heap(),
        graph.nodes().filter(|&node| graph.is_detached(node)),
    );
    Ok(objects::opening(context, table).or_say("No node is detached."))
}
