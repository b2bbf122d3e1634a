//! The work that is too slow for the loop, or that touches files.

use std::fs::File;
use std::io::ErrorKind;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use tempfile::NamedTempFile;

use super::table_state::TableState;
use crate::base::units::plural;
use crate::input::UNFINISHED_ENDING;
use crate::report::{OutputFormat, Report};
use crate::source::Scope;
use crate::table::{Arrangement, Bookmark, Motion, Query, RowId, find_path};
use crate::views::detail::Detail;
use crate::views::{Context, Sheet, Subject, View, catalogue};

/// A request has a number, since only the answer to the newest counts.
pub enum Job {
    Show(u64, TableRequest),
    Describe(u64, Context, Subject),
    /// Puts a long list of children in order.
    Prepare(Arc<Arrangement>, RowId),
    Export(&'static View, Context, Query, OutputFormat),
}

pub enum JobResult {
    Table(u64, Result<Box<BuiltTable>>),
    Detail(u64, Box<BuiltDetail>),
    Prepared,
    Exported(Result<String>),
}

pub struct TableRequest {
    pub view: &'static View,
    pub context: Context,
    /// The rows, if only the query has changed.
    pub sheet: Option<Arc<Sheet>>,
    pub query: Query,
    pub is_flame: bool,
    pub cursor: CursorTarget,
}

pub enum CursorTarget {
    Start,
    Kept(Bookmark),
    /// With no search, it stays where it was.
    BestMatch(Bookmark),
    On(Subject),
}

/// A table that is ready for the screen.
pub struct BuiltTable {
    pub view: &'static View,
    /// What the rows were built from.
    pub context: Context,
    pub table: TableState,
}

#[derive(Default)]
pub struct BuiltDetail {
    pub detail: Detail,
    pub related: Option<TableState>,
    pub change_on_disk: Option<String>,
}

impl Job {
    /// Whether a newer request has taken its place.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Show(_, TableRequest { context, .. }) | Self::Describe(_, context, _) => {
                context.cancellation.is_cancelled()
            }
            Self::Prepare(..) | Self::Export(..) => false,
        }
    }

    pub fn run(self) -> JobResult {
        match self {
            Self::Show(number, request) => JobResult::Table(number, show(request).map(Box::new)),
            Self::Describe(number, context, subject) => {
                JobResult::Detail(number, Box::new(describe(&context, &subject)))
            }
            Self::Prepare(arrangement, row) => {
                arrangement.prepare(row);
                JobResult::Prepared
            }
            Self::Export(view, context, query, format) => {
                JobResult::Exported(export(view, &context, query, format))
            }
        }
    }
}

fn show(request: TableRequest) -> Result<BuiltTable> {
    let TableRequest {
        view,
        mut context,
        sheet,
        query,
        is_flame,
        cursor,
    } = request;
    ensure!(
        view.has_data(context.loaded()) || context.focus.is_some(),
        view.hint(&context.capture)
    );
    let sheet = match sheet {
        Some(sheet) => sheet,
        None => Arc::new(view.sheet(&context)?),
    };
    if sheet.is_scope_lifted {
        context.settings.scope = Scope::All;
    }
    let bookmark = match &cursor {
        CursorTarget::Kept(bookmark) | CursorTarget::BestMatch(bookmark) => bookmark.clone(),
        CursorTarget::Start | CursorTarget::On(_) => Bookmark::default(),
    };
    let cancellation = context.cancellation.clone();
    let mut table = if is_flame {
        TableState::as_flame(sheet, &query.filter, bookmark, cancellation)
            .context("these rows have no weights for a flame graph; f shows the table")?
    } else {
        TableState::new(sheet, query, bookmark, cancellation)
    };
    context.cancellation.check()?;
    place_cursor(&mut table, cursor);
    Ok(BuiltTable {
        view,
        context,
        table,
    })
}

fn place_cursor(table: &mut TableState, target: CursorTarget) {
    let sheet = table.sheet.clone();
    match (target, table.best_match()) {
        (CursorTarget::Kept(_), _) => {}
        (CursorTarget::On(target), _) => {
            let rows = &*sheet.rows;
            let is_target = |row| {
                !rows.is_heading(row) && rows.subject(row).is_some_and(|own| own.is_at(&target))
            };
            table.reveal(&find_path(rows, is_target).unwrap_or_default());
        }
        (CursorTarget::Start | CursorTarget::BestMatch(_), Some(path)) => table.reveal(&path),
        (_, None) if table.flame.is_some() => {}
        // An empty path leaves the cursor on its row, and centres it.
        (CursorTarget::BestMatch(_), None) => table.reveal(&[]),
        (CursorTarget::Start, None) => {
            table.outline.apply(if sheet.has_headings {
                Motion::In
            } else {
                Motion::NextMark
            });
        }
    }
}

fn describe(context: &Context, subject: &Subject) -> BuiltDetail {
    let mut detail = catalogue::describe(context, subject);
    let related = detail.related.take().map(|sheet| {
        let cancellation = context.cancellation.clone();
        TableState::new(
            Arc::new(sheet),
            Query::default(),
            Bookmark::default(),
            cancellation,
        )
    });
    BuiltDetail {
        detail,
        related,
        change_on_disk: context.loaded().change_on_disk(),
    }
}

/// Writes what `report` would print for the same settings, and says so.
fn export(view: &View, context: &Context, query: Query, format: OutputFormat) -> Result<String> {
    let arrangement = Arrangement::new(view.sheet(context)?.rows, query);
    let report = Report::new(view.name, &arrangement, usize::MAX);
    let (extension, unit) = match format {
        OutputFormat::Folded => ("folded", "stack"),
        _ => ("csv", "row"),
    };
    // A cut file must not pass for a whole one, so it gets its name last. A failure deletes it.
    let mut draft = tempfile::Builder::new()
        .prefix("v8scope-")
        .suffix(UNFINISHED_ENDING)
        .make_in(".", |path| File::create_new(path))
        .context("cannot write in this folder")?;
    let written = report.write(format, draft.as_file_mut())?;
    let name = keep_under_free_name(draft, view, extension)?;
    Ok(format!("wrote {} to {name}", plural(written, unit)))
}

fn keep_under_free_name(mut draft: NamedTempFile, view: &View, extension: &str) -> Result<String> {
    for nth in 1..u32::MAX {
        let name = match nth {
            1 => format!("v8scope-{}.{extension}", view.name),
            _ => format!("v8scope-{}-{nth}.{extension}", view.name),
        };
        match draft.persist_noclobber(&name) {
            Ok(_) => return Ok(name),
            Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => draft = failed.file,
            Err(failed) => return Err(failed.error).context(name),
        }
    }
    bail!("no name is free")
}
