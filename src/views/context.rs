//! Everything that a table is built from.

use std::sync::{Arc, LazyLock};

use super::{Need, Subject};
use crate::base::text::file_name;
use crate::base::units;
use crate::gc::{GcStats, Isolate};
use crate::heap::Heap;
use crate::load::{Capture, Loaded};
use crate::v8log::{Log, Origin, Scope};

/// Microseconds, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeRange {
    pub start: u64,
    pub end: u64,
}

impl TimeRange {
    pub fn contains(self, time: u64) -> bool {
        (self.start..=self.end).contains(&time)
    }
}

impl std::str::FromStr for TimeRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "expected START,END in milliseconds, such as 10,25.5 or auto,100";
        let bound = |text: &str, open_end| match text.trim() {
            "auto" => Ok(open_end),
            millis => millis
                .parse()
                .ok()
                .filter(|millis: &f64| *millis >= 0.0)
                .map(units::millis_to_micros)
                .ok_or(FORM),
        };
        let (start, end) = text.split_once(',').ok_or(FORM)?;
        let range = Self {
            start: bound(start, 0)?,
            end: bound(end, u64::MAX)?,
        };
        if range.start <= range.end {
            Ok(range)
        } else {
            Err("the start is after the end")
        }
    }
}

impl std::fmt::Display for TimeRange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.end {
            u64::MAX => write!(formatter, "from {}", units::moment(self.start)),
            end => write!(
                formatter,
                "{:.1}-{}",
                self.start as f64 / 1e3,
                units::moment(end)
            ),
        }
    }
}

/// What flags and keys choose.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub scope: Scope,
    pub range: Option<TimeRange>,
    pub chunks: usize,
    pub id: Option<u64>,
    /// Indices of the log, the snapshot, the isolate with object statistics, and its collection (the peak unless set).
    pub log: usize,
    pub heap: usize,
    pub isolate: usize,
    pub collection: Option<usize>,
    pub marked_collection: Option<usize>,
    /// Whether the explorer counts the IC records of code that has no feedback vector yet.
    pub shows_cold_code: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (range, id, log, heap, isolate, collection, marked_collection, shows_cold_code) =
            Default::default();
        Self {
            scope: Scope::Deps,
            chunks: 20,
            range,
            id,
            log,
            heap,
            isolate,
            collection,
            marked_collection,
            shows_cold_code,
        }
    }
}

#[derive(Clone)]
pub struct Context {
    pub loaded: Loaded,
    pub settings: Settings,
    pub needs: Need,
    /// What a link has narrowed the table to.
    pub focus: Option<Subject>,
    pub grouping: usize,
    pub is_screen: bool,
    /// This builds the other side of a comparison.
    is_baseline: bool,
}

static NO_LOG: LazyLock<Arc<Log>> = LazyLock::new(Arc::default);
static NO_HEAP: LazyLock<Arc<Heap>> = LazyLock::new(|| Arc::new(Heap::empty()));

impl Context {
    pub fn new(loaded: Loaded, settings: Settings, needs: Need) -> Self {
        Self {
            loaded,
            settings,
            needs,
            focus: None,
            grouping: 0,
            is_screen: false,
            is_baseline: false,
        }
    }

    pub fn focused(self, focus: Option<Subject>) -> Self {
        Self { focus, ..self }
    }

    pub fn on_screen(self, focus: Option<Subject>, grouping: usize) -> Self {
        Self {
            focus,
            grouping,
            is_screen: true,
            ..self
        }
    }

    pub fn with(&self, settings: Settings) -> Self {
        Self {
            settings,
            ..self.clone()
        }
    }

    pub fn capture(&self) -> &Arc<Capture> {
        &self.loaded.capture
    }

