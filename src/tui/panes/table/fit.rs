//! Which columns fit on the screen, and how wide each is.
//!
//! One column is the main one, usually the rows' names. The others take the width of their content, and the main
//! column gets what is left. While that is too little, other columns are dropped, by importance and from the right.
//! A file and line is never dropped.

use super::sort_arrow;
use crate::base::text::width;
use crate::table::{Column, Importance, Notation, Structure};
use crate::tui::layout::TableDemand;
use crate::tui::table_state::TableState;

pub const COLUMN_GAP: usize = 2;
/// Text outside the main column is cut to this, or to a quarter of the table if that is more.
const WIDEST_SIDE_TEXT: usize = 20;
/// Enough for a package, a file and a line. A longer path gets a fifth of a wide table, and any room to spare.
const WIDEST_SIDE_PATH: usize = 26;
/// The names of a tree get their room in such steps, so that opening a row seldom moves the figures.
const TREE_WIDTH_STEP: usize = 12;
/// One cell for each tenth.
const NARROWEST_BAR: usize = 10;
/// Three cells on each side of the middle.
const NARROWEST_SIGNED_BAR: usize = 7;
/// A line of source can be of any length, and its start says enough.
const WIDEST_DEMANDED_NAME: usize = 56;
/// Room in the main column for a fold mark and three levels of indent.
const TREE_PREFIX_CELLS: usize = 8;
const WIDEST_TREE_PREFIX: usize = 28;

#[derive(Clone, Copy)]
pub struct FittedColumn {
    /// Among the table's columns.
    pub index: usize,
    pub cells: usize,
}

/// The columns to draw in `room` cells, from left to right.
pub fn fit_columns(table: &TableState, room: usize, has_titles: bool) -> Vec<FittedColumn> {
    let Some(mut fitter) = ColumnFitter::new(table, room, has_titles) else {
        return Vec::new();
    };
    while let Some(place) = fitter.next_to_drop() {
        fitter.kept.remove(place);
    }
    fitter.share_room()
}

/// The cells that the table needs to cut nothing, on a screen of this width.
pub fn demand(table: &TableState, screen_width: u16, has_titles: bool) -> TableDemand {
    let Some(mut fitter) = ColumnFitter::new(table, screen_width.into(), has_titles) else {
        return TableDemand::default();
    };
    let main_cells =
        fitter.tree_prefix_width() + fitter.content_width(fitter.main).min(WIDEST_DEMANDED_NAME);
    let all_cells = main_cells + fitter.side_columns_width();
    fitter
        .kept
        .retain(|&index| fitter.columns[index].importance != Importance::Minor);
    let essential_cells = main_cells + fitter.side_columns_width();
    TableDemand {
        essential_cells,
        all_cells,
        rows: 0,
    }
}

/// A column gives way before the main one gets less than this share of the table.
fn least_main_percent(beside: Importance) -> usize {
    match beside {
        Importance::Minor => 100,
        Importance::Ordinary => 40,
        Importance::Major => 20,
    }
}

/// Columns are named by their index in `columns`.
struct ColumnFitter<'a> {
    table: &'a TableState,
    columns: &'a [Column],
    room: usize,
    has_titles: bool,
    main: usize,
    sorted: Option<usize>,
    /// From left to right. It always includes `main`.
    kept: Vec<usize>,
}

impl<'a> ColumnFitter<'a> {
    /// `None` if no column is for the screen.
    fn new(table: &'a TableState, room: usize, has_titles: bool) -> Option<Self> {
        let columns = table.sheet.rows.columns();
        let on_screen: Vec<_> = (0..columns.len())
            .filter(|&index| columns[index].is_on_screen())
            .collect();
        let flexible = on_screen.iter().find(|&&index| columns[index].is_flexible);
        let mut fitter = Self {
            table,
            columns,
            room,
            has_titles,
            main: *flexible.or(on_screen.first())?,
            sorted: table.outline.arrangement.order.map(|order| order.column),
            kept: on_screen,
        };
        fitter.drop_empty_columns();
        Some(fitter)
    }

