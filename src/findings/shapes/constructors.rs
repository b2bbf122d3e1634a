//! From the root of a tree of maps to the function that constructs its objects.

use super::survey::Survey;
use crate::base::{HashMap, group_in_order};
use crate::profile::FunctionId;
use crate::source::Origin;
use crate::v8log::{MapEdgeKind, MapId};

pub struct Constructors<'a> {
    survey: &'a Survey,
    functions_by_name: HashMap<&'a str, Vec<FunctionId>>,
}

impl<'a> Constructors<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let functions = survey.log().functions.entries();
        let own = functions.filter(|(_, function)| function.origin() != Origin::Runtime);
        let named = own.map(|(id, function)| (&*function.name, id));
        Self {
            survey,
            functions_by_name: group_in_order(named).into_iter().collect(),
        }
    }

    /// The constructor of the root's own class.
    pub fn own(&self, root: MapId) -> Option<FunctionId> {
        let log = self.survey.log();
        let edge = log.maps.edge(root)?;
        if edge.kind != MapEdgeKind::InitialMap {
            return None;
        }
        let name = &log.strings[edge.name];
        if let Some(function) = self.base(root)
            && *log.functions[function].name == *name
        {
            return Some(function);
        }
        match self.functions_by_name.get(name)?[..] {
            [only] if !name.is_empty() => Some(only),
            _ => None,
        }
    }

    /// The constructor in the root's details. For a subclass that is the base class's.
    pub fn base(&self, root: MapId) -> Option<FunctionId> {
        let details = self.survey.details(root);
        let address = details.constructor.as_ref()?.function_address;
        self.survey.log().function_at_address(address)
    }
}
