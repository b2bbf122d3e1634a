//! What every finding has, whichever rule and file it came from.

use std::sync::Arc;

use super::{CostKind, Leak, LeakKind};
use crate::profile::Function;
use crate::source::{Location, Origin};
use crate::v8log::{OwnedMap, OwnedSite};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FindingKind {
    LateProperty,
    OptionalProperty,
    PropertyOrder,
    ClassPerCall,
    ObjectAsMap,
    DictionaryMode,
    FieldRepresentation,
    ElementsKind,
    DeoptLoop,
    Cost(CostKind),
    LibraryCall,
    Leak(LeakKind),
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::LateProperty => "late-property",
            Self::OptionalProperty => "optional-property",
            Self::PropertyOrder => "property-order",
            Self::ClassPerCall => "class-per-call",
            Self::ObjectAsMap => "object-as-map",
            Self::DictionaryMode => "dictionary-mode",
            Self::FieldRepresentation => "field-representation",
            Self::ElementsKind => "elements-kind",
            Self::DeoptLoop => "deopt-loop",
            Self::Cost(kind) => kind.wording().name,
            Self::LibraryCall => "library-call",
            Self::Leak(kind) => kind.wording().name,
        }
    }

    /// Whether ticks alone show it.
    pub fn is_cost(self) -> bool {
        matches!(self, Self::Cost(_) | Self::LibraryCall)
    }
}

/// Its locations are in the source that someone wrote.
pub struct Finding {
    pub kind: FindingKind,
    /// The line to edit.
    pub location: Location,
    /// Of the script that ran, which a source map does not change.
    pub origin: Origin,
    /// The function that holds the line.
    pub function: Option<String>,
    pub function_start: Option<Location>,
    /// The class and property, where there is one. It holds nothing that changes from run to run.
    pub subject: String,
    /// A few words for a list.
    pub title: String,
    /// What happens, and why that matters.
    pub explanation: String,
    /// The figures behind it, in one line.
    pub evidence: String,
    pub fix: &'static str,
    /// What the fix would change, in one sentence that promises no speed-up.
    pub improves: String,
    pub related: Vec<RelatedLine>,
    pub sites: Vec<OwnedSite>,
    pub maps: Vec<OwnedMap>,
    /// Measures spread, not time.
    pub score: f64,
    /// Its records stop early in the log.
    pub is_start_up: bool,
    /// For a finding about memory, whose `subject` is the holder.
    pub leak: Option<Arc<Leak>>,
}

/// Another line that plays a part.
pub struct RelatedLine {
    pub role: String,
    pub location: Location,
}

impl RelatedLine {
    pub(super) fn new(role: impl Into<String>, location: Location) -> Self {
        Self {
            role: role.into(),
            location,
        }
    }
}

/// What makes a finding the same in another run. It holds no line, column or address, so it survives edits.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    kind: FindingKind,
    script: Option<&'a str>,
    function: Option<&'a str>,
    subject: &'a str,
}

impl Finding {
    /// Of a call into a library: the user's call that leads to most of it.
    pub fn outer_call(&self) -> Option<&Location> {
        let related = self.related.first()?;
        (self.kind == FindingKind::LibraryCall).then_some(&related.location)
    }

    /// With no words yet.
    pub(super) fn in_function(kind: FindingKind, location: Location, function: &Function) -> Self {
        Self {
            kind,
            location,
            origin: function.origin(),
            function: Some(function.label().to_owned()),
            function_start: Some(function.location()),
            subject: String::new(),
            title: String::new(),
            explanation: String::new(),
            evidence: String::new(),
            fix: "",
            improves: String::new(),
            related: Vec::new(),
            sites: Vec::new(),
            maps: Vec::new(),
            score: 0.0,
            is_start_up: false,
            leak: None,
        }
    }

    /// A cost with no sites has nothing to show but its line.
    pub fn is_its_own_evidence(&self) -> bool {
        self.kind.is_cost() && self.sites.is_empty()
    }

    pub fn identity(&self) -> Identity<'_> {
        let whole = Identity {
            kind: self.kind,
            script: self.location.script_name(),
            function: self.function.as_deref(),
            subject: &self.subject,
        };
        match self.kind {
            // Either of the two orders may be the younger, which is the one that is blamed.
            FindingKind::PropertyOrder => Identity {
                function: None,
                ..whole
            },
            // The set of optional names varies between runs.
            FindingKind::OptionalProperty => Identity {
                subject: "",
                ..whole
            },
            _ => whole,
        }
    }
}
