//! What V8 was doing when a sample was taken.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VmState {
    JavaScript,
    Gc,
    Parser,
    BytecodeCompiler,
    Compiler,
    Other,
    External,
    AtomicsWait,
    Idle,
    Logging,
    IdleExternal,
    Unknown,
}

impl VmState {
    pub fn is_idle(self) -> bool {
        matches!(self, Self::Idle | Self::IdleExternal | Self::AtomicsWait)
    }

    pub fn is_compiling(self) -> bool {
        matches!(self, Self::Parser | Self::BytecodeCompiler | Self::Compiler)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "JavaScript",
            Self::Gc => "GC",
            Self::Parser => "parser",
            Self::BytecodeCompiler => "bytecode compiler",
            Self::Compiler => "compiler",
            Self::Other => "other",
            Self::External => "external",
            Self::AtomicsWait => "Atomics.wait",
            Self::Idle => "idle",
            Self::Logging => "logging",
            Self::IdleExternal => "idle external",
            Self::Unknown => "unknown",
        }
    }
}
