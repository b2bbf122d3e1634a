//! Containers and text helpers that every layer uses. Nothing here knows about V8.

mod buckets;
mod cancel;
mod change;
pub mod digits;
mod grouping;
mod ids;
mod owned;
mod patterns;
mod pipeline;
pub mod private;
mod recycling;
mod strings;
pub mod text;
mod time_range;
pub mod units;
mod wake_signal;

use std::hash::{BuildHasher, Hash};

pub use buckets::Buckets;
pub use cancel::Cancellation;
pub use change::Change;
pub use grouping::{
    count_in_order, distinct, fold_in_order, group_in_order, highs, sum_in_order, tally,
};
pub use hashbrown::{HashMap, HashSet};
pub(crate) use ids::define_id;
pub use ids::{Id, IdVec, Interner};
pub use owned::Owned;
pub use patterns::Patterns;
pub use pipeline::{Consumer, Pipeline};
pub use recycling::{BufferReceiver, BufferSender, recycling_channel};
pub use strings::{StringList, Strings, Sym};
pub use time_range::TimeRange;
pub use wake_signal::WakeSignal;

/// A hash that is the same in every run.
pub fn stable_hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
