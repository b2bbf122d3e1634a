//! The causes of time that are neither a costly line nor a call into a library.

use crate::base::TimeRange;
use crate::findings::{Blame, Cause, Finding, LineRole};
use crate::profile::Function;
use crate::source::{Basis, Location};

pub enum Occupation {
    /// No known `await` ended it.
    Idle,
    Wait(WaitFigures),
    Stall(StallFigures),
    Gc(GarbageFigures),
    /// With a function, for what that asks for.
    Compiling,
    Loading {
        /// `None` for the user's own modules, and the runtime's.
        package: Option<String>,
        /// As many as were compiled during its ticks. 0 if the file does not tell.
        modules: usize,
    },
    Layout,
    /// The user's call of something that is neither their own nor a package's.
    Call {
        name: String,
        callee: CalleeKind,
    },
    /// None of the user's code is on the stack.
    Package {
        name: String,
        called_by: Option<String>,
    },
    /// By its file's name.
    PlugInScript(String),
    JavaScript,
    /// The runtime's own JavaScript, with none of the program's on the stack.
    Runtime,
    /// Native code with no JavaScript on the stack, or a stack that V8 could not walk.
    Native,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CalleeKind {
    /// The thread sleeps until a file, a process or another thread is ready.
    Blocking,
    Computing,
    RegExp,
    Wasm,
}

#[derive(Clone)]
pub struct WaitFigures {
    pub count: u64,
    /// How many began as another wait ended.
    pub in_turn: u64,
    pub micros: u64,
}

#[derive(Clone)]
pub struct StallFigures {
    pub count: usize,
    pub total_us: u64,
    pub longest_us: u64,
    pub longest: TimeRange,
}

#[derive(Default)]
pub struct GarbageFigures {
    /// The function that allocates most, with its share of the bytes. `None` without a profile of those.
    pub allocator: Option<(Function, f64)>,
    /// Of the ticks whose names tell which collector ran.
    pub young_share: Option<f64>,
}

impl WaitFigures {
    /// Whether most could have run at once with the one before.
    pub fn are_in_turn(&self) -> bool {
        self.count > 1 && self.in_turn.saturating_mul(3) >= self.count.saturating_mul(2)
    }
}

impl Occupation {
    /// As the `kind` column has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Wait(_) => "wait",
            Self::Stall(_) => "stall",
            Self::Gc(_) => "garbage",
            Self::Compiling => "compiling",
            Self::Loading { .. } => "loading",
            Self::Layout => "layout",
            Self::Call { .. } => "call",
            Self::Package { .. } => "package",
            Self::PlugInScript(_) => "plug-in",
            Self::JavaScript => "javascript",
            Self::Runtime => "runtime",
            Self::Native => "native",
        }
    }

    pub fn stable_names(&self) -> Vec<&str> {
        match self {
            Self::Loading { package, .. } => Vec::from_iter(package.as_deref()),
            Self::Call { name, .. } | Self::PlugInScript(name) => vec![name],
            Self::Package { name, called_by } => std::iter::once(name)
                .chain(called_by)
                .map(String::as_str)
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn without_place(self) -> Finding {
        self.at(Location::default(), Basis::Logged, None)
    }

    /// `place` is before any source map.
    pub(super) fn at(self, place: Location, basis: Basis, function: Option<&Function>) -> Finding {
        Finding {
            origin: place.origin(),
            blame: Blame::logged(LineRole::Cost, place.original()).with_basis(basis),
            cause: Cause::Time(self),
            function: function.cloned(),
            related: Vec::new(),
        }
    }

    pub(super) fn somewhere_in(self, function: &Function) -> Finding {
        self.at(function.start.clone(), Basis::Function, Some(function))
    }
}
