//! What a tick was spent on, told by the VM's state first and then by the name of what ran.

use std::sync::LazyLock;

use regex::Regex;

use super::{Function, FunctionId, FunctionKind, Profile, Sample, StackId, VmState, Weight};
use crate::base::{HashMap, IdVec, Patterns, sum_in_order};
use crate::source::{Scope, Script};

/// The parts of V8. They have the names of the groups of its runtime call statistics, where there are such.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EngineGroup {
    InlineCache,
    Gc,
    Parse,
    Compile,
    Optimize,
    Runtime,
    Api,
    Callback,
    Builtin,
    RegExp,
    Logging,
    System,
}

/// The first pattern that a name matches wins.
const PATTERNS: [(EngineGroup, &str); 9] = [
    // V8 logs in whatever state it is in. Nothing else that it does for JavaScript formats or writes text.
    (
        EngineGroup::Logging,
        r"Logger::|LogFile::|::Log::|LogEvent|::(Map|Name|Short|HeapObjectShort)Print|::Print[A-Z]|::operator<<|^std::.*(stream|locale|num_put|ios_base|stringbuf|use_facet)|printf|^_IO_|^_*(libc_)?(fwrite|fflush|fputc|fputs|write)$|OFStream|::StringStream::|^isprint$",
    ),
    (
        EngineGroup::InlineCache,
        r"IC($|_|::|Trampoline|Baseline|Generic)|StubCache|FeedbackNexus|(Load|Store)Handler::",
    ),
    (EngineGroup::RegExp, r"RegExp|Irregexp"),
    (
        EngineGroup::Gc,
        r"Scaveng|MarkCompact|Marking|Sweeper|Evacuat|RecordWrite|WriteBarrier",
    ),
    (EngineGroup::Parse, r"::(Pre)?Parser(Base)?::|::Scanner::"),
    (
        EngineGroup::Optimize,
        r"::compiler::|::maglev::|Deoptimizer|TieringManager",
    ),
    (
        EngineGroup::Compile,
        r"::interpreter::|::baseline::|::Compiler::",
    ),
    (
        EngineGroup::Runtime,
        r"^v8::(internal|base|bigint)::|^unibrow::",
    ),
    (EngineGroup::Api, r"^v8::"),
];

static NAMES: LazyLock<Patterns<EngineGroup>> = LazyLock::new(|| Patterns::new(PATTERNS));

impl EngineGroup {
    /// `None` while the program's own code runs.
    pub fn of(function: &Function, state: VmState) -> Option<Self> {
        let by_state = match state {
            VmState::Gc => Some(Self::Gc),
            VmState::Parser => Some(Self::Parse),
            VmState::BytecodeCompiler => Some(Self::Compile),
            VmState::Compiler => Some(Self::Optimize),
            VmState::Logging => Some(Self::Logging),
            VmState::External => Some(Self::Callback),
            _ if state.is_idle() => Some(Self::System),
            _ => None,
        };
        let by_name = || NAMES.kind_of(&function.name);
        Some(match function.kind {
            FunctionKind::JavaScript | FunctionKind::Wasm | FunctionKind::BytecodeHandler => {
                return None;
            }
            _ if by_state.is_some() => return by_state,
            FunctionKind::RegExp => Self::RegExp,
            FunctionKind::Builtin | FunctionKind::Generated(_) => {
                by_name().unwrap_or(Self::Builtin)
            }
            FunctionKind::Native if function.name.starts_with("node::") => Self::Callback,
            FunctionKind::Native => by_name().unwrap_or(Self::System),
            FunctionKind::Library
            | FunctionKind::Vm
            | FunctionKind::OutOfScope
            | FunctionKind::Unknown => Self::System,
        })
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::InlineCache => "property look-ups that missed a cache",
            Self::Gc => "garbage collection",
            Self::Parse => "parsing source",
            Self::Compile => "compiling to bytecode",
            Self::Optimize => "the optimizing compilers",
            Self::Runtime => "V8's slow paths, in C++",
            Self::Api => "calls from the runtime into V8",
            Self::Callback => "the runtime's own native code",
            Self::Builtin => "Array, String, Map and the like",
            Self::RegExp => "regular expressions",
            Self::Logging => "the cost of this recording",
            Self::System => "system libraries, and waiting",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::InlineCache => "ic",
            Self::Gc => "gc",
            Self::Parse => "parse",
            Self::Compile => "compile",
            Self::Optimize => "optimize",
            Self::Runtime => "runtime",
            Self::Api => "api",
            Self::Callback => "callback",
            Self::Builtin => "builtin",
            Self::RegExp => "regexp",
            Self::Logging => "logging",
            Self::System => "system",
        }
    }
}

