//! Runtime call statistics.

use anyhow::Result;

use crate::base::fold_in_order;
use crate::base::units::{self, share};
use crate::counters::{Calls, call_group};
use crate::table::Column;
use crate::views::shared::Table;
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "runtime-calls",
    Screen::Counters,
    Need::RuntimeCalls,
    build,
    "V8's own time and calls, by counter",
)
.grouped_by(&["group", "counter", "isolate"]);

fn build(context: &Context) -> Result<Sheet> {
    let is_apart = context.is_screen && VIEW.grouping(context) == Some("isolate");
    let tables = context.capture().counters.call_tables.iter();
    let each = tables.flat_map(|table| {
        table.calls.iter().map(move |(name, calls)| {
            (
                (name.clone(), is_apart.then(|| table.label.clone())),
                *calls,
            )
        })
    });
    let mut rows = fold_in_order(each, Calls::add);
    rows.sort_by_key(|(_, calls)| std::cmp::Reverse((calls.time_us, calls.count)));
    let mut total = Calls::default();
    rows.iter().for_each(|&(_, calls)| total.add(calls));
    let table = Table::new((), rows)
        .column(Column::text("name").identity(), |(), ((name, _), _)| {
            name.into()
        })
        .column(
            Column::micros("time_us").measure().sorted(),
            |(), (_, calls)| calls.time_us.into(),
        )
        .column(
            Column::percent("time_share").titled("Share"),
            move |(), (_, calls)| share(calls.time_us, total.time_us).into(),
        )
        .column(
            Column::count("count").titled("Calls").measure(),
            |(), (_, calls)| calls.count.into(),
        )
        .column(
            Column::percent("count_share").titled("Share").minor(),
            move |(), (_, calls)| share(calls.count, total.count).into(),
        )
        .column(
            Column::micros("time_per_call_us").titled("Per call"),
            |(), (_, calls)| share(calls.time_us, calls.count).into(),
        )
        .column(Column::text("group").minor(), |(), ((name, _), _)| {
            call_group(name).name().into()
        })
        .column(
            Column::text("isolate").hidden().identity(),
            |(), ((_, label), _)| label.as_ref().into(),
        )
        .bar(|(_, calls)| calls.time_us)
        .about(|(), ((name, _), _)| {
            let group = call_group(name);
            let meaning = group.meaning();
            Some(Subject::note(
                group.name(),
                format!("{meaning} Times are self times, over all threads."),
                None,
            ))
        });
    let note = format!(
        "total {}, {}",
        units::micros(total.time_us as f64),
        units::plural(total.count, "call")
    );
    Ok(Sheet {
        prefers_rows: true,
        ..Sheet::of(table).noting(note)
    })
}
