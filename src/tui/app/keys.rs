//! Where a key goes: into the queue, and from there to a popup or to an action.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::type_ahead::{KeyMode, help_scroll};
use super::{App, Pane, Popup};
use crate::load::Completeness;
use crate::table::Motion;
use crate::tui::jobs::CursorTarget;
use crate::tui::keymap::{self, Action};

impl App {
    pub(super) fn receive_key(&mut self, key: KeyEvent) {
        match keymap::action(key) {
            Some(action @ (Action::Interrupt | Action::Suspend | Action::Repaint)) => {
                self.act(action)
            }
            Some(Action::Quit) if self.may_quit_early() => self.quit(),
            _ => self.type_ahead.push(key),
        }
    }

    /// Pasted text is never run as keys.
    pub(super) fn receive_paste(&mut self, text: &str) {
        if self.mode_of_next_key() != KeyMode::Text {
            return self.say("pasted text goes into a search: press / first");
        }
        for character in text.trim().chars() {
            let plain = if character.is_control() {
                ' '
            } else {
                character
            };
            self.type_ahead.push(KeyCode::Char(plain).into());
        }
    }

    /// Once the files are there, the keys before `q` are pressed first: one of them may be an export.
    fn may_quit_early(&self) -> bool {
        let is_still_empty = self.analysis.is_none() && self.live.is_none();
        is_still_empty && self.mode_of_next_key() == KeyMode::Commands
    }

    fn mode_of_next_key(&self) -> KeyMode {
        self.type_ahead.mode_at_end(match self.popup {
            None => KeyMode::Commands,
            Some(Popup::Search(_) | Popup::Jump { .. }) => KeyMode::Text,
            Some(Popup::Help { .. }) => KeyMode::Help,
        })
    }

    pub(super) fn press_ready_keys(&mut self) {
        while let Some(key) = self.type_ahead.next()
            && self.is_ready_for(key)
        {
            self.type_ahead.drop_next();
            self.press(key);
            self.request_detail();
        }
    }

    /// A key that acts on rows waits for them. Text does not, so each letter of a search cancels the search before.
    fn is_ready_for(&self, key: KeyEvent) -> bool {
        let has_rows = !self.is_waiting();
        if self.is_live_in_front() && self.analysis.is_none() {
            return true;
        }
        let is_loading = self.analysis.is_none();
        match (&self.popup, keymap::action(key)) {
            (Some(Popup::Search(_)), _) => {
                let uses_cursor = matches!(key.code, KeyCode::Esc | KeyCode::Up | KeyCode::Down);
                has_rows || is_loading || !uses_cursor
            }
            (Some(Popup::Jump { .. }), _) => has_rows || key.code != KeyCode::Enter,
            (None, Some(Action::Quit)) if self.running_exports > 0 => false,
            (Some(Popup::Help { .. }), _) | (None, None | Some(Action::Help | Action::Quit)) => {
                true
            }
            // A search that starts before its page has come would lose the row that a link leads to.
            (None, Some(Action::Search | Action::Jump)) => has_rows || !self.is_turning_page(),
            // An export of the part that has been read would pass for the whole.
            (None, Some(Action::Export)) => has_rows && !self.is_still_loading(),
            (None, Some(Action::NextPane)) => has_rows && !self.awaits_detail(),
            (None, Some(_)) => has_rows,
        }
    }

    fn is_still_loading(&self) -> bool {
        let may_get_the_rest =
            self.loading.is_awaited || self.loading.is_holding_back() && self.pane == Pane::Table;
        self.loading.completeness == Completeness::Partial && may_get_the_rest
    }

    fn is_turning_page(&self) -> bool {
        self.shown()
            .is_some_and(|shown| shown.view != self.page.view)
    }

    fn press(&mut self, key: KeyEvent) {
        self.message = None;
        // A popup that stays open puts itself back.
        match self.popup.take() {
            Some(Popup::Search(input)) => self.press_in_search(input, key),
            Some(Popup::Jump { input, selected }) => self.press_in_jump(input, selected, key),
            Some(Popup::Help { scroll }) => self.press_in_help(scroll, key),
            None => match keymap::action(key) {
                Some(action) => self.act(action),
                None => self.say(format!("{} is not a key here; ? lists the keys", key.code)),
            },
        }
    }

    fn press_in_search(&mut self, mut input: Input, key: KeyEvent) {
        match key.code {
            KeyCode::Enter => return,
            KeyCode::Esc => return self.set_filter(""),
            KeyCode::Up => self.act(Action::Move(Motion::Up(1))),
            KeyCode::Down => self.act(Action::Move(Motion::Down(1))),
            _ => {
                input.handle_event(&Event::Key(key));
                self.set_filter(input.value());
            }
        }
        self.popup = Some(Popup::Search(input));
    }

    fn press_in_jump(&mut self, mut input: Input, selected: usize, key: KeyEvent) {
        let tables = self.tables_matching(input.value());
        let selected = match key.code {
            KeyCode::Esc => return,
            KeyCode::Enter => {
                if let Some(&(view, _)) = tables.get(selected) {
                    self.open_table(view);
                }
                return;
            }
            KeyCode::Up => selected.saturating_sub(1),
            KeyCode::Down | KeyCode::Tab => tables.len().saturating_sub(1).min(selected + 1),
            _ => {
                input.handle_event(&Event::Key(key));
                0
            }
        };
        self.popup = Some(Popup::Jump { input, selected });
    }

    fn press_in_help(&mut self, scroll: usize, key: KeyEvent) {
        if let Some(rows) = keymap::action(key).and_then(help_scroll) {
            let scroll = scroll.saturating_add_signed(rows);
            self.popup = Some(Popup::Help { scroll });
        }
    }

    /// A new search puts the cursor on its best match. Clearing one leaves it where it is.
    pub(super) fn set_filter(&mut self, filter: &str) {
        if self.page.query.filter != filter {
            filter.clone_into(&mut self.page.query.filter);
            self.rearrange(CursorTarget::BestMatch(self.bookmark()));
        }
    }
}
