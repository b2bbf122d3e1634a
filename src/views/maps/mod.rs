//! The Maps screen: the transition tree, and maps counted in several ways.

mod deprecations;
mod detail;
mod histograms;
mod list;
mod normalizations;
mod selection;
mod sources;
mod timeline;
mod tree;

use anyhow::Result;

use super::detail::Detail;
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};

pub static SCREEN: Screen = Screen::new(
    "Maps",
    &[
        &list::MAPS,
        &sources::MAP_SOURCES,
        &histograms::TRANSITIONS,
        &normalizations::NORMALIZATIONS,
        &deprecations::DEPRECATIONS,
        &histograms::MAP_TYPES,
        &histograms::MAP_DEPTHS,
        &histograms::MAP_FANOUT,
        &timeline::TIMELINE,
    ],
)
.with_subjects(describe, follow);

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Map(map) => detail::describe_map(detail, map)?,
        Subject::Maps(set) => detail::describe_set(detail, context, set),
        _ => {}
    }
    Ok(())
}

fn follow(context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    let is_in_whole_tree =
        from == Some(&list::MAPS) && !matches!(context.focus, Some(Subject::Maps(_)));
    match subject {
        Subject::Map(_) if is_in_whole_tree => Some(Lead::Source),
        Subject::Map(_) => Some(
            Link::to(&list::MAPS)
                .focusing(subject)
                .revealing(subject)
                .into(),
        ),
        Subject::Maps(_) => Some(Link::to(&list::MAPS).focusing(subject).into()),
        _ => None,
    }
}
