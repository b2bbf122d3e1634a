//! The part of V8 that a runtime call counter belongs to.

use std::sync::LazyLock;

use crate::base::Patterns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallGroup {
    Blink,
    Api,
    GcBackground,
    Gc,
    InlineCache,
    OptimizeBackground,
    Optimize,
    CompileBackground,
    Compile,
    ParseBackground,
    Parse,
    Callback,
    JavaScript,
    Runtime,
}

impl CallGroup {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blink => "blink",
            Self::Api => "api",
            Self::GcBackground => "gc-background",
            Self::Gc => "gc",
            Self::InlineCache => "ic",
            Self::OptimizeBackground => "optimize-background",
            Self::Optimize => "optimize",
            Self::CompileBackground => "compile-background",
            Self::Compile => "compile",
            Self::ParseBackground => "parse-background",
            Self::Parse => "parse",
            Self::Callback => "callback",
            Self::JavaScript => "javascript",
            Self::Runtime => "runtime",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Blink => "The browser's rendering engine.",
            Self::Api => "Calls from the embedder into V8.",
            Self::GcBackground => "Garbage collection on other threads.",
            Self::Gc => "Garbage collection that stops the program.",
            Self::InlineCache => "Inline cache misses: property accesses that met a new shape.",
            Self::OptimizeBackground => "The optimizing compiler, on other threads.",
            Self::Optimize => "Optimizing and deoptimizing on the main thread.",
            Self::CompileBackground => "Compiling to bytecode, on other threads.",
            Self::Compile => "Compiling to bytecode.",
            Self::ParseBackground => "Parsing source, on other threads.",
            Self::Parse => "Parsing source.",
            Self::Callback => {
                "The embedder's own C++ (Node's or the browser's), called from JavaScript."
            }
            Self::JavaScript => "Running JavaScript.",
            Self::Runtime => "V8's built-ins and runtime functions written in C++.",
        }
    }
}

/// The first pattern found anywhere in a counter's name wins.
const PATTERNS: [(CallGroup, &str); 13] = [
    (CallGroup::Blink, "^Blink_"),
    (CallGroup::Api, "^API_"),
    (CallGroup::GcBackground, "^GC_.*(BACKGROUND|Background)"),
    (CallGroup::Gc, "^GC(_|$)|^AllocateInTargetSpace$"),
    (CallGroup::InlineCache, "IC_|ICNoFeedback"),
    (
        CallGroup::OptimizeBackground,
        "^Optimize(Background|Concurrent$)|^RecompileConcurrent",
    ),
    (
        CallGroup::Optimize,
        "Optimize|Deoptimize|^Recompile|OnStackReplacement",
    ),
    (CallGroup::CompileBackground, "^CompileBackground"),
    (CallGroup::Compile, "^Compile"),
    (CallGroup::ParseBackground, "^(Pre)?ParseBackground"),
    (CallGroup::Parse, "^(Pre)?Parse"),
    (CallGroup::Callback, "Callback$"),
    (CallGroup::JavaScript, "^JS_Execution$"),
];

static GROUPS: LazyLock<Patterns<CallGroup>> = LazyLock::new(|| Patterns::new(PATTERNS));

pub fn call_group(counter: &str) -> CallGroup {
    GROUPS.kind_of(counter).unwrap_or(CallGroup::Runtime)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_parsing_is_not_source_parsing() {
        let group = |counter| call_group(counter).name();
        assert_eq!(group("JsonParse"), "runtime");
        assert_eq!(group("ParseFunction"), "parse");
        assert_eq!(group("GC_MC_BACKGROUND_MARKING"), "gc-background");
        assert_eq!(group("LoadIC_Miss"), "ic");
    }
}
