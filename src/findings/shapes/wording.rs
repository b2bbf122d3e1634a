//! The words that several rules use for properties, classes, functions and sites.

use super::survey::Survey;
use crate::base::Sym;
use crate::base::text::list_some;
use crate::base::units::plural;
use crate::findings::RelatedLine;
use crate::v8log::{Frame, MapEdgeKind, MapId, SiteId};

const NAMES_SHOWN: usize = 8;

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

    pub fn list(&self, names: &[Sym]) -> String {
        list_some(names.iter().map(|&name| self.name(name)), NAMES_SHOWN)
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

    pub fn function_of(&self, frame: &Frame) -> &str {
        self.log().function_name_in(frame).unwrap_or("this code")
    }

    /// `12 sites (3 megamorphic)`
    pub fn count_sites(&self, sites: &[SiteId]) -> String {
        let all = plural(sites.len(), "site");
        match sites
            .iter()
            .filter(|&&site| self.is_megamorphic(site))
            .count()
        {
            0 => all,
            megamorphic => format!("{all} ({megamorphic} megamorphic)"),
        }
    }
}

pub fn related(role: impl Into<String>, frame: &Frame) -> RelatedLine {
    RelatedLine {
        role: role.into(),
        location: frame.location(),
    }
}
