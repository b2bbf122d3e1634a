//! The account of a run's time: one ranking of causes that do not overlap, and what is left.

use std::sync::Arc;

use anyhow::Result;

use super::line::heaviest_first;
use super::loading::ModuleLoading;
use super::occupation::{Occupation, StallFigures};
use super::slot_findings::{SlotReader, time_of};
use super::slots::{Expense, SlotFinder, TimeSlot};
use super::waits::divide;
use crate::base::{TimeRange, group_in_order};
use crate::findings::{Finding, Findings, LEAST_NOTABLE_SHARE, RankedFinding};
use crate::load::{File, Thread};
use crate::profile::{OWN_CODE, RUNTIME_CODE};
use crate::source::{Origin, Scope, Script};

/// A cause with a smaller share of the work is no cause of slowness.
pub const LEAST_CAUSE_SHARE: f64 = 0.02;

/// Times are in microseconds, or in ticks where the files have none.
#[derive(Default)]
pub struct TimeAccount {
    /// The leading thread counts whole. The others count while they work, since a pool's threads mostly wait.
    pub whole: f64,
    /// With and without an `await`.
    pub waiting: f64,
    /// It is no part of the whole.
    pub logging: f64,
    /// Most time first.
    pub rows: Vec<TimeRow>,
    /// What is in no row, by package.
    pub small: Vec<(String, f64)>,
}

#[derive(Clone)]
pub struct TimeRow {
    /// Of the thread that has most of it.
    pub file: Arc<File>,
    pub finding: Arc<Finding>,
    pub time: f64,
    /// The larger places inside a package.
    pub parts: Vec<TimeRow>,
}

impl TimeRow {
    pub fn ranked(&self, cost_share: Option<f64>) -> RankedFinding {
        RankedFinding {
            file: self.file.clone(),
            finding: self.finding.clone(),
            change: None,
            cost_share,
        }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.finding.occupation(), Some(Occupation::Idle))
    }

    pub fn package(&self) -> &str {
        let in_script = self
            .finding
            .location()
            .script
            .as_ref()
            .and_then(Script::package);
        match (
            self.finding.stable_names().first(),
            self.finding.is_about_package(),
        ) {
            (Some(package), true) => package,
            _ if self.finding.origin == Origin::App => in_script.unwrap_or(OWN_CODE),
            _ => in_script.unwrap_or(RUNTIME_CODE),
        }
    }

    /// Whether it is the time of these stalls.
    pub fn is_behind(&self, stall: &Finding) -> bool {
        let start = |finding: &Finding| {
            finding
                .function
                .as_ref()
                .map(|function| function.start.clone())
        };
        let is_same_place = stall.location().is_known()
            && self.finding.location().statement() == stall.location().statement();
        let is_in_function = matches!(self.finding.occupation(), Some(Occupation::JavaScript))
            && start(&self.finding) == start(stall);
        let has_most = |figures: &StallFigures| self.time * 2.0 > figures.total_us as f64;
        (is_same_place || is_in_function) && stall.stall().is_some_and(has_most)
    }
}

impl Findings {
    /// The leader comes first. Each thread has its own clock, so a range leaves only that one.
    pub fn time_account(
        &self,
        threads: &[Thread],
        range: Option<TimeRange>,
    ) -> Result<TimeAccount> {
        let mut account = TimeAccount::default();
        let counted = if range.is_some() { 1 } else { threads.len() };
        for (index, thread) in threads.iter().take(counted).enumerate() {
            let idle = self.add_work(&mut account, thread, range)?;
            if index == 0 {
                account.add_waits(thread, idle + thread.file.time_in_gaps(range) as f64, range);
            }
        }
        account.rows = merged(account.rows);
        account.small = heaviest_first(account.small.into_iter());
        Ok(account)
    }

    /// Returns the time of its idle samples.
    fn add_work(
        &self,
        account: &mut TimeAccount,
        thread: &Thread,
        range: Option<TimeRange>,
    ) -> Result<f64> {
        let Thread { file, profile } = *thread;
        let costs = self.cost_account(file, Scope::Deps)?;
        let Some(own) = self.of_file(file) else {
            return Ok(0.0);
        };
        let loading = own
            .loading
            .get_or_init(|| ModuleLoading::of(profile, file.log.as_deref(), &own.scripts));
        let finder = SlotFinder::new(profile, &costs, loading, file.log.is_some());
        let reader = SlotReader {
            finder: &finder,
            scripts: &own.scripts,
            garbage: self
                .capture_of(file)
                .garbage_of(file)
                .and_then(|garbage| garbage.profile.as_deref()),
        };
        let mut slots = finder.slots(range);
        let mut take = |wanted: TimeSlot| {
            slots
                .extract_if(.., |(slot, _)| *slot == wanted)
                .map(|(_, expenses)| time_of(&expenses))
                .sum::<f64>()
        };
        let idle = take(TimeSlot::Idle);
        account.logging += take(TimeSlot::Logging);
        if let (Some(log), None) = (&file.log, range) {
            account.logging += profile.measure(log.overhead) as f64;
        }
        let work: f64 = slots.iter().map(|(_, expenses)| time_of(expenses)).sum();
        account.whole += work;
        for (slot, expenses) in with_compiling_pooled(slots, work) {
            let time = time_of(&expenses);
            let finding = (time >= LEAST_NOTABLE_SHARE * work)
                .then(|| reader.finding(&slot, &expenses))
                .flatten();
            match finding {
                Some(finding) => account.rows.push(TimeRow {
                    file: file.clone(),
                    finding,
                    time,
                    parts: parts_of(&reader, file, &slot, &expenses, work),
                }),
                None => account.small.extend(expenses.iter().map(|expense| {
                    let package = finder.packages[expense.stack].as_ref();
                    (
                        package
                            .map_or(RUNTIME_CODE, |package| &package.name)
                            .to_owned(),
                        expense.time,
                    )
                })),
            }
        }
        Ok(idle)
    }
}

