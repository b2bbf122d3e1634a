//! Idle time, by the `await` that it ended.

use anyhow::Result;

use super::chart;
use crate::base::units::share;
use crate::findings::{Occupation, RankedFinding, WaitAccount};
use crate::load::Data;
use crate::table::Column;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static WAITS: View = View::new(
    "waits",
    Data::Ticks,
    build,
    "Idle time, by the await that it ended",
)
.charted(chart);

struct WaitRow {
    ranked: RankedFinding,
    micros: u64,
}

impl WaitRow {
    /// `None` for the time that no await ended.
    fn count(&self) -> Option<u64> {
        match self.ranked.finding.occupation()? {
            Occupation::Wait(wait) => Some(wait.count),
            _ => None,
        }
    }
}

fn build(context: &Context) -> Result<Sheet> {
    let WaitAccount { waits, whole_us } =
        WaitAccount::of(&context.file, context.profile(), context.settings.range);
    let rows = waits.into_iter().map(|(finding, micros)| WaitRow {
        ranked: RankedFinding::unpriced(&context.file, finding),
        micros,
    });
    let table = Table::new((), rows)
        .column(Column::text("wait").screen_only(), |(), row| {
            row.ranked.finding.words().title.into()
        })
        .column(Column::text("function").minor().identity(), |(), row| {
            row.ranked.finding.function_name().into()
        })
        .on_line("At", |(), row| row.ranked.finding.location().clone())
        .column(Column::count("count").reports_only(), |(), row| {
            row.count().into()
        })
        .column(
            Column::micros("waited_us")
                .titled("Waited")
                .measure()
                .sorted(),
            |(), row| row.micros.into(),
        )
        .column(Column::percent("share"), move |(), row| {
            share(row.micros, whole_us).into()
        })
        .column(Column::text("evidence").reports_only(), |(), row| {
            row.count()
                .map(|_| row.ranked.finding.words().evidence)
                .into()
        })
        .bar(|row| row.micros)
        .about(|(), row| Some(Subject::Finding(row.ranked.clone())));
    Ok(Sheet::of(table).or_say("This thread was never idle."))
}
