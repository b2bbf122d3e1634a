//! Growth by function, from a series of allocation profiles. It needs no snapshot.

use std::sync::Arc;

use super::course::CourseRule;
use super::idiom::LeakKind;
use super::leak::{Leak, LeakEvidence};
use super::verdict::Verdict;
use super::workload::Steps;
use crate::base::{HashMap, group_in_order};
use crate::findings::{Blame, Finding, LineRole};
use crate::input::SAMPLING_INTERVAL;
use crate::profile::{Function, Profile, Sample, StackId};
use crate::source::{Basis, Location, Origin};

const LEAST_GROWTH_BYTES: u64 = 256 << 10;
/// A sampled size varies by the root of that size times the interval. A rise must pass this many times as much.
const LEAST_DEVIATIONS: u64 = 4;

/// `profiles` are oldest first.
pub fn find(profiles: &[&Arc<Profile>], steps: &Steps) -> Vec<Finding> {
    let Some((newest, earlier)) = profiles.split_last() else {
        return Vec::new();
    };
    let earlier: Vec<_> = earlier.iter().map(|profile| live_bytes(profile)).collect();
    let by_payer = newest
        .samples
        .iter()
        .filter_map(|sample| Some((&payer(newest, sample.stack)?.start, sample)));
    let finding = |(start, samples): (&Location, Vec<&Sample>)| {
        let before = earlier
            .iter()
            .map(|bytes| bytes.get(start).copied().unwrap_or(0));
        let size: u64 = samples.iter().map(|sample| sample.weight.amount).sum();
        let heaviest = samples.iter().max_by_key(|sample| sample.weight.amount)?;
        judge(
            newest,
            heaviest.stack,
            before.chain([size]).collect(),
            steps,
        )
    };
    group_in_order(by_payer)
        .into_iter()
        .filter_map(finding)
        .collect()
}

/// The innermost of the user's functions or, with none on the stack, of a library's.
fn payer(profile: &Profile, stack: StackId) -> Option<&Function> {
    let frames = profile
        .stacks
        .frames(stack)
        .map(|id| &profile.functions[id]);
    frames
        .filter(|function| function.origin() != Origin::Runtime)
        .min_by_key(|function| function.origin())
}

fn live_bytes(profile: &Profile) -> HashMap<&Location, u64> {
    let sums = profile.weigh_by(|sample| Some(&payer(profile, sample.stack)?.start));
    sums.into_iter()
        .map(|(start, weight)| (start, weight.amount))
        .collect()
}

fn judge(profile: &Profile, stack: StackId, sizes: Vec<u64>, steps: &Steps) -> Option<Finding> {
    let deviation = sizes.last()?.saturating_mul(SAMPLING_INTERVAL).isqrt();
    let least = LEAST_GROWTH_BYTES.max(deviation * LEAST_DEVIATIONS);
    let verdict = Verdict::of_course(CourseRule::from_rise(least).course(&sizes, steps))?;
    let function = payer(profile, stack)?;
    let evidence = LeakEvidence::Allocations {
        function: function.label().to_owned(),
    };
    let leak = Leak {
        stack: profile
            .stacks
            .frames(stack)
            .map(|id| profile.functions[id].clone())
            .collect(),
        ..Leak::of_sizes(LeakKind::Allocations, verdict, sizes, steps, evidence)
    };
    (leak.series_bytes >= least).then(|| Finding {
        blame: Blame::logged(LineRole::Allocator, function.location()).with_basis(Basis::Measured),
        function: Some(function.clone()),
        ..leak.without_place(function.origin())
    })
}
