//! The Maps screen: the transition tree, and maps counted in several ways.

mod chains;
mod comparison;
mod deprecations;
mod detail;
mod forks;
mod histograms;
mod layout;
mod list;
mod names;
mod normalizations;
mod selection;
mod set_detail;
mod shapes;
mod sources;
mod timeline;
mod tree;

use anyhow::Result;

pub use self::detail::cost_of_dictionary_mode;
pub use self::forks::sheet as fork_tree;
pub use self::names::{key_in_source, name_of_map, name_of_shape};
pub use self::selection::maps_seen_at;
pub use self::shapes::{SHAPES, live_shape};
use super::detail::Detail;
use super::glossary::Glossary;
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};
use crate::v8log::OwnedMap;

pub static SCREEN: Screen = Screen::new(
    "Maps",
    &[
        &list::MAPS,
        &SHAPES,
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
.with_subjects(describe, follow)
.with_words(WORDS)
.with_dead_end("V8 made this map outside any script, and no snapshot has its objects");

const WORDS: Glossary = &[
    (
        "map, shape",
        "V8's record of an object's properties and their order; also called a hidden class",
    ),
    (
        "+name",
        "the map that an object moves to when it gains this property",
    ),
    (
        "Maps, Objects",
        "count the whole branch; Yours counts the maps that your own code made",
    ),
    (
        "dictionary",
        "a slower, larger mode, in which an object has a hash table of its own",
    ),
    (
        "deprecated",
        "replaced, since a field changed, say from integers to fractions",
    ),
    ("slot", "room for one property inside the object"),
    ("smi", "a small integer; a double is any other number"),
];

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Maps(set) => set_detail::describe_set(detail, context, set),
        _ => detail::describe_map(detail, context, subject)?,
    }
    Ok(())
}

fn follow(context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    let is_in_whole_tree =
        from == Some(&list::MAPS) && !matches!(context.focus, Some(Subject::Maps(_)));
    let link = match subject {
        Subject::Map(map) if is_in_whole_tree => {
            return Some(in_snapshot(context, map).map_or(Lead::Source, Lead::Subject));
        }
        Subject::Map(_) => Link::to(&list::MAPS).focusing(subject).revealing(subject),
        Subject::Maps(_) => Link::to(&list::MAPS).focusing(subject),
        // In the two trees a map has its row already, and the Heap screen leads on to its objects.
        Subject::Shape(_) if from != Some(&SHAPES) && from != Some(&list::MAPS) => {
            Link::to(&SHAPES).revealing(subject)
        }
        _ => return None,
    };
    Some(link.into())
}

/// The tree has made the join already, so this takes no time.
fn in_snapshot(context: &Context, map: &OwnedMap) -> Option<Subject> {
    let joined = context.capture.joined_maps_of_log(&context.file)?;
    let shape = joined.shape_of(map.id)?;
    Some(Subject::Shape(live_shape(
        &joined.heap,
        Some(joined),
        shape,
    )))
}
