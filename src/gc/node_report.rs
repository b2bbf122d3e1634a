//! Node's diagnostic reports, as from `--report-on-fatalerror`.

use std::io::Read;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Crash;
use crate::base::units::bytes;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeReport {
    header: ReportHeader,
    javascript_heap: Option<ReportedHeap>,
    #[serde(default)]
    javascript_stack: ReportedStack,
}

#[derive(Deserialize)]
struct ReportHeader {
    event: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReportedHeap {
    used_memory: u64,
    memory_limit: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReportedStack {
    /// A frame is like `at parse (/app/a.js:3:9)`. With none, there is one line that says so.
    stack: Vec<String>,
}

impl NodeReport {
    pub fn read(reader: impl Read) -> Result<Self> {
        serde_json::from_reader(reader).context("this diagnostic report is cut short or damaged")
    }

    /// `Node's report on "SIGUSR2", with 9.0 MiB of 4.0 GiB in the heap, at parse (/app/a.js:3:9)`
    pub fn describe(&self) -> String {
        format!(
            "Node's report on \"{}\", {}",
            self.header.event,
            self.state()
        )
    }

    fn state(&self) -> String {
        let heap = match &self.javascript_heap {
            Some(heap) => format!(
                "with {} of {} in the heap",
                bytes(heap.used_memory),
                bytes(heap.memory_limit)
            ),
            None => "with no figures of the heap".to_owned(),
        };
        let frame = self
            .javascript_stack
            .stack
            .iter()
            .find(|frame| frame.starts_with("at "));
        frame.map_or(heap.clone(), |frame| format!("{heap}, {frame}"))
    }

    pub fn crash(&self) -> Option<Crash> {
        self.header.event.contains("out of memory").then(|| Crash {
            last_pauses: Vec::new(),
            reason: Some(self.header.event.clone()),
            state: Some(self.state()),
        })
    }
}

#[cfg(test)]
pub mod tests {
    use serde_json::json;

    use crate::testing::report;

    pub fn sample_file(event: &str) -> String {
        let rest = json!({"javascriptHeap": {"usedMemory": 1 << 30, "memoryLimit": 2_u64 << 30}, "javascriptStack": {"stack": ["at f (/a.js:1:2)"]}});
        format!(
            r#"{{"header":{{"reportVersion":3,"event":"{event}"}},{}"#,
            &rest.to_string()[1..]
        )
    }

    #[test]
    fn only_a_report_on_running_out_of_memory_is_a_leak() {
        let rows = report(
            "leaks",
            sample_file("JavaScript heap out of memory"),
            &["kind", "evidence"],
        );
        assert_eq!(rows[0][0], "out-of-memory");
        assert!(
            rows.to_string()
                .contains("1.0 GiB of 2.0 GiB in the heap, at f (/a.js:1:2)"),
            "{rows}"
        );
        assert_eq!(
            report("leaks", sample_file("SIGUSR2"), &["kind"]),
            json!([])
        );
    }
}
