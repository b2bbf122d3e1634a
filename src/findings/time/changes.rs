//! What takes more or less time than in the baseline.

use super::ledger::{LEAST_CAUSE_SHARE, TimeAccount, TimeRow};
use super::repeats::{RatioInterval, mean};
use crate::base::group_in_order;
use crate::base::text::file_name;
use crate::findings::{Finding, FindingKind};

/// How many standard deviations of a count of ticks a change must have.
const LEAST_DEVIATIONS: f64 = 3.0;
/// With one run on a side its scatter is unknown, so a change must be this part of the larger time.
const LEAST_PART_OF_ONE_RUN: f64 = 0.4;

pub struct TimeChange {
    /// Of the run in which it has most time.
    pub row: TimeRow,
    pub time: f64,
}

/// What makes two runs' rows the same. Lines and folders differ between builds, so neither is a part of it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Spender {
    /// V8's tiers decide from run to run how a function's time divides among its lines and its callees.
    Function {
        name: String,
        file: String,
    },
    Cause(FindingKind, String),
}

impl Spender {
    fn of(finding: &Finding) -> Self {
        let file = file_name(finding.location().script_name().unwrap_or_default());
        match finding.function_name() {
            Some(name) if !finding.is_about_package() && !finding.is_of_collector_or_wait() => {
                Self::Function {
                    name: name.to_owned(),
                    file: file.to_owned(),
                }
            }
            _ => Self::Cause(finding.kind(), finding.stable_names().join(" ")),
        }
    }
}

/// Each side has one account for each run. `tick` is the time of one. Largest first.
pub fn time_changes(old: &[TimeAccount], new: &[TimeAccount], tick: f64) -> Vec<TimeChange> {
    let runs = old.iter().chain(new).enumerate();
    let rows = runs.flat_map(|(run, account)| {
        account
            .rows
            .iter()
            .map(move |row| (Spender::of(&row.finding), (run, row)))
    });
    let least = LEAST_CAUSE_SHARE
        * old
            .iter()
            .chain(new)
            .map(|account| account.whole)
            .fold(0.0, f64::max);
    let change = |(_, rows): (_, Vec<(usize, &TimeRow)>)| {
        let mut times = vec![0.0; old.len() + new.len()];
        for &(run, row) in &rows {
            times[run] += row.time;
        }
        let (before, after) = times.split_at(old.len());
        let time = mean(after) - mean(before);
        let (_, row) = rows
            .into_iter()
            .max_by(|a, b| a.1.time.total_cmp(&b.1.time))?;
        (time.abs() >= least && is_beyond_error(before, after, tick)).then(|| TimeChange {
            row: row.clone(),
            time,
        })
    };
    let mut changes: Vec<_> = group_in_order(rows)
        .into_iter()
        .filter_map(change)
        .collect();
    changes.sort_by(|a, b| b.time.abs().total_cmp(&a.time.abs()));
    changes
}

fn is_beyond_error(before: &[f64], after: &[f64], tick: f64) -> bool {
    let change = (mean(after) - mean(before)).abs();
    let variance = tick * (mean(before) / before.len() as f64 + mean(after) / after.len() as f64);
    let is_beyond_scatter = match RatioInterval::between(before, after) {
        Some(interval) => interval.is_change(),
        None => change > LEAST_PART_OF_ONE_RUN * mean(before).max(mean(after)),
    };
    is_beyond_scatter && change > LEAST_DEVIATIONS * variance.sqrt()
}
