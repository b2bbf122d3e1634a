//! What the detail pane says about a row, and the kinds of line that it is made of.

use super::Sheet;
use crate::base::text::{printable, shorten, utf16_slice, width};
use crate::source::Location;
use crate::table::Tone;

/// A longer line of source is minified, and only the neighbourhood of its column is shown.
const LONGEST_CODE_LINE: usize = 160;
const EXCERPT_CHARACTERS: usize = 80;
const CHARACTERS_BEFORE_COLUMN: usize = 24;
const LINES_AROUND: u32 = 2;
/// A name can be megabytes long, and the pane lays its text out on every frame.
const LONGEST_SPAN: usize = 1500;
const WIDEST_GRID_COLUMN: usize = 28;
const GRID_GAP: usize = 2;

#[derive(Default)]
pub struct Detail {
    pub title: String,
    /// Most important first: a small screen only has room for a few.
    pub lines: Vec<DetailLine>,
    /// How many of the lines matter more than the related table.
    pub essential_lines: usize,
    /// The row's parent chain, if its table does not show that.
    pub crumbs: Vec<String>,
    /// The row's place on the timeline.
    pub time: Option<u64>,

    /// A second table that can be walked. Its first note is its title.
    pub related: Option<Sheet>,
}

pub type Span = (String, Tone);

#[derive(Default)]
pub struct DetailLine {
    pub spans: Vec<Span>,
    /// Prose wraps; code and columns are cut.
    pub wraps: bool,
}

impl Detail {
    pub(super) fn wrapped(&mut self, spans: Vec<Span>) {
        self.lines.push(DetailLine { spans, wraps: true });
    }

    pub(super) fn say(&mut self, text: impl Into<String>, tone: Tone) {
        self.wrapped(vec![(text.into(), tone)]);
    }

    pub(super) fn labelled(&mut self, label: &str, text: impl Into<String>) {
        self.wrapped(vec![
            (format!("{label} "), Tone::Strong),
            (text.into(), Tone::Plain),
        ]);
    }

    /// Short facts on one line. Empty ones are left out.
    pub(super) fn facts(&mut self, facts: impl IntoIterator<Item = String>) {
        let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
        self.say(facts.join(" · "), Tone::Dim);
    }

    /// What has been said so far comes before it on a small screen.
    pub(super) fn relate(&mut self, related: Option<Sheet>) {
        self.essential_lines = self.lines.len();
        self.related = related;
    }

    pub(super) fn blank(&mut self) {
        self.lines.push(DetailLine::default());
    }

    /// Rows of cells, lined up in columns.
    pub(super) fn grid<const COLUMNS: usize>(
        &mut self,
        rows: impl IntoIterator<Item = [Span; COLUMNS]>,
    ) {
        let mut rows: Vec<_> = rows.into_iter().collect();
        let cells = |(text, _): &Span| width(&printable(text));
        for column in 0..COLUMNS - 1 {
            let widest = rows
                .iter()
                .map(|row| cells(&row[column]))
                .max()
                .unwrap_or(0)
                .min(WIDEST_GRID_COLUMN);
            for row in &mut rows {
                let padding = widest.saturating_sub(cells(&row[column])) + GRID_GAP;
                row[column].0 += &" ".repeat(padding);
            }
        }
        self.lines.extend(rows.into_iter().map(|row| DetailLine {
            spans: row.into(),
            wraps: false,
        }));
    }

    /// The place and its line of source. Nothing, if the place is unknown.
    pub(super) fn code(&mut self, location: &Location) {
        self.code_between("", location, "");
    }

    pub(super) fn code_between(&mut self, before: &str, location: &Location, after: &str) {
        let (Some(script), Some(line)) = (&location.script, location.line()) else {
            return;
        };
        let code = match script.text() {
            Ok(text) => (
                excerpt(text.line(line).unwrap_or_default(), location),
                Tone::Strong,
            ),
            Err(error) => (error.to_string(), Tone::Dim),
        };
        let mut spans = vec![
            (before.to_owned(), Tone::Dim),
            (location.short() + "  ", Tone::Link),
            code,
            (after.to_owned(), Tone::Dim),
        ];
        spans.retain(|(text, _)| !text.is_empty());
        self.wrapped(spans);
    }

    /// The line of source with its neighbours.
    pub(super) fn code_in_context(&mut self, location: &Location) {
        let text = location
            .script
            .as_ref()
            .and_then(|script| script.text().ok());
        let (Some(text), Some(own_line)) = (text, location.line()) else {
            return self.code(location);
        };
        for number in own_line.saturating_sub(LINES_AROUND)..=own_line.saturating_add(LINES_AROUND)
        {
            let Some(line) = text.line(number) else {
                continue;
            };
            let (mark, tone) = if number == own_line {
                ("›", Tone::Strong)
            } else {
                (" ", Tone::Dim)
            };
            let code = if line.len() > LONGEST_CODE_LINE {
                excerpt(line, location)
            } else {
                line.replace('\t', "  ")
            };
            let spans = vec![(format!("{mark}{number:>5}  "), Tone::Link), (code, tone)];
            self.lines.push(DetailLine {
                spans,
                wraps: false,
            });
        }
    }

    pub(super) fn shorten(&mut self) {
        let spans = self
            .lines
            .iter_mut()
            .flat_map(|line| &mut line.spans)
            .map(|(text, _)| text);
        for text in spans.chain(&mut self.crumbs).chain([&mut self.title]) {
            shorten(text, LONGEST_SPAN);
        }
    }
}

fn excerpt(line: &str, location: &Location) -> String {
    if line.len() <= LONGEST_CODE_LINE {
        return line.trim().replace('\t', " ");
    }
    // Columns count UTF-16 units.
    let column = location.column().unwrap_or(1) as usize;
    let skipped = column.saturating_sub(CHARACTERS_BEFORE_COLUMN + 1);
    let code = utf16_slice(line, skipped, EXCERPT_CHARACTERS);
    let start = if skipped > 0 { "…" } else { "" };
    format!("{start}{}…", code.trim())
}
