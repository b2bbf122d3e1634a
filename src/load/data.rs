//! The kinds of data that files hold.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Data {
    /// Whatever was opened.
    Anything,
    /// Maps, inline caches or deopts.
    Events,
    Maps,
    Sites,
    Deopts,
    /// The samples of a CPU profile, whichever file they are from.
    Ticks,
    /// Those of a log, which have their addresses.
    LoggedTicks,
    /// Ticks or allocations by call stack.
    Stacks,
    Timers,
    Scripts,
    ObjectStats,
    Pauses,
    Zones,
    RuntimeCalls,
    CounterDump,
    /// A heap snapshot or a Dart size profile.
    Heap,
    JavaScriptHeap,
    /// An allocation timeline or a sampled heap profile.
    Allocations,
    Dart,
    /// Anything that can show growth: snapshots, GC pauses, object statistics, a series of samples or a crash report.
    Memory,
}

impl Data {
    /// Whether it belongs to one file. Statistics are pooled over all the files that are opened together.
    pub const fn is_per_file(self) -> bool {
        !matches!(
            self,
            Self::Anything
                | Self::Memory
                | Self::ObjectStats
                | Self::Pauses
                | Self::Zones
                | Self::RuntimeCalls
                | Self::CounterDump
        )
    }
}
