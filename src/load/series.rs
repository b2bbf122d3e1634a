//! Which snapshots are of one process, and their order. Of each series only the newest keeps its graph.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::pairing::Partners;
use super::{Capture, Data, File, Loaded};
use crate::heap::{Heap, Summary};
use crate::input::SampleRecord;

/// Less than this comes and goes in any program.
const LEAST_RELEASED_BYTES: u64 = 256 << 10;
const SHORTEST_SPAN: Duration = Duration::from_secs(2);
const COMPARED_BY_PATHS: &str = "object ids do not match those of the earlier snapshots, so they are from other processes or inspector sessions; they are compared by paths alone, in the order of the files' times";
pub(super) const KEPT_APART: &str = "this is from another process or thread than the other snapshots, and is not compared with them";

/// A snapshot whose graph is gone.
#[derive(Clone)]
pub struct Snapshot {
    file_name: String,
    pub written_at: Option<SystemTime>,
    pub summary: Summary,
}

/// The snapshots of one process.
pub struct Series<'a> {
    pub newest: &'a Arc<File>,
    pub heap: &'a Arc<Heap>,
    /// Oldest first.
    pub earlier: Vec<&'a Snapshot>,
    /// Whether an id means the same object in all of them.
    pub shares_ids: bool,
}

impl<'a> Series<'a> {
    /// For each snapshot, oldest first: the sample that it belongs to, if a recording tells.
    pub fn samples(&self) -> Vec<Option<&'a SampleRecord>> {
        let manifest = self.newest.manifest.as_deref();
        let earlier = self
            .earlier
            .iter()
            .map(|snapshot| manifest?.sample_of(&snapshot.file_name));
        earlier.chain([self.newest.sample()]).collect()
    }

    /// In each snapshot.
    pub fn native_bytes(&self) -> impl Iterator<Item = u64> {
        let earlier = self
            .earlier
            .iter()
            .map(|snapshot| snapshot.summary.native_bytes);
        earlier.chain([self.heap.native_bytes()])
    }

    /// By the files' times, which say nothing if the files were copied one right after the other.
    pub fn span(&self) -> Option<Duration> {
        let span = self
            .newest
            .written_at()?
            .duration_since(self.earlier.first()?.written_at?)
            .ok()?;
        (span >= SHORTEST_SPAN).then_some(span)
    }
}

impl File {
    fn javascript_heap(&self) -> Option<&Arc<Heap>> {
        self.heap.as_ref().filter(|heap| !heap.graph.is_dart)
    }

    pub fn written_at(&self) -> Option<SystemTime> {
        self.written_at
    }

    fn is_known_to_be_of_other_thread_than(&self, other: &Self) -> bool {
        self.thread()
            .zip(other.thread())
            .is_some_and(|(own, other)| own != other)
    }

    /// Object ids mean nothing between two Dart builds.
    pub(super) fn is_of_same_process_as(&self, other: &Self) -> bool {
        let heaps = self.javascript_heap().zip(other.javascript_heap());
        !self.is_known_to_be_of_other_thread_than(other)
            && heaps.is_some_and(|(own, other)| own.seems_same_process_as(other))
    }

    fn is_of_same_program_as(&self, other: &Self) -> bool {
        let heaps = self.javascript_heap().zip(other.javascript_heap());
        !self.is_known_to_be_of_other_thread_than(other)
            && heaps.is_some_and(|(own, other)| {
                own.is_of_worker() == other.is_of_worker() && own.shares_own_code_with(other)
            })
    }

    /// What a program frees as it ends says nothing about whether it grew, if there is a series without that.
    fn has_let_go_since(&self, older: &Self) -> bool {
        let size = |file: &Self| file.heap.as_ref().map_or(0, |heap| heap.reachable_bytes());
        let is_at_exit = self.sample().is_some_and(|sample| sample.is_last);
        is_at_exit
            && self.earlier.is_empty()
            && !older.earlier.is_empty()
            && size(self) + LEAST_RELEASED_BYTES < size(older)
    }

    fn as_snapshot(&self, heap: &Heap) -> Snapshot {
        Snapshot {
            file_name: self.short_name().to_owned(),
            written_at: self.written_at(),
            summary: Summary::of(heap),
        }
    }

    /// Its series, ending in a summary of itself. It gives up its graph.
    fn take_series(&mut self) -> Vec<Arc<Snapshot>> {
        let mut series = std::mem::take(&mut self.earlier);
        if let Some(heap) = self.heap.take() {
            series.push(Arc::new(self.as_snapshot(&heap)));
        }
        series
    }
}

