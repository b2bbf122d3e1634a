//! Asking the workers for tables and details, and taking their answers.

use anyhow::Result;

use super::{App, Effect, Pane};
use crate::table::{Bookmark, RowId};
use crate::tui::jobs::{Cursor, Described, Job, Request, Shown};
use crate::views::{Context, Settings};

/// The number of the newest request of each kind, and of the newest answer.
#[derive(Default)]
pub struct Requests {
    table: (u64, u64),
    detail: (u64, u64),
    /// Whether the table being built has other rows than the one shown.
    changes_rows: bool,
    preparing: Vec<RowId>,
}

impl App {
    /// Whether what is on the screen is not yet what the keys have asked for.
    pub fn is_waiting(&self) -> bool {
        self.loaded.is_none() || self.requests.table.0 != self.requests.table.1
    }

    pub fn awaits_job(&self) -> bool {
        self.loaded.is_some() && self.is_waiting() || self.awaits_detail()
    }

    pub(super) fn awaits_detail(&self) -> bool {
        self.requests.detail.0 != self.requests.detail.1
    }

    pub(super) fn context(&self) -> Option<Context> {
        let settings = Settings {
            range: self.page.time.range,
            ..self.settings.clone()
        };
        Some(
            Context::new(self.loaded.clone()?, settings, self.page.view.needs)
                .on_screen(self.page.focus.clone(), self.page.grouping),
        )
    }

    pub(super) fn request(&self, cursor: Cursor) -> Option<Request> {
        let sheet = self
            .shown()
            .filter(|_| !self.requests.changes_rows)
            .map(|shown| shown.table.sheet.clone());
        Some(Request {
            number: self.requests.table.0,
            view: self.page.view,
            context: self.context()?,
            sheet,
            query: self.page.query.clone(),
            cursor,
        })
    }

    /// Builds the page's rows anew.
    pub(super) fn rebuild(&mut self, cursor: Cursor) {
        self.requests.changes_rows = true;
        self.rearrange(cursor);
    }

    /// Sorts and searches the same rows again.
    pub(super) fn rearrange(&mut self, cursor: Cursor) {
        self.requests.table.0 += 1;
        self.effects.extend(
            self.request(cursor)
                .map(|request| Effect::Run(Box::new(Job::Show(request)))),
        );
    }

    pub(super) fn bookmark(&self) -> Bookmark {
        let shown = self.shown().filter(|shown| shown.view == self.page.view);
        shown
            .map(|shown| shown.table.outline.bookmark())
            .unwrap_or_default()
    }

    pub(super) fn receive_table(&mut self, number: u64, shown: Result<Box<Shown>>) {
        if number != self.requests.table.0 {
            return;
        }
        self.requests.table.1 = number;
        self.requests.preparing.clear();
        if std::mem::take(&mut self.requests.changes_rows) {
            // Ids in the old detail may belong to other files.
            (
                self.detail_subject,
                self.described,
                self.geometry.has_detail,
            ) = (None, Box::default(), false);
            self.requests.detail = (self.requests.detail.0 + 1, self.requests.detail.0 + 1);
        }
        self.shown = Some(shown.map_err(|error| format!("{error:#}")));
        self.pane = Pane::Table;
    }

    pub(super) fn request_detail(&mut self) {
        let Some(shown) = self.shown() else { return };
        let (subject, context) = (shown.table.subject(), shown.context.clone());
        if subject == self.detail_subject {
            return;
        }
        self.requests.detail.0 += 1;
        let number = self.requests.detail.0;
        (self.detail_subject, self.geometry.has_detail) = (subject.clone(), true);
        match subject {
            Some(subject) => self.effects.push(Effect::Run(Box::new(Job::Describe {
                number,
                context,
                subject,
            }))),
            None => self.receive_detail(number, Box::default()),
        }
    }

    pub(super) fn receive_detail(&mut self, number: u64, described: Box<Described>) {
        if number == self.requests.detail.0 {
            (self.requests.detail.1, self.described, self.detail_scroll) = (number, described, 0);
        }
    }

    /// Drawing can come upon an open row with too many children to sort on the spot.
    pub fn request_wanted_rows(&mut self) {
        let main = self
            .shown
            .as_mut()
            .and_then(|shown| Some(&mut shown.as_mut().ok()?.table));
        for (table, is_main) in [(main, true), (self.described.related.as_mut(), false)] {
            let Some((row, outline)) =
                table.and_then(|table| Some((table.outline.wanted.take()?, &table.outline)))
            else {
                continue;
            };
            if !is_main || !self.requests.preparing.contains(&row) {
                self.requests.preparing.extend(is_main.then_some(row));
                self.effects.push(Effect::Run(Box::new(Job::Prepare(
                    outline.arrangement.clone(),
                    row,
                ))));
            }
        }
    }
}
