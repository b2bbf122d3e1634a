//! Strings whose text is on the heap more than once.

use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::text::utf16_len;
use crate::base::{IdVec, Strings, Sym, group_in_order};

/// V8 cuts a string's text here, so longer strings that start alike cannot be told apart.
const UNITS_KEPT: usize = 1024;

pub struct Duplicate {
    pub text: String,
    pub copies: Vec<NodeId>,
    pub self_bytes: u64,
    /// All but the largest copy.
    pub wasted_bytes: u64,
}

impl Graph {
    /// The first and second part of a concatenated string.
    pub(super) fn halves(&self, node: NodeId) -> [Option<NodeId>; 2] {
        ["first", "second"].map(|name| self.follow(node, EdgeKind::Internal, name))
    }

    pub fn duplicate_strings(&self) -> Vec<Duplicate> {
        let mut texts = Texts {
            graph: self,
            strings: Strings::default(),
            of_node: IdVec::filled(None, self.node_count()),
        };
        let strings = self.nodes().filter(|&node| {
            matches!(
                self.kind(node),
                NodeKind::String | NodeKind::ConcatenatedString
            )
        });
        let keyed = strings
            .filter(|&node| self.size(node) > 0)
            .filter_map(|node| {
                let is_flattened = self.kind(node) == NodeKind::ConcatenatedString
                    && self
                        .halves(node)
                        .iter()
                        .any(|half| half.is_none_or(|half| texts.of(half) == Sym::EMPTY));
                (!is_flattened).then(|| ((texts.of(node), self.truncated_identity(node)), node))
            });
        let groups = group_in_order(keyed)
            .into_iter()
            .filter(|(_, copies)| copies.len() > 1);
        let duplicates = groups.map(|((text, _), copies)| {
            let sizes = copies.iter().map(|&node| self.size(node));
            let (self_bytes, largest) = (sizes.clone().sum(), sizes.max().unwrap_or(0));
            Duplicate {
                text: texts.strings[text].to_owned(),
                copies,
                self_bytes,
                wasted_bytes: self_bytes - largest,
            }
        });
        duplicates.collect()
    }

    /// The length and hash that Deno and Chromium give a string whose text was cut.
    fn truncated_identity(&self, node: NodeId) -> Option<[Option<&str>; 2]> {
        self.follow(node, EdgeKind::Internal, "truncated")?;
        let value = |name| {
            self.follow(
                self.follow(node, EdgeKind::Internal, name)?,
                EdgeKind::Internal,
                "value",
            )
        };
        Some(["length", "hash"].map(|name| value(name).map(|value| self.name(value))))
    }
}

/// Each string's text, worked out once: every link of a long `+=` chain is a string of its own.
struct Texts<'a> {
    graph: &'a Graph,
    strings: Strings,
    of_node: IdVec<NodeId, Option<Sym>>,
}

impl Texts<'_> {
    fn of(&mut self, node: NodeId) -> Sym {
        let mut pending = vec![(node, false)];
        while let Some((node, has_halves)) = pending.pop() {
            if has_halves {
                self.of_node[node] = Some(self.join(node));
            } else if self.of_node[node].is_some() {
                continue;
            } else if self.graph.kind(node) == NodeKind::ConcatenatedString {
                // Marked now, so that a cycle in a damaged file ends.
                self.of_node[node] = Some(Sym::EMPTY);
                pending.push((node, true));
                pending.extend(
                    self.graph
                        .halves(node)
                        .into_iter()
                        .flatten()
                        .map(|half| (half, false)),
                );
            } else {
                self.of_node[node] = Some(self.strings.intern(self.graph.name(node)));
            }
        }
        self.of_node[node].unwrap_or(Sym::EMPTY)
    }

    fn join(&mut self, node: NodeId) -> Sym {
        let halves = self.graph.halves(node).map(|half| {
            half.and_then(|half| self.of_node[half])
                .unwrap_or(Sym::EMPTY)
        });
        let [first, second] = halves.map(|half| &self.strings[half]);
        let Some(room) = UNITS_KEPT
            .checked_sub(utf16_len(first))
            .filter(|&room| room > 0)
        else {
            return halves[0];
        };
        let joined: String = first.chars().chain(second.chars().take(room)).collect();
        self.strings.intern(&joined)
    }
}
