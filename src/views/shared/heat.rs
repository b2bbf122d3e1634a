//! Each function's share of the ticks in a profile from a separate run. Logging maps distorts a profile, so a log's
//! own ticks are never used for this.

use crate::base::{HashMap, tally};
use crate::table::Column;
use crate::v8log::{FunctionId, Location, Log};
use crate::views::Context;

#[derive(Default)]
pub struct Heat(Option<HashMap<Location<'static>, f64>>);

impl Heat {
    pub fn of(context: &Context) -> Self {
        let is_plain_profile = |log: &&std::sync::Arc<Log>| {
            !log.profile.ticks.is_empty() && log.maps.is_empty() && log.sites.misses.is_empty()
        };
        Self(
            context
                .capture()
                .logs
                .iter()
                .find(is_plain_profile)
                .map(|log| {
                    let profile = &log.profile;
                    let self_ticks = tally(
                        profile
                            .ticks
                            .iter()
                            .map(|tick| profile.stacks[tick.stack].function),
                    );
                    let placed = self_ticks
                        .into_iter()
                        .filter(|&(function, _)| log.functions[function].script.is_some());
                    placed
                        .map(|(function, ticks)| {
                            (
                                log.function_location(function).into_owned(),
                                ticks as f64 / profile.ticks.len() as f64,
                            )
                        })
                        .collect()
                }),
        )
    }

    /// Functions are matched by where they start.
    pub fn share(&self, log: &Log, function: Option<FunctionId>) -> Option<f64> {
        Some(
            self.0
                .as_ref()?
                .get(&log.function_location(function?).into_owned())
                .copied()
                .unwrap_or(0.0),
        )
    }

    /// People only see it when there is a profile.
    pub fn column(&self) -> Column {
        let column = Column::percent("tick_share").titled("Ticks");
        if self.0.is_some() {
            column
        } else {
            column.data_only()
        }
    }
}
