//! Where the user's code hands its work to a library.

use super::{FunctionId, Profile};
use crate::base::IdVec;
use crate::source::{Origin, Placement};

/// The user's innermost call on a stack, if it leads into a dependency.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LibraryCall {
    pub caller: FunctionId,
    /// The outermost function of a dependency that runs for it.
    pub callee: FunctionId,
    /// The innermost one.
    pub running: FunctionId,
    /// Before any source map.
    pub site: Placement,
    /// The user's function that called `caller` directly, and where.
    pub outer: Option<(FunctionId, Placement)>,
}

impl Profile {
    /// For each sample, as far as its stack tells. That knows no lines.
    pub fn library_calls(&self) -> impl Iterator<Item = Option<LibraryCall>> {
        let origins: IdVec<FunctionId, Origin> = self
            .functions
            .iter()
            .map(|function| function.owner())
            .collect();
        let mut calls = IdVec::filled((None, None), self.stacks.len());
        for stack in self.stacks.ids() {
            let function = self.stacks.function(stack);
            let outer = self.stacks.caller(stack).map(|outer| calls[outer]);
            let (caller, library) = outer.unwrap_or_default();
            calls[stack] = match origins[function] {
                Origin::App => (Some(function), None),
                Origin::Dependency => {
                    let callee = library.map_or(function, |(callee, _)| callee);
                    (caller, Some((callee, function)))
                }
                Origin::Runtime => (caller, library),
            };
        }
        self.samples.iter().map(move |sample| {
            let (caller, library) = calls[sample.stack];
            let (callee, running) = library?;
            Some(LibraryCall {
                caller: caller?,
                callee,
                running,
                site: Placement::of_logged(None),
                outer: None,
            })
        })
    }
}
