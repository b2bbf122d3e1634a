//! Telling a leak from a cache.

use super::course::{Course, CourseRule};
use super::history::PathHistory;
use super::holders::{Holder, LEAST_NEW_OBJECTS};
use crate::heap::Root;

/// Entries die once this many of the last snapshot's are gone.
const LEAST_EVICTED_PERCENT: u64 = 10;
/// A holder whose entries die has a limit of some kind, so less slowing shows that it nears that.
const LEAST_PACE_WHILE_EVICTING: f64 = 0.6;
/// A full cache varies in size, and by chance may rise a few times in a row.
const LEAST_PERCENT_WHILE_EVICTING: u64 = 10;

/// In the order of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// It rises at a steady pace, whether or not entries also die.
    Growing,
    /// Entries die, and the rise slows.
    Evicting,
    /// Nothing dies, and the rise has slowed or stopped.
    Levelling,
    OneOff,
    /// There is one snapshot, and size is not growth.
    Large,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Growing => "growing",
            Self::Evicting => "evicting",
            Self::Levelling => "levelling",
            Self::OneOff => "one-off",
            Self::Large => "large",
        }
    }

    /// For a figure that has no entries. `None` if it is flat.
    pub(super) fn of_course(course: Course) -> Option<Self> {
        match course {
            Course::Steady => Some(Self::Growing),
            Course::Slowing => Some(Self::Levelling),
            Course::Sudden => Some(Self::OneOff),
            Course::Flat => None,
        }
    }

    pub(super) fn of_holder(history: &PathHistory, holder: &Holder) -> Self {
        if history.newest() == 0 {
            return Self::Large;
        }
        let evicts = holder.turnover.is_some_and(|turnover| {
            turnover.dead > 0 && turnover.dead * 100 >= turnover.old * LEAST_EVICTED_PERCENT
        });
        match course_of(history, holder, evicts) {
            // One step has no pace to keep.
            Course::Steady if evicts && history.newest() == 1 => Self::Evicting,
            Course::Steady if is_work_in_progress(history, holder) => Self::OneOff,
            Course::Steady => Self::Growing,
            _ if evicts => Self::Evicting,
            _ if keeps_doubling(history, holder) || gains_steadily_beside_move(history, holder) => {
                Self::Growing
            }
            Course::Sudden => Self::OneOff,
            Course::Slowing | Course::Flat => Self::Levelling,
        }
    }
}

/// By the number of its entries or by their size. Its own store grows in jumps, and only counts if it is all there is.
fn course_of(history: &PathHistory, holder: &Holder, evicts: bool) -> Course {
    let course = |values: &[u64], least_rise: u64| {
        let rule = if evicts {
            CourseRule {
                least_rise: least_rise.max(values[0] * LEAST_PERCENT_WHILE_EVICTING / 100),
                least_pace: LEAST_PACE_WHILE_EVICTING,
            }
        } else {
            CourseRule::from_rise(least_rise)
        };
        rule.course(values, &history.steps)
    };
    let by_count = holder
        .counts
        .as_ref()
        .map(|counts| course(counts, LEAST_NEW_OBJECTS.into()));
    if holder.entry_paths.is_empty() {
        return by_count.unwrap_or_else(|| course(&holder.sizes, 1));
    }
    course(&holder.entry_sizes, holder.least_bytes() / 2).min(by_count.unwrap_or(Course::Flat))
}

/// Small integers have no nodes, so only their store shows. After two jumps, the next takes as long again as all before.
fn keeps_doubling(history: &PathHistory, holder: &Holder) -> bool {
    if holder.counts.is_some() || !holder.sizes.is_sorted() {
        return false;
    }
    let sizes = &holder.sizes;
    let jumps: Vec<_> = (1..sizes.len())
        .filter(|&index| sizes[index] > sizes[index - 1] + sizes[index - 1] / 4)
        .collect();
    matches!(jumps[..], [_, .., last] if last >= history.steps.middle())
}

/// Old objects that came to it in one step hide its own pace, which the bytes of its new ones still show.
fn gains_steadily_beside_move(history: &PathHistory, holder: &Holder) -> bool {
    let earlier_steps = history.newest() as u64 - 1;
    let earlier_bytes = holder.series_bytes.saturating_sub(holder.bytes);
    holder.has_much_that_moved()
        && earlier_bytes > 0
        && (earlier_bytes / 2..=earlier_bytes * 2).contains(&(holder.bytes * earlier_steps))
}

/// Streams and requests that are under way have only handles, or calls that wait. One step cannot tell a few more of them from a leak.
fn is_work_in_progress(history: &PathHistory, holder: &Holder) -> bool {
    let is_few_or_new = holder.entry_paths.is_empty() || holder.sizes[0] == 0;
    let (root, _) = history.root_of(holder.path);
    history.newest() == 1 && matches!(root, Root::Native | Root::WaitingCall) && is_few_or_new
}
