//! The findings, ranked.

use anyhow::Result;

use crate::table::{Column, RowId, Rows};
use crate::v8log::Scope;
use crate::views::shared::heat::Heat;
use crate::views::shared::{Table, findings};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "findings",
    Screen::Overview,
    Need::Events,
    build,
    "Causes of slow shapes, each with the line to edit",
)
.reported_at(Scope::Deps);

pub const NONE_FOUND: &str =
    "No rule matched. Polymorphic sites alone are normal; the Sites screen lists them.";

fn build(context: &Context) -> Result<Sheet> {
    let ((listed, hidden), heat) = (findings::listed(context)?, Heat::of(context));
    let (tick_share, change) = (heat.column(), Column::text("change").toned());
    let has_baseline = context
        .loaded
        .baseline
        .as_ref()
        .is_some_and(|baseline| Need::Events.is_met_by(baseline));
    let table = Table::new(heat, listed)
        .column(
            Column::text("finding").screen_only().toned(),
            |_, listed| (&listed.finding().title).into(),
        )
        .column(
            if has_baseline {
                change
            } else {
                change.hidden()
            },
            |_, listed| listed.change.into(),
        )
        .column(Column::text("kind").minor(), |_, listed| {
            listed.finding().kind.name().into()
        })
        .located("Edit", |_, listed| listed.location())
        .column(Column::text("function").reports_only(), |_, listed| {
            listed.function().into()
        })
        .column(Column::text("subject").reports_only(), |_, listed| {
            (&listed.finding().subject).into()
        })
        .column(Column::count("sites"), |_, listed| {
            listed.finding().sites.len().into()
        })
        .column(Column::count("score").minor(), |_, listed| {
            ((listed.finding().score * 10.0).round() / 10.0).into()
        })
        .column(tick_share, |heat, listed| {
            heat.share(&listed.log, listed.finding().place.function)
                .into()
        })
        .column(Column::text("evidence").reports_only(), |_, listed| {
            (&listed.finding().evidence).into()
        })
        .column(Column::text("fix").data_only(), |_, listed| {
            listed.finding().fix.into()
        })
        .toned(|_, listed| listed.tone())
        .about(|_, listed| Some(Subject::Finding(listed.reference)));
    Ok(Sheet::of(table).hiding(hidden).or_say(NONE_FOUND))
}

/// How many of these rows a gate counts: those that are new, or all but those that are gone.
pub fn count_failing(rows: &dyn Rows, shown: &[RowId], only_new: bool) -> usize {
    let change = |row| {
        rows.column_named("change")
            .map(|column| rows.cell(row, column).raw().into_owned())
    };
    shown
        .iter()
        .filter(|&&row| {
            change(row).is_some_and(|change| {
                if only_new {
                    change == "new"
                } else {
                    change != "gone"
                }
            })
        })
        .count()
}
