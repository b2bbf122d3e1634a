//! The heap's bytes by kind.

use super::{EdgeKind, Graph, NodeId, NodeKind};
use crate::base::IdVec;

#[derive(Default)]
pub struct Statistics {
    pub total: u64,
    /// Includes the typed arrays.
    pub native: u64,
    pub typed_arrays: u64,
    pub code: u64,
    pub strings: u64,
    pub js_arrays: u64,
    pub system: u64,
}

impl Statistics {
    /// Parts that do not overlap, and add up to the total.
    pub fn by_kind(&self) -> [(&'static str, u64); 7] {
        let named = self.native + self.code + self.strings + self.js_arrays + self.system;
        [
            ("code", self.code),
            ("strings", self.strings),
            ("JS arrays", self.js_arrays),
            ("typed arrays", self.typed_arrays),
            ("other native", self.native - self.typed_arrays),
            ("system", self.system),
            ("other objects", self.total.saturating_sub(named)),
        ]
    }
}

impl Graph {
    pub fn statistics(&self) -> Statistics {
        let entering_edges = self.count_entering_edges();
        let mut sums = Statistics {
            total: self.extra_native_bytes,
            native: self.extra_native_bytes,
            ..Statistics::default()
        };
        for node in self.nodes() {
            let size = self.size(node);
            sums.total += size;
            match self.kind(node) {
                NodeKind::Native => {
                    sums.native += size;
                    if self.name(node) == "system / JSArrayBufferData" {
                        sums.typed_arrays += size;
                    }
                }
                NodeKind::Code => sums.code += size,
                NodeKind::Hidden => sums.system += size,
                _ if self.is_string(node) => sums.strings += size,
                _ if self.name(node) == "Array" => {
                    sums.js_arrays += size;
                    if let Some(elements) = self.follow(node, EdgeKind::Internal, "elements")
                        && entering_edges[elements] == 1
                    {
                        sums.js_arrays += self.size(elements);
                    }
                }
                _ => {}
            }
        }
        sums
    }

    /// The counts stop at 255. It only matters whether a node is shared.
    fn count_entering_edges(&self) -> IdVec<NodeId, u8> {
        let mut counts = IdVec::filled(0_u8, self.node_count());
        for edge in self.all_edges() {
            let target = self.target(edge);
            counts[target] = counts[target].saturating_add(1);
        }
        counts
    }
}
