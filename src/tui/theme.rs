//! Colours and glyphs: the terminal's own background and 16 colours, or none, and Unicode or plain ASCII.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::table::{Hue, Tone};

/// The terminal's background, which reverse video writes in, can be read on each of these, be it dark or light.
const FRAME_COLOURS: [Color; 3] = [Color::Green, Color::LightBlue, Color::Magenta];

/// Each glyph that the explorer draws, and what replaces it in ASCII.
#[rustfmt::skip]
const ASCII_GLYPHS: &[(char, char)] = &[
    // Lines and boxes
    ('─', '-'), ('━', '='), ('│', '|'), ('▏', '|'), ('┬', '+'), ('┴', '+'), ('├', '+'), ('┃', '#'), ('┊', ':'), ('┌', '+'), ('┐', '+'), ('└', '+'), ('┘', '+'),
    // Folds and marks
    ('▸', '+'), ('▾', '-'), ('↳', '`'), ('↻', '@'), ('▲', '^'), ('▼', 'v'), ('◆', '*'),
    // Arrows
    ('›', '>'), ('→', '>'), ('←', '<'), ('↓', 'v'), ('↑', '^'),
    // Text
    ('…', '~'), ('·', '.'), ('×', 'x'), ('Δ', 'd'), ('µ', 'u'), ('±', '~'),
    
    // Bars
    ('■', '#'), ('▁', '_'), ('▂', '.'), ('▃', ','), ('▄', '-'), ('▅', '='), ('▆', '+'), ('▇', '*'),
    // Fills
    ('█', '#'), ('▓', '%'), ('▒', 'o'), ('░', ':'), ('▚', '/'), ('╳', 'x'), ('▞', '\\'),
];

#[derive(Clone, Copy)]
pub struct Theme {
    pub has_colour: bool,
    pub is_ascii: bool,
}

impl Theme {
    pub fn from_environment(is_ascii: bool) -> Self {
        Self {
            has_colour: non_empty_variable("NO_COLOR").is_none(),
            is_ascii: is_ascii || !is_locale_utf8(),
        }
    }

    pub fn style(self, tone: Tone) -> Style {
        let plain = Style::new();
        match tone {
            Tone::Dim => plain.dim(),
            Tone::Strong => plain.bold(),
            Tone::Bad | Tone::Focus if !self.has_colour => plain.bold(),
            _ if !self.has_colour => plain,
            Tone::Plain => plain,
            // Yellow and cyan are hard to read on white, and plain blue on black.
            Tone::Link | Tone::Keyword => plain.fg(Color::LightBlue),
            Tone::Focus => plain.fg(Color::LightBlue).bold(),
            Tone::Bad => plain.fg(Color::Red),
            Tone::Warning => plain.fg(Color::Magenta),
            Tone::Good | Tone::Literal => plain.fg(Color::Green),
            Tone::Series(hue) => plain.fg(colour_of(hue)),
        }
    }

    /// For a frame of a flame graph. The colour only tells names apart, and the cursor's frame stays the brightest.
    pub fn frame_fill(self, name_hash: u64) -> Style {
        let filled = Style::new().reversed();
        if self.has_colour {
            filled.fg(FRAME_COLOURS[(name_hash % FRAME_COLOURS.len() as u64) as usize])
        } else {
            filled.dim()
        }
    }

    /// What tells the parts of a stack apart without colour.
    pub fn series_fill(self, hue: Hue) -> &'static str {
        match hue {
            _ if self.has_colour => "█",
            Hue::Blue => "█",
            Hue::Magenta => "▓",
            Hue::Cyan => "▒",
            Hue::Green => "▚",
            Hue::Yellow => "╳",
            Hue::Red => "▞",
            Hue::Grey => "░",
        }
    }

    /// The last step of a frame, so that nothing else has to know about ASCII.
    pub fn finish(self, buffer: &mut Buffer) {
        if !self.is_ascii {
            return;
        }
        for cell in &mut buffer.content {
            if !cell.symbol().is_ascii() {
                cell.set_char(ascii_for(cell.symbol()));
            }
        }
    }
}

fn ascii_for(symbol: &str) -> char {
    ASCII_GLYPHS
        .iter()
        .find(|&&(glyph, _)| symbol.starts_with(glyph))
        .map_or('?', |&(_, ascii)| ascii)
}

fn is_locale_utf8() -> bool {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .find_map(non_empty_variable);
    // With no locale set at all, as in many containers, the terminal is still nearly always UTF-8.
    locale.is_none_or(|locale| locale.to_lowercase().replace('-', "").contains("utf8"))
}

fn non_empty_variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn colour_of(hue: Hue) -> Color {
    match hue {
        Hue::Blue => Color::Blue,
        Hue::Magenta => Color::Magenta,
        Hue::Cyan => Color::Cyan,
        Hue::Green => Color::Green,
        Hue::Yellow => Color::Yellow,
        Hue::Red => Color::Red,
        Hue::Grey => Color::DarkGray,
    }
}
