//! Everything that a table is built from.

use std::sync::{Arc, LazyLock};

use super::{Analysis, Counting, Subject};
use crate::base::{Cancellation, TimeRange};
use crate::gc::{CollectionId, GcStats, Run};
use crate::heap::Heap;
use crate::load::{Capture, Data, File, Loaded};
use crate::profile::Profile;
use crate::source::{Origin, Scope};
use crate::v8log::Log;

/// What flags and keys choose.
#[derive(Clone)]
pub struct Settings {
    pub scope: Scope,
    pub range: Option<TimeRange>,
    pub chunks: usize,
    pub id: Option<u64>,
    /// The files that the user has gone to, latest first.
    pub chosen_files: Vec<Arc<File>>,
    /// The index of the isolate whose object statistics are shown.
    pub isolate: usize,
    /// The index of one of its collections. Unless this is set, the one at the end of the range, or else the peak.
    pub collection: Option<usize>,
    pub marked_collection: Option<usize>,
    /// The detail pane compares other maps with it.
    pub marked_map: Option<Subject>,
    /// The detail pane shows V8's own text for a map.
    pub shows_description: bool,
    /// The index of the run whose pauses the explorer shows.
    pub run: usize,
    pub counting: Counting,
}

/// The defaults are the explorer's.
impl Default for Settings {
    fn default() -> Self {
        Self {
            scope: Scope::Deps,
            range: None,
            chunks: 20,
            id: None,
            chosen_files: Vec::new(),
            isolate: 0,
            collection: None,
            marked_collection: None,
            marked_map: None,
            shows_description: false,
            run: 0,
            counting: Counting::OF_EXPLORER,
        }
    }
}

impl Settings {
    pub fn choose_file(&mut self, file: &Arc<File>) {
        self.chosen_files.retain(|chosen| chosen != file);
        self.chosen_files.insert(0, file.clone());
    }

    /// Collections are numbered within their isolate, so those that were chosen in another are dropped.
    pub fn choose_isolate(&mut self, isolate: usize) {
        if isolate != self.isolate {
            self.isolate = isolate;
            self.collection = None;
            self.marked_collection = None;
        }
    }
}

#[derive(Clone)]
pub struct Context {
    pub analysis: Arc<Analysis>,
    pub settings: Settings,
    /// The capture or, for the other side of a comparison, the baseline.
    pub capture: Arc<Capture>,
    /// The file that the table is about. With none that has its data, an empty one gives the table its columns.
    pub file: Arc<File>,
    /// What a link has narrowed the table to. It is always of `file`.
    pub focus: Option<Subject>,
    /// One of the table's groupings.
    pub grouping: Option<&'static str>,
    /// It changes the layout alone, such as folds, quotes and colours. What is counted is in `settings`.
    pub is_screen: bool,
    /// Whether the rows are one side of a comparison.
    pub is_comparing: bool,
    /// Long builds stop early once it is set.
    pub cancellation: Cancellation,
}

static EMPTY_LOG: LazyLock<Arc<Log>> = LazyLock::new(Arc::default);
static EMPTY_PROFILE: LazyLock<Arc<Profile>> = LazyLock::new(Arc::default);
static EMPTY_HEAP: LazyLock<Arc<Heap>> = LazyLock::new(|| Arc::new(Heap::empty()));

impl Context {
    pub fn new(analysis: &Arc<Analysis>, settings: Settings, needs: Data) -> Self {
        let mut context = Self {
            analysis: analysis.clone(),
            settings,
            capture: analysis.loaded.capture.clone(),
            file: Arc::default(),
            focus: None,
            grouping: None,
            is_screen: false,
            is_comparing: false,
            cancellation: Cancellation::default(),
        };
        context.file = context.file_with(needs).cloned().unwrap_or_default();
        context
    }

    pub fn focused(mut self, focus: Option<Subject>) -> Self {
        if let Some(file) = focus.as_ref().and_then(|focus| focus.file(self.loaded())) {
            self.file = file;
        }
        Self { focus, ..self }
    }

    pub fn on_screen(self, grouping: Option<&'static str>) -> Self {
        Self {
            grouping,
            is_screen: true,
            ..self
        }
    }

