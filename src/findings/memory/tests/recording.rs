//! A recording of one process, written sample by sample.

use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::input::{
    Header, ManifestWriter, OutputKind, Process, Provenance, SAMPLING_INTERVAL, SampleRecord,
    Source, VitalFigures,
};
use crate::load::{Loaded, Plan};
use crate::testing::columns_of;

pub const PID: u32 = 7;
const STEP_MS: u64 = 1000;

pub struct TestRecording {
    pub folder: TempDir,
    pub manifest: ManifestWriter,
    samples: u64,
    busy_ms: f64,
}

#[derive(Default)]
pub struct TestSample {
    pub snapshot: Option<String>,
    pub profile: Option<Value>,
    /// The step before it.
    pub was_idle: bool,
    pub is_last: bool,
    pub figures: VitalFigures,
}

impl TestRecording {
    pub fn of(samples: impl IntoIterator<Item = TestSample>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let manifest = ManifestWriter::open(folder.path()).unwrap();
        manifest.begin(Header::default()).unwrap();
        manifest
            .add_process(Process {
                pid: PID,
                arguments: vec!["/app/a.js".to_owned()],
            })
            .unwrap();
        let mut recording = Self {
            folder,
            manifest,
            samples: 0,
            busy_ms: 0.0,
        };
        for sample in samples {
            recording.add(sample);
        }
        recording
    }

    fn add(&mut self, sample: TestSample) {
        self.samples += 1;
        self.busy_ms += if sample.was_idle { 2.0 } else { 300.0 };
        let texts = [
            (OutputKind::Snapshot, sample.snapshot),
            (
                OutputKind::Allocations,
                sample.profile.map(|profile| profile.to_string()),
            ),
        ];
        let mut files = Vec::new();
        for (kind, text) in texts
            .into_iter()
            .filter_map(|(kind, text)| Some((kind, text?)))
        {
            let (name, provenance) = Provenance::numbered(kind, PID, 0, self.samples as usize);
            self.write(&name, &text);
            self.manifest.add_output(&name, provenance).unwrap();
            files.push(name);
        }
        let at = |time: u64| VitalFigures {
            time,
            uptime_ms: time as f64,
            busy_ms: Some(self.busy_ms),
            ..sample.figures.clone()
        };
        let record = SampleRecord {
            pid: PID,
            thread: 0,
            files,
            interval: Some(SAMPLING_INTERVAL),
            is_last: sample.is_last,
            before: at(self.samples * STEP_MS),
            after: at(self.samples * STEP_MS + 1),
        };
        self.manifest.add_sample(record).unwrap();
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    pub fn load(&self) -> Loaded {
        let plan = Plan {
            sources: vec![Source::Path(self.folder.path().into())],
            ..Plan::default()
        };
        plan.read(&Arc::default()).unwrap()
    }

    pub fn leaks(&self, keys: &[&str]) -> Value {
        columns_of("leaks", self.load(), keys)
    }
}

/// One allocation of this size. Each frame is a name, and the text of `/app/a.js` at which it starts; outermost first.
/// A frame with no text is a built-in.
pub fn heap_profile(source: &str, frames: &[(&str, &str)], bytes: u64, ordinal: u64) -> Value {
    let mut node = None;
    for (id, &(name, text)) in (2..).zip(frames.iter().rev().chain([&("(root)", "")])) {
        let before = &source[..source.find(text).unwrap()];
        let frame = json!({
            "functionName": name,
            "scriptId": if text.is_empty() { "0" } else { "1" },
            "url": if text.is_empty() { "" } else { "/app/a.js" },
            "lineNumber": before.matches('\n').count(),
            "columnNumber": before.len() - before.rfind('\n').map_or(0, |end| end + 1),
        });
        let size = if node.is_none() { bytes } else { 0 };
        node = Some(
            json!({ "id": id, "callFrame": frame, "selfSize": size, "children": Vec::from_iter(node) }),
        );
    }
    json!({ "head": node, "samples": [{ "size": bytes, "nodeId": 2, "ordinal": ordinal }] })
}
