//! Holders that grow in step. One leaked object often leaves entries in several, such as listeners on a shared stream.

use std::cmp::Reverse;

use super::history::PathHistory;
use super::holders::Holder;
use super::naming::HolderName;
use crate::heap::Root;

/// Every holder is compared with each, and nobody reads further down.
const MOST_LEADERS: usize = 20;
/// Work that is under way may be in one holder and not yet in another.
const MOST_PERCENT_OUT_OF_STEP: u64 = 1;

/// Largest first.
pub struct Leaders<'a>(Vec<&'a (HolderName, Holder)>);

impl<'a> Leaders<'a> {
    /// What only V8 or native code holds is no cause that a program could remove.
    pub fn among(
        history: &PathHistory,
        growing: impl Iterator<Item = &'a (HolderName, Holder)>,
    ) -> Self {
        let may_lead = |(_, holder): &&(HolderName, Holder)| {
            let (root, _) = history.root_of(holder.path);
            !matches!(root, Root::Engine | Root::Native)
        };
        let mut leaders: Vec<_> = growing.filter(may_lead).collect();
        leaders.sort_by_key(|(_, holder)| Reverse(holder.series_bytes));
        leaders.truncate(MOST_LEADERS);
        Self(leaders)
    }

    /// The largest that gains an entry whenever this smaller one does.
    pub fn of(&self, holder: &Holder) -> Option<&'a HolderName> {
        let mut larger = self
            .0
            .iter()
            .filter(|(_, leader)| leader.series_bytes > holder.series_bytes);
        let (name, _) = larger.find(|(_, leader)| grow_in_step(leader, holder))?;
        Some(name)
    }
}

fn grow_in_step(leader: &Holder, follower: &Holder) -> bool {
    let (Some(leading), Some(following)) = (gains(leader), gains(follower)) else {
        return false;
    };
    let is_alike = |(a, b): (u64, u64)| a.abs_diff(b) * 100 <= a * MOST_PERCENT_OUT_OF_STEP;
    leading.zip(following).all(is_alike)
}

/// Of entries, in each step.
fn gains(holder: &Holder) -> Option<impl Iterator<Item = u64>> {
    let steps = holder.counts.as_ref()?.windows(2);
    Some(steps.map(|step| step[1].saturating_sub(step[0])))
}
