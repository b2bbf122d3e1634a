//! What to record, and within which limits.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueHint;
use serde::{Deserialize, Serialize};

/// What a timer of Node's can wait for.
const TIMER_RANGE: RangeInclusive<Duration> =
    Duration::from_millis(1)..=Duration::from_secs(24 * 24 * 60 * 60);
/// Holds about two hours of a busy thread's ticks.
const DEFAULT_MAX_MIB: u64 = 1024;
/// One snapshot can take a gigabyte, and growth shows from the third on.
const DEFAULT_MAX_MIB_WITH_SNAPSHOTS: u64 = 8192;

#[derive(clap::Args)]
pub struct RecordOptions {
    #[command(flatten)]
    pub kinds: Kinds,
    /// Run the command this many times, so that --baseline can tell a change from chance
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true, conflicts_with = "twice", value_parser = clap::value_parser!(u16).range(1..=100))]
    pub repeat: u16,
    /// End the recording at this size, while the program goes on [default: 1024, or 8192 with --heap]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..))]
    max_size: Option<u64>,
    /// Take a snapshot even if the process seems to lack the memory
    #[arg(long)]
    pub force: bool,
    /// A new or empty folder for the recording [default: v8scope-1, v8scope-2, …]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
#[command(group = clap::ArgGroup::new("periodic").multiple(true))]
pub struct Kinds {
    /// Every map, inline cache and deopt, which can slow a program tenfold. With no flag, a profile and as much of these as a budget allows
    #[arg(long)]
    pub maps: bool,
    /// Profiler ticks, with the inline caches and sources that it takes to charge them to lines
    #[arg(long)]
    pub profile: bool,
    /// Two runs: ticks alone, and then --maps
    #[arg(long)]
    pub twice: bool,
    /// A sampled heap profile: which functions allocated what is still live, and which make garbage. With --every, which of them hold ever more
    #[arg(long, group = "periodic")]
    pub allocations: bool,
    /// Object statistics at each full GC, and at exit
    #[arg(long, group = "periodic")]
    pub gc_stats: bool,
    /// Heap snapshots, with allocation stacks: at each SIGUSR2 to v8scope itself, just before the heap runs out, and at exit
    #[arg(long, group = "periodic")]
    pub heap: bool,
    /// With --heap, --allocations or --gc-stats: also take one this often
    #[arg(long, value_name = "SECONDS", requires = "periodic", value_parser = seconds)]
    pub every: Option<Duration>,
}

/// What one run of the command records. The launcher and the hook read it too.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecordedRun {
    pub profile: bool,
    pub inline_caches: bool,
    /// With deopts.
    pub maps: bool,
    /// Maps and inline caches end once they have cost too much.
    pub is_budgeted: bool,
    pub allocations: bool,
    pub gc_stats: bool,
    pub heap: bool,
    /// Each sample has an allocation profile, and workers take samples too.
    pub samples_stacks: bool,
    /// 0 for no periodic samples.
    pub every_ms: u64,
}

pub fn seconds(text: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(
        TIMER_RANGE.contains(&duration),
        "it must be from 0.001 seconds to 24 days"
    );
    Ok(duration)
}

impl RecordOptions {
    pub(super) fn max_bytes(&self) -> u64 {
        let default = if self.kinds.heap {
            DEFAULT_MAX_MIB_WITH_SNAPSHOTS
        } else {
            DEFAULT_MAX_MIB
        };
        self.max_size.unwrap_or(default).saturating_mul(1 << 20)
    }
}

impl Kinds {
    pub(super) fn runs(self) -> Vec<RecordedRun> {
        let is_default = self == Self::default();
        let maps = self.maps || self.twice || is_default;
        let profile = (self.profile || is_default) && !self.twice;
        let run = RecordedRun {
            profile,
            inline_caches: maps || profile,
            maps,
            is_budgeted: profile && !self.maps,
            allocations: self.allocations,
            gc_stats: self.gc_stats,
            heap: self.heap,
            samples_stacks: self.heap || self.allocations && self.every.is_some(),
            every_ms: self.every.unwrap_or_default().as_millis() as u64,
        };
        let ticks_alone = RecordedRun {
            profile: true,
            ..RecordedRun::default()
        };
        if self.twice {
            vec![ticks_alone, run]
        } else {
            vec![run]
        }
    }
}

impl RecordedRun {
    pub fn writes_log(self) -> bool {
        self.profile || self.maps
    }

    /// A series of profiles takes the place of this one.
    pub fn has_one_allocation_profile(self) -> bool {
        self.allocations && self.every_ms == 0
    }

    /// These are taken by the hook.
    pub fn takes_samples(self) -> bool {
        self.gc_stats || self.heap || self.allocations
    }
}
