//! The lines and the objects behind one leak.

use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::object_tree::opening_to_objects;
use crate::base::Owned;
use crate::base::units::plural;
use crate::findings::{Blame, HeldObjects, Leak, RankedFinding};
use crate::load::Data;
use crate::source::Scope;
use crate::table::Column;
use crate::views::subject::NodeSet;
use crate::views::view::Coverage;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static HOLDER: View = View::new(
    "holder",
    Data::JavaScriptHeap,
    build,
    "The lines and objects behind the Nth leak (--id N)",
)
.covering(Coverage::Capture)
.reported_at(Scope::Deps)
.reading_series()
.drill_down();

const ABOUT_SIZES: &str = "The leak counts an object once for each entry that has it, and its size has all that these lead to. Each retains only what nothing else refers to, which can be far less.";

struct HolderRow {
    text: String,
    subject: Subject,
    /// Of the holder, or of the largest entry.
    object_id: Option<u64>,
}

fn build(context: &Context) -> Result<Sheet> {
    let ranked = chosen(context)?;
    let retention = ranked.finding.leak().and_then(Leak::retention);
    let mut rows = lines(&ranked);
    if let Some(retention) = retention {
        rows.extend(object_rows(&ranked, &retention.objects));
    }
    let table = Table::new((), rows)
        .column(Column::text("item").titled("").toned(), |(), row| {
            (&row.text).into()
        })
        .located("At", |(), row| row.subject.location().unwrap_or_default())
        .column(Column::id("id").reports_only(), |(), row| {
            row.object_id.into()
        })
        .with_object_columns()
        .about(|(), row| Some(row.subject.clone()));
    let sheet = opening_to_objects(&context.about(&ranked.file), table);
    Ok(sheet.opened(1).noting(&ranked.finding.words().title))
}

/// The leak that a link or `--id` names.
fn chosen(context: &Context) -> Result<RankedFinding> {
    if let Some(Subject::Finding(ranked)) = &context.focus {
        return Ok(ranked.clone());
    }
    let rank = context
        .settings
        .id
        .context("this table is about one leak: give its rank with --id, from 1")?;
    let (rows, _) = context.scoped(context.analysis.findings.leaks(), |ranked| {
        ranked.finding.origin
    });
    let ranked = (rank as usize)
        .checked_sub(1)
        .and_then(|index| rows.get(index).copied());
    ranked.cloned().context("there is no leak of that rank")
}

fn lines(RankedFinding { file, finding, .. }: &RankedFinding) -> Vec<HolderRow> {
    let row = |line: &Blame| HolderRow {
        text: line.role_text(),
        subject: Subject::Place(Owned::new(file, line.location.clone())),
        object_id: None,
    };
    let lines = std::iter::once(&finding.blame).chain(&finding.related);
    lines
        .filter(|line| line.location.is_known())
        .map(row)
        .collect()
}

fn object_rows(ranked: &RankedFinding, objects: &HeldObjects) -> Vec<HolderRow> {
    let Owned {
        owner: heap,
        id: holder,
    } = &objects.holder;
    let row = |text: String, set: NodeSet, object| HolderRow {
        subject: Subject::Nodes(Owned::new(
            heap,
            Arc::new(NodeSet {
                title: text.clone(),
                ..set
            }),
        )),
        object_id: Some(heap.graph.id(object)),
        text,
    };
    let of_holder = NodeSet {
        holder: Some(*holder),
        ..NodeSet::default()
    };
    let mut rows = vec![row(
        format!("the holder, {}", ranked.finding.words().subject),
        of_holder,
        *holder,
    )];
    if let Some(largest) = heap.largest_of(&objects.entries) {
        let entries = NodeSet {
            nodes: objects.entries.clone(),
            remarks: vec![ABOUT_SIZES.to_owned()],
            ..NodeSet::default()
        };
        let mut text = format!("its {}", plural(objects.entries.len(), "object"));
        if objects.has_keys {
            text += ", keys included";
        }
        rows.push(row(text, entries, largest));
    }
    rows
}
