//! A table for people.

use std::io::{self, Write};

use super::{OutputFormat, Report, ReportColumn, ReportRow};
use crate::base::text::width;

/// A longer cell is printed whole, and pushes its own row out of line.
const WIDEST_COLUMN: usize = 72;
/// Deeper rows give their depth as a number.
const DEEPEST_INDENT: usize = 24;
const COLUMN_GAP: &str = "  ";

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<usize> {
    let rows = report.rows();
    let columns = report.columns(OutputFormat::Table);
    let header: Vec<_> = columns
        .iter()
        .map(|column| column.key().to_owned())
        .collect();

    // Rows are formatted twice, to measure and to write them, so that the whole text is never held in memory.
    let mut widths = vec![0; columns.len()];
    widen(&mut widths, &header);
    for &row in &rows {
        widen(&mut widths, &cells(report, row, &columns));
    }

    write_line(&header, &columns, &widths, out)?;
    for &row in &rows {
        write_line(&cells(report, row, &columns), &columns, &widths, out)?;
    }
    Ok(rows.len())
}

fn widen(widths: &mut [usize], cells: &[String]) {
    for (widest, cell) in widths.iter_mut().zip(cells) {
        *widest = width(cell).clamp(*widest, WIDEST_COLUMN);
    }
}

fn write_line(
    cells: &[String],
    columns: &[ReportColumn],
    widths: &[usize],
    out: &mut impl Write,
) -> io::Result<()> {
    let mut line = String::new();
    for (index, cell) in cells.iter().enumerate() {
        let padding = " ".repeat(widths[index].saturating_sub(width(cell)));
        if columns[index].column.is_number() {
            line.push_str(&padding);
            line.push_str(cell);
        } else {
            line.push_str(cell);
            line.push_str(&padding);
        }
        line.push_str(COLUMN_GAP);
    }
    writeln!(out, "{}", line.trim_end())
}

fn cells(report: &Report, row: ReportRow, columns: &[ReportColumn]) -> Vec<String> {
    let mut cells: Vec<_> = columns
        .iter()
        .map(|written| written.column.show(&report.cell(row, written)).into_owned())
        .collect();
    if let Some(first) = cells.first_mut() {
        first.insert_str(0, &indent(row.depth));
    }
    cells
}

pub fn indent(depth: usize) -> String {
    let spaces = "  ".repeat(depth.min(DEEPEST_INDENT));
    if depth > DEEPEST_INDENT {
        format!("{spaces}({depth}) ")
    } else {
        spaces
    }
}
