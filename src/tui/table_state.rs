//! A table on the screen: its rows, its cursor, and how wide its columns want to be.

use std::sync::Arc;

use crate::base::Cancellation;
use crate::base::text::width;
use crate::table::{Arrangement, Bookmark, Matcher, Outline, Query, RowId};
use crate::views::{Sheet, Subject};

/// Widths are taken from this many rows, so that columns stay still while the table scrolls.
const ROWS_MEASURED: usize = 300;
const CHILDREN_MEASURED: usize = 8;

pub struct TableState {
    pub sheet: Arc<Sheet>,
    pub outline: Outline,
    /// By column. They only ever grow, as wider numbers come into view.
    pub widths: Vec<usize>,
    pub highlighter: Matcher,
}

impl TableState {
    /// Searches and sorts, so it belongs on a worker.
    pub fn new(
        sheet: Arc<Sheet>,
        query: Query,
        bookmark: Bookmark,
        cancellation: Cancellation,
    ) -> Self {
        let highlighter = Matcher::new(&query.filter);
        let arrangement = Arrangement::cancellable(sheet.rows.clone(), query, cancellation);
        let outline = Outline::new(Arc::new(arrangement), sheet.open_levels, bookmark);
        let widths = vec![0; sheet.rows.columns().len()];
        let mut table = Self {
            sheet,
            outline,
            widths,
            highlighter,
        };
        for row in table.first_rows() {
            table.measure(row);
        }
        table
    }

    /// The first roots, and a few children of those that have few.
    fn first_rows(&self) -> Vec<RowId> {
        let rows = &self.sheet.rows;
        let roots = self.outline.roots().iter().take(ROWS_MEASURED).copied();
        let parents = roots
            .clone()
            .filter(|&row| (1..ROWS_MEASURED).contains(&rows.child_count(row)));
        let children = parents
            .take(ROWS_MEASURED / CHILDREN_MEASURED)
            .flat_map(|row| rows.children(row).into_iter().take(CHILDREN_MEASURED));
        roots.chain(children).collect()
    }

    pub fn measure(&mut self, row: RowId) {
        let rows = &self.sheet.rows;
        for (index, column) in rows.columns().iter().enumerate() {
            if column.is_on_screen() {
                let cells = width(&column.show(&rows.cell(row, index)));
                self.widths[index] = self.widths[index].max(cells);
            }
        }
    }

    pub fn subject(&self) -> Option<Subject> {
        self.sheet.rows.subject(self.outline.selected()?)
    }

    /// The selected row's cells, separated by tabs.
    pub fn selected_text(&self) -> Option<String> {
        let rows = &self.sheet.rows;
        let row = self.outline.selected()?;
        let mut cells = Vec::new();
        for (index, column) in rows.columns().iter().enumerate() {
            if column.is_on_screen() && !column.is_picture() {
                cells.push(column.show(&rows.cell(row, index)).into_owned());
            }
        }
        cells.retain(|cell| !cell.is_empty());
        Some(cells.join("\t"))
    }
}
