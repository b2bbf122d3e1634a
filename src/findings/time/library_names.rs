//! What the user would call the library behind a call.
//!
//! That is the package that the call enters, unless it is only a front: mathjs exports functions that typed-function made.

use std::cell::LazyCell;

use super::line::heaviest_first;
use crate::base::{HashMap, HashSet, distinct, group_in_order};
use crate::profile::{FunctionId, Functions, LibraryCall};
use crate::source::js::ParsedScript;
use crate::source::{Origin, imported_package};

pub struct LibraryNames<'a> {
    functions: &'a Functions,
    /// By caller and front.
    behind_fronts: HashMap<(FunctionId, String), String>,
}

impl<'a> LibraryNames<'a> {
    /// A front is a package that the user does not import, and most of whose time is in one that they do.
    pub fn new(functions: &'a Functions, calls: &[(LibraryCall, f64)]) -> Self {
        let imports = LazyCell::new(|| own_imports(functions));
        let by_entry = calls.iter().map(|(call, ticks)| {
            let entry = (call.caller, package_of(functions, call.callee));
            (entry, (package_of(functions, call.running), *ticks))
        });
        let mut behind_fronts = HashMap::new();
        for ((caller, entered), running) in group_in_order(by_entry) {
            let all: f64 = running.iter().map(|(_, ticks)| ticks).sum();
            let (chief, ticks) = heaviest_first(running.into_iter()).swap_remove(0);
            let is_mostly_elsewhere = chief != entered && ticks > all / 2.0;
            if is_mostly_elsewhere && imports.contains(&chief) && !imports.contains(&entered) {
                behind_fronts.insert((caller, entered), chief);
            }
        }
        Self {
            functions,
            behind_fronts,
        }
    }

    pub fn of(&self, call: &LibraryCall) -> String {
        let entered = package_of(self.functions, call.callee);
        let behind = self.behind_fronts.get(&(call.caller, entered.clone()));
        behind.cloned().unwrap_or(entered)
    }
}

fn package_of(functions: &Functions, function: FunctionId) -> String {
    functions[function].package().unwrap_or_default()
}

fn own_imports(functions: &Functions) -> HashSet<String> {
    let own = functions
        .iter()
        .filter(|function| function.origin() == Origin::App);
    let scripts = distinct(own.filter_map(|function| function.location().script));
    let mut packages = HashSet::new();
    for script in scripts {
        let parsed = script
            .text()
            .map(|text| ParsedScript::of_script(script.clone(), text));
        if let Ok(Ok(parsed)) = parsed {
            let named = parsed
                .imports()
                .filter_map(|import| imported_package(import.module));
            packages.extend(named.map(str::to_owned));
        }
    }
    packages
}
