//! Where an expression starts and ends, as far as tokens and brackets tell.

use super::syntax::{Syntax, TokenIndex};

/// Parentheses after these are no parameters, though a block follows.
pub const CONTROL_KEYWORDS: [&str; 6] = ["if", "while", "switch", "for", "with", "await"];
/// In names and brackets. Only generated code has a longer one.
const LONGEST_CHAIN: usize = 64;

impl Syntax {
    /// Whether the bracket follows a value, which it calls or indexes.
    pub fn is_call(&self, opener: TokenIndex) -> bool {
        let before = self.text_before(opener, 1);
        let ends_block_or_head = before == "}" || self.closes_control_head(opener.wrapping_sub(1));
        is_value_end(before) && !ends_block_or_head && !matches!(before, "return" | "else")
    }

    /// Whether it is in no function, no loop and no brackets.
    pub fn is_at_top_level(&self, token: TokenIndex) -> bool {
        let before = (0..token).rev().take(LONGEST_CHAIN);
        let mut statement = before.take_while(|&earlier| !matches!(self.text(earlier), ";" | "}"));
        let starts_body = |earlier| self.text(earlier) == "=>" || self.closes_control_head(earlier);
        self.opener(token).is_none() && !statement.any(starts_body)
    }

    /// Whether it is the closing parenthesis of `if (…)` or its like.
    fn closes_control_head(&self, token: TokenIndex) -> bool {
        let is_control = |opener| CONTROL_KEYWORDS.contains(&self.text_before(opener, 1));
        self.text(token) == ")" && self.opener(token).is_some_and(is_control)
    }

    /// The first token of `this.rooms.get(id).users`, from its last.
    pub fn start_of_chain(&self, last: TokenIndex) -> TokenIndex {
        let previous_link = |&token: &TokenIndex| match self.text(token) {
            ")" | "]" => self.opener(token),
            "(" | "[" => self.is_call(token).then(|| token - 1),
            _ if self.is_property(token) => token.checked_sub(2),
            _ => None,
        };
        let links = std::iter::successors(Some(last), previous_link);
        links.take(LONGEST_CHAIN).last().unwrap_or(last)
    }

    /// A block ends with its brace. Without semicolons, a statement is taken to end where a line ends in a value.
    pub fn end_of_expression(&self, start: TokenIndex) -> TokenIndex {
        if self.text(start) == "{" {
            return self.after(start);
        }
        let starts_statement = |token: TokenIndex| {
            token > start
                && is_value_end(self.text(token - 1))
                && self.text(token).starts_with(char::is_alphabetic)
                && !self.is_on_same_line(token - 1, token)
        };
        let mut level = self.level_from(start);
        let end = level.find(|&token| {
            matches!(self.text(token), ";" | "," | ")" | "]" | "}") || starts_statement(token)
        });
        end.unwrap_or(self.everything().end)
    }
}

pub fn is_value_end(token: &str) -> bool {
    token.ends_with(|last: char| last.is_alphanumeric() || ")]}'\"`_$".contains(last))
}
