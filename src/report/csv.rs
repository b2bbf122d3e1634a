//! CSV in which text stays text.

use std::io::{self, Write};

use super::{Format, Report};
use crate::base::text::printable;
use crate::table::Cell;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let columns = report.columns(Format::Csv);
    let mut writer = csv::Writer::from_writer(out);
    writer
        .write_record(columns.iter().map(|(column, _)| &column.key))
        .map_err(keeping_kind)?;
    for &row in &report.rows {
        writer
            .write_record(
                columns
                    .iter()
                    .map(|column| field(&report.cell(row, column))),
            )
            .map_err(keeping_kind)?;
    }
    writer.flush()
}

/// An apostrophe stops a spreadsheet from running text as a formula.
fn field(cell: &Cell) -> String {
    match cell.as_text().map(printable) {
        Some(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Some(text) => text.into_owned(),
        None => cell.raw().into_owned(),
    }
}

/// A closed pipe must stay recognisable.
fn keeping_kind(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error.to_string()),
        _ => error.into(),
    }
}
