//! One array of row objects, a row a line.

use std::io::{self, Write};

use serde::Serializer as _;
use serde_json::ser::{Formatter, Serializer};

use super::{OutputFormat, Report};
use crate::base::text::is_control;
use crate::table::Cell;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<usize> {
    let rows = report.rows();
    let columns = report.columns(OutputFormat::Json);
    let labels: Vec<_> = columns
        .iter()
        .map(|column| format!("\"{}\":", column.key()))
        .collect();
    if rows.is_empty() {
        out.write_all(b"[]\n")?;
        return Ok(0);
    }
    out.write_all(b"[\n")?;
    for (row_index, &row) in rows.iter().enumerate() {
        if row_index > 0 {
            out.write_all(b",\n")?;
        }
        out.write_all(b"{")?;
        for (column_index, (column, label)) in columns.iter().zip(&labels).enumerate() {
            if column_index > 0 {
                out.write_all(b",")?;
            }
            out.write_all(label.as_bytes())?;
            write_cell(&report.cell(row, column), out)?;
        }
        out.write_all(b"}")?;
    }
    out.write_all(b"\n]\n")?;
    Ok(rows.len())
}

fn write_cell(cell: &Cell, out: &mut impl Write) -> io::Result<()> {
    match *cell {
        Cell::Null => out.write_all(b"null"),
        Cell::Int(value) => Ok(serde_json::to_writer(out, &value)?),
        Cell::Bool(_) | Cell::Float(_) => out.write_all(cell.raw().as_bytes()),
        _ => Ok(Serializer::with_formatter(out, TerminalSafe).serialize_str(&cell.raw())?),
    }
}

/// Also escapes the controls that JSON allows raw. The value is the same, and a terminal does not obey it.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut fragment: &str,
    ) -> io::Result<()> {
        while let Some((at, control)) = fragment.char_indices().find(|&(_, c)| is_control(c)) {
            write!(out, "{}\\u{:04x}", &fragment[..at], u32::from(control))?;
            fragment = &fragment[at + control.len_utf8()..];
        }
        out.write_all(fragment.as_bytes())
    }
}