/// How a run divides, in the terms of someone who wants it faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    JavaScript,
    /// Built-ins and native code that work for a line of JavaScript.
    SlowPaths,
    RegExp,
    Gc,
    Compiling,
    /// What the recording caused: V8's log and object statistics, and our own watch and samples.
    Logging,
    Idle,
    Other,
}

impl Activity {
    pub fn of(function: &Function, state: VmState) -> Self {
        match EngineGroup::of(function, state) {
            _ if state.is_idle() => Self::Idle,
            None => Self::JavaScript,
            Some(EngineGroup::RegExp) => Self::RegExp,
            Some(EngineGroup::Gc) if state == VmState::Gc => Self::Gc,
            Some(EngineGroup::Parse | EngineGroup::Compile | EngineGroup::Optimize) => {
                // The compilers log the code that they make.
                match NAMES.kind_of(&function.name) {
                    Some(EngineGroup::Logging) => Self::Logging,
                    _ => Self::Compiling,
                }
            }
            Some(EngineGroup::Logging) => Self::Logging,
            Some(_) if matches!(function.kind, FunctionKind::Vm | FunctionKind::Unknown) => {
                Self::Other
            }
            Some(_) => Self::SlowPaths,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "JavaScript",
            Self::SlowPaths => "built-ins",
            Self::RegExp => "RegExp",
            Self::Gc => "GC",
            Self::Compiling => "compiling",
            Self::Logging => "recording",
            Self::Idle => "idle",
            Self::Other => "other",
        }
    }
}

/// Where an event loop waits, in a runtime that does not tell V8 so. Windows has no names inside its libraries.
static WAITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)ntdll\.dll$|epoll_p?wait|kevent$").expect("the pattern is valid")
});

/// Of all ticks. More than this distorts a profile.
const MOST_LOGGING_SHARE: f64 = 0.1;

impl Profile {
    /// Only V8's log counts, and the compilers' part is left out: they log their code in any profile.
    pub fn is_slowed_by_logging(&self) -> bool {
        let is_ours = self.stacks_below(Script::observes_program);
        let ticks = self.activities().into_iter().zip(&self.samples);
        let logging = ticks.filter(|(activity, sample)| {
            let is_other_work = sample.state.is_compiling() || sample.state == VmState::Gc;
            *activity == Activity::Logging && !is_other_work && !is_ours[sample.stack]
        });

        logging.count() as f64 > MOST_LOGGING_SHARE * self.samples.len() as f64
    }

    /// Says what each sample was spent on. Each function and state is judged once.
    pub fn activities(&self) -> Vec<Activity> {
        let is_ours = self.stacks_below(Script::observes_program);
        let mut judged = HashMap::new();
        let activity_of = |sample: &Sample| {
            let function = self.running(sample);
            let activity = *judged
                .entry((function, sample.state))
                .or_insert_with(|| Activity::of(&self.functions[function], sample.state));
            // With no JavaScript below it, native code is starting up or waiting.
            let has_no_caller = self.stacks.caller(sample.stack).is_none();
            match activity {
                _ if is_ours[sample.stack] => Activity::Logging,
                Activity::SlowPaths
                    if has_no_caller && WAITS.is_match(&self.functions[function].name) =>
                {
                    Activity::Idle
                }
                Activity::SlowPaths if has_no_caller => Activity::Other,
                _ => activity,
            }
        };
        let mut activities: Vec<_> = self.samples.iter().map(activity_of).collect();
        self.mark_object_statistics(&mut activities);
        activities
    }

