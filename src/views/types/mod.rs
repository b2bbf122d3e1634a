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
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};
use crate::base::Owned;
use crate::gc::{GcStats, Liveness, TypeId};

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
.with_subjects(describe, follow);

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

fn follow(_context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    let link = Link::to(&INSTANCE_TYPES);
    match subject {
        Subject::Collection(collection) => Some(
            Link {
                collection: Some(collection.id),
                ..link
            }
            .into(),
        ),
        Subject::Types(_) if from != Some(&INSTANCE_TYPES) => Some(link.revealing(subject).into()),
        _ => None,
    }
}

/// The live objects of one type.
pub fn type_subject(gc: &Arc<GcStats>, isolate: usize, id: TypeId) -> Subject {
    let set = gc.set_of_type(isolate, Liveness::Live, id);
    Subject::Types(Owned::new(gc, Arc::new(set)))
}
