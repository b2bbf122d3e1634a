//! The work that is too slow for the loop, or that touches files.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::events::Event;
use super::pane::TablePane;
use crate::base::units::plural;
use crate::report::{Format, Report};
use crate::table::{Arrangement, Bookmark, Motion, Query, RowId, find_path};
use crate::views::detail::{Detail, describe};
use crate::views::{Context, Sheet, Subject, View};

pub enum Job {
    Show(Request),
    Describe {
        number: u64,
        context: Context,
        subject: Subject,
    },
    /// Puts a long list of children in order.
    Prepare(Arc<Arrangement>, RowId),
    Export(Request),
}

pub struct Request {
    pub number: u64,
    pub view: &'static View,
    pub context: Context,
    /// The rows, if only the query has changed.
    pub sheet: Option<Arc<Sheet>>,
    pub query: Query,
    pub cursor: Cursor,
}

/// Where the cursor goes.
pub enum Cursor {
    Start,
    Kept(Bookmark),
    BestMatch(Bookmark),
    On(Subject),
}

/// A table that is ready for the screen.
pub struct Shown {
    pub view: &'static View,
    pub context: Context,
    pub table: TablePane,
}

#[derive(Default)]
pub struct Described {
    pub detail: Detail,
    pub related: Option<TablePane>,
    pub change_on_disk: Option<String>,
}

impl Job {
    pub fn run(self, is_cancelled: &dyn Fn() -> bool) -> Event {
        match self {
            Self::Show(request) => {
                Event::Shown(request.number, show(request, is_cancelled).map(Box::new))
            }
            Self::Describe {
                number,
                context,
                subject,
            } => {
                let mut detail = describe(&context, &subject);
                let related = detail.related.take().map(|sheet| {
                    TablePane::new(
                        Arc::new(sheet),
                        Query::default(),
                        Bookmark::default(),
                        is_cancelled,
                    )
                });
                Event::Described(
                    number,
                    Box::new(Described {
                        detail,
                        related,
                        change_on_disk: context.loaded.change_on_disk(),
                    }),
                )
            }
            Self::Prepare(arrangement, row) => {
                arrangement.prepare(row);
                Event::Redraw
            }
            Self::Export(request) => Event::Message(
                export(request).unwrap_or_else(|error| format!("cannot export: {error:#}")),
            ),
        }
    }
}

fn show(
    Request {
        view,
        context,
        sheet,
        query,
        cursor,
        ..
    }: Request,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Shown> {
    anyhow::ensure!(
        view.needs.is_met(&context.loaded) || context.focus.is_some(),
        view.needs.hint(context.capture())
    );
    let sheet = sheet.map_or_else(|| view.sheet(&context).map(Arc::new), Ok)?;
    let bookmark = if let Cursor::Kept(bookmark) | Cursor::BestMatch(bookmark) = &cursor {
        bookmark.clone()
    } else {
        Bookmark::default()
    };
    let mut table = TablePane::new(sheet.clone(), query, bookmark, is_cancelled);
    let arrangement = table.outline.arrangement.clone();
    match (cursor, &arrangement.matches) {
        (Cursor::On(target), _) => {
            let is_target = |row| {
                sheet
                    .rows
                    .subject(row)
                    .is_some_and(|subject| subject.is_at(&target))
                    && !sheet.rows.is_heading(row)
            };
            table
                .outline
                .reveal(&find_path(&*sheet.rows, is_target).unwrap_or_default());
        }
        (Cursor::Start | Cursor::BestMatch(_), Some(matches)) => {
            table.outline.reveal(&matches.best)
        }
        (Cursor::BestMatch(_), None) => table.outline.reveal(&[]),
        (Cursor::Start, None) => {
            _ = table.outline.apply(if sheet.starts_inside {
                Motion::In
            } else {
                Motion::NextMark
            })
        }
        _ => {}
    }
    Ok(Shown {
        view,
        context,
        table,
    })
}

/// Writes what `report` would print for the same settings, under the first name that is free.
fn export(
    Request {
        view,
        context,
        query,
        ..
    }: Request,
) -> Result<String> {
    let rows = view.report(
        &Context::new(context.loaded.clone(), context.settings.clone(), view.needs)
            .focused(context.focus.clone()),
    )?;
    let arrangement = Arrangement::new(rows, query, &|| false);
    let names = (1..u32::MAX).map(|nth| {
        format!(
            "v8scope-{}{}.csv",
            view.name,
            if nth == 1 {
                String::new()
            } else {
                format!("-{nth}")
            }
        )
    });
    let is_taken = |(file, _): &(std::io::Result<File>, String)| {
        file.as_ref()
            .is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists)
    };
    let (file, name) = names
        .map(|name| (File::create_new(&name), name))
        .find(|attempt| !is_taken(attempt))
        .context("no name is free")?;
    let report = Report::new(&arrangement, usize::MAX);
    file.and_then(|file| report.write(Format::Csv, file))
        .with_context(|| name.clone())?;
    Ok(format!("wrote {} to {name}", plural(report.len(), "row")))
}
