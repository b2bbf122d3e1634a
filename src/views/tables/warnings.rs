//! What was skipped or is in doubt.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::Table;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "warnings",
    Screen::Overview,
    Need::Nothing,
    build,
    "What was skipped or is in doubt, by cause",
);

fn build(context: &Context) -> Result<Sheet> {
    let warnings = context.loaded.files().flat_map(|file| {
        file.warnings
            .iter()
            .map(|warning| (file.name.clone(), warning.clone()))
    });
    let table = Table::new((), warnings)
        .column(Column::text("cause"), |(), (_, warning)| {
            warning.cause.into()
        })
        .column(Column::count("count").sorted(), |(), (_, warning)| {
            warning.count.into()
        })
        .column(Column::text("first_lines"), |(), (_, warning)| {
            warning.lines().into()
        })
        .column(Column::path("file").minor(), |(), (file, _)| file.into())
        .about(|(), (file, warning)| Some(Subject::note("Warning", warning.describe(file), None)));
    Ok(Sheet::of(table).or_say("Nothing was skipped."))
}
