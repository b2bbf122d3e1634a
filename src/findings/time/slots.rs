//! The one cause that each part of a thread's time goes to. No time is in two slots.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::CostAccount;
use super::loading::ModuleLoading;
use crate::base::{HashMap, HashSet, IdVec, TimeRange, group_in_order, sum_in_order};
use crate::profile::{Activity, FunctionId, FunctionKind, PackageOnStack, Profile, StackId};
use crate::source::{Basis, Location, Origin, Script};
use crate::v8log::{Charge, Work};

/// Those who run a tool know its plug-ins, and not the helpers that these call.
static PLUG_IN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"plugin|loader|preset|\brules?\b").expect("the pattern is valid"));

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TimeSlot {
    Logging,
    Idle,
    Gc,
    Compiling(Option<FunctionId>),
    /// An index of the causes of loading.
    Loading(u32),
    Layout(Location, Option<FunctionId>),
    /// The user's function, its statement, and the package that it enters.
    Library(FunctionId, Option<Location>, Option<Arc<str>>),
    /// The package that runs, and the one that it runs for.
    Package(Arc<str>, Option<Arc<str>>),
    Call {
        caller: FunctionId,
        callee: FunctionId,
    },
    /// All that runs under one script of a plug-in, such as a rule.
    PlugInScript(Script),
    /// A statement at which built-ins take most of the time, or a list is searched.
    Line(LineKey),
    Function(FunctionId),
    Runtime,
    Native,
}

/// A function, and its statement if the ticks name one.
pub type LineKey = (FunctionId, Option<Location>);

/// Time that is alike.
#[derive(Clone, Copy)]
pub struct Expense<'a> {
    pub stack: StackId,
    pub charge: Option<&'a Charge>,
    pub time: f64,
}

/// What a sample is, whatever its charges.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SampleMark {
    Doing(Activity),
    Loading(u32),
    /// An index of the profile's layouts.
    Layout(usize),
}

pub struct SlotFinder<'a> {
    pub profile: &'a Profile,
    pub account: &'a CostAccount,
    pub loading: &'a ModuleLoading,
    pub packages: IdVec<StackId, Option<PackageOnStack>>,
    /// The time of each line in the engine, less that in its own instructions.
    engine_lead: HashMap<LineKey, f64>,
    has_positions: bool,
}

pub fn line_key(charge: &Charge) -> LineKey {
    (
        charge.function,
        (charge.basis != Basis::Function).then(|| charge.logged.original_statement()),
    )
}

impl<'a> SlotFinder<'a> {
    pub fn new(
        profile: &'a Profile,
        account: &'a CostAccount,
        loading: &'a ModuleLoading,
        has_positions: bool,
    ) -> Self {
        let leads = account
            .charges
            .parts
            .iter()
            .filter_map(|(charge, sum)| match charge.work {
                Work::Engine {
                    hidden_caller: None,
                    ..
                } => Some((line_key(charge), sum.time)),
                Work::JavaScript => Some((line_key(charge), -sum.time)),
                _ => None,
            });
        Self {
            profile,
            account,
            loading,
            packages: profile.packages(),
            engine_lead: sum_in_order(leads).into_iter().collect(),
            has_positions,
        }
    }

    pub fn slots(&self, range: Option<TimeRange>) -> Vec<(TimeSlot, Vec<Expense<'a>>)> {
        let marks = self.marks();
        let mut alike = Vec::new();
        for (index, sample) in self.profile.samples.iter().enumerate() {
            if range.is_some_and(|range| !range.contains(sample.time)) {
                continue;
            }
            let time = self.profile.measure(sample.weight) as f64;
            let mut left = 1.0;
            for (part, fraction) in self.account.charges.of_sample(index) {
                alike.push(((sample.stack, marks[index], Some(part)), time * fraction));
                left -= fraction;
            }
            if left > f64::from(f32::EPSILON) {
                alike.push(((sample.stack, marks[index], None), time * left));
            }
        }
        let slotted = sum_in_order(alike)
            .into_iter()
            .map(|((stack, mark, part), time)| {
                let expense = Expense {
                    stack,
                    charge: part.map(|part| &self.account.charges.parts[part].0),
                    time,
                };
                (self.slot_of(mark, expense), expense)
            });
        group_in_order(with_inlined_calls_joined(slotted.collect()))
            .into_iter()
            .collect()
    }

    fn marks(&self) -> Vec<SampleMark> {
        let samples = self
            .profile
            .activities()
            .into_iter()
            .zip(&self.loading.of_samples);
        let mut marks: Vec<_> = samples
            .map(|(activity, loading)| match loading {
                Some(cause) if activity != Activity::Logging => SampleMark::Loading(*cause),
                _ => SampleMark::Doing(activity),
            })
            .collect();
        for (index, layout) in self.profile.layouts.iter().enumerate() {
            marks[layout.samples.clone()].fill(SampleMark::Layout(index));
        }
        marks
    }

