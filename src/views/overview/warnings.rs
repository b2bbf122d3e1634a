//! What was skipped or is in doubt.

use anyhow::Result;

use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static WARNINGS: View = View::new(
    "warnings",
    Data::Anything,
    build,
    "What was skipped or is in doubt, by cause",
)
.reading_series();

fn build(context: &Context) -> Result<Sheet> {
    let mut rows = Vec::new();
    for file in context.loaded().files() {
        rows.extend(
            file.warnings()
                .into_iter()
                .map(|warning| (file.clone(), warning)),
        );
    }
    let table = Table::new((), rows)
        .column(Column::text("cause"), |(), (_, warning)| {
            warning.cause.into()
        })
        .column(Column::count("count").sorted(), |(), (_, warning)| {
            warning.count.into()
        })
        .column(Column::text("first_lines"), |(), (_, warning)| {
            warning.lines().into()
        })
        .column(Column::path("file").minor(), |(), (file, _)| {
            (&file.name).into()
        })
        .about(|(), (file, warning)| Some(Subject::note("Warning", warning.describe(&file.name))));
    Ok(Sheet::of(table).or_say("Nothing was skipped."))
}
