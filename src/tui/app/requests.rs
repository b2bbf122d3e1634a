//! Asking the workers for tables and details, and taking their answers.

use anyhow::Result;

use super::navigation::PageForm;
use super::{App, Pane};
use crate::base::Cancellation;
use crate::table::{Bookmark, RowId};
use crate::tui::jobs::{BuiltDetail, BuiltTable, CursorTarget, Job, JobResult, TableRequest};
use crate::views::{Context, Subject};

/// Requests of one kind. Each cancels the one before, so only the newest is ever answered.
#[derive(Default)]
struct NewestRequest {
    number: u64,
    is_pending: bool,
    cancellation: Cancellation,
}

impl NewestRequest {
    fn start(&mut self, context: &mut Context) -> u64 {
        self.abandon();
        self.is_pending = true;
        self.cancellation = Cancellation::default();
        context.cancellation = self.cancellation.clone();
        self.number
    }

    fn abandon(&mut self) {
        self.cancellation.cancel();
        self.number += 1;
        self.is_pending = false;
    }

    /// False for the answer to an earlier request.
    fn accept(&mut self, number: u64) -> bool {
        if number == self.number {
            self.is_pending = false;
        }
        number == self.number
    }
}

#[derive(Default)]
pub struct Requests {
    table: NewestRequest,
    /// Whether the table being built has other rows than the one shown.
    changes_rows: bool,
    /// It is another page's, so the panes share the room anew.
    pub changes_page: bool,
    /// They are the same table's, with more input, so its detail stays on the screen until the next has come.
    is_refresh: bool,
    /// The rows of that table whose children a worker has been asked to put in order.
    preparing: Vec<RowId>,
    detail: NewestRequest,
    /// What the detail pane describes, or soon will.
    detail_subject: Option<Subject>,
}

impl App {
    /// Whether what is on the screen is not yet what the keys have asked for.
    pub fn is_waiting(&self) -> bool {
        self.analysis.is_none() || self.requests.table.is_pending
    }

    pub fn awaits_job(&self) -> bool {
        self.requests.table.is_pending || self.awaits_detail()
    }

    pub(super) fn awaits_detail(&self) -> bool {
        self.requests.detail.is_pending
    }

    /// For the page, which may be ahead of the table that is shown.
    pub(super) fn context(&self) -> Option<Context> {
        let page = &self.page;
        let context = page
            .view
            .context(self.analysis.as_ref()?, self.settings.clone());
        let mut context = context
            .focused(page.focus.clone())
            .on_screen(page.view.grouping(page.grouping));
        context.settings.range = self.time_on(&page.view.clock(&context)).range;
        Some(context)
    }

    /// Builds the page's rows anew.
    pub(super) fn rebuild(&mut self, cursor: CursorTarget) {
        self.requests.changes_rows = true;
        self.rearrange(cursor);
    }

    /// The same for input that has grown, with nothing on the screen to show for it but the new figures.
    pub(super) fn refresh(&mut self, cursor: CursorTarget) {
        self.rebuild(cursor);
        self.requests.is_refresh = true;
    }

    pub fn is_working_for_keys(&self) -> bool {
        self.is_waiting() && !self.requests.is_refresh
    }

    /// After a change to what the rows are built from.
    pub(super) fn rebuild_in_place(&mut self) {
        self.rebuild(CursorTarget::Kept(self.bookmark()));
    }

    /// Sorts and searches the same rows again.
    pub(super) fn rearrange(&mut self, cursor: CursorTarget) {
        let Some(mut context) = self.context() else {
            return;
        };
        self.requests.is_refresh = false;
        let number = self.requests.table.start(&mut context);
        let sheet = match self.shown() {
            Some(shown) if !self.requests.changes_rows => Some(shown.table.sheet.clone()),
            _ => None,
        };
        let request = TableRequest {
            view: self.page.view,
            context,
            sheet,
            query: self.page.query.clone(),
            is_flame: self.page.form != PageForm::Table,
            cursor,
        };
        self.run(Job::Show(number, request));
    }

