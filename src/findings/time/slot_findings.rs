//! From a slot and its time to a finding: the cause, and the line to edit.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::line::heaviest_first;
use super::occupation::{CalleeKind, GarbageFigures, Occupation};
use super::scripts::ParsedScripts;
use super::slots::{Expense, LineKey, SlotFinder, TimeSlot, is_plug_in};
use super::{CostCause, libraries};
use crate::base::sum_in_order;
use crate::base::text::file_name;
use crate::findings::{Blame, Cause, Finding, LineRole};
use crate::profile::{Function, FunctionId, FunctionKind, Profile, StackId};
use crate::source::{Basis, Clue, Location, Origin};
use crate::v8log::TickSum;

static SLEEPS_IN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(node:)?(internal/)?(fs|child_process)\b").expect("the pattern is valid")
});
static YOUNG_COLLECTOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("Scaveng|MinorMark").expect("the pattern is valid"));
static OLD_COLLECTOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("MarkCompact|Marking|Sweeper|Evacuat").expect("the pattern is valid")
});
/// Fewer ticks do not tell which collector has more.
const LEAST_SHARE_OF_NAMED_GC: f64 = 0.2;

pub struct SlotReader<'a> {
    pub finder: &'a SlotFinder<'a>,
    pub scripts: &'a ParsedScripts,
    /// All that the thread allocated.
    pub garbage: Option<&'a Profile>,
}

pub fn time_of(expenses: &[Expense]) -> f64 {
    expenses.iter().map(|expense| expense.time).sum()
}

pub fn stacks_of(expenses: &[Expense]) -> Vec<(StackId, f64)> {
    sum_in_order(expenses.iter().map(|expense| (expense.stack, expense.time)))
}

/// The place that has over half of the time, before any source map.
pub fn chief_line(
    expenses: &[Expense],
    place_of: impl Fn(&Expense) -> Option<Location>,
) -> Option<Location> {
    let placed: Vec<_> = expenses
        .iter()
        .filter_map(|expense| Some((place_of(expense)?, expense.time)))
        .collect();
    let statements = placed
        .iter()
        .map(|(place, time)| (place.original_statement(), *time));
    let (statement, time) = heaviest_first(statements).into_iter().next()?;
    let chief = placed
        .into_iter()
        .map(|(place, _)| place)
        .find(|place| place.original_statement() == statement)?;
    (time > time_of(expenses) / 2.0).then_some(chief)
}

fn logged_line(expense: &Expense) -> Option<Location> {
    expense
        .charge
        .filter(|charge| charge.basis != Basis::Function)
        .map(|charge| charge.logged.clone())
}

