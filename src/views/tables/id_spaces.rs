//! A Dart profile's nodes by the part of the snapshot that they are in.

use anyhow::Result;

use crate::heap::dart::id_space;
use crate::table::Column;
use crate::views::shared::objects;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "id-spaces",
    Screen::Heap,
    Need::Dart,
    build,
    "Nodes and bytes by id space: snapshot, text, data or artificial",
);

fn build(context: &Context) -> Result<Sheet> {
    Ok(objects::tallied(
        context,
        Column::text("space"),
        |graph, node| id_space(graph.id(node)),
    ))
}
