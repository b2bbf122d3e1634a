//! What the screen calls a map, and the step that led to it, in a programmer's words where V8's are jargon.

use std::borrow::Cow;

use crate::base::units::{bytes, plural};
use crate::heap::{Heap, ShapeId, ShapeRole};
use crate::v8log::{Log, MapEdgeKind, MapId, RootRole};

const NAMES_IN_A_SHAPE: usize = 6;
/// Bounds the cost of a root's label.
const CHILDREN_SEARCHED: usize = 2000;

/// Part of V8's reason for a copy, and what happened to the object. The first that is found counts.
const COPIES: [(&str, &str); 5] = [
    ("PreventExtensions", "frozen or sealed"),
    ("ElementsKind", "another kind of elements"),
    ("AsPrototype", "used as a prototype"),
    ("Prototype", "given another prototype"),
    ("Generalize", "fields made general"),
];
const NORMALIZATIONS: [(&str, &str); 5] = [
    ("Deleting", "delete"),
    ("TooManyFastProperties", "too many properties"),
    ("Proto", "prototype set-up"),
    ("Accessor", "getter or setter"),
    ("Attributes", "property redefined"),
];
/// Part of an instance type's name, and the values that have it.
const PRIMITIVES: [(&str, &str); 5] = [
    ("ODDBALL", "boolean, null or undefined"),
    ("STRING_TYPE", "string"),
    ("HEAP_NUMBER", "number"),
    ("SYMBOL_TYPE", "symbol"),
    ("BIGINT", "bigint"),
];

