//! Moving the cursor among the frames, zooming and scrolling.

use super::Flame;
use crate::table::outline::WalkDirection;
use crate::table::{Motion, Outline};

/// "Last" goes down this many lines at most, since it fetches each on its way.
const LONGEST_DESCENT: usize = 1000;

impl Flame {
    /// The motions keep their directions on the screen: `In` is to the right, and `Down` is to a child.
    pub fn apply(&mut self, outline: &mut Outline, motion: Motion) {
        if self.total_weight == 0 {
            return;
        }
        match motion {
            Motion::Down(lines) => self.descend(outline, lines),
            Motion::Up(lines) => self.ascend(outline, lines),
            Motion::Parent => self.ascend(outline, 1),
            Motion::First => self.ascend(outline, usize::MAX),
            Motion::Last => self.descend(outline, LONGEST_DESCENT),
            Motion::In => self.move_sideways(outline, WalkDirection::Down),
            Motion::Out => self.move_sideways(outline, WalkDirection::Up),
            Motion::NextSibling => self.scroll_down(outline),
            Motion::PreviousSibling => self.scroll_up(outline),
            Motion::NextMark => self.step_through_marks(outline, 1),
            Motion::PreviousMark => self.step_through_marks(outline, -1),
            Motion::Toggle | Motion::OpenSubtree => self.zoom_in(),
        }
    }

    /// Along the heaviest children. Only the first step may be to a row that is too narrow to be drawn.
    fn descend(&mut self, outline: &mut Outline, lines: usize) {
        for step in 0..lines {
            let children = outline.children(self.path.last().copied());
            let Some(heaviest) = children.and_then(|mut children| children.next()) else {
                return;
            };
            if self.weight(outline, heaviest) == 0 {
                return;
            }
            let depth = self.path.len();
            self.select(outline, heaviest, depth);
            if step > 0 && !self.has_frame(outline, depth) {
                return self.ascend(outline, 1);
            }
        }
    }

    /// Going above the row zoomed in on takes the zoom along.
    fn ascend(&mut self, outline: &mut Outline, lines: usize) {
        let depth = self.cursor_depth().saturating_sub(lines);
        self.select(outline, self.path[depth], depth);
    }

    /// To the next frame of the line, whatever its parent. The row zoomed in on has none, and gives way to its sibling.
    fn move_sideways(&mut self, outline: &mut Outline, direction: WalkDirection) {
        let depth = self.cursor_depth();
        let cursor = self.path[depth];
        let neighbour = if self.zoomed_row() == Some(cursor) {
            outline.sibling(cursor, direction)
        } else {
            let mut frames = self.frames_at(outline, depth);
            if direction == WalkDirection::Up {
                frames.reverse();
            }
            let rows = frames.iter().map(|frame| frame.at);
            rows.skip_while(|&at| at != cursor).nth(1)
        };
        if let Some(neighbour) = neighbour
            && self.weight(outline, neighbour) > 0
        {
            self.select(outline, neighbour, depth);
        }
    }

    /// A cursor that would leave the screen moves to the nearest frame of the line below it.
    fn scroll_down(&mut self, outline: &mut Outline) {
        if !self.continues_below(outline) {
            return;
        }
        self.viewport.top_depth += 1;
        let depth = self.cursor_depth();
        if depth >= self.viewport.top_depth {
            return;
        }
        let frames = self.frames_at(outline, depth);
        let cursor = frames.iter().find(|frame| frame.at == self.path[depth]);
        let start = cursor.map_or(0, |frame| frame.cells.start);
        let below = self.frames_at(outline, depth + 1);
        if let Some(nearest) = below
            .iter()
            .min_by_key(|frame| frame.cells.start.abs_diff(start))
        {
            self.select(outline, nearest.at, depth + 1);
        }
    }

    fn scroll_up(&mut self, outline: &mut Outline) {
        if !self.continues_above() {
            return;
        }
        self.viewport.top_depth -= 1;
        let lowest_for_cursor = self.viewport.top_depth + self.height.saturating_sub(2);
        self.ascend(
            outline,
            self.cursor_depth().saturating_sub(lowest_for_cursor),
        );
    }

    fn step_through_marks(&mut self, outline: &mut Outline, step: isize) {
        let marks = self.marks.as_ref();
        if let Some(path) = marks.and_then(|marks| marks.path_to_next(outline.selected(), step)) {
            self.reveal(outline, &path);
        }
    }

    /// Selects the frame at this cell of this line of the screen, if there is one.
    pub fn pick(&mut self, outline: &mut Outline, cell: usize, line: usize) {
        let depth = self.viewport.top_depth + line;
        let frames = self.frames_at(outline, depth);
        if let Some(frame) = frames.iter().find(|frame| frame.cells.contains(&cell)) {
            self.select(outline, frame.at, depth);
        }
    }

    /// Gives the cursor's row the full width.
    pub fn zoom_in(&mut self) {
        self.viewport.zoomed_rows = self.path.len();
    }

    /// To the nearest parent that weighs more, since one of the same weight would give the same picture.
    pub fn zoom_out(&mut self, outline: &mut Outline) {
        let shown_weight = self.shown_weight(outline);
        let zoomed = &self.path[..self.viewport.zoomed_rows];
        let heavier_rows = zoomed.partition_point(|&at| self.weight(outline, at) > shown_weight);
        self.viewport.zoomed_rows = heavier_rows;
        if self.shown_weight(outline) == self.total_weight {
            self.viewport.zoomed_rows = 0;
        }
        self.retreat_to_frame(outline);
    }

    pub fn reset_zoom(&mut self, outline: &mut Outline) {
        self.viewport.zoomed_rows = 0;
        self.retreat_to_frame(outline);
    }

    /// Moves a cursor that has become too narrow up to a row that is drawn. Otherwise it would zoom in again.
    fn retreat_to_frame(&mut self, outline: &mut Outline) {
        for depth in (0..self.path.len()).rev() {
            if self.has_frame(outline, depth) {
                return self.select(outline, self.path[depth], depth);
            }
        }
        self.select_heaviest_root(outline);
    }
}
