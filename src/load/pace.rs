//! When to show input that is still being read.
//!
//! Showing it means copying and analysing all that has been read, so each time costs more. The next time therefore
//! waits until the last has been paid for, by a share of the reading since and a far smaller one of the waiting.
//!
//! That alone could hold back the end of a large input for long. So it is also shown when it has been quiet for a
//! while, and that while doubles each time, so that a writer with regular pauses cannot use this again and again.

use std::time::{Duration, Instant};

/// Most loads are over before this, and nobody reads faster.
const LEAST_INTERVAL: Duration = Duration::from_millis(300);
const SHARE_OF_READING: f64 = 0.125;
const SHARE_OF_WAITING: f64 = 0.01;
const FIRST_QUIET_TIME: Duration = Duration::from_millis(500);
const LONGEST_QUIET_TIME: Duration = Duration::from_secs(3600);

pub struct Pace {
    last_shown: Instant,
    /// What the last showing cost, less the share of the reading since.
    debt: Duration,
    last_input: Instant,
    quiet_time: Duration,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self {
            last_shown: now,
            debt: Duration::ZERO,
            last_input: now,
            quiet_time: FIRST_QUIET_TIME,
        }
    }

    pub fn note_reading(&mut self, start: Instant, end: Instant) {
        self.debt = self
            .debt
            .saturating_sub((end - start).mul_f64(SHARE_OF_READING));
        self.last_input = end;
    }

    pub fn note_showing(&mut self, start: Instant, end: Instant) {
        if start < self.paid_for() {
            self.quiet_time = LONGEST_QUIET_TIME.min(self.quiet_time * 2);
        }
        self.last_shown = end;
        self.debt = end - start;
    }

    /// When to show what is new, unless more input comes first.
    pub fn next_showing(&self) -> Instant {
        self.paid_for().min(self.last_input + self.quiet_time)
    }

    fn paid_for(&self) -> Instant {
        self.last_shown + self.debt.div_f64(SHARE_OF_WAITING).max(LEAST_INTERVAL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times in ms at which an input is shown that comes in bursts. Showing costs as much as all reading so far.
    fn showings(bursts: u64, reading_ms: u64, pause_ms: u64) -> Vec<u64> {
        let origin = Instant::now();
        let at = |ms| origin + Duration::from_millis(ms);
        let mut pace = Pace::new(origin);
        let mut shown = Vec::new();
        let mut now = 0;
        for burst in 1..=bursts {
            pace.note_reading(at(now), at(now + reading_ms));
            now += reading_ms;
            let next_burst = now + pause_ms;
            if pace.next_showing() <= at(next_burst) {
                now = now.max((pace.next_showing() - origin).as_millis() as u64);
                shown.push(now);
                pace.note_showing(at(now), at(now + burst * reading_ms));
                now += burst * reading_ms;
            }
            now = now.max(next_burst);
        }
        shown
    }

    #[test]
    fn a_long_read_is_shown_ever_more_seldom() {
        assert_eq!(showings(100, 100, 0), [300, 2900]);
    }

    #[test]
    fn a_trickle_is_shown_as_it_comes() {
        assert_eq!(showings(4, 1, 1000), [300, 1002, 2003, 3004]);
    }

    #[test]
    fn regular_pauses_soon_stop_counting_as_the_end() {
        assert_eq!(showings(20, 100, 900).len(), 3);
    }
}