fn translated(words: &[(&str, &'static str)], jargon: &str) -> Option<&'static str> {
    words
        .iter()
        .find(|(part, _)| jargon.contains(part))
        .map(|&(_, plain)| plain)
}

pub fn why_to_dictionary(reason: &str) -> &str {
    translated(&NORMALIZATIONS, reason).unwrap_or(reason)
}

/// As in source: `#count` and `[Symbol.iterator]` for `symbol(#count)` and `symbol(Symbol.iterator)`.
pub fn key_in_source(key: &str) -> String {
    match key
        .strip_prefix("symbol(")
        .and_then(|rest| rest.strip_suffix(')'))
    {
        None => key.to_owned(),
        Some("") => "[unnamed symbol]".to_owned(),
        Some(private) if private.starts_with('#') => private.to_owned(),
        Some(description) => format!("[{description}]"),
    }
}

/// `{id, qty, coupon}`. A long list keeps its end, where shapes differ.
fn in_braces<'a>(keys: impl Iterator<Item = Cow<'a, str>>) -> String {
    let keys: Vec<_> = keys.collect();
    let skipped = keys.len().saturating_sub(NAMES_IN_A_SHAPE);
    let mut names: Vec<_> = keys[skipped..]
        .iter()
        .map(|key| key_in_source(key))
        .collect();
    if skipped > 0 {
        names.insert(0, "…".to_owned());
    }
    format!("{{{}}}", names.join(", "))
}

fn primitive_of(log: &Log, map: MapId) -> Option<&'static str> {
    let name = log.class_name(map);
    if !name.ends_with("_TYPE") {
        return None;
    }
    translated(&PRIMITIVES, name)
}

/// `Order`, `Order prototype` or `Order constructor`
pub fn class_of_map(log: &Log, map: MapId) -> String {
    let name = log.class_name(map);
    match log.role_of_root(log.maps.root(map)) {
        RootRole::Instances => primitive_of(log, map).unwrap_or(name).to_owned(),
        RootRole::Prototype => format!("{name} prototype"),
        RootRole::Constructor => format!("{name} constructor"),
    }
}

/// The map as a step from its parent, such as `+name`. A root says whose map it is.
pub fn step_to_map(log: &Log, map: MapId) -> String {
    let Some(edge) = log.maps.edge(map).filter(|edge| edge.parent.is_some()) else {
        return name_of_root(log, map);
    };
    let reason = log.reason_for(map);
    match (
        edge.kind,
        translated(&COPIES, reason),
        log.maps.added_property(map),
    ) {
        (MapEdgeKind::Normalize, ..) => {
            format!("to dictionary mode ({})", why_to_dictionary(reason))
        }
        (MapEdgeKind::SlowToFast, ..) => "back to fast mode".to_owned(),
        (MapEdgeKind::InitialMap, ..) => format!("{} instances", &log.strings[edge.name]),
        _ if log.starts_literals(map) => start_of_literals(log, map),
        (_, Some(copy), _) => copy.to_owned(),
        (_, None, Some(key)) => format!("+{}", key_in_source(&log.property_name(key))),
        (_, None, None) if reason.is_empty() => "copied".to_owned(),
        (_, None, None) => format!("copied ({reason})"),
    }
}

fn name_of_root(log: &Log, root: MapId) -> String {
    let class = class_of_map(log, root);
    if log.role_of_root(root) != RootRole::Instances || primitive_of(log, root).is_some() {
        return class;
    }
    let is_object = class == "Object";
    let has_literals_below = || {
        log.maps
            .children(root)
            .iter()
            .take(CHILDREN_SEARCHED)
            .any(|&child| log.starts_literals(child))
    };
    match log.start_details().get(&root) {
        Some(start) if is_object && !start.keys.is_empty() => format!(
            "Object from {}",
            in_braces(start.keys.iter().map(Cow::from))
        ),
        Some(_) if is_object && has_literals_below() => "Object: {} and literals".to_owned(),
        Some(_) if is_object => format!("Object {}", start_of_literals(log, root)),
        _ => format!("{class} instances"),
    }
}

fn start_of_literals(log: &Log, map: MapId) -> String {
    match log
        .start_details()
        .get(&map)
        .and_then(|start| start.in_object_slots)
    {
        Some(slots) => format!("literals with {}", plural(slots, "slot")),
        None => "literals of one size".to_owned(),
    }
}

/// `Order {id, qty, coupon}`
pub fn name_of_map(log: &Log, map: MapId) -> String {
    let class = class_of_map(log, map);
    if log.maps.is_normalized(map) {
        return format!("{class} in dictionary mode");
    }
    if primitive_of(log, map).is_some() {
        return class;
    }
    let keys = log
        .additions(map)
        .into_iter()
        .map(|added| log.property_name(added.name));
    format!("{class} {}", in_braces(keys))
}

/// The same as `step_to_map`, for a snapshot.
pub fn step_to_shape(heap: &Heap, id: ShapeId) -> String {
    let tree = heap.shapes();
    let shape = &tree[id];
    if let Some(key) = heap.property_added_by(id) {
        return format!("+{}", key_in_source(&key));
    }
    match (shape.parent, shape.role) {
        (None, ShapeRole::Prototype) => "prototypes".to_owned(),
        (None, ShapeRole::Instances) => heap.class_of_shape(id).to_owned(),
        // A snapshot does not say which.
        _ if tree.parent_map(id).is_some() => "frozen, sealed or other elements".to_owned(),
        (_, ShapeRole::Prototype) => name_of_shape(heap, id),
        _ if shape.is_dictionary => "in dictionary mode".to_owned(),
        _ if shape.key_count > 0 => format!("from {}", in_braces(heap.properties_of(id))),
        _ => format!(
            "from {{}}, {} each",
            bytes(heap.graph.file_size(shape.sample))
        ),
    }
}

pub fn name_of_shape(heap: &Heap, id: ShapeId) -> String {
    let shape = &heap.shapes()[id];
    let class = match shape.role {
        _ if shape.parent.is_none() => return step_to_shape(heap, id),
        ShapeRole::Instances => heap.class_of_shape(id),
        ShapeRole::Prototype => "prototype",
    };
    if shape.is_dictionary {
        return format!("{class} in dictionary mode");
    }
    format!("{class} {}", in_braces(heap.properties_of(id)))
}

/// `… +coupon +gift`: the shape without the first keys, which it shares with those around it.
pub fn keys_after(heap: &Heap, id: ShapeId, shared_keys: usize) -> String {
    if shared_keys == 0 {
        return name_of_shape(heap, id);
    }
    let own = heap.properties_of(id).skip(shared_keys);
    let steps: Vec<_> = own.map(|key| format!("+{}", key_in_source(&key))).collect();
    if steps.is_empty() {
        "… and no more".to_owned()
    } else {
        format!("… {}", steps.join(" "))
    }
}

/// `+id +name +total (3 steps)`, or `+a +b +c +d … +z (26 steps)`
pub fn chain_of_steps<Map: Copy>(chain: &[Map], step_to: impl Fn(Map) -> String) -> String {
    const STEPS_NAMED: usize = 4;
    /// Fewer are counted at a glance.
    const FEWEST_COUNTED: usize = 3;
    let mut steps: Vec<_> = chain
        .iter()
        .take(STEPS_NAMED)
        .map(|&map| step_to(map))
        .collect();
    if chain.len() > STEPS_NAMED + 1 {
        steps.push("…".to_owned());
    }
    if chain.len() > STEPS_NAMED {
        steps.push(step_to(chain[chain.len() - 1]));
    }
    if chain.len() >= FEWEST_COUNTED {
        steps.push(format!("({} steps)", chain.len()));
    }
    steps.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_read_as_in_source() {
        let keys = [
            "id",
            "symbol(#count)",
            "symbol(Symbol.iterator)",
            "symbol()",
        ];
        assert_eq!(
            keys.map(key_in_source),
            ["id", "#count", "[Symbol.iterator]", "[unnamed symbol]"]
        );
    }
}
