//! The section on the classes of a snapshot whose objects are in dictionary mode, or have many shapes.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{DigestItem, Section};
use crate::base::units::{bytes, count, plural};
use crate::heap::{Heap, ShapeId, ShapeRole};
use crate::load::Data;
use crate::table::Tone;
use crate::views::maps::{SHAPES, cost_of_dictionary_mode, live_shape};
use crate::views::{Context, Subject};

const CLASSES_OF_EACH_KIND: usize = 3;

pub fn section(context: &Context) -> Section {
    let Some(heap) = context
        .file_with(Data::JavaScriptHeap)
        .and_then(|file| file.heap.as_ref())
    else {
        return Section::default();
    };
    let tree = heap.shapes();
    let is_in_scope = |id: ShapeId| {
        heap.constructor_of_shape(id)
            .script
            .is_some_and(|script| context.in_scope(script.origin()))
    };
    let classes = || {
        tree.classes()
            .filter(|&id| tree[id].role == ShapeRole::Instances)
    };

    let mut slow: Vec<_> = classes()
        .filter(|&id| tree[id].branch.has_many_in_dictionary_mode())
        .collect();
    slow.retain(|&id| is_in_scope(id) || heap.class_of_shape(id) == "Object");
    slow.sort_by_key(|&id| Reverse(tree[id].branch.in_dictionary_mode.count));
    // Plain objects have no constructor in scope, and any number of shapes is normal for them.
    let mut split: Vec<_> = classes()
        .filter(|&id| tree[id].branch.is_split() && is_in_scope(id))
        .collect();
    split.sort_by_key(|&id| Reverse(tree[id].branch.objects.count));

    let slow = slow
        .into_iter()
        .take(CLASSES_OF_EACH_KIND)
        .filter_map(|id| {
            let totals = tree[id].branch;
            Some(
                item(
                    heap,
                    id,
                    &cost_of_dictionary_mode(totals)?,
                    totals.in_dictionary_mode.bytes,
                )
                .toned(Tone::Warning),
            )
        });
    let split = split.into_iter().take(CLASSES_OF_EACH_KIND).map(|id| {
        let totals = tree[id].branch;
        let text = format!(
            "{} objects in {}",
            count(totals.objects.count),
            plural(totals.used_maps, "shape")
        );
        item(heap, id, &text, totals.objects.bytes)
    });
    Section::leading_to(&SHAPES, "Shapes of live objects", slow.chain(split))
}

fn item(heap: &Arc<Heap>, class: ShapeId, text: &str, size: u64) -> DigestItem {
    DigestItem {
        text: format!("{}: {text}", heap.class_of_shape(class)),
        place: heap.constructor_of_shape(class).short(),
        figure: bytes(size),
        subject: Some(Subject::Shape(live_shape(heap, None, class))),
        ..DigestItem::default()
    }
}
