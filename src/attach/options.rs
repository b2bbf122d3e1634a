//! What to take from the process, and when.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueHint;

use super::program::advice_on_maps;
use super::{SampleKind, Target};
use crate::record::seconds;

#[derive(Clone, Default, clap::Args)]
#[command(group = clap::ArgGroup::new("periodic").multiple(true))]
pub struct AttachOptions {
    /// A CPU profile. With --for, this is the default
    #[arg(long)]
    pub profile: bool,
    /// A sampled heap profile: which functions allocated, from now on, what stays live. With --every, which of them hold ever more
    #[arg(long, group = "periodic")]
    pub allocations: bool,
    /// Object statistics, at the start, the middle and the end of --for
    #[arg(long, group = "periodic")]
    pub gc_stats: bool,
    /// Heap snapshots, at the same times. Each stops the process, and needs much memory
    #[arg(long, group = "periodic")]
    pub heap: bool,
    /// Record for this long and then leave, instead of opening the live explorer
    #[arg(long = "for", value_name = "SECONDS", value_parser = seconds)]
    pub duration: Option<Duration>,
    /// With --heap, --allocations or --gc-stats: take one this often
    #[arg(long, value_name = "SECONDS", requires = "periodic", value_parser = seconds)]
    pub every: Option<Duration>,
    /// Take a snapshot even if the process seems to lack the memory, and a profile even if that resets its coverage
    #[arg(long)]
    pub force: bool,
    /// A new or empty folder for the recording [default: v8scope-1, v8scope-2, …]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub output: Option<PathBuf>,
    /// Only taken so that the answer can say what to do instead.
    #[arg(long, hide = true, alias = "twice")]
    pub maps: bool,
}

impl AttachOptions {
    /// Those that the flags name. The ones that stop the process come last.
    pub(super) fn kinds(&self) -> Vec<SampleKind> {
        // Each snapshot comes with an allocation profile.
        let is_series = self.every.is_some();
        let flags = [
            (self.profile, SampleKind::Profile),
            (self.allocations && !is_series, SampleKind::Allocations),
            (
                self.allocations && is_series && !self.heap,
                SampleKind::AllocationStep,
            ),
            (self.gc_stats, SampleKind::ObjectStats),
            (self.heap, SampleKind::Snapshot),
        ];
        let named = flags.into_iter().filter(|&(is_named, _)| is_named);
        named.map(|(_, kind)| kind).collect()
    }

    pub fn refuse_maps(&self, target: &Target) -> Result<()> {
        if self.maps {
            bail!(advice_on_maps(target, None));
        }
        Ok(())
    }
}
