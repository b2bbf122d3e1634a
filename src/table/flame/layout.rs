//! Where the frames go.
//!
//! A frame's place depends on all its parents, so the layout grows downwards from the zoom, as far as anyone has looked.
//! It is kept until the zoom or the width changes, which makes a line at depth 100,000 as cheap to redraw as the first.

use std::ops::Range;

use super::Flame;
use crate::table::outline::BranchRow;
use crate::table::{Outline, Weights};

#[derive(Clone)]
pub(super) struct PlacedFrame {
    pub at: BranchRow,
    /// Never empty.
    pub cells: Range<usize>,
    /// Its stretch of the weight that is shown. Children are placed by this, so that rounding does not add up.
    stretch: Range<u64>,
}

/// What a layout is made for.
#[derive(Clone, Copy, Default, PartialEq)]
struct FlameScale {
    zoomed_row: Option<BranchRow>,
    shown_weight: u64,
    width: usize,
}

#[derive(Default)]
pub(super) struct FlameLayout {
    scale: FlameScale,
    /// The frames of each depth from left to right. The first level is the row zoomed in on, or else the roots.
    levels: Vec<Vec<PlacedFrame>>,
    /// The first level that lacks children which a worker has yet to put in order.
    unfinished_level: Option<usize>,
}

impl Flame {
    /// From left to right.
    pub(super) fn frames_at(&mut self, outline: &mut Outline, depth: usize) -> Vec<PlacedFrame> {
        let scale = FlameScale {
            zoomed_row: self.zoomed_row(),
            shown_weight: self.shown_weight(outline),
            width: self.width,
        };
        if scale != self.layout.scale {
            self.layout = FlameLayout {
                scale,
                ..FlameLayout::default()
            };
        }
        let zoom_depth = self.viewport.zoomed_rows.saturating_sub(1);
        match depth.checked_sub(zoom_depth) {
            Some(level) => self.layout.level(outline, &self.weights, level).to_vec(),
            None => Vec::from_iter(scale.full_frame(self.path[depth])),
        }
    }

    /// Whether the cursor's path is wide enough to be drawn at this depth.
    pub(super) fn has_frame(&mut self, outline: &mut Outline, depth: usize) -> bool {
        let frames = self.frames_at(outline, depth);
        frames
            .iter()
            .any(|frame| self.path.get(depth) == Some(&frame.at))
    }
}

impl FlameLayout {
    /// Makes the next look place them again, since the worker may be done.
    pub fn forget_unfinished_levels(&mut self) {
        if let Some(level) = self.unfinished_level.take() {
            self.levels.truncate(level);
        }
    }

    fn level(&mut self, outline: &mut Outline, weights: &Weights, level: usize) -> &[PlacedFrame] {
        while self.levels.len() <= level {
            if self.levels.last().is_some_and(Vec::is_empty) {
                return &[];
            }
            self.add_level(outline, weights);
        }
        &self.levels[level]
    }

    fn add_level(&mut self, outline: &mut Outline, weights: &Weights) {
        let scale = self.scale;
        let parents = match (self.levels.last(), scale.zoomed_row) {
            (Some(above), _) => above
                .iter()
                .map(|parent| (Some(parent.at), parent.stretch.clone()))
                .collect(),
            (None, None) => vec![(None, 0..scale.shown_weight)],
            (None, Some(zoomed)) => {
                return self.levels.push(Vec::from_iter(scale.full_frame(zoomed)));
            }
        };
        let mut frames = Vec::new();
        for (parent, mut room) in parents {
            let Some(children) = outline.children(parent) else {
                self.unfinished_level.get_or_insert(self.levels.len());
                continue;
            };
            for child in children {
                // Children that claim more than their parent weighs are cut off at its end.
                let weight = weights.of(outline.row(child)).min(room.end - room.start);
                let stretch = room.start..room.start + weight;
                room.start = stretch.end;
                match scale.frame(child, stretch) {
                    Some(frame) => frames.push(frame),
                    // The heaviest come first, so the rest are too narrow as well.
                    None => break,
                }
            }
        }
        self.levels.push(frames);
    }
}

impl FlameScale {
    /// `None` if the stretch is less than a cell.
    fn frame(self, at: BranchRow, stretch: Range<u64>) -> Option<PlacedFrame> {
        if self.cells_of(stretch.end - stretch.start) == 0 {
            return None;
        }
        let cells = self.cells_of(stretch.start)..self.cells_of(stretch.end);
        Some(PlacedFrame { at, cells, stretch })
    }

    fn full_frame(self, at: BranchRow) -> Option<PlacedFrame> {
        self.frame(at, 0..self.shown_weight)
    }

    fn cells_of(self, weight: u64) -> usize {
        let scaled = u128::from(weight) * self.width as u128;
        scaled.checked_div(self.shown_weight.into()).unwrap_or(0) as usize
    }
}
