//! Handing the payloads of a trace to their readers.

use std::io::BufRead;

use anyhow::Result;

use super::File;
use super::reading::PooledReaders;
use crate::base::{HashMap, group_in_order};
use crate::gc::Liveness;
use crate::input::trace::{
    CarriedScripts, GcEvent, Payload, TraceMetadata, read_json, read_perfetto,
};
use crate::input::{Check, Disk, Extent, Store, Warnings};
use crate::profile::{Profile, ProfileReader, ThreadEvents};
use crate::source::without_file_scheme;

const NOTHING_OF_V8: &str = "this trace has no CPU profile and no statistics of V8; record in the Performance panel of DevTools, or with the category disabled-by-default-v8.cpu_profiler";

pub struct TraceReader<'a> {
    statistics: &'a mut PooledReaders,
    disk: &'a Disk,
    /// Threads flush their events in any order, so object statistics and profiles are put aside until all can be sorted by time.
    censuses: Vec<SpooledCensus>,
    profile_events: Vec<SpooledProfileEvent>,
    gc_events: Vec<GcEvent>,
    /// By process and thread.
    page_events: HashMap<(i64, i64), ThreadEvents>,
    scripts: CarriedScripts,
    spool: Store,
    /// About the payloads, as opposed to the container.
    warnings: Warnings,
}

struct SpooledCensus {
    timestamp: f64,
    liveness: Liveness,
    json: Result<Extent>,
}

struct SpooledProfileEvent {
    /// Its process and id.
    profile: (i64, String),
    /// Only a profile's first event is of the thread that it samples.
    thread: i64,
    timestamp: f64,
    json: Result<Extent>,
}

impl SpooledProfileEvent {
    fn sampled_thread(&self) -> (i64, i64) {
        (self.profile.0, self.thread)
    }
}

/// Of two profilers that sample one thread at the same time, the one that started first counts.
fn one_at_a_time(mut profiles: Vec<Vec<SpooledProfileEvent>>) -> Vec<Vec<SpooledProfileEvent>> {
    let mut sampled_until = HashMap::new();
    profiles.retain(|events| {
        let until = sampled_until
            .entry(events[0].sampled_thread())
            .or_insert(f64::MIN);
        let [start, end] = [0, events.len() - 1].map(|index| events[index].timestamp);
        let is_mostly_new = start.midpoint(end) >= *until;
        if is_mostly_new {
            *until = end;
        }
        is_mostly_new
    });
    profiles
}

impl<'a> TraceReader<'a> {
    pub fn new(statistics: &'a mut PooledReaders, disk: &'a Disk) -> Self {
        Self {
            statistics,
            disk,
            censuses: Vec::new(),
            profile_events: Vec::new(),
            gc_events: Vec::new(),
            page_events: HashMap::new(),
            scripts: CarriedScripts::default(),
            spool: Store::default(),
            warnings: Warnings::default(),
        }
    }

    pub fn with_metadata(mut self, metadata: TraceMetadata) -> Self {
        self.scripts.metadata = metadata;
        self
    }

    pub fn read_json(mut self, file: &mut File, reader: &mut impl BufRead) -> Result<()> {
        read_json(reader, &mut file.warnings, |payload| self.take(payload))?;
        self.finish(file)
    }

    pub fn read_perfetto(mut self, file: &mut File, reader: &mut impl BufRead) -> Result<()> {
        read_perfetto(reader, &mut file.warnings, |payload| self.take(payload))?;
        self.finish(file)
    }

    fn take(&mut self, payload: Payload) {
        match payload {
            Payload::ObjectStats {
                timestamp,
                live,
                dead,
            } => {
                self.put_aside(timestamp, Liveness::Live, live);
                self.put_aside(timestamp, Liveness::Dead, dead);
            }
            Payload::Profile {
                process,
                thread,
                id,
                timestamp,
                data,
            } => {
                let json = self.spool.keep(0, data.as_bytes(), Check::Whole);
                self.profile_events.push(SpooledProfileEvent {
                    profile: (process, id.to_owned()),
                    thread,
                    timestamp,
                    json,
                });
            }
            Payload::Page(event) => self
                .page_events
                .entry((event.process, event.thread))
                .or_default()
                .add(event),
            Payload::Script(event) => self.scripts.add(event),
            Payload::Gc(event) => self.gc_events.push(event),
            Payload::ZoneStats(json) => self
                .statistics
                .gc
                .read_traced_zones(json, &mut self.warnings),
            Payload::RuntimeCalls { process, table } => {
                self.statistics
                    .counters
                    .read_traced_calls(process, table, &mut self.warnings);
            }
        }
    }

    fn put_aside(&mut self, timestamp: f64, liveness: Liveness, json: Option<&str>) {
        if let Some(json) = json {
            let json = self.spool.keep(0, json.as_bytes(), Check::Whole);
            self.censuses.push(SpooledCensus {
                timestamp,
                liveness,
                json,
            });
        }
    }

    /// The profiles of all threads, summed. `None` if they have no samples.
    fn read_profiles(&mut self) -> Result<Option<Profile>> {
        let mut events = std::mem::take(&mut self.profile_events);
        events.sort_by(|a, b| a.timestamp.total_cmp(&b.timestamp));
        let mut reader = ProfileReader::default();
        let by_profile = group_in_order(
            events
                .into_iter()
                .map(|event| (event.profile.clone(), event)),
        );
        for chunks in one_at_a_time(by_profile.into_iter().map(|(_, chunks)| chunks).collect()) {
            let thread = chunks[0].sampled_thread();
            for chunk in chunks {
                reader.read_chunk(&self.spool.read(chunk.json?)?);
            }
            reader.end_thread_with(self.page_events.entry(thread).or_default());
        }
        let texts = std::mem::take(&mut self.scripts).into_texts().into_iter();
        let disk = self.disk.with_scripts(
            texts
                .map(|(url, text)| (without_file_scheme(&url), text))
                .collect(),
        );
        Ok(Some(reader.finish(&disk, &mut self.warnings))
            .filter(|profile| !profile.samples.is_empty()))
    }

    fn finish(mut self, file: &mut File) -> Result<()> {
        let profile = self.read_profiles()?;
        self.censuses
            .sort_by(|a, b| a.timestamp.total_cmp(&b.timestamp));
        for census in self.censuses {
            let json = self.spool.read(census.json?)?;
            self.statistics.gc.read_traced_census(
                str::from_utf8(&json)?,
                census.liveness,
                &mut self.warnings,
            );
        }
        self.statistics.gc.read_traced_pauses(self.gc_events);
        file.warnings.append(self.warnings);
        file.add_contents("trace");
        let has_nothing = profile.is_none()
            && self.statistics.gc.records == 0
            && self.statistics.counters.records == 0;
        file.warnings.add(
            NOTHING_OF_V8,
            (has_nothing && self.disk.manifest().is_none()).into(),
        );
        if let Some(profile) = profile {
            file.add_profile(profile);
        }
        Ok(())
    }
}
