//! A weighted tree as a flame graph: a line for each depth, and for each row a frame as wide as its weight.
//!
//! The graph is a second way to look at an [`Outline`], which fetches the rows and holds the cursor. That outline has
//! every row open and the heaviest sibling first, and a search does not filter it.
//!
//! - [`layout`] places the frames that are at least a cell wide, and visits no others.
//! - [`motion`] moves the cursor among them, zooms and scrolls.
//! - [`marks`] finds the rows that a search matches, and weighs them.

mod layout;
mod marks;
mod motion;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub use self::marks::FlameMarks;

use self::layout::FlameLayout;
use super::outline::{BranchRow, FlameViewport};
use super::{Arrangement, Bookmark, Outline, Query, RowId, Rows, Sort, Weights};
use crate::base::Cancellation;

/// A zoom that brings the cursor into view gives its frame this many cells, which show the start of a name.
const READABLE_CELLS: usize = 8;

/// Invariants:
///
/// - `path` leads from a root to the outline's cursor. It is only empty if there are no rows.
/// - The zoom is on a row of `path`, so the cursor is never outside it.
pub struct Flame {
    pub weights: Weights,
    /// Of all the roots.
    pub total_weight: u64,
    pub marks: Option<FlameMarks>,
    path: Vec<BranchRow>,
    viewport: FlameViewport,
    layout: FlameLayout,
    /// The size at which the graph was last fitted.
    width: usize,
    height: usize,
}

pub struct VisibleFrame {
    pub row: RowId,
    /// Counted from the top of the screen.
    pub line: usize,
    pub cells: Range<usize>,
    pub is_cursor: bool,
    /// It is a parent of the row zoomed in on, so its width says nothing about its weight.
    pub is_above_zoom: bool,
}

impl Flame {
    /// The graph and its outline, or `None` if the rows have no weights. It searches and sorts, so it belongs on a worker.
    pub fn new(
        rows: Arc<dyn Rows>,
        search: &str,
        bookmark: Bookmark,
        cancellation: Cancellation,
    ) -> Option<(Self, Outline)> {
        let weights = Weights::new(rows.clone())?;
        let heaviest_first = Query {
            filter: String::new(),
            sort: Some(Sort {
                key: weights.column().key.clone(),
                is_reversed: false,
            }),
        };
        let arrangement = Arrangement::cancellable(rows, heaviest_first, cancellation.clone());
        let marks = FlameMarks::find(&arrangement, &weights, search, &cancellation);
        let viewport = bookmark.flame_viewport;
        let mut outline = Outline::unfolded(Arc::new(arrangement), bookmark);
        let mut flame = Self {
            total_weight: weights.sum(outline.roots()),
            weights,
            marks,
            path: Vec::new(),
            viewport,
            layout: FlameLayout::default(),
            width: 0,
            height: 0,
        };
        flame.adopt_cursor(&mut outline);
        Some((flame, outline))
    }

    /// The outline's bookmark, with the zoom and the scroll.
    pub fn bookmark(&self, outline: &Outline) -> Bookmark {
        let mut bookmark = outline.bookmark();
        bookmark.flame_viewport = self.viewport;
        bookmark
    }

    /// Puts the cursor at the end of the path, and shows as much around it as can be.
    pub fn reveal(&mut self, outline: &mut Outline, path: &[RowId]) {
        outline.reveal(path);
        self.viewport.zoomed_rows = 0;
        self.adopt_cursor(outline);
    }

    /// A row without weight has no frame, so the cursor goes to its nearest parent that has, or to the heaviest root.
    fn adopt_cursor(&mut self, outline: &mut Outline) {
        self.path = outline.cursor_path();
        while let Some(&last) = self.path.last()
            && self.weight(outline, last) == 0
        {
            self.path.pop();
        }
        match self.path.last() {
            Some(&cursor) => self.select(outline, cursor, self.cursor_depth()),
            None => self.select_heaviest_root(outline),
        }
    }

    fn select_heaviest_root(&mut self, outline: &mut Outline) {
        if let Some(root) = outline.children(None).and_then(|mut roots| roots.next()) {
            self.select(outline, root, 0);
        }
    }

