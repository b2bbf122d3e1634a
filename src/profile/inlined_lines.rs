//! Putting the lines of inlined functions into their own scripts.
//!
//! A JSON profile gives a line's number alone. For code that was optimized before the profiler started, V8 lists an
//! inlined function's lines under its caller, where the number means another line, if the two are in different files.
//! Where the text that ran is known, such a line shows itself by lying outside the caller.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::text_fit::Misfit;
use super::{FunctionId, LineTicks, Profile};
use crate::base::{Buckets, HashMap, HashSet, Id};
use crate::source::js::ParsedScript;
use crate::source::{Location, Script};

/// V8 inlines no deeper.
const MOST_INLINED_LEVELS: usize = 6;

/// The lines of each function's text, as far as they can be told.
struct FunctionExtents<'a> {
    profile: &'a Profile,
    parsed: HashMap<Script, Option<ParsedScript>>,
}

impl FunctionExtents<'_> {
    fn of(&mut self, function: FunctionId) -> Option<RangeInclusive<u32>> {
        let start = &self.profile.functions[function].start;
        let script = start.script.as_ref()?;
        if !script.has_recorded_text() || start.is_start_of_script() {
            return None;
        }
        let parsed = self
            .parsed
            .entry(script.clone())
            .or_insert_with(|| script.parse_generated()?.ok());
        parsed.as_ref()?.lines_of_function(start)
    }
}

impl Profile {
    /// A line that cannot be placed is charged to the start of the function that ran.
    pub fn placed_lines(&self) -> &[LineTicks] {
        self.placed_lines.get_or_init(|| self.place_lines())
    }

    pub fn placed_lines_of(&self, function: FunctionId) -> impl Iterator<Item = &LineTicks> {
        let lines = self.placed_lines();
        let by_function = self.lines_by_function.get_or_init(|| {
            let pairs = (0..)
                .zip(lines)
                .map(|(index, line)| (line.function.index(), index));
            Buckets::new(self.functions.len(), pairs)
        });
        let indices = by_function.get(function.index());
        indices.iter().map(|&index| &lines[index as usize])
    }

    /// The line that has most of the function's own ticks, if the file gives lines and one has.
    pub fn chief_line_of(&self, function: FunctionId) -> Option<Location> {
        let all: u64 = self
            .placed_lines_of(function)
            .map(|line| line.weight.ticks)
            .sum();
        let chief = self
            .placed_lines_of(function)
            .find(|line| line.weight.ticks > all / 2)?;
        // Ticks with no position are on the first line. A source map cannot place a minified line without a column.
        let start = &self.functions[function].start;
        let is_telling = chief.line != start.without_column()
            && chief.line.original().script == start.original().script;
        is_telling.then(|| chief.line.clone())
    }

    fn place_lines(&self) -> Vec<LineTicks> {
        let mut extents = FunctionExtents {
            profile: self,
            parsed: HashMap::new(),
        };
        let mut lines = self.lines.clone();
        let mut strays = Vec::new();
        for line in &mut lines {
            let start = &self.functions[line.function].start;
            if line
                .line
                .script
                .as_ref()
                .and_then(|script| self.misfit_of(script))
                == Some(Misfit::CompiledLines)
            {
                line.line = start.without_column();
                continue;
            }
            let extent = extents.of(line.function);
            if let Some((extent, number)) = extent.zip(line.line.line())
                && !extent.contains(&number)
            {
                strays.push((line, number));
            }
        }
        let callees = self.callees_of(strays.iter().map(|(line, _)| line.function).collect());
        let own_ticks: HashMap<_, _> = self
            .lines
            .iter()
            .map(|line| ((line.function, line.line.line()), line.weight.ticks))
            .collect();
        for (line, number) in strays {
            let mut owners = Vec::new();
            for &callee in callees.get(&line.function).into_iter().flatten() {
                if extents
                    .of(callee)
                    .is_some_and(|extent| extent.contains(&number))
                {
                    let ticks = own_ticks.get(&(callee, Some(number))).copied();
                    owners.push((ticks, self.functions[callee].start.script.clone()));
                }
            }
            line.line = match likeliest_script(owners) {
                Some(script) => Location::on_line(Some(script), number.into()),
                None => self.functions[line.function].start.without_column(),
            };
        }
        lines
    }

    /// What each of them was seen to call, directly or not.
    fn callees_of(&self, callers: HashSet<FunctionId>) -> HashMap<FunctionId, HashSet<FunctionId>> {
        let mut callees = HashMap::<_, HashSet<_>>::new();
        if callers.is_empty() {
            return callees;
        }
        for stack in self.stacks.ids() {
            let above = std::iter::successors(self.stacks.caller(stack), |&caller| {
                self.stacks.caller(caller)
            });
            for caller in above.take(MOST_INLINED_LEVELS) {
                let function = self.stacks.function(caller);
                if callers.contains(&function) {
                    callees
                        .entry(function)
                        .or_default()
                        .insert(self.stacks.function(stack));
                }
            }
        }
        callees
    }
}

/// That of the callee with the most ticks of its own on the line. `None` if two scripts are equally likely.
fn likeliest_script(mut owners: Vec<(Option<u64>, Option<Script>)>) -> Option<Script> {
    owners.sort_by_cached_key(|&(ticks, _)| Reverse(ticks));
    let (most_ticks, script) = owners.first()?;
    let has_rival = owners
        .iter()
        .any(|(ticks, other)| ticks == most_ticks && other != script);
    if has_rival { None } else { script.clone() }
}