impl TimeAccount {
    fn add_waits(&mut self, thread: &Thread, idle: f64, range: Option<TimeRange>) {
        for (finding, micros) in divide(idle as u64, thread.file, thread.profile, range) {
            self.rows.push(TimeRow {
                file: thread.file.clone(),
                finding: Arc::new(finding),
                time: micros as f64,
                parts: Vec::new(),
            });
        }
        self.waiting = idle;
        self.whole += idle;
    }
}

/// Every function is compiled once. Only one that asks for much of it is a cause.
fn with_compiling_pooled(
    slots: Vec<(TimeSlot, Vec<Expense>)>,
    work: f64,
) -> Vec<(TimeSlot, Vec<Expense>)> {
    let pooled = slots.into_iter().map(|(slot, expenses)| match slot {
        TimeSlot::Compiling(_) if time_of(&expenses) < LEAST_CAUSE_SHARE * work => {
            (TimeSlot::Compiling(None), expenses)
        }
        _ => (slot, expenses),
    });
    group_in_order(pooled)
        .into_iter()
        .map(|(slot, expenses)| (slot, expenses.concat()))
        .collect()
}

/// The plug-ins' scripts and the packages that a library calls, and the places in its own code.
fn parts_of(
    reader: &SlotReader,
    file: &Arc<File>,
    slot: &TimeSlot,
    expenses: &[Expense],
    work: f64,
) -> Vec<TimeRow> {
    let entered = match slot {
        TimeSlot::Library(_, _, package) => package.as_ref(),
        TimeSlot::Package(package, _) => Some(package),
        _ => return Vec::new(),
    };
    let finder = reader.finder;
    let is_of_other = |slot: &TimeSlot| match slot {
        TimeSlot::Package(running, _) => Some(running) != entered && &**running != OWN_CODE,
        _ => true,
    };
    let inner_slot = |expense: Expense| {
        let in_other_package = finder.package_of(expense).filter(is_of_other);
        let outside = finder.plug_in_script_of(expense).or(in_other_package);
        outside.unwrap_or_else(|| finder.place_of(expense))
    };
    let by_slot = group_in_order(
        expenses
            .iter()
            .map(|&expense| (inner_slot(expense), expense)),
    );
    let notable = by_slot
        .into_iter()
        .filter(|(_, expenses)| time_of(expenses) >= LEAST_CAUSE_SHARE * work);
    let row = |(slot, expenses): (TimeSlot, Vec<Expense>)| {
        Some(TimeRow {
            file: file.clone(),
            finding: reader.finding(&slot, &expenses)?,
            time: time_of(&expenses),
            parts: Vec::new(),
        })
    };
    notable.filter_map(row).collect()
}

/// What several threads spend on one cause is added up. Most time comes first.
fn merged(rows: Vec<TimeRow>) -> Vec<TimeRow> {
    let keyed = rows.into_iter().map(|row| {
        let finding = &row.finding;
        // Threads may enter one package through different lines of other packages.
        let is_placed = !finding.is_about_package() || finding.origin == Origin::App;
        let function = finding.function_name().map(str::to_owned);
        let place = is_placed.then(|| (finding.location().statement(), function));
        let cause = (finding.kind(), place, finding.stable_names().join(" "));
        (cause, row)
    });
    let sum = |(_, alike): (_, Vec<TimeRow>)| {
        let largest = alike
            .iter()
            .max_by(|a, b| a.time.total_cmp(&b.time))?
            .clone();
        Some(TimeRow {
            time: alike.iter().map(|row| row.time).sum(),
            parts: merged(alike.into_iter().flat_map(|row| row.parts).collect()),
            ..largest
        })
    };
    let mut rows: Vec<_> = group_in_order(keyed).into_iter().filter_map(sum).collect();
    rows.sort_by(|a, b| b.time.total_cmp(&a.time));
    rows
}
