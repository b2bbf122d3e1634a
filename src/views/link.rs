//! Where Enter leads.

use std::sync::Arc;

use super::{Subject, View};
use crate::base::TimeRange;
use crate::gc::CollectionId;
use crate::load::File;

pub struct Link {
    pub view: &'static View,
    /// What the table is narrowed to.
    pub focus: Option<Subject>,
    /// The row to put the cursor on.
    pub reveal: Option<Subject>,
    /// The file of those two, which the table must show.
    pub file: Option<Arc<File>>,
    pub collection: Option<CollectionId>,
    /// What the timeline is narrowed to.
    pub range: Option<TimeRange>,
}

impl Link {
    pub(super) fn to(view: &'static View) -> Self {
        Self {
            view,
            focus: None,
            reveal: None,
            file: None,
            collection: None,
            range: None,
        }
    }

    pub(super) fn revealing(self, subject: &Subject) -> Self {
        Self {
            reveal: Some(subject.clone()),
            ..self
        }
    }

    pub(super) fn focusing(self, subject: &Subject) -> Self {
        Self {
            focus: Some(subject.clone()),
            ..self
        }
    }

    pub(super) fn subject(&self) -> Option<&Subject> {
        self.focus.as_ref().or(self.reveal.as_ref())
    }
}

/// A screen's answer for one of its subjects. It names no table of another screen.
pub enum Lead {
    Table(Box<Link>),
    /// Wherever that one leads.
    Subject(Subject),
    /// To the subject's line of source.
    Source,
}

impl From<Link> for Lead {
    fn from(link: Link) -> Self {
        Self::Table(Box::new(link))
    }
}
