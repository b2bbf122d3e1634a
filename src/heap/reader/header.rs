//! The `snapshot` member, which says how the arrays are laid out.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::base::Id;
use crate::heap::{EdgeKind, NodeId};

/// Node 6 and 8 use this type for symbols, and leave it out of their list.
const UNLISTED_SYMBOL_TYPE: usize = 12;

#[derive(Deserialize)]
pub struct SnapshotHeader {
    pub meta: Meta,
    pub node_count: u64,
    pub edge_count: u64,
    #[serde(default)]
    pub extra_native_bytes: u64,
    /// An offset into `nodes`.
    #[serde(default)]
    root_index: u64,
}

impl SnapshotHeader {
    pub fn root(&self) -> Option<NodeId> {
        // A missing field is reported by name when `nodes` is read, so an empty layout passes here.
        let width = self.meta.node_fields.width().max(1);
        self.node_among_records(self.root_index, width as u64)
    }

    /// The node whose record starts at an offset into `nodes`.
    #[inline]
    pub fn node_at(&self, offset: u64) -> Option<NodeId> {
        self.node_among_records(offset, self.meta.node_fields.width() as u64)
    }

    #[inline]
    fn node_among_records(&self, offset: u64, width: u64) -> Option<NodeId> {
        let index = offset.checked_div(width)?;
        let starts_record = index * width == offset;
        let is_node = starts_record && index < self.node_count;
        is_node.then(|| NodeId::at(index as usize))
    }
}

#[derive(Deserialize)]
pub struct Meta {
    pub node_fields: RecordLayout,
    node_types: Vec<Value>,
    pub edge_fields: RecordLayout,
    edge_types: Vec<Value>,
    #[serde(default)]
    pub location_fields: RecordLayout,
    #[serde(default)]
    pub trace_function_info_fields: RecordLayout,
}

/// The names of a record's values, in order.
#[derive(Default, Deserialize)]
pub struct RecordLayout(Vec<String>);

impl RecordLayout {
    pub fn width(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, field: &str) -> Option<usize> {
        self.0.iter().position(|name| name == field)
    }

    pub fn require(&self, field: &str) -> Result<usize> {
        self.find(field)
            .with_context(|| format!("the snapshot's meta lacks the field `{field}`"))
    }
}

impl Meta {
    pub fn node_type_names(&self) -> Result<Vec<String>> {
        let mut names =
            first_list(&self.node_types).context("the snapshot's meta lists no node types")?;
        ensure!(
            names.len() <= usize::from(u16::MAX),
            "more node types than the limit of {}",
            u16::MAX
        );
        let is_v8_list_without_symbol = names.len() == UNLISTED_SYMBOL_TYPE && names[0] == "hidden";
        if is_v8_list_without_symbol {
            names.push("symbol".to_owned());
        }
        Ok(names)
    }

    pub fn edge_kinds(&self) -> Result<Vec<EdgeKind>> {
        let names =
            first_list(&self.edge_types).context("the snapshot's meta lists no edge types")?;
        Ok(names.iter().map(|name| EdgeKind::named(name)).collect())
    }
}

/// The type names, which are the first item. The other items often disagree with the fields, and are ignored.
fn first_list(types: &[Value]) -> Option<Vec<String>> {
    Vec::deserialize(types.first()?).ok()
}
