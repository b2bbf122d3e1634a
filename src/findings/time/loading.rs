//! Which of the user's imports each sample of loading is for.
//!
//! A static import leaves no frame of theirs on the stack. But a log has the time at which each module was compiled,
//! and the parser has the import.

use super::scripts::ParsedScripts;
use crate::base::{HashMap, HashSet, IdVec};
use crate::profile::{FunctionId, FunctionKind, Profile, Sample, StackId, VmState};
use crate::source::{Location, Origin, Script, imported_package};
use crate::v8log::Log;

/// Node reads ES modules in callbacks, with no loader on the stack. So a shorter pause in loading is a part of it.
const LONGEST_PAUSE_US: u64 = 50_000;
const LINKS_MODULES: &str = "modules/esm/module_job";
const LOADS_BUILT_IN: &str = "internal/bootstrap/";

/// What brought some modules in.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ImportCause {
    /// `None` for the user's own modules, and the runtime's.
    pub package: Option<String>,
    /// Before any source map. Unknown if none of the user's lines leads to the package.
    pub line: Location,
    /// The line is only the start of the user's function, whose import was not found.
    pub is_of_function: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum LoadStep {
    /// No frame but the runtime's.
    #[default]
    InRuntime,
    InOwnCode,
    InLibrary,
    /// The loader finds, reads or compiles the next module.
    Fetching,
    /// It links those that it has compiled.
    Linking,
    BuiltIn,
    /// This top level of a package's module runs, for the user or for the loader alone.
    Evaluating(FunctionId),
}

#[derive(Clone, Copy, Default)]
struct LoadingStack {
    step: LoadStep,
    /// The user's innermost function.
    own: Option<FunctionId>,
    /// A library's code has run since that.
    is_for_library: bool,
}

pub struct ModuleLoading {
    pub causes: Vec<ImportCause>,
    /// Indices of those.
    pub of_samples: Vec<Option<u32>>,
    /// For each cause.
    pub module_counts: Vec<usize>,
}

struct ImportFinder<'a> {
    profile: &'a Profile,
    scripts: &'a ParsedScripts,
    /// With the time at which each was compiled, in order of that.
    modules: Vec<(u64, &'a Script)>,
}

impl ModuleLoading {
    pub fn of(profile: &Profile, log: Option<&Log>, scripts: &ParsedScripts) -> Self {
        let finder = ImportFinder {
            profile,
            scripts,
            modules: log.map(compiled_modules).unwrap_or_default(),
        };
        let stacks = loading_stacks(profile);
        let mut causes = Vec::new();
        let mut known = HashMap::new();
        let mut cause_of = |sample: &Sample| {
            let stack = stacks[sample.stack];
            if sample.state == VmState::Gc {
                return None;
            }
            let package = finder.loaded_at(stack, sample.time)?;
            let is_evaluating = matches!(stack.step, LoadStep::Evaluating(_));
            let entry = known.entry((package, stack.own, is_evaluating));
            *entry.or_insert_with(|| {
                let cause = finder.cause_of(package, stack.own);
                // A tool does all its work at the top level of its own script.
                let is_tool = is_evaluating && !cause.line.is_known();
                (!is_tool).then(|| index_among(&mut causes, cause))
            })
        };
        let mut of_samples: Vec<_> = profile.samples.iter().map(&mut cause_of).collect();
        fill_pauses(&mut of_samples, profile, &stacks);
        Self {
            module_counts: finder.module_counts(&of_samples, causes.len()),
            causes,
            of_samples,
        }
    }
}

/// Adds the cause if it is new.
fn index_among(causes: &mut Vec<ImportCause>, cause: ImportCause) -> u32 {
    let index = causes.iter().position(|known| *known == cause);
    let index = index.unwrap_or_else(|| {
        causes.push(cause);
        causes.len() - 1
    });
    index as u32
}

impl<'a> ImportFinder<'a> {
    /// A module counts for the cause of the sample before it was compiled, or else of the one after.
    fn module_counts(&self, of_samples: &[Option<u32>], causes: usize) -> Vec<usize> {
        let mut counts = vec![0; causes];
        for &(time, _) in &self.modules {
            let next = self
                .profile
                .samples
                .partition_point(|sample| sample.time <= time);
            let mut around = next.checked_sub(1).into_iter().chain([next]);
            if let Some(cause) = around.find_map(|index| *of_samples.get(index)?) {
                counts[cause as usize] += 1;
            }
        }
        counts
    }

