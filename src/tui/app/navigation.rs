//! Pages: moving between screens and tables, following links, and going back.

use std::sync::Arc;

use anyhow::Result;

use super::{App, Effect};
use crate::load::Loaded;
use crate::table::{Bookmark, Matcher, Query};
use crate::tui::jobs::Cursor;
use crate::tui::time_cursor::TimeCursor;
use crate::views::{Context, Link, Screen, Settings, Subject, TimeRange, View, tables};

const HISTORY_KEPT: usize = 200;

/// One table as the user has set it up.
#[derive(Clone)]
pub struct Page {
    pub view: &'static View,
    pub focus: Option<Subject>,
    pub grouping: usize,
    pub query: Query,
    pub time: TimeCursor,
    /// The log and the snapshot that the ids in `focus` and `bookmark` belong to.
    pub(super) files: (usize, usize),
    /// Where it was left.
    pub(super) bookmark: Option<Bookmark>,
}

impl Page {
    pub(super) fn new(view: &'static View, settings: &Settings, range: Option<TimeRange>) -> Self {
        let (time, files) = (TimeCursor::selecting(range), (settings.log, settings.heap));
        Self {
            view,
            focus: None,
            grouping: 0,
            query: Query::default(),
            time,
            files,
            bookmark: None,
        }
    }
}

