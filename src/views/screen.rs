//! What the catalogue knows about a screen.

use anyhow::Result;

use super::detail::Detail;
use super::glossary::Glossary;
use super::heap::LIBRARIES;
use super::link::Lead;
use super::{Context, Subject, View};
use crate::load::{Data, Loaded};

type Describe = fn(&mut Detail, &Context, &Subject) -> Result<()>;
type Follow = fn(&Context, Option<&View>, &Subject) -> Option<Lead>;

/// Each kind of subject is at home on one screen, which describes it and says where it leads, whatever table it is in.
/// Every screen is asked about every subject, and passes over those that are not its own.
pub struct Screen {
    pub name: &'static str,
    /// It opens on the first that has data.
    pub tables: &'static [&'static View],
    pub words: Glossary,
    /// What Enter says on a row that leads nowhere.
    pub dead_end: &'static str,
    pub(super) describe: Describe,
    pub(super) follow: Follow,
}

impl Screen {
    /// A screen with no subjects of its own.
    pub(super) const fn new(name: &'static str, tables: &'static [&'static View]) -> Self {
        Self {
            name,
            tables,
            words: &[],
            dead_end: "this row leads nowhere",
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

    pub fn first_table(&self, loaded: &Loaded) -> Option<&'static View> {
        self.tables
            .iter()
            .copied()
            .find(|view| !view.is_drill_down && view.has_data(loaded))
    }

    /// The first that a current Node can fill.
    pub fn usual_table(&self) -> &'static View {
        let is_usual =
            |view: &&View| !matches!(view.needs, Data::Dart | Data::RuntimeCalls | Data::Memory);
        self.tables
            .iter()
            .copied()
            .find(is_usual)
            .unwrap_or(self.tables[0])
    }

    /// For when no file has anything for it.
    pub fn how_to_fill(&self) -> String {
        let kind = match self.usual_table().needs {
            Data::Heap => "--heap ",
            Data::ObjectStats => "--gc-stats ",
            _ => "",
        };
        format!(
            "nothing for {} here; try v8scope record {kind}-- node app.js",
            self.name
        )
    }

    pub(super) const fn with_words(self, words: Glossary) -> Self {
        Self { words, ..self }
    }

    pub(super) const fn with_dead_end(self, dead_end: &'static str) -> Self {
        Self { dead_end, ..self }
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