    /// The chosen log or, if that lacks what the table needs, the first that has it.
    pub fn log_index(&self) -> usize {
        let logs = &self.capture().logs;
        let suits = |&index: &usize| {
            logs.get(index)
                .is_some_and(|log| self.needs.is_met_by_log(log))
        };
        std::iter::once(self.settings.log)
            .chain(0..logs.len())
            .find(suits)
            .unwrap_or(self.settings.log)
    }

    pub fn log(&self) -> &Arc<Log> {
        self.capture().logs.get(self.log_index()).unwrap_or(&NO_LOG)
    }

    pub fn heap_index(&self) -> usize {
        let heaps = &self.capture().heaps;
        let suits = |&index: &usize| {
            heaps
                .get(index)
                .is_some_and(|heap| self.needs.is_met_by_heap(heap))
        };
        std::iter::once(self.settings.heap)
            .chain(0..heaps.len())
            .find(suits)
            .unwrap_or(self.settings.heap)
    }

    pub fn heap(&self) -> &Arc<Heap> {
        self.capture()
            .heaps
            .get(self.heap_index())
            .unwrap_or(&NO_HEAP)
    }

    /// The baseline's snapshot, if it is of the same kind.
    pub fn baseline_heap(&self) -> Option<&Arc<Heap>> {
        self.loaded
            .baseline
            .as_ref()?
            .heaps
            .iter()
            .find(|old| old.graph.is_dart == self.heap().graph.is_dart)
    }

    pub fn gc(&self) -> &Arc<GcStats> {
        &self.capture().gc
    }

    /// The chosen isolate, and the index of its chosen collection.
    pub fn isolate(&self) -> Option<(&Isolate, usize)> {
        let isolate = self.gc().isolates.get(self.settings.isolate)?;
        Some((
            isolate,
            self.settings
                .collection
                .filter(|&index| index < isolate.collections.len())
                .unwrap_or(isolate.peak),
        ))
    }

    /// What to compare with, and its name: the marked collection, or else the baseline if it has this table.
    pub fn baseline(&self) -> Option<(String, Self)> {
        let other = |capture: &Arc<Capture>, settings| {
            let loaded = Loaded {
                capture: capture.clone(),
                baseline: None,
            };
            Self {
                loaded,
                settings,
                is_baseline: true,
                focus: None,
                ..self.clone()
            }
        };
        let unmarked = Settings {
            marked_collection: None,
            ..self.settings.clone()
        };
        if let Some(marked) = self
            .settings
            .marked_collection
            .filter(|_| self.needs == Need::Collection)
        {
            let id = self.isolate()?.0.collections.get(marked)?.id;
            return Some((
                format!("GC {id}"),
                other(
                    self.capture(),
                    Settings {
                        collection: Some(marked),
                        ..unmarked
                    },
                ),
            ));
        }
        let old = self
            .loaded
            .baseline
            .as_ref()
            .filter(|old| self.needs.is_met_by(old))?;
        let isolate = unmarked
            .isolate
            .min(old.gc.isolates.len().saturating_sub(1));
        let name = if old.files.len() == 1 {
            file_name(&old.files[0].name)
        } else {
            "the baseline"
        };
        Some((
            name.to_owned(),
            other(
                old,
                Settings {
                    collection: None,
                    isolate,
                    ..unmarked
                },
            ),
        ))
    }

    pub fn is_comparing(&self) -> bool {
        self.is_baseline || self.baseline().is_some()
    }

    pub fn in_range(&self, time: u64) -> bool {
        self.settings.range.is_none_or(|range| range.contains(time))
    }

    pub fn in_scope(&self, origin: Origin) -> bool {
        self.settings.scope.includes(origin)
    }

    /// The items that are in scope, and how many are not.
    pub fn scoped<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        origin: impl Fn(&T) -> Origin,
    ) -> (Vec<T>, usize) {
        let mut seen = 0;
        let shown: Vec<_> = items
            .into_iter()
            .inspect(|_| seen += 1)
            .filter(|item| self.in_scope(origin(item)))
            .collect();
        let hidden = seen - shown.len();
        (shown, hidden)
    }
}
