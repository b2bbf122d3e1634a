//! Making text from a file safe and short enough to show.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Whether a terminal would obey the character instead of showing it: C0, C1, and the bidirectional and line controls.
pub fn is_control(c: char) -> bool {
    let is_direction_mark = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let is_line_separator = matches!(c, '\u{2028}' | '\u{2029}');
    let sets_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || is_direction_mark || is_line_separator || sets_direction
}

/// The text with its controls spelled as JavaScript escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' => shown.extend(c.escape_default()),
            '\0'..='\u{ff}' if is_control(c) => shown.push_str(&format!("\\x{:02x}", c as u32)),
            _ if is_control(c) => shown.push_str(&format!("\\u{:04x}", c as u32)),
            _ => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// The terminal cells that the text takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }
}

/// The longest start of the text that fits in `cells`.
pub fn head(text: &str, cells: usize) -> &str {
    let mut used = 0;
    for (start, grapheme) in text.grapheme_indices(true) {
        used += grapheme.width();
        if used > cells {
            return &text[..start];
        }
    }
    text
}

/// The longest end of the text that fits in `cells`.
fn tail(text: &str, cells: usize) -> &str {
    let mut used = 0;
    for (start, grapheme) in text.grapheme_indices(true).rev() {
        used += grapheme.width();
        if used > cells {
            return &text[start + grapheme.len()..];
        }
    }
    text
}

/// The text, ending in `…` if it had to be cut to fit in `cells`.
pub fn clip(text: &str, cells: usize) -> Cow<'_, str> {
    let fits = head(text, cells).len() == text.len();
    if fits {
        Cow::Borrowed(text)
    } else if cells == 0 {
        Cow::Borrowed("")
    } else {
        Cow::Owned(format!("{}…", head(text, cells - 1)))
    }
}

/// Like [`clip`], but keeps the end: for paths, whose last part says the most.
pub fn clip_start(text: &str, cells: usize) -> Cow<'_, str> {
    if width(text) <= cells {
        return Cow::Borrowed(text);
    }
    let end = match cells {
        0 => "",
        _ => tail(text, cells - 1),
    };
    Cow::Owned(format!("…{end}"))
}

/// Like [`clip_start`]. But `ajv/…/codegen/index.ts` loses its folder before its package.
pub fn clip_path(text: &str, cells: usize) -> Cow<'_, str> {
    const SHORTEST_PACKAGE: usize = 4;

    match text.split_once("/…/") {
        Some((package, rest)) if width(text) > cells => {
            let name = file_name(rest);
            let shorter = format!("{package}/…/{name}");
            let room_for_package = cells.saturating_sub(width(name) + 1);
            if width(&shorter) <= cells {
                Cow::Owned(shorter)
            } else if room_for_package >= SHORTEST_PACKAGE {
                let start = head(package, room_for_package - 1);
                Cow::Owned(format!("{start}…/{name}"))
            } else {
                clip_start(&text[package.len() + 1..], cells)
            }
        }
        _ => clip_start(text, cells),
    }
}

/// Like [`clip`], but keeps both ends.
pub fn clip_middle(text: &str, cells: usize) -> Cow<'_, str> {
    if width(text) <= cells || cells < 2 {
        return clip(text, cells);
    }
    let start = head(text, cells / 2);
    Cow::Owned(format!("{start}{}", clip_start(text, cells - width(start))))
}

/// Cuts the text to a number of characters, which unlike cells also bounds its bytes.
pub fn shorten(text: &mut String, characters: usize) {
    if let Some((end, _)) = text.char_indices().nth(characters) {
        text.replace_range(end.., "…");
    }
}

/// The last part of a path or URL.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\'])
        .find(|part| !part.is_empty())
        .unwrap_or(path)
}

/// The first `most` items joined by commas, and `…` if there are more.
pub fn list_some<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(most)
        .map(|item| item.as_ref().to_owned())
        .collect();
    if items.next().is_some() {
        shown.push("…".to_owned());
    }
    shown.join(", ")
}

/// The length that JavaScript would give the text.
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.encode_utf16().count()
    }
}

/// The text from a UTF-16 offset on, which is how V8 counts columns.
pub fn utf16_slice(text: &str, start: usize, units: usize) -> String {
    let units: Vec<_> = text.encode_utf16().skip(start).take(units).collect();
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_loses_its_folder_and_then_its_package() {
        let clipped =
            [26, 25, 17, 15, 8].map(|cells| clip_path("ajv/…/codegen/index.ts:783", cells));
        assert_eq!(
            clipped,
            [
                "ajv/…/codegen/index.ts:783",
                "ajv/…/index.ts:783",
                "ajv…/index.ts:783",
                "…n/index.ts:783",
                "….ts:783"
            ]
        );
    }

    #[test]
    fn controls_are_shown_as_escapes() {
        assert_eq!(
            printable("a\x1b[31m\n\u{9b}\u{202e}é"),
            r"a\x1b[31m\n\x9b\u202eé"
        );
    }

    #[test]
    fn clipping_counts_cells_and_splits_no_character() {
        assert_eq!(clip("日本語です", 6), "日本…");
        assert_eq!(
            clip("e\u{301}e\u{301}e\u{301}", 3),
            "e\u{301}e\u{301}e\u{301}"
        );
        assert_eq!(
            clip_middle("global.cache.table.Session", 14),
            "global.…ession"
        );
        assert_eq!(clip_start("src/lib/orders.js:4", 12), "…orders.js:4");
    }
}
