//! Loading for the explorer, which shows a long log, a pipe or a followed file before its end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::gathering::Gathering;
use super::pace::Pace;
use super::text::Halt;
use super::{Capture, Loaded, Plan};
use crate::input::{Progress, Source, Watcher};
use crate::source::SourceMap;

/// How long the loader reads before it asks whether to show something.
const READING_SLICE: Duration = Duration::from_millis(50);

/// When files are looked at again after their end.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Refresh {
    #[default]
    Never,
    OnChange,
    /// Whoever writes them wakes the loader, and waits for the result.
    OnRequest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Completeness {
    /// The rest of the files is still being read.
    Partial,
    /// All that there is for now, of a pipe or of files that are followed.
    SoFar,
    Whole,
}

pub struct Update {
    /// Unless it is `Whole`, an error only says why there is nothing to show yet.
    pub loaded: Result<Loaded>,
    pub completeness: Completeness,
    pub notices: Vec<String>,
}

impl Plan {
    /// Calls `show` again and again, and counts the time that it takes as the cost of showing. The last call is
    /// `Whole`, and comes when the input ends, fails or is cancelled.
    pub fn read_growing(&self, progress: &Arc<Progress>, mut show: impl FnMut(Update)) {
        let loaded = self.read_and_show(progress, &mut show);
        show(Update {
            loaded,
            completeness: Completeness::Whole,
            notices: Vec::new(),
        });
    }

    fn read_and_show(
        &self,
        progress: &Arc<Progress>,
        show: &mut dyn FnMut(Update),
    ) -> Result<Loaded> {
        let mut loader = GrowingLoader::start(self, progress)?;
        loop {
            let halt = loader.read_a_slice()?;
            if halt == Halt::AtEnd && self.refresh == Refresh::Never {
                let capture = loader.gathering.into_capture()?;
                return Ok(self.pair(capture, loader.baseline, &loader.source_maps));
            }
            loader.show_if_due(halt, show)?;
            if halt != Halt::OutOfTime {
                loader.wait_for_input()?;
            }
        }
    }
}

struct GrowingLoader<'a> {
    plan: &'a Plan,
    progress: &'a Arc<Progress>,
    gathering: Gathering,
    baseline: Option<Arc<Capture>>,
    source_maps: Vec<Arc<SourceMap>>,
    watcher: Option<Watcher>,
    pace: Pace,
    completeness: Completeness,
    /// The gathering's count of changes when it was last read, and when it was last shown.
    changes_read: u64,
    changes_shown: Option<u64>,
}

impl<'a> GrowingLoader<'a> {
    fn start(plan: &'a Plan, progress: &'a Arc<Progress>) -> Result<Self> {
        let mut loader = Self {
            plan,
            progress,
            gathering: Gathering::of_sources(plan)?,
            baseline: plan.read_baseline(progress)?,
            source_maps: plan.open_source_maps()?,
            watcher: (plan.refresh == Refresh::OnChange).then(|| Watcher::start(progress)),
            pace: Pace::new(Instant::now()),
            completeness: Completeness::Partial,
            changes_read: 0,
            changes_shown: None,
        };
        loader.look_again()?;
        Ok(loader)
    }

    fn read_a_slice(&mut self) -> Result<Halt> {
        let start = Instant::now();
        let halt = self
            .gathering
            .advance(Some(start + READING_SLICE), self.progress)?;
        if self.gathering.changes != self.changes_read {
            self.changes_read = self.gathering.changes;
            self.pace.note_reading(start, Instant::now());
        }
        Ok(halt)
    }

    fn has_news(&self) -> bool {
        self.changes_shown != Some(self.gathering.changes) && !self.progress.is_unseen()
    }

    fn show_if_due(&mut self, halt: Halt, show: &mut dyn FnMut(Update)) -> Result<()> {
        let is_first_end = halt == Halt::AtEnd && self.completeness == Completeness::Partial;
        let is_awaited = is_first_end || self.has_news() && self.plan.refresh == Refresh::OnRequest;
        if halt != Halt::OutOfTime {
            self.completeness = Completeness::SoFar;
        }
        let start = Instant::now();
        let is_due = self.has_news() && start >= self.pace.next_showing();
        if !is_awaited && !is_due {
            return Ok(());
        }
        self.gathering.read_stale_files(self.progress)?;
        let capture = self.gathering.capture_so_far();
        self.changes_shown = Some(self.gathering.changes);
        let paired = |capture| {
            self.plan
                .pair(capture, self.baseline.clone(), &self.source_maps)
        };
        show(Update {
            loaded: capture.map(paired),
            completeness: self.completeness,
            notices: std::mem::take(&mut self.gathering.notices),
        });
        self.pace.note_showing(start, Instant::now());
        Ok(())
    }

    /// With nothing left to show, it sleeps until it is woken.
    fn wait_for_input(&mut self) -> Result<()> {
        let until_showing = self
            .pace
            .next_showing()
            .saturating_duration_since(Instant::now());
        self.progress
            .wait_for_input(self.has_news().then_some(until_showing));
        ensure!(!self.progress.is_cancelled(), "cancelled");
        self.look_again()
    }

    fn look_again(&mut self) -> Result<()> {
        if self.plan.refresh == Refresh::Never {
            return Ok(());
        }
        for source in &self.plan.sources {
            if let (Some(watcher), Source::Path(path)) = (&self.watcher, source) {
                watcher.watch(path);
            }
        }
        self.gathering.look_again(self.progress)
    }
}
