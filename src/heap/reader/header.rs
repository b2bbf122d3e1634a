//! The `snapshot` member, which says how the arrays are laid out.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::heap::EdgeKind;

/// Node 6 and 8 use this type for symbols, and leave it out of their list.
const UNLISTED_SYMBOL_TYPE: usize = 12;

#[derive(Deserialize)]
pub struct Header {
    pub meta: Meta,
    pub node_count: u64,
    pub edge_count: u64,
    #[serde(default)]
    pub extra_native_bytes: u64,
    #[serde(default)]
    pub root_index: u64,
}

#[derive(Deserialize)]
pub struct Meta {
    pub node_fields: Layout,
    node_types: Vec<Value>,
    pub edge_fields: Layout,
    edge_types: Vec<Value>,
    #[serde(default)]
    pub location_fields: Layout,
    #[serde(default)]
    pub trace_function_info_fields: Layout,
}

/// The names of a record's values, in order.
#[derive(Default, Deserialize)]
pub struct Layout(Vec<String>);

impl Layout {
    pub fn width(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, field: &str) -> Option<usize> {
        self.0.iter().position(|name| name == field)
    }

    pub fn require<const N: usize>(&self, fields: [&str; N]) -> Result<[usize; N]> {
        let mut places = [0; N];
        for (place, field) in places.iter_mut().zip(fields) {
            *place = self
                .find(field)
                .with_context(|| format!("the snapshot's meta lacks the field `{field}`"))?;
        }
        Ok(places)
    }
}

impl Meta {
    pub fn node_type_names(&self) -> Result<Vec<String>> {
        let mut names =
            first_list(&self.node_types).context("the snapshot's meta lists no node types")?;
        ensure!(
            names.len() <= u16::MAX.into(),
            "more node types than the limit of {}",
            u16::MAX
        );
        if names.len() == UNLISTED_SYMBOL_TYPE && names[0] == "hidden" {
            names.push("symbol".to_owned());
        }
        Ok(names)
    }

    pub fn edge_kinds(&self) -> Result<Vec<EdgeKind>> {
        let names =
            first_list(&self.edge_types).context("the snapshot's meta lists no edge types")?;
        let kind = |name: &String| {
            EdgeKind::NAMED
                .into_iter()
                .find(|kind| kind.name() == name)
                .unwrap_or(EdgeKind::Other)
        };
        Ok(names.iter().map(kind).collect())
    }
}

/// The rest of these lists often disagrees with the fields, and is ignored.
fn first_list(types: &[Value]) -> Option<Vec<String>> {
    Vec::deserialize(types.first()?).ok()
}
