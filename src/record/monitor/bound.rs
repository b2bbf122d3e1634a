//! How large a recording may grow: up to `--max-size`, and never so far that its disk is full.

use crate::input::{CutCause, Records};

/// Left free for the program and everybody else. A disk with less than twice this keeps half of what it had.
const RESERVE_BYTES: u64 = 1 << 30;
/// Logging ends this far below the limit, which leaves room for what is on its way and for the copies of sources.
const MARGIN_DIVISOR: u64 = 8;

pub struct Bound {
    max_bytes: u64,
    reserve: u64,
}

/// The size that a recording must stay below for now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SizeLimit {
    pub bytes: u64,
    pub cause: CutCause,
}

impl Bound {
    /// `free` is what the disk has at the start, if that is known.
    pub fn new(max_bytes: u64, free: Option<u64>) -> Self {
        Self {
            max_bytes,
            reserve: free.map_or(0, disk_reserve),
        }
    }

    pub fn limit(&self, used: u64, free: Option<u64>) -> SizeLimit {
        let on_disk = free.map_or(u64::MAX, |free| (used + free).saturating_sub(self.reserve));
        let (bytes, cause) = if on_disk < self.max_bytes {
            (on_disk, CutCause::Disk)
        } else {
            (self.max_bytes, CutCause::Size)
        };
        SizeLimit {
            bytes: bytes - bytes / MARGIN_DIVISOR,
            cause,
        }
    }
}

/// What a recording leaves free of a disk that has this much at its start.
pub fn disk_reserve(free: u64) -> u64 {
    RESERVE_BYTES.min(free / 2)
}

impl SizeLimit {
    /// The records that must end at this size. A budgeted run keeps the second half for its ticks.
    pub fn overrun(self, used: u64, is_budgeted: bool) -> Option<Records> {
        if used >= self.bytes {
            Some(Records::All)
        } else if is_budgeted && used >= self.bytes / 2 {
            Some(Records::Events)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_end_at_half_of_the_limit_and_ticks_before_the_whole() {
        let limit = Bound::new(800, None).limit(0, None);
        assert_eq!(limit.overrun(349, true), None);
        assert_eq!(limit.overrun(350, true), Some(Records::Events));
        assert_eq!(limit.overrun(699, false), None);
        assert_eq!(limit.overrun(700, false), Some(Records::All));
    }

    #[test]
    fn a_small_disk_keeps_half_of_its_room_whoever_fills_it() {
        let bound = Bound::new(1 << 30, Some(1600));
        let limit = |bytes| SizeLimit {
            bytes,
            cause: CutCause::Disk,
        };
        assert_eq!(bound.limit(100, Some(1500)), limit(700));
        assert_eq!(bound.limit(100, Some(700)), limit(0));
    }
}