impl App {
    /// The tables that have data, and can be opened without a link.
    fn available(&self) -> impl Iterator<Item = &'static View> {
        let has_data = |view: &&View| {
            !view.is_drill_down
                && self
                    .loaded
                    .as_ref()
                    .is_some_and(|loaded| view.needs.is_met(loaded))
        };
        tables::ALL.iter().copied().filter(has_data)
    }

    pub fn screens(&self) -> Vec<Screen> {
        let mut screens: Vec<_> = self.available().map(|view| view.screen).collect();
        screens.dedup();
        screens
    }

    /// Those of the page's screen, the page's own included.
    pub fn sibling_tables(&self) -> Vec<&'static View> {
        let is_listed = |view: &&View| {
            *view == self.page.view || self.available().any(|available| available == *view)
        };
        tables::ALL
            .iter()
            .copied()
            .filter(|view| view.screen == self.page.view.screen)
            .filter(is_listed)
            .collect()
    }

    /// Best match first, and tables without data last. Each says whether it has data.
    pub fn tables_matching(&self, search: &str) -> Vec<(&'static View, bool)> {
        let mut matcher = Matcher::new(search);
        let mut score = |text: &str| {
            matcher.offer(text);
            matcher.finish_row()
        };
        let scored = tables::ALL
            .iter()
            .filter(|view| !view.is_drill_down)
            .filter_map(|&view| {
                let by_name = score(view.name)
                    .max(score(&format!("{:?}", view.screen)).map(|score| score - 1));
                let rank = (
                    view.name == search.trim(),
                    self.available().any(|available| available == view),
                    by_name,
                    by_name.or(score(view.about))?,
                );
                Some((view, rank))
            });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|&(_, rank)| std::cmp::Reverse(rank));
        scored
            .into_iter()
            .map(|(view, (_, has_data, ..))| (view, has_data))
            .collect()
    }

    pub fn can_go_back(&self) -> bool {
        !self.history.is_empty()
    }

    fn new_page(&self, view: &'static View) -> Page {
        Page::new(view, &self.settings, self.initial_range)
    }

    /// Returns the page that was left.
    fn turn_to(&mut self, page: Page, reveal: Option<Subject>) -> Page {
        let left = Page {
            bookmark: Some(self.bookmark()),
            ..self.page.clone()
        };
        self.parked.insert(left.view.screen, left.clone());
        (self.settings.log, self.settings.heap) = page.files;
        self.page = page;
        let cursor = reveal
            .map(Cursor::On)
            .or(self.page.bookmark.take().map(Cursor::Kept));
        self.rebuild(cursor.unwrap_or(Cursor::Start));
        left
    }

    fn visit(&mut self, page: Page, reveal: Option<Subject>) {
        let left = self.turn_to(page, reveal);
        self.history
            .drain(..self.history.len().saturating_sub(HISTORY_KEPT));
        self.history.push(left);
    }

    pub(super) fn go_back(&mut self) {
        match self.history.pop() {
            Some(page) => _ = self.turn_to(page, None),
            None => self.say("there is nothing to go back to"),
        }
    }

    /// Where the screen was left. Asking for the screen that is showing gives its first table afresh.
    pub(super) fn open_screen(&mut self, screen: Screen) {
        let is_resumable = |page: &&Page| {
            screen != self.page.view.screen
                && page.files == self.page.files
                && !page.view.is_drill_down
        };
        let first = || {
            self.available()
                .find(|view| view.screen == screen)
                .map(|view| self.new_page(view))
        };
        self.parked
            .get(&screen)
            .filter(is_resumable)
            .cloned()
            .or_else(first)
            .into_iter()
            .for_each(|page| self.visit(page, None));
    }

    /// Tables of one screen share its time range.
    pub(super) fn open_table(&mut self, view: &'static View) {
        let page = self.new_page(view);
        let shares_clock =
            view.screen == self.page.view.screen && view.needs == self.page.view.needs;
        self.visit(
            Page {
                time: if shares_clock {
                    self.page.time
                } else {
                    page.time
                },
                ..page
            },
            None,
        );
    }

    pub(super) fn follow(
        &mut self,
        Link {
            view,
            focus,
            reveal,
            log,
            heap,
            collection,
        }: Link,
    ) {
        let files = (
            log.unwrap_or(self.settings.log),
            heap.unwrap_or(self.settings.heap),
        );
        self.settings.collection = collection.or(self.settings.collection);
        // A count table's row stands for the maps in its range; any other link must find its target anywhere.
        let time =
            if matches!(focus, Some(Subject::Maps(_))) && view.screen == self.page.view.screen {
                self.page.time
            } else {
                TimeCursor::default()
            };
        self.visit(
            Page {
                focus,
                files,
                time,
                ..self.new_page(view)
            },
            reveal,
        );
    }

    /// How many isolates or snapshots the screen can switch between.
    pub fn isolate_count(&self) -> usize {
        let capture = self.loaded.as_ref().map(|loaded| &loaded.capture);
        capture.map_or(0, |capture| match self.page.view.screen {
            Screen::Types => capture.gc.isolates.len(),
            Screen::Heap => capture.heaps.len(),
            Screen::Counters => 0,
            Screen::Overview => [capture.gc.isolates.len(), capture.heaps.len()]
                .into_iter()
                .max()
                .unwrap_or(0),
            _ => self.logs_for_page().len(),
        })
    }

    fn logs_for_page(&self) -> Vec<usize> {
        self.context()
            .map(|context| self.page.view.needs.each_file(&context))
            .unwrap_or_default()
            .iter()
            .map(|(_, file)| file.settings.log)
            .collect()
    }

    pub(super) fn next_isolate(&mut self) {
        let Some(context) = self.context().filter(|_| self.isolate_count() > 1) else {
            return self.say("this screen has no other isolate");
        };
        let (screen, capture, logs) = (
            self.page.view.screen,
            context.capture(),
            self.logs_for_page(),
        );
        let settings = &mut self.settings;
        if matches!(screen, Screen::Types | Screen::Overview) {
            settings.isolate = (settings.isolate + 1) % capture.gc.isolates.len().max(1);
            (settings.collection, settings.marked_collection) = (None, None);
        }
        if matches!(screen, Screen::Heap | Screen::Overview) {
            settings.heap = (context.heap_index() + 1) % capture.heaps.len().max(1);
        } else if screen != Screen::Types {
            settings.log = logs
                .iter()
                .copied()
                .find(|&log| log > context.log_index())
                .unwrap_or(logs[0]);
        }
        let view = self
            .available()
            .find(|view| view.screen == screen)
            .filter(|_| self.page.view.is_drill_down)
            .unwrap_or(self.page.view);
        self.visit(
            Page {
                grouping: self.page.grouping,
                ..self.new_page(view)
            },
            None,
        );
    }

    pub(super) fn reload(&mut self) {
        if !self.can_reload {
            self.say("standard input cannot be read again");
        } else if self.progress.is_none() {
            self.effects
                .push(Effect::Load(self.progress.insert(Arc::default()).clone()));
        }
    }

    /// A reload that fails leaves what was there.
    pub(super) fn finish_loading(&mut self, loaded: Result<Loaded>) {
        self.progress = None;
        let is_reload = self.loaded.is_some();
        let loaded = match loaded {
            Ok(loaded) => loaded,
            Err(error) if is_reload => return self.say(format!("cannot reload: {error:#}")),
            Err(error) => return self.effects.push(Effect::Quit(Err(error))),
        };
        let within = |index: usize, count: usize| if index < count { index } else { 0 };
        let (capture, settings) = (&loaded.capture, &mut self.settings);
        (settings.log, settings.heap) = (
            within(settings.log, capture.logs.len()),
            within(settings.heap, capture.heaps.len()),
        );
        settings.isolate = within(settings.isolate, capture.gc.isolates.len());
        let context = Context::new(loaded.clone(), settings.clone(), self.page.view.needs);
        self.page.files = (settings.log, settings.heap);
        self.page
            .focus
            .take_if(|focus| !focus.outlives_reload(&context));
        // Other pages hold ids of the old files.
        self.history
            .retain(|page| page.focus.is_none() && page.files == (0, 0));
        self.parked
            .retain(|_, page| page.focus.is_none() && page.files == (0, 0));
        self.loaded = Some(loaded);
        self.message = is_reload.then(|| "reloaded".to_owned());
        self.rebuild(if is_reload {
            Cursor::Kept(self.bookmark())
        } else {
            Cursor::Start
        });
    }
}
