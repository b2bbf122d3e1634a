//! The Sites screen: inline caches, and the shapes that each has seen.

mod detail;
mod ics;

use anyhow::Result;

use super::detail::Detail;
use super::glossary::Glossary;
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};
use crate::v8log::MapSet;

pub static SCREEN: Screen = Screen::new("Sites", &[&ics::ICS])
    .with_subjects(describe, follow)
    .with_words(WORDS);

const WORDS: Glossary = &[
    (
        "site",
        "one property access in the source. V8 keeps an inline cache there, of the shapes that it has seen",
    ),
    (
        "shape",
        "an object's properties and their order; V8 calls it a map. Those that the site saw are bold in its tree",
    ),
    ("monomorphic", "one shape: the fastest"),
    ("polymorphic", "up to four shapes, checked in turn"),
    (
        "megamorphic",
        "too many shapes or keys to cache, so each access takes a slower path",
    ),
    (
        "miss",
        "the cache met something new; it is not a count of accesses",
    ),
    (
        "Cost",
        "the share of all ticks that V8 spent on slow paths for this site",
    ),
];

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Site(site) => detail::describe_site(detail, context, site),
        _ => Ok(()),
    }
}

fn follow(_context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    let Subject::Site(site) = subject else {
        return None;
    };
    if from != Some(&ics::ICS) {
        return Some(
            Link::to(&ics::ICS)
                .focusing(subject)
                .revealing(subject)
                .into(),
        );
    }
    if site.owner.sites.maps_at(site.id).next().is_none() {
        return Some(Lead::Source);
    }
    Some(Lead::Subject(Subject::Maps(
        site.sibling(MapSet::SeenAt(site.id)),
    )))
}