    fn drop_empty_columns(&mut self) {
        self.kept.retain(|&index| {
            let is_empty = self.table.widths[index] == 0;
            !is_empty || index == self.main || self.sorted == Some(index)
        });
    }

    /// A place in `kept`. `None` once the main column has its room, or is alone.
    fn next_to_drop(&self) -> Option<usize> {
        let importance_at = |&place: &usize| self.columns[self.kept[place]].importance;
        let place = (0..self.kept.len())
            .rev()
            .filter(|&place| self.may_drop(self.kept[place]))
            .min_by_key(importance_at)?;
        let least_share = self.room * least_main_percent(importance_at(&place)) / 100;
        let longest_main = self.tree_prefix_width() + WIDEST_DEMANDED_NAME;
        let least_main = self.main_content_width().min(longest_main).min(least_share);
        (self.side_columns_width() + least_main > self.room).then_some(place)
    }

    /// The sorted column is the last to go.
    fn may_drop(&self, index: usize) -> bool {
        let is_only_side_column = self.kept.len() == 2;
        let is_place = self.columns[index].notation == Notation::Path;
        index != self.main && !is_place && (self.sorted != Some(index) || is_only_side_column)
    }

    /// What the main column does not need goes to text that is cut, and then to a bar.
    fn share_room(&self) -> Vec<FittedColumn> {
        let left_over = self.room.saturating_sub(self.side_columns_width());
        let main_cells = left_over.min(self.main_wanted_width());
        let mut spare = left_over - main_cells;
        let mut fitted = Vec::new();
        for &index in &self.kept {
            let mut cells = main_cells;
            if index != self.main {
                let extra = (self.content_width(index) - self.side_width(index)).min(spare);
                spare -= extra;
                cells = self.side_width(index) + extra;
            }
            fitted.push(FittedColumn { index, cells });
        }
        let takes_the_rest = |column: &&mut FittedColumn| {
            self.is_bar(column.index) || self.columns[column.index].is_flexible
        };
        if let Some(column) = fitted.iter_mut().find(takes_the_rest) {
            column.cells += spare;
        }
        fitted
    }

    /// No more than it needs, which keeps the figures near their names.
    fn main_wanted_width(&self) -> usize {
        let padding = if self.columns[self.main].is_text() {
            COLUMN_GAP
        } else {
            0
        };
        let step = if self.is_tree() { TREE_WIDTH_STEP } else { 1 };
        (self.main_content_width() + padding).next_multiple_of(step)
    }

    fn main_content_width(&self) -> usize {
        self.tree_prefix_width() + self.content_width(self.main)
    }

    fn tree_prefix_width(&self) -> usize {
        if !self.is_tree() {
            return 0;
        }
        // A level takes two cells, and so does the fold mark.
        (2 * (self.table.deepest_indent + 1)).clamp(TREE_PREFIX_CELLS, WIDEST_TREE_PREFIX)
    }

    /// All that is kept besides the main column, with the gaps.
    fn side_columns_width(&self) -> usize {
        self.kept
            .iter()
            .filter(|&&index| index != self.main)
            .map(|&index| self.side_width(index) + COLUMN_GAP)
            .sum()
    }

    fn side_width(&self, index: usize) -> usize {
        let content = self.content_width(index);
        if self.columns[index].notation == Notation::Path {
            content
                .min(WIDEST_SIDE_PATH.max(self.room / 5))
                .min(self.room / 3)
        } else if self.columns[index].is_text() {
            content.min(WIDEST_SIDE_TEXT.max(self.room / 4))
        } else {
            content
        }
    }

    /// What the column needs to show its title and its cells whole.
    fn content_width(&self, index: usize) -> usize {
        if self.is_bar(index) {
            return if self.columns[index].is_signed {
                NARROWEST_SIGNED_BAR
            } else {
                NARROWEST_BAR
            };
        }
        let title = if self.has_titles {
            width(&self.columns[index].title) + width(sort_arrow(self.table, index))
        } else {
            0
        };
        self.table.widths[index].max(title)
    }

    fn is_bar(&self, index: usize) -> bool {
        self.columns[index].notation == Notation::Bar
    }

    fn is_tree(&self) -> bool {
        self.table.sheet.rows.structure() != Structure::Flat
    }
}
