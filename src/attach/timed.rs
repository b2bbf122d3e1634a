//! `--for`: taking samples by the clock.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Attachment, News, SampleKind};

const TEND_INTERVAL: Duration = Duration::from_secs(1);

impl Attachment {
    /// Ends early, without an error, if the user leaves or the program ends. Whatever happens, it saves what it can.
    pub fn record_for(
        &mut self,
        duration: Duration,
        listener: impl Fn(News) + Send + 'static,
    ) -> Result<()> {
        self.listener = Box::new(listener);
        let mut kinds = self.options.kinds();
        if kinds.is_empty() {
            kinds.push(SampleKind::Profile);
        }
        let (continuous, mut momentary): (Vec<_>, Vec<_>) =
            kinds.into_iter().partition(|kind| kind.is_continuous());

        // A blocked event loop gives no snapshot, and that is when a profile is wanted most.
        if let Err(error) = self.take_all(&momentary) {
            if continuous.is_empty() || self.session.is_lost() {
                return Err(error);
            }
            let names: Vec<_> = momentary.drain(..).map(SampleKind::name).collect();
            self.tell(News::Remark(format!(
                "going on with no {}: {error:#}",
                names.join(" or ")
            )));
        }
        let mut running = Vec::new();
        let mut outcome = Ok(());
        for kind in continuous {
            outcome = outcome.and_then(|()| self.start(kind));
            if outcome.is_ok() {
                running.push(kind);
            }
        }
        outcome = outcome.and_then(|()| self.sample_until_end(duration, &momentary));
        for kind in running {
            let finished = self.take_and_tell(kind);
            outcome = outcome.and(finished);
        }
        outcome?;
        self.take_all(&momentary)?;
        if self.session.has_program_ended() {
            self.tell(News::Ended("the program has ended".to_owned()));
        }
        Ok(())
    }

    /// Takes the samples between the first and the last. Each wait starts when the sample before has ended.
    fn sample_until_end(&mut self, duration: Duration, kinds: &[SampleKind]) -> Result<()> {
        if kinds.is_empty() {
            return self.wait(duration);
        }
        let Some(every) = self.options.every else {
            self.wait(duration / 2)?;
            self.take_all(kinds)?;
            return self.wait(duration / 2);
        };
        let end = Instant::now() + duration;
        let time_left = || end.saturating_duration_since(Instant::now());
        // A last step that is much shorter than the others would look as if growth had stopped.
        while time_left() >= every + every / 2 && !self.session.is_ending() {
            self.wait(every)?;
            self.take_all(kinds)?;
        }
        self.wait(time_left().max(every.min(duration)))
    }

    fn wait(&mut self, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        loop {
            self.session
                .idle_until(end.min(Instant::now() + TEND_INTERVAL))?;
            if Instant::now() >= end || self.session.is_ending() {
                return Ok(());
            }
            self.tend()?;
        }
    }

    fn take_all(&mut self, momentary: &[SampleKind]) -> Result<()> {
        for &kind in momentary {
            if !self.session.is_ending() {
                self.take_and_tell(kind)?;
            }
        }
        Ok(())
    }

    fn take_and_tell(&mut self, kind: SampleKind) -> Result<()> {
        let path = self.take(kind)?;
        self.tell(News::Sampled(kind, Ok(path)));
        Ok(())
    }
}
