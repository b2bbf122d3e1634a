//! The cells of a flat table, without the model that they came from.

use super::{Cell, Column, Linked, RowId, Rows, Structure};

/// The cells of more rows than this take about as much memory as the model does.
const MOST_ROWS: usize = 20_000;

pub struct CopiedRows {
    columns: Vec<Column>,
    cells: Vec<Vec<Cell<'static>>>,
}

impl CopiedRows {
    /// `None` for a tree, and for a long table.
    pub fn of(rows: &dyn Rows) -> Option<Self> {
        let roots = rows.roots();
        let columns = 0..rows.columns().len();
        let cells_of = |&row: &RowId| {
            let cells = columns.clone().map(|column| rows.cell(row, column));
            cells.map(Cell::into_owned).collect()
        };
        (rows.structure() == Structure::Flat && roots.len() <= MOST_ROWS).then(|| Self {
            columns: rows.columns().to_vec(),
            cells: roots.iter().map(cells_of).collect(),
        })
    }
}

impl Rows for CopiedRows {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        (0..self.cells.len() as RowId).collect()
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        match &self.cells[row as usize][column] {
            Cell::Text(text) => text.as_ref().into(),
            other => other.clone(),
        }
    }
}

impl<Subject> Linked<Subject> for CopiedRows {
    fn subject(&self, _row: RowId) -> Option<Subject> {
        None
    }
}
