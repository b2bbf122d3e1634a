//! What several tables have in common.

pub mod call_tree;
pub mod charts;
pub mod collections;
pub mod findings;
pub mod heat;
pub mod map_tree;
pub mod maps;
pub mod marks;
mod object_tree;
pub mod objects;
pub mod type_tree;

use super::Subject;
use crate::table::{Column, List};
use crate::v8log::Location;

pub type Table<Model, Item> = List<Model, Item, Subject>;

impl<Model: 'static, Item: 'static> Table<Model, Item> {
    /// `script`, `line` and `column` in reports, and one short column with this title on the screen.
    pub fn located(
        self,
        title: &str,
        locate: for<'a> fn(&'a Model, &'a Item) -> Location<'a>,
    ) -> Self {
        self.column(
            Column::path("at").titled(title).screen_only(),
            move |model, item| locate(model, item).short().into(),
        )
        .column(
            Column::path("script").reports_only().identity(),
            move |model, item| locate(model, item).script.into(),
        )
        .column(Column::plain("line").reports_only(), move |model, item| {
            locate(model, item).line().into()
        })
        .column(
            Column::plain("column").reports_only(),
            move |model, item| locate(model, item).spot.map(|spot| spot.column).into(),
        )
    }
}
