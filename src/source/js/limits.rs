//! How large and how deeply nested a script may be. The parser recurses, and running out of stack would end the process.

use crate::source::{TokenKind, Tokens};

/// The parser needs about 25 times a script's size in memory.
pub const MOST_BYTES: usize = 32 << 20;
/// In tokens that are open at once, which is never less than the depth of the tree.
pub const MOST_DEPTH: usize = 25_000;
/// The largest frames, those of a parenthesis in a debug build, take a third of this.
const STACK_BYTES_PER_LEVEL: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParseFailure {
    TooLarge,
    TooDeep,
    Syntax,
    /// The system gave no thread with a stack that is large enough.
    NoStack,
}

/// What is open in one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The tokens of the current statement or list item. Any of them may have opened a construct.
    tokens: usize,
    /// Type arguments, and the branches of `if (a) b, c; else …`, nest across commas.
    across_commas: usize,
}

/// The stack that parsing this text may take. It is only reserved, and the system commits what is used.
pub fn stack_bytes_for(text: &str) -> Result<usize, ParseFailure> {
    if text.len() > MOST_BYTES {
        return Err(ParseFailure::TooLarge);
    }
    if text.len() > MOST_DEPTH && is_too_deep(text) {
        return Err(ParseFailure::TooDeep);
    }
    // The stack goes by the length, so that a short text is safe even where its tokens are misread.
    Ok((text.len().min(MOST_DEPTH) + 64) * STACK_BYTES_PER_LEVEL)
}

fn is_too_deep(text: &str) -> bool {
    let mut outer = Vec::new();
    let mut level = Level::default();
    let mut outer_depth = 0;
    let mut has_statement_ended = false;
    for token in Tokens::new(text).filter(|token| token.kind != TokenKind::Comment) {
        let word = &text[token.bytes()];
        let starts_statement =
            token.kind == TokenKind::Word && !matches!(word, "else" | "in" | "instanceof" | "as");
        if has_statement_ended && starts_statement {
            level = Level::default();
        }
        level.tokens += 1;
        let operator = if token.kind == TokenKind::Operator {
            word
        } else {
            ""
        };
        match operator {
            "(" | "[" | "{" | "${" => {
                outer_depth += level.depth();
                outer.push(std::mem::take(&mut level));
            }
            ")" | "]" | "}" => {
                level = outer.pop().unwrap_or_default();
                outer_depth -= level.depth();
            }
            "," => level.tokens = 0,
            "<" => level.across_commas += 1,
            _ if word == "else" => level.across_commas += 1,
            _ => {}
        }
        has_statement_ended = matches!(operator, ";" | "}");
        if outer_depth + level.depth() > MOST_DEPTH {
            return true;
        }
    }
    false
}

impl Level {
    fn depth(self) -> usize {
        self.tokens + self.across_commas
    }
}
