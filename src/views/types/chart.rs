//! Live bytes at each collection, and how the chosen one divides.

use crate::base::units::{bytes, plural, share};
use crate::gc::{Collection, GcStats, Isolate, Liveness};
use crate::views::{Chart, Collections, Context, Division, DivisionPart};

pub fn chart(context: &Context) -> Chart {
    let gc = context.gc();
    let Some(chosen) = context.collection() else {
        return Chart::Collections(Collections::default());
    };
    let isolate = &gc.isolates[chosen.isolate];
    Chart::Collections(Collections {
        title: title(context, isolate),
        bars: gc.history_of_live_heap(chosen.isolate),
        peak: isolate.peak,
        chosen_label: label(&gc[chosen]),
        division: division(gc, &gc[chosen]),
    })
}

fn division(gc: &GcStats, collection: &Collection) -> Division {
    let mut parts = Vec::new();
    if let Some(census) = collection.complete(Liveness::Live) {
        let total = gc.heap_bytes(census);
        for (series, (group, sums)) in gc.sums_by_group(census).into_iter().enumerate() {
            let share = share(sums.bytes, total).unwrap_or(0.0);
            parts.push(DivisionPart {
                name: group.name,
                share,
                series,
            });
        }
    }
    Division {
        title: format!("GC {}", collection.id),
        parts,
    }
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
