//! Without `--for`: reading the vitals each second, and taking what the explorer asks for.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::inspector::Trouble;
use super::vitals::Probe;
use super::{Attachment, Departure, News, SampleKind};
use crate::base::Cancellation;

const READING_INTERVAL: Duration = Duration::from_secs(1);
/// How soon a key is acted on.
const REQUEST_INTERVAL: Duration = Duration::from_millis(100);
/// Long enough for some thousand ticks. A second press of its key ends it sooner.
pub const CONTINUOUS_DURATION: Duration = Duration::from_secs(10);

/// The thread that holds the attachment.
pub struct LiveHandle {
    requests: Sender<SampleKind>,
    leaving: Cancellation,
    thread: JoinHandle<Departure>,
}

impl LiveHandle {
    /// Takes a sample of this kind, or ends the one that is running.
    pub fn request(&self, kind: SampleKind) {
        self.requests.send(kind).ok();
    }

    /// Saves the samples that are running, and detaches.
    pub fn leave(self) -> Departure {
        self.leaving.cancel();
        self.thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

struct Watch {
    attachment: Attachment,
    requests: Receiver<SampleKind>,
    probe: Probe,
    next_reading: Instant,
    /// When each continuous sample started.
    running: BTreeMap<SampleKind, Instant>,
    /// When `--every` last took its samples.
    last_periodic: Instant,
}

impl Attachment {
    /// `leaving` must be the flag that it was opened with.
    pub fn watch(
        mut self,
        leaving: Cancellation,
        listener: impl Fn(News) + Send + 'static,
    ) -> LiveHandle {
        self.listener = Box::new(listener);
        let (requests, receiver) = channel();
        for kind in self.options.kinds().into_iter().rev() {
            requests.send(kind).ok();
        }
        let watch = Watch {
            attachment: self,
            requests: receiver,
            probe: Probe::default(),
            next_reading: Instant::now(),
            running: BTreeMap::new(),
            last_periodic: Instant::now(),
        };
        LiveHandle {
            requests,
            leaving,
            thread: std::thread::spawn(|| watch.run()),
        }
    }
}

impl Watch {
    fn run(mut self) -> Departure {
        let mut cause = "the program has ended".to_owned();
        while !self.attachment.session.is_ending() {
            let Err(error) = self.step() else { continue };
            if self.attachment.session.is_lost() {
                cause = format!("{error:#}");
                break;
            }
            self.attachment.tell(News::Silence(format!("{error:#}")));
            self.refuse_requests();
        }
        for kind in std::mem::take(&mut self.running).into_keys() {
            self.take(kind);
        }
        self.attachment.tell(News::Ended(cause));
        self.attachment.detach()
    }

    fn step(&mut self) -> Result<()> {
        if Instant::now() >= self.next_reading || self.probe.is_waiting() {
            self.next_reading = Instant::now() + READING_INTERVAL;
            self.read_vitals()?;
        }
        if let Ok(kind) = self.requests.try_recv() {
            self.obey(kind);
        }
        self.advance_running();
        self.take_periodic();
        let until = self.next_reading.min(Instant::now() + REQUEST_INTERVAL);
        self.attachment.session.idle_until(until)
    }

    fn read_vitals(&mut self) -> Result<()> {
        match self.probe.read(&mut self.attachment) {
            Ok(vitals) => self.attachment.tell(News::Vitals(vitals)),
            Err(error) if error.is::<Trouble>() => return Err(error),
            // Samples can still be taken without the charts.
            Err(error) => self.attachment.tell(News::Silence(format!("{error:#}"))),
        }
        self.attachment.tend()
    }

    /// A snapshot that waited for a silent process would stop it at some moment that nobody chose.
    fn refuse_requests(&mut self) {
        for kind in self.requests.try_iter() {
            if !self.running.contains_key(&kind) {
                let refusal = Err("the process does not answer".to_owned());
                self.attachment.tell(News::Sampled(kind, refusal));
            }
        }
    }

    fn obey(&mut self, kind: SampleKind) {
        let was_running = self.running.remove(&kind).is_some();
        if was_running || !kind.is_continuous() {
            return self.take(kind);
        }
        match self.attachment.start(kind) {
            Ok(()) => {
                self.running.insert(kind, Instant::now());
            }
            Err(error) => self
                .attachment
                .tell(News::Sampled(kind, Err(format!("{error:#}")))),
        }
    }

    fn advance_running(&mut self) {
        for (kind, start) in self.running.clone() {
            let share = start.elapsed().div_duration_f64(CONTINUOUS_DURATION);
            if share < 1.0 {
                self.attachment.tell(News::Progress(kind, share));
            } else {
                self.running.remove(&kind);
                self.take(kind);
            }
        }
    }

    fn take_periodic(&mut self) {
        let options = &self.attachment.options;
        if options
            .every
            .is_none_or(|every| self.last_periodic.elapsed() < every)
        {
            return;
        }
        for kind in options.kinds() {
            if !kind.is_continuous() {
                self.take(kind);
            }
        }
    }

    fn take(&mut self, kind: SampleKind) {
        if !kind.is_continuous() {
            self.attachment.tell(News::Progress(kind, 0.0));
        }
        let taken = self
            .attachment
            .take(kind)
            .map_err(|error| format!("{error:#}"));
        self.attachment.tell(News::Sampled(kind, taken));
        if !kind.is_continuous() {
            self.last_periodic = Instant::now();
        }
    }
}
