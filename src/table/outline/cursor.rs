//! Moving the cursor, and choosing the rows around it that fill a screen.
//!
//! There is no scroll offset from the top, only the number of screen rows above the cursor. A motion changes that
//! number by the distance moved, which keeps the screen still. Motions do not know the screen's height:
//! [`Outline::visible`] brings the number back within it, and that is what scrolls.

use super::BranchRow;
use super::branches::{ROOT_BRANCH, WalkDirection};
use super::{Fold, Outline};
use crate::table::RowId;

/// How deep "open the subtree" goes. It bounds the jump to the last row, and a graph has no bottom.
const SUBTREE_LEVELS: u32 = 1000;
/// A jump is measured by walking, up to this many rows. A target that is further away is off the screen.
const LONGEST_MEASURED_JUMP: isize = 199;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Down(usize),
    Up(usize),
    First,
    Last,
    Parent,
    NextSibling,
    PreviousSibling,
    NextMark,
    PreviousMark,
    /// Opens, or else enters.
    In,
    /// Closes, or else goes to the parent.
    Out,
    Toggle,
    OpenSubtree,
}

pub struct VisibleRow {
    pub row: RowId,
    pub indent: usize,
    /// For its own indent in the lowest bit, and then for each further out: whether more rows follow there.
    pub guides: u64,
    /// The only child of an only child, drawn at its parent's indent.
    pub continues_chain: bool,
    pub fold: Fold,
    pub is_cursor: bool,
}

/// Where the next frame puts the cursor.
#[derive(Clone, Copy)]
pub(super) enum ScrollState {
    /// Below this many rows, which may be more than the screen has.
    RowsAbove(usize),
    Centred,
}

impl Default for ScrollState {
    fn default() -> Self {
        Self::RowsAbove(0)
    }
}

impl ScrollState {
    /// A step over the top edge leaves the cursor at that edge.
    fn after_step(self, direction: WalkDirection) -> Self {
        match (self, direction) {
            (Self::RowsAbove(rows), WalkDirection::Up) => Self::RowsAbove(rows.saturating_sub(1)),
            (Self::RowsAbove(rows), WalkDirection::Down) => Self::RowsAbove(rows + 1),
            (Self::Centred, _) => Self::Centred,
        }
    }

    /// A jump over the top edge centres the cursor, and so does one that was too far to measure.
    fn after_jump(self, rows_down: Option<isize>) -> Self {
        match (self, rows_down) {
            (Self::RowsAbove(rows), Some(rows_down)) => rows
                .checked_add_signed(rows_down)
                .map_or(Self::Centred, Self::RowsAbove),
            _ => Self::Centred,
        }
    }

    /// One row past the bottom edge scrolls by a row. Anything further centres the cursor.
    fn rows_above(self, height: usize) -> usize {
        match self {
            Self::RowsAbove(rows) if rows <= height => rows.min(height - 1),
            _ => height / 2,
        }
    }
}

impl Outline {
    /// Returns whether anything changed.
    pub fn apply(&mut self, motion: Motion) -> bool {
        if self.selected().is_none() {
            return false;
        }
        let cursor_before = self.cursor;
        let choices_before = self.choices.count;
        self.carry_out(motion);
        // If the cursor's row has just opened, this asks for its children without waiting for a frame.
        self.fold(self.cursor);
        self.cursor != cursor_before || self.choices.count != choices_before
    }

