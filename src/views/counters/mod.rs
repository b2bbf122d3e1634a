//! The Counters screen: V8's own time, its counters, its pauses and its scratch memory.

mod dump;
mod engine;
mod pauses;
mod runtime_calls;
mod zones;

pub use self::pauses::{GC_PAUSES, pause_kinds, run_caption};
pub use self::runtime_calls::RUNTIME_CALLS;
use super::Screen;

pub static SCREEN: Screen = Screen::new(
    "Counters",
    &[
        &RUNTIME_CALLS,
        &engine::ENGINE,
        &dump::COUNTERS,
        &GC_PAUSES,
        &pauses::GC_PAUSE_KINDS,
        &zones::ZONES,
    ],
);
