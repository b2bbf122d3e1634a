//! A script's text, with its marks in the gutter.

use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::colours::{SyntaxColours, without_tabs};
use super::heat::Heat;
use super::{marks, scripts};
use crate::base::text::file_name;
use crate::base::{HashMap, Owned, group_in_order};
use crate::findings::LEAST_NOTABLE_SHARE;
use crate::load::Data;
use crate::source::{Location, Piece, Scope, Script, SourceText};
use crate::table::{Cell, Column, Notation, Tone};
use crate::views::subject::{Mark, SourceLine};
use crate::views::{Context, Sheet, Subject, Table, View};

pub static SOURCE: View = View::new(
    "source",
    Data::Scripts,
    build,
    "A script's text with its marks; --id N takes the Nth busiest",
)
.reported_at(Scope::Deps);

struct MarkedPiece {
    piece: Piece,
    marks: Vec<Mark>,
    /// The line's share of all ticks, on its first piece.
    heat: Option<f64>,
}

fn build(context: &Context) -> Result<Sheet> {
    if let Some(Subject::Place(place)) = &context.focus {
        let script = place
            .id
            .script
            .as_ref()
            .context("there is no such script")?;
        return sheet_of(context, with_recorded_text(context, script));
    }
    let (scripts, hidden) = scripts::ranked(context)?;
    if scripts.is_empty() {
        return Ok(Sheet::of(table(context, None, Arc::default(), Vec::new())).hiding(hidden));
    }
    let rank = if context.is_screen {
        1
    } else {
        context.settings.id.unwrap_or(1)
    };
    let ranked = (rank as usize)
        .checked_sub(1)
        .and_then(|index| scripts.get(index));
    let (script, _) = ranked.context("there is no such script")?;
    sheet_of(context, script)
}

/// A snapshot only names its scripts, but the log whose marks are shown may hold their text.
fn with_recorded_text<'a>(context: &'a Context, script: &'a Script) -> &'a Script {
    if script.has_recorded_text() {
        return script;
    }
    context.log().scripts.equal_to(script).unwrap_or(script)
}

fn sheet_of(context: &Context, script: &Script) -> Result<Sheet> {
    let text = script.text().with_context(|| script.name().to_owned())?;
    let marks = marks::in_script(context, script)?
        .into_iter()
        .map(|mark| (mark.location.line(), mark));
    let mut marks_by_line: HashMap<_, _> = group_in_order(marks).into_iter().collect();
    let heat = Heat::of(context)?;
    let is_edited = heat.is_edited(script);
    let mut rows = Vec::new();
    for line in context.cancellation.watch(1..=text.line_count()) {
        let marks = marks_by_line.remove(&Some(line)).unwrap_or_default();
        let mut pieces = share_out(marks, text.pieces(line));
        if !is_edited {
            pieces[0].heat = heat.of_line(script, line);
        }
        rows.extend(pieces);
    }
    let doubt = if is_edited {
        " (not the text that ran, so its lines have no ticks)"
    } else if text.is_from_disk {
        " (from disk, so perhaps edited since)"
    } else if script.doubt().is_some() {
        " (as it ran, which is not as the file has it)"
    } else {
        ""
    };
    let sheet = Sheet {
        has_marks: true,
        ..Sheet::of(table(context, Some(script.clone()), text, rows))
    };
    Ok(sheet
        .preferring_rows()
        .noting(format!("{}{doubt}", file_name(script.name()))))
}

/// Gives each mark of a line to the piece that holds its column.
fn share_out(marks: Vec<Mark>, pieces: Vec<Piece>) -> Vec<MarkedPiece> {
    let mut rows: Vec<_> = pieces
        .into_iter()
        .map(|piece| MarkedPiece {
            piece,
            marks: Vec::new(),
            heat: None,
        })
        .collect();
    for mark in marks {
        let column = mark.location.column().unwrap_or(1);
        let index =
            rows.partition_point(|row| row.piece.end_column.is_some_and(|end| end <= column));
        rows[index].marks.push(mark);
    }
    rows
}

fn table(
    context: &Context,
    script: Option<Script>,
    text: Arc<SourceText>,
    rows: Vec<MarkedPiece>,
) -> Table<Arc<SourceText>, MarkedPiece> {
    let file = context.file.clone();
    let heat = Column::percent("tick_share").titled("");
    let is_hot = rows.iter().any(|row| row.heat.is_some());
    let colours = if context.is_screen {
        SyntaxColours::of(text.whole())
    } else {
        SyntaxColours::default()
    };
    Table::new(text, rows)
        .column(Column::plain("at").titled("").screen_only(), |_, row| {
            gutter(&row.piece)
        })
        .column(Column::plain("line").reports_only(), |_, row| {
            row.piece.line.into()
        })
        .column(Column::plain("column").data_only(), |_, row| {
            row.piece.column.into()
        })
        .column(if is_hot { heat } else { heat.data_only() }, |_, row| {
            row.heat.into()
        })
        .column(
            Column::new("marks", Notation::Drawing).titled("").toned(),
            |_, row| symbols(&row.marks).into(),
        )
        .column(
            Column::text("text").titled("").flexible().code(),
            |text, row| without_tabs(text.piece(&row.piece)).into(),
        )
        .coloured(move |text, row| colours.spans(text, &row.piece))
        .toned(|_, row| row.marks.first().map_or(Tone::Plain, |mark| mark.tone))
        .marked(|_, row| !row.marks.is_empty() || row.heat >= Some(LEAST_NOTABLE_SHARE))
        .about(move |_, MarkedPiece { piece, marks, .. }| {
            let start = Location::new(script.clone(), piece.line.into(), piece.column.into());
            Some(Subject::Line(Arc::new(SourceLine {
                start: Owned::new(&file, start),
                end_column: piece.end_column,
                marks: marks.clone(),
            })))
        })
}

fn gutter(piece: &Piece) -> Cell<'static> {
    if piece.column == 1 {
        piece.line.into()
    } else {
        format!("{}:{}", piece.line, piece.column).into()
    }
}

fn symbols(marks: &[Mark]) -> String {
    let mut symbols: Vec<_> = marks.iter().map(|mark| mark.symbol).collect();
    symbols.dedup();
    format!("{:3}", String::from_iter(symbols))
}
