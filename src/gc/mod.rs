//! What the garbage collector reports: object statistics, pauses and zone memory.

mod assembly;
mod census;
mod census_lines;
mod completeness;
mod crashes;
mod fields;
mod groups;
mod node_report;
mod pause_totals;
mod pauses;
mod reader;

mod runs;
#[cfg(test)]
pub mod tests;
mod traced_pauses;
mod traces;
mod trends;
mod type_sets;
mod type_tree;
mod wrapped;
mod zones;

pub use census::{Census, Collection, CollectionId, Isolate, Liveness, TypeId, TypeStats};
pub use crashes::Crash;
pub use fields::FieldSizes;
pub use groups::{InstanceType, Role, TypeGroup};
pub use node_report::NodeReport;
#[cfg(test)]
pub use node_report::tests::sample_file as report_sample;
pub use pause_totals::PausesOfKind;
pub use pauses::Pause;
pub use reader::GcReader;

pub use runs::Run;

pub use type_sets::{History, TypeSet, TypeSums};
pub use type_tree::TypeNode;
pub use zones::ZoneHistory;

use crate::base::IdVec;

/// The statistics of all files that were opened together.
#[derive(Default)]
pub struct GcStats {
    pub types: IdVec<TypeId, InstanceType>,
    /// Highest peak first.
    pub isolates: Vec<Isolate>,
    pub pauses: Vec<Pause>,
    /// Longest paused first.
    pub runs: Vec<Run>,
    pub crashes: Vec<Crash>,
    /// Highest peak first.
    pub zones: Vec<ZoneHistory>,
    histories: type_sets::KnownHistories,
}
