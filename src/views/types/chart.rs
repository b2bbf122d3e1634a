//! Live bytes at each collection, stacked by group.

use crate::base::units::{bytes, plural};
use crate::gc::{Collection, GcStats, Isolate, Liveness, Role, TypeGroup, TypeSet};
use crate::table::Hue;
use crate::views::chart::CollectionLayer;
use crate::views::{Chart, Collections, Context};

/// From the bottom of a bar up: first what a program's data takes. The other groups are V8's own, and share the grey.
const HUES: [(&str, Hue); 6] = [
    ("objects", Hue::Blue),
    ("storage", Hue::Cyan),
    ("strings", Hue::Green),
    ("closures", Hue::Magenta),
    ("shapes", Hue::Red),
    ("code", Hue::Yellow),
];

pub fn hue_of_group(group: Option<&TypeGroup>) -> Hue {
    let listed = HUES
        .iter()
        .find(|&&(name, _)| group.is_some_and(|group| group.name == name));
    listed.map_or(Hue::Grey, |&(_, hue)| hue)
}

pub fn chart(context: &Context) -> Chart {
    let gc = context.gc();
    let Some(chosen) = context.collection() else {
        return Chart::Collections(Collections::default());
    };
    let compared = context.compared_collection();
    let layers = HUES.into_iter().chain([("the rest", Hue::Grey)]);
    Chart::Collections(Collections {
        title: title(context, &gc.isolates[chosen.isolate]),
        totals: gc.history_of_live_heap(chosen.isolate),
        layers: layers
            .map(|(name, hue)| layer(gc, chosen.isolate, name, hue))
            .collect(),
        chosen: chosen.index,
        chosen_label: label(&gc[chosen]),
        compared: compared.map(|compared| compared.index),
        compared_label: compared.map(|compared| label(&gc[compared])),
    })
}

fn layer(gc: &GcStats, isolate: usize, name: &'static str, hue: Hue) -> CollectionLayer {
    let mut types = gc.types_with_role(Role::Heap);
    types.retain(|&id| hue_of_group(gc.types[id].group) == hue);
    let set = TypeSet {
        name: name.to_owned(),
        meaning: "",
        isolate,
        liveness: Liveness::Live,
        types,
    };
    CollectionLayer {
        name,
        hue,
        bytes: gc.history(&set),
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
