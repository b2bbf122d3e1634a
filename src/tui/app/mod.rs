//! The explorer's state. `update` does no I/O and asks for effects instead, so tests replay keys against it.

mod actions;
mod input;
mod navigation;
mod requests;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use crossterm::event::KeyEvent;
use ratatui::layout::Rect;

pub use navigation::Page;

use super::Options;
use super::events::Event;
use super::jobs::{Described, Job, Shown};
use super::layout::Panes;
use super::pane::TablePane;
use super::theme::Theme;
use crate::base::HashMap;
use crate::input::Progress;
use crate::load::Loaded;
use crate::v8log::Location;
use crate::views::{Screen, Settings, Subject, TimeRange, tables};

pub enum Effect {
    Load(Arc<Progress>),
    Run(Box<Job>),
    Copy(String),
    Edit(Location<'static>),
    /// Ctrl-Z, which job control answers with a request to `Stop`.
    Suspend,
    Stop,
    Repaint,
    Quit(Result<()>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Table,
    Related,
    Detail,
}

/// What takes the keys in place of the panes.
pub enum Popup {
    Search(tui_input::Input),
    Jump {
        input: tui_input::Input,
        selected: usize,
    },
    Help {
        scroll: usize,
    },
}

/// Where the last frame put things, for paging and the mouse.
#[derive(Default)]
pub struct Geometry {
    pub panes: Panes,
    pub rows: Rect,
    pub cursor_row: u16,
    pub has_detail: bool,
    /// The column at which each screen's tab ends.
    pub tab_ends: Vec<u16>,
    /// The columns that fit, in order.
    pub columns: Vec<usize>,
}

pub struct App {
    pub theme: Theme,
    /// While files are being read.
    pub progress: Option<Arc<Progress>>,
    pub loaded: Option<Loaded>,
    pub settings: Settings,
    pub page: Page,
    /// The page's table, or why there is none. It lags behind the page while a worker builds the next.
    pub shown: Option<Result<Box<Shown>, String>>,
    pub described: Box<Described>,
    pub detail_scroll: usize,
    pub pane: Pane,
    pub popup: Option<Popup>,
    pub message: Option<String>,
    pub geometry: Geometry,
    pub editor_keys_seen: u64,
    history: Vec<Page>,
    /// Where each screen was left.
    parked: HashMap<Screen, Page>,
    /// What `--range` gives every new page.
    initial_range: Option<TimeRange>,
    can_reload: bool,
    /// Keys that came before the table that they are meant for.
    typed_ahead: VecDeque<KeyEvent>,
    requests: requests::Requests,
    /// What the detail pane describes, or soon will.
    detail_subject: Option<Subject>,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(
        theme: Theme,
        can_reload: bool,
        Options {
            view,
            settings,
            query,
            ..
        }: Options,
    ) -> Self {
        let progress = Arc::<Progress>::default();
        let view = view.unwrap_or(&tables::overview::VIEW);
        Self {
            theme,
            effects: vec![Effect::Load(progress.clone())],
            progress: Some(progress),
            loaded: None,
            page: Page {
                query,
                ..Page::new(view, &settings, settings.range)
            },
            initial_range: settings.range,
            settings,
            shown: None,
            described: Box::default(),
            detail_scroll: 0,
            pane: Pane::Table,
            popup: None,
            message: None,
            geometry: Geometry::default(),
            editor_keys_seen: 0,
            history: Vec::new(),
            parked: HashMap::new(),
            can_reload,
            typed_ahead: VecDeque::new(),
            requests: Default::default(),
            detail_subject: None,
        }
    }

    pub fn update(&mut self, event: Event) {
        match event {
            Event::Key(key) => self.receive_key(key),
            Event::Mouse(mouse) => self.click(mouse),
            Event::Redraw => {}
            Event::Loaded(loaded) => self.finish_loading(loaded),
            Event::Shown(number, shown) => self.receive_table(number, shown),
            Event::Described(number, described) => self.receive_detail(number, described),
            Event::Message(message) => self.message = Some(message),
            Event::Stop => self.effects.push(Effect::Stop),
            Event::Continue => self.effects.push(Effect::Repaint),
            Event::Terminate => self.quit(),
        }
        self.replay_typed_ahead();
        self.request_detail();
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn has_effects(&self) -> bool {
        !self.effects.is_empty()
    }

    pub fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref()?.as_deref().ok()
    }

    pub fn table_mut(&mut self) -> Option<&mut TablePane> {
        Some(&mut self.shown.as_mut()?.as_mut().ok()?.table)
    }

    /// The table that has the cursor.
    pub fn focused(&self) -> Option<&TablePane> {
        if self.pane == Pane::Related {
            self.described.related.as_ref()
        } else {
            Some(&self.shown()?.table)
        }
    }

    fn focused_mut(&mut self) -> Option<&mut TablePane> {
        if self.pane == Pane::Related {
            self.described.related.as_mut()
        } else {
            self.table_mut()
        }
    }

    fn quit(&mut self) {
        self.progress.iter().for_each(|progress| progress.cancel());
        self.effects.push(Effect::Quit(Ok(())));
    }

    fn say(&mut self, message: impl Into<String>) {
        self.message = Some(message.into());
    }
}
