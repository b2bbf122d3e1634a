//! CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use super::{OutputFormat, Report, ReportColumn};
use crate::base::text::printable;
use crate::table::Cell;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<usize> {
    let rows = report.rows();
    let columns = report.columns(OutputFormat::Csv);
    let mut writer = csv::Writer::from_writer(out);
    let header = columns.iter().map(ReportColumn::key);
    writer.write_record(header).map_err(to_io_error)?;
    for &row in &rows {
        let fields = columns
            .iter()
            .map(|column| field(&report.cell(row, column)));
        writer.write_record(fields).map_err(to_io_error)?;
    }
    writer.flush()?;
    Ok(rows.len())
}

/// An apostrophe stops a spreadsheet from running text as a formula.
fn field(cell: &Cell) -> String {
    match cell.as_text().map(printable) {
        Some(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Some(text) => text.into_owned(),
        None => cell.raw().into_owned(),
    }
}

/// Keeps the error's kind, which the csv crate's own conversion loses. A closed pipe must stay recognisable.
fn to_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error.to_string()),
        _ => error.into(),
    }
}
