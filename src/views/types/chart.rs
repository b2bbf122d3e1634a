//! Live bytes at each collection, stacked by group.

use crate::base::units::{bytes, plural};
use crate::gc::{Census, Collection, GcStats, Isolate, Liveness};
use crate::views::chart::Bar;
use crate::views::{Chart, Collections, Context};

/// There are colours for this many groups. The rest share one.
const GROUPS_STACKED: usize = 5;

pub fn chart(context: &Context) -> Chart {
    let gc = context.gc();
    let Some(isolate) = gc.isolates.get(context.settings.isolate) else {
        return Chart::Collections(Collections::default());
    };
    let at_peak = isolate.collections[isolate.peak]
        .live
        .iter()
        .flat_map(|census| gc.sums_by_group(census));
    let mut groups: Vec<_> = at_peak
        .take(GROUPS_STACKED)
        .map(|(group, _)| group.name)
        .collect();
    groups.push("rest");
    let bar = |collection: &Collection| Bar {
        label: label(collection),
        bytes: collection
            .complete(Liveness::Live)
            .map(|census| stack(gc, census, &groups)),
    };
    let bars = context
        .cancellation
        .watch(&isolate.collections)
        .map(bar)
        .collect();
    Chart::Collections(Collections {
        title: title(context, isolate),
        bars,
        groups,
        peak: isolate.peak,
    })
}

/// The last of the groups takes all that is in no other.
fn stack(gc: &GcStats, census: &Census, groups: &[&str]) -> Vec<u64> {
    let mut stack = vec![0; groups.len()];
    for (group, sums) in gc.sums_by_group(census) {
        let index = groups.iter().position(|&name| name == group.name);
        stack[index.unwrap_or(groups.len() - 1)] += sums.bytes;
    }
    stack
}

fn label(collection: &Collection) -> String {
    match collection.time_ms {
        Some(time) => format!("GC {} at {time:.0} ms", collection.id),
        None => format!("GC {}", collection.id),
    }
}

fn title(context: &Context, isolate: &Isolate) -> String {
    let gc = context.gc();
    let which = match gc.isolates.len() {
        1 => "Live".to_owned(),
        isolates => format!("Isolate {}/{isolates}", context.settings.isolate + 1),
    };
    let peak = match isolate.collections[isolate.peak].complete(Liveness::Live) {
        Some(census) => bytes(gc.heap_bytes(census)),
        None => "unknown".to_owned(),
    };
    format!(
        "{which} · {} · peak {peak}",
        plural(isolate.collections.len(), "GC")
    )
}
