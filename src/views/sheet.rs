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
    pub open_levels: u32,
    /// What to say when there are no rows.
    pub when_empty: Option<String>,
    /// The table needs the room more than the detail pane does, on a small screen.
    pub prefers_rows: bool,
    /// The cursor starts on the first row below a heading.
    pub starts_inside: bool,
    pub(super) compares_only_changes: bool,
}

impl Sheet {
    pub fn of(rows: impl Linked<Subject> + 'static) -> Self {
        let (
            chart,
            notes,
            hidden,
            open_levels,
            when_empty,
            prefers_rows,
            starts_inside,
            compares_only_changes,
        ) = Default::default();
        Self {
            rows: Arc::new(rows),
            chart,
            notes,
            hidden,
            open_levels,
            when_empty,
            prefers_rows,
            starts_inside,
            compares_only_changes,
        }
    }

    pub fn noting(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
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

    pub fn or_say(self, when_empty: impl Into<String>) -> Self {
        Self {
            when_empty: Some(when_empty.into()),
            ..self
        }
    }
}
