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

impl Graph {
    pub fn statistics(&self) -> Statistics {
        let mut entering = IdVec::<NodeId, u8>::filled(0, self.node_count());
        for target in self.all_edges().map(|edge| self.target(edge)) {
            entering[target] = entering[target].saturating_add(1);
        }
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
                    sums.typed_arrays += if self.name(node) == "system / JSArrayBufferData" {
                        size
                    } else {
                        0
                    };
                }
                NodeKind::Code => sums.code += size,
                NodeKind::Hidden => sums.system += size,
                _ if self.is_string(node) => sums.strings += size,
                _ if self.name(node) == "Array" => {
                    let own_elements = self
                        .follow(node, EdgeKind::Internal, "elements")
                        .filter(|&store| entering[store] == 1);
                    sums.js_arrays += size + own_elements.map_or(0, |store| self.size(store));
                }
                _ => {}
            }
        }
        sums
    }
}
