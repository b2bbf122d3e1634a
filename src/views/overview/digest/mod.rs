//! The first screen: what is wrong, what the files hold, what was skipped and what is missing.

mod files;
mod memory;
mod time;

use anyhow::Result;

use crate::load::Data;
use crate::source::Scope;
use crate::table::{Column, Tone};
use crate::views::view::Coverage;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static OVERVIEW: View = View::new(
    "overview",
    Data::Anything,
    build,
    "The main results of every file",
)
.covering(Coverage::Digest)
.reported_at(Scope::Deps);

const ITEMS_SHOWN: usize = 5;

#[derive(Default)]
struct DigestItem {
    text: String,
    place: String,
    figure: String,
    tone: Tone,
    subject: Option<Subject>,
}

impl DigestItem {
    /// A row that the detail pane explains, and that may lead to a table.
    fn note(text: impl Into<String>, explanation: impl Into<String>, table: Option<&View>) -> Self {
        let text = text.into();
        let subject = Subject::linked_note(&text, explanation, table.map(|view| view.name));
        Self {
            text,
            subject: Some(subject),
            ..Self::default()
        }
    }

    fn with_figure(self, figure: String) -> Self {
        Self { figure, ..self }
    }

    fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

/// One with no items is left out.
#[derive(Default)]
struct Section {
    heading: DigestItem,
    items: Vec<DigestItem>,
}

impl Section {
    fn new(
        title: impl Into<String>,
        about: &str,
        table: Option<&View>,
        items: impl IntoIterator<Item = DigestItem>,
    ) -> Self {
        Self {
            heading: DigestItem::note(title, about, table).toned(Tone::Strong),
            items: items.into_iter().collect(),
        }
    }

    /// The first rows of a table.
    fn leading_to(table: &View, title: &str, items: impl IntoIterator<Item = DigestItem>) -> Self {
        Self::new(title, table.about, Some(table), items)
    }
}

fn build(context: &Context) -> Result<Sheet> {
    let sections = [
        time::findings(context)?,
        memory::holders(context),
        memory::growing_types(context),
        time::pauses(context),
        time::runtime_calls(context),
        files::contents(context),
        files::skipped(context),
        files::missing(context),
    ];
    let mut rows = Vec::new();
    for section in sections
        .into_iter()
        .filter(|section| !section.items.is_empty())
    {
        let heading = rows.len();
        rows.push((None, section.heading));
        rows.extend(section.items.into_iter().map(|item| (Some(heading), item)));
    }
    let table = Table::tree((), rows)
        .column(Column::text("item").titled("").toned(), |(), item| {
            (&item.text).into()
        })
        .column(Column::path("at").titled(""), |(), item| {
            (&item.place).into()
        })
        .column(Column::text("figure").titled(""), |(), item| {
            (&item.figure).into()
        })
        .toned(|(), item| item.tone)
        .about(|(), item| item.subject.clone());
    Ok(Sheet::of(table).under_headings())
}
