//! A few figures for each kind of file.

use anyhow::Result;

use crate::base::text::file_name;
use crate::counters::Calls;
use crate::gc::Liveness;
use crate::heap::Heap;
use crate::table::{Column, Format};
use crate::v8log::Log;
use crate::views::shared::Table;
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "summary",
    Screen::Overview,
    Need::Nothing,
    build,
    "Counts and totals",
);

type Metrics = Vec<(&'static str, u64)>;

fn build(context: &Context) -> Result<Sheet> {
    let capture = context.capture();
    let logs = capture
        .logs
        .iter()
        .map(|log| (Some(&log.file), of_log(context, log)));
    let heaps = capture
        .heaps
        .iter()
        .map(|heap| (Some(&heap.file), of_heap(heap)));
    let parts = logs.chain(heaps).chain([(
        capture
            .files
            .first()
            .filter(|_| capture.files.len() == 1)
            .map(|file| &file.name),
        of_statistics(context),
    )]);
    let rows = parts.flat_map(|(file, metrics)| {
        metrics.into_iter().map(move |(metric, value)| {
            (metric, value, file.map(|file| file_name(file).to_owned()))
        })
    });
    let file = if capture.files.len() > 1 {
        Column::text("file")
    } else {
        Column::text("file").data_only()
    };
    let table = Table::new((), rows)
        .column(Column::text("metric").identity(), |(), (metric, ..)| {
            (*metric).into()
        })
        .column(Column::count("value").measure(), |(), (_, value, _)| {
            (*value).into()
        })
        .column(
            Column::new("about", Format::Drawing)
                .titled("")
                .screen_only(),
            |(), (metric, value, _)| {
                let unit = [("_bytes", Format::Bytes), ("_us", Format::Micros)]
                    .into_iter()
                    .find(|(suffix, _)| metric.ends_with(suffix));
                unit.map(|(_, format)| format.show((*value).into())).into()
            },
        )
        .column(file, |(), (.., file)| file.as_ref().into());
    Ok(Sheet::of(table))
}

fn of_log(context: &Context, log: &Log) -> Metrics {
    // The explorer's scope is for browsing; its summary still says what the file holds.
    let counts =
        |origin, time| context.is_screen || context.in_scope(origin) && context.in_range(time);
    let forest = &log.maps;
    let maps = || {
        forest
            .ids()
            .filter(|&map| counts(log.origin_of_map(map), forest.time(map)))
    };
    let misses = log
        .sites
        .misses
        .iter()
        .filter(|miss| counts(log.origin_at(log.sites[miss.site].position), miss.time));
    let ticks = log.profile.ticks.iter().filter(|tick| {
        counts(
            log.functions[log.profile.stacks[tick.stack].function].origin,
            tick.time,
        )
    });
    let metrics = [
        ("maps", maps().count()),
        (
            "map_edges",
            maps().filter(|&map| forest.edge(map).is_some()).count(),
        ),
        (
            "root_maps",
            maps().filter(|&map| forest.parent(map).is_none()).count(),
        ),
        (
            "deprecated_maps",
            maps().filter(|&map| forest.is_deprecated(map)).count(),
        ),
        (
            "max_depth",
            maps()
                .map(|map| forest.depth(map) as usize)
                .max()
                .unwrap_or(0),
        ),
        ("ic_events", misses.count()),
        (
            "deopts",
            log.deopts
                .iter()
                .filter(|deopt| counts(log.origin_of_script(deopt.innermost().0), deopt.time))
                .count(),
        ),
        ("ticks", ticks.count()),
        (
            "code_objects",
            log.code
                .iter()
                .filter(|code| counts(log.functions[code.function].origin, code.time))
                .count(),
        ),
        ("scripts", log.source_count),
    ];
    metrics.map(|(metric, value)| (metric, value as u64)).into()
}

fn of_heap(heap: &Heap) -> Metrics {
    let (graph, sums) = (&heap.graph, heap.graph.statistics());
    vec![
        ("nodes", graph.node_count() as u64),
        ("edges", graph.edge_count() as u64),
        (
            "unreachable_nodes",
            graph
                .nodes()
                .filter(|&node| !heap.is_reachable(node))
                .count() as u64,
        ),
        (
            "detached_nodes",
            graph
                .nodes()
                .filter(|&node| graph.is_detached(node))
                .count() as u64,
        ),
        ("total_bytes", sums.total),
        ("native_bytes", sums.native),
        ("typed_array_bytes", sums.typed_arrays),
        ("code_bytes", sums.code),
        ("string_bytes", sums.strings),
        ("js_array_bytes", sums.js_arrays),
        ("system_bytes", sums.system),
    ]
}

/// Statistics from several files are pooled.
fn of_statistics(context: &Context) -> Metrics {
    let (gc, counters) = (context.gc(), &context.capture().counters);
    let collections = || gc.isolates.iter().flat_map(|isolate| &isolate.collections);
    let complete = || collections().filter_map(|collection| collection.complete(Liveness::Live));
    let mut calls = Calls::default();
    counters
        .call_tables
        .iter()
        .flat_map(|table| table.calls.values())
        .for_each(|&more| calls.add(more));
    let metrics = [
        (Need::Collections, "isolates", gc.isolates.len() as u64),
        (Need::Collections, "gcs", collections().count() as u64),
        (
            Need::Collections,
            "incomplete_gcs",
            (collections().count() - complete().count()) as u64,
        ),
        (
            Need::Collections,
            "peak_live_bytes",
            complete()
                .map(|census| gc.heap_bytes(census))
                .max()
                .unwrap_or(0),
        ),
        (Need::Pauses, "gc_pauses", gc.pauses.len() as u64),
        (
            Need::Pauses,
            "gc_pause_us",
            gc.pauses
                .iter()
                .map(|pause| pause.pause_us)
                .fold(0, u64::saturating_add),
        ),
        (
            Need::Zones,
            "peak_zone_bytes",
            gc.zones
                .iter()
                .map(|zones| zones.peak_bytes())
                .max()
                .unwrap_or(0),
        ),
        (Need::RuntimeCalls, "runtime_calls", calls.count),
        (Need::RuntimeCalls, "runtime_call_us", calls.time_us),
        (Need::CounterDump, "counters", counters.dumped.len() as u64),
    ];
    metrics
        .into_iter()
        .filter(|(need, ..)| need.is_met_by(context.capture()))
        .map(|(_, metric, value)| (metric, value))
        .collect()
}
