//! The cheap figures that the live explorer charts.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::Attachment;
use super::inspector::{Limit, RemoteId, RequestId, TargetThread, Trouble};
use super::program::RuntimeKind;
use crate::input::CallSite;

const PROBE: &str = include_str!("../../assets/attach/probe.js");
/// After this the explorer says that the process is silent.
const ANSWER_LIMIT: Limit = Limit::of(Duration::from_secs(1));

/// Of the time since the reading before. `None` is what this runtime does not tell.
#[derive(Clone, Default)]
pub struct Vitals {
    pub heap_used: u64,
    pub rss: Option<u64>,
    /// 1 is one core.
    pub cpu_share: Option<f64>,
    pub longest_pause_us: Option<u64>,
    pub longest_delay_us: Option<u64>,
    /// What runs right now, if the loop has not turned for half a second.
    pub stuck_at: Option<CallSite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProbeReading {
    rss: Option<u64>,
    cpu_micros: Option<f64>,
    pause_millis: Option<f64>,
    delay_millis: Option<f64>,
    stuck_at: Option<CallSite>,
}

#[derive(Deserialize)]
struct PageMetrics {
    metrics: Vec<PageMetric>,
}

#[derive(Deserialize)]
struct PageMetric {
    name: String,
    value: f64,
}

#[derive(Default)]
pub(super) struct Probe {
    object: Option<RemoteId>,
    /// No second request is sent while one is unanswered, so none pile up in a process that is stuck.
    unanswered: Option<(RequestId, Instant)>,
    last_cpu_micros: Option<(f64, Instant)>,
}

impl Probe {
    /// Fails with `Trouble::Silent` for as long as the process does not answer.
    pub fn read(&mut self, attachment: &mut Attachment) -> Result<Vitals> {
        let (request, sent) = match self.unanswered.take() {
            Some(unanswered) => unanswered,
            None => (self.ask(attachment)?, Instant::now()),
        };
        let reading: ProbeReading = match attachment.session.value_of(request, ANSWER_LIMIT) {
            Ok(reading) => reading,
            Err(error) if matches!(error.downcast_ref(), Some(Trouble::Silent(_))) => {
                self.unanswered = Some((request, sent));
                return Err(Trouble::Silent(sent.elapsed()).into());
            }
            Err(error) => {
                // A page that navigates loses its objects.
                self.object = None;
                return Err(error);
            }
        };
        let cpu_micros = match attachment.program.kind {
            RuntimeKind::Page => busy_micros_of_page(attachment)?,
            _ => reading.cpu_micros,
        };
        let micros = |millis: f64| (millis * 1e3) as u64;
        Ok(Vitals {
            heap_used: attachment.heap_used(TargetThread::Main)?,
            rss: reading.rss,
            cpu_share: cpu_micros.and_then(|total| self.share_since_last(total)),
            longest_pause_us: reading.pause_millis.map(micros),
            longest_delay_us: reading.delay_millis.map(micros),
            stuck_at: reading.stuck_at,
        })
    }

    pub fn is_waiting(&self) -> bool {
        self.unanswered.is_some()
    }

    fn ask(&mut self, attachment: &mut Attachment) -> Result<RequestId> {
        let session = &mut attachment.session;
        let object = match self.object.take() {
            Some(object) => object,
            None => {
                if attachment.program.kind == RuntimeKind::Page {
                    session.command(TargetThread::Main, "Performance.enable", json!({}))?;
                }
                session.install(PROBE)?
            }
        };
        session.send_method_call(self.object.insert(object), "read")
    }

    fn share_since_last(&mut self, total_micros: f64) -> Option<f64> {
        let (before, then) = self
            .last_cpu_micros
            .replace((total_micros, Instant::now()))?;
        let elapsed_micros = then.elapsed().as_micros().max(1) as f64;
        Some((total_micros - before).max(0.0) / elapsed_micros)
    }
}

/// The time that its main thread has spent in tasks.
fn busy_micros_of_page(attachment: &mut Attachment) -> Result<Option<f64>> {
    let PageMetrics { metrics } =
        attachment
            .session
            .call(TargetThread::Main, "Performance.getMetrics", json!({}))?;
    let busy = metrics.iter().find(|metric| metric.name == "TaskDuration");
    Ok(busy.map(|seconds| seconds.value * 1e6))
}
