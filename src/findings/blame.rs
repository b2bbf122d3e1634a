//! A line that a finding names: where it is, which part it plays, and how it is known.

use std::sync::Arc;

use super::Finding;
use super::shapes::ElementsKind;
use crate::source::{Basis, Location};
use crate::v8log::{Frame, Representation};

#[derive(Clone)]
pub struct Blame {
    /// In the source that someone wrote.
    pub location: Location,
    pub role: LineRole,
    pub basis: Basis,
}

#[derive(Clone)]
pub enum LineRole {
    /// The line to edit.
    Cause,
    /// Where the time is spent. The fix may be elsewhere.
    Cost,
    Constructor,
    /// The last line that adds to a literal's shape, which stands in for the literal.
    FirstBuild,
    AddsProperty(String),
    OtherOrder,
    ReadsArrays,
    ChangesKindOf(ElementsKind),
    /// The first store to a field that changes its representation later.
    FirstStore {
        field: String,
        representation: Option<Representation>,
    },
    Deoptimized {
        function: String,
    },
    /// What ran in place of a line that a source map has moved to another script.
    Generated,
    /// The user's call that leads to a library's line.
    UsersCall,
    /// The user's call that leads to their own call into a library.
    OuterCall,
    /// The line of a finding that explains the shapes at a costly line.
    CauseOfShapes(Arc<Finding>),
    Addition,
    OneOfAdditions,
    Declaration,
    /// The code of the objects that pile up.
    PilingCode,
    /// The user's call that makes a library add to a holder.
    AddingCall,
    OneOfCalls,
    /// The user's call that sets up a library, which then adds by itself.
    SetUpCall,
    /// The function that allocated what stays.
    Allocator,
    /// The function that ran when the heap reached its limit.
    Running,
    /// The user's variable that keeps a library's object.
    UsersVariable,
}

impl Blame {
    pub fn logged(role: LineRole, location: Location) -> Self {
        Self {
            location,
            role,
            basis: Basis::Logged,
        }
    }

    pub fn at_frame(role: LineRole, frame: &Frame) -> Self {
        Self::logged(role, frame.location())
    }

    /// `location` is in the text that ran.
    pub fn resolved(role: LineRole, location: &Location) -> Self {
        Self {
            location: location.original(),
            role,
            basis: Basis::Resolved,
        }
    }

    pub fn with_basis(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }
}
