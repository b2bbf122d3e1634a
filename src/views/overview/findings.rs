//! The findings, ranked.

use anyhow::Result;

use crate::base::Change;
use crate::base::units::{percent, plural};
use crate::findings::{Finding, LEAST_NOTABLE_SHARE, RankedFinding};
use crate::load::Data;
use crate::profile::Function;
use crate::source::Scope;
use crate::table::{Cell, Column, Tone};
use crate::views::profile::{cost_share_column, tick_share};
use crate::views::view::Coverage;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static FINDINGS: View = View::new(
    "findings",
    Data::Events,
    build,
    "Causes of slow shapes, each with the line to edit",
)
.covering(Coverage::Capture)
.reported_at(Scope::Deps);

pub const NONE_FOUND: &str =
    "No rule matched. Polymorphic sites alone are normal; the Sites screen lists them.";

pub const ABOUT_NEGLIGIBLE: &str =
    "These are true, but the profile shows next to no time at their lines and sites.";

pub fn negligible_title(count: usize) -> String {
    format!(
        "{}, each under {}",
        plural(count, "more finding"),
        percent(LEAST_NOTABLE_SHARE)
    )
}

enum FindingRow {
    Finding {
        ranked: RankedFinding,
        tick_share: Option<f64>,
    },
    /// It opens to this many negligible findings.
    Fold(usize),
}

impl FindingRow {
    fn ranked(&self) -> Option<&RankedFinding> {
        match self {
            Self::Finding { ranked, .. } => Some(ranked),
            Self::Fold(_) => None,
        }
    }

    fn finding(&self) -> Option<&Finding> {
        Some(&self.ranked()?.finding)
    }
}

/// The explorer folds the negligible ones into a last row.
fn rows(context: &Context, findings: Vec<RankedFinding>) -> Table<(), FindingRow> {
    let row = |ranked: RankedFinding| {
        let start = ranked.finding.function.as_ref().map(Function::location);
        FindingRow::Finding {
            tick_share: start.and_then(|start| tick_share(context, &ranked.file, &start)),
            ranked,
        }
    };
    let (folded, shown): (Vec<_>, Vec<_>) = findings
        .into_iter()
        .partition(|ranked| context.is_screen && ranked.is_negligible());
    if folded.is_empty() {
        return Table::new((), shown.into_iter().map(row));
    }
    let mut rows: Vec<_> = shown
        .into_iter()
        .map(|ranked| (None, row(ranked)))
        .collect();
    let fold = rows.len();
    rows.push((None, FindingRow::Fold(folded.len())));
    rows.extend(folded.into_iter().map(|ranked| (Some(fold), row(ranked))));
    Table::tree((), rows)
}

fn build(context: &Context) -> Result<Sheet> {
    let ranking = context.analysis.findings.ranking(context.settings.scope)?;
    let change = Column::text("change").toned();
    let change = if ranking.has_baseline {
        change
    } else {
        change.hidden()
    };
    let table = rows(context, ranking.findings)
        .column(
            Column::text("finding").screen_only().toned(),
            |(), row| match row {
                FindingRow::Finding { ranked, .. } => ranked.finding.words().title.into(),
                FindingRow::Fold(count) => negligible_title(*count).into(),
            },
        )
        .column(change, |(), row| {
            row.ranked()
                .and_then(|ranked| ranked.change)
                .map(Change::name)
                .into()
        })
        .column(Column::text("kind").minor(), |(), row| {
            row.finding().map(|finding| finding.kind().name()).into()
        })
        .located("Edit", |(), row| {
            row.finding()
                .map(|finding| finding.location().clone())
                .unwrap_or_default()
        })
        .column(Column::text("function").reports_only(), |(), row| {
            row.finding()
                .and_then(|finding| finding.function_name())
                .into()
        })
        .column(Column::text("subject").reports_only(), |(), row| {
            row.finding().map(|finding| finding.words().subject).into()
        })
        .column(cost_share_column(context), |(), row| {
            row.ranked().and_then(|ranked| ranked.cost_share).into()
        })
        .column(Column::count("sites"), |(), row| {
            row.finding().map(|finding| finding.sites().len()).into()
        })
        .column(Column::count("score").minor(), |(), row| {
            row.finding()
                .map(|finding| to_tenths(finding.score()))
                .into()
        })
        .column(
            Column::percent("tick_share").data_only(),
            |(), row| match row {
                FindingRow::Finding { tick_share, .. } => (*tick_share).into(),
                FindingRow::Fold(_) => Cell::Null,
            },
        )
        .column(Column::text("evidence").reports_only(), |(), row| {
            row.finding().map(|finding| finding.words().evidence).into()
        })
        .column(Column::text("fix").data_only(), |(), row| {
            row.finding().map(|finding| finding.words().fix).into()
        })
        .column(Column::text("improves").data_only(), |(), row| {
            row.finding().map(|finding| finding.words().improves).into()
        })
        .toned(|(), row| row.ranked().map_or(Tone::Dim, tone_of))
        .about(|(), row| {
            Some(match row {
                FindingRow::Finding { ranked, .. } => Subject::Finding(ranked.clone()),
                FindingRow::Fold(count) => {
                    Subject::note(negligible_title(*count), ABOUT_NEGLIGIBLE)
                }
            })
        });
    Ok(Sheet::of(table).hiding(ranking.hidden).or_say(NONE_FOUND))
}

fn to_tenths(score: f64) -> f64 {
    (score * 10.0).round() / 10.0
}

pub fn tone_of(ranked: &RankedFinding) -> Tone {
    match ranked.change {
        Some(Change::Gone) => Tone::Good,
        Some(Change::New) => Tone::Bad,
        _ => Tone::Plain,
    }
}
