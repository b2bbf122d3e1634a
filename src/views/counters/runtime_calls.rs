//! Runtime call statistics.

use anyhow::Result;

use crate::base::units::share;
use crate::counters::{call_group, meaning_of};
use crate::load::Data;
use crate::table::{Column, Notation, Total};
use crate::views::{Context, Sheet, Subject, Table, View};

const BY_ISOLATE: &str = "isolate";

pub static RUNTIME_CALLS: View = View::new(
    "runtime-calls",
    Data::RuntimeCalls,
    build,
    "V8's own time and calls, by counter",
)
.grouped_by(&["group", "counter", BY_ISOLATE]);

#[derive(Clone, PartialEq, Eq, Hash)]
struct CounterKey {
    name: String,
    /// `None` where the isolates are summed.
    isolate: Option<String>,
}

pub fn explanation(counter: &str) -> String {
    let group = call_group(counter);
    let of_group = format!("Group {}: {}", group.name(), group.meaning());
    match meaning_of(counter) {
        Some(meaning) => format!("{meaning}\n{of_group}"),
        None => of_group,
    }
}

fn build(context: &Context) -> Result<Sheet> {
    let counters = &context.capture.counters;
    let keeps_isolates_apart = context.grouping == Some(BY_ISOLATE);
    let rows = counters.calls_by(|table, name| CounterKey {
        name: name.to_owned(),
        isolate: keeps_isolates_apart.then(|| table.label.clone()),
    });
    let total = counters.total_calls();
    let share_column = |key| Column::percent(key).titled("Share").totalled(Total::Sum);
    let table = Table::new((), rows)
        .column(
            Column::new("name", Notation::Trail).identity(),
            |(), (key, _)| (&key.name).into(),
        )
        .column(
            Column::micros("time_us").measure().sorted(),
            |(), (_, calls)| calls.time_us.into(),
        )
        .column(share_column("time_share"), move |(), (_, calls)| {
            share(calls.time_us, total.time_us).into()
        })
        .column(
            Column::count("count").titled("Calls").measure(),
            |(), (_, calls)| calls.count.into(),
        )
        .column(
            share_column("count_share").minor(),
            move |(), (_, calls)| share(calls.count, total.count).into(),
        )
        .column(
            Column::micros("time_per_call_us").titled("Per call"),
            |(), (_, calls)| share(calls.time_us, calls.count).into(),
        )
        .column(Column::text("group").minor(), |(), (key, _)| {
            call_group(&key.name).name().into()
        })
        .column(
            Column::text(BY_ISOLATE).hidden().identity(),
            |(), (key, _)| key.isolate.as_ref().into(),
        )
        .bar(|(_, calls)| calls.time_us)
        .about(|(), (key, _)| Some(Subject::note(&key.name, explanation(&key.name))));
    Ok(Sheet::of(table).preferring_rows().with_total())
}
