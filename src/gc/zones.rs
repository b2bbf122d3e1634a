//! Zones: the parser's and compilers' scratch memory, outside the heap.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::units::millis_to_micros;
use crate::base::{HashMap, fold_in_order};

#[derive(Clone, Default)]
pub struct ZoneHistory {
    pub isolate: String,
    /// Time in microseconds, and bytes allocated over all zones.
    pub samples: Vec<(u64, u64)>,
    /// The most that zones of each name held: at one sample or, to V8 8.4, when one was destroyed.
    pub peaks: BTreeMap<String, u64>,
}

impl ZoneHistory {
    /// The bytes allocated at each of these moments.
    pub fn allocated(&self, in_range: impl Fn(u64) -> bool) -> Vec<u64> {
        let selected = self.samples.iter().filter(|&&(time, _)| in_range(time));
        selected.map(|&(_, bytes)| bytes).collect()
    }

    pub fn peak_bytes(&self) -> u64 {
        self.samples
            .iter()
            .map(|&(_, bytes)| bytes)
            .max()
            .unwrap_or(0)
    }

    fn raise_peak(&mut self, zone: &str, bytes: u64) {
        let peak = self.peaks.entry(zone.to_owned()).or_default();
        *peak = bytes.max(*peak);
    }

    /// A sample can list several zones of one name, which count together.
    fn raise_peaks(&mut self, zones: &[Zone]) {
        let sizes = zones.iter().map(|zone| (&zone.name, zone.allocated));
        let add = |sum: &mut u64, bytes| *sum = sum.saturating_add(bytes);
        for (name, bytes) in fold_in_order(sizes, add) {
            self.raise_peak(name, bytes);
        }
    }
}

#[derive(Deserialize)]
struct ZoneRecord {
    #[serde(rename = "type", default)]
    kind: String,
    /// A `v8-zone-trace` line wraps its record in this member.
    stats: Option<Box<ZoneRecord>>,
    isolate: Option<String>,
    time: Option<f64>,
    allocated: Option<u64>,
    name: Option<String>,
    size: Option<u64>,
    #[serde(default)]
    zones: Vec<Zone>,
}

#[derive(Deserialize)]
struct Zone {
    name: String,
    allocated: u64,
}

#[derive(Clone, Default)]
pub struct ZoneReader {
    histories: Vec<ZoneHistory>,
    by_isolate: HashMap<String, usize>,
}

impl ZoneReader {
    /// Takes the JSON record at the start of `text`. `None` unless it is whole.
    pub fn read(&mut self, text: &[u8]) -> Option<()> {
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<ZoneRecord>();
        let mut record = values.next()?.ok()?;
        if let Some(wrapped) = record.stats {
            record = *wrapped;
        }
        let time_us = millis_to_micros(record.time?);
        let history = self.history_of(record.isolate?);
        match record.kind.as_str() {
            "zonecreation" => {}
            "zonedestruction" => history.raise_peak(&record.name?, record.size.unwrap_or(0)),
            _ => history.samples.push((time_us, record.allocated?)),
        }
        history.raise_peaks(&record.zones);
        Some(())
    }

    fn history_of(&mut self, isolate: String) -> &mut ZoneHistory {
        if let Some(&index) = self.by_isolate.get(&isolate) {
            return &mut self.histories[index];
        }
        let index = self.histories.len();
        self.by_isolate.insert(isolate.clone(), index);
        self.histories.push(ZoneHistory {
            isolate,
            ..ZoneHistory::default()
        });
        &mut self.histories[index]
    }

    pub fn append(&mut self, other: Self) {
        for later in other.histories {
            let history = self.history_of(later.isolate);
            history.samples.extend(later.samples);
            for (zone, bytes) in later.peaks {
                history.raise_peak(&zone, bytes);
            }
        }
    }

    pub fn finish(mut self) -> Vec<ZoneHistory> {
        self.histories
            .sort_by_cached_key(|history| std::cmp::Reverse(history.peak_bytes()));
        self.histories
    }
}
