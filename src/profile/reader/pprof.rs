//! pprof profiles, as the agents of Datadog, Google and Pyroscope write them for Node. They have sums, and no clock.

use anyhow::{Context, Result};
use prost::Message;

use super::ProfileReader;
use super::frames::{CallFrame, GARBAGE_COLLECTOR};
use crate::base::HashMap;
use crate::input::{Disk, Warnings};
use crate::profile::{FunctionId, Profile, Weight};

const NO_MEASURE: &str = "this pprof profile has neither times nor bytes";
const MISSING_LOCATION: &str = "frames that the profile does not describe, shown as (unknown)";

#[derive(Message)]
struct PprofProfile {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<PprofValueType>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<PprofSample>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<PprofLocation>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<PprofFunction>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
}

/// Every text is an index of the profile's strings.
#[derive(Message)]
struct PprofValueType {
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct PprofSample {
    /// Innermost first.
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    /// One for each type.
    #[prost(int64, repeated, tag = "2")]
    values: Vec<i64>,
}

#[derive(Message)]
struct PprofLocation {
    #[prost(uint64, tag = "1")]
    id: u64,
    /// Innermost first, if some are inlined.
    #[prost(message, repeated, tag = "4")]
    lines: Vec<PprofLine>,
}

#[derive(Message)]
struct PprofLine {
    #[prost(uint64, tag = "1")]
    function: u64,
    #[prost(int64, tag = "2")]
    line: i64,
}

#[derive(Message)]
struct PprofFunction {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
    #[prost(uint64, tag = "4")]
    file: u64,
    #[prost(int64, tag = "5")]
    start_line: i64,
}

impl PprofProfile {
    fn text(&self, index: u64) -> &str {
        self.strings.get(index as usize).map_or("", String::as_str)
    }

    /// The indices of a sample's values, with their units.
    fn units(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        self.sample_types
            .iter()
            .map(|sample_type| self.text(sample_type.unit))
            .enumerate()
    }

    /// Node's agents give a location its function's first line.
    fn frame(&self, function: &PprofFunction, line: i64) -> CallFrame {
        let name = match self.text(function.name) {
            "Garbage Collection" => GARBAGE_COLLECTOR,
            name if name.starts_with("(anonymous") => "",
            name => name,
        };
        CallFrame::on_line(
            name,
            self.text(function.file),
            if function.start_line > 0 {
                function.start_line
            } else {
                line
            },
        )
    }
}

fn micros_in(unit: &str) -> Option<f64> {
    match unit {
        "nanoseconds" => Some(1e-3),
        "microseconds" => Some(1.0),
        "milliseconds" => Some(1e3),
        _ => None,
    }
}

impl ProfileReader {
    /// Of several times the first counts, which is wall time. Of several sizes the last counts, which is the live one.
    pub fn read_pprof(bytes: &[u8], disk: &Disk, warnings: &mut Warnings) -> Result<Profile> {
        let file =
            PprofProfile::decode(bytes).context("this pprof profile is cut short or damaged")?;
        let time = file
            .units()
            .find_map(|(index, unit)| Some((index, micros_in(unit)?)));
        let size = file
            .units()
            .rfind(|&(_, unit)| unit == "bytes")
            .map(|(index, _)| (index, 1.0));
        let (amount_index, scale) = time.or(size).context(NO_MEASURE)?;
        let count_index = file
            .units()
            .find(|&(_, unit)| unit == "count")
            .map(|(index, _)| index);
        let mut reader = Self {
            is_of_memory: time.is_none(),
            has_only_durations: true,
            ..Self::default()
        };
        let locations = reader.pprof_locations(&file);
        let unknown = [reader.frames.unknown().function];
        for sample in &file.samples {
            let value = |index: usize| sample.values.get(index).copied().unwrap_or(0).max(0) as u64;
            let ticks = if reader.is_of_memory {
                0
            } else {
                count_index.map_or(1, value)
            };
            let weight = Weight {
                ticks,
                amount: (value(amount_index) as f64 * scale).round() as u64,
            };
            let missing = sample
                .locations
                .iter()
                .filter(|id| !locations.contains_key(*id));
            reader
                .warnings
                .add(MISSING_LOCATION, missing.count() as u64);
            let frames = sample
                .locations
                .iter()
                .flat_map(|id| locations.get(id).map_or(&unknown[..], Vec::as_slice));
            let stack = reader.stacks.stack_of(frames.copied().rev());
            if !weight.is_zero() {
                reader.add_stack_sample(stack, 0, weight);
            }
        }
        reader.threads.push(0..reader.samples.len());
        Ok(reader.finish(disk, warnings))
    }

    fn pprof_locations(&mut self, file: &PprofProfile) -> HashMap<u64, Vec<FunctionId>> {
        let functions: HashMap<_, _> = file
            .functions
            .iter()
            .map(|function| (function.id, function))
            .collect();
        let mut locations = HashMap::new();
        for location in &file.locations {
            let frames = location
                .lines
                .iter()
                .filter_map(|line| Some(file.frame(functions.get(&line.function)?, line.line)));
            locations.insert(
                location.id,
                frames
                    .map(|frame| self.frames.intern(frame, 1).function)
                    .collect(),
            );
        }
        locations
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::report;

    /// `main` calls `work`.
    fn sample_file(unit: &str) -> Vec<u8> {
        let location = |id| PprofLocation {
            id,
            lines: vec![PprofLine {
                function: id,
                line: 10 * id as i64,
            }],
        };
        let function = |id| PprofFunction {
            id,
            name: 3 + id,
            file: 3,
            start_line: 0,
        };
        let body = PprofProfile {
            sample_types: vec![PprofValueType { unit: 2 }],
            samples: vec![PprofSample {
                locations: vec![2, 1],
                values: vec![3, 6_000_000],
            }],
            locations: vec![location(1), location(2)],
            functions: vec![function(1), function(2)],
            strings: ["", "count", unit, "/app/a.js", "main", "work"]
                .map(String::from)
                .into(),
        };
        let type_of_count = [0x0a, 4, 0x08, 1, 0x10, 1];
        [&type_of_count[..], &body.encode_to_vec()].concat()
    }

    #[test]
    fn no_changed_byte_causes_a_panic_in_any_table() {
        let file = sample_file("nanoseconds");
        for index in (0..file.len()).step_by(3) {
            let mut damaged = file.clone();
            damaged[index] ^= 0x85;
            crate::exercise::every_table(&damaged);
        }
        assert!(
            ProfileReader::read_pprof(
                &file[..file.len() - 2],
                &Disk::default(),
                &mut Warnings::default()
            )
            .is_err()
        );
    }

    #[test]
    fn a_profile_gives_its_times_or_its_bytes() {
        let columns = ["function", "line", "self_ticks", "self_us", "total_us"];
        assert_eq!(
            report("ticks", sample_file("nanoseconds"), &columns),
            json!([["work", 20, 3, 6000, 6000], ["main", 10, 0, 0, 6000]])
        );
        assert_eq!(
            report(
                "allocations",
                sample_file("bytes"),
                &["function", "live_bytes"]
            ),
            json!([["work", 6_000_000]])
        );
    }
}
