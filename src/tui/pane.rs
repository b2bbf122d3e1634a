//! A table on the screen: its rows, its cursor, and how wide its columns want to be.

use std::sync::Arc;

use crate::base::text::width;
use crate::table::{Arrangement, Bookmark, Matcher, Outline, Query, RowId};
use crate::views::{Sheet, Subject};

/// Widths are taken from this many rows, so that columns stay still while the table scrolls.
const ROWS_MEASURED: usize = 300;
const CHILDREN_MEASURED: usize = 8;

pub struct TablePane {
    pub sheet: Arc<Sheet>,
    pub outline: Outline,
    /// By column. They only ever grow, as wider numbers come into view.
    pub widths: Vec<usize>,
    pub highlighter: Matcher,
}

impl TablePane {
    pub fn new(
        sheet: Arc<Sheet>,
        query: Query,
        bookmark: Bookmark,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Self {
        let highlighter = Matcher::new(&query.filter);
        let arrangement = Arc::new(Arrangement::new(sheet.rows.clone(), query, is_cancelled));
        let outline = Outline::new(arrangement, sheet.open_levels, bookmark);
        let mut pane = Self {
            widths: vec![0; sheet.rows.columns().len()],
            sheet,
            outline,
            highlighter,
        };
        let rows = pane.sheet.rows.clone();
        let roots: Vec<_> = pane
            .outline
            .roots()
            .iter()
            .take(ROWS_MEASURED)
            .copied()
            .collect();
        let parents = roots
            .iter()
            .filter(|&&row| (1..ROWS_MEASURED).contains(&rows.child_count(row)))
            .take(ROWS_MEASURED / CHILDREN_MEASURED);
        let children: Vec<_> = parents
            .flat_map(|&row| rows.children(row).into_iter().take(CHILDREN_MEASURED))
            .collect();
        roots
            .into_iter()
            .chain(children)
            .for_each(|row| pane.measure(row));
        pane
    }

    pub fn measure(&mut self, row: RowId) {
        let columns = self
            .sheet
            .rows
            .columns()
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_on_screen());
        for (index, column) in columns {
            self.widths[index] =
                self.widths[index].max(width(&column.show(&self.sheet.rows.cell(row, index))));
        }
    }

    pub fn subject(&self) -> Option<Subject> {
        self.sheet.rows.subject(self.outline.selected()?)
    }

    /// The selected row's cells, separated by tabs.
    pub fn selected_text(&self) -> Option<String> {
        let (rows, row) = (&self.sheet.rows, self.outline.selected()?);
        let columns = rows
            .columns()
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_on_screen() && !column.is_picture());
        let cells = columns.map(|(index, column)| column.show(&rows.cell(row, index)).into_owned());
        Some(
            cells
                .filter(|cell| !cell.is_empty())
                .collect::<Vec<_>>()
                .join("\t"),
        )
    }
}