/// Puts the file that was read last in the series of its process, if another is of that too.
pub(super) fn join<'a>(last: &'a mut File, mut others: impl Iterator<Item = &'a mut File>) {
    let Some(other) = others.find(|other| last.is_of_same_process_as(other)) else {
        return;
    };
    let age = |file: &File| {
        (
            file.heap.as_ref().map(|heap| heap.highest_id()),
            file.written_at(),
        )
    };
    let (older, newer) = if age(last) < age(other) {
        (last, other)
    } else {
        (other, last)
    };
    if newer.has_let_go_since(older) {
        newer.is_after_release = true;
        return;
    }
    newer.earlier.extend(older.take_series());
    newer
        .earlier
        .sort_by_cached_key(|snapshot| snapshot.summary.highest_id);
    // The ids of the last step show whether entries die. The one before stands in if that is short.
    for snapshot in newer.earlier.iter_mut().rev().skip(2) {
        Arc::make_mut(snapshot).summary.forget_ids();
    }
}

/// Ids start again with each inspector session, so lone snapshots of one program may still be of one process.
pub(super) fn join_lone_snapshots(files: &mut [File]) {
    let is_lone = |file: &File| file.has(Data::JavaScriptHeap) && file.earlier.is_empty();
    let mut lone: Vec<_> = files.iter_mut().filter(|file| is_lone(file)).collect();
    lone.sort_by_cached_key(|file| file.written_at());
    while let Some(newest) = lone.pop() {
        for older in lone
            .extract_if(.., |older| older.is_of_same_program_as(newest))
            .collect::<Vec<_>>()
        {
            newest.earlier.extend(older.take_series());
        }
        for snapshot in &mut newest.earlier {
            Arc::make_mut(snapshot).summary.forget_ids();
        }
        if !newest.earlier.is_empty() {
            newest.has_own_ids = true;
            newest.warnings.add(COMPARED_BY_PATHS, 1);
        }
    }
}

/// Indices of the snapshots that are compared with nothing, though there are others.
pub(super) fn strangers(capture: &Capture, partners: &Partners) -> Vec<usize> {
    // A recording is expected to hold several processes, and its labels tell them apart.
    let snapshots: Vec<_> = capture
        .files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.has(Data::JavaScriptHeap) && file.label.is_none())
        .collect();
    let is_alone = |&(index, file): &(usize, &Arc<File>)| {
        let has_doubt = partners.doubts.iter().any(|&(doubted, _)| doubted == index);
        file.earlier.is_empty()
            && !has_doubt
            && partners
                .for_data(file, Data::Heap)
                .partner_of(index)
                .is_none()
    };
    if snapshots.len() < 2 {
        return Vec::new();
    }
    snapshots
        .into_iter()
        .filter(is_alone)
        .map(|(index, _)| index)
        .collect()
}

impl Loaded {
    pub fn can_show_growth(&self) -> bool {
        self.capture.has_growth_figures()
            || self
                .series()
                .iter()
                .any(|series| !series.earlier.is_empty())
    }

    /// One for each process, with the baseline's snapshots of that process. The main one comes first.
    pub fn series(&self) -> Vec<Series<'_>> {
        self.capture
            .files_with(Data::JavaScriptHeap)
            .filter(|file| !file.is_after_release)
            .filter_map(|file| self.series_of(file))
            .collect()
    }

    fn series_of<'a>(&'a self, file: &'a Arc<File>) -> Option<Series<'a>> {
        let mut series = Series {
            newest: file,
            heap: file.heap.as_ref()?,
            earlier: file.earlier.iter().map(Arc::as_ref).collect(),
            shares_ids: !file.has_own_ids,
        };
        let Some(mut older) = self.partner(file, Data::JavaScriptHeap) else {
            return Some(series);
        };
        let mut older_heap = older.heap.as_ref()?;
        series.shares_ids &= !older.has_own_ids && file.is_of_same_process_as(older);
        series
            .earlier
            .splice(0..0, older.earlier.iter().map(Arc::as_ref));
        if series.shares_ids && older_heap.highest_id() > series.heap.highest_id() {
            std::mem::swap(&mut series.newest, &mut older);
            std::mem::swap(&mut series.heap, &mut older_heap);
        }
        let snapshot = older.snapshot.get_or_init(|| older.as_snapshot(older_heap));
        series.earlier.insert(older.earlier.len(), snapshot);
        if series.shares_ids {
            series
                .earlier
                .sort_by_cached_key(|snapshot| snapshot.summary.highest_id);
        }
        Some(series)
    }
}
