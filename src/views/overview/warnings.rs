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
    let table = Table::new((), context.loaded().warnings().cloned())
        .column(Column::text("cause"), |(), found| {
            (&*found.warning.cause).into()
        })
        .column(Column::count("count").sorted(), |(), found| {
            found.warning.count.into()
        })
        .column(Column::text("first_lines"), |(), found| {
            found.warning.lines().into()
        })
        .column(Column::path("file").minor(), |(), found| {
            (&found.file).into()
        })
        .about(|(), found| Some(Subject::note("Warning", found.describe())));
    Ok(Sheet::of(table).or_say("Nothing was skipped."))
}
