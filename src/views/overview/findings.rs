//! The findings, ranked.

use anyhow::Result;

use crate::base::Change;
use crate::findings::RankedFinding;
use crate::load::Data;
use crate::source::Scope;
use crate::table::{Column, Tone};
use crate::views::profile::{tick_share, tick_share_column};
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

fn build(context: &Context) -> Result<Sheet> {
    let ranking = context.analysis.findings.ranking(context.settings.scope)?;
    let rows = ranking.findings.into_iter().map(|ranked| {
        let start = ranked.finding.function_start.as_ref();
        (
            start.and_then(|start| tick_share(context, &ranked.file, start)),
            ranked,
        )
    });
    let change = Column::text("change").toned();
    let change = if ranking.has_baseline {
        change
    } else {
        change.hidden()
    };
    let table = Table::new((), rows)
        .column(
            Column::text("finding").screen_only().toned(),
            |(), (_, row)| (&row.finding.title).into(),
        )
        .column(change, |(), (_, row)| row.change.map(Change::name).into())
        .column(Column::text("kind").minor(), |(), (_, row)| {
            row.finding.kind.name().into()
        })
        .located("Edit", |(), (_, row)| row.finding.location.clone())
        .column(Column::text("function").reports_only(), |(), (_, row)| {
            row.finding.function.as_ref().into()
        })
        .column(Column::text("subject").reports_only(), |(), (_, row)| {
            (&row.finding.subject).into()
        })
        .column(Column::count("sites"), |(), (_, row)| {
            row.finding.sites.len().into()
        })
        .column(Column::count("score").minor(), |(), (_, row)| {
            to_tenths(row.finding.score).into()
        })
        .column(tick_share_column(context), |(), &(tick_share, _)| {
            tick_share.into()
        })
        .column(Column::text("evidence").reports_only(), |(), (_, row)| {
            (&row.finding.evidence).into()
        })
        .column(Column::text("fix").data_only(), |(), (_, row)| {
            row.finding.fix.into()
        })
        .toned(|(), (_, row)| tone_of(row))
        .about(|(), (_, row)| Some(Subject::Finding(row.clone())));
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
