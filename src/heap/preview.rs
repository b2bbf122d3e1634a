//! What to call a node, and where its code is.

use std::borrow::Cow;

use super::plain_objects::is_plain;
use super::{EdgeKind, Heap, NodeId, NodeKind};
use crate::base::text::{clip, list_some};
use crate::base::{HashMap, Sym};

const STRING_PREVIEW_BYTES: usize = 200;
/// A string built by `+=` is a chain that can be millions deep. Beyond this it gets no preview.
const MOST_PIECES_VISITED: usize = 2000;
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
        match Some(node)
            .filter(|_| is_instance)
            .map(|node| self.contents(node))
            .filter(|contents| !contents.is_empty())
        {
            Some(contents) if self.graph.name(node) == "Array" => format!("[{contents}]").into(),
            Some(contents) => format!("{} {{{contents}}}", self.graph.name(node)).into(),
            None => self.label(node),
        }
    }

    fn contents(&self, node: NodeId) -> String {
        let graph = &self.graph;
        let shown = graph
            .edges(node)
            .take(MOST_EDGES_VISITED)
            .filter_map(|edge| {
                let value =
                    || clip(&self.brief_label(graph.target(edge)), VALUE_CELLS).into_owned();
                match (graph.edge_kind(edge), graph.edge_name(edge)) {
                    (EdgeKind::Property, Some(name)) if name != "__proto__" => {
                        Some(format!("{name}: {}", value()))
                    }
                    (EdgeKind::Element, _) => Some(value()),
                    _ => None,
                }
            });
        list_some(shown, PROPERTIES_SHOWN)
    }

    fn brief_label(&self, node: NodeId) -> Cow<'_, str> {
        let graph = &self.graph;
        let name = graph.name(node);
        match graph.kind(node) {
            _ if graph.is_dart && name.starts_with("Unnamed [") => {
                Cow::Borrowed(graph.type_name(node))
            }
            _ if graph.is_dart => Cow::Owned(super::dart::without_private_key(name)),
            NodeKind::String | NodeKind::ConcatenatedString => {
                self.string_start(node).map_or(Cow::Borrowed(name), |text| {
                    Cow::Owned(format!("\"{text}\""))
                })
            }
            NodeKind::Closure => Cow::Owned(format!("{name}()")),
            NodeKind::RegExp if !name.starts_with('/') => Cow::Owned(format!("/{name}/")),
            _ if node == graph.root => Cow::Borrowed("(root)"),
            _ if name.is_empty() => Cow::Borrowed(self.class_name(node)),
            _ => Cow::Borrowed(name),
        }
    }

    fn string_start(&self, node: NodeId) -> Option<String> {
        let (mut text, mut pieces) = (String::new(), vec![node]);
        for _ in 0..MOST_PIECES_VISITED {
            match pieces.pop() {
                Some(_) if text.len() >= STRING_PREVIEW_BYTES => break,
                Some(piece) if self.graph.kind(piece) == NodeKind::ConcatenatedString => {
                    pieces.extend(self.graph.halves(piece).into_iter().rev().flatten());
                }
                Some(piece) => text.push_str(self.graph.name(piece)),
                None => return Some(text),
            }
        }
        (!text.is_empty()).then(|| text + "…")
    }

    /// Where a closure, or an object's constructor, starts: script, line and column, from 1.
    pub fn position(&self, node: NodeId) -> Option<(&str, u32, u32)> {
        let location = self.graph.location(node)?;
        let name = &self.graph.strings[*self.script_names().get(&location.script_id)?];
        let name = name
            .strip_prefix("system / Script")
            .map_or(name, |rest| rest.trim_start_matches(" / "));
        Some((
            name,
            location.line.checked_add(1)?,
            location.column.checked_add(1)?,
        ))
        .filter(|_| !name.is_empty())
    }

    /// A location has only the script's id. Any closure with that id leads to the script's own node.
    pub(super) fn script_names(&self) -> &HashMap<u32, Sym> {
        self.script_names.get_or_init(|| {
            let graph = &self.graph;
            let script_of = |closure| {
                let shared = graph.follow(closure, EdgeKind::Internal, "shared")?;
                ["script", "script_or_debug_info"]
                    .iter()
                    .find_map(|name| graph.follow(shared, EdgeKind::Internal, name))
            };
            let mut names = HashMap::new();
            for location in graph
                .locations
                .iter()
                .filter(|location| graph.kind(location.node) == NodeKind::Closure)
            {
                if !names.contains_key(&location.script_id) {
                    names.extend(
                        script_of(location.node)
                            .map(|script| (location.script_id, graph.names[script])),
                    );
                }
            }
            names
        })
    }
}
