//! A table with what surrounds it on the screen.

use std::sync::Arc;

use super::{Chart, Subject};
use crate::table::{Cell, ComparisonLayout, Linked};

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
    /// Its roots are headings: the cursor starts below the first, and no guide lines are drawn.
    pub has_headings: bool,
    /// Some rows may be marked, for "next mark" to stop at.
    pub has_marks: bool,
    /// Its rows have times, but the chosen range has none of them.
    pub ignores_range: bool,
    /// A row above all others, with a cell for each column.
    pub total: Option<Vec<Cell<'static>>>,
    pub(super) wants_total: bool,
    /// How the screen lays out a comparison of these rows.
    pub(super) comparison_layout: ComparisonLayout,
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
            has_headings: false,
            has_marks: false,
            ignores_range: false,
            total: None,
            wants_total: false,
            comparison_layout: ComparisonLayout::OldAndNew,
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
            has_headings: true,
            ..self.opened(1)
        }
    }

    pub fn with_total(self) -> Self {
        Self {
            wants_total: true,
            ..self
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
