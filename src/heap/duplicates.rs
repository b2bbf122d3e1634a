//! Strings whose text is on the heap more than once.

use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::text::utf16_len;
use crate::base::{Cancellation, IdVec, Strings, Sym, group_in_order, stable_hash};

/// V8 cuts a string's text here, so longer strings that start alike cannot be told apart.
const UNITS_KEPT: usize = 1024;

pub struct Duplicate {
    pub text: String,
    pub copies: Vec<NodeId>,
    pub self_bytes: u64,
    /// All but the largest copy.
    pub wasted_bytes: u64,
}

/// Strings that agree in this count as copies.
#[derive(Clone, PartialEq, Eq, Hash)]
struct StringIdentity<'a> {
    text: Sym,
    truncated: Option<TruncatedString<'a>>,
}

/// What Deno and Chromium tell about the whole of a string whose text was cut.
#[derive(Clone, PartialEq, Eq, Hash)]
struct TruncatedString<'a> {
    length: Option<&'a str>,
    hash: Option<&'a str>,
}

impl Graph {
    /// The first and second part of a concatenated string.
    pub(super) fn halves(&self, node: NodeId) -> [Option<NodeId>; 2] {
        ["first", "second"].map(|name| self.follow(node, EdgeKind::Internal, name))
    }

    /// Node 20 and 22 keep a long string from a buffer outside the heap, and give only the size of its header.
    pub fn is_unsized_string(&self, node: NodeId) -> bool {
        self.kind(node) == NodeKind::String
            && self.file_size(node) < UNITS_KEPT as u64
            && self.name(node).len() >= UNITS_KEPT
    }

    pub fn duplicate_strings(&self, cancellation: &Cancellation) -> Vec<Duplicate> {
        let mut texts = StringTexts::new(self);
        let is_piece = self.pieces_of_strings();
        let mut hashes = Vec::new();
        for node in cancellation.watch(self.nodes()) {
            if !is_piece[node] && texts.can_be_copy(node) {
                hashes.push((texts.hash(node), node));
            }
        }
        // Most strings are alone, and a hash shows that in a fraction of the memory that their texts would take.
        hashes.sort_unstable();
        let runs = hashes
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|run| run.len() > 1);
        let mut candidates: Vec<_> = runs.flatten().map(|&(_, node)| node).collect();
        candidates.sort_unstable();
        let strings = cancellation
            .watch(candidates)
            .filter_map(|node| Some((texts.identity(node)?, node)));
        group_in_order(strings)
            .into_iter()
            .filter(|(_, copies)| copies.len() > 1)
            .map(|(identity, copies)| self.duplicate(&texts.strings[identity.text], copies))
            .collect()
    }

    /// The concatenations that only other concatenations refer to. Each link of a `+=` chain starts as the whole
    /// string does, but shares that text with it.
    fn pieces_of_strings(&self) -> IdVec<NodeId, bool> {
        let is_concatenation = |node| self.kind(node) == NodeKind::ConcatenatedString;
        let mut is_piece = IdVec::filled(false, self.node_count());
        for half in self
            .nodes()
            .filter(|&node| is_concatenation(node))
            .flat_map(|node| self.targets(node))
        {
            is_piece[half] = is_concatenation(half);
        }
        for held in self
            .nodes()
            .filter(|&node| !is_concatenation(node))
            .flat_map(|node| self.targets(node))
        {
            is_piece[held] = false;
        }
        is_piece
    }

    fn duplicate(&self, text: &str, copies: Vec<NodeId>) -> Duplicate {
        let sizes = copies.iter().map(|&node| self.size(node));
        let self_bytes = sizes.clone().sum();
        let largest = sizes.max().unwrap_or(0);
        Duplicate {
            text: text.to_owned(),
            copies,
            self_bytes,
            wasted_bytes: self_bytes - largest,
        }
    }

    fn truncated_string(&self, node: NodeId) -> Option<TruncatedString<'_>> {
        self.follow(node, EdgeKind::Internal, "truncated")?;
        Some(TruncatedString {
            length: self.number_text(node, "length"),
            hash: self.number_text(node, "hash"),
        })
    }

    /// A number is a node whose `value` edge leads to its text.
    fn number_text(&self, node: NodeId, edge_name: &str) -> Option<&str> {
        let number = self.follow(node, EdgeKind::Internal, edge_name)?;
        let value = self.follow(number, EdgeKind::Internal, "value")?;
        Some(self.name(value))
    }
}

