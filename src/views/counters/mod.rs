//! The Counters screen: V8's own time, its counters, its pauses and its scratch memory.

mod dump;
mod engine;
mod pauses;
mod runtime_calls;
mod zones;

pub use self::pauses::{GC_PAUSES, pause_kinds, run_caption};
pub use self::runtime_calls::{RUNTIME_CALLS, explanation as explain_counter};
use super::Screen;
use super::glossary::Glossary;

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
)
.with_words(WORDS);

const WORDS: Glossary = &[
    (
        "counter",
        "one of V8's own functions or phases. Its time leaves out those that it calls, and covers all threads",
    ),
    ("Old, New", "in the baseline; in this run"),
    (
        "Δ",
        "the change. Its bar goes left for less, and right for more",
    ),
    ("scavenge", "a quick collection of young objects"),
    ("mark-compact", "a full collection"),
    ("zone", "scratch memory of the parser or a compiler"),
];
