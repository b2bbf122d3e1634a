//! The one way by which text reaches the screen: escaped, and cut to its place.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use crate::base::text::{clip, head, printable, width};
use crate::table::Tone;
use crate::tui::layout::take_top;
use crate::tui::theme::Theme;
use crate::views::detail::Span;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
    /// Where text is being typed.
    pub cursor: Option<Position>,
}

/// Writes along one row, from left to right.
pub struct Pen<'a> {
    buffer: &'a mut Buffer,
    theme: Theme,
    pub x: u16,
    y: u16,
    end: u16,
}

impl Canvas<'_> {
    /// For the first row of the area. If it has none, nothing is written.
    pub fn pen(&mut self, area: Rect) -> Pen<'_> {
        let area = area.intersection(self.buffer.area);
        Pen {
            buffer: self.buffer,
            theme: self.theme,
            x: area.x,
            y: area.y,
            end: if area.is_empty() {
                area.x
            } else {
                area.right()
            },
        }
    }

    /// A line across the top of the area with a title, and a remark at its right end. Returns the rest of the area.
    pub fn rule(&mut self, mut area: Rect, title: &[Span], remark: &str) -> Rect {
        let mut pen = self.pen(take_top(&mut area, 1));
        pen.write("─", Tone::Dim);
        if title.iter().any(|(text, _)| !text.is_empty()) {
            pen.write(" ", Tone::Plain);
            pen.spans(title);
            pen.write(" ", Tone::Plain);
        }
        let remark = if remark.is_empty() || pen.room() < 12 {
            String::new()
        } else {
            format!(" {} ─", clip(&printable(remark), pen.room() - 4))
        };
        pen.write(
            &"─".repeat(pen.room().saturating_sub(width(&remark))),
            Tone::Dim,
        );
        pen.write(&remark, Tone::Dim);
        area
    }

    /// A message in place of a pane's content.
    pub fn notice(&mut self, area: Rect, text: &str, tone: Tone) {
        let mut area = area.inner(ratatui::layout::Margin::new(2, u16::from(area.height > 4)));
        for line in wrap(
            &[(head(text, area.area() as usize).to_owned(), tone)],
            area.width.into(),
        ) {
            self.pen(take_top(&mut area, 1)).spans(&line);
        }
    }
}

impl Pen<'_> {
    pub fn room(&self) -> usize {
        (self.end - self.x).into()
    }

    pub fn write(&mut self, text: &str, tone: Tone) {
        self.write_styled(text, self.theme.style(tone));
    }

    pub fn write_styled(&mut self, text: &str, style: Style) {
        if self.room() > 0 {
            self.x = self
                .buffer
                .set_stringn(
                    self.x,
                    self.y,
                    clip(&printable(text), self.room()),
                    self.room(),
                    style,
                )
                .0;
        }
    }

    pub fn spans(&mut self, spans: &[Span]) {
        spans
            .iter()
            .for_each(|(text, tone)| self.write(text, *tone));
    }

    /// Adds a style to a cell that has been written.
    pub fn restyle(&mut self, x: u16, style: Style) {
        self.buffer
            .set_style(Rect::new(x, self.y, (x < self.x).into(), 1), style);
    }

    pub fn skip(&mut self, cells: usize) {
        self.x += cells.min(self.room()) as u16;
    }

    pub fn write_at_end(&mut self, text: &str, tone: Tone) {
        self.skip(self.room().saturating_sub(width(&printable(text))));
        self.write(text, tone);
    }
}

pub fn spans_width(spans: &[Span]) -> usize {
    spans.iter().map(|(text, _)| width(&printable(text))).sum()
}

/// Breaks between words, and inside one only if it is longer than a line.
pub fn wrap(spans: &[Span], cells: usize) -> Vec<Vec<Span>> {
    let (mut lines, mut line, mut used) = (Vec::new(), Vec::new(), 0);
    for (text, tone) in spans.iter().filter(|_| cells > 1) {
        for mut word in printable(text).split_inclusive(' ') {
            while used + width(word.trim_end()) > cells {
                if used == 0 || width(word) > cells {
                    let start = head(word, cells.saturating_sub(used));
                    line.push((start.to_owned(), *tone));
                    // A character wider than the pane is left out.
                    word = if start.is_empty() && used == 0 {
                        ""
                    } else {
                        &word[start.len()..]
                    };
                }
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
            line.push((head(word, cells.saturating_sub(used)).to_owned(), *tone));
            used = cells.min(used + width(word));
        }
    }
    lines.push(line);
    lines
}

/// Draws one column of a chart from the bottom up, `height` eighths of a cell high, with a colour for each part.
pub fn stack(canvas: &mut Canvas, column: Rect, height: u64, parts: &[u64], style: Style) {
    const EIGHTHS: [&str; 7] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇"];
    // A cell has one colour, so whole cells are dealt out as seats are to parties: by the largest quotient.
    let mut cells = vec![0_u64; parts.len()];
    for _ in 0..height.div_ceil(8) {
        let next = (0..parts.len())
            .rev()
            .max_by_key(|&part| parts[part] / (2 * cells[part] + 1));
        next.into_iter().for_each(|part| cells[part] += 1);
    }
    let (series, theme) = (
        cells
            .iter()
            .enumerate()
            .flat_map(|(part, &cells)| std::iter::repeat_n(part, cells as usize)),
        canvas.theme,
    );
    for ((bottom, series), y) in (0..height)
        .step_by(8)
        .zip(series)
        .zip((column.top()..column.bottom()).rev())
    {
        let glyph = EIGHTHS
            .get((height - bottom) as usize - 1)
            .copied()
            .unwrap_or(theme.series_fill(series));
        canvas
            .pen(Rect {
                y,
                height: 1,
                ..column
            })
            .write_styled(glyph, theme.style(Tone::Series(series)).patch(style));
    }
}

/// Anything above nothing gets at least an eighth, so that it shows.
pub fn eighths(value: u64, highest: u64, rows: u16) -> u64 {
    (u128::from(value) * u128::from(rows) * 8).div_ceil(u128::from(highest.max(1))) as u64
}
