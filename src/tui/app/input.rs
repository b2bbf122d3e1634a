//! Where a key or a click goes: to a popup, to an action, or into the queue until its table is there.

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::backend::crossterm::EventHandler;

use super::{App, Pane, Popup};
use crate::table::Motion;
use crate::tui::jobs::Cursor;
use crate::tui::keymap::{self, Action};

const MOST_TYPED_AHEAD: usize = 4096;
const ROWS_PER_WHEEL_STEP: usize = 3;

impl App {
    /// Typing ahead does what it would do at leisure, but nothing keeps the user from searching or leaving.
    pub(super) fn receive_key(&mut self, key: KeyEvent) {
        let action = keymap::action(key);
        self.editor_keys_seen += u64::from(action == Some(Action::Edit));
        let may_be_text = self.popup.is_some()
            || self.typed_ahead.iter().any(|&key| {
                matches!(
                    keymap::action(key),
                    Some(Action::Search | Action::Jump | Action::Help)
                )
            });
        match action {
            Some(action @ (Action::Interrupt | Action::Suspend | Action::Repaint)) => {
                self.act(action)
            }
            Some(Action::Quit)
                if !may_be_text && (self.loaded.is_none() || self.typed_ahead.is_empty()) =>
            {
                self.quit()
            }
            // The keyboard rests until this key is dealt with, which must not take as long as a load.
            Some(Action::Edit)
                if self.loaded.is_none()
                    && (!self.typed_ahead.is_empty() || self.popup.is_none()) => {}
            _ if self.typed_ahead.len() < MOST_TYPED_AHEAD => self.typed_ahead.push_back(key),
            _ => {}
        }
    }

    pub(super) fn replay_typed_ahead(&mut self) {
        while let Some(key) = self
            .typed_ahead
            .front()
            .copied()
            .filter(|&key| !self.must_wait(key))
        {
            self.typed_ahead.pop_front();
            self.message = None;
            match self.popup.take() {
                Some(popup) => self.popup = self.type_into(popup, key),
                None => keymap::action(key)
                    .into_iter()
                    .for_each(|action| self.act(action)),
            }
            self.request_detail();
        }
    }

    pub fn has_editor_key_queued(&self) -> bool {
        self.typed_ahead
            .iter()
            .any(|&key| keymap::action(key) == Some(Action::Edit))
    }

    fn must_wait(&self, key: KeyEvent) -> bool {
        match (&self.popup, keymap::action(key)) {
            (Some(Popup::Search(_)), _) => {
                self.loaded.is_some()
                    && self.is_waiting()
                    && matches!(key.code, KeyCode::Esc | KeyCode::Up | KeyCode::Down)
            }
            (Some(Popup::Jump { .. }), _) => self.is_waiting() && key.code == KeyCode::Enter,
            (Some(Popup::Help { .. }), _) | (None, None | Some(Action::Help | Action::Quit)) => {
                false
            }
            (None, Some(Action::Search | Action::Jump)) => {
                self.is_waiting() && self.loaded.is_some() && self.page_is_new()
            }
            (None, Some(Action::NextPane)) => self.awaits_job() || self.is_waiting(),
            (None, Some(_)) => self.is_waiting(),
        }
    }

    /// A search that starts before its page has come would lose the row that a link leads to.
    fn page_is_new(&self) -> bool {
        self.shown()
            .is_some_and(|shown| shown.view != self.page.view)
    }

    /// Returns the popup if it stays open.
    fn type_into(&mut self, popup: Popup, key: KeyEvent) -> Option<Popup> {
        match (popup, key.code) {
            (Popup::Search(_), KeyCode::Esc) => {
                self.set_filter("");
                None
            }
            (Popup::Search(_), KeyCode::Enter) | (Popup::Jump { .. }, KeyCode::Esc) => None,
            (popup @ Popup::Search(_), KeyCode::Up | KeyCode::Down) => {
                keymap::action(key)
                    .into_iter()
                    .for_each(|action| self.act(action));
                Some(popup)
            }
            (Popup::Search(mut input), _) => {
                input.handle_event(&Event::Key(key));
                self.set_filter(input.value());
                Some(Popup::Search(input))
            }
            (Popup::Jump { input, selected }, KeyCode::Enter) => {
                self.tables_matching(input.value())
                    .get(selected)
                    .into_iter()
                    .for_each(|&(view, _)| self.open_table(view));
                None
            }
            (Popup::Jump { input, selected }, KeyCode::Up) => Some(Popup::Jump {
                input,
                selected: selected.saturating_sub(1),
            }),
            (Popup::Jump { input, selected }, KeyCode::Down | KeyCode::Tab) => {
                let last = self.tables_matching(input.value()).len().saturating_sub(1);
                Some(Popup::Jump {
                    input,
                    selected: last.min(selected + 1),
                })
            }
            (Popup::Jump { mut input, .. }, _) => {
                input.handle_event(&Event::Key(key));
                Some(Popup::Jump { input, selected: 0 })
            }
            (Popup::Help { scroll }, _) => match keymap::action(key) {
                Some(Action::Move(Motion::Down(_))) => Some(Popup::Help { scroll: scroll + 1 }),
                Some(Action::Move(Motion::Up(_))) => Some(Popup::Help {
                    scroll: scroll.saturating_sub(1),
                }),
                _ => None,
            },
        }
    }

    /// A new search puts the cursor on its best match. Clearing one leaves it where it is.
    pub(super) fn set_filter(&mut self, filter: &str) {
        if self.page.query.filter != filter {
            filter.clone_into(&mut self.page.query.filter);
            self.rearrange(Cursor::BestMatch(self.bookmark()));
        }
    }

    pub(super) fn click(&mut self, mouse: MouseEvent) {
        if self.is_waiting() || self.popup.is_some() {
            return;
        }
        let (at, panes, rows) = (
            Position::new(mouse.column, mouse.row),
            self.geometry.panes,
            self.geometry.rows,
        );
        let is_press = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        if is_press
            || matches!(
                mouse.kind,
                MouseEventKind::ScrollDown | MouseEventKind::ScrollUp
            )
        {
            self.pane = match self.pane {
                Pane::Table
                    if panes.detail.contains(at)
                        && self.described.related.is_some()
                        && !self.awaits_detail() =>
                {
                    Pane::Related
                }
                Pane::Table if panes.detail.contains(at) => Pane::Detail,
                pane if panes.detail.contains(at) => pane,
                _ => Pane::Table,
            };
        }
        match mouse.kind {
            MouseEventKind::ScrollDown => self.act(Action::Move(Motion::Down(ROWS_PER_WHEEL_STEP))),
            MouseEventKind::ScrollUp => self.act(Action::Move(Motion::Up(ROWS_PER_WHEEL_STEP))),
            _ if !is_press => {}
            _ if panes.header.contains(at) => self.act(Action::Screen(
                self.geometry.tab_ends.partition_point(|&end| end <= at.x),
            )),
            _ if panes.chart.contains(at) => self.pick_in_chart((at.x - panes.chart.x).into()),
            _ if rows.contains(at) => self.act(Action::Move(
                match at.y.abs_diff(self.geometry.cursor_row).into() {
                    0 => Motion::Toggle,
                    distance if at.y > self.geometry.cursor_row => Motion::Down(distance),
                    distance => Motion::Up(distance),
                },
            )),
            _ => {}
        }
    }
}
