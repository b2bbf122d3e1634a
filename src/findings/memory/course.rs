//! How a figure moves over a whole series. Holders, the parts of the account and the collector's figures share this rule.

use super::workload::Steps;

/// A longer series is judged in this many stretches, each by its least value, so that churn is not taken for growth.
const MOST_STRETCHES: usize = 12;
/// The pace of this last part of the series is compared with that of the rest.
const RECENT_PART: usize = 5;
/// A step with this share of the growth has nearly all of it.
const SUDDEN_SHARE: f64 = 0.8;
/// What also falls by more than this share of its growth comes and goes.
const MOST_FALLING_SHARE: f64 = 0.25;
/// Fewer steps cannot show a steady rise beside one jump.
const FEWEST_STEPS_BESIDE_JUMP: usize = 3;
/// A rise has slowed once it is under half its earlier pace.
const USUAL_LEAST_PACE: f64 = 0.5;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Course {
    Steady,
    /// It rose, and has since slowed, stopped or fallen.
    Slowing,
    /// One step has nearly all of it.
    Sudden,
    Flat,
}

#[derive(Clone, Copy)]
pub struct CourseRule {
    /// A smaller rise is flat.
    pub least_rise: u64,
    /// A steady rise keeps this share of its earlier pace.
    pub least_pace: f64,
}

#[derive(Clone, Copy, Default)]
struct SeriesStretch {
    length: f64,
    rise: f64,
}

impl CourseRule {
    pub fn from_rise(least_rise: u64) -> Self {
        Self {
            least_rise: least_rise.max(1),
            least_pace: USUAL_LEAST_PACE,
        }
    }

    /// A rise is steady if it is so by the clock, or over the steps in which the process did work.
    pub fn course(self, values: &[u64], steps: &Steps) -> Course {
        let peak = values.iter().max().zip(values.first());
        if peak.is_none_or(|(peak, first)| peak - first < self.least_rise) {
            return Course::Flat;
        }
        let by_time = stretches(values, steps.iter().map(|step| Some(step.time)));
        let falls: f64 = by_time.iter().map(|stretch| (-stretch.rise).max(0.0)).sum();
        if falls > SeriesStretch::sum(&by_time).rise * MOST_FALLING_SHARE {
            return Course::Slowing;
        }
        let by_work = stretches(values, steps.iter().map(|step| step.work));
        // One busy step among idle ones may be no more than the program's start.
        let is_steady_under_load = by_work.len() > 1 && self.course_of(&by_work) == Course::Steady;
        if is_steady_under_load {
            Course::Steady
        } else {
            self.course_of(&by_time)
        }
    }

    fn course_of(self, stretches: &[SeriesStretch]) -> Course {
        let rise = SeriesStretch::sum(stretches).rise;
        if rise < self.least_rise as f64 {
            return Course::Flat;
        }
        if stretches.len() == 1 {
            return Course::Steady;
        }
        if let Some(jump) = stretches
            .iter()
            .position(|stretch| stretch.rise > rise * SUDDEN_SHARE)
        {
            let mut others = stretches.to_vec();
            others.remove(jump);
            let rises_besides = others.len() >= FEWEST_STEPS_BESIDE_JUMP
                && self.course_of(&others) == Course::Steady;
            return if rises_besides {
                Course::Steady
            } else {
                Course::Sudden
            };
        }
        let (earlier, recent) =
            stretches.split_at(stretches.len() - stretches.len().div_ceil(RECENT_PART));
        let recent = SeriesStretch::sum(recent);
        if recent.rise > 0.0 && recent.pace() >= usual_pace(earlier) * self.least_pace {
            Course::Steady
        } else {
            Course::Slowing
        }
    }
}

impl SeriesStretch {
    fn sum(stretches: &[Self]) -> Self {
        Self {
            length: stretches.iter().map(|stretch| stretch.length).sum(),
            rise: stretches.iter().map(|stretch| stretch.rise).sum(),
        }
    }

