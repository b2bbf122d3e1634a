//! What each line makes V8's built-ins and native code do.

use anyhow::Result;

use crate::findings::RankedFinding;
use crate::load::Data;
use crate::source::{Basis, Location, Scope};
use crate::table::Column;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static COSTS: View = View::new(
    "costs",
    Data::LoggedTicks,
    build,
    "The lines that spend time in V8's built-ins and native code, with the usual fix",
)
.reported_at(Scope::Deps);

struct CostRow {
    ranked: RankedFinding,
    ticks: u64,
    is_exact: bool,
    generated: Option<Location>,
}

fn build(context: &Context) -> Result<Sheet> {
    let account = context
        .analysis
        .findings
        .cost_account(&context.file, context.settings.scope)?;
    let rows = account.costs.iter().map(|cost| CostRow {
        ranked: RankedFinding::of_cost(&context.file, cost),
        ticks: cost.sum.rounded().ticks,
        is_exact: cost.finding.blame.basis == Basis::Logged,
        generated: cost.generated.clone(),
    });
    let table = Table::new((), rows.filter(|row| row.ticks > 0))
        .column(Column::text("cost").screen_only(), |(), row| {
            row.ranked.finding.words().title.into()
        })
        .column(Column::text("kind").minor().identity(), |(), row| {
            row.ranked.finding.kind().name().into()
        })
        .column(Column::text("function").minor().identity(), |(), row| {
            row.ranked.finding.function_name().into()
        })
        .located("At", |(), row| row.ranked.finding.location().clone())
        .column(Column::count("ticks").measure().sorted(), |(), row| {
            row.ticks.into()
        })
        .column(Column::percent("share"), |(), row| {
            row.ranked.cost_share.into()
        })
        .column(
            Column::plain("exact").reports_only().identity(),
            |(), row| row.is_exact.into(),
        )
        .column(Column::text("evidence").reports_only(), |(), row| {
            row.ranked.finding.words().evidence.into()
        })
        .column(Column::text("fix").reports_only(), |(), row| {
            Some(row.ranked.finding.words().fix)
                .filter(|fix| !fix.is_empty())
                .into()
        })
        .column(Column::path("generated_at").data_only(), |(), row| {
            row.generated.as_ref().map(Location::full).into()
        })
        .bar(|row| row.ticks)
        .about(|(), row| Some(Subject::Finding(row.ranked.clone())));
    Ok(Sheet::of(table).or_say("No line in this scope spent a tick in a built-in or native code. `hot-lines` shows JavaScript's own time."))
}
