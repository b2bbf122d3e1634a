//! A stretch of time on one clock.

use super::units;

/// Microseconds, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeRange {
    pub start: u64,
    pub end: u64,
}

impl TimeRange {
    pub fn contains(self, time: u64) -> bool {
        (self.start..=self.end).contains(&time)
    }
}

const FORM: &str = "expected START,END in milliseconds, such as 10,25.5 or auto,100";

fn parse_bound(text: &str, when_open: u64) -> Result<u64, &'static str> {
    if text.trim() == "auto" {
        return Ok(when_open);
    }
    match text.trim().parse::<f64>() {
        Ok(millis) if millis >= 0.0 => Ok(units::millis_to_micros(millis)),
        _ => Err(FORM),
    }
}

impl std::str::FromStr for TimeRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (start, end) = text.split_once(',').ok_or(FORM)?;
        let range = Self {
            start: parse_bound(start, 0)?,
            end: parse_bound(end, u64::MAX)?,
        };
        if range.start > range.end {
            return Err("the start is after the end");
        }
        Ok(range)
    }
}

impl std::fmt::Display for TimeRange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.end {
            u64::MAX => write!(formatter, "from {}", units::moment(self.start)),
            end => write!(
                formatter,
                "{:.1}-{}",
                self.start as f64 / 1e3,
                units::moment(end)
            ),
        }
    }
}
