//! The Types screen: the object statistics of each full collection.

mod chart;
mod collections;
mod detail;
mod fields;
mod gcs;
mod groups;
mod instance_types;
mod peaks;
mod tree;

use std::sync::Arc;

use anyhow::Result;

pub use self::instance_types::INSTANCE_TYPES;
use super::detail::Detail;
use super::glossary::Glossary;
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};
use crate::base::Owned;
use crate::gc::{GcStats, Liveness, TypeId, TypeSet};

pub static SCREEN: Screen = Screen::new(
    "Types",
    &[
        &INSTANCE_TYPES,
        &groups::TYPE_GROUPS,
        &peaks::PEAKS,
        &gcs::GCS,
        &fields::FIELDS,
    ],
)
.with_subjects(describe, follow)
.with_words(WORDS)
.with_dead_end("only a snapshot has the live objects: v8scope record --gc-stats --heap");

const WORDS: Glossary = &[
    (
        "instance type",
        "V8's own name for a kind of heap object, such as JS_ARRAY_TYPE",
    ),
    (
        "GC",
        "a full garbage collection, at which V8 counted the heap",
    ),
    ("live, dead", "what survived it; what it freed"),
    (
        "Δ",
        "the change since the GC with the ◆: the first, or the one that m marked",
    ),
    (
        "Trend",
        "the bytes at each GC, from zero, in the colour that the chart gives the group",
    ),
    (
        "Unused",
        "room that is reserved and empty, as an array keeps for push",
    ),
    ("overlays", "other views of bytes that are counted above"),
];

fn describe(detail: &mut Detail, context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Collection(collection) => {
            detail::describe_collection(detail, &collection.owner, collection.id)
        }
        Subject::Types(set) => detail::describe_types(detail, context, &set.owner, &set.id),
        _ => {}
    }
    Ok(())
}

fn follow(context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    let link = Link::to(&INSTANCE_TYPES);
    match subject {
        Subject::Collection(collection) => Some(
            Link {
                collection: Some(collection.id),
                ..link
            }
            .into(),
        ),
        Subject::Types(set) => match objects_of(context, &set.owner, &set.id) {
            Some(objects) => Some(Lead::Subject(objects)),
            None => (from != Some(&INSTANCE_TYPES)).then(|| link.revealing(subject).into()),
        },
        _ => None,
    }
}

/// Those of a single live type, in the snapshot that is most like the collection on the screen.
fn objects_of(context: &Context, gc: &GcStats, set: &TypeSet) -> Option<Subject> {
    if set.liveness != Liveness::Live {
        return None;
    }
    let name = &gc.types[gc.only_type_of(set)?].name;
    let isolate = &gc.isolates[set.isolate];
    let shown = context
        .collection()
        .filter(|shown| shown.isolate == set.isolate);
    let heap = context
        .capture
        .snapshot_of_isolate(isolate, shown.map_or(isolate.peak, |shown| shown.index))?
        .heap
        .as_ref()?;
    Some(Subject::Instances(Owned::new(heap, name.as_str().into())))
}

/// The live objects of one type.
pub fn type_subject(gc: &Arc<GcStats>, isolate: usize, id: TypeId) -> Subject {
    let set = gc.set_of_type(isolate, Liveness::Live, id);
    Subject::Types(Owned::new(gc, Arc::new(set)))
}
