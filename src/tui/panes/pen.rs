//! The one way by which text reaches the screen: escaped, and cut to its place.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect, Size};
use ratatui::style::Style;
use ratatui::widgets::{Block, Clear, Widget};

use super::wrap::wrap;
use crate::base::text::{clip, head, printable, width};
use crate::table::Tone;
use crate::tui::layout::take_top;
use crate::tui::theme::Theme;
use crate::views::detail::Span;

/// With less room, a rule's remark would be cut beyond reading.
const NARROWEST_REMARK: usize = 16;
/// A dash and a space on each side of a remark.
const REMARK_MARGINS: usize = 4;
/// Lines a notice up with the text of a table's rows.
const NOTICE_INDENT: u16 = 2;
/// A shorter pane cannot spare a blank row above and below a notice.
const SHORTEST_PADDED_NOTICE: u16 = 5;

/// Around a popup, one on each side.
pub const BORDER_CELLS: u16 = 2;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
    /// Where text is being typed.
    pub cursor: Option<Position>,
}

/// Writes along one row, from left to right. `x` never passes `end`.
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
        let end = if area.is_empty() {
            area.x
        } else {
            area.right()
        };
        Pen {
            buffer: self.buffer,
            theme: self.theme,
            x: area.x,
            y: area.y,
            end,
        }
    }

    /// Cuts the top row off the area, and returns a pen for it.
    pub fn next_row(&mut self, area: &mut Rect) -> Pen<'_> {
        self.pen(take_top(area, 1))
    }

    /// A line across the top of the area with a title, and a remark at its right end. Returns the rest of the area.
    pub fn rule(&mut self, area: Rect, title: &[Span], remark: &str) -> Rect {
        self.pane_rule(area, title, remark, false)
    }

    /// The same, but heavy and in colour for the pane that has the keys.
    pub fn pane_rule(
        &mut self,
        mut area: Rect,
        title: &[Span],
        remark: &str,
        is_focused: bool,
    ) -> Rect {
        let (dash, tone) = if is_focused {
            ("━", Tone::Focus)
        } else {
            ("─", Tone::Dim)
        };
        let mut pen = self.next_row(&mut area);
        pen.write(dash, tone);
        if !is_blank(title) {
            pen.write(" ", Tone::Plain);
            pen.spans(title);
            pen.write(" ", Tone::Plain);
        }
        let least_room = NARROWEST_REMARK.min(width(remark)) + REMARK_MARGINS;
        let shows_remark = !remark.is_empty() && pen.room() >= least_room;
        let ending = if shows_remark {
            format!(
                " {} ",
                clip(&printable(remark), pen.room() - REMARK_MARGINS)
            )
        } else {
            String::new()
        };
        let dashes = pen.room().saturating_sub(width(&ending) + 1);
        pen.write(&dash.repeat(dashes), tone);
        pen.write(&ending, Tone::Dim);
        pen.write(dash, tone);
        area
    }

    /// Clears a box in the middle of the screen, and returns its inside.
    pub fn popup_box(&mut self, title: &str, wanted_inside: Size) -> Rect {
        let screen = self.buffer.area;
        let width = screen
            .width
            .min(wanted_inside.width.saturating_add(BORDER_CELLS));
        let height = screen
            .height
            .min(wanted_inside.height.saturating_add(BORDER_CELLS));
        let area = Rect {
            x: (screen.width - width) / 2,
            y: (screen.height - height) / 2,
            width,
            height,
        };
        let block = Block::bordered().title(title);
        let inside = block.inner(area);
        Clear.render(area, self.buffer);
        block.render(area, self.buffer);
        inside
    }

    /// A message in place of a pane's content.
    pub fn notice(&mut self, area: Rect, text: &str, tone: Tone) {
        let margin = if area.height >= SHORTEST_PADDED_NOTICE {
            Margin::new(NOTICE_INDENT, 1)
        } else {
            Margin::new(NOTICE_INDENT, 0)
        };
        let mut area = area.inner(margin);
        // A message can quote a very long line, so no more is wrapped than the area has cells.
        let text = head(text, area.area() as usize).to_owned();
        for line in wrap(&[(text, tone)], area.width.into()) {
            self.next_row(&mut area).spans(&line);
        }
    }
}

impl Pen<'_> {
    /// The cells that are left in the row.
    pub fn room(&self) -> usize {
        (self.end - self.x).into()
    }

    pub fn write(&mut self, text: &str, tone: Tone) {
        self.write_styled(text, self.theme.style(tone));
    }

    pub fn write_styled(&mut self, text: &str, style: Style) {
        let room = self.room();
        if room == 0 {
            return;
        }
        let text = printable(text);
        let text = clip(&text, room);
        let (text_end, _) = self.buffer.set_stringn(self.x, self.y, text, room, style);
        self.x = text_end;
    }

    pub fn spans(&mut self, spans: &[Span]) {
        for (text, tone) in spans {
            self.write(text, *tone);
        }
    }

    /// Adds a style to a cell, if the pen has passed it.
    pub fn restyle(&mut self, x: u16, style: Style) {
        if x < self.x {
            self.buffer.set_style(Rect::new(x, self.y, 1, 1), style);
        }
    }

    pub fn retone(&mut self, x: u16, tone: Tone) {
        self.restyle(x, self.theme.style(tone));
    }

    pub fn skip(&mut self, cells: usize) {
        self.x += cells.min(self.room()) as u16;
    }

    /// Moves to `cells` cells after `start`, unless the pen is already further.
    pub fn skip_to(&mut self, start: u16, cells: usize) {
        let written = usize::from(self.x - start);
        self.skip(cells.saturating_sub(written));
    }

    pub fn write_at_end(&mut self, text: &str, tone: Tone) {
        self.skip(self.room().saturating_sub(width(&printable(text))));
        self.write(text, tone);
    }
}

pub fn spans_width(spans: &[Span]) -> usize {
    spans.iter().map(|(text, _)| width(&printable(text))).sum()
}

pub fn is_blank(spans: &[Span]) -> bool {
    spans.iter().all(|(text, _)| text.is_empty())
}

pub fn title_tone(is_focused: bool) -> Tone {
    if is_focused {
        Tone::Focus
    } else {
        Tone::Strong
    }
}
