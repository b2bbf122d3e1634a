//! Naming plain objects after their common shapes: `{id, name}` in place of `Object`.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::text::utf16_len;
use crate::base::{HashMap, Sym, fold_in_order, group_in_order, tally};

const LONGEST_LABEL: usize = 120;
/// A shape needs one in this many plain objects.
const RAREST_SHAPE: u64 = 1000;

#[derive(Clone)]
pub struct Shape {
    label: String,
    properties: Vec<String>,
}

/// The plain objects, grouped by their exact list of properties, so that each list is only looked at once.
pub struct PlainObjects {
    /// Each object in file order, with its place in `layouts`.
    pub objects: Vec<(NodeId, u32)>,
    /// In order of first appearance, each with its number of objects.
    layouts: Vec<(Box<[Sym]>, u64)>,
}

pub fn is_plain(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node) == NodeKind::Object && graph.name(node) == "Object"
}

impl PlainObjects {
    pub fn new(graph: &Graph) -> Self {
        let mut plain = Self {
            objects: Vec::new(),
            layouts: Vec::new(),
        };
        let (mut places, mut names) = (HashMap::<Box<[Sym]>, u32>::new(), Vec::new());
        for node in graph.nodes().filter(|&node| is_plain(graph, node)) {
            names.clear();
            let properties = graph
                .edges(node)
                .filter(|&edge| graph.edge_kind(edge) == EdgeKind::Property);
            names.extend(properties.filter_map(|edge| graph.edge_sym(edge)));
            let place = *places.entry_ref(&names[..]).or_insert_with(|| {
                plain.layouts.push((names[..].into(), 0));
                plain.layouts.len() as u32 - 1
            });
            plain.layouts[place as usize].1 += 1;
            plain.objects.push((node, place));
        }
        plain
    }

    /// The labels that are common in this file, commonest first.
    pub fn shapes(&self, graph: &Graph) -> Vec<Shape> {
        let labelled = self.layouts.iter().filter_map(|(names, objects)| {
            let shape = label(names.iter().map(|&name| &graph.strings[name]))?;
            Some((shape.label.clone(), (shape, *objects)))
        });
        let mut counted = fold_in_order(
            labelled,
            |(first, total): &mut (Option<Shape>, u64), (shape, objects)| {
                first.get_or_insert(shape);
                *total += objects;
            },
        );
        counted.retain(|(_, (_, objects))| {
            *objects >= 2 && objects * RAREST_SHAPE >= self.objects.len() as u64
        });
        counted.sort_by_key(|(_, (_, objects))| Reverse(*objects));
        counted
            .into_iter()
            .filter_map(|(_, (shape, _))| shape)
            .collect()
    }

    /// For each layout, the label of the fitting shape with the most properties.
    pub fn class_names<'a>(&self, graph: &Graph, shapes: &'a [Shape]) -> Vec<&'a str> {
        let needs: Vec<_> = shapes
            .iter()
            .map(|shape| tally(shape.properties.iter().map(String::as_str)))
            .collect();
        let by_first: HashMap<_, _> = group_in_order(
            needs
                .iter()
                .enumerate()
                .map(|(index, needs)| (needs[0].0, index)),
        )
        .into_iter()
        .collect();
        let name = |(names, _): &(Box<[Sym]>, u64)| {
            let has: HashMap<_, _> = tally(names.iter().map(|&name| &graph.strings[name]))
                .into_iter()
                .collect();
            let candidates = has
                .keys()
                .filter_map(|name| by_first.get(name))
                .flatten()
                .copied();
            let fitting = candidates.filter(|&index| {
                needs[index]
                    .iter()
                    .all(|(name, times)| has.get(name).is_some_and(|has| has >= times))
            });
            let best =
                fitting.min_by_key(|&index| (Reverse(shapes[index].properties.len()), index));
            best.map_or("Object", |index| &shapes[index].label)
        };
        self.layouts.iter().map(name).collect()
    }
}

fn label<'a>(names: impl Iterator<Item = &'a str>) -> Option<Shape> {
    let mut shape = Shape {
        label: String::from("{"),
        properties: Vec::new(),
    };
    for name in names.filter(|&name| name != "__proto__") {
        let needs_quotes = name.contains([',', '\'', '"', '{', '}']);
        let text = if needs_quotes {
            Cow::Owned(serde_json::Value::from(name).to_string())
        } else {
            Cow::Borrowed(name)
        };
        if shape.label.len() > 1 {
            if utf16_len(&shape.label) + utf16_len(&text) > LONGEST_LABEL {
                break;
            }
            shape.label.push_str(", ");
        }
        shape.label.push_str(&text);
        shape.properties.push(name.to_owned());
    }
    shape.label.push('}');
    (!shape.properties.is_empty()).then_some(shape)
}
