//! Which log, snapshot and object statistics are of one isolate.

use std::sync::Arc;

use super::joined_maps::JoinedMaps;
use super::{Capture, Data, File};
use crate::gc::{Isolate, Liveness};

impl Capture {
    /// The log's maps in the newest snapshot of its thread.
    pub fn joined_maps_of_log(&self, log: &File) -> Option<&Arc<JoinedMaps>> {
        let join = || {
            let mut snapshots = self.files_with(Data::JavaScriptHeap);
            let snapshot = snapshots.find(|snapshot| are_of_one_thread(log, snapshot))?;
            Some(Arc::new(JoinedMaps::new(
                log.log.as_ref()?,
                snapshot.heap.as_ref()?,
            )))
        };
        self.joined_maps[self.index_of(log)?]
            .get_or_init(join)
            .as_ref()
    }

    /// The same join, found from the snapshot.
    pub fn joined_maps_of_snapshot(&self, snapshot: &File) -> Option<&Arc<JoinedMaps>> {
        let heap = snapshot.heap.as_ref()?;
        let log = self
            .files_with(Data::Maps)
            .find(|log| are_of_one_thread(log, snapshot))?;
        self.joined_maps_of_log(log)
            .filter(|joined| Arc::ptr_eq(&joined.heap, heap))
    }

    /// V8 names a log after its isolate's address.
    pub fn log_of_isolate(&self, isolate: &Isolate) -> Option<&Arc<File>> {
        let start = format!("isolate-{}-", isolate.name);
        self.files
            .iter()
            .find(|file| file.log.is_some() && file.short_name().starts_with(&start))
    }

    /// Statistics do not name their thread. Of the process's snapshots, that is taken whose number of objects is nearest
    /// to the collection's.
    pub fn snapshot_of_isolate(&self, isolate: &Isolate, collection: usize) -> Option<&Arc<File>> {
        let address = isolate.name.split('#').next()?;
        let statistics = self
            .files
            .iter()
            .find(|file| file.isolate_addresses.iter().any(|own| own == address))?;
        let census = isolate
            .collections
            .get(..=collection)?
            .iter()
            .rev()
            .find_map(|collection| collection.census(Liveness::Live))?;
        let objects = census.listed_sums().count;
        let log = self.log_of_isolate(isolate);
        let snapshots = self
            .files_with(Data::JavaScriptHeap)
            .filter(|snapshot| match log {
                Some(log) => are_of_one_thread(log, snapshot),
                None => pids(statistics, snapshot).is_none_or(|(pid, other)| pid == other),
            });
        snapshots.min_by_key(|snapshot| {
            let nodes = snapshot
                .heap
                .as_ref()
                .map_or(0, |heap| heap.graph.node_count());
            objects.abs_diff(nodes as u64)
        })
    }
}

fn pids(file: &File, other: &File) -> Option<(u32, u32)> {
    Some((file.provenance()?.pid, other.provenance()?.pid))
}

/// Where the files do not say which process wrote them, a script of the user's in both must do.
fn are_of_one_thread(log: &File, snapshot: &File) -> bool {
    let shares_own_script = || {
        let mut own = snapshot.all_scripts().filter(|script| script.is_own_file());
        own.any(|script| {
            log.all_scripts()
                .any(|logged| logged.path() == script.path())
        })
    };
    let is_same_process =
        pids(log, snapshot).map_or_else(shares_own_script, |(pid, other)| pid == other);
    let is_same_thread = match (log.worker_number(), snapshot.worker_number()) {
        (Some(worker), Some(other)) => worker == other,
        _ => log.is_worker() == snapshot.is_worker(),
    };
    is_same_process && is_same_thread
}