    fn carry_out(&mut self, motion: Motion) {
        use WalkDirection::{Down, Up};
        let has_changed_chain = match motion {
            Motion::In => self.unfold_at_cursor(),
            Motion::Out => self.refold_at_cursor(),
            _ => false,
        };
        if has_changed_chain {
            return;
        }
        let cursor = self.cursor;
        let fold = self.fold(cursor);
        let is_open = matches!(fold, Fold::Open | Fold::Pending);
        match motion {
            Motion::Down(rows) => self.step(Down, rows),
            Motion::Up(rows) => self.step(Up, rows),
            Motion::First => self.jump(Some(BranchRow::first_of(ROOT_BRANCH))),
            Motion::Last => {
                let last = self.last_row();
                self.jump(Some(last));
            }
            Motion::Out | Motion::Toggle if is_open => self.set_open_levels(cursor, 0),
            Motion::Parent | Motion::Out => self.jump(self.parent(cursor)),
            Motion::NextSibling => self.jump(self.sibling(cursor, Down)),
            Motion::PreviousSibling => self.jump(self.sibling(cursor, Up)),
            Motion::NextMark => self.jump(self.marked_sibling(Down)),
            Motion::PreviousMark => self.jump(self.marked_sibling(Up)),
            Motion::In if is_open => self.step(Down, 1),
            Motion::In | Motion::Toggle if fold == Fold::Closed => self.set_open_levels(cursor, 1),
            Motion::In | Motion::Toggle => {}
            Motion::OpenSubtree => {
                self.opens_unseen_rows = true;
                self.set_open_levels(cursor, SUBTREE_LEVELS);
            }
        }
    }

    pub(super) fn step_down(&mut self) {
        self.step(WalkDirection::Down, 1);
    }

    fn step(&mut self, direction: WalkDirection, rows: usize) {
        for _ in 0..rows {
            let Some(next) = self.walk(self.cursor, direction).next() else {
                return;
            };
            self.cursor = next;
            self.scroll = self.scroll.after_step(direction);
        }
    }

    /// Keeps the screen still if the target is on it, and centres the target otherwise.
    fn jump(&mut self, target: Option<BranchRow>) {
        let Some(target) = target else { return };
        let rows_down = match self.distance_to(target, WalkDirection::Down) {
            Some(rows) => Some(rows),
            None => self
                .distance_to(target, WalkDirection::Up)
                .map(|rows| -rows),
        };
        if target != self.cursor {
            self.cursor = target;
            self.scroll = self.scroll.after_jump(rows_down);
        }
    }

    /// `None` if the target is far from the cursor, or lies the other way.
    fn distance_to(&mut self, target: BranchRow, direction: WalkDirection) -> Option<isize> {
        (1..=LONGEST_MEASURED_JUMP)
            .zip(self.walk(self.cursor, direction))
            .find(|&(_, at)| at == target)
            .map(|(distance, _)| distance)
    }

    fn marked_sibling(&self, direction: WalkDirection) -> Option<BranchRow> {
        let nearest = self.sibling(self.cursor, direction);
        std::iter::successors(nearest, |&at| self.sibling(at, direction))
            .find(|&at| self.arrangement.rows.is_marked(self.row(at)))
    }

    /// The rows of a screen of this height. It scrolls by a row at the edges, and centres the cursor after a jump.
    pub fn visible(&mut self, height: usize) -> Vec<VisibleRow> {
        if self.selected().is_none() || height == 0 {
            return Vec::new();
        }
        // Either side may have to fill the screen alone.
        let cursor = self.cursor;
        let other_rows = height - 1;
        let mut above: Vec<_> = self
            .walk(cursor, WalkDirection::Up)
            .take(other_rows)
            .collect();
        let mut below: Vec<_> = self
            .walk(cursor, WalkDirection::Down)
            .take(other_rows)
            .collect();

        // Near the end of the outline the cursor moves down the screen, so that no space is left blank.
        let least_above = other_rows - below.len();
        above.truncate(self.scroll.rows_above(height).max(least_above));
        below.truncate(other_rows - above.len());
        self.scroll = ScrollState::RowsAbove(above.len());

        let top_to_bottom = above.into_iter().rev().chain([cursor]).chain(below);
        top_to_bottom.map(|at| self.visible_row(at)).collect()
    }

    fn visible_row(&mut self, at: BranchRow) -> VisibleRow {
        let indent = self.branches[at.branch].indent;
        let parent_indent = self
            .parent(at)
            .map(|parent| self.branches[parent.branch].indent);
        let has_next = self.sibling(at, WalkDirection::Down).is_some();
        VisibleRow {
            row: self.row(at),
            indent,
            guides: self.branches[at.branch].guides << 1 | u64::from(has_next),
            continues_chain: parent_indent == Some(indent),
            fold: self.fold(at),
            is_cursor: at == self.cursor,
        }
    }
}