    /// The same rows and figures, in a report's layout.
    pub fn for_report(self) -> Self {
        Self {
            grouping: None,
            is_screen: false,
            cancellation: Cancellation::default(),
            ..self
        }
    }

    pub(super) fn about(&self, file: &Arc<File>) -> Self {
        Self {
            file: file.clone(),
            focus: None,
            ..self.clone()
        }
    }

    /// The one that the user last went to or, before that, the capture's main one.
    pub fn file_with(&self, data: Data) -> Option<&Arc<File>> {
        let mut files = self
            .settings
            .chosen_files
            .iter()
            .chain(self.capture.ranked_files());
        files.find(|file| file.has(data))
    }

    pub fn loaded(&self) -> &Loaded {
        &self.analysis.loaded
    }

    pub fn log(&self) -> &Arc<Log> {
        self.file.log.as_ref().unwrap_or(&EMPTY_LOG)
    }

    pub fn profile(&self) -> &Arc<Profile> {
        self.file.profile.as_ref().unwrap_or(&EMPTY_PROFILE)
    }

    pub fn heap(&self) -> &Arc<Heap> {
        self.file.heap.as_ref().unwrap_or(&EMPTY_HEAP)
    }

    pub fn gc(&self) -> &Arc<GcStats> {
        &self.capture.gc
    }

    /// The one whose pauses are shown, where there are several. `None` if all are pooled.
    pub fn run(&self) -> Option<&Run> {
        let runs = &self.gc().runs;
        if self.settings.counting.covers_one_run && runs.len() > 1 {
            runs.get(self.settings.run)
        } else {
            None
        }
    }

    /// The chosen collection of the chosen isolate.
    pub fn collection(&self) -> Option<CollectionId> {
        let isolate = self.gc().isolates.get(self.settings.isolate)?;
        let chosen = self
            .settings
            .collection
            .filter(|&index| index < isolate.collections.len());
        let at_end_of_range = self
            .range_of_collections()
            .map(|range| isolate.first_collection_from(range.end));
        Some(CollectionId {
            isolate: self.settings.isolate,
            index: chosen.or(at_end_of_range).unwrap_or(isolate.peak),
        })
    }

    /// The marked collection. With neither that nor a baseline, the screen takes the one at the start of the run or range.
    pub fn compared_collection(&self) -> Option<CollectionId> {
        let isolate = self.gc().isolates.get(self.settings.isolate)?;
        let has_baseline = self.loaded().baseline_with(Data::ObjectStats).is_some();
        let index = match self.settings.marked_collection {
            Some(marked) => marked.min(isolate.collections.len() - 1),
            None if !self.is_screen || has_baseline || isolate.collections.len() < 2 => {
                return None;
            }
            None => isolate.complete_collection_before(
                self.range_of_collections().map_or(0, |range| range.start),
            )?,
        };
        Some(CollectionId {
            isolate: self.settings.isolate,
            index,
        })
    }

    /// A report takes every collection in the range, and needs no choice among them.
    fn range_of_collections(&self) -> Option<TimeRange> {
        if self.settings.counting.covers_one_isolate && !self.is_range_beside_collections() {
            self.settings.range
        } else {
            None
        }
    }

    /// A range before the first collection or after the last has no change to show, so the screen keeps the whole run.
    pub fn is_range_beside_collections(&self) -> bool {
        let isolate = self.gc().isolates.get(self.settings.isolate);
        self.is_screen
            && isolate
                .zip(self.settings.range)
                .is_some_and(|(isolate, range)| {
                    isolate.complete_collection_before(range.start)
                        == Some(isolate.first_collection_from(range.end))
                })
    }

    #[inline]
    pub fn in_range(&self, time: u64) -> bool {
        self.settings.range.is_none_or(|range| range.contains(time))
    }

    #[inline]
    pub fn in_scope(&self, origin: Origin) -> bool {
        self.settings.scope.includes(origin)
    }

    /// The items that are in scope, and how many are not.
    pub fn scoped<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        origin: impl Fn(&T) -> Origin,
    ) -> (Vec<T>, usize) {
        let mut shown = Vec::new();
        let mut hidden = 0;
        for item in self.cancellation.watch(items) {
            if self.settings.scope == Scope::All || self.in_scope(origin(&item)) {
                shown.push(item);
            } else {
                hidden += 1;
            }
        }
        (shown, hidden)
    }
}
