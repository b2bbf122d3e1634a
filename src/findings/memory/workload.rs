//! How long a thread ran between its samples, and whether it had work then.

use crate::input::SampleRecord;

/// A thread is idle while it is busy for less than this share of the time, and this part of its usual share.
const MOST_IDLE_LOAD: f64 = 0.05;
const MOST_IDLE_PART: f64 = 1.0 / 6.0;

/// From one value of a series to the next. Lengths are in any one unit.
#[derive(Clone, Copy)]
pub struct SeriesStep {
    pub time: f64,
    /// The part of that in which there was work. `None` if there was none.
    pub work: Option<f64>,
}

#[derive(Clone)]
pub struct Steps {
    steps: Vec<SeriesStep>,
    knows_load: bool,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Default)]
pub struct KnownLoad {
    pub idle_steps: usize,
}

/// From the end of one sample to the start of the next, in milliseconds of the process's uptime.
struct RunningSpan {
    start: f64,
    end: f64,
    /// The share of it in which the thread was busy.
    load: Option<f64>,
    /// The share of it that counts as work.
    worked: f64,
}

pub struct Workload(Vec<RunningSpan>);

impl Steps {
    /// For this many values, of which nothing more is known.
    pub fn even(values: usize) -> Self {
        let step = SeriesStep {
            time: 1.0,
            work: Some(1.0),
        };
        Self {
            steps: vec![step; values.saturating_sub(1)],
            knows_load: false,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = SeriesStep> {
        self.steps.iter().copied()
    }

    /// `None` if an idle process looks the same as one that has stopped growing.
    pub fn load(&self) -> Option<KnownLoad> {
        let idle_steps = self.iter().filter(|step| step.work.is_none()).count();
        self.knows_load.then_some(KnownLoad { idle_steps })
    }

    /// From the value with this index to the last.
    pub fn work_since(&self, value: usize) -> f64 {
        self.iter().skip(value).filter_map(|step| step.work).sum()
    }

    /// The index of the value at which the last step starts. A short one, as before exit, joins the one before it.
    pub fn start_of_last_full(&self) -> usize {
        let time_since = |value| self.iter().skip(value).map(|step| step.time).sum::<f64>();
        let least = time_since(0) / self.steps.len() as f64 / 2.0;
        (0..self.steps.len())
            .rfind(|&value| time_since(value) >= least)
            .unwrap_or(0)
    }

    /// The index of the last value that has half the work still after it.
    pub fn middle(&self) -> usize {
        let half = self.work_since(0) / 2.0;
        (0..self.steps.len())
            .rfind(|&value| self.work_since(value) >= half)
            .unwrap_or(0)
    }
}

impl Workload {
    pub fn of(samples: &[&SampleRecord]) -> Self {
        let mut spans: Vec<_> = samples
            .windows(2)
            .map(|pair| RunningSpan::between(pair[0], pair[1]))
            .collect();
        let Some(usual) = usual_load(&spans) else {
            return Self(spans);
        };
        let idle_load = MOST_IDLE_LOAD.min(usual * MOST_IDLE_PART);
        let is_idle: Vec<_> = spans
            .iter()
            .map(|span| span.load.is_some_and(|load| load < idle_load))
            .collect();
        for (index, span) in spans.iter_mut().enumerate() {
            // The load begins or ends within such a span. Elsewhere less CPU may only mean that a cache has filled.
            let neighbours = &is_idle[index.saturating_sub(1)..is_idle.len().min(index + 2)];
            if is_idle[index] {
                span.worked = 0.0;
            } else if neighbours.contains(&true) {
                span.worked = (span.load.unwrap_or(usual) / usual).min(1.0);
            }
        }
        Self(spans)
    }

    /// For values at these uptimes. A step to or from an unknown time counts as a usual one.
    pub fn steps(&self, times: &[Option<f64>]) -> Steps {
        if self.0.is_empty() {
            return Steps::even(times.len());
        }
        let usual =
            self.0.iter().map(|span| span.end - span.start).sum::<f64>() / self.0.len() as f64;
        let step = |pair: &[Option<f64>]| match pair[0].zip(pair[1]) {
            Some((start, end)) if start >= self.0[0].start - usual => self.step(start, end),
            _ => SeriesStep {
                time: usual,
                work: Some(usual),
            },
        };
        Steps {
            steps: times.windows(2).map(step).collect(),
            knows_load: self.0.iter().all(|span| span.load.is_some()),
        }
    }

    pub fn steps_between<'a>(
        &self,
        samples: impl IntoIterator<Item = Option<&'a SampleRecord>>,
    ) -> Steps {
        let times: Vec<_> = samples
            .into_iter()
            .map(|sample| Some(sample?.after.uptime_ms))
            .collect();
        self.steps(&times)
    }

    fn step(&self, start: f64, end: f64) -> SeriesStep {
        let overlap = |span: &RunningSpan| (span.end.min(end) - span.start.max(start)).max(0.0);
        let time = self.0.iter().map(overlap).sum();
        let work: f64 = self.0.iter().map(|span| overlap(span) * span.worked).sum();
        SeriesStep {
            time,
            work: (work > 0.0 || time == 0.0).then_some(work),
        }
    }
}

impl RunningSpan {
    fn between(earlier: &SampleRecord, later: &SampleRecord) -> Self {
        let start = &earlier.after;
        let end = &later.before;
        let length = (end.uptime_ms - start.uptime_ms).max(0.0);
        let busy = start
            .busy_ms
            .zip(end.busy_ms)
            .or(start.cpu_ms.zip(end.cpu_ms));
        Self {
            start: start.uptime_ms,
            end: start.uptime_ms + length,
            load: busy.map(|(before, after)| (after - before) / length.max(1.0)),
            worked: 1.0,
        }
    }

    fn busy_ms(&self) -> f64 {
        self.load.unwrap_or(0.0) * (self.end - self.start)
    }
}

/// The load at which half of all work was done. Unlike a median over time, a long idle tail does not lower it.
fn usual_load(spans: &[RunningSpan]) -> Option<f64> {
    let mut by_load: Vec<_> = spans
        .iter()
        .filter_map(|span| Some((span.load?, span.busy_ms())))
        .collect();
    by_load.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut work_left = spans.iter().map(RunningSpan::busy_ms).sum::<f64>() / 2.0;
    for (load, busy_ms) in by_load {
        work_left -= busy_ms;
        if work_left <= 0.0 && load > 0.0 {
            return Some(load);
        }
    }
    None
}
