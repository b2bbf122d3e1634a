//! Nodes by type.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::objects;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "node-types",
    Screen::Heap,
    Need::Heap,
    build,
    "Nodes and bytes by node type",
);

fn build(context: &Context) -> Result<Sheet> {
    let sheet = objects::tallied(context, Column::text("type"), |graph, node| {
        graph.type_name(node)
    });
    Ok(Sheet {
        compares_only_changes: true,
        ..sheet
    })
}
