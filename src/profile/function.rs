//! What can be on a stack.

use crate::base::{IdVec, define_id};
use crate::source::{Location, Origin, Scope};

define_id! {
    /// A function across all its tiers, or a built-in, a regular expression or a native library.
    FunctionId
}

pub type Functions = IdVec<FunctionId, Function>;

#[derive(Clone)]
pub struct Function {
    /// Empty for an anonymous function.
    pub name: Box<str>,
    pub kind: FunctionKind,
    /// As the runtime gave it, so before any source map.
    pub start: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    JavaScript,
    Builtin,
    BytecodeHandler,
    RegExp,
    /// Any other code that V8 generated, with the log's tag for it.
    Generated(Box<str>),
    Wasm,
    /// A function of V8, the runtime or the system, named by its binary's symbols.
    Native,
    /// Native code, of which only the file is known.
    Library,
    /// `(program)`, `(idle)` or `(garbage collector)`, which stand for time outside JavaScript.
    Vm,
    /// Stands for the stacks that have no frame in scope.
    OutOfScope,
    Unknown,
}

impl Function {
    pub fn without_source(name: &str, kind: FunctionKind) -> Self {
        Self {
            name: name.into(),
            kind,
            start: Location::default(),
        }
    }

    /// The functions of every profile end with this one.
    pub fn out_of_scope() -> Self {
        Self::without_source("(out of scope)", FunctionKind::OutOfScope)
    }

    /// Time outside JavaScript has no caller to charge, so it shows in every scope.
    pub fn is_visible_in(&self, scope: Scope) -> bool {
        self.kind == FunctionKind::Vm || scope.includes(self.origin())
    }

    pub fn label(&self) -> &str {
        if !self.name.is_empty() {
            self.start.original_name(&self.name).unwrap_or(&self.name)
        } else if self.is_top_level() {
            "(top level)"
        } else {
            "(anonymous)"
        }
    }

    pub fn is_top_level(&self) -> bool {
        self.name.is_empty() && self.start.is_start_of_script()
    }

    /// Where it starts in the source that someone wrote.
    pub fn location(&self) -> Location {
        self.start.original()
    }

    pub fn origin(&self) -> Origin {
        self.start.origin()
    }

    /// Who pays for it. WebAssembly has no line to edit, so its caller does, as for a built-in.
    pub fn owner(&self) -> Origin {
        match self.kind {
            FunctionKind::Wasm => Origin::Runtime,
            _ => self.origin(),
        }
    }

    /// Whether it is a part of the runtime that finds, reads or links modules.
    pub fn loads_modules(&self) -> bool {
        let script = self.start.script_name().unwrap_or_default();
        self.origin() == Origin::Runtime && script.contains("internal/modules/")
    }

    /// What a call of it says. V8 names a method `Class.method` or `get name`.
    pub fn name_in_calls(&self) -> &str {
        self.name.rsplit(['.', ' ']).next().unwrap_or_default()
    }
}

impl FunctionKind {
    pub fn name(&self) -> &str {
        match self {
            Self::JavaScript => "JS",
            Self::Builtin => "Builtin",
            Self::BytecodeHandler => "BytecodeHandler",
            Self::RegExp => "RegExp",
            Self::Generated(tag) => tag,
            Self::Wasm => "Wasm",
            Self::Native => "Native",
            Self::Vm | Self::OutOfScope => "VM",
            Self::Library => "Library",
            Self::Unknown => "Unknown",
        }
    }
}
