//! Zones: the parser's and compilers' scratch memory, outside the heap.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::units::millis_to_micros;
use crate::base::{HashMap, fold_in_order};

#[derive(Default)]
pub struct ZoneHistory {
    pub isolate: String,
    /// Time in microseconds, and bytes allocated over all zones.
    pub samples: Vec<(u64, u64)>,
    /// The most that zones of each name held: at one sample or, to V8 8.4, when one was destroyed.
    pub peaks: BTreeMap<String, u64>,
}

impl ZoneHistory {
    pub fn peak_bytes(&self) -> u64 {
        self.samples
            .iter()
            .map(|&(_, bytes)| bytes)
            .max()
            .unwrap_or(0)
    }

    fn raise(&mut self, zone: &str, bytes: u64) {
        let peak = self.peaks.entry(zone.to_owned()).or_default();
        *peak = bytes.max(*peak);
    }
}

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "type", default)]
    kind: String,
    stats: Option<Box<Record>>,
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

#[derive(Default)]
pub struct ZoneReader {
    histories: Vec<ZoneHistory>,
    by_isolate: HashMap<String, usize>,
}

impl ZoneReader {
    /// Takes the JSON record at the start of `text`. `None` unless it is whole.
    pub fn read(&mut self, text: &[u8]) -> Option<()> {
        let record: Record = serde_json::Deserializer::from_slice(text)
            .into_iter()
            .next()?
            .ok()?;
        let record = match record.stats {
            Some(stats) => *stats,
            None => record,
        };
        let (isolate, time) = (record.isolate?, record.time?);
        let index = *self
            .by_isolate
            .entry(isolate)
            .or_insert_with_key(|isolate| {
                self.histories.push(ZoneHistory {
                    isolate: isolate.clone(),
                    ..ZoneHistory::default()
                });
                self.histories.len() - 1
            });
        let history = &mut self.histories[index];
        match record.kind.as_str() {
            "zonecreation" => {}
            "zonedestruction" => history.raise(&record.name?, record.size.unwrap_or(0)),
            _ => history
                .samples
                .push((millis_to_micros(time), record.allocated?)),
        }
        let by_name = record.zones.iter().map(|zone| (&zone.name, zone.allocated));
        for (name, bytes) in fold_in_order(by_name, |sum: &mut u64, bytes| {
            *sum = sum.saturating_add(bytes)
        }) {
            history.raise(name, bytes);
        }
        Some(())
    }

    pub fn finish(mut self) -> Vec<ZoneHistory> {
        self.histories
            .sort_by_cached_key(|history| std::cmp::Reverse(history.peak_bytes()));
        self.histories
    }
}
