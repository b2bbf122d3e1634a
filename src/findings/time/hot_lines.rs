//! Ticks by line, in the source that someone wrote. Every table that puts ticks on a line takes them from here.

use std::sync::Arc;

use anyhow::Result;

use crate::base::sum_in_order;
use crate::findings::Findings;
use crate::load::{Data, File};
use crate::profile::{FunctionId, LineTicks};
use crate::source::Scope;

impl Findings {
    /// A log's lines also pay for the frames that the scope hides.
    pub fn hot_lines(&self, file: &Arc<File>, scope: Scope) -> Result<Vec<LineTicks>> {
        if file.has(Data::LoggedTicks) {
            return Ok(self.cost_account(file, scope)?.hot_lines.clone());
        }
        let lines = file
            .profile
            .iter()
            .flat_map(|profile| profile.placed_lines());
        Ok(sum_by_original_line(lines))
    }

    /// The same for one function.
    pub fn hot_lines_of(
        &self,
        file: &Arc<File>,
        scope: Scope,
        function: FunctionId,
    ) -> Result<Vec<LineTicks>> {
        if file.has(Data::LoggedTicks) {
            let account = self.cost_account(file, scope)?;
            let own = account
                .hot_lines
                .iter()
                .filter(|line| line.function == function);
            return Ok(own.cloned().collect());
        }
        let lines = file
            .profile
            .iter()
            .flat_map(|profile| profile.placed_lines_of(function));
        Ok(sum_by_original_line(lines))
    }
}

fn sum_by_original_line<'a>(lines: impl Iterator<Item = &'a LineTicks>) -> Vec<LineTicks> {
    let original = lines.map(|line| ((line.function, line.line.original()), line.weight));
    let sums = sum_in_order(original).into_iter();
    sums.map(|((function, line), weight)| LineTicks {
        function,
        line,
        weight,
    })
    .collect()
}
