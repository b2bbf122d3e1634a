//! What blocked the event loop, by line.

use std::cmp::Reverse;

use super::CostAccount;
use super::line::heaviest_first;
use super::occupation::{Occupation, StallFigures};
use super::scripts::ParsedScripts;
use super::slot_findings::{chief_line, stacks_of, time_of};
use super::slots::Expense;
use crate::base::{TimeRange, group_in_order};
use crate::findings::Finding;
use crate::load::File;
use crate::profile::{Function, FunctionId, Profile, Stall, VmState};
use crate::source::{Basis, Clue, Location, Origin};

pub struct StallReader<'a> {
    pub profile: &'a Profile,
    pub account: &'a CostAccount,
    pub scripts: &'a ParsedScripts,
}

/// Before any source map.
struct StallPlace {
    function: Option<FunctionId>,
    location: Location,
    basis: Basis,
}

impl StallReader<'_> {
    /// One for each line, most time first.
    pub fn findings(&self, file: &File, range: Option<TimeRange>) -> Vec<Finding> {
        let mut stalls = file.stalls();
        stalls.retain(|stall| {
            range.is_none_or(|range| {
                range.start <= stall.range.end && stall.range.start <= range.end
            })
        });
        let placed = stalls.into_iter().map(|stall| {
            let place = self.place_of(stall);
            (
                (place.function, place.location.original_statement()),
                (stall, place),
            )
        });
        let mut groups: Vec<_> = group_in_order(placed)
            .into_iter()
            .filter_map(|(_, stalls)| {
                let (longest, place) = stalls.iter().max_by_key(|(stall, _)| stall.micros)?;
                let total_us = stalls
                    .iter()
                    .map(|(stall, _)| stall.micros)
                    .fold(0, u64::saturating_add);
                let figures = StallFigures {
                    count: stalls.len(),
                    total_us,
                    longest_us: longest.micros,
                    longest: longest.range,
                };
                let function = place
                    .function
                    .map(|function| &self.profile.functions[function]);
                Some((
                    total_us,
                    Occupation::Stall(figures).at(place.location.clone(), place.basis, function),
                ))
            })
            .collect();
        groups.sort_by_key(|&(total_us, _)| Reverse(total_us));
        groups.into_iter().map(|(_, finding)| finding).collect()
    }

    /// The deepest of the user's lines that most of its samples pass through, or else a dependency's function.
    fn place_of(&self, stall: &Stall) -> StallPlace {
        let expenses = self.expenses_of(stall);
        let functions = &self.profile.functions;
        let own_line = |expense: &Expense| {
            let charge = expense.charge?;
            match &charge.library_call {
                Some(call) => Some((call.caller, call.site.line()?.clone())),
                None => (functions[charge.function].origin() == Origin::App
                    && charge.basis != Basis::Function)
                    .then(|| (charge.function, charge.logged.clone())),
            }
        };
        if let Some(location) = chief_line(&expenses, |expense| Some(own_line(expense)?.1)) {
            let holder = expenses
                .iter()
                .filter_map(own_line)
                .find(|(_, line)| *line == location);
            return StallPlace {
                function: holder.map(|(function, _)| function),
                location,
                basis: Basis::Logged,
            };
        }
        let stacks = stacks_of(&expenses);
        let deepest = |origin| {
            self.profile
                .deepest_shared(&stacks, |function: &Function| function.owner() == origin)
        };
        match deepest(Origin::App).or_else(|| deepest(Origin::Dependency)) {
            Some(function) => self.place_in(function, &expenses),
            None => StallPlace {
                function: None,
                location: Location::default(),
                basis: Basis::Logged,
            },
        }
    }

    /// Its call of what has most of the time or, if that is the function itself, its hottest line.
    fn place_in(&self, id: FunctionId, expenses: &[Expense]) -> StallPlace {
        let functions = &self.profile.functions;
        let callee_of = |expense: &Expense| {
            self.profile
                .stacks
                .frames(expense.stack)
                .take_while(|&frame| frame != id)
                .last()
        };
        let by_callee = heaviest_first(
            expenses
                .iter()
                .map(|expense| (callee_of(expense), expense.time)),
        );
        let half = time_of(expenses) / 2.0;
        let line = match by_callee.first() {
            Some(&(_, time)) if time <= half => None,
            Some(&(Some(callee), _)) => self
                .scripts
                .call_of(self.profile, &functions[id], &functions[callee], None)
                .map(|call| (call.location, Basis::Inferred(Clue::Callee))),
            _ => self
                .profile
                .chief_line_of(id)
                .map(|line| (line, Basis::Logged)),
        };
        let (location, basis) =
            line.unwrap_or_else(|| (functions[id].start.clone(), Basis::Function));
        StallPlace {
            function: Some(id),
            location,
            basis,
        }
    }

    /// A collection has no stack, and says nothing of the line.
    fn expenses_of(&self, stall: &Stall) -> Vec<Expense<'_>> {
        let mut expenses = Vec::new();
        for index in stall.samples.clone() {
            let sample = &self.profile.samples[index];
            let whole = Expense {
                stack: sample.stack,
                charge: None,
                time: sample.weight.amount as f64,
            };
            let known = expenses.len();
            expenses.extend(
                self.account
                    .charges
                    .of_sample(index)
                    .map(|(part, fraction)| Expense {
                        charge: Some(&self.account.charges.parts[part].0),
                        time: whole.time * fraction,
                        ..whole
                    }),
            );
            if expenses.len() == known && sample.state != VmState::Gc {
                expenses.push(whole);
            }
        }
        expenses
    }
}
