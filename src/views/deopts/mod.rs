//! The Deopts screen: optimized code that was thrown away.

mod detail;
mod list;

use anyhow::Result;

pub use self::detail::tier_history;
pub use self::list::DEOPTS;
use super::detail::Detail;
use super::glossary::Glossary;
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};

pub static SCREEN: Screen = Screen::new("Deopts", &[&list::DEOPTS])
    .with_subjects(describe, follow)
    .with_words(WORDS);

const WORDS: Glossary = &[
    (
        "deopt",
        "V8 threw optimized code away, because something that it had assumed proved untrue",
    ),
    (
        "tier",
        "how far a function is compiled: interpreted, baseline, Maglev or TurboFan",
    ),
    (
        "tier-up",
        "a deopt that only makes way for better code, and is no fault",
    ),
];

fn describe(detail: &mut Detail, _context: &Context, subject: &Subject) -> Result<()> {
    if let Subject::Deopt(deopt) = subject {
        detail::describe_deopt(detail, &deopt.owner, deopt.id);
    }
    Ok(())
}

fn follow(_context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    match subject {
        Subject::Deopt(_) if from == Some(&list::DEOPTS) => Some(Lead::Source),
        Subject::Deopt(_) => Some(Link::to(&list::DEOPTS).revealing(subject).into()),
        _ => None,
    }
}
