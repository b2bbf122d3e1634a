//! JavaScript's tokens, for colours and for bounding how deeply a script nests before it is parsed. It is no parser: any text gives tokens, and TypeScript gives nearly the right ones.

use std::ops::Range;

/// Longest first. Any other character is an operator by itself.
const LONG_OPERATORS: [&str; 16] = [
    "...", "===", "!==", "??=", "||=", "&&=", "=>", "==", "!=", "<=", ">=", "+=", "-=", "++", "--",
    "?.",
];
/// After these words a `/` starts a regular expression. After any other word it divides.
const WORDS_BEFORE_A_VALUE: [&str; 12] = [
    "return",
    "typeof",
    "case",
    "in",
    "of",
    "instanceof",
    "void",
    "delete",
    "throw",
    "else",
    "yield",
    "await",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    Operator,
    Number,
    /// Also the text of a template, up to each `${` and from each `}`.
    String,
    RegExp,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    start: u32,
    end: u32,
}

impl Token {
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub struct Tokens<'a> {
    text: &'a str,
    offset: usize,
    /// The last token that was no comment.
    previous: Option<Token>,
    /// For each open brace, whether it is a template's `${`.
    braces: Vec<bool>,
    /// The last token closed such a brace.
    resumes_template: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            previous: None,
            braces: Vec::new(),
            resumes_template: false,
        }
    }

    /// The kind and the length of the token that `rest` starts with.
    fn measure(&self, rest: &str) -> Option<(TokenKind, usize)> {
        let first = rest.chars().next()?;
        Some(match first {
            _ if rest.starts_with("//") || rest.starts_with("#!") => {
                (TokenKind::Comment, length_of_line(rest))
            }
            _ if rest.starts_with("/*") => (
                TokenKind::Comment,
                rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            ),
            _ if rest.starts_with("${") => (TokenKind::Operator, 2),
            '`' => (TokenKind::String, 1 + length_of_template(&rest[1..])),
            '"' | '\'' => (TokenKind::String, length_of_quoted(rest, first)),
            '/' if self.expects_value() => (TokenKind::RegExp, length_of_quoted(rest, first)),
            '0'..='9' => (
                TokenKind::Number,
                length_while(rest, |next| is_in_word(next) || next == '.'),
            ),
            _ if is_in_word(first) => (TokenKind::Word, length_while(rest, is_in_word)),
            _ => {
                let long = LONG_OPERATORS
                    .iter()
                    .find(|operator| rest.starts_with(*operator));
                (
                    TokenKind::Operator,
                    long.map_or(first.len_utf8(), |operator| operator.len()),
                )
            }
        })
    }

    fn expects_value(&self) -> bool {
        self.previous.is_none_or(|previous| {
            let text = &self.text[previous.bytes()];
            match previous.kind {
                TokenKind::Operator => !matches!(text, ")" | "]" | "++" | "--" | "<"),
                TokenKind::Word => WORDS_BEFORE_A_VALUE.contains(&text),
                _ => false,
            }
        })
    }

    fn follow_braces(&mut self, operator: &str) {
        match operator {
            "{" => self.braces.push(false),
            "${" => self.braces.push(true),
            "}" => self.resumes_template = self.braces.pop() == Some(true),
            _ => {}
        }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let mut rest = &self.text[self.offset..];
        let (kind, length) = if std::mem::take(&mut self.resumes_template) {
            (TokenKind::String, length_of_template(rest))
        } else {
            rest = rest.trim_start();
            self.measure(rest)?
        };
        let start = self.text.len() - rest.len();
        self.offset = start + length;
        let token = Token {
            kind,
            start: start as u32,
            end: self.offset as u32,
        };
        if kind == TokenKind::Operator {
            self.follow_braces(&rest[..length]);
        }
        if kind != TokenKind::Comment {
            self.previous = Some(token);
        }
        Some(token)
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

fn length_while(text: &str, is_part: impl Fn(char) -> bool) -> usize {
    text.find(|character| !is_part(character))
        .unwrap_or(text.len())
}

fn length_of_line(text: &str) -> usize {
    length_while(text, |character| !matches!(character, '\n' | '\r'))
}

/// A string or a regular expression. One that is not closed ends with its line, which limits the harm of a wrong guess.
fn length_of_quoted(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    let mut is_in_class = false;
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '\n' if !text[..at].ends_with("\\\r") => return at,
            '[' | ']' if quote == '/' => is_in_class = character == '[',
            _ if character == quote && !is_in_class => return at + 1,
            _ => {}
        }
    }
    text.len()
}

/// With the closing backtick, or up to the next `${`.
fn length_of_template(text: &str) -> usize {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '`' => return at + 1,
            '$' if text[at..].starts_with("${") => return at,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str) -> Vec<&str> {
        Tokens::new(source)
            .map(|token| &source[token.bytes()])
            .collect()
    }

    #[test]
    fn brackets_in_strings_comments_and_patterns_are_no_tokens() {
        assert_eq!(
            texts("a = '{' /* ( */ + /[/(]/ / b // }"),
            ["a", "=", "'{'", "/* ( */", "+", "/[/(]/", "/", "b", "// }"]
        );
    }

    #[test]
    fn a_template_goes_on_after_each_value() {
        assert_eq!(
            texts("`a ${ {b} } c` + d"),
            ["`a ", "${", "{", "b", "}", "}", " c`", "+", "d"]
        );
    }
}
