//! The objects of one instance type, by class.

use std::sync::Arc;

use super::object_tree::opening_to_objects;
use super::set_subject;
use crate::base::group_in_order;
use crate::heap::Instance;
use crate::table::Column;
use crate::views::subject::NodeSet;
use crate::views::{Context, Sheet, Table};

const ABOUT_MATCH: &str = "A snapshot names no instance types, so these are the objects that it shows to be of this kind. For a store of elements, properties or entries, they are its owners.";

pub fn by_class(context: &Context, type_name: &str) -> Sheet {
    let heap = context.heap();
    let instances = heap.instances_of(type_name).into_iter();
    let by_class =
        group_in_order(instances.map(|instance| (heap.classes().of(instance.object), instance)));
    let rows = by_class.into_iter().map(|(class, instances)| {
        let bytes: u64 = instances.iter().map(|instance| instance.bytes).sum();
        let set = NodeSet {
            title: heap.classes().name(class).to_owned(),
            remarks: vec![ABOUT_MATCH.to_owned()],
            nodes: instances
                .into_iter()
                .map(|Instance { object, .. }| object)
                .collect(),
            ..NodeSet::default()
        };
        (Arc::new(set), bytes)
    });
    let table = Table::new(heap.clone(), rows)
        .column(
            Column::text("name").titled("Class").toned(),
            |_, (set, _)| (&set.title).into(),
        )
        .column(Column::count("count"), |_, (set, _)| set.nodes.len().into())
        .column(
            Column::bytes("type_bytes").titled("Of this type").sorted(),
            |_, &(_, bytes)| bytes.into(),
        )
        .with_object_columns()
        .about(|heap, (set, _)| set_subject(heap, set));
    let note = match context.file.number_of_snapshot() {
        Some(number) => format!("{type_name} in snapshot {number}"),
        None => type_name.to_owned(),
    };
    opening_to_objects(context, table).noting(note).or_say(
        "A snapshot does not tell this type apart from V8's other data. Backspace goes back.",
    )
}
