//! The work that is too slow for the loop, or that touches files.

use std::fs::File;
use std::io::ErrorKind;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};

use super::table_state::TableState;
use crate::base::units::plural;
use crate::input::Progress;
use crate::load::{Loaded, Plan};
use crate::report::{OutputFormat, Report};
use crate::source::Scope;
use crate::table::{Arrangement, Bookmark, Motion, Query, RowId, find_path};
use crate::views::detail::Detail;
use crate::views::{Analysis, Context, Sheet, Subject, Succession, View, catalogue};

/// A request has a number, since only the answer to the newest counts.
pub enum Job {
    Show(u64, TableRequest),
    Describe(u64, Context, Subject),
    /// Puts a long list of children in order.
    Prepare(Arc<Arrangement>, RowId),
    Export(&'static View, Context, Query),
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

/// What the loader hands over.
pub struct OpenedFiles {
    pub analysis: Arc<Analysis>,
    /// After a reload.
    pub succession: Option<Succession>,
}

pub fn open(plan: &Plan, before: Option<&Loaded>, progress: &Arc<Progress>) -> Result<OpenedFiles> {
    let analysis = Analysis::complete(plan.read(progress)?, progress)?;
    let succession = before.map(|before| Succession::new(before, &analysis));
    Ok(OpenedFiles {
        analysis,
        succession,
    })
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
            Self::Export(view, context, query) => {
                JobResult::Exported(export(view, &context, query))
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
    let mut table = TableState::new(sheet, query, bookmark, context.cancellation.clone());
    context.cancellation.check()?;
    place_cursor(&mut table, cursor);
    Ok(BuiltTable {
        view,
        context,
        table,
    })
}

fn place_cursor(TableState { sheet, outline, .. }: &mut TableState, target: CursorTarget) {
    let best_match = outline
        .arrangement
        .matches
        .as_ref()
        .map(|matches| matches.best.clone());
    match (target, best_match) {
        (CursorTarget::Kept(_), _) => {}
        (CursorTarget::On(target), _) => {
            let rows = &*sheet.rows;
            let is_target = |row| {
                !rows.is_heading(row) && rows.subject(row).is_some_and(|own| own.is_at(&target))
            };
            outline.reveal(&find_path(rows, is_target).unwrap_or_default());
        }
        (CursorTarget::Start | CursorTarget::BestMatch(_), Some(path)) => outline.reveal(&path),
        // An empty path leaves the cursor on its row, and centres it.
        (CursorTarget::BestMatch(_), None) => outline.reveal(&[]),
        (CursorTarget::Start, None) => {
            outline.apply(if sheet.starts_inside {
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
fn export(view: &View, context: &Context, query: Query) -> Result<String> {
    let arrangement = Arrangement::new(view.report(context)?, query);
    let report = Report::new(&arrangement, usize::MAX);
    let (file, name) = create_export_file(view)?;
    report
        .write(OutputFormat::Csv, file)
        .with_context(|| name.clone())?;
    Ok(format!("wrote {} to {name}", plural(report.len(), "row")))
}

/// Under the first name that is free.
fn create_export_file(view: &View) -> Result<(File, String)> {
    for nth in 1..u32::MAX {
        let name = match nth {
            1 => format!("v8scope-{}.csv", view.name),
            _ => format!("v8scope-{}-{nth}.csv", view.name),
        };
        match File::create_new(&name) {
            Ok(file) => return Ok((file, name)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error).context(name),
        }
    }
    bail!("no name is free")
}
