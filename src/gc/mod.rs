//! What the garbage collector reports: object statistics, pauses and zone memory.

mod assembly;
mod census;
mod census_lines;
mod completeness;
mod fields;
mod groups;
mod pauses;
mod reader;
#[cfg(test)]
pub mod tests;
mod traces;
mod trends;
mod zones;

pub use census::{Census, Collection, Isolate, Liveness, TypeId, TypeStats};
pub use fields::Fields;
pub use groups::{InstanceType, Role};
pub use pauses::Pause;
pub use reader::GcReader;
pub use zones::ZoneHistory;

use crate::base::IdVec;

/// The statistics of all files that were opened together.
#[derive(Default)]
pub struct GcStats {
    pub types: IdVec<TypeId, InstanceType>,
    /// Highest peak first.
    pub isolates: Vec<Isolate>,
    pub pauses: Vec<Pause>,
    /// Highest peak first.
    pub zones: Vec<ZoneHistory>,
}
