//! The samples that `record` and `attach` took of each thread, with the files that are open of them.

use std::sync::Arc;

use super::{Capture, Data, File};
use crate::base::group_in_order;
use crate::gc::Isolate;
use crate::input::{DeathAtLimit, Manifest, OutputKind, SampleRecord};

pub struct SampledThread<'a> {
    pub pid: u32,
    pub thread: usize,
    /// Its newest file, or else one of its process.
    pub file: &'a Arc<File>,
    /// In order of time. Never empty.
    pub samples: Vec<&'a SampleRecord>,
    /// The samples that have an allocation profile, with that.
    pub profiles: Vec<(&'a SampleRecord, &'a Arc<File>)>,
}

impl Capture {
    /// A thread counts if two of its samples have their files open, or need none.
    pub fn sampled_threads(&self) -> Vec<SampledThread<'_>> {
        let mut threads = Vec::new();
        for manifest in self.recordings.iter().map(|recording| &recording.manifest) {
            let by_thread = manifest
                .samples
                .iter()
                .map(|sample| ((sample.pid, sample.thread), sample));
            for (_, samples) in group_in_order(by_thread) {
                threads.extend(self.sampled_thread(manifest, samples));
            }
        }
        threads
    }

    fn sampled_thread<'a>(
        &'a self,
        manifest: &Arc<Manifest>,
        samples: Vec<&'a SampleRecord>,
    ) -> Option<SampledThread<'a>> {
        let &SampleRecord { pid, thread, .. } = samples[0];
        let of_process: Vec<_> = self.files_of_process(manifest, pid).collect();
        let files_of = |sample: &'a SampleRecord| {
            let is_own = move |file: &&Arc<File>| {
                sample
                    .files
                    .iter()
                    .any(|name| file.short_name().starts_with(name))
            };
            of_process.iter().copied().filter(is_own)
        };
        let is_open = |sample: &&&'a SampleRecord| {
            sample.files.is_empty() || files_of(sample).next().is_some()
        };
        samples.iter().filter(is_open).nth(1)?;
        let profile_of = |&sample: &&'a SampleRecord| {
            let profile =
                files_of(sample).find(|file| file.has(Data::Allocations) && file.heap.is_none())?;
            Some((sample, profile))
        };
        let newest = samples
            .iter()
            .rev()
            .find_map(|sample| files_of(sample).next());
        Some(SampledThread {
            pid,
            thread,
            file: newest.or(of_process.first().copied())?,
            profiles: samples.iter().filter_map(profile_of).collect(),
            samples,
        })
    }

    fn files_of_process<'a>(
        &'a self,
        manifest: &Arc<Manifest>,
        pid: u32,
    ) -> impl Iterator<Item = &'a Arc<File>> {
        self.ranked_files().filter(move |file| {
            let is_of_recording = file
                .manifest
                .as_ref()
                .is_some_and(|own| Arc::ptr_eq(own, manifest));
            is_of_recording && file.pid() == Some(pid)
        })
    }

    /// Each with a file of its process, or else the first.
    pub fn deaths(&self) -> Vec<(DeathAtLimit, &Arc<File>)> {
        let mut deaths = Vec::new();
        for manifest in self.recordings.iter().map(|recording| &recording.manifest) {
            for &death in &manifest.deaths {
                let own = self.files_of_process(manifest, death.pid).next();
                deaths.push((death, own.unwrap_or(&self.files[0])));
            }
        }
        deaths
    }

    /// A worker's collections are on another clock than its samples, so only a process's main isolate has one.
    pub fn pid_of_main_isolate(&self, isolate: &Isolate) -> Option<u32> {
        let address = isolate.name.split('#').next()?;
        let is_first = |file: &&Arc<File>| {
            file.isolate_addresses
                .first()
                .is_some_and(|first| first == address)
        };
        self.files.iter().find(is_first)?.pid()
    }
}

impl File {
    fn pid(&self) -> Option<u32> {
        Some(self.provenance()?.pid)
    }

    pub(super) fn sample(&self) -> Option<&SampleRecord> {
        self.manifest.as_ref()?.sample_of(self.short_name())
    }

    /// Whether it is an allocation profile that was only taken to give a snapshot its stacks.
    pub fn is_beside_snapshot(&self) -> bool {
        self.has(Data::Allocations) && self.sample().is_some_and(SampleRecord::has_snapshot)
    }

    /// Node names this snapshot itself, so it alone has no number of ours.
    pub fn is_from_heap_limit(&self) -> bool {
        let (Some(manifest), Some(provenance)) = (&self.manifest, self.provenance()) else {
            return false;
        };
        provenance.kind == OutputKind::Snapshot
            && provenance.number.is_none()
            && manifest.processes.contains_key(&provenance.pid)
    }
}
