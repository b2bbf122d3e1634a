//! How much of maps, inline caches and deopts a process may log before that distorts its profile.
//!
//! The cost of logging follows the bytes written. An allowance starts with enough for a whole ordinary program, and
//! grows with the time that the process has run. What has ended never starts again, since V8 reuses the addresses of maps.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use crate::input::{LineSplitter, Records};

const MIB: f64 = (1 << 20) as f64;

struct Allowance {
    first_mib: f64,
    mib_per_second: f64,
    most_mib: f64,
}

const DETAILS: Allowance = Allowance {
    first_mib: 6.0,
    mib_per_second: 0.5,
    most_mib: 32.0,
};
const EVENTS: Allowance = Allowance {
    first_mib: 8.0,
    mib_per_second: 1.0,
    most_mib: 64.0,
};
/// A worker describes the maps of its own start-up, on its own thread. A few workers get these on top.
const DETAILS_OF_WORKER_START_MIB: f64 = 12.0;
const MOST_WORKERS_ALLOWED_FOR: usize = 4;
const BLOCK_BYTES: usize = 256 << 10;
/// One look reads no more of a log, so that a fast one cannot keep the monitor from acting on it.
const MOST_BLOCKS_AT_ONCE: usize = 64;

/// The bytes of the records that the budget covers.
#[derive(Clone, Copy, Default)]
pub struct Spending {
    details: u64,
    events: u64,
}

impl Allowance {
    fn bytes_after(&self, age: Duration) -> f64 {
        let mib = self.first_mib + self.mib_per_second * age.as_secs_f64();
        mib.min(self.most_mib) * MIB
    }
}

impl Spending {
    fn count(&mut self, line: &[u8]) {
        let name = line.split(|&byte| byte == b',').next().unwrap_or_default();
        let length = line.len() as u64;
        // V8 writes an empty `map-details` record for each map while details are off.
        if name == b"map-details" && !line.ends_with(b",") {
            self.details += length;
        } else if name.starts_with(b"map") || name.ends_with(b"IC") || name == b"code-deopt" {
            self.events += length;
        }
    }

    /// The records that a process of this age must stop logging.
    pub fn overrun(self, age: Duration, workers: usize) -> Option<Records> {
        let for_workers =
            workers.min(MOST_WORKERS_ALLOWED_FOR) as f64 * DETAILS_OF_WORKER_START_MIB;
        if self.events as f64 > EVENTS.bytes_after(age) {
            Some(Records::Events)
        } else if self.details as f64 > DETAILS.bytes_after(age) + for_workers * MIB {
            Some(Records::Details)
        } else {
            None
        }
    }
}

/// Reads a log as it grows.
pub struct LogMeter {
    log: File,
    splitter: LineSplitter,
}

impl LogMeter {
    pub fn open(path: &Path) -> Option<Self> {
        Some(Self {
            log: File::open(path).ok()?,
            splitter: LineSplitter::default(),
        })
    }

    pub fn add_new_records(&mut self, spending: &mut Spending) {
        let mut block = vec![0; BLOCK_BYTES];
        for _ in 0..MOST_BLOCKS_AT_ONCE {
            let Ok(length @ 1..) = self.log.read(&mut block) else {
                return;
            };
            let counted = self.splitter.feed(&block[..length], |line| {
                spending.count(line.bytes);
                Ok(())
            });
            counted.ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spending_on(line: &str, mib: usize) -> Spending {
        let mut spending = Spending::default();
        let line = line.replace("…", &"x".repeat(1 << 20));
        for _ in 0..mib {
            spending.count(line.as_bytes());
        }
        spending
    }

    #[test]
    fn details_end_first_and_the_allowance_grows_with_time() {
        let overrun =
            |line, mib, seconds| spending_on(line, mib).overrun(Duration::from_secs(seconds), 0);
        assert_eq!(overrun("map-details,1,0x1,…", 5, 0), None);
        assert_eq!(overrun("map-details,1,0x1,…", 7, 0), Some(Records::Details));
        assert_eq!(overrun("map-details,1,0x1,…", 7, 10), None);
        assert_eq!(overrun("LoadIC,…", 9, 0), Some(Records::Events));
        assert_eq!(overrun("map,…", 65, 9999), Some(Records::Events));
    }

    #[test]
    fn ticks_and_sources_are_free() {
        for line in ["tick,…", "script-source,1,…"] {
            assert_eq!(spending_on(line, 20).overrun(Duration::ZERO, 0), None);
        }
    }
}
