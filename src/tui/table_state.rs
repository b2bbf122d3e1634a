//! A table on the screen: its rows, its cursor, and how wide its columns want to be.

use std::sync::Arc;

use crate::base::Cancellation;
use crate::base::text::width;
use crate::table::{Arrangement, Bookmark, Flame, Matcher, Notation, Outline, Query, RowId};
use crate::views::{Sheet, Subject};

/// Widths are taken from this many rows, so that columns stay still while the table scrolls.
const ROWS_MEASURED: usize = 300;
const CHILDREN_MEASURED: usize = 8;

pub struct TableState {
    pub sheet: Arc<Sheet>,
    pub outline: Outline,
    /// Given while the rows are drawn as a flame graph, which then moves the outline's cursor.
    pub flame: Option<Flame>,
    /// By column. They only ever grow, as wider numbers come into view.
    pub widths: Vec<usize>,
    /// Of the rows that have been in view.
    pub deepest_indent: usize,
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
            flame: None,
            widths,
            deepest_indent: 0,
            highlighter,
        };
        for row in table.first_rows() {
            table.measure(row);
        }
        // One long path far down must not take room from every screenful.
        for (index, column) in table.sheet.rows.columns().iter().enumerate() {
            if column.notation == Notation::Path {
                table.widths[index] = 0;
            }
            if let Some(total) = &table.sheet.total {
                table.widths[index] = table.widths[index].max(width(&column.show(&total[index])));
            }
        }
        table
    }

    /// `None` if the rows have no weights. It belongs on a worker too.
    pub fn as_flame(
        sheet: Arc<Sheet>,
        search: &str,
        bookmark: Bookmark,
        cancellation: Cancellation,
    ) -> Option<Self> {
        let (flame, outline) = Flame::new(sheet.rows.clone(), search, bookmark, cancellation)?;
        Some(Self {
            widths: vec![0; sheet.rows.columns().len()],
            sheet,
            outline,
            flame: Some(flame),
            deepest_indent: 0,
            highlighter: Matcher::new(search),
        })
    }

    pub fn bookmark(&self) -> Bookmark {
        match &self.flame {
            Some(flame) => flame.bookmark(&self.outline),
            None => self.outline.bookmark(),
        }
    }

    /// Puts the cursor at the end of the path.
    pub fn reveal(&mut self, path: &[RowId]) {
        match &mut self.flame {
            Some(flame) => flame.reveal(&mut self.outline, path),
            None => self.outline.reveal(path),
        }
    }

    /// The path to the row that a search starts on. In a flame graph that is the heaviest match.
    pub fn best_match(&self) -> Option<Vec<RowId>> {
        match &self.flame {
            Some(flame) => flame.marks.as_ref()?.path_to_heaviest(),
            None => Some(self.outline.arrangement.matches.as_ref()?.best.clone()),
        }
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

    /// How many rows the selected one groups, if it is a heading.
    pub fn selected_group_size(&self) -> Option<usize> {
        let rows = &self.sheet.rows;
        let row = self.outline.selected()?;
        rows.is_heading(row).then(|| rows.child_count(row))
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
