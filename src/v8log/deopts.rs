//! Deoptimizations, and what their reasons mean.

use super::{CodeId, FrameId, Log, Tier};
use crate::base::define_id;
use crate::profile::FunctionId;
use crate::source::{Location, Origin};

define_id!(DeoptId);

#[derive(Clone)]
pub struct Deopt {
    pub time: u64,
    pub code: Option<CodeId>,
    pub kind: DeoptKind,
    pub reason: String,
    /// As logged, innermost first: the rest are the callers that it was inlined into.
    pub stack: Vec<Location>,
    /// Where a map was being made at that moment, which is then the likely cause.
    pub during_map_change: Option<FrameId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DeoptKind {
    /// A check in the code failed.
    Eager,
    /// The code was running when something that it relied on changed.
    Lazy,
    Other(Box<str>),
}

impl DeoptKind {
    pub(super) fn parse(text: &str) -> Self {
        match text.strip_prefix("deopt-").unwrap_or(text) {
            "eager" => Self::Eager,
            "lazy" => Self::Lazy,
            other => Self::Other(other.into()),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Eager => "eager",
            Self::Lazy => "lazy",
            Self::Other(name) => name,
        }
    }
}

impl Deopt {
    /// As logged.
    pub fn innermost(&self) -> Location {
        self.stack.first().cloned().unwrap_or_default()
    }

    /// In the source that someone wrote.
    pub fn location(&self) -> Location {
        self.innermost().original()
    }

    /// The calls that it was inlined at, innermost first.
    pub fn inlined_at(&self) -> impl Iterator<Item = Location> {
        self.stack.iter().skip(1).map(Location::original)
    }

    /// A runtime function that was inlined into the program's code is the program's concern.
    pub fn origin(&self) -> Origin {
        self.stack
            .iter()
            .map(Location::origin)
            .min()
            .unwrap_or(Origin::Runtime)
    }

    /// A move to faster code, which V8 logs like a fault.
    pub fn is_tier_up(&self) -> bool {
        self.reason.contains("OSR")
    }

    /// The reason in a few plain words, or else as V8 gave it.
    pub fn gist(&self) -> &str {
        let reason = self.reason.to_lowercase();
        let known = GISTS.iter().find(|(text, _)| reason.contains(text));
        known.map_or(&self.reason, |(_, gist)| gist)
    }

    pub fn explanation(&self) -> Option<&'static str> {
        let reason = self.reason.to_lowercase();
        let (_, explanation) = EXPLANATIONS
            .iter()
            .find(|(text, _)| reason.contains(text))?;
        Some(explanation)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum TierEvent {
    Compiled(Tier),
    Deoptimized(DeoptId),
}

impl Log {
    /// Each compilation and each deopt of the function, with its time, in order.
    pub fn tier_history(&self, function: FunctionId) -> Vec<(u64, TierEvent)> {
        let own_code = self.code.iter().filter(|code| code.function == function);
        let compiled =
            own_code.filter_map(|code| Some((code.time, TierEvent::Compiled(code.tier?))));
        let own_deopts = self
            .deopts
            .entries()
            .filter(|(_, deopt)| self.deoptimized_function(deopt) == Some(function));
        let deoptimized = own_deopts.map(|(id, deopt)| (deopt.time, TierEvent::Deoptimized(id)));
        let mut events: Vec<_> = compiled.chain(deoptimized).collect();
        events.sort_by_cached_key(|&(time, _)| time);
        events
    }
}

/// Looked up as `EXPLANATIONS` is. Reasons that are plain already have none.
const GISTS: [(&str, &str); 16] = [
    ("osr", "no fault: a hot loop"),
    ("deprecated", "a field changed type"),
    ("wrong map", "a new shape"),
    ("insufficient type feedback", "first time here"),
    ("not a smi", "not a small integer"),
    ("not a heap number", "not a number"),
    ("overflow", "integer overflow"),
    ("lost precision", "a fraction or NaN"),
    ("out of bounds", "index past the end"),
    ("hole", "a missing element"),
    ("wrong call target", "another function"),
    ("wrong feedback cell", "another closure"),
    ("wrong name", "another key"),
    ("dependent prototype", "a prototype changed"),
    ("dependent", "an assumption broke"),
    ("code dependencies", "an assumption broke"),
];

/// The first entry whose lower-case text occurs in a reason explains it.
const EXPLANATIONS: &[(&str, &str)] = &[
    (
        "osr",
        "No fault: a running loop enters or leaves code that was compiled for it.",
    ),
    (
        "deprecated",
        "An object still had a map that was replaced when one of its fields changed representation.",
    ),
    (
        "wrong map",
        "An object arrived with a shape that this code had not seen when it was compiled.",
    ),
    (
        "insufficient type feedback",
        "A branch ran for the first time after the function was optimized. Normal in warm-up.",
    ),
    (
        "not a smi",
        "The code expected a small integer and got a double or another kind of value.",
    ),
    (
        "not a heap number",
        "The code expected a number and got another kind of value.",
    ),
    (
        "not a number",
        "The code expected a number and got another kind of value.",
    ),
    (
        "not a string",
        "The code expected a string and got another kind of value.",
    ),
    (
        "not an array index",
        "A key that had always been an array index was something else.",
    ),
    (
        "overflow",
        "Integer arithmetic left the 32-bit range, so the code must use doubles.",
    ),
    (
        "lost precision",
        "A value that had always been whole had a fraction or was NaN.",
    ),
    (
        "minus zero",
        "Integer arithmetic gave -0, which only a double can hold.",
    ),
    (
        "division by zero",
        "An integer division had a zero divisor.",
    ),
    (
        "out of bounds",
        "An index was past the end of the array or string.",
    ),
    (
        "hole",
        "An array had a missing element where the code expected a value.",
    ),
    (
        "wrong call target",
        "A call that had always reached one function reached another.",
    ),
    (
        "wrong feedback cell",
        "A call reached a closure of another function than before.",
    ),
    (
        "wrong name",
        "A keyed access that had always used one key used another.",
    ),
    (
        "wrong value",
        "A value that the code treated as a constant was different.",
    ),
    (
        "wrong instance type",
        "A value was another kind of object than before.",
    ),
    (
        "smi",
        "The code expected an object and got a small integer.",
    ),
    (
        "weak objects",
        "An object that the code referred to was collected, so the code was dropped with it.",
    ),
    (
        "prototype",
        "A prototype that the code relied on was changed after it was compiled.",
    ),
    (
        "property cell",
        "A global that the code treated as a constant was changed.",
    ),
    (
        "field",
        "A field that the code relied on changed its representation, type or constness.",
    ),
    (
        "allocation site",
        "V8 changed how a literal is allocated: its elements kind, or its generation.",
    ),
    (
        "transition",
        "A shape that the code treated as final gained a property.",
    ),
    (
        "dependen",
        "Something that the code relied on (a prototype, a field's type, a global) was changed elsewhere.",
    ),
    (
        "unknown",
        "The code was thrown away while it was running, because something that it relied on changed.",
    ),
];
