//! A script's text, with a mark wherever something happened.

use std::sync::Arc;

use anyhow::{Context as _, Result};

use crate::base::text::{file_name, utf16_len};
use crate::base::{HashMap, group_in_order};
use crate::table::{Column, Format, Tone};
use crate::v8log::{Location, Scope, SourceText, Spot};
use crate::views::shared::{Table, marks};
use crate::views::subject::{Mark, SourceLine};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "source",
    Screen::Source,
    Need::Scripts,
    build,
    "A script's text with its marks; --id N takes the Nth busiest",
)
.reported_at(Scope::Deps);

/// A longer line is minified code, and is shown in pieces.
const LONGEST_LINE: usize = 240;
/// A piece ends after the first `;`, `{`, `}` or `,` past the least length, and fits 80 columns with the gutter.
const PIECE_BYTES: std::ops::RangeInclusive<usize> = 32..=56;

struct Piece {
    start: Spot,
    end_column: u32,
    bytes: std::ops::Range<usize>,
    marks: Vec<Mark>,
}

fn build(context: &Context) -> Result<Sheet> {
    let script = match &context.focus {
        Some(Subject::Place(location)) => location.script.as_deref().map(str::to_owned),
        _ => {
            let rank = context
                .settings
                .id
                .filter(|_| !context.is_screen)
                .map_or(0, |rank| (rank as usize).wrapping_sub(1));
            let (scripts, hidden) = super::scripts::ranked(context)?;
            if scripts.is_empty() {
                return Ok(
                    Sheet::of(table(Arc::default(), String::new(), Vec::new())).hiding(hidden)
                );
            }
            scripts.into_iter().nth(rank).map(|script| script.name)
        }
    };
    let script = script.context("there is no such script")?;
    let text = context
        .log()
        .source(&script)
        .with_context(|| script.clone())?;
    let by_line = group_in_order(
        marks::in_script(context, &script)?
            .into_iter()
            .map(|(spot, mark)| (spot.line, mark)),
    );
    let mut by_line: HashMap<_, _> = by_line.into_iter().collect();
    let pieces = (1..=text.line_count())
        .flat_map(|line| {
            pieces(
                line,
                text.line(line).unwrap_or_default(),
                by_line.remove(&line).unwrap_or_default(),
            )
        })
        .collect();
    let note = format!(
        "{}{}",
        file_name(&script),
        if text.is_from_disk {
            " (from disk, so perhaps edited since)"
        } else {
            ""
        }
    );
    Ok(Sheet {
        prefers_rows: true,
        ..Sheet::of(table(text, script, pieces)).noting(note)
    })
}

fn table(
    text: Arc<SourceText>,
    script: String,
    pieces: Vec<Piece>,
) -> Table<Arc<SourceText>, Piece> {
    Table::new(text, pieces)
        .column(
            Column::plain("at").titled("").screen_only(),
            |_, piece| match piece.start {
                Spot { line, column: 1 } => line.into(),
                Spot { line, column } => format!("{line}:{column}").into(),
            },
        )
        .column(Column::plain("line").reports_only(), |_, piece| {
            piece.start.line.into()
        })
        .column(Column::plain("column").data_only(), |_, piece| {
            piece.start.column.into()
        })
        .column(
            Column::new("marks", Format::Drawing).titled("").toned(),
            |_, piece| {
                let mut symbols: Vec<_> = piece.marks.iter().map(|mark| mark.symbol).collect();
                symbols.dedup();
                format!("{:3}", String::from_iter(symbols)).into()
            },
        )
        .column(Column::text("text").titled("").flexible(), |text, piece| {
            text.line(piece.start.line).unwrap_or_default()[piece.bytes.clone()]
                .replace('\t', "  ")
                .into()
        })
        .toned(|_, piece| piece.marks.first().map_or(Tone::Plain, |mark| mark.tone))
        .marked(|_, piece| !piece.marks.is_empty())
        .about(move |_, piece| {
            let location = Location {
                script: Some(script.clone().into()),
                spot: Some(piece.start),
            };
            Some(Subject::Line(Arc::new(SourceLine {
                location,
                end_column: piece.end_column,
                marks: piece.marks.clone(),
            })))
        })
}

fn pieces(line: u32, text: &str, marks: Vec<Mark>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut start, mut column) = (0, 1);
    while start < text.len() || pieces.is_empty() {
        let rest = &text[start..];
        let is_end = |&(at, c): &(usize, char)| {
            at >= *PIECE_BYTES.end() || at >= *PIECE_BYTES.start() && ";{},".contains(c)
        };
        let len = rest
            .char_indices()
            .find(is_end)
            .filter(|_| text.len() > LONGEST_LINE)
            .map_or(rest.len(), |(at, c)| at + c.len_utf8());
        let end_column = if len == rest.len() {
            u32::MAX
        } else {
            column + utf16_len(&rest[..len]) as u32
        };
        pieces.push(Piece {
            start: Spot { line, column },
            end_column,
            bytes: start..start + len,
            marks: Vec::new(),
        });
        (start, column) = (start + len, end_column);
    }
    for mark in marks {
        let place = pieces
            .partition_point(|piece| piece.end_column <= mark.column)
            .min(pieces.len() - 1);
        pieces[place].marks.push(mark);
    }
    pieces
}
