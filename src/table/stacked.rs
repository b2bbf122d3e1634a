//! The same table of several files, one below the other.

use std::sync::Arc;

use super::{Cell, Column, RowId, Rows, Shape};

/// Where a row's id holds the number of its part. No table's own ids use these bits.
const PART_SHIFT: u32 = 40;
const PART_MASK: RowId = 0xffff << PART_SHIFT;

/// Adds the column `file`. The parts must have the same columns.
pub struct Stacked {
    parts: Vec<(String, Arc<dyn Rows>)>,
    columns: Vec<Column>,
}

impl Stacked {
    pub const MOST_PARTS: usize = 1 << 16;

    pub fn new(parts: Vec<(String, Arc<dyn Rows>)>) -> Self {
        let own = parts.first().map_or(&[][..], |(_, rows)| rows.columns());
        Self { columns: [own, &[Column::path("file")]].concat(), parts }
    }

    fn split(&self, row: RowId) -> (&(String, Arc<dyn Rows>), RowId) {
        (&self.parts[((row & PART_MASK) >> PART_SHIFT) as usize], row & !PART_MASK)
    }
}

impl Rows for Stacked {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        let parts = self.parts.iter().zip(0..);
        parts
            .flat_map(|((_, rows), part): (_, RowId)| rows.roots().into_iter().map(move |row| row | part << PART_SHIFT))
            .collect()
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let ((file, rows), row) = self.split(row);
        if column + 1 == self.columns.len() { file.into() } else { rows.cell(row, column) }
    }

    fn shape(&self) -> Shape {
        self.parts.first().map_or(Shape::Flat, |(_, rows)| rows.shape())
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        let ((_, rows), own) = self.split(row);
        rows.children(own).into_iter().map(|child| child | row & PART_MASK).collect()
    }
}