    /// The row must lie within the zoom, or be a parent or sibling of the row zoomed in on.
    fn select(&mut self, outline: &mut Outline, at: BranchRow, depth: usize) {
        outline.select(at);
        self.path.resize(depth, at);
        for (kept, parent) in self.path.iter_mut().rev().zip(outline.ancestors(at)) {
            if *kept == parent {
                break;
            }
            *kept = parent;
        }
        self.path.push(at);
        self.viewport.zoomed_rows = self.viewport.zoomed_rows.min(self.path.len());
    }

    fn cursor_depth(&self) -> usize {
        self.path.len().saturating_sub(1)
    }

    fn weight(&self, outline: &Outline, at: BranchRow) -> u64 {
        self.weights.of(outline.row(at))
    }

    fn zoomed_row(&self) -> Option<BranchRow> {
        self.path[..self.viewport.zoomed_rows].last().copied()
    }

    pub fn is_zoomed(&self) -> bool {
        self.viewport.zoomed_rows > 0
    }

    /// If even the heaviest root is narrower than a cell, the graph can only show one root at a time.
    pub fn can_zoom_out(&self, outline: &Outline) -> bool {
        let heaviest_root = outline
            .roots()
            .first()
            .map_or(0, |&row| self.weights.of(row));
        let can_show_all =
            u128::from(heaviest_root) * self.width as u128 >= self.total_weight.into();
        let fewest_zoomed_rows = if can_show_all { 0 } else { 1 };
        self.viewport.zoomed_rows > fewest_zoomed_rows
    }

    /// The weight that the full width stands for.
    pub fn shown_weight(&self, outline: &Outline) -> u64 {
        match self.zoomed_row() {
            Some(zoomed) => self.weight(outline, zoomed),
            None => self.total_weight,
        }
    }

    /// Takes the size of the screen, then zooms and scrolls as far as it must to show the cursor.
    pub fn fit(&mut self, outline: &mut Outline, width: usize, height: usize) {
        if self.total_weight == 0 || width == 0 || height == 0 {
            self.height = 0;
            return;
        }
        self.width = width;
        self.height = height;
        self.layout.forget_unfinished_levels();
        if !self.has_frame(outline, self.cursor_depth()) {
            self.zoom_until_readable(outline);
        }
        self.scroll_to_cursor(outline);
    }

    /// The frames of the screen that was last fitted, line by line.
    pub fn visible(&mut self, outline: &mut Outline) -> Vec<VisibleFrame> {
        let mut visible = Vec::new();
        for line in 0..self.height {
            let depth = self.viewport.top_depth + line;
            for frame in self.frames_at(outline, depth) {
                visible.push(VisibleFrame {
                    row: outline.row(frame.at),
                    line,
                    cells: frame.cells,
                    is_cursor: self.path.last() == Some(&frame.at),
                    is_above_zoom: depth + 1 < self.viewport.zoomed_rows,
                });
            }
        }
        visible
    }

    /// Whether the graph goes on above the screen.
    pub fn continues_above(&self) -> bool {
        self.viewport.top_depth > 0
    }

    pub fn continues_below(&mut self, outline: &mut Outline) -> bool {
        let below_screen = self.viewport.top_depth + self.height;
        !self.frames_at(outline, below_screen).is_empty()
    }

    /// Zooms in on the highest row of the path within which the cursor's frame can be read.
    fn zoom_until_readable(&mut self, outline: &Outline) {
        let weight = |&at: &BranchRow| u128::from(self.weight(outline, at));
        let cursor_weight = self.path.last().map_or(0, weight);
        let heaviest_whole = cursor_weight * self.width as u128 / READABLE_CELLS as u128;
        let too_heavy = self.path.partition_point(|at| weight(at) > heaviest_whole);
        self.viewport.zoomed_rows = self.path.len().min(too_heavy + 1);
    }

    /// Keeps a line of children in view below the cursor, and leaves no line blank that a parent could fill.
    fn scroll_to_cursor(&mut self, outline: &mut Outline) {
        let depth = self.cursor_depth();
        let lowest_shown = depth + usize::from(self.height > 1);
        let least_top = (lowest_shown + 1).saturating_sub(self.height);
        let mut top = self.viewport.top_depth.clamp(least_top, depth);
        while top > 0 && self.frames_at(outline, top + self.height - 1).is_empty() {
            top -= 1;
        }
        self.viewport.top_depth = top;
    }
}
