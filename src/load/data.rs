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
    Ticks,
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
    Allocations,
    Dart,
}

impl Data {
    /// Whether it belongs to one file. Statistics are pooled over all the files that are opened together.
    pub const fn is_per_file(self) -> bool {
        !matches!(
            self,
            Self::Anything
                | Self::ObjectStats
                | Self::Pauses
                | Self::Zones
                | Self::RuntimeCalls
                | Self::CounterDump
        )
    }
}
