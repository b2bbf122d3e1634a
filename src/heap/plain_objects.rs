//! Naming plain objects after their common shapes: `{id, name}` in place of `Object`.
//!
//! The rules and their thresholds are DevTools', so that the class names are the same as there.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::text::utf16_len;
use crate::base::{HashMap, Sym, tally};

/// In UTF-16 units. A label takes no property that would make it longer.
const LONGEST_LABEL: usize = 120;
/// A shape needs this many objects.
const LEAST_OBJECTS: u64 = 2;
/// A shape also needs one in this many plain objects.
const RAREST_SHAPE: u64 = 1000;

/// A class name for the plain objects that have at least these properties.
#[derive(Clone)]
pub struct PlainShape {
    label: String,
    /// Never empty.
    properties: Vec<String>,
}

/// The plain objects, grouped by their exact list of properties, so that each list is only looked at once.
pub struct PlainObjects {
    /// In file order.
    pub objects: Vec<PlainObject>,
    /// In order of first appearance.
    property_lists: Vec<PropertyList>,
}

pub struct PlainObject {
    pub node: NodeId,
    /// An index into `property_lists`.
    pub property_list: u32,
}

struct PropertyList {
    names: Box<[Sym]>,
    objects: u64,
}

struct CountedShape {
    shape: PlainShape,
    objects: u64,
}

#[inline(always)]
pub fn is_plain(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node) == NodeKind::Object && graph.name(node) == "Object"
}

impl PlainObjects {
    pub fn new(graph: &Graph) -> Self {
        let mut objects = Vec::new();
        let mut property_lists = Vec::new();
        let mut index_of_list = HashMap::<Box<[Sym]>, u32>::new();
        let mut names = Vec::new();
        for node in graph.nodes().filter(|&node| is_plain(graph, node)) {
            let properties = graph
                .edges(node)
                .filter(|&edge| graph.edge_kind(edge) == EdgeKind::Property);
            names.clear();
            names.extend(properties.filter_map(|edge| graph.edge_sym(edge)));
            let property_list = *index_of_list.entry_ref(&names[..]).or_insert_with(|| {
                property_lists.push(PropertyList {
                    names: names[..].into(),
                    objects: 0,
                });
                property_lists.len() as u32 - 1
            });
            property_lists[property_list as usize].objects += 1;
            objects.push(PlainObject {
                node,
                property_list,
            });
        }
        Self {
            objects,
            property_lists,
        }
    }

    /// The shapes that are common in this file, commonest first.
    pub fn shapes(&self, graph: &Graph) -> Vec<PlainShape> {
        // Long lists that start alike have one label. The first of them gives the shape its properties.
        let mut index_of_label = HashMap::new();
        let mut counted = Vec::new();
        for list in &self.property_lists {
            let Some(shape) = PlainShape::of(list.texts(graph)) else {
                continue;
            };
            let index = *index_of_label
                .entry(shape.label.clone())
                .or_insert_with(|| {
                    counted.push(CountedShape { shape, objects: 0 });
                    counted.len() - 1
                });
            counted[index].objects += list.objects;
        }
        counted.retain(|shape| self.is_common(shape.objects));
        counted.sort_by_cached_key(|shape| Reverse(shape.objects));
        counted.into_iter().map(|counted| counted.shape).collect()
    }

    fn is_common(&self, objects: u64) -> bool {
        objects >= LEAST_OBJECTS && objects * RAREST_SHAPE >= self.objects.len() as u64
    }

    /// The class name for each property list.
    pub fn class_names<'a>(&self, graph: &Graph, shapes: &'a [PlainShape]) -> Vec<&'a str> {
        let matcher = ShapeMatcher::new(shapes);
        self.property_lists
            .iter()
            .map(|list| matcher.best_label(list.texts(graph)).unwrap_or("Object"))
            .collect()
    }
}

impl PropertyList {
    fn texts<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = &'a str> {
        self.names.iter().map(|&name| &graph.strings[name])
    }
}

impl PlainShape {
    /// The shape of as many of the names as fit in a label. `None` if there are none.
    fn of<'a>(names: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut label = String::from("{");
        let mut properties = Vec::new();
        for name in names.filter(|&name| name != "__proto__") {
            let text = quoted_if_needed(name);
            if label != "{" {
                if utf16_len(&label) + utf16_len(&text) > LONGEST_LABEL {
                    break;
                }
                label.push_str(", ");
            }
            label.push_str(&text);
            properties.push(name.to_owned());
        }
        if properties.is_empty() {
            return None;
        }
        label.push('}');
        Some(Self { label, properties })
    }
}

fn quoted_if_needed(name: &str) -> Cow<'_, str> {
    if name.contains([',', '\'', '"', '{', '}']) {
        Cow::Owned(serde_json::Value::from(name).to_string())
    } else {
        Cow::Borrowed(name)
    }
}

/// Finds the shapes that an object fits: it has each of their properties, in any order, at least as often.
struct ShapeMatcher<'a> {
    shapes: &'a [PlainShape],
    /// By shape: each name, and how often the shape has it.
    required: Vec<Vec<(&'a str, u64)>>,
    /// An object is only compared with the shapes whose first property it has.
    by_first_property: HashMap<&'a str, Vec<usize>>,
}

impl<'a> ShapeMatcher<'a> {
    fn new(shapes: &'a [PlainShape]) -> Self {
        let mut required = Vec::new();
        let mut by_first_property: HashMap<_, Vec<_>> = HashMap::new();
        for (index, shape) in shapes.iter().enumerate() {
            required.push(tally(shape.properties.iter().map(String::as_str)));
            let first = shape.properties[0].as_str();
            by_first_property.entry(first).or_default().push(index);
        }
        Self {
            shapes,
            required,
            by_first_property,
        }
    }

    /// The label of the fitting shape with the most properties. A tie goes to the earlier shape.
    fn best_label<'n>(&self, names: impl Iterator<Item = &'n str>) -> Option<&'a str> {
        let present: HashMap<_, _> = tally(names).into_iter().collect();
        let candidates = present
            .keys()
            .filter_map(|&name| self.by_first_property.get(name))
            .flatten()
            .copied();
        let best = candidates
            .filter(|&shape| self.fits(shape, &present))
            .min_by_key(|&shape| (Reverse(self.shapes[shape].properties.len()), shape))?;
        Some(&self.shapes[best].label)
    }

    fn fits(&self, shape: usize, present: &HashMap<&str, u64>) -> bool {
        self.required[shape]
            .iter()
            .all(|&(name, needed)| present.get(name).is_some_and(|&times| times >= needed))
    }
}
