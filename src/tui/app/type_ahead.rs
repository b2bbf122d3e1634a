//! Keys that come before the table that they are meant for.
//!
//! Typing ahead must do what the same keys would do at leisure. So every key goes through one queue, none is dropped,
//! and none is given a meaning until its turn: `o` opens the editor, unless an earlier `/` makes it text.
//!
//! 1. A key joins the back of the queue.
//! 2. After every event, keys leave the front for as long as the app is ready for the next one.
//!
//! Two things cannot wait behind a slow load or table. Ctrl-C, Ctrl-Z and Ctrl-L mean the same in every mode, and
//! never join the queue. `q` quits at once if it will be a command, which [`TypeAhead::mode_at_end`] foresees.

use std::collections::VecDeque;

use crossterm::event::{KeyCode, KeyEvent};

use crate::table::Motion;
use crate::tui::keymap::{self, Action};

/// More than anyone types, so only a stuck key or a paste is cut off.
const MOST_KEYS: usize = 4096;

/// How the next key is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyMode {
    Commands,
    /// In the search, or in the list of tables.
    Text,
    Help,
}

impl KeyMode {
    fn after(self, key: &KeyEvent) -> Self {
        match (self, keymap::action(*key)) {
            (Self::Commands, Some(Action::Search | Action::Jump)) => Self::Text,
            (Self::Commands, Some(Action::Help)) => Self::Help,
            (Self::Text, _) if !matches!(key.code, KeyCode::Enter | KeyCode::Esc) => Self::Text,
            (Self::Help, Some(action)) if help_scroll(action).is_some() => Self::Help,
            _ => Self::Commands,
        }
    }
}

/// The rows by which the action scrolls the help. Any other action closes it.
pub fn help_scroll(action: Action) -> Option<isize> {
    const ROWS_OF_HALF_PAGE: isize = 10;
    match action {
        Action::Move(Motion::Down(_)) => Some(1),
        Action::Move(Motion::Up(_)) => Some(-1),
        Action::Move(Motion::Toggle) => Some(2 * ROWS_OF_HALF_PAGE),
        Action::Page(halves) => Some(halves * ROWS_OF_HALF_PAGE),
        _ => None,
    }
}

#[derive(Default)]
pub struct TypeAhead(VecDeque<KeyEvent>);

impl TypeAhead {
    pub fn push(&mut self, key: KeyEvent) {
        if self.0.len() < MOST_KEYS {
            self.0.push_back(key);
        }
    }

    pub fn next(&self) -> Option<KeyEvent> {
        self.0.front().copied()
    }

    pub fn drop_next(&mut self) {
        self.0.pop_front();
    }

    /// The mode once every queued key has been pressed.
    pub fn mode_at_end(&self, now: KeyMode) -> KeyMode {
        self.0.iter().fold(now, KeyMode::after)
    }
}
