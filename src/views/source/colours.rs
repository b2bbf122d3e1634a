//! Syntax colours. The whole text is read once, since a comment or a template can span lines.

use std::ops::Range;

use crate::source::{Piece, SourceText, TokenKind, Tokens};
use crate::table::Tone;
use crate::views::detail::Span;

#[rustfmt::skip]
const KEYWORDS: [&str; 40] = [
    "async", "await", "break", "case", "catch", "class", "const", "continue", "default", "delete", "do", "else",
    "enum", "export", "extends", "false", "finally", "for", "function", "if", "import", "in", "instanceof",
    "interface", "let", "new", "null", "of", "return", "static", "super", "switch", "this", "throw", "true", "try",
    "typeof", "var", "while", "yield",
];

/// The stretches of a text that are not plain, in order.
#[derive(Default)]
pub struct SyntaxColours(Vec<(Range<usize>, Tone)>);

impl SyntaxColours {
    pub fn of(text: &str) -> Self {
        let mut stretches = Vec::new();
        let mut previous = "";
        for token in Tokens::new(text) {
            let word = &text[token.bytes()];
            let is_property = previous.ends_with('.') && previous != "...";
            let tone = match token.kind {
                TokenKind::Comment => Some(Tone::Dim),
                TokenKind::String | TokenKind::Number | TokenKind::RegExp => Some(Tone::Literal),
                TokenKind::Word if !is_property && KEYWORDS.binary_search(&word).is_ok() => {
                    Some(Tone::Keyword)
                }
                TokenKind::Word | TokenKind::Operator => None,
            };
            stretches.extend(tone.map(|tone| (token.bytes(), tone)));
            previous = if token.kind == TokenKind::Operator {
                word
            } else {
                ""
            };
        }
        Self(stretches)
    }

    pub fn spans(&self, text: &SourceText, piece: &Piece) -> Vec<Span> {
        let Range { mut start, end } = text.bytes_of_piece(piece);
        let span = |bytes: Range<usize>, tone| (without_tabs(&text.whole()[bytes]), tone);
        let first = self.0.partition_point(|(bytes, _)| bytes.end <= start);
        let mut spans = Vec::new();
        for (bytes, tone) in self.0[first..]
            .iter()
            .take_while(|(bytes, _)| bytes.start < end)
        {
            let coloured = bytes.start.max(start)..bytes.end.min(end);
            spans.push(span(start..coloured.start, Tone::Plain));
            start = coloured.end;
            spans.push(span(coloured, *tone));
        }
        spans.push(span(start..end, Tone::Plain));
        spans.retain(|(text, _)| !text.is_empty());
        spans
    }
}

pub fn without_tabs(text: &str) -> String {
    text.replace('\t', "  ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_keeps_its_colour_on_the_next_line_and_a_property_is_no_keyword() {
        let text = SourceText::recorded("/* if\nif */ new a.new('é')".to_owned());
        let spans = SyntaxColours::of(text.whole()).spans(&text, &text.pieces(2)[0]);
        let expected = [
            ("if */", Tone::Dim),
            (" ", Tone::Plain),
            ("new", Tone::Keyword),
            (" a.new(", Tone::Plain),
            ("'é'", Tone::Literal),
            (")", Tone::Plain),
        ];
        assert_eq!(spans, expected.map(|(text, tone)| (text.to_owned(), tone)));
        assert!(KEYWORDS.is_sorted());
    }
}