impl SlotReader<'_> {
    /// `None` for our own logging.
    pub fn finding(&self, slot: &TimeSlot, expenses: &[Expense]) -> Option<Arc<Finding>> {
        let functions = &self.finder.profile.functions;
        Some(Arc::new(match slot {
            TimeSlot::Logging => return None,
            TimeSlot::Idle => Occupation::Idle.without_place(),
            TimeSlot::Runtime => Occupation::Runtime.without_place(),
            TimeSlot::Native => Occupation::Native.without_place(),
            TimeSlot::Gc => self.of_garbage(expenses),
            TimeSlot::Compiling(None) => Occupation::Compiling.without_place(),
            TimeSlot::Compiling(Some(function)) => {
                self.in_function(Occupation::Compiling, *function, expenses)
            }
            TimeSlot::Function(function) => {
                self.in_function(Occupation::JavaScript, *function, expenses)
            }
            TimeSlot::Loading(cause) => self.of_loading(*cause as usize),
            TimeSlot::Layout(line, function) => match function.map(|function| &functions[function])
            {
                Some(function) if !line.is_known() => Occupation::Layout.somewhere_in(function),
                function => Occupation::Layout.at(line.clone(), Basis::Logged, function),
            },
            TimeSlot::Package(name, called_by) => {
                self.of_package(name, called_by.as_deref(), expenses)
            }
            TimeSlot::Call { caller, callee } => {
                self.of_call(&functions[*caller], &functions[*callee], expenses)
            }
            TimeSlot::PlugInScript(script) => {
                let deepest = self
                    .finder
                    .profile
                    .deepest_shared(&stacks_of(expenses), |function| {
                        function.start.script.as_ref() == Some(script)
                    });
                let place = deepest.map_or_else(
                    || Location::of_script(script.clone()),
                    |function| functions[function].start.clone(),
                );
                Occupation::PlugInScript(file_name(script.name()).to_owned()).at(
                    place,
                    Basis::Logged,
                    None,
                )
            }
            TimeSlot::Line(key) => return Some(self.of_line(key, expenses)),
            TimeSlot::Library(..) => {
                let calls = expenses.iter().filter_map(|expense| {
                    Some((
                        expense.charge?.library_call.clone()?,
                        TickSum {
                            ticks: 0.0,
                            time: expense.time,
                        },
                    ))
                });
                return libraries::costs(self.finder.profile, calls)
                    .into_iter()
                    .next()
                    .map(|cost| cost.finding);
            }
        }))
    }

    fn in_function(&self, occupation: Occupation, id: FunctionId, expenses: &[Expense]) -> Finding {
        let function = &self.finder.profile.functions[id];
        match chief_line(expenses, logged_line).or_else(|| self.finder.profile.chief_line_of(id)) {
            Some(line) => occupation.at(line, Basis::Logged, Some(function)),
            None => occupation.somewhere_in(function),
        }
    }

    /// A search may run no built-in, and then has no cost of its own.
    fn of_line(&self, key: &LineKey, expenses: &[Expense]) -> Arc<Finding> {
        if let Some(cost) = self.finder.account.cost_at(key) {
            return cost.finding.clone();
        }
        let mut finding = self.in_function(Occupation::JavaScript, key.0, expenses);
        if self.finder.account.is_search(key) {
            finding.cause = Cause::Cost(CostCause::of_search());
        }
        Arc::new(finding)
    }

    fn of_call(&self, caller: &Function, callee: &Function, expenses: &[Expense]) -> Finding {
        let profile = self.finder.profile;
        // The ticks that have no position are most likely at the line of those that have.
        let placed: Vec<_> = expenses
            .iter()
            .copied()
            .filter(|expense| logged_line(expense).is_some())
            .collect();
        let logged = chief_line(&placed, logged_line);
        let is_asleep = expenses.iter().all(|expense| expense.charge.is_none());
        let atomics_wait = Function::without_source("wait", FunctionKind::Builtin);
        let callee = if is_asleep { &atomics_wait } else { callee };
        let written = self
            .scripts
            .call_of(profile, caller, callee, logged.as_ref());
        let kind = match callee.kind {
            FunctionKind::Wasm => CalleeKind::Wasm,
            FunctionKind::RegExp => CalleeKind::RegExp,
            _ if is_asleep
                || callee.name.ends_with("Sync")
                    && SLEEPS_IN.is_match(callee.start.script_name().unwrap_or_default()) =>
            {
                CalleeKind::Blocking
            }
            _ => CalleeKind::Computing,
        };
        let name = written
            .as_ref()
            .map_or(callee.label(), |written| &written.name)
            .to_owned();
        let call = Occupation::Call { name, callee: kind };
        match (logged, written) {
            (Some(line), _) => call.at(line, Basis::Logged, Some(caller)),
            (None, Some(written)) => call.at(
                written.location,
                Basis::Inferred(Clue::Callee),
                Some(caller),
            ),
            (None, None) => call.somewhere_in(caller),
        }
    }

    /// Its place is the deepest function that most of the time passes through, and a plug-in's if it runs for one.
    fn of_package(&self, name: &str, called_by: Option<&str>, expenses: &[Expense]) -> Finding {
        let profile = self.finder.profile;
        let stacks = stacks_of(expenses);
        let deepest_in = |package: &str| {
            profile.deepest_shared(&stacks, |function| {
                function.package().as_deref() == Some(package)
            })
        };
        let in_plug_in = called_by
            .filter(|package| is_plug_in(package))
            .and_then(deepest_in);
        let occupation = Occupation::Package {
            name: name.to_owned(),
            called_by: called_by.map(str::to_owned),
        };
        match in_plug_in
            .or_else(|| deepest_in(name))
            .or_else(|| deepest_in(called_by?))
        {
            Some(function) => occupation.somewhere_in(&profile.functions[function]),
            None => occupation.without_place(),
        }
    }

    fn of_loading(&self, index: usize) -> Finding {
        let cause = &self.finder.loading.causes[index];
        let loading = Occupation::Loading {
            package: cause.package.clone(),
            modules: self.finder.loading.module_counts[index],
        };
        let basis = if cause.is_of_function {
            Basis::Function
        } else {
            Basis::Resolved
        };
        loading.at(cause.line.clone(), basis, None)
    }

    fn of_garbage(&self, expenses: &[Expense]) -> Finding {
        let profile = self.finder.profile;
        let time_in = |collector: &Regex| {
            let named = expenses.iter().filter(|expense| {
                collector.is_match(&profile.functions[profile.stacks.function(expense.stack)].name)
            });
            named.map(|expense| expense.time).sum::<f64>()
        };
        let young = time_in(&YOUNG_COLLECTOR);
        let named = young + time_in(&OLD_COLLECTOR);
        let allocator = self.garbage.and_then(chief_allocator);
        let mut finding = Occupation::Gc(GarbageFigures {
            allocator: allocator.clone(),
            young_share: (named > LEAST_SHARE_OF_NAMED_GC * time_of(expenses))
                .then(|| young / named),
        })
        .without_place();
        if let Some((function, _)) = allocator {
            finding.blame = Blame::logged(LineRole::Allocator, function.location());
            finding.origin = function.origin();
            finding.function = Some(function);
        }
        finding
    }
}

/// A built-in allocates for its caller.
fn chief_allocator(garbage: &Profile) -> Option<(Function, f64)> {
    let is_program =
        |&function: &FunctionId| garbage.functions[function].owner() != Origin::Runtime;
    let by_function =
        garbage.weigh_by(|sample| garbage.stacks.frames(sample.stack).find(is_program));
    let (function, weight) = by_function
        .into_iter()
        .max_by_key(|(_, weight)| weight.amount)?;
    Some((
        garbage.functions[function].clone(),
        garbage.share_of(weight)?,
    ))
}
