//! The Overview screen: the main results of every file, the findings, and what was skipped.

mod digest;
mod evidence;
mod findings;
mod summary;
mod warnings;

use anyhow::Result;

pub use self::digest::OVERVIEW;
pub use self::findings::FINDINGS;
use super::detail::Detail;
use super::finding_detail::describe_finding;
use super::glossary::Glossary;
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};
use crate::findings::Occupation;

pub static SCREEN: Screen = Screen::new(
    "Overview",
    &[
        &OVERVIEW,
        &FINDINGS,
        &evidence::EVIDENCE,
        &summary::SUMMARY,
        &warnings::WARNINGS,
    ],
)
.with_subjects(describe, follow)
.with_words(WORDS)
.with_dead_end("this row is only a note");

const WORDS: Glossary = &[
    (
        "tick",
        "one sample of what the program was running, about every millisecond",
    ),
    ("GC", "garbage collection"),
    (
        "shape",
        "an object's properties and their order. Screen 2 shows them all",
    ),
    (
        "dictionary",
        "a slower, larger mode, in which an object has a hash table of its own",
    ),
    (
        "holder",
        "one object whose entries multiply, such as a Map of sessions",
    ),
];

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    if let Subject::Finding(ranked) = subject
        && ranked.finding.leak().is_none()
    {
        if ranked.finding.location().is_known() {
            detail.code(ranked.finding.location());
        }
        describe_finding(detail, ranked);
        if context.loaded().is_of_baseline(&ranked.file) {
            detail.title += " (in the baseline)";
        }
    }
    Ok(())
}

fn follow(_context: &Context, _from: Option<&View>, subject: &Subject) -> Option<Lead> {
    match subject {
        Subject::Finding(ranked)
            if ranked.finding.leak().is_some() || ranked.finding.stall().is_some() =>
        {
            None
        }
        Subject::Finding(ranked)
            if matches!(
                ranked.finding.occupation(),
                Some(Occupation::Package { .. })
            ) =>
        {
            None
        }
        Subject::Finding(ranked) if ranked.finding.is_its_own_evidence() => Some(Lead::Source),
        Subject::Finding(ranked) if !ranked.is_gone() => {
            Some(Link::to(&evidence::EVIDENCE).focusing(subject).into())
        }
        _ => None,
    }
}