/// Each string's text, worked out once: every link of a long `+=` chain is a string of its own.
struct StringTexts<'a> {
    graph: &'a Graph,
    strings: Strings,
    of_node: IdVec<NodeId, Option<Sym>>,
}

/// Work that is left for a string. Chains are too deep for recursion.
enum TextStep {
    Visit(NodeId),
    /// Comes up once both halves of the concatenation have been visited.
    Join(NodeId),
}

impl<'a> StringTexts<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            strings: Strings::default(),
            of_node: IdVec::filled(None, graph.node_count()),
        }
    }

    fn can_be_copy(&mut self, node: NodeId) -> bool {
        match self.graph.kind(node) {
            _ if self.graph.size(node) == 0 => false,
            NodeKind::String => true,
            NodeKind::ConcatenatedString => !self.is_flattened(node),
            _ => false,
        }
    }

    fn hash(&mut self, node: NodeId) -> u32 {
        if self.graph.kind(node) == NodeKind::String {
            return stable_hash(self.graph.name(node)) as u32;
        }
        let text = self.text(node);
        stable_hash(&self.strings[text]) as u32
    }

    /// `None` for a string that was cut, unless the snapshot tells enough about the rest of it.
    fn identity(&mut self, node: NodeId) -> Option<StringIdentity<'a>> {
        let text = self.text(node);
        let truncated = self.graph.truncated_string(node);
        let is_cut = utf16_len(&self.strings[text]) == UNITS_KEPT || truncated.is_some();
        let has_hash = truncated.as_ref().is_some_and(|whole| whole.hash.is_some());
        (!is_cut || has_hash).then_some(StringIdentity { text, truncated })
    }

    /// A concatenation with an empty half only points at the text of the other half.
    fn is_flattened(&mut self, node: NodeId) -> bool {
        let halves = self.graph.halves(node);
        halves
            .into_iter()
            .any(|half| half.is_none_or(|half| self.text(half) == Sym::EMPTY))
    }

    fn text(&mut self, node: NodeId) -> Sym {
        let graph = self.graph;
        let mut pending = vec![TextStep::Visit(node)];
        while let Some(step) = pending.pop() {
            match step {
                TextStep::Visit(node) if self.of_node[node].is_some() => {}
                TextStep::Visit(node) if graph.kind(node) == NodeKind::ConcatenatedString => {
                    // Marked now, so that a cycle in a damaged file ends.
                    self.of_node[node] = Some(Sym::EMPTY);
                    pending.push(TextStep::Join(node));
                    let halves = graph.halves(node).into_iter().flatten();
                    pending.extend(halves.map(TextStep::Visit));
                }
                TextStep::Visit(node) => {
                    self.of_node[node] = Some(self.strings.intern(graph.name(node)));
                }
                TextStep::Join(node) => self.of_node[node] = Some(self.join(node)),
            }
        }
        self.known_text(Some(node))
    }

    fn known_text(&self, node: Option<NodeId>) -> Sym {
        node.and_then(|node| self.of_node[node])
            .unwrap_or(Sym::EMPTY)
    }

    /// The texts of the two halves together, cut where V8 would cut them.
    fn join(&mut self, node: NodeId) -> Sym {
        let [first, second] = self.graph.halves(node).map(|half| self.known_text(half));
        let room = UNITS_KEPT.saturating_sub(utf16_len(&self.strings[first]));
        if room == 0 {
            return first;
        }
        let mut joined = self.strings[first].to_owned();
        joined.extend(self.strings[second].chars().take(room));
        self.strings.intern(&joined)
    }
}
