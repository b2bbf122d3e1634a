//! How long each tick of a log lasts. The interval in its header is only what the sampler was asked for.

use crate::base::TimeRange;
use crate::profile::{Activity, Profile, Unit};

/// A tick lasts until the next, unless that is over this many times their usual spacing away.
const MOST_SPACINGS: u64 = 4;

/// A runtime's start-up has no waits, so its first ticks show the sampler's pace even if the rest are far apart.
const FIRST_STEPS: usize = 100;
/// Ticks are a burst if they come this many times faster than the header says, unless nearly all of them do.
const BURST_RATIO: u64 = 4;
/// No sampler is faster.
const SHORTEST_SPACING_US: u64 = 10;

/// Gives each tick its time, and the profile the gaps in which Node took none because its loop was waiting.
/// Returns the number of ticks whose time runs backwards.
pub fn time_ticks(profile: &mut Profile, interval_us: Option<u64>) -> u64 {
    let is_idle: Vec<_> = profile
        .activities()
        .into_iter()
        .map(|activity| activity == Activity::Idle)
        .collect();
    let steps: Vec<_> = profile
        .samples
        .windows(2)
        .map(|pair| pair[1].time.checked_sub(pair[0].time))
        .collect();
    let stamped = usual_spacing(&steps, &is_idle, interval_us);
    let Some(usual) = stamped.or(interval_us) else {
        return 0;
    };
    profile.unit = Some(Unit::Micros);
    let is_in_start_up = profile.steps_in_start_up(&is_idle);
    let mut latest = 0;
    for (index, sample) in profile.samples.iter_mut().enumerate() {
        latest = sample.time.max(latest);
        let step = steps
            .get(index)
            .copied()
            .flatten()
            .filter(|&step| step > 0 && stamped.is_some() && sample.time == latest);
        let Some(step) = step else {
            sample.weight.amount = usual;
            continue;
        };
        // Up to Node 24 a wait ends in an idle tick. Later it shows only as a gap.
        let has_gap =
            step > usual && is_idle[index + 1] || step > usual.saturating_mul(MOST_SPACINGS);
        // Before the loop runs, a gap is no wait: the machine had no core for the sampler, or V8 dropped ticks.
        let may_wait = !is_in_start_up[index];
        sample.weight.amount = if has_gap { usual } else { step };
        if has_gap && may_wait {
            profile.gaps.push(TimeRange {
                start: sample.time + sample.weight.amount,
                end: sample.time + step,
            });
        }
    }
    steps.iter().filter(|step| step.is_none()).count() as u64
}

/// The median between busy ticks. `None` if their stamps do not tell.
fn usual_spacing(steps: &[Option<u64>], is_idle: &[bool], interval_us: Option<u64>) -> Option<u64> {
    let between_busy = steps
        .iter()
        .zip(is_idle.windows(2))
        .filter(|(_, pair)| !pair.contains(&true));
    let mut spacings: Vec<_> = between_busy.filter_map(|(&step, _)| step).collect();
    // On a busy Windows machine, late ticks come in bursts. The spacing within a burst is not the sampler's pace.
    let is_paced = |spacing: &u64| *spacing >= interval_us.unwrap_or(0) / BURST_RATIO;
    if spacings.iter().filter(|spacing| is_paced(spacing)).count()
        > spacings.len() / BURST_RATIO as usize
    {
        spacings.retain(is_paced);
    }

    let median = |spacings: &[u64]| {
        let mut sorted = spacings.to_vec();
        sorted.sort_unstable();
        sorted
            .get(sorted.len().saturating_sub(1) / 2)
            .copied()
            .filter(|&median| median >= SHORTEST_SPACING_US)
    };
    let at_start = median(&spacings[..spacings.len().min(FIRST_STEPS)]);
    Some(median(&spacings)?.min(at_start.map_or(u64::MAX, |spacing| spacing.saturating_mul(2))))
}
