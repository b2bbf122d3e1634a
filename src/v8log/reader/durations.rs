//! How long each tick of a log lasts. The interval in its header is only what the sampler was asked for.

use crate::base::TimeRange;
use crate::profile::{Activity, Profile, Unit};

/// A tick lasts until the next, up to this many times their usual spacing.
const MOST_SPACINGS: u64 = 4;

/// A shorter gap between busy ticks is no wait: the machine had no core for the sampler or the thread.
const MOST_SPACINGS_WHILE_BUSY: u64 = 50;
/// No sampler is faster.
const SHORTEST_SPACING_US: u64 = 10;

/// Gives each tick its time, and the profile the gaps in which Node took none because its loop was waiting.
/// Returns the number of ticks whose time runs backwards.
pub fn time_ticks(profile: &mut Profile, interval_us: Option<u64>, has_dropped_ticks: bool) -> u64 {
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
    let stamped = usual_spacing(&steps, &is_idle);
    let Some(usual) = stamped.or(interval_us) else {
        return 0;
    };
    profile.unit = Some(Unit::Micros);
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
        // Node takes the tick that ends a wait as it wakes, so the work before that ended within the usual time.
        let spacings = if is_idle[index + 1] { 1 } else { MOST_SPACINGS };
        sample.weight.amount = step.min(usual.saturating_mul(spacings));
        let is_waiting = is_idle[index + 1]
            || is_idle[index]
            || !has_dropped_ticks && step > usual.saturating_mul(MOST_SPACINGS_WHILE_BUSY);
        if is_waiting && step > sample.weight.amount {
            profile.gaps.push(TimeRange {
                start: sample.time + sample.weight.amount,
                end: sample.time + step,
            });
        }
    }
    steps.iter().filter(|step| step.is_none()).count() as u64
}

/// The median between busy ticks. `None` if their stamps do not tell.
fn usual_spacing(steps: &[Option<u64>], is_idle: &[bool]) -> Option<u64> {
    let between_busy = steps
        .iter()
        .zip(is_idle.windows(2))
        .filter(|(_, pair)| !pair.contains(&true));
    let mut spacings: Vec<_> = between_busy.filter_map(|(&step, _)| step).collect();
    spacings.sort_unstable();
    spacings
        .get(spacings.len().saturating_sub(1) / 2)
        .copied()
        .filter(|&median| median >= SHORTEST_SPACING_US)
}
