//! The explorer's state. `update` does no I/O and asks for effects instead, so tests replay keys against it.

mod actions;
mod attached;
mod charts;
mod flames;
mod keys;
mod loading;
mod marks;
mod mouse;
mod navigation;
mod requests;
mod sorting;
mod type_ahead;
mod usefulness;

use std::sync::Arc;

use anyhow::Result;
use ratatui::layout::Rect;

use self::loading::Loading;
use self::navigation::Page;
use self::requests::Requests;
use self::type_ahead::TypeAhead;
use super::events::Event;
use super::jobs::{BuiltDetail, BuiltTable, Job};
use super::layout::{PaneDemands, Panes};
use super::live::Live;
use super::table_state::TableState;
use super::theme::Theme;
use super::time_cursor::TimeCursor;
use crate::attach::SampleKind;
use crate::base::{HashMap, TimeRange};
use crate::input::Progress;
use crate::load::Loaded;
use crate::source::Location;
use crate::table::Query;
use crate::views::{Analysis, Settings, StartingPoint};

#[derive(Default)]
pub struct ExplorerOptions {
    pub start: StartingPoint,
    pub settings: Settings,
    pub query: Query,
    pub is_ascii: bool,
    pub takes_mouse: bool,
    pub live: Option<Live>,
}

pub enum Effect {
    Load {
        progress: Arc<Progress>,
        /// What a reload replaces.
        before: Option<Loaded>,
    },
    Run(Box<Job>),
    /// Takes one from the attached process, or ends the one that is running.
    Sample(SampleKind),
    Copy(String),
    Edit(Location),
    /// Ctrl-Z, which job control answers with a request to `Stop`.
    Suspend,
    Stop,
    Repaint,
    Quit(Result<()>),
}

/// The part of the screen that the keys act on.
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
    pub screen: Rect,
    pub demands: PaneDemands,
    pub panes: Panes,
    pub rows: Rect,
    pub cursor_row: u16,
    pub has_detail: bool,
    /// The column at which each tab ends, and its digit.
    pub tab_ends: Vec<(u16, usize)>,
    /// The columns that fit, in order.
    pub columns: Vec<usize>,
}

pub struct App {
    pub theme: Theme,
    /// For as long as the loader may deliver more.
    pub progress: Option<Arc<Progress>>,
    pub loading: Loading,
    pub live: Option<Live>,
    pub analysis: Option<Arc<Analysis>>,
    pub settings: Settings,
    pub page: Page,
    /// The page's table, or why there is none. It lags behind the page while a worker builds the next.
    pub shown: Option<Result<Box<BuiltTable>, String>>,
    pub described: Box<BuiltDetail>,
    pub detail_scroll: usize,
    pub pane: Pane,
    pub popup: Option<Popup>,
    pub message: Option<String>,
    /// `q` waits for them.
    pub running_exports: usize,
    pub geometry: Geometry,
    history: Vec<Page>,
    /// Where each screen was left.
    parked: Vec<Page>,
    /// What `--view` asks for. It names a table once the files say what they hold.
    start: StartingPoint,
    /// By the name of a clock. All tables on one clock share their zoom and their range.
    times: HashMap<String, TimeCursor>,
    /// What `--range` gives every clock.
    initial_range: Option<TimeRange>,
    can_reload: bool,
    /// No key has been pressed since the page opened.
    is_page_untouched: bool,
    type_ahead: TypeAhead,
    requests: Requests,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(theme: Theme, can_reload: bool, options: ExplorerOptions) -> Self {
        let ExplorerOptions {
            start,
            settings,
            query,
            live,
            ..
        } = options;
        let mut app = Self {
            theme,
            progress: None,
            loading: Loading::new(),
            live,
            analysis: None,
            page: Page {
                query,
                ..Page::new(start.table(None))
            },
            start,
            times: HashMap::new(),
            initial_range: settings.range,
            settings,
            shown: None,
            described: Box::default(),
            detail_scroll: 0,
            pane: Pane::Table,
            popup: None,
            message: None,
            running_exports: 0,
            geometry: Geometry::default(),
            history: Vec::new(),
            parked: Vec::new(),
            can_reload,
            is_page_untouched: true,
            type_ahead: TypeAhead::default(),
            requests: Requests::default(),
            effects: Vec::new(),
        };
        app.start_loading();
        app
    }

    pub fn update(&mut self, event: Event) {
        match event {
            Event::Key(key) => self.receive_key(key),
            Event::Paste(text) => self.receive_paste(&text),
            Event::Mouse(mouse) => self.receive_mouse(mouse),
            Event::Redraw => {}
            Event::Delivered(delivery) => self.receive_delivery(delivery),
            Event::Live(news) => self.receive_news(news),
            Event::Finished(result) => self.receive_result(result),
            Event::Message(message) => self.say(message),
            Event::Stop => self.suspend(Effect::Stop),
            Event::Continue => self.effects.push(Effect::Repaint),
            Event::Terminate => self.quit(),
        }
        self.request_detail();
        self.press_ready_keys();
        // After the keys, which would never have their turn if each table were followed by the next delivery.
        self.show_delivery_when_quiet();
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn has_effects(&self) -> bool {
        !self.effects.is_empty()
    }

    pub fn shown(&self) -> Option<&BuiltTable> {
        self.shown.as_ref()?.as_deref().ok()
    }

    pub fn table_mut(&mut self) -> Option<&mut TableState> {
        Some(&mut self.shown.as_mut()?.as_mut().ok()?.table)
    }

    /// The table that has the cursor.
    pub fn focused(&self) -> Option<&TableState> {
        match self.pane {
            Pane::Related => self.described.related.as_ref(),
            Pane::Table | Pane::Detail => Some(&self.shown()?.table),
        }
    }

    pub fn focused_mut(&mut self) -> Option<&mut TableState> {
        match self.pane {
            Pane::Related => self.described.related.as_mut(),
            Pane::Table | Pane::Detail => self.table_mut(),
        }
    }

    fn run(&mut self, job: Job) {
        self.effects.push(Effect::Run(Box::new(job)));
    }

    fn suspend(&mut self, how: Effect) {
        if self.live.as_ref().is_some_and(|live| !live.has_ended) {
            self.say("not suspended, since that would keep the process from exiting; q detaches");
        } else {
            self.effects.push(how);
        }
    }

    fn quit(&mut self) {
        if let Some(progress) = &self.progress {
            progress.cancel();
        }
        self.effects.push(Effect::Quit(Ok(())));
    }

    fn say(&mut self, message: impl Into<String>) {
        self.message = Some(message.into());
    }
}
