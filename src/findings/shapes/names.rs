//! The names of properties and classes, as the program has them.

use super::survey::Survey;
use crate::base::Sym;
use crate::v8log::{MapEdgeKind, MapId};

impl Survey {
    /// A symbol is `[description]`, without its hash, which differs between runs.
    pub fn name(&self, name: Sym) -> String {
        let name = &self.log().strings[name];
        match name
            .strip_prefix("symbol(\"")
            .and_then(|rest| rest.rsplit_once("\" hash "))
        {
            Some((description, _hash)) => format!("[{description}]"),
            None => name.to_owned(),
        }
    }

    pub fn names(&self, names: &[Sym]) -> Vec<String> {
        names.iter().map(|&name| self.name(name)).collect()
    }

    /// `Object` for anything that has no named constructor.
    pub fn class_of(&self, map: MapId) -> String {
        let root = self.log().maps.root(map);
        let name = match self.log().maps.edge(root) {
            Some(edge) if edge.kind == MapEdgeKind::InitialMap => {
                self.log().strings[edge.name].to_owned()
            }
            _ => self
                .details(root)
                .constructor
                .as_ref()
                .map(|constructor| constructor.name.clone())
                .unwrap_or_default(),
        };
        if name.is_empty() {
            "Object".to_owned()
        } else {
            name
        }
    }
}
