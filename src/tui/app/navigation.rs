//! Pages: moving between screens and tables, following links, and going back.

use std::sync::Arc;

use super::App;
use crate::load::File;
use crate::table::{Bookmark, Matcher, Query};
use crate::tui::jobs::CursorTarget;
use crate::tui::time_cursor::TimeCursor;
use crate::views::{Link, Screen, Settings, Subject, View, catalogue};

const HISTORY_KEPT: usize = 200;

/// How a page draws its rows.
#[derive(Clone, Copy, PartialEq)]
pub enum PageForm {
    Table,
    Flame,
    /// It stands in for the flame graph of the flat table that the user came from.
    FlameOfPrevious,
}

/// One table as the user has set it up.
#[derive(Clone)]
pub struct Page {
    pub view: &'static View,
    pub form: PageForm,
    pub focus: Option<Subject>,
    /// How often the user has asked for the next grouping.
    pub grouping: usize,
    pub query: Query,
    /// A link must find its target, so its page covers the whole run until the user chooses a range on it.
    pub(super) ignores_range: bool,
    /// The file that it must show. `None` takes whichever the user has chosen.
    pub(super) file: Option<Arc<File>>,
    /// Where it was left.
    pub(super) bookmark: Option<Bookmark>,
}

impl PageForm {
    /// For a page that is reached in another way than from its flat table.
    fn on_its_own(self) -> Self {
        match self {
            Self::Table => Self::Table,
            Self::Flame | Self::FlameOfPrevious => Self::Flame,
        }
    }
}

impl Page {
    pub(super) fn new(view: &'static View) -> Self {
        Self {
            view,
            form: PageForm::Table,
            focus: None,
            grouping: 0,
            query: Query::default(),
            ignores_range: false,
            file: None,
            bookmark: None,
        }
    }

    pub fn screen(&self) -> &'static Screen {
        catalogue::screen_of(self.view)
    }
}

/// How well a table answers a search in the list of tables. The fields count in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TableMatch {
    is_exact: bool,
    has_data: bool,
    name_score: Option<i64>,
    any_score: i64,
}

impl App {
    /// Whether the table has data, and can be opened without a link.
    pub(super) fn is_available(&self, view: &View) -> bool {
        !view.is_drill_down
            && self
                .analysis
                .as_ref()
                .is_some_and(|analysis| view.has_data(&analysis.loaded))
    }

