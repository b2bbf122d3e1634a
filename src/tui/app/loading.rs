//! Loading the files, and keeping the user's place when they are loaded again.

use std::sync::Arc;

use anyhow::Result;

use super::navigation::Page;
use super::{App, Effect};
use crate::input::Progress;
use crate::tui::jobs::{CursorTarget, OpenedFiles};
use crate::views::Succession;

impl App {
    pub(super) fn start_loading(&mut self) {
        let progress = Arc::<Progress>::default();
        self.progress = Some(progress.clone());
        let before = self
            .analysis
            .as_ref()
            .map(|analysis| analysis.loaded.clone());
        self.effects.push(Effect::Load { progress, before });
    }

    pub(super) fn reload(&mut self) {
        if !self.can_reload {
            self.say("standard input cannot be read again");
        } else if self.progress.is_none() {
            self.start_loading();
        }
    }

    /// A reload that fails leaves what was there.
    pub(super) fn finish_loading(&mut self, opened: Result<OpenedFiles>) {
        self.progress = None;
        let OpenedFiles {
            analysis,
            succession,
        } = match opened {
            Ok(opened) => opened,
            Err(error) if self.analysis.is_some() => {
                return self.say(format!("cannot reload: {error:#}"));
            }
            Err(error) => return self.effects.push(Effect::Quit(Err(error))),
        };
        if self.settings.isolate >= analysis.loaded.capture.gc.isolates.len() {
            self.settings.choose_isolate(0);
        }
        self.analysis = Some(analysis);
        match succession {
            Some(succession) => self.keep_place(&succession),
            None => self.rebuild(CursorTarget::Start),
        }
    }

    fn keep_place(&mut self, succession: &Succession) {
        let chosen = &mut self.settings.chosen_files;
        *chosen = chosen
            .iter()
            .filter_map(|file| succession.file(file))
            .collect();
        for pages in [&mut self.history, &mut self.parked] {
            *pages = pages
                .iter()
                .filter_map(|page| page.reloaded(succession))
                .collect();
        }
        if let Some(page) = self.page.reloaded(succession) {
            self.page = page;
            self.say("reloaded");
            return self.rebuild_in_place();
        }
        self.page = self.new_page(self.page_without_focus());
        self.say("reloaded; what this page was about is no longer there");
        self.rebuild(CursorTarget::Start);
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
