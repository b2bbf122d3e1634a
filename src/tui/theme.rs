//! Colours and glyphs: the terminal's own background and 16 colours, or none, and Unicode or plain ASCII.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::table::Tone;

const SERIES: [Color; 6] = [
    Color::Blue,
    Color::Magenta,
    Color::Cyan,
    Color::Green,
    Color::Yellow,
    Color::DarkGray,
];
/// What tells the parts of a stack apart without colour.
const SERIES_FILLS: [&str; 6] = ["█", "▓", "▒", "░", "▚", "╳"];

/// Each glyph of the first string is drawn as the character at its place in the second.
const ASCII: [&str; 2] = [
    "─━│┬┴├┌┐└┘▸▾↳↻▲▼◆›→←↓↑…·×Δµ⊡⊛⊙∥■▁▂▃▄▅▆▇█▓▒░▚╳",
    "-=|++++++++-`@^v*>><v^~.xduDFP=#_.,-=+*#%o:/x",
];

#[derive(Clone, Copy)]
pub struct Theme {
    pub has_colour: bool,
    pub is_ascii: bool,
}

impl Theme {
    pub fn from_environment(is_ascii: bool) -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        // With no locale set at all, as in many containers, the terminal is still nearly always UTF-8.
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .into_iter()
            .find_map(variable);
        let is_utf8 =
            locale.is_none_or(|locale| locale.to_lowercase().replace('-', "").contains("utf8"));
        Self {
            has_colour: variable("NO_COLOR").is_none(),
            is_ascii: is_ascii || !is_utf8,
        }
    }

    pub fn style(self, tone: Tone) -> Style {
        let plain = Style::new();
        match tone {
            Tone::Dim => plain.dim(),
            Tone::Strong => plain.bold(),
            Tone::Bad if !self.has_colour => plain.bold(),
            _ if !self.has_colour => plain,
            Tone::Plain => plain,
            Tone::Link => plain.fg(Color::Cyan),
            Tone::Bad => plain.fg(Color::Red),
            Tone::Warning => plain.fg(Color::Yellow),
            Tone::Good => plain.fg(Color::Green),
            Tone::Series(index) => plain.fg(SERIES[index % SERIES.len()]),
        }
    }

    pub fn series_fill(self, index: usize) -> &'static str {
        SERIES_FILLS[if self.has_colour {
            0
        } else {
            index % SERIES_FILLS.len()
        }]
    }

    pub fn legend_mark(self, index: usize) -> &'static str {
        if self.has_colour {
            "■"
        } else {
            self.series_fill(index)
        }
    }

    /// The last step of a frame, so that nothing else has to know about ASCII.
    pub fn finish(self, buffer: &mut Buffer) {
        for cell in buffer
            .content
            .iter_mut()
            .filter(|cell| self.is_ascii && !cell.symbol().is_ascii())
        {
            let plain = ASCII[0]
                .chars()
                .zip(ASCII[1].chars())
                .find(|&(glyph, _)| cell.symbol().starts_with(glyph));
            cell.set_char(plain.map_or('?', |(_, plain)| plain));
        }
    }
}
