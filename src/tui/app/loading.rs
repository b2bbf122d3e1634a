//! Loading the files, and keeping the user's place when they grow or are loaded again.

use std::sync::Arc;

use super::navigation::Page;
use super::{App, Effect, Pane, Popup};
use crate::input::Progress;
use crate::load::Completeness;
use crate::tui::delivery::{Delivery, OpenedFiles};
use crate::tui::jobs::CursorTarget;
use crate::views::Succession;

/// How far the files have been read, and what of that is not on the screen yet.
pub struct Loading {
    /// Of what the screen shows.
    pub completeness: Completeness,
    /// Whether the loader is working toward something that the user waits for.
    pub is_awaited: bool,
    /// Why a pipe or a followed file has nothing to show yet.
    pub why_nothing: Option<String>,
    /// The newest delivery, while showing it would disturb the user.
    held_back: Option<(OpenedFiles, Completeness)>,
}

impl Loading {
    pub(super) fn new() -> Self {
        Self {
            completeness: Completeness::Whole,
            is_awaited: false,
            why_nothing: None,
            held_back: None,
        }
    }

    pub fn is_holding_back(&self) -> bool {
        self.held_back.is_some()
    }
}

impl App {
    pub(super) fn start_loading(&mut self) {
        let progress = Arc::<Progress>::default();
        if let Some(earlier) = self.progress.replace(progress.clone()) {
            earlier.cancel();
        }
        self.loading.is_awaited = true;
        self.loading.held_back = None;
        let before = self
            .analysis
            .as_ref()
            .map(|analysis| analysis.loaded.clone());
        self.effects.push(Effect::Load { progress, before });
    }

    /// A recording that `attach` adds to is whole at any time.
    pub(super) fn is_input_unfinished(&self) -> bool {
        self.loading.completeness != Completeness::Whole && self.live.is_none()
    }

    pub(super) fn reload(&mut self) {
        if !self.can_reload {
            self.say("a pipe cannot be read again");
        } else if !self.loading.is_awaited {
            self.start_loading();
        }
    }

    /// A failure leaves what is on the screen.
    pub(super) fn receive_delivery(&mut self, delivery: Delivery) {
        let Delivery {
            progress,
            opened,
            completeness,
            notices,
        } = delivery;
        if !self
            .progress
            .as_ref()
            .is_some_and(|own| Arc::ptr_eq(own, &progress))
        {
            return;
        }
        self.loading.is_awaited = completeness == Completeness::Partial;
        if completeness == Completeness::Whole {
            self.progress = None;
        }
        match (opened, completeness) {
            (Ok(opened), _) => self.loading.held_back = Some((opened, completeness)),
            (Err(_), Completeness::Partial) => {}
            (Err(error), Completeness::SoFar) => {
                self.loading.why_nothing = Some(format!("{error:#}"))
            }
            (Err(error), Completeness::Whole) => self.fail_to_load(error),
        }
        if !notices.is_empty() {
            self.say(notices.join("; "));
        }
    }

    fn fail_to_load(&mut self, error: anyhow::Error) {
        if self.analysis.is_none() {
            self.effects.push(Effect::Quit(Err(error)));
        } else if self.loading.completeness == Completeness::Whole {
            self.say(format!("cannot reload: {error:#}"));
        } else {
            self.loading.completeness = Completeness::Partial;
            self.say(format!("cannot read on: {error:#}"));
        }
    }

    /// A new table would take the cursor out of the detail pane, or overtake the one that a key has asked for.
    fn would_be_disturbed(&self) -> bool {
        let is_typing_for_page = matches!(self.popup, Some(Popup::Search(_)))
            && self
                .live
                .as_ref()
                .is_some_and(|live| live.is_reading_sample());
        let is_in_detail = self.pane != Pane::Table && !self.is_live_in_front();
        self.analysis.is_some() && (self.is_waiting() || is_in_detail || is_typing_for_page)
    }

    pub(super) fn show_delivery_when_quiet(&mut self) {
        let is_reload = |(opened, _): &(OpenedFiles, _)| opened.succession.is_some();
        if self.would_be_disturbed() && !self.loading.held_back.as_ref().is_some_and(is_reload) {
            return;
        }
        let Some((
            OpenedFiles {
                analysis,
                succession,
            },
            completeness,
        )) = self.loading.held_back.take()
        else {
            return;
        };
        self.loading.completeness = completeness;
        self.loading.why_nothing = None;
        match (self.analysis.replace(analysis.clone()), succession) {
            (None, _) => {
                self.page.view = self.start.table(Some(&analysis.loaded));
                self.rebuild(CursorTarget::Start);
            }
            (Some(_), Some(succession)) => self.show_reloaded(&succession),
            (Some(before), None) => {
                self.show_grown(&Succession::of_growth(&before.loaded, &analysis))
            }
        }
        self.land_sample();
    }

    fn show_reloaded(&mut self, succession: &Succession) {
        if self.carry_pages_over(succession) {
            self.say("reloaded");
            self.rebuild_in_place();
        } else {
            self.say("reloaded; what this page was about is no longer there");
            self.rebuild(CursorTarget::Start);
        }
    }

    fn show_grown(&mut self, succession: &Succession) {
        if !self.carry_pages_over(succession) {
            self.say("what this page was about is no longer there");
            self.rebuild(CursorTarget::Start);
        } else if self.is_page_untouched {
            // The user has chosen no row, and is best served by the one that is first now.
            self.refresh(CursorTarget::Start);
        } else {
            self.refresh(CursorTarget::Kept(self.steady_bookmark()));
        }
    }

    /// False if the page was narrowed to something that is gone, and had to give way to its table.
    fn carry_pages_over(&mut self, succession: &Succession) -> bool {
        succession.keep_choices(&mut self.settings);
        for pages in [&mut self.history, &mut self.parked] {
            *pages = pages
                .iter()
                .filter_map(|page| page.reloaded(succession))
                .collect();
        }
        let kept = self.page.reloaded(succession);
        let is_kept = kept.is_some();
        self.page = kept.unwrap_or_else(|| Page::new(self.page_without_focus()));
        is_kept
    }
}

impl Page {
    /// `None` if it is narrowed to something that is gone.
    fn reloaded(&self, succession: &Succession) -> Option<Self> {
        let focus = match &self.focus {
            Some(focus) => Some(succession.subject(focus)?),
            None => None,
        };
        let file = self.file.as_ref().and_then(|file| succession.file(file));
        Some(Self {
            focus,
            file,
            ..self.clone()
        })
    }
}
