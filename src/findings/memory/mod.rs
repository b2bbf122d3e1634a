//! What grows, under the name that its author would search for.
//!
//! The measured growth of each thread is divided among holders, or among functions where there is no snapshot. What
//! is left, the memory outside the heap and the descriptors are judged by the same rule, which is in `course`.

mod account;
mod additions;
mod calls;
mod collector;
mod course;
mod detours;
mod functions;
mod history;
mod holders;
mod idiom;
mod inlined;
mod keepers;
mod keyed;
mod leaders;
mod leak;
mod lines;
mod measured;
mod naming;
mod objects;
mod out_of_memory;
mod process;
mod renames;
mod report;
mod snapshots;
mod sources;
mod stacks;
#[cfg(test)]
mod tests;
mod tracer;
mod unexplained;
mod users_lines;
mod verdict;
mod workload;

pub use self::account::{GrowthAccount, GrowthTotals, Unexamined};
pub use self::collector::FEWEST_COLLECTIONS;
pub use self::idiom::LeakKind;
pub use self::keepers::Keeper;
pub use self::leak::{
    DescriptorGrowth, FloorTrend, Leak, LeakEvidence, OutsideGrowth, Retention, TypeTrend,
};
pub use self::objects::HeldObjects;
pub(super) use self::report::MemoryReport;
pub use self::verdict::Verdict;
