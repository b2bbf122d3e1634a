//! The help: first the keys and the words of the pane at hand, then all other keys.

use ratatui::layout::Size;

use super::pen::{BORDER_CELLS, Canvas, spans_width};
use super::scrollbar;
use super::wrap::wrap;
use crate::base::text::width;
use crate::table::Tone;
use crate::tui::app::{App, Popup};
use crate::tui::keymap::{Action, BINDINGS, Binding, LIVE_BINDINGS};
use crate::views::detail::Span;

/// Two columns and the border fill a screen of 80.
const COLUMN_CELLS: usize = 39;
const MOST_COLUMNS: usize = 3;
/// Fits `Backspace`.
const KEYS_CELLS: usize = 9;
/// Lines up the meanings of the words.
const WORD_CELLS: usize = 14;

const WORDS_OF_TREES: &[(&str, &str)] = &[
    ("▸ ▾", "a closed row; an open one"),
    ("↳", "the only child of the row above"),
    ("↻", "a cycle: the same thing as one of its parents"),
    (
        "▼ ▲ ±▼",
        "sorted falling; rising; by the size of the change, whatever its sign",
    ),
];
const WORDS_OF_FLAME_GRAPH: &[(&str, &str)] = &[
    (
        "flame graph",
        "each frame is as wide as its share, and stands below its caller",
    ),
    ("j k", "to the heaviest child; to the parent"),
    ("h l", "sideways"),
    ("J K", "scroll"),
];

struct HelpText {
    columns: usize,
    lines: Vec<Vec<Span>>,
}

/// Also brings the scroll back within the text, since only drawing knows how much of that fits.
pub fn draw(canvas: &mut Canvas, app: &mut App) {
    let room = usize::from(canvas.buffer.area.width.saturating_sub(BORDER_CELLS));
    let text = HelpText::of(app, (room / COLUMN_CELLS).clamp(1, MOST_COLUMNS));
    let size = Size::new(text.cells() as u16, text.lines.len() as u16);
    let area = canvas.popup_box(" Help: j k scroll, any other key closes ", size);
    let Some(Popup::Help { scroll }) = &mut app.popup else {
        return;
    };
    *scroll = text
        .lines
        .len()
        .saturating_sub(area.height.into())
        .min(*scroll);
    let mut rest = area;
    for line in &text.lines[*scroll..] {
        canvas.next_row(&mut rest).spans(line);
    }
    scrollbar::draw(canvas, area, *scroll, text.lines.len());
}

impl HelpText {
    fn of(app: &App, columns: usize) -> Self {
        let mut text = Self {
            columns,
            lines: Vec::new(),
        };
        let live_bindings = if app.live.is_some() {
            LIVE_BINDINGS
        } else {
            &[]
        };
        let is_of_this_pane = |binding: &&Binding| {
            let action = binding.first_action();
            binding.hint.is_some() && action != Action::Help && app.is_useful(action)
        };
        let (here, others): (Vec<_>, Vec<_>) = BINDINGS.iter().partition(is_of_this_pane);
        if !app.is_live_in_front() {
            text.heading(app.page.view.title, app.page.view.about);
        }
        text.keys(&[live_bindings.iter().collect(), here].concat());
        if !app.is_live_in_front() {
            text.heading("Words", "");
            if app.flame().is_some() {
                text.words(WORDS_OF_FLAME_GRAPH);
            }
            text.words(app.page.screen().words);
            text.words(WORDS_OF_TREES);
        }
        text.heading("Other keys", "");
        text.keys(&others);
        text
    }

    fn cells(&self) -> usize {
        self.columns * COLUMN_CELLS
    }

    fn heading(&mut self, title: &str, about: &str) {
        if !self.lines.is_empty() {
            self.lines.push(Vec::new());
        }
        let spans = [
            (format!(" {title}  "), Tone::Focus),
            (about.to_owned(), Tone::Plain),
        ];
        self.lines.extend(wrap(&spans, self.cells() - 1));
    }

    /// The bindings run down the first column, then down the next.
    fn keys(&mut self, bindings: &[&Binding]) {
        let rows = bindings.len().div_ceil(self.columns);
        for row in 0..rows {
            let mut line = Vec::new();
            for (column, binding) in bindings.iter().skip(row).step_by(rows).enumerate() {
                let gap = (column * COLUMN_CELLS).saturating_sub(spans_width(&line));
                let keys = padded(&binding.key_names().join(" "), KEYS_CELLS);
                line.push((format!("{:gap$} {keys} ", ""), Tone::Strong));
                line.push((binding.help.to_owned(), Tone::Plain));
            }
            self.lines.push(line);
        }
    }

    fn words(&mut self, words: &[(&str, &str)]) {
        // A margin on each side, and a space after the word.
        let room = self.cells() - WORD_CELLS - 3;
        for &(word, meaning) in words {
            let mut lead = word;
            for mut line in wrap(&[(meaning.to_owned(), Tone::Plain)], room) {
                line.insert(0, (format!(" {} ", padded(lead, WORD_CELLS)), Tone::Strong));
                self.lines.push(line);
                lead = "";
            }
        }
    }
}

fn padded(text: &str, cells: usize) -> String {
    format!("{text}{}", " ".repeat(cells.saturating_sub(width(text))))
}
