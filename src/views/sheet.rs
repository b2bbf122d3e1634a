//! A table with what surrounds it on the screen.

use std::sync::Arc;

use super::{Chart, Subject};
use crate::table::Linked;

pub struct Sheet {
    pub rows: Arc<dyn Linked<Subject>>,
    pub chart: Option<Chart>,
    /// Short phrases on what the rows cover.
    pub notes: Vec<String>,
    /// How many rows the scope leaves out.
    pub hidden: usize,
    /// The chosen scope left nothing, so these are the rows of scope `all`.
    pub is_scope_lifted: bool,
    pub open_levels: u32,
    /// What to say when there are no rows.
    pub when_empty: Option<String>,
    /// The table needs the room more than the detail pane does, on a small screen.
    pub prefers_rows: bool,
    /// The cursor starts on the first row below a heading.
    pub starts_inside: bool,
    /// Some rows may be marked, for "next mark" to stop at.
    pub has_marks: bool,
    pub(super) compares_only_changes: bool,
}

impl Sheet {
    pub fn of(rows: impl Linked<Subject> + 'static) -> Self {
        Self {
            rows: Arc::new(rows),
            chart: None,
            notes: Vec::new(),
            hidden: 0,
            is_scope_lifted: false,
            open_levels: 0,
            when_empty: None,
            prefers_rows: false,
            starts_inside: false,
            has_marks: false,
            compares_only_changes: false,
        }
    }

    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn noting_if(self, applies: bool, note: impl Into<String>) -> Self {
        if applies { self.noting(note) } else { self }
    }

    pub fn hiding(self, hidden: usize) -> Self {
        Self { hidden, ..self }
    }

    pub fn opened(self, open_levels: u32) -> Self {
        Self {
            open_levels,
            ..self
        }
    }

    /// Opens the headings, and puts the cursor below the first.
    pub fn under_headings(self) -> Self {
        Self {
            starts_inside: true,
            ..self.opened(1)
        }
    }

    pub fn preferring_rows(self) -> Self {
        Self {
            prefers_rows: true,
            ..self
        }
    }

    pub fn or_say(self, when_empty: impl Into<String>) -> Self {
        Self {
            when_empty: Some(when_empty.into()),
            ..self
        }
    }
}
