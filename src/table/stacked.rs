//! The same table of several files, one below the other.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Cell, Column, Linked, Matcher, RowId, Rows, Structure};

/// Where a row's id holds the number of its file. No table's own ids use these bits.
const FILE_SHIFT: u32 = 40;
const MOST_FILES: usize = 1 << 16;
const FILE_MASK: RowId = (MOST_FILES as RowId - 1) << FILE_SHIFT;

pub struct FileRows<Subject> {
    pub file: String,
    pub rows: Arc<dyn Linked<Subject>>,
}

/// Adds the column `file`.
pub struct Stacked<Subject> {
    parts: Vec<FileRows<Subject>>,
    columns: Vec<Column>,
}

impl<Subject> Stacked<Subject> {
    pub fn new(parts: Vec<FileRows<Subject>>) -> Result<Self> {
        let mut columns = parts
            .first()
            .map_or_else(Vec::new, |part| part.rows.columns().to_vec());
        let has_those_columns =
            |part: &FileRows<Subject>| keys(part.rows.columns()).eq(keys(&columns));
        ensure!(
            parts.iter().all(has_those_columns),
            "these files give this table different columns; report on one at a time"
        );
        ensure!(
            parts.len() <= MOST_FILES,
            "more files than the limit of {MOST_FILES}"
        );
        columns.push(Column::path("file"));
        Ok(Self { parts, columns })
    }

    /// The row's file, and its id there.
    fn split(&self, row: RowId) -> (&FileRows<Subject>, RowId) {
        let index = (row & FILE_MASK) >> FILE_SHIFT;
        (&self.parts[index as usize], row & !FILE_MASK)
    }
}

fn keys(columns: &[Column]) -> impl Iterator<Item = &str> {
    columns.iter().map(|column| column.key.as_str())
}

impl<Subject> Rows for Stacked<Subject> {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        let mut roots = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let file_bits = (index as RowId) << FILE_SHIFT;
            roots.extend(part.rows.roots().into_iter().map(|row| row | file_bits));
        }
        roots
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let (part, own) = self.split(row);
        let is_file_column = column + 1 == self.columns.len();
        if is_file_column {
            (&part.file).into()
        } else {
            part.rows.cell(own, column)
        }
    }

    fn structure(&self) -> Structure {
        self.parts
            .first()
            .map_or(Structure::Flat, |part| part.rows.structure())
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        let (part, own) = self.split(row);
        let file_bits = row & FILE_MASK;
        part.rows
            .children(own)
            .into_iter()
            .map(|child| child | file_bits)
            .collect()
    }

    /// The file's name is not searched, so a search finds the same rows in a file whether or not others are open.
    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        let (part, own) = self.split(row);
        part.rows.offer(own, matcher);
    }
}

impl<Subject> Linked<Subject> for Stacked<Subject> {
    fn subject(&self, row: RowId) -> Option<Subject> {
        let (part, own) = self.split(row);
        part.rows.subject(own)
    }
}
