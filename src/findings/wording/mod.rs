//! Every sentence about a finding. No other code writes one, and no logic reads one.

mod basis;
mod costs;
mod leak_advice;
mod leaks;
mod shapes;
mod time;

use super::{Cause, Finding, FindingKind};

/// What is said about one finding.
pub struct Words {
    /// A few words for a list.
    pub title: String,
    /// What it is about, such as a class and its property, or a holder.
    pub subject: String,
    /// What happens, and why that matters.
    pub explanation: String,
    /// The figures behind it, in one line.
    pub evidence: String,
    /// Empty if there is no usual one.
    pub fix: &'static str,
    /// What the fix would change, in one sentence that promises no speed-up. It can be empty.
    pub improves: String,
}

impl Finding {
    pub fn words(&self) -> Words {
        match &self.cause {
            Cause::Shape(shape) => shapes::words(self, shape),
            Cause::Cost(cost) => costs::of_line(self, cost),
            Cause::LibraryCall(call) => costs::of_library_call(self, call),
            Cause::Time(occupation) => time::words(self, occupation),
            Cause::Leak(leak) => leaks::words(self, leak),
        }
    }
}

impl FindingKind {
    /// As the `kind` column has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shape(kind) => shapes::name_of(kind),
            Self::Cost(kind) => costs::about(kind).name,
            Self::LibraryCall => "library-call",
            Self::Time(name) => name,
            Self::Leak(kind) => leak_advice::about(kind).name,
        }
    }
}
