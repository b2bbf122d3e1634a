//! The choices that change what a table counts. The explorer and reports differ in their defaults, and in nothing else.

/// A report has each off, as its readers' programs expect, unless its flag is given.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Counting {
    /// Count an inlined function's ticks for itself, and not for its caller
    #[arg(long = "inlined")]
    pub separates_inlined: bool,
    /// Leave out the inline-cache records of code that has no feedback yet
    #[arg(long = "no-cold-code")]
    pub skips_cold_code: bool,
    /// Give each site its worst state, and not its last
    #[arg(long = "worst-state")]
    pub takes_worst_state: bool,
    /// In `source` and `scripts`, your lines also pay for the libraries that they call
    #[arg(long = "with-libraries")]
    pub charges_libraries: bool,
    /// Only the chosen isolate, and of its censuses only the chosen collection's.
    #[arg(skip)]
    pub covers_one_isolate: bool,
    /// Only the pauses of the chosen run.
    #[arg(skip)]
    pub covers_one_run: bool,
}

impl Counting {
    pub const OF_EXPLORER: Self = Self {
        separates_inlined: true,
        skips_cold_code: true,
        takes_worst_state: true,
        charges_libraries: true,
        covers_one_isolate: true,
        covers_one_run: true,
    };
}
