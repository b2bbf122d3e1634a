//! The two edges that V8 gives each WeakMap value: one from its key, and one from the map's table.

use std::sync::LazyLock;

use regex::Regex;

use super::{EdgeId, EdgeKind, Graph};
use crate::base::{HashMap, Id, StringList, Sym};

static PAIR_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let object = r"[^\n\r\u{2028}\u{2029}]* @[0-9]+";
    let pattern = format!(
        r"^[0-9]+ / part of key \({object}\) -> value \({object}\) pair in WeakMap \(table @[0-9]+\)$"
    );
    Regex::new(&pattern).expect("the pattern is a constant")
});

#[derive(Clone, Copy)]
pub struct WeakMapPair {
    /// The same for both edges of a value.
    pub number: usize,
    pub table_id: Option<u64>,
}

pub struct PairEdges {
    /// By string. It spares nearly every edge a look-up in `pairs`.
    is_pair_name: Vec<bool>,
    pairs: HashMap<Sym, WeakMapPair>,
}

impl PairEdges {
    pub fn new(strings: &StringList) -> Self {
        let mut is_pair_name = vec![false; strings.len()];
        let mut pairs = HashMap::new();
        let mut numbers = HashMap::new();
        for sym in (0..strings.len()).map(Sym::at) {
            let name = &strings[sym];
            if !names_pair(name) {
                continue;
            }
            // The names of a value's two edges differ only in their leading digits.
            let shared_name = name.trim_start_matches(|c: char| c.is_ascii_digit());
            let next_number = numbers.len();
            let pair = WeakMapPair {
                number: *numbers.entry(shared_name).or_insert(next_number),
                table_id: table_id(name),
            };
            is_pair_name[sym.index()] = true;
            pairs.insert(sym, pair);
        }
        Self {
            is_pair_name,
            pairs,
        }
    }

    #[inline]
    pub fn of(&self, graph: &Graph, edge: EdgeId) -> Option<WeakMapPair> {
        // The label may be a mere number, but asking that first is a branch that the processor cannot predict.
        let may_be_pair = self.is_pair_name.get(graph.edge_labels[edge] as usize) == Some(&true);
        if !may_be_pair {
            return None;
        }
        self.look_up(graph, edge)
    }

    #[cold]
    fn look_up(&self, graph: &Graph, edge: EdgeId) -> Option<WeakMapPair> {
        if graph.edge_kind(edge) != EdgeKind::Internal {
            return None;
        }
        self.pairs.get(&graph.edge_sym(edge)?).copied()
    }
}

fn names_pair(name: &str) -> bool {
    // Nearly every string fails this, which is much cheaper than the pattern.
    let has_right_ends = name.ends_with(')') && name.starts_with(|c: char| c.is_ascii_digit());
    has_right_ends && PAIR_NAME.is_match(name)
}

/// The number in the closing `(table @123)`.
fn table_id(pair_name: &str) -> Option<u64> {
    let (_, id) = pair_name.trim_end_matches(')').rsplit_once('@')?;
    id.parse().ok()
}
