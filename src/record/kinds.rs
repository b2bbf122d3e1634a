//! What to record.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Result, ensure};

/// What a timer of Node's can wait for.
const TIMER_RANGE: RangeInclusive<Duration> =
    Duration::from_millis(1)..=Duration::from_secs(24 * 24 * 60 * 60);

#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
#[command(group = clap::ArgGroup::new("periodic").multiple(true))]
pub struct Kinds {
    /// Maps, inline caches, deopts and sources. The default is these and --profile, in one run
    #[arg(long)]
    pub maps: bool,
    /// Profiler ticks, with what it takes to charge them to lines. That includes inline caches, unless with --twice
    #[arg(long)]
    pub profile: bool,
    /// Two runs: a profile, and then maps, whose logging would distort it
    #[arg(long)]
    pub twice: bool,
    /// A sampled heap profile: which functions allocated what is still live
    #[arg(long)]
    pub allocations: bool,
    /// Object statistics at each full GC, and at exit
    #[arg(long, group = "periodic")]
    pub gc_stats: bool,
    /// A heap snapshot at each SIGUSR2 to v8scope itself, just before the heap runs out, and at exit unless it has shrunk since two earlier ones
    #[arg(long, group = "periodic")]
    pub heap: bool,
    /// With --heap or --gc-stats: also take one this often
    #[arg(long, value_name = "SECONDS", requires = "periodic", value_parser = seconds)]
    pub every: Option<Duration>,
}

pub fn seconds(text: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(
        TIMER_RANGE.contains(&duration),
        "it must be from 0.001 seconds to 24 days"
    );
    Ok(duration)
}

impl Kinds {
    /// What each run of the program records.
    pub(super) fn runs(self) -> Vec<Self> {
        let profile = Self {
            profile: true,
            ..Self::default()
        };
        if self.twice {
            vec![
                Self {
                    twice: true,
                    ..profile
                },
                Self {
                    maps: true,
                    profile: false,
                    ..self
                },
            ]
        } else if self == Self::default() {
            vec![Self {
                maps: true,
                ..profile
            }]
        } else {
            vec![self]
        }
    }

    /// These are taken by the scripts that the program preloads, in `assets/hook`.
    pub(super) fn takes_samples(self) -> bool {
        self.gc_stats || self.heap || self.allocations
    }
}