    fn slot_of(&self, mark: SampleMark, expense: Expense) -> TimeSlot {
        let is_own_built_in = |charge: &Charge| {
            self.calls_built_in_itself(charge)
                && self.profile.functions[charge.function].origin() == Origin::App
        };
        let activity = match mark {
            SampleMark::Doing(activity) => activity,
            SampleMark::Loading(_) if expense.charge.is_some_and(is_own_built_in) => {
                Activity::SlowPaths
            }
            SampleMark::Loading(cause) => return TimeSlot::Loading(cause),
            SampleMark::Layout(index) => {
                return TimeSlot::Layout(
                    self.profile.layouts[index].forced_at.without_column(),
                    expense.charge.map(|charge| charge.function),
                );
            }
        };
        match (activity, expense.charge) {
            (Activity::Logging, _) => TimeSlot::Logging,
            (Activity::Gc, _) => TimeSlot::Gc,
            (Activity::Idle, _) => self.blocked_call(expense.stack).unwrap_or(TimeSlot::Idle),
            (
                _,
                Some(Charge {
                    library_call: Some(call),
                    ..
                }),
            ) => {
                let entered = self.profile.functions[call.callee].package();
                TimeSlot::Library(
                    call.caller,
                    call.site.line().map(Location::original_statement),
                    entered.map(Arc::from),
                )
            }
            (_, Some(charge))
                if self.profile.functions[charge.function].origin() == Origin::App =>
            {
                self.place_of(expense)
            }
            (_, Some(_)) => self
                .package_of(expense)
                .unwrap_or_else(|| self.place_of(expense)),
            (Activity::Compiling, None) => TimeSlot::Compiling(None),
            (Activity::Other, None) => TimeSlot::Native,
            (_, None) => TimeSlot::Runtime,
        }
    }

    /// A built-in with no frame hides its caller, and the stack then goes on with the runtime's code that called that.
    /// A log's charge knows better.
    fn calls_built_in_itself(&self, charge: &Charge) -> bool {
        self.has_positions
            && matches!(
                charge.work,
                Work::Engine {
                    hidden_caller: None,
                    ..
                }
            )
    }

    /// `Atomics.wait` is idle to V8. In the user's own code it is a call that blocks.
    fn blocked_call(&self, stack: StackId) -> Option<TimeSlot> {
        let functions = &self.profile.functions;
        let caller = self
            .profile
            .stacks
            .frames(stack)
            .find(|&function| functions[function].owner() != Origin::Runtime)?;
        (functions[caller].origin() == Origin::App).then(|| TimeSlot::Call {
            caller,
            callee: self.profile.stacks.function(stack),
        })
    }

    fn packages_outward(&self, stack: StackId) -> impl Iterator<Item = &PackageOnStack> {
        let outward = |inner: &&PackageOnStack| {
            self.packages[self.profile.stacks.caller(inner.entry)?].as_ref()
        };
        std::iter::successors(self.packages[stack].as_ref(), outward)
    }

    /// The script by which the innermost plug-in on the stack is entered.
    pub fn plug_in_script_of(&self, expense: Expense) -> Option<TimeSlot> {
        let plug_in = self
            .packages_outward(expense.stack)
            .find(|package| is_plug_in(&package.name))?;
        let entry = &self.profile.functions[self.profile.stacks.function(plug_in.entry)];
        Some(TimeSlot::PlugInScript(entry.start.script.clone()?))
    }

    /// For time in a dependency.
    pub fn package_of(&self, expense: Expense) -> Option<TimeSlot> {
        let running = self.packages[expense.stack].as_ref()?;
        let others = || {
            self.packages_outward(expense.stack)
                .map(|outer| &outer.name)
                .filter(|&name| *name != running.name)
        };
        let plug_in = others().find(|name| is_plug_in(name) && !is_plug_in(&running.name));
        Some(TimeSlot::Package(
            running.name.clone(),
            plug_in.or_else(|| others().next()).cloned(),
        ))
    }

    /// The place in the function that pays, whoever wrote that.
    pub fn place_of(&self, expense: Expense) -> TimeSlot {
        let Some(charge) = expense.charge else {
            return TimeSlot::Native;
        };
        let key = line_key(charge);
        if charge.work == Work::Compiling {
            return TimeSlot::Compiling(Some(charge.function));
        }
        if self.account.is_search(&key) {
            return TimeSlot::Line(key);
        }
        match self.foreign_callee(expense.stack) {
            Some(callee) if !self.calls_built_in_itself(charge) => TimeSlot::Call {
                caller: charge.function,
                callee,
            },
            _ if self.has_positions && self.engine_lead.get(&key) > Some(&0.0) => {
                TimeSlot::Line(key)
            }
            _ => TimeSlot::Function(charge.function),
        }
    }

    /// What the program's innermost function calls, if that is the runtime's JavaScript or WebAssembly.
    /// A log has more to say about a built-in, in the cost of its line.
    fn foreign_callee(&self, stack: StackId) -> Option<FunctionId> {
        let functions = &self.profile.functions;
        let foreign = self
            .profile
            .stacks
            .frames(stack)
            .take_while(|&function| functions[function].owner() == Origin::Runtime);
        let is_telling = |&function: &FunctionId| match functions[function].kind {
            FunctionKind::JavaScript => functions[function].start.script.is_some(),
            FunctionKind::Wasm => true,
            FunctionKind::Builtin => {
                !self.has_positions && !functions[function].name.starts_with("js-to-wasm")
            }
            FunctionKind::RegExp => !self.has_positions,
            _ => false,
        };
        foreign.filter(is_telling).last()
    }
}

/// Once V8 has inlined one of the runtime's functions, its frame is missing. Its time still belongs with the rest of it.
fn with_inlined_calls_joined(mut slotted: Vec<(TimeSlot, Expense)>) -> Vec<(TimeSlot, Expense)> {
    let calls: HashSet<_> = slotted
        .iter()
        .filter(|(slot, _)| matches!(slot, TimeSlot::Call { .. }))
        .map(|(slot, _)| slot.clone())
        .collect();
    for (slot, expense) in &mut slotted {
        if let TimeSlot::Line((caller, _)) | TimeSlot::Function(caller) = *slot
            && let Some(charge) = expense.charge
            && let Work::Engine {
                hidden_caller: Some(callee),
                ..
            } = charge.work
            && calls.contains(&TimeSlot::Call { caller, callee })
        {
            *slot = TimeSlot::Call { caller, callee };
        }
    }
    slotted
}

pub fn is_plug_in(package: &str) -> bool {
    PLUG_IN.is_match(package)
}
