//! The charts that several tables share. Each covers the whole run, whatever range is selected.

use crate::base::fold_in_order;
use crate::base::units::{bytes, plural};
use crate::gc::{Liveness, Role};
use crate::table::Format;
use crate::v8log::{Log, Origin};
use crate::views::chart::Bar;
use crate::views::{Chart, Collections, Context, Marker, Timeline};

/// There are colours for this many groups. The rest share one.
const GROUPS_STACKED: usize = 5;

/// Counts the events that are in scope or, if none is, all of them.
pub fn log_events<'a>(
    context: &Context,
    title: &str,
    events: impl Iterator<Item = (Origin, &'a str, u64)> + Clone,
) -> Chart {
    let shows_all = !events.clone().any(|(origin, ..)| context.in_scope(origin));
    let shown = events
        .filter(|&(origin, ..)| shows_all || context.in_scope(origin))
        .map(|(_, series, time)| (series, time));
    Chart::Timeline(Timeline::counting(title, shown).marking(markers(context.log())))
}

fn markers(log: &Log) -> impl Iterator<Item = (u64, Marker)> {
    let deopts = log
        .deopts
        .iter()
        .filter(|deopt| !deopt.is_tier_up(&log.strings))
        .map(|deopt| (deopt.time, Marker::Deopt));
    deopts.chain(log.timers.iter().map(|timer| (timer.start, Marker::Timer)))
}

pub fn maps(context: &Context) -> Chart {
    let log = context.log();
    log_events(
        context,
        "Maps created",
        log.maps.ids().map(|map| {
            (
                log.origin_of_map(map),
                log.edge_type(map),
                log.maps.time(map),
            )
        }),
    )
}

pub fn ticks(context: &Context) -> Chart {
    log_events(
        context,
        "Ticks",
        context
            .log()
            .profile
            .ticks
            .iter()
            .map(|tick| (Origin::App, tick.vm_state, tick.time)),
    )
}

pub fn pauses(context: &Context) -> Chart {
    let pauses = context
        .gc()
        .pauses
        .iter()
        .map(|pause| (pause.kind.name(), (pause.time_ms * 1000, pause.pause_us)));
    Chart::Timeline(Timeline::weighing("GC pauses", Format::Micros, pauses))
}

pub fn zones(context: &Context) -> Chart {
    let samples = context.gc().zones.iter().flat_map(|zones| {
        zones
            .samples
            .iter()
            .map(|&sample| (zones.isolate.as_str(), sample))
    });
    Chart::Timeline(Timeline::weighing("Zone memory", Format::Bytes, samples).into_gauge())
}

pub fn collections(context: &Context) -> Chart {
    let Some((isolate, _)) = context.isolate() else {
        return Chart::Collections(Collections::default());
    };
    let gc = context.gc();
    let by_group = |census| {
        let types = gc
            .with_role(census, Role::Heap)
            .filter_map(|stats| Some((gc.types[stats.id].group?.name, stats.bytes)));
        fold_in_order(types, |sum: &mut u64, bytes| *sum += bytes)
    };
    let mut at_peak = isolate.collections[isolate.peak]
        .live
        .as_ref()
        .map(by_group)
        .unwrap_or_default();
    at_peak.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    let groups: Vec<_> = at_peak
        .iter()
        .take(GROUPS_STACKED)
        .map(|&(name, _)| name)
        .chain(["rest"])
        .collect();
    let stack = |census| {
        let mut stack = vec![0; groups.len()];
        for (name, bytes) in by_group(census) {
            stack[groups
                .iter()
                .position(|&group| group == name)
                .unwrap_or(groups.len() - 1)] += bytes;
        }
        stack
    };
    let bars = isolate.collections.iter().map(|collection| {
        let time = collection
            .time_ms
            .map_or_else(String::new, |time| format!(" at {time:.0} ms"));
        Bar {
            label: format!("GC {}{time}", collection.id),
            bytes: collection.complete(Liveness::Live).map(stack),
        }
    });
    let which = if gc.isolates.len() > 1 {
        format!(
            "Isolate {}/{}",
            context.settings.isolate + 1,
            gc.isolates.len()
        )
    } else {
        "Live".to_owned()
    };
    let complete = isolate.collections[isolate.peak].complete(Liveness::Live);
    let peak = complete.map_or_else(
        || "unknown".to_owned(),
        |census| bytes(gc.heap_bytes(census)),
    );
    let title = format!(
        "{which} · {} · peak {peak}",
        plural(isolate.collections.len(), "GC")
    );
    Chart::Collections(Collections {
        title,
        bars: bars.collect(),
        groups,
        peak: isolate.peak,
    })
}