    pub(super) fn bookmark(&self) -> Bookmark {
        match self.shown() {
            Some(shown) if shown.view == self.page.view => shown.table.bookmark(),
            _ => Bookmark::default(),
        }
    }

    pub(super) fn steady_bookmark(&self) -> Bookmark {
        match self.shown() {
            Some(shown) if shown.table.flame.is_none() => shown.table.outline.steady_bookmark(),
            _ => self.bookmark(),
        }
    }

    pub(super) fn receive_result(&mut self, result: JobResult) {
        match result {
            JobResult::Table(number, table) => {
                if self.requests.table.accept(number) {
                    self.show_table(table);
                }
            }
            JobResult::Detail(number, detail) => {
                if self.requests.detail.accept(number) {
                    self.show_detail(detail);
                }
            }
            JobResult::Prepared => {}
            JobResult::Exported(outcome) => self.finish_export(outcome),
        }
    }

    fn finish_export(&mut self, outcome: Result<String>) {
        self.running_exports -= 1;
        self.say(match outcome {
            Ok(message) if self.is_input_unfinished() => {
                format!("{message}, from the input so far")
            }
            Ok(message) => message,
            Err(error) => format!("cannot export: {error:#}"),
        });
    }

    fn show_table(&mut self, table: Result<Box<BuiltTable>>) {
        self.requests.preparing.clear();
        if std::mem::take(&mut self.requests.changes_page) {
            self.geometry.demands = Default::default();
        }
        if self.requests.changes_rows {
            self.requests.changes_rows = false;
            // The same subject can have another detail now, say for another collection.
            self.requests.detail_subject = None;
            let has_subject = table
                .as_ref()
                .is_ok_and(|built| built.table.subject().is_some());
            if !(self.requests.is_refresh && has_subject) {
                self.geometry.has_detail = false;
                self.clear_detail();
            }
        }
        self.shown = Some(table.map_err(|error| format!("{error:#}")));
        self.pane = Pane::Table;
    }

    fn show_detail(&mut self, detail: Box<BuiltDetail>) {
        self.described = detail;
        self.detail_scroll = 0;
    }

    fn clear_detail(&mut self) {
        self.requests.detail.abandon();
        self.show_detail(Box::default());
    }

    /// After a change to how rows are described.
    pub(super) fn describe_again(&mut self) {
        self.requests.detail_subject = None;
    }

    /// Does nothing unless the cursor has come to another subject.
    pub(super) fn request_detail(&mut self) {
        let Some(shown) = self.shown() else { return };
        let subject = shown.table.subject();
        if subject == self.requests.detail_subject {
            return;
        }
        let mut context = shown.context.clone();
        context
            .settings
            .marked_map
            .clone_from(&self.settings.marked_map);
        context.settings.shows_description = self.settings.shows_description;
        self.requests.detail_subject.clone_from(&subject);
        self.geometry.has_detail = true;
        match subject {
            Some(subject) => {
                let number = self.requests.detail.start(&mut context);
                self.run(Job::Describe(number, context, subject));
            }
            None => self.clear_detail(),
        }
    }

    /// Drawing can come upon an open row with too many children to sort on the spot.
    pub fn request_wanted_rows(&mut self) {
        if let Some(table) = self.table_mut()
            && let Some(row) = table.outline.wanted.take()
        {
            let job = Job::Prepare(table.outline.arrangement.clone(), row);
            if !self.requests.preparing.contains(&row) {
                self.requests.preparing.push(row);
                self.run(job);
            }
        }
        // A cancelled request prepares nothing, so asking again while the next detail is on its way would never end.
        if !self.awaits_detail()
            && let Some(table) = &mut self.described.related
            && let Some(row) = table.outline.wanted.take()
        {
            let job = Job::Prepare(table.outline.arrangement.clone(), row);
            self.run(job);
        }
    }
}
