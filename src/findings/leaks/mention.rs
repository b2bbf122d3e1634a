//! A place where a script speaks of an object, and the other ways in which it goes on to do so.

use std::rc::Rc;

use crate::source::{Declaration, Location, Syntax, TokenIndex};

pub const ASSIGNMENTS: [&str; 3] = ["=", "??=", "||="];
/// Each takes a search of its scope, and a bundle can have thousands.
pub const MOST_ALIASES: usize = 20;

#[derive(Clone)]
pub struct Mention {
    pub syntax: Rc<Syntax>,
    /// The last of the expression.
    pub token: TokenIndex,
}

impl Mention {
    pub fn all(syntax: &Rc<Syntax>, tokens: impl IntoIterator<Item = TokenIndex>) -> Vec<Self> {
        tokens
            .into_iter()
            .map(|token| Self {
                syntax: syntax.clone(),
                token,
            })
            .collect()
    }

    pub fn location(&self) -> Location {
        self.syntax.location(self.token)
    }

    fn at(&self, token: TokenIndex) -> Self {
        Self {
            syntax: self.syntax.clone(),
            token,
        }
    }

    fn closing(&self, opener: TokenIndex) -> Self {
        self.at(self.syntax.after(opener) - 1)
    }

    /// `owner.name` or `owner['name']`
    pub fn property(&self, name: &str) -> Option<Self> {
        let Self { syntax, token } = self;
        let text = syntax.text(token + 2);
        if syntax.is_property(token + 2) {
            return (text == name).then(|| self.at(token + 2));
        }
        let is_quoted = syntax.text(token + 1) == "[" && unquoted(text) == Some(name);
        is_quoted.then(|| self.closing(token + 1))
    }

    /// `owner[key]`, which may be any of its properties.
    pub fn computed_property(&self) -> Option<Self> {
        let Self { syntax, token } = self;
        let is_literal =
            unquoted(syntax.text(token + 2)).is_some() && syntax.text(token + 3) == "]";
        (syntax.text(token + 1) == "[" && !is_literal).then(|| self.closing(token + 1))
    }

    /// `owner[key]` or `owner.get(key)`
    pub fn entry(&self) -> Option<Self> {
        let Self { syntax, token } = self;
        if syntax.reads(token + 1, &["["]) {
            Some(self.closing(token + 1))
        } else if syntax.reads(token + 1, &[".", "get", "("]) {
            Some(self.closing(token + 3))
        } else {
            None
        }
    }

    /// Whether a value to use in its absence follows: `|| []` or `?? []`.
    pub fn has_fallback(&self) -> bool {
        let next = self.token + 1;
        self.syntax.reads(next, &["|", "|"]) || self.syntax.reads(next, &["?", "?"])
    }

    fn is_made_if_missing(&self) -> bool {
        self.has_fallback() || ASSIGNMENTS.contains(&self.syntax.text(self.token + 1))
    }

    /// The whole of `(lists[key] ??= [])`.
    fn in_parentheses(&self) -> Option<Self> {
        let syntax = &self.syntax;
        let opener = syntax.start_of_chain(self.token).checked_sub(1)?;
        let is_grouping = syntax.text(opener) == "(" && !syntax.is_call(opener);
        (is_grouping && self.is_made_if_missing()).then(|| self.closing(opener))
    }

    /// After `const list = lists.get(key)`, the uses of `list`.
    fn through_variable(&self) -> Option<Vec<Self>> {
        let variable = self.syntax.variable_set_to(self.start_as_value()?)?;
        Some(self.reaching_into(&variable))
    }

    /// After `const { name } = owner`, the uses of `name`.
    pub fn destructured(&self, name: &str) -> Option<Vec<Self>> {
        let value = self.start_as_value()?;
        let variable = self.syntax.variable_taken_from(value, name)?;
        Some(self.reaching_into(&variable))
    }

    /// Its first token, unless the expression goes on to make something else of it.
    fn start_as_value(&self) -> Option<TokenIndex> {
        let start = self.syntax.start_of_chain(self.token);
        let is_value = self.syntax.text_before(start, 1) == "="
            && (self.is_made_if_missing()
                || self.syntax.end_of_expression(start) == self.token + 1);
        is_value.then_some(start)
    }

    /// The uses that go on to a property. Assigning to the variable changes no object.
    fn reaching_into(&self, variable: &Declaration) -> Vec<Self> {
        let mut uses = self.syntax.uses(variable);
        uses.retain(|token| matches!(self.syntax.text(token + 1), "." | "?." | "["));
        Self::all(&self.syntax, uses)
    }
}

/// Adds the other expressions that have the same object for their value.
pub fn with_aliases(mut uses: Vec<Mention>) -> Vec<Mention> {
    let grouped: Vec<_> = uses.iter().filter_map(Mention::in_parentheses).collect();
    uses.extend(grouped);
    let variables = uses.iter().filter_map(Mention::through_variable);
    let renamed: Vec<_> = variables.take(MOST_ALIASES).flatten().collect();
    uses.extend(renamed);
    uses
}

/// The text of a string literal.
pub fn unquoted(token: &str) -> Option<&str> {
    const QUOTES: [char; 2] = ['\'', '"'];
    token.strip_prefix(QUOTES)?.strip_suffix(QUOTES)
}