    /// V8 counts objects in one stretch of a collection. Only some of the functions that it runs for that say so.
    fn mark_object_statistics(&self, activities: &mut [Activity]) {
        let counts_objects = |sample: &Sample| {
            let name = &self.functions[self.running(sample)].name;
            sample.state == VmState::Gc && name.contains("ObjectStats")
        };
        let mut start = 0;
        for run in self.samples.chunk_by(|a, b| a.state == b.state) {
            if let Some(first) = run.iter().position(counts_objects)
                && let Some(last) = run.iter().rposition(counts_objects)
            {
                activities[start + first..=start + last].fill(Activity::Logging);
            }
            start += run.len();
        }
    }

    /// For each stack: whether any of its frames is in such a script.
    pub fn stacks_below(&self, is_wanted: fn(&Script) -> bool) -> IdVec<StackId, bool> {
        let is_in_script =
            |function: &Function| function.start.script.as_ref().is_some_and(is_wanted);
        let wanted: IdVec<FunctionId, bool> = self.functions.iter().map(is_in_script).collect();
        let mut is_below = IdVec::filled(false, self.stacks.len());
        for stack in self.stacks.ids() {
            let caller = self.stacks.caller(stack);
            is_below[stack] = wanted[self.stacks.function(stack)]
                || caller.is_some_and(|caller| is_below[caller]);
        }
        is_below
    }

    /// For each sample, the innermost function of the program that is in scope.
    pub fn payers(&self, scope: Scope) -> Vec<Option<FunctionId>> {
        let mut payers = IdVec::filled(None, self.stacks.len());
        for stack in self.stacks.ids() {
            let id = self.stacks.function(stack);
            let function = &self.functions[id];
            let is_program = matches!(function.kind, FunctionKind::JavaScript | FunctionKind::Wasm);
            let may_pay = is_program && scope.includes(function.origin());
            payers[stack] = if may_pay {
                Some(id)
            } else {
                self.stacks.caller(stack).and_then(|caller| payers[caller])
            };
        }
        self.samples
            .iter()
            .map(|sample| payers[sample.stack])
            .collect()
    }

    /// The weight of each built-in and native function, apart for each group that it worked for.
    pub fn engine_ticks(
        &self,
        in_range: impl Fn(u64) -> bool,
    ) -> Vec<((FunctionId, EngineGroup), Weight)> {
        let by_state = self
            .weigh_by(|sample| in_range(sample.time).then(|| (self.running(sample), sample.state)));
        let by_group = by_state
            .into_iter()
            .filter_map(|((function, state), weight)| {
                let group = EngineGroup::of(&self.functions[function], state)?;
                Some(((function, group), weight))
            });
        sum_in_order(by_group)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_state_decides_first_and_then_the_name() {
        let group = |name, kind, state| {
            EngineGroup::of(&Function::without_source(name, kind), state).map(EngineGroup::name)
        };
        let native = |name| group(name, FunctionKind::Native, VmState::JavaScript);
        assert_eq!(
            native("v8::internal::JSObject::MigrateToMap"),
            Some("runtime")
        );
        assert_eq!(native("v8::internal::LoadIC::Load"), Some("ic"));
        assert_eq!(
            native("v8::internal::V8FileLogger::MapEvent"),
            Some("logging")
        );
        assert_eq!(native("v8::String::NewFromUtf8"), Some("api"));
        assert_eq!(native("memcpy"), Some("system"));
        assert_eq!(native("fputc"), Some("logging"));
        assert_eq!(native("isprint"), Some("logging"));
        assert_eq!(native("v8::internal::StringStream::Put"), Some("logging"));
        assert_eq!(
            group("memcpy", FunctionKind::Native, VmState::Gc),
            Some("gc")
        );
        assert_eq!(
            group(
                "ArrayPrototypePush",
                FunctionKind::Builtin,
                VmState::JavaScript
            ),
            Some("builtin")
        );
        assert_eq!(
            group("LoadIC", FunctionKind::JavaScript, VmState::JavaScript),
            None
        );
    }
}
