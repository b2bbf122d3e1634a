//! The maps of a snapshot, with their live objects. The explorer shows them as the transition tree.

use std::sync::Arc;

use anyhow::Result;

use super::chains::{ChainedMaps, ShownMaps};
use super::names::step_to_shape;
use crate::base::{Owned, stable_hash};
use crate::heap::{Heap, ShapeId, ShapeRole};
use crate::load::{Data, JoinedMaps};
use crate::table::{Cell, Column, Matcher, Tone};
use crate::views::subject::LiveShape;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static SHAPES: View = View::new(
    "shapes",
    Data::JavaScriptHeap,
    build,
    "The maps of a snapshot's objects, fast or in dictionary mode, with their number and size",
)
.explored_as(tree);

fn build(context: &Context) -> Result<Sheet> {
    let heap = context.heap();
    let used = heap
        .shapes()
        .ids()
        .filter(|&id| heap.shapes()[id].own.count > 0);
    let table = Table::new(heap.clone(), used)
        .column(Column::text("class").identity(), |heap, &id| {
            heap.class_of_shape(id).into()
        })
        .column(Column::text("properties").identity(), |heap, &id| {
            let names = || heap.properties_of(id).collect::<Vec<_>>().join(", ");
            (!heap.shapes()[id].is_dictionary).then(names).into()
        })
        .column(Column::text("mode").identity(), |heap, &id| {
            if heap.shapes()[id].is_dictionary {
                "dictionary"
            } else {
                "fast"
            }
            .into()
        })
        .column(Column::count("count").measure(), |heap, &id| {
            heap.shapes()[id].own.count.into()
        })
        .column(
            Column::bytes("self_bytes").measure().sorted(),
            |heap, &id| heap.shapes()[id].own.bytes.into(),
        )
        .located("Constructor", |heap, &id| heap.constructor_of_shape(id));
    Ok(Sheet::of(table))
}

struct SnapshotMaps {
    heap: Arc<Heap>,
    logged: Option<Arc<JoinedMaps>>,
    columns: [Column; 6],
    /// The shape that a link leads to ends its chain, so that it has a row.
    focus: Option<ShapeId>,
}

fn tree(context: &Context) -> Result<Sheet> {
    let maps = SnapshotMaps {
        heap: context.heap().clone(),
        logged: context
            .capture
            .joined_maps_of_snapshot(&context.file)
            .cloned(),
        columns: [
            Column::text("map").toned(),
            Column::count("shapes"),
            Column::count("objects").major(),
            Column::bytes("bytes").sorted(),
            Column::count("dictionary").major().toned(),
            Column::path("made_at"),
        ],
        focus: match &context.focus {
            Some(Subject::Node(node)) => node.owner.shape_of(node.id),
            _ => None,
        },
    };
    Ok(Sheet::of(ChainedMaps(maps)).or_say("This snapshot does not name the maps of its objects."))
}

pub fn live_shape(heap: &Arc<Heap>, joined: Option<&Arc<JoinedMaps>>, id: ShapeId) -> LiveShape {
    LiveShape {
        shape: Owned::new(heap, id),
        logged: joined.and_then(|joined| Some(Owned::new(&joined.log, joined.map_of(id)?))),
    }
}

impl ShownMaps for SnapshotMaps {
    type Map = ShapeId;

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn tops(&self) -> Vec<ShapeId> {
        self.heap.shapes().classes().collect()
    }

    fn parent(&self, shape: ShapeId) -> Option<ShapeId> {
        self.heap.shapes()[shape].parent
    }

    fn children(&self, shape: ShapeId) -> Vec<ShapeId> {
        self.heap.shapes().children(shape).to_vec()
    }

    fn child_count(&self, shape: ShapeId) -> usize {
        self.heap.shapes().children(shape).len()
    }

    /// A map that objects have ends its chain.
    fn next_in_chain(&self, shape: ShapeId) -> Option<ShapeId> {
        let tree = self.heap.shapes();
        let is_only_child = tree.children(tree.parent_map(shape)?).len() == 1;
        let is_passed_through = tree[shape].own.count == 0 && self.focus != Some(shape);
        match tree.children(shape) {
            &[next] if is_only_child && is_passed_through => Some(next),
            _ => None,
        }
    }

    fn label(&self, shape: ShapeId) -> String {
        self.step_name(shape)
    }

    fn step_name(&self, shape: ShapeId) -> String {
        step_to_shape(&self.heap, shape)
    }

    fn cell(&self, shape: ShapeId, column: &str) -> Cell<'_> {
        let totals = self.heap.shapes()[shape].branch;
        match column {
            "shapes" => totals.used_maps.into(),
            "objects" => totals.objects.count.into(),
            "bytes" => totals.objects.bytes.into(),
            "dictionary" => Some(totals.in_dictionary_mode.count)
                .filter(|&count| count > 0)
                .into(),
            _ => live_shape(&self.heap, self.logged.as_ref(), shape)
                .location()
                .short()
                .into(),
        }
    }

    fn tone(&self, shape: ShapeId) -> Tone {
        match self.heap.shapes()[shape] {
            shape if shape.role == ShapeRole::Prototype => Tone::Dim,
            shape if shape.is_dictionary => Tone::Warning,
            _ => Tone::Plain,
        }
    }

    /// By V8's id, which also holds in a later snapshot of the process.
    fn key(&self, shape: ShapeId) -> u64 {
        match self.heap.shapes()[shape].map {
            Some(map) => self.heap.graph.id(map),
            None => stable_hash((
                self.step_name(shape),
                self.heap.constructor_of_shape(shape).line(),
            )),
        }
    }

    fn offer(&self, shape: ShapeId, matcher: &mut Matcher) {
        let is_class =
            self.parent(shape).is_none() && self.heap.shapes()[shape].role == ShapeRole::Instances;
        if is_class {
            matcher.offer(self.heap.class_of_shape(shape));
        } else {
            matcher.offer(self.step_name(shape).trim_start_matches('+'));
        }
        if let Some(map) = self.heap.shapes()[shape].map {
            matcher.offer_id(self.heap.graph.id(map));
        }
    }

    fn subject(&self, shape: ShapeId) -> Subject {
        Subject::Shape(live_shape(&self.heap, self.logged.as_ref(), shape))
    }
}
