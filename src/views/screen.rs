//! What the catalogue knows about a screen.

use anyhow::Result;

use super::detail::Detail;
use super::heap::LIBRARIES;
use super::link::Lead;
use super::{Context, Subject, View};

type Describe = fn(&mut Detail, &Context, &Subject) -> Result<()>;
type Follow = fn(&Context, Option<&View>, &Subject) -> Option<Lead>;

/// Each kind of subject is at home on one screen, which describes it and says where it leads, whatever table it is in.
/// Every screen is asked about every subject, and passes over those that are not its own.
pub struct Screen {
    pub name: &'static str,
    /// It opens on the first that has data.
    pub tables: &'static [&'static View],
    pub(super) describe: Describe,
    pub(super) follow: Follow,
}

impl Screen {
    /// A screen with no subjects of its own.
    pub(super) const fn new(name: &'static str, tables: &'static [&'static View]) -> Self {
        Self {
            name,
            tables,
            describe: |_, _, _| Ok(()),
            follow: |_, _, _| None,
        }
    }

    /// The name on its tab. A Dart build has no heap, though its profile is written as one.
    pub fn title(&self, first_table: &View) -> &'static str {
        if *first_table == LIBRARIES {
            "Size"
        } else {
            self.name
        }
    }

    pub(super) const fn with_subjects(self, describe: Describe, follow: Follow) -> Self {
        Self {
            describe,
            follow,
            ..self
        }
    }
}

impl PartialEq for Screen {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
