//! A table for people.

use std::io::{self, Write};

use super::{Format, Report, Written};
use crate::base::text::width;
use crate::table::RowId;

/// A longer cell is printed whole, and pushes its own row out of line.
const WIDEST_COLUMN: usize = 72;
/// Deeper rows give their depth as a number.
const DEEPEST_INDENT: usize = 24;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let columns = report.columns(Format::Table);
    let header: Vec<_> = columns
        .iter()
        .map(|(column, _)| column.key.clone())
        .collect();
    let lines = || {
        std::iter::once(header.clone())
            .chain(report.rows.iter().map(|&row| cells(report, row, &columns)))
    };
    let mut widths = vec![0; columns.len()];
    for line in lines() {
        widths
            .iter_mut()
            .zip(&line)
            .for_each(|(widest, cell)| *widest = width(cell).clamp(*widest, WIDEST_COLUMN));
    }
    for cells in lines() {
        let mut line = String::new();
        for ((cell, widest), (column, _)) in cells.iter().zip(&widths).zip(&columns) {
            let padding = " ".repeat(widest.saturating_sub(width(cell)));
            line.extend(if column.is_number() {
                [&padding, cell.as_str(), "  "]
            } else {
                [cell, padding.as_str(), "  "]
            });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn cells(report: &Report, row: (RowId, usize), columns: &[Written]) -> Vec<String> {
    let mut cells: Vec<_> = columns
        .iter()
        .map(|column| column.0.show(&report.cell(row, column)).into_owned())
        .collect();
    if let Some(first) = cells.first_mut() {
        let depth = if row.1 > DEEPEST_INDENT {
            format!("({}) ", row.1)
        } else {
            String::new()
        };
        first.insert_str(0, &("  ".repeat(row.1.min(DEEPEST_INDENT)) + &depth));
    }
    cells
}