    fn pace(self) -> f64 {
        self.rise / self.length.max(f64::MIN_POSITIVE)
    }
}

/// The median, which warm-up does not raise. If most steps stand still that is 0, and half the mean counts.
fn usual_pace(stretches: &[SeriesStretch]) -> f64 {
    let mut paces: Vec<_> = stretches.iter().map(|stretch| stretch.pace()).collect();
    paces.sort_by(f64::total_cmp);
    let median = paces[(paces.len() - 1) / 2].midpoint(paces[paces.len() / 2]);
    median.max(SeriesStretch::sum(stretches).pace() / 2.0)
}

/// A step with no length is left out, with its rise.
fn stretches(values: &[u64], lengths: impl Iterator<Item = Option<f64>>) -> Vec<SeriesStretch> {
    // Each point is one stretch from the start of the series.
    let mut points = vec![SeriesStretch::default()];
    for (pair, length) in values.windows(2).zip(lengths) {
        if let Some(length) = length {
            let rise = pair[1] as f64 - pair[0] as f64;
            points.push(SeriesStretch::sum(&[
                points[points.len() - 1],
                SeriesStretch { length, rise },
            ]));
        }
    }
    let groups = points.rchunks(points.len().div_ceil(MOST_STRETCHES)).rev();
    let floors: Vec<_> = groups
        .filter_map(|group| group.iter().min_by(|a, b| a.rise.total_cmp(&b.rise)))
        .collect();
    let between = floors.windows(2).map(|pair| SeriesStretch {
        length: pair[1].length - pair[0].length,
        rise: pair[1].rise - pair[0].rise,
    });
    without_short_ones(between.collect())
}

/// A stretch of under half the mean length, such as the one before exit, joins its neighbour.
fn without_short_ones(stretches: Vec<SeriesStretch>) -> Vec<SeriesStretch> {
    let shortest = SeriesStretch::sum(&stretches).length / stretches.len() as f64 / 2.0;
    let mut joined: Vec<SeriesStretch> = Vec::new();
    for stretch in stretches {
        match joined.last_mut() {
            Some(last) if last.length.min(stretch.length) < shortest => {
                *last = SeriesStretch::sum(&[*last, stretch])
            }
            _ => joined.push(stretch),
        }
    }
    joined
}

pub fn growth(sizes: &[u64]) -> i128 {
    let ends = sizes.first().zip(sizes.last());
    ends.map_or(0, |(&first, &last)| i128::from(last) - i128::from(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn course(values: &[u64]) -> Course {
        CourseRule::from_rise(5).course(values, &Steps::even(values.len()))
    }

    #[test]
    fn a_rise_is_steady_after_warm_up_and_when_it_starts_late() {
        assert_eq!(course(&[10, 20, 30, 40]), Course::Steady);
        assert_eq!(course(&[0, 1000, 1010, 1020, 1030]), Course::Steady);
        assert_eq!(course(&[10, 10, 10, 20, 30]), Course::Steady);
    }

    #[test]
    fn a_rise_that_slows_stops_or_falls_back_is_not() {
        assert_eq!(course(&[10, 50, 90, 130, 131]), Course::Slowing);
        assert_eq!(course(&[10, 20, 30, 30, 30, 30, 31]), Course::Slowing);
        assert_eq!(course(&[20, 6, 15, 24, 33]), Course::Slowing);
        assert_eq!(course(&[10, 100, 101, 102, 103]), Course::Sudden);
        assert_eq!(course(&[10, 12, 13]), Course::Flat);
    }

    #[test]
    fn churn_on_a_rising_floor_is_a_rise_and_on_a_flat_one_is_not() {
        let with_churn = |slope: u64| {
            (0..64)
                .map(|index| 50 + index * slope + index % 4 * 30)
                .collect::<Vec<_>>()
        };
        assert_eq!(course(&with_churn(1)), Course::Steady);
        assert_eq!(course(&with_churn(0)), Course::Flat);
    }
}
