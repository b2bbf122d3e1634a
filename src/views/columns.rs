//! The list that most tables are, and the columns of a place in source.

use super::Subject;
use crate::source::Location;
use crate::table::{Column, List, Total};

pub type Table<Model, Item> = List<Model, Item, Subject>;

impl<Model: 'static, Item: 'static> Table<Model, Item> {
    /// `script`, `line` and `column` in reports, and one short column with this title on the screen.
    pub fn located(self, title: &str, locate: fn(&Model, &Item) -> Location) -> Self {
        self.on_line(title, locate).column(
            Column::plain("column").reports_only(),
            move |model, item| locate(model, item).column().into(),
        )
    }

    /// The same, with no `column`.
    pub fn on_line(self, title: &str, locate: fn(&Model, &Item) -> Location) -> Self {
        self.column(
            Column::path("at")
                .titled(title)
                .screen_only()
                .totalled(Total::Common),
            move |model, item| locate(model, item).short().into(),
        )
        .column(
            Column::path("script").reports_only().identity(),
            move |model, item| locate(model, item).script_name().map(str::to_owned).into(),
        )
        .column(Column::plain("line").reports_only(), move |model, item| {
            locate(model, item).line().into()
        })
    }
}
