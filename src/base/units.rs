//! Numbers as people read them.

use std::time::{Duration, SystemTime};

/// The least amount that one decimal would show as `1024.0`, and that so takes the next unit.
const ROUNDS_TO_1024: f64 = 1023.95;

/// `1,234,567`
pub fn count(value: impl TryInto<i128>) -> String {
    let value = value.try_into().unwrap_or(i128::MAX);
    let digits = value.unsigned_abs().to_string();
    let mut shown = String::from(if value < 0 { "-" } else { "" });
    for (place, digit) in digits.chars().enumerate() {
        let starts_group = place > 0 && (digits.len() - place) % 3 == 0;
        if starts_group {
            shown.push(',');
        }
        shown.push(digit);
    }
    shown
}

/// `1 site`, `3 sites`, `2 classes`
pub fn plural(value: impl TryInto<i128>, noun: &str) -> String {
    let number = count(value);
    if number == "1" {
        format!("1 {noun}")
    } else if noun.ends_with('s') {
        format!("{number} {noun}es")
    } else {
        format!("{number} {noun}s")
    }
}

/// `48 B`, `1.5 KiB`, `12.3 MiB`
pub fn bytes(value: impl TryInto<i128>) -> String {
    let value = value.try_into().unwrap_or(i128::MAX);
    let mut scaled = value as f64;
    let mut unit = None;
    for larger in ["KiB", "MiB", "GiB", "TiB"] {
        if scaled.abs() >= ROUNDS_TO_1024 {
            scaled /= 1024.0;
            unit = Some(larger);
        }
    }
    match unit {
        Some(unit) => format!("{scaled:.1} {unit}"),
        None => format!("{value} B"),
    }
}

pub fn signed_bytes(change: i128) -> String {
    if change > 0 {
        format!("+{}", bytes(change))
    } else {
        bytes(change)
    }
}

/// A stretch of a program's life, where `micros` is for what it spends: `4.2 s`, `10 min`, `3.5 h`
pub fn span(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 10.0 => format!("{seconds:.1} s"),
        seconds if seconds < 120.0 => format!("{seconds:.0} s"),
        seconds if seconds < 7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

/// `250 µs`, `4.10 ms`, `380.0 ms`, `12.34 s`
pub fn micros(value: f64) -> String {
    match value.abs() {
        size if size < 10.0 && value.fract() != 0.0 => format!("{value:.2} µs"),
        size if size < 1e3 => format!("{value:.0} µs"),
        size if size < 1e4 => format!("{:.2} ms", value / 1e3),
        size if size < 1e7 => format!("{:.1} ms", value / 1e3),
        _ => format!("{:.2} s", value / 1e6),
    }
}

/// `4.1 ms`, `260 ms`, `8.4 s`, for a sentence.
pub fn brief_micros(value: f64) -> String {
    match value.abs() {
        size if size < 1e3 => micros(value),
        size if size < 1e4 => format!("{:.1} ms", value / 1e3),
        size if size < 999.5e3 => format!("{:.0} ms", value / 1e3),
        _ => format!("{:.1} s", value / 1e6),
    }
}

/// A moment on an isolate's clock, in the unit that `--range` takes.
pub fn moment(time_us: u64) -> String {
    format!("{:.1} ms", time_us as f64 / 1e3)
}

/// `12.5%` for 0.125
pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// Since 1970.
pub fn now_ms() -> Option<u64> {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().ok()?;
    Some(since_1970.as_millis() as u64)
}

/// `part / whole`, unless the whole is nothing.
pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Milliseconds as printed, in whole microseconds. Rounds, because 0.29 × 1000 is just under 290.
pub fn millis_to_micros(millis: f64) -> u64 {
    (millis * 1e3).round() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_the_unit_that_suits_their_size() {
        assert_eq!(count(999), "999");
        assert_eq!(count(-1_234_567), "-1,234,567");
        assert_eq!(bytes(1023), "1023 B");
        assert_eq!(bytes(1536), "1.5 KiB");
        assert_eq!(bytes(-1_048_570), "-1.0 MiB");
        assert_eq!(micros(0.25), "0.25 µs");
        assert_eq!(micros(4100.0), "4.10 ms");
        assert_eq!(micros(12_340_000.0), "12.34 s");
        assert_eq!(millis_to_micros(0.29), 290);
    }
}
