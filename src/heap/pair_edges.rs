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
pub struct Pair {
    /// The same for both edges of a value.
    pub number: usize,
    pub table_id: Option<u64>,
}

pub struct PairEdges {
    /// By string. It spares nearly every edge a look-up in `pairs`.
    is_pair_name: Vec<bool>,
    pairs: HashMap<Sym, Pair>,
}

impl PairEdges {
    pub fn new(strings: &StringList) -> Self {
        let mut edges = Self {
            is_pair_name: vec![false; strings.len()],
            pairs: HashMap::new(),
        };
        let mut numbers = HashMap::new();
        for sym in (0..strings.len()).map(Sym::at) {
            let name = &strings[sym];
            if name.ends_with(')')
                && name.starts_with(|c: char| c.is_ascii_digit())
                && PAIR_NAME.is_match(name)
            {
                let next = numbers.len();
                let number = *numbers
                    .entry(name.trim_start_matches(|c: char| c.is_ascii_digit()))
                    .or_insert(next);
                let table_id = name
                    .trim_end_matches(')')
                    .rsplit('@')
                    .next()
                    .and_then(|id| id.parse().ok());
                edges.is_pair_name[sym.index()] = true;
                edges.pairs.insert(sym, Pair { number, table_id });
            }
        }
        edges
    }

    #[inline]
    pub fn of(&self, graph: &Graph, edge: EdgeId) -> Option<Pair> {
        let name = graph.edge_sym(edge).filter(|name| {
            graph.edge_kind(edge) == EdgeKind::Internal && self.is_pair_name[name.index()]
        })?;
        self.pairs.get(&name).copied()
    }
}
