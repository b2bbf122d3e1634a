//! What clicks and the wheel do.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, Pane};
use crate::table::Motion;
use crate::tui::keymap::Action;

const ROWS_PER_WHEEL_STEP: usize = 3;

impl App {
    pub(super) fn receive_mouse(&mut self, mouse: MouseEvent) {
        if self.is_waiting() || self.popup.is_some() {
            return;
        }
        let at = Position::new(mouse.column, mouse.row);
        let action = match mouse.kind {
            MouseEventKind::ScrollDown => Some(Action::Move(Motion::Down(ROWS_PER_WHEEL_STEP))),
            MouseEventKind::ScrollUp => Some(Action::Move(Motion::Up(ROWS_PER_WHEEL_STEP))),
            MouseEventKind::Down(MouseButton::Left) => self.action_of_click(at),
            _ => return,
        };
        self.pane = self.pane_at(at);
        let chart = self.geometry.panes.chart;
        let rows = self.geometry.rows;
        match action {
            Some(action) => self.act(action),
            None if chart.contains(at) => self.pick_in_chart(usize::from(at.x - chart.x)),
            None if rows.contains(at) => self.change_flame(|flame, outline| {
                flame.pick(outline, (at.x - rows.x).into(), (at.y - rows.y).into());
            }),
            None => {}
        }
    }

    fn pane_at(&self, at: Position) -> Pane {
        if !self.geometry.panes.detail.contains(at) {
            return Pane::Table;
        }
        let has_related = self.described.related.is_some() && !self.awaits_detail();
        match self.pane {
            Pane::Table if has_related => Pane::Related,
            Pane::Table => Pane::Detail,
            focused => focused,
        }
    }

    fn action_of_click(&self, at: Position) -> Option<Action> {
        let geometry = &self.geometry;
        if geometry.panes.header.contains(at) {
            let (_, digit) = geometry.tab_ends.iter().find(|&&(end, _)| at.x < end)?;
            return Some(
                digit
                    .checked_sub(1)
                    .map_or(Action::ShowLive, Action::Screen),
            );
        }
        if !geometry.rows.contains(at) || self.flame().is_some() {
            return None;
        }
        Some(Action::Move(
            match usize::from(at.y.abs_diff(geometry.cursor_row)) {
                0 => Motion::Toggle,
                distance if at.y > geometry.cursor_row => Motion::Down(distance),
                distance => Motion::Up(distance),
            },
        ))
    }
}
