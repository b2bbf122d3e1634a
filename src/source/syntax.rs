//! A script's tokens and how its brackets nest, which is enough to follow a name through it.

use std::ops::{Range, RangeInclusive};

use super::tokens::{Token, TokenKind, Tokens};
use super::{Location, Script, SourceText};

/// The index of a token. Comments have none.
pub type TokenIndex = usize;

pub struct Syntax {
    script: Script,
    text: SourceText,
    tokens: Vec<Token>,
    /// For each token, the opening bracket around it. That of a closing bracket is its own opening one.
    openers: Vec<Option<u32>>,
    /// For each opening bracket, the index after its closing one. For any other token, the next index.
    ends: Vec<u32>,
}

impl Syntax {
    /// `text` is what V8 compiled.
    pub fn new(script: Script, text: String) -> Self {
        let tokens: Vec<_> = Tokens::new(&text)
            .filter(|token| token.kind != TokenKind::Comment)
            .collect();
        let mut openers = Vec::with_capacity(tokens.len());
        let mut ends: Vec<_> = (1..=tokens.len() as u32).collect();
        let mut open = Vec::new();
        for (index, token) in (0..).zip(&tokens) {
            openers.push(open.last().copied());
            match &text[token.bytes()] {
                _ if token.kind != TokenKind::Operator => {}
                "(" | "[" | "{" | "${" => {
                    ends[index as usize] = tokens.len() as u32;
                    open.push(index);
                }
                ")" | "]" | "}" => {
                    if let Some(opener) = open.pop() {
                        ends[opener as usize] = index + 1;
                    }
                }
                _ => {}
            }
        }
        Self {
            script,
            text: SourceText::recorded(text),
            tokens,
            openers,
            ends,
        }
    }

    pub fn source(&self) -> &SourceText {
        &self.text
    }

    pub fn everything(&self) -> Range<TokenIndex> {
        0..self.tokens.len()
    }

    /// Empty beyond the end.
    pub fn text(&self, token: TokenIndex) -> &str {
        self.tokens
            .get(token)
            .map_or("", |token| &self.text.whole()[token.bytes()])
    }

    /// Empty before the start.
    pub fn text_before(&self, token: TokenIndex, distance: usize) -> &str {
        token
            .checked_sub(distance)
            .map_or("", |before| self.text(before))
    }

    /// Whether these texts follow one another from the token on.
    pub fn reads(&self, token: TokenIndex, texts: &[&str]) -> bool {
        texts
            .iter()
            .zip(token..)
            .all(|(&text, token)| self.text(token) == text)
    }

    pub fn find<'a>(
        &'a self,
        text: &'a str,
        range: Range<TokenIndex>,
    ) -> impl Iterator<Item = TokenIndex> + 'a {
        range.filter(move |&token| self.text(token) == text)
    }

    /// The nearest opening bracket around the token.
    pub fn opener(&self, token: TokenIndex) -> Option<TokenIndex> {
        Some((*self.openers.get(token)?)? as usize)
    }

    /// The token after this one or, after an opening bracket, after its closing one.
    pub fn after(&self, token: TokenIndex) -> TokenIndex {
        self.ends.get(token).map_or(token + 1, |&end| end as usize)
    }

    /// From an opening bracket to its closing one.
    pub fn group(&self, opener: TokenIndex) -> Range<TokenIndex> {
        opener..self.after(opener)
    }

    /// The tokens from this one to the end of its brackets, with no look into those that open on the way.
    pub fn level_from(&self, token: TokenIndex) -> impl Iterator<Item = TokenIndex> {
        let end = self
            .opener(token)
            .map_or(self.tokens.len(), |opener| self.after(opener));
        std::iter::successors(Some(token), |&token| Some(self.after(token)))
            .take_while(move |&token| token < end)
    }

    /// The innermost braces around the token, or else the whole script.
    pub fn block_around(&self, token: TokenIndex) -> Range<TokenIndex> {
        let mut openers = std::iter::successors(self.opener(token), |&opener| self.opener(opener));
        openers
            .find(|&opener| self.text(opener) == "{")
            .map_or(self.everything(), |brace| self.group(brace))
    }

    pub fn is_on_same_line(&self, first: TokenIndex, second: TokenIndex) -> bool {
        let line = |token: TokenIndex| {
            self.tokens
                .get(token)
                .map(|token| self.text.line_at(token.bytes().start))
        };
        line(first) == line(second)
    }

    /// The token that starts exactly there.
    pub fn token_at(&self, location: &Location) -> Option<TokenIndex> {
        let offset = self.text.offset_of(location.line()?, location.column()?)?;
        self.tokens
            .binary_search_by_key(&offset, |token| token.bytes().start)
            .ok()
    }

    /// V8 starts a function at its parameters, or at the `async` before an arrow's. `None` if none starts there.
    pub fn function_at(&self, start: &Location) -> Option<Range<TokenIndex>> {
        let first = self.token_at(start)?;
        let is_async_arrow = self.text(first) == "async" && self.text(first + 1) != "=>";
        let after_parameters = self.after(first + usize::from(is_async_arrow));
        let end = match (self.text(after_parameters), self.text(after_parameters + 1)) {
            ("{", _) if self.text(first) == "(" => self.after(after_parameters),
            ("=>", "{") => self.after(after_parameters + 1),
            ("=>", _) => self.end_of_expression(after_parameters + 1),
            _ => return None,
        };
        Some(first..end.min(self.tokens.len()))
    }

    pub fn lines_of_function(&self, start: &Location) -> Option<RangeInclusive<u32>> {
        let last = self.function_at(start)?.end - 1;
        Some(start.line()?..=self.location(last).line()?)
    }

    pub fn location(&self, token: TokenIndex) -> Location {
        let (line, column) = self.text.position_at(self.tokens[token].bytes().start);
        Location::new(Some(self.script.clone()), line.into(), column.into())
    }
}
