//! What to call a node.

use std::borrow::Cow;

use super::paths::without_attributes;
use super::plain_objects::is_plain;
use super::{EdgeId, EdgeKind, Heap, NodeId, NodeKind};
use crate::base::text::{clip, list_some};

/// About what a wide row can show. No further piece of a concatenation is added after this.
const STRING_PREVIEW_BYTES: usize = 200;
/// A string built by `+=` is a chain that can be millions deep. Beyond this it gets no preview.
const MOST_PIECES_VISITED: usize = 2000;
/// With `VALUE_CELLS`, this keeps an object's contents to about one row.
const PROPERTIES_SHOWN: usize = 5;
const VALUE_CELLS: usize = 24;
/// An object used as a map has millions of edges, and a frame must not cost that much.
const MOST_EDGES_VISITED: usize = 64;

impl Heap {
    /// The node in a few words: its class, a function's name, a string's text, or a plain object's first properties.
    pub fn label(&self, node: NodeId) -> Cow<'_, str> {
        if is_plain(&self.graph, node) {
            format!("{{{}}}", self.contents(node)).into()
        } else {
            self.brief_label(node)
        }
    }

    /// Like `label`, but any object shows what it holds, which tells the members of a class apart.
    pub fn preview(&self, node: NodeId) -> Cow<'_, str> {
        let is_instance = self.graph.kind(node) == NodeKind::Object && !is_plain(&self.graph, node);
        if !is_instance {
            return self.label(node);
        }
        let contents = self.contents(node);
        if contents.is_empty() {
            return self.label(node);
        }
        match self.graph.name(node) {
            "Array" => format!("[{contents}]").into(),
            name => format!("{name} {{{contents}}}").into(),
        }
    }

    /// What a program would call the node's class. Unlike `class_name`, it needs no look at the other nodes.
    pub fn plain_class_name(&self, node: NodeId) -> &str {
        let graph = &self.graph;
        let name = graph.name(node);
        match graph.kind(node) {
            _ if graph.is_string(node) => "string",
            NodeKind::Closure => "function",
            NodeKind::Object | NodeKind::Hidden => name
                .trim_start_matches("system / ")
                .split(" / ")
                .next()
                .unwrap_or(name),
            NodeKind::Native => without_attributes(
                name.trim_start_matches("system / ")
                    .trim_start_matches("Node / "),
            ),
            _ => graph.type_name(node),
        }
    }

    /// The first properties and elements: `id: "a", next: Link, …`
    fn contents(&self, node: NodeId) -> String {
        let edges = self.graph.edges(node).take(MOST_EDGES_VISITED);
        list_some(
            edges.filter_map(|edge| self.entry_text(edge)),
            PROPERTIES_SHOWN,
        )
    }

    /// `None` for an edge that is no property or element of the object's own.
    fn entry_text(&self, edge: EdgeId) -> Option<String> {
        let graph = &self.graph;
        let value = || clip(&self.brief_label(graph.target(edge)), VALUE_CELLS).into_owned();
        match (graph.edge_kind(edge), graph.edge_name(edge)) {
            (EdgeKind::Property, Some("__proto__")) => None,
            (EdgeKind::Property, Some(name)) => Some(format!("{name}: {}", value())),
            (EdgeKind::Element, _) => Some(value()),
            _ => None,
        }
    }

    /// A label that never looks inside an object.
    fn brief_label(&self, node: NodeId) -> Cow<'_, str> {
        let graph = &self.graph;
        let name = graph.name(node);
        if graph.is_dart {
            return super::dart::label(graph, node);
        }
        match graph.kind(node) {
            NodeKind::String | NodeKind::ConcatenatedString => match self.string_start(node) {
                Some(text) => Cow::Owned(format!("\"{text}\"")),
                None => Cow::Borrowed(name),
            },
            NodeKind::Closure if name.is_empty() => Cow::Borrowed("(anonymous function)"),
            NodeKind::Closure => Cow::Owned(format!("{name}()")),
            NodeKind::RegExp if !name.starts_with('/') => Cow::Owned(format!("/{name}/")),
            // Up to V8 11, `null`, `true` and their like have their text only in a field.
            NodeKind::Hidden if name == "system / Oddball" => {
                let text = graph.targets(node).find(|&field| graph.is_string(field));
                Cow::Borrowed(text.map_or(name, |text| graph.name(text)))
            }
            _ if node == graph.root => Cow::Borrowed("(root)"),
            _ if name.is_empty() => Cow::Borrowed(self.class_name(node)),
            _ => Cow::Borrowed(name),
        }
    }

    /// The string's text, ending in `…` if some pieces were left out. `None` if no text was found in time.
    fn string_start(&self, node: NodeId) -> Option<String> {
        let mut text = String::new();
        // The next piece is last.
        let mut pieces = vec![node];
        for _ in 0..MOST_PIECES_VISITED {
            let Some(piece) = pieces.pop() else {
                return Some(text);
            };
            if text.len() >= STRING_PREVIEW_BYTES {
                break;
            }
            if self.graph.kind(piece) == NodeKind::ConcatenatedString {
                pieces.extend(self.graph.halves(piece).into_iter().rev().flatten());
            } else {
                text.push_str(self.graph.name(piece));
            }
        }
        if text.is_empty() {
            None
        } else {
            Some(text + "…")
        }
    }
}
