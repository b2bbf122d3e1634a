//! Which process and thread a file is of, and its place among their samples.

use super::{Data, File};
use crate::input::{OutputKind, Provenance};

impl File {
    pub(super) fn provenance(&self) -> Option<Provenance> {
        match &self.manifest {
            Some(manifest) => manifest.provenance_of(self.short_name()),
            None => Provenance::in_any_name(self.short_name()),
        }
    }

    /// The pid, and the thread, which is 0 for the main one.
    pub fn thread(&self) -> Option<(u32, usize)> {
        let provenance = self.provenance()?;
        Some((provenance.pid, provenance.thread?))
    }

    pub(super) fn worker_number(&self) -> Option<usize> {
        self.provenance()?.thread.filter(|&thread| thread > 0)
    }

    /// `attach` can take several profiles of a process, one after the other.
    pub(super) fn number_of_profile(&self) -> Option<usize> {
        if self.profile.is_none() || self.heap.is_some() {
            return None;
        }
        self.provenance()?.number
    }

    /// As `record` or `attach` counted it.
    pub fn number_of_snapshot(&self) -> Option<usize> {
        let provenance = self.provenance()?;
        if provenance.kind != OutputKind::Snapshot {
            return None;
        }
        provenance.number
    }

    /// Whether it is a CPU profile that began when the program was running already.
    pub fn is_late_profile(&self) -> bool {
        self.has(Data::Ticks) && self.number_of_profile().is_some()
    }
}
