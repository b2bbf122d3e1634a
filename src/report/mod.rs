//! Writing any table as text, JSON or CSV.

mod csv;
mod json;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, Write};

use crate::table::{Arrangement, Audience, Cell, Column, RowId, Shape};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns with units, for people
    Table,
    /// One array of row objects, with raw integers
    Json,
    /// A header and raw values
    Csv,
}

/// The rows to write, in order. A tree becomes flat rows with a `depth`.
pub struct Report<'a> {
    arrangement: &'a Arrangement,
    rows: Vec<(RowId, usize)>,
}

/// A column that is written, and its index in the rows. The added `depth` has none.
type Written = (Column, Option<usize>);

impl<'a> Report<'a> {
    pub fn new(arrangement: &'a Arrangement, limit: usize) -> Self {
        Self {
            arrangement,
            rows: arrangement.flattened(limit),
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn write(&self, format: Format, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Table => text::write(self, &mut out),
            Format::Json => json::write(self, &mut out),
            Format::Csv => csv::write(self, &mut out),
        }?;
        out.flush()
    }

    fn columns(&self, format: Format) -> Vec<Written> {
        let rows = &self.arrangement.rows;
        let is_written = |column: &Column| match column.audience {
            Audience::Everyone | Audience::Reports => true,
            Audience::Data => format != Format::Table,
            Audience::Screen | Audience::Nobody => false,
        };
        let own = rows
            .columns()
            .iter()
            .cloned()
            .zip((0..).map(Some))
            .filter(|(column, _)| is_written(column));
        let needs_depth = rows.shape() != Shape::Flat
            && format != Format::Table
            && rows.column_named("depth").is_none();
        own.chain(needs_depth.then(|| (Column::plain("depth"), None)))
            .collect()
    }

    fn cell(&self, (row, depth): (RowId, usize), (_, index): &Written) -> Cell<'_> {
        index.map_or(depth.into(), |index| self.arrangement.rows.cell(row, index))
    }
}