    pub fn first_table(&self, screen: &Screen) -> Option<&'static View> {
        screen.first_table(&self.analysis.as_ref()?.loaded)
    }

    /// Those of the page's screen, the page's own included.
    pub fn sibling_tables(&self) -> Vec<&'static View> {
        let tables = self.page.screen().tables.iter().copied();
        tables
            .filter(|&view| view == self.page.view || self.is_available(view))
            .collect()
    }

    /// Best match first, and tables without data last. Each says whether it has data.
    pub fn tables_matching(&self, search: &str) -> Vec<(&'static View, bool)> {
        let mut matcher = Matcher::new(search);
        let mut score = |text: &str| {
            matcher.offer(text);
            matcher.finish_row()
        };
        let mut matches = Vec::new();
        for view in catalogue::tables().filter(|view| !view.is_drill_down) {
            // A table's own name beats its screen's.
            let screen_score = score(catalogue::screen_of(view).name).map(|score| score - 1);
            let name_score = score(view.name).max(score(view.title)).max(screen_score);
            if let Some(any_score) = name_score.or(score(view.about)) {
                let is_exact = view.name == search.trim();
                matches.push((
                    view,
                    TableMatch {
                        is_exact,
                        has_data: self.is_available(view),
                        name_score,
                        any_score,
                    },
                ));
            }
        }
        matches.sort_by(|(_, a), (_, b)| b.cmp(a));
        matches
            .into_iter()
            .map(|(view, rank)| (view, rank.has_data))
            .collect()
    }

    pub fn can_go_back(&self) -> bool {
        !self.history.is_empty()
    }

    /// The page's table or, if that is about one row of another, its screen's first.
    pub(super) fn page_without_focus(&self) -> &'static View {
        match self.first_table(self.page.screen()) {
            Some(first) if self.page.view.is_drill_down => first,
            _ => self.page.view,
        }
    }

    /// The file that this table shows with the user's present choices.
    pub(super) fn file_for(&self, view: &View) -> Option<Arc<File>> {
        self.context()?.file_with(view.needs).cloned()
    }

    /// The page as it is now, to come back to.
    fn park_page(&mut self) -> Page {
        let left = Page {
            file: self.file_for(self.page.view),
            bookmark: self.shown.is_some().then(|| self.bookmark()),
            ..self.page.clone()
        };
        self.parked.retain(|page| page.screen() != left.screen());
        self.parked.push(Page {
            form: left.form.on_its_own(),
            ignores_range: false,
            ..left.clone()
        });
        left
    }

    pub(super) fn turn_to(&mut self, mut page: Page, reveal: Option<Subject>) {
        if let Some(file) = &page.file {
            self.settings.choose_file(file);
        }
        let cursor = match (reveal, page.bookmark.take()) {
            (Some(subject), _) => CursorTarget::On(subject),
            (None, Some(bookmark)) => CursorTarget::Kept(bookmark),
            (None, None) => CursorTarget::Start,
        };
        if self.page.screen() == page.screen() && self.page.view != page.view {
            self.settings.marked_map = None;
        }
        self.page = page;
        self.requests.changes_page = true;
        self.is_page_untouched = matches!(cursor, CursorTarget::Start);
        self.bring_live_to_front(false);
        self.rebuild(cursor);
    }

    fn remember_page(&mut self) {
        let left = self.park_page();
        if self.history.len() == HISTORY_KEPT {
            self.history.remove(0);
        }
        self.history.push(left);
    }

    pub(super) fn visit(&mut self, page: Page) {
        self.remember_page();
        self.turn_to(page, None);
    }

    pub(super) fn go_back(&mut self) {
        let Some(page) = self.history.pop() else {
            return self.say("there is nothing to go back to");
        };
        self.park_page();
        self.turn_to(page, None);
    }

    /// Where the screen was left. Asking for the screen that is showing gives its first table afresh.
    pub(super) fn open_screen(&mut self, screen: &Screen) {
        if self.is_live_in_front() && screen == self.page.screen() {
            return self.bring_live_to_front(false);
        }
        let parked = self.parked.iter().find(|page| page.screen() == screen);
        let can_resume = |page: &&Page| {
            let shows_chosen_file = page.file == self.file_for(page.view);
            let is_narrowed = page.view.is_drill_down
                || page.focus.as_ref().is_some_and(Subject::narrows_its_table);
            shows_chosen_file && !is_narrowed && screen != self.page.screen()
        };
        let afresh = || self.first_table(screen).map(Page::new);
        match parked.filter(can_resume).cloned().or_else(afresh) {
            Some(page) => self.visit(page),
            None => self.say(screen.how_to_fill()),
        }
    }

    pub(super) fn open_table(&mut self, view: &'static View) {
        self.visit(Page::new(view));
    }

    pub(super) fn follow(&mut self, link: Link) {
        let Link {
            view,
            focus,
            reveal,
            file,
            collection,
            range,
        } = link;
        // A script has all its lines at any time.
        let ignores_range = reveal
            .as_ref()
            .is_some_and(|target| !matches!(target, Subject::Place(_)));
        let page = Page {
            focus,
            file,
            ignores_range,
            ..Page::new(view)
        };
        self.remember_page();
        if let Some(collection) = collection {
            self.settings.choose_isolate(collection.isolate);
            self.settings.collection = Some(collection.index);
        }
        if let (Some(range), Some(file)) = (range, &page.file) {
            self.times
                .insert(file.name.clone(), TimeCursor::selecting(Some(range)));
        }
        self.turn_to(page, reveal);
    }

    /// The settings that show the page's next file or isolate, if it has another.
    pub(super) fn next_choice(&self) -> Option<Settings> {
        self.page.view.next_choice(&self.context()?)
    }

    pub(super) fn next_isolate(&mut self) {
        let Some(settings) = self.next_choice() else {
            return self.say("this screen has no other isolate");
        };
        let page = Page {
            form: self.page.form.on_its_own(),
            grouping: self.page.grouping,
            ..Page::new(self.page_without_focus())
        };
        self.remember_page();
        self.settings = settings;
        self.turn_to(page, None);
    }
}