    /// `None` unless it is loading. Then the package, if that is known and there is one.
    fn loaded_at(&self, stack: LoadingStack, time: u64) -> Option<Option<&'a str>> {
        let next = self
            .modules
            .partition_point(|&(compiled, _)| compiled < time);
        let previous = next.checked_sub(1).map(|index| &self.modules[index]);
        let script = match stack.step {
            LoadStep::Evaluating(top_level) => {
                self.profile.functions[top_level].start.script.as_ref()
            }
            // What a library loads as it works is a part of the user's call.
            _ if stack.is_for_library && stack.own.is_some() => return None,
            LoadStep::Fetching => self
                .modules
                .get(next)
                .or(previous)
                .map(|&(_, script)| script),
            LoadStep::Linking => previous.map(|&(_, script)| script),
            LoadStep::BuiltIn => None,
            LoadStep::InRuntime | LoadStep::InOwnCode | LoadStep::InLibrary => return None,
        };
        Some(script.and_then(Script::package))
    }

    /// Follows the packages that import one another, back to one that the user imports.
    fn cause_of(&self, package: Option<&'a str>, own: Option<FunctionId>) -> ImportCause {
        let mut chain = std::iter::successors(package, |&package| self.importer_of(package));
        let found = chain.find_map(|package| Some((package, self.users_import(package, own)?)));
        let (package, line) = found.map_or((package, Location::default()), |(package, line)| {
            (Some(package), line)
        });
        ImportCause {
            package: package.map(str::to_owned),
            is_of_function: own.is_some_and(|own| self.profile.functions[own].start == line),
            line,
        }
    }

    /// With a function of theirs on the stack, the import is in its script.
    fn users_import(&self, package: &str, own: Option<FunctionId>) -> Option<Location> {
        let Some(own) = own else {
            let compiled = self.modules.iter().map(|&(_, script)| script);
            let mut scripts = compiled
                .chain(self.profile.scripts.iter())
                .filter(|script| script.is_own_file());
            return scripts.find_map(|script| self.import_in(script, package));
        };
        let start = &self.profile.functions[own].start;
        Some(
            self.import_in(start.script.as_ref()?, package)
                .unwrap_or_else(|| start.clone()),
        )
    }

    /// It was compiled earlier, so no chain of these is a circle.
    fn importer_of(&self, package: &str) -> Option<&'a str> {
        self.modules
            .iter()
            .find(|(_, script)| script.is_own_file())?;
        let earlier = self
            .modules
            .iter()
            .take_while(|(_, script)| script.package() != Some(package));
        let scripts: Vec<_> = earlier.map(|&(_, script)| script).collect();
        let is_compiled = scripts.len() < self.modules.len();
        let mut nearest_first = scripts
            .into_iter()
            .rev()
            .filter(|script| is_compiled && script.package().is_some());
        nearest_first
            .find(|script| self.import_in(script, package).is_some())?
            .package()
    }

    fn import_in(&self, script: &Script, package: &str) -> Option<Location> {
        // Searching a text is much faster than parsing it.
        script.read_generated().ok()?.find(package)?;
        let parsed = self.scripts.get(self.profile, script)?;
        let import = parsed
            .imports()
            .find(|import| imported_package(import.module) == Some(package))?;
        Some(import.location())
    }
}

fn compiled_modules(log: &Log) -> Vec<(u64, &Script)> {
    let mut seen = HashSet::new();
    let top_levels = log
        .code
        .iter()
        .map(|code| (code.time, &log.functions[code.function]))
        .filter(|(_, function)| function.is_top_level());
    let scripts =
        top_levels.filter_map(|(time, function)| Some((time, function.start.script.as_ref()?)));
    scripts
        .filter(|&(_, script)| script.origin() != Origin::Runtime && seen.insert(script))
        .collect()
}

fn loading_stacks(profile: &Profile) -> IdVec<StackId, LoadingStack> {
    let mut stacks = IdVec::filled(LoadingStack::default(), profile.stacks.len());
    for stack in profile.stacks.ids() {
        let id = profile.stacks.function(stack);
        let function = &profile.functions[id];
        let outer = profile
            .stacks
            .caller(stack)
            .map(|caller| stacks[caller])
            .unwrap_or_default();
        let script = function.start.script_name().unwrap_or_default();
        let is_in_loader = matches!(outer.step, LoadStep::Fetching | LoadStep::Linking);
        let with_step = |step| LoadingStack { step, ..outer };
        stacks[stack] = match (function.owner(), outer.step) {
            _ if function.kind != FunctionKind::JavaScript => outer,
            (Origin::App, _) => LoadingStack {
                step: LoadStep::InOwnCode,
                own: Some(id),
                is_for_library: false,
            },
            (_, LoadStep::Evaluating(_)) if outer.own.is_some() => outer,
            (Origin::Dependency, LoadStep::Evaluating(_)) => outer,
            (Origin::Dependency, step)
                if function.is_top_level()
                    && !outer.is_for_library
                    && (is_in_loader || step == LoadStep::InRuntime) =>
            {
                with_step(LoadStep::Evaluating(id))
            }
            (Origin::Dependency, _) => LoadingStack {
                is_for_library: true,
                ..with_step(LoadStep::InLibrary)
            },
            (Origin::Runtime, _) if is_in_loader && script.contains(LOADS_BUILT_IN) => {
                with_step(LoadStep::BuiltIn)
            }
            (Origin::Runtime, LoadStep::BuiltIn) => outer,
            (Origin::Runtime, step) if function.loads_modules() => LoadingStack {
                is_for_library: outer.is_for_library || matches!(step, LoadStep::Evaluating(_)),
                ..with_step(if script.contains(LINKS_MODULES) {
                    LoadStep::Linking
                } else {
                    LoadStep::Fetching
                })
            },
            (Origin::Runtime, _) => outer,
        };
    }
    stacks
}

fn fill_pauses(
    of_samples: &mut [Option<u32>],
    profile: &Profile,
    stacks: &IdVec<StackId, LoadingStack>,
) {
    let mut last_loading = None::<usize>;
    for (index, sample) in profile.samples.iter().enumerate() {
        if of_samples[index].is_none() {
            if stacks[sample.stack].step != LoadStep::InRuntime {
                last_loading = None;
            }
            continue;
        }
        if let Some(last) = last_loading.replace(index)
            && sample.time.saturating_sub(profile.samples[last].time) < LONGEST_PAUSE_US
        {
            for between in
                (last + 1..index).filter(|&between| profile.samples[between].state != VmState::Gc)
            {
                of_samples[between] = of_samples[index];
            }
        }
    }
}
