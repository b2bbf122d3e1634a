//! Deoptimizations, and what their reasons mean.

use super::{CodeId, PositionId, Spot};
use crate::base::{Strings, Sym};

pub struct Deopt {
    pub time: u64,
    pub code: Option<CodeId>,
    /// Without a leading `deopt-`.
    pub kind: Sym,
    pub reason: Sym,
    /// Script and place, innermost first: the rest are the callers that it was inlined into.
    pub frames: Vec<(Option<Sym>, Option<Spot>)>,
    /// Where a map was being made at that moment, which is then the likely cause.
    pub during_map_change: Option<PositionId>,
}

impl Deopt {
    pub fn innermost(&self) -> (Option<Sym>, Option<Spot>) {
        self.frames.first().copied().unwrap_or_default()
    }

    /// A move to faster code, which V8 logs like a fault.
    pub fn is_tier_up(&self, strings: &Strings) -> bool {
        strings[self.reason].contains("OSR")
    }
}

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

pub fn explain_deopt(reason: &str) -> Option<&'static str> {
    let reason = reason.to_lowercase();
    EXPLANATIONS
        .iter()
        .find(|(text, _)| reason.contains(text))
        .map(|(_, explanation)| *explanation)
}
