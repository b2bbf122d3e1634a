//! Writing any table as text, Markdown, JSON or CSV, and a weighted tree as folded stacks.

mod csv;
mod folded;
mod json;
mod markdown;
mod released;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, Write};

use anyhow::Result;

use crate::table::{Arrangement, Audience, Cell, Column, RowId, Structure};

/// A report can have millions of rows, so it is written in large pieces.
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum OutputFormat {
    /// Aligned columns with units, for people
    Table,
    /// One array of row objects, with raw integers
    Json,
    /// A header and raw values
    Csv,
    /// `a;b;c WEIGHT` for each path of a weighted tree, as flame graph tools read it
    Folded,
    /// A table to paste. The overview also has the source, evidence and fix of its top rows
    Markdown,
}

/// The rows to write, in order. A tree becomes flat rows with a `depth`.
pub struct Report<'a> {
    /// Its name.
    table: &'a str,
    arrangement: &'a Arrangement,
    /// The most rows, or the most lines of folded stacks.
    limit: usize,
}

#[derive(Clone, Copy)]
struct ReportRow {
    id: RowId,
    depth: usize,
}

struct ReportColumn {
    column: Column,
    source: CellSource,
}

enum CellSource {
    /// The table's column at this index.
    Table(usize),
    /// The row's depth, which JSON and CSV give in place of an indent.
    Depth,
}

impl<'a> Report<'a> {
    pub fn new(table: &'a str, arrangement: &'a Arrangement, limit: usize) -> Self {
        Self {
            table,
            arrangement,
            limit,
        }
    }

    /// Returns how many rows or stacks it wrote.
    pub fn write(&self, format: OutputFormat, out: impl Write) -> Result<usize> {
        let mut out = io::BufWriter::with_capacity(BUFFER_BYTES, out);
        let written = match format {
            OutputFormat::Table => text::write(self, &mut out)?,
            OutputFormat::Json => json::write(self, &mut out)?,
            OutputFormat::Csv => csv::write(self, &mut out)?,
            OutputFormat::Markdown => markdown::write(self, &mut out)?,
            OutputFormat::Folded => folded::write(self.arrangement, self.limit, &mut out)?,
        };
        out.flush()?;
        Ok(written)
    }

    fn rows(&self) -> Vec<ReportRow> {
        let flattened = self.arrangement.flattened(self.limit).into_iter();
        flattened
            .map(|(id, depth)| ReportRow { id, depth })
            .collect()
    }

    fn columns(&self, format: OutputFormat) -> Vec<ReportColumn> {
        let rows = &self.arrangement.rows;
        let is_for_programs = format != OutputFormat::Table;
        let mut columns = Vec::new();
        for (index, column) in rows.columns().iter().enumerate() {
            let is_written = match column.audience {
                Audience::Everyone | Audience::Reports => true,
                Audience::Data => is_for_programs,
                Audience::Screen | Audience::Nobody => false,
            };
            if is_written {
                columns.push(ReportColumn {
                    column: column.clone(),
                    source: CellSource::Table(index),
                });
            }
        }
        let lacks_depth =
            rows.structure() != Structure::Flat && rows.column_named("depth").is_none();
        if is_for_programs && lacks_depth {
            columns.push(ReportColumn {
                column: Column::plain("depth"),
                source: CellSource::Depth,
            });
        }
        columns.sort_by_cached_key(|written| released::rank_of_column(self.table, written.key()));
        columns
    }

    fn cell(&self, row: ReportRow, column: &ReportColumn) -> Cell<'_> {
        match column.source {
            CellSource::Table(index) => self.arrangement.rows.cell(row.id, index),
            CellSource::Depth => row.depth.into(),
        }
    }
}

impl ReportColumn {
    fn key(&self) -> &str {
        &self.column.key
    }
}
