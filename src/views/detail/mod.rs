//! What the detail pane says about a row. It may read files, so it is worked out on a worker.

mod code;
mod finding;
mod heap;
mod map;
mod site;
mod types;

use anyhow::Result;

use super::{Context, Sheet, Subject};
use crate::base::text::{printable, shorten, width};
use crate::table::Tone;
use crate::v8log::{Location, Log};

/// The most of a line of source that is shown around its column.
const CODE_CHARACTERS: usize = 160;
const CHARACTERS_BEFORE_COLUMN: usize = 24;
const LONGEST_SPAN: usize = 1500;

#[derive(Default)]
pub struct Detail {
    pub title: String,
    /// Most important first: a small screen only has room for a few.
    pub lines: Vec<Line>,
    /// How many of the lines matter more than the related table.
    pub essential_lines: usize,
    /// The row's parent chain, if its table does not show that.
    pub crumbs: Vec<String>,
    /// The row's place on the timeline.
    pub time: Option<u64>,
    /// The row's own size at each collection.
    pub history: Vec<Option<u64>>,
    /// A second table that can be walked. Its first note is its title.
    pub related: Option<Sheet>,
}

pub type Span = (String, Tone);

#[derive(Default)]
pub struct Line {
    pub spans: Vec<Span>,
    /// Prose wraps; code and columns are cut.
    pub wraps: bool,
}

pub fn describe(context: &Context, subject: &Subject) -> Detail {
    let mut detail = Detail::default();
    if let Err(error) = fill(&mut detail, context, subject) {
        detail.say(format!("{error:#}"), Tone::Bad);
    }
    // A name can be megabytes long, and the pane lays its text out on every frame.
    let spans = detail
        .lines
        .iter_mut()
        .flat_map(|line| &mut line.spans)
        .map(|(text, _)| text);
    spans
        .chain(&mut detail.crumbs)
        .chain([&mut detail.title])
        .for_each(|text| shorten(text, LONGEST_SPAN));
    detail
}

fn fill(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Note(note) => {
            detail.title.clone_from(&note.title);
            note.text
                .lines()
                .for_each(|line| detail.say(line, Tone::Plain));
        }
        Subject::Finding(reference) => finding::describe(detail, context, *reference),
        Subject::Map(id) => map::describe(detail, context, *id)?,
        Subject::Maps(set) => map::describe_set(detail, context, set),
        Subject::Site(id) => site::describe(detail, context, *id)?,
        Subject::Deopt(index) => code::describe_deopt(detail, context.log(), *index),
        Subject::Function(id) => code::describe_function(detail, context.log(), *id),
        Subject::Place(location) => code::describe_place(detail, context.log(), location),
        Subject::Line(line) => code::describe_line(detail, context, line),
        Subject::Collection(index) => types::describe_collection(detail, context, *index),
        Subject::Types(set) => types::describe(detail, context, set),
        Subject::Class(class) => heap::describe_class(detail, context.heap(), *class),
        Subject::Node(node) => heap::describe_node(detail, context, *node),
        Subject::Nodes(set) => heap::describe_set(detail, context.heap(), set),
    }
    Ok(())
}

impl Detail {
    fn say(&mut self, text: impl Into<String>, tone: Tone) {
        self.lines.push(Line {
            spans: vec![(text.into(), tone)],
            wraps: true,
        });
    }

    fn labelled(&mut self, label: &str, text: impl Into<String>) {
        self.lines.push(Line {
            spans: vec![
                (format!("{label} "), Tone::Strong),
                (text.into(), Tone::Plain),
            ],
            wraps: true,
        });
    }

    fn facts(&mut self, facts: impl IntoIterator<Item = Option<String>>) {
        self.say(
            facts.into_iter().flatten().collect::<Vec<_>>().join(" · "),
            Tone::Dim,
        );
    }

    /// What has been said so far comes before it on a small screen.
    fn relate(&mut self, related: Option<Sheet>) {
        (self.essential_lines, self.related) = (self.lines.len(), related);
    }

    fn blank(&mut self) {
        self.lines.push(Line::default());
    }

    /// Rows of cells, lined up in columns.
    fn grid<const COLUMNS: usize>(&mut self, rows: impl IntoIterator<Item = [Span; COLUMNS]>) {
        const WIDEST: usize = 28;
        let rows: Vec<_> = rows.into_iter().collect();
        let cells = |span: &Span| width(&printable(&span.0));
        let widths: [_; COLUMNS] = std::array::from_fn(|column| {
            rows.iter()
                .map(|row| cells(&row[column]))
                .max()
                .unwrap_or(0)
                .min(WIDEST)
        });
        for row in rows {
            let padding = |column: usize, span: &Span| {
                if column + 1 == COLUMNS {
                    0
                } else {
                    widths[column].saturating_sub(cells(span)) + 2
                }
            };
            let padded = row.into_iter().enumerate().map(|(column, span)| {
                (span.0.clone() + &" ".repeat(padding(column, &span)), span.1)
            });
            self.lines.push(Line {
                spans: padded.collect(),
                wraps: false,
            });
        }
    }

    /// The place and its line of source.
    fn code(&mut self, log: &Log, location: &Location) {
        let Some((script, spot)) = location.script.as_ref().zip(location.spot) else {
            return;
        };
        let text = match log.source(script) {
            Ok(source) => (
                excerpt(source.line(spot.line).unwrap_or_default(), spot.column),
                Tone::Strong,
            ),
            Err(error) => (error.to_string(), Tone::Dim),
        };
        self.lines.push(Line {
            spans: vec![(location.short() + "  ", Tone::Link), text],
            wraps: true,
        });
    }
}

/// A minified line is cut down to the neighbourhood of the column.
fn excerpt(line: &str, column: u32) -> String {
    if line.len() <= CODE_CHARACTERS {
        return line.trim().replace('\t', " ");
    }
    let skipped = (column as usize).saturating_sub(CHARACTERS_BEFORE_COLUMN + 1);
    let units: Vec<_> = line
        .encode_utf16()
        .skip(skipped)
        .take(CODE_CHARACTERS / 2)
        .collect();
    format!(
        "{}{}…",
        if skipped > 0 { "…" } else { "" },
        String::from_utf16_lossy(&units).trim()
    )
}
