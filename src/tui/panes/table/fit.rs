//! Which columns fit on the screen, and how wide each is.
//!
//! One column is the main one, usually the rows' names. The others take the width of their content, and the main
//! column gets what is left. While that is too little, other columns are dropped, by importance and from the right.
//! A file and line is never dropped.

use super::{TablePlacement, sort_arrow};
use crate::base::text::width;
use crate::table::{Column, Importance, Notation, Structure};
use crate::tui::table_state::TableState;

pub const COLUMN_GAP: usize = 2;
/// Text outside the main column is cut to this, or to a quarter of the table if that is more.
const WIDEST_SIDE_TEXT: usize = 20;
/// One cell for each tenth.
const NARROWEST_BAR: usize = 10;
/// Room in the main column for a fold mark and three levels of indent.
const TREE_PREFIX_CELLS: usize = 8;

#[derive(Clone, Copy)]
pub struct FittedColumn {
    /// Among the table's columns.
    pub index: usize,
    pub cells: usize,
}

/// The columns to draw in `room` cells, from left to right.
pub fn fit_columns(
    table: &TableState,
    room: usize,
    placement: TablePlacement,
) -> Vec<FittedColumn> {
    let columns = table.sheet.rows.columns();
    let on_screen: Vec<_> = (0..columns.len())
        .filter(|&index| columns[index].is_on_screen())
        .collect();
    let flexible = on_screen.iter().find(|&&index| columns[index].is_flexible);
    let Some(&main) = flexible.or(on_screen.first()) else {
        return Vec::new();
    };
    let mut fitter = ColumnFitter {
        table,
        columns,
        room,
        placement,
        main,
        sorted: table.outline.arrangement.order.map(|order| order.column),
        kept: on_screen,
    };
    fitter.drop_empty_columns();
    while let Some(place) = fitter.next_to_drop() {
        fitter.kept.remove(place);
    }
    fitter.share_room()
}

/// A column gives way before the main one gets less than this share of the table.
fn least_main_percent(beside: Importance) -> usize {
    match beside {
        Importance::Minor => 60,
        Importance::Ordinary => 40,
        Importance::Major => 25,
    }
}

/// Columns are named by their index in `columns`.
struct ColumnFitter<'a> {
    table: &'a TableState,
    columns: &'a [Column],
    room: usize,
    placement: TablePlacement,
    main: usize,
    sorted: Option<usize>,
    /// From left to right. It always includes `main`.
    kept: Vec<usize>,
}

impl ColumnFitter<'_> {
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
        let least_main = self.main_content_width().min(least_share);
        (self.side_columns_width() + least_main > self.room).then_some(place)
    }

    /// The sorted column is the last to go.
    fn may_drop(&self, index: usize) -> bool {
        let is_only_side_column = self.kept.len() == 2;
        let is_place = self.columns[index].notation == Notation::Path;
        index != self.main && !is_place && (self.sorted != Some(index) || is_only_side_column)
    }

    fn share_room(&self) -> Vec<FittedColumn> {
        let left_over = self.room.saturating_sub(self.side_columns_width());
        let main_cells = self.main_width(left_over);
        let fit = |index: usize| {
            let cells = if index == self.main {
                main_cells
            } else if self.is_bar(index) {
                NARROWEST_BAR + left_over - main_cells
            } else {
                self.side_width(index)
            };
            FittedColumn { index, cells }
        };
        self.kept.iter().copied().map(fit).collect()
    }

    /// A main column that does not stretch keeps the figures near their names. A bar takes the spare room.
    fn main_width(&self, left_over: usize) -> usize {
        let main = &self.columns[self.main];
        let has_bar = self.kept.iter().any(|&index| self.is_bar(index));
        let stretches = !has_bar && (self.is_tree() || main.is_flexible);
        if stretches {
            return left_over;
        }
        let padding = if main.is_text() { COLUMN_GAP } else { 0 };
        left_over.min(self.main_content_width() + padding)
    }

    fn main_content_width(&self) -> usize {
        let prefix = if self.is_tree() { TREE_PREFIX_CELLS } else { 0 };
        prefix + self.content_width(self.main)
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
            content.min(self.room / 3)
        } else if self.columns[index].is_text() {
            content.min(WIDEST_SIDE_TEXT.max(self.room / 4))
        } else {
            content
        }
    }

    /// What the column needs to show its title and its cells whole.
    fn content_width(&self, index: usize) -> usize {
        if self.is_bar(index) {
            return NARROWEST_BAR;
        }
        let title = match self.placement {
            TablePlacement::MainPane => {
                width(&self.columns[index].title) + width(sort_arrow(self.table, index))
            }
            TablePlacement::DetailPane => 0,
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
