//! The keys that take samples from a running process, and where their results land.

use std::path::PathBuf;

use super::navigation::Page;
use super::{App, Effect};
use crate::attach::{News, SampleKind};
use crate::load::File;
use crate::tui::keymap::Action;
use crate::tui::live::Live;
use crate::views::{View, catalogue};

impl App {
    pub fn is_live_in_front(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.is_in_front)
    }

    pub(super) fn bring_live_to_front(&mut self, is_in_front: bool) {
        if let Some(live) = &mut self.live {
            live.is_in_front = is_in_front;
        }
    }

    /// With the charts in front, there is no table for the other keys to act on.
    pub(super) fn works_without_table(&self, action: Action) -> bool {
        match action {
            Action::Jump | Action::Screen(_) => self.analysis.is_some(),
            Action::Sample(_) | Action::Help | Action::Repaint => true,
            Action::Suspend | Action::Quit | Action::Interrupt => true,
            _ => false,
        }
    }

    /// `is_confirmed` says that the key before was the same.
    pub(super) fn request_sample(&mut self, kind: SampleKind, is_confirmed: bool) {
        let Some(live) = &mut self.live else {
            return self.say("this key takes a sample from a running process: v8scope attach PID");
        };
        if live.has_ended {
            return self.say("the process is gone, so there is nothing to sample");
        }
        let is_running = live.tasks.contains_key(&kind);
        if is_running && !kind.is_continuous() {
            return self.say(format!("the last {} is not done yet", kind.name()));
        }
        if kind == SampleKind::Snapshot && !is_confirmed {
            let Some(cost) = live.snapshot_cost() else {
                return self.say("the size of its heap is not known yet");
            };
            live.is_confirming = true;
            return self.say(format!("H again stops it: {}", cost.describe()));
        }
        if !is_running {
            live.tasks.insert(kind, 0.0);
            live.awaited.push(kind);
        }
        self.effects.push(Effect::Sample(kind));
    }

    pub(super) fn receive_news(&mut self, news: News) {
        let Some(live) = &mut self.live else { return };
        match news {
            News::Vitals(vitals) => live.add_reading(vitals),
            News::Progress(kind, share) => {
                live.tasks.insert(kind, share);
            }
            News::Sampled(kind, outcome) => self.receive_sample(kind, outcome),
            News::Cost(cost) => live.announced_cost = Some(cost),
            News::Remark(remark) => live.note(remark),
            News::Silence(cause) => live.trouble = Some(cause),
            News::Ended(cause) => {
                live.trouble = Some(cause);
                live.has_ended = true;
                live.tasks.clear();
            }
        }
    }

    fn receive_sample(&mut self, kind: SampleKind, outcome: Result<PathBuf, String>) {
        let Some(live) = &mut self.live else { return };
        live.tasks.remove(&kind);
        let was_awaited = live.awaited.contains(&kind);
        live.awaited.retain(|&awaited| awaited != kind);
        live.failure = None;
        live.announced_cost = None;
        match outcome {
            Ok(path) if was_awaited => live.landing = Some((kind, path)),
            Ok(_) => {}
            Err(cause) => {
                live.failure = Some(format!("no {}: {cause}", kind.name()));
                // Only there is room for the cause and the way out.
                live.is_in_front |= was_awaited;
                if !live.is_in_front {
                    self.say(format!("no {}; 0 shows why", kind.name()));
                }
            }
        }
        if let Some(progress) = &self.progress {
            progress.wake();
        }
    }

    /// Opens the table of the sample that the user is waiting for, if the files have it by now.
    pub(super) fn land_sample(&mut self) {
        let Some(Live {
            landing: Some((kind, path)),
            ..
        }) = &self.live
        else {
            return;
        };
        let kind = *kind;
        let name = path.display().to_string();
        let Some(analysis) = self.analysis.clone() else {
            return;
        };
        let Some(file) = analysis.loaded.files().find(|file| file.name == name) else {
            return;
        };
        if let Some(live) = &mut self.live {
            live.landing = None;
        }
        let Some(view) = self.table_for(kind, file) else {
            return;
        };
        if kind == SampleKind::ObjectStats {
            self.settings.collection = self.newest_collection();
        }
        let page = Page {
            file: Some(file.clone()),
            ..Page::new(view)
        };
        self.visit(page);
        if kind == SampleKind::Snapshot && !self.has_two_snapshots() {
            self.say("let it run for a while; a second snapshot then shows what grows");
        }
    }

    fn table_for(&self, kind: SampleKind, file: &File) -> Option<&'static View> {
        catalogue::table_named(match kind {
            // Each spike of the delay chart is a stall.
            SampleKind::Profile if !file.stalls().is_empty() => "stalls",
            SampleKind::Profile => "hot-lines",
            SampleKind::Allocations => "allocations",
            SampleKind::AllocationStep => "leaks",
            SampleKind::ObjectStats => "instance-types",
            SampleKind::Snapshot if self.has_two_snapshots() => "leaks",
            SampleKind::Snapshot => "classes",
        })
    }

    fn has_two_snapshots(&self) -> bool {
        let mut all_series = self
            .analysis
            .iter()
            .flat_map(|analysis| analysis.loaded.series());
        all_series.any(|series| !series.earlier.is_empty())
    }

    fn newest_collection(&self) -> Option<usize> {
        let capture = &self.analysis.as_ref()?.loaded.capture;
        let isolate = capture.gc.isolates.get(self.settings.isolate)?;
        isolate.collections.len().checked_sub(1)
    }
}
