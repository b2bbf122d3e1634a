//! A few figures for each kind of file.

use std::sync::Arc;

use anyhow::Result;

use crate::gc::Liveness;
use crate::heap::Heap;
use crate::load::{Capture, Data, File};
use crate::profile::{Profile, Unit, VmState};
use crate::source::Origin;
use crate::table::{Column, Notation};
use crate::v8log::Log;
use crate::views::{Context, Sheet, Table, View};

pub static SUMMARY: View = View::new("summary", Data::Anything, build, "Counts and totals");

/// `None` is what the file cannot tell.
type Metrics = Vec<(&'static str, Option<u64>)>;

struct MetricRow {
    metric: &'static str,
    value: Option<u64>,
    file: Option<String>,
    /// Equal for a file and its partner in the baseline, and for no others.
    pair: Option<usize>,
}

fn build(context: &Context) -> Result<Sheet> {
    let capture = &context.capture;
    let mut rows = Vec::new();
    let mut add = |metrics: Metrics, file: Option<&Arc<File>>, pair: Option<usize>| {
        let file = file.map(|file| file.short_name().to_owned());
        rows.extend(metrics.into_iter().map(|(metric, value)| MetricRow {
            metric,
            value,
            file: file.clone(),
            pair,
        }));
    };
    for file in capture.ranked_files() {
        if let Some(log) = &file.log {
            add(
                of_log(context, file, log),
                Some(file),
                pair_of(context, file, Data::Scripts),
            );
        }
    }
    for file in capture
        .ranked_files()
        .filter(|file| file.log.is_none() && file.heap.is_none())
    {
        if let Some(profile) = &file.profile {
            add(
                of_profile(profile),
                Some(file),
                pair_of(context, file, Data::Stacks),
            );
        }
    }
    for file in capture.ranked_files() {
        if let Some(heap) = &file.heap {
            add(
                of_heap(heap),
                Some(file),
                pair_of(context, file, Data::Heap),
            );
        }
    }
    let (only_file, file_column) = match &capture.files[..] {
        [only] => (Some(only), Column::text("file").data_only()),
        _ => (None, Column::text("file")),
    };
    add(of_statistics(capture), only_file, None);

    if context.is_screen {
        rows.retain(|row| row.value.is_some());
    }

    let table = Table::new((), rows)
        .column(Column::text("metric").identity(), |(), row| {
            row.metric.into()
        })
        .column(Column::count("value").measure(), |(), row| row.value.into())
        .column(
            Column::new("about", Notation::Drawing)
                .titled("")
                .screen_only(),
            |(), row| with_unit(row).into(),
        )
        .column(file_column, |(), row| row.file.as_ref().into())
        .column(Column::plain("pair").hidden().identity(), |(), row| {
            row.pair.into()
        });
    Ok(Sheet::of(table))
}

/// The place of the file's partner among all files or, with none, its own.
fn pair_of(context: &Context, file: &Arc<File>, data: Data) -> Option<usize> {
    let loaded = context.loaded();
    let named = loaded.paired_with(file, data).unwrap_or(file);
    loaded.files().position(|other| other == named)
}

fn with_unit(row: &MetricRow) -> Option<String> {
    let notation = match row.metric.rsplit('_').next()? {
        "bytes" => Notation::Bytes,
        "us" => Notation::Micros,
        _ => return None,
    };
    Some(notation.show(row.value?.into()))
}

fn of_log(context: &Context, file: &File, log: &Log) -> Metrics {
    let counts = |origin: Origin, time| context.in_scope(origin) && context.in_range(time);
    let totals = log.totals(counts);
    let ticks = file.profile.as_ref().map_or(0, |profile| {
        profile
            .samples
            .iter()
            .filter(|sample| {
                counts(
                    profile.functions[profile.running(sample)].origin(),
                    sample.time,
                )
            })
            .count()
    });
    let metrics = [
        ("maps", totals.maps),
        ("map_edges", totals.map_edges),
        ("root_maps", totals.root_maps),
        ("deprecated_maps", totals.deprecated_maps),
        ("max_depth", totals.max_depth),
        ("ic_events", totals.ic_events),
        ("deopts", totals.deopts),
        ("ticks", ticks),
        ("code_objects", totals.code_objects),
        ("scripts", log.source_count),
    ];
    metrics
        .map(|(metric, value)| (metric, Some(value as u64)))
        .into()
}

fn known<const COUNT: usize>(metrics: [(&'static str, u64); COUNT]) -> Metrics {
    metrics.map(|(metric, value)| (metric, Some(value))).into()
}

fn of_profile(profile: &Profile) -> Metrics {
    let total = profile.total();
    if profile.is_of_memory() {
        return known([
            ("live_bytes", total.amount),
            ("samples", profile.allocations.len() as u64),
        ]);
    }
    let by_state = profile.weigh_by(|sample| Some(sample.state));
    let ticks_in = |wanted| {
        by_state
            .iter()
            .find(|&&(state, _)| state == wanted)
            .map_or(0, |(_, weight)| weight.ticks)
    };
    let mut metrics = known([("ticks", total.ticks)]);
    if let Some(time) = profile.amount_in(Unit::Micros, total) {
        metrics.push(("sampled_us", Some(time)));
    }
    metrics.extend(known([
        ("threads", profile.threads.len() as u64),
        ("idle_ticks", ticks_in(VmState::Idle)),
        ("gc_ticks", ticks_in(VmState::Gc)),
    ]));
    metrics
}

fn of_heap(heap: &Heap) -> Metrics {
    let graph = &heap.graph;
    let unreachable = graph.nodes().filter(|&node| !heap.is_reachable(node));
    let detached = graph.nodes().filter(|&node| graph.is_detached(node));
    let sums = graph.statistics();
    let unless_dart = |value: u64| (!graph.is_dart).then_some(value);
    vec![
        ("nodes", Some(graph.node_count() as u64)),
        ("edges", Some(graph.edge_count() as u64)),
        ("unreachable_nodes", Some(unreachable.count() as u64)),
        ("detached_nodes", unless_dart(detached.count() as u64)),
        ("total_bytes", Some(sums.total)),
        ("native_bytes", unless_dart(sums.native)),
        ("typed_array_bytes", unless_dart(sums.typed_arrays)),
        ("code_bytes", unless_dart(sums.code)),
        ("string_bytes", unless_dart(sums.strings)),
        ("js_array_bytes", unless_dart(sums.js_arrays)),
        ("system_bytes", unless_dart(sums.system)),
    ]
}

/// Statistics from several files are pooled.
fn of_statistics(capture: &Capture) -> Metrics {
    let gc = &capture.gc;
    let mut metrics = Metrics::new();
    if capture.has(Data::ObjectStats) {
        let collections = gc.collections().count();
        let complete = gc
            .collections()
            .filter_map(|collection| collection.complete(Liveness::Live));
        let live_bytes: Vec<_> = complete.map(|census| gc.heap_bytes(census)).collect();
        metrics.extend(known([
            ("isolates", gc.isolates.len() as u64),
            ("gcs", collections as u64),
            ("incomplete_gcs", (collections - live_bytes.len()) as u64),
        ]));
        metrics.push(("peak_live_bytes", live_bytes.into_iter().max()));
    }
    if capture.has(Data::Pauses) {
        metrics.extend(known([
            ("gc_pauses", gc.pauses.len() as u64),
            ("gc_pause_us", gc.total_pause_us()),
        ]));
    }
    if let Some(peak) = gc.zones.iter().map(|zones| zones.peak_bytes()).max() {
        metrics.push(("peak_zone_bytes", Some(peak)));
    }
    if capture.has(Data::RuntimeCalls) {
        let calls = capture.counters.total_calls();
        metrics.extend(known([
            ("runtime_calls", calls.count),
            ("runtime_call_us", calls.time_us),
        ]));
    }
    if capture.has(Data::CounterDump) {
        metrics.push(("counters", Some(capture.counters.dumped.len() as u64)));
    }
    metrics
}
