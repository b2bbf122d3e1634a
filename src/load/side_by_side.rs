//! Reading several small files at once. A large one keeps two cores busy by itself.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::slot::{FileSlot, ReadingTools};
use super::text::Halt;
use crate::input::Source;

/// Of text. It bounds the memory of snapshots, whose graphs are all alive until the batch ends.
const MOST_BYTES_IN_BATCH: u64 = 64 << 20;
/// What gzip and zstd make of a snapshot, at the most.
const COMPRESSION_RATIO: u64 = 16;
const MOST_THREADS: usize = 4;

/// How many of these, from the first on, may be read together. It is at least one.
pub fn batch_length(slots: &[FileSlot]) -> usize {
    let mut bytes = 0;
    let mut length = 0;
    for slot in slots.iter().take_while(|slot| slot.is_unopened()) {
        bytes = likely_bytes(&slot.source).saturating_add(bytes);
        if bytes > MOST_BYTES_IN_BATCH {
            break;
        }
        length += 1;
    }
    length.max(1)
}

/// A pipe has no size, and is read alone.
fn likely_bytes(source: &Source) -> u64 {
    let stored = source.stored_bytes().unwrap_or(u64::MAX);
    let name = source.name();
    if name.ends_with(".gz") || name.ends_with(".zst") {
        return stored.saturating_mul(COMPRESSION_RATIO);
    }
    stored
}

/// Once one file runs out of time, no further one is begun.
pub fn advance(jobs: Vec<(&mut FileSlot, ReadingTools)>, deadline: Option<Instant>) -> Halt {
    let helpers = match jobs.len() {
        0 | 1 => 0,
        count => count.min(cores()).min(MOST_THREADS) - 1,
    };
    let queue = Mutex::new(jobs.into_iter());
    let next_job = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let mut halt = Halt::AtEnd;
        while halt != Halt::OutOfTime
            && let Some((slot, tools)) = next_job()
        {
            halt = halt.max(slot.advance(deadline, &tools));
        }
        halt
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..helpers).map(|_| scope.spawn(work)).collect();
        let own = work();
        let others = threads.into_iter().map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        others.fold(own, Halt::max)
    })
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}
