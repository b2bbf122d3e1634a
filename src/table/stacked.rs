//! The same table of several files, one below the other.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Cell, Column, RowId, Rows, Shape};

/// Where a row's id holds the number of its part. No table's own ids use these bits.
const PART_SHIFT: u32 = 40;
const MOST_PARTS: usize = 1 << 16;
const PART_MASK: RowId = (MOST_PARTS as RowId - 1) << PART_SHIFT;

/// Adds the column `file`.
pub struct Stacked {
    parts: Vec<(String, Arc<dyn Rows>)>,
    columns: Vec<Column>,
}

impl Stacked {
    pub fn new(parts: Vec<(String, Arc<dyn Rows>)>) -> Result<Self> {
        let own = parts.first().map_or(&[][..], |(_, rows)| rows.columns());
        let is_alike = |(_, rows): &(String, Arc<dyn Rows>)| {
            rows.columns()
                .iter()
                .map(|column| &column.key)
                .eq(own.iter().map(|column| &column.key))
        };
        ensure!(
            parts.iter().all(is_alike),
            "these files give this table different columns; report on one at a time"
        );
        ensure!(
            parts.len() <= MOST_PARTS,
            "more files than the limit of {MOST_PARTS}"
        );
        Ok(Self {
            columns: [own, &[Column::path("file")]].concat(),
            parts,
        })
    }

    fn split(&self, row: RowId) -> (&(String, Arc<dyn Rows>), RowId) {
        (
            &self.parts[((row & PART_MASK) >> PART_SHIFT) as usize],
            row & !PART_MASK,
        )
    }
}

impl Rows for Stacked {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        let parts = self.parts.iter().zip(0..);
        parts
            .flat_map(|((_, rows), part): (_, RowId)| {
                rows.roots()
                    .into_iter()
                    .map(move |row| row | part << PART_SHIFT)
            })
            .collect()
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let ((file, rows), row) = self.split(row);
        if column + 1 == self.columns.len() {
            file.into()
        } else {
            rows.cell(row, column)
        }
    }

    fn shape(&self) -> Shape {
        self.parts
            .first()
            .map_or(Shape::Flat, |(_, rows)| rows.shape())
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        let ((_, rows), own) = self.split(row);
        rows.children(own)
            .into_iter()
            .map(|child| child | row & PART_MASK)
            .collect()
    }
}
