//! The transition tree of a log, as far as scope, time range and focus let it show.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use super::chains::{ChainedMaps, ShownMaps};
use super::forks;
use super::names::{name_of_map, step_to_map};
use super::selection::chosen_maps;
use crate::base::{IdVec, Owned, stable_hash};
use crate::load::JoinedMaps;
use crate::source::Origin;
use crate::table::{Cell, Column, Matcher, Notation, Tone};
use crate::v8log::{Log, MapId, MapSet};
use crate::views::{Context, Sheet, Subject};

/// A single top row with maps of the user's does not earn a column, unless the top rows are fewer than this.
const MOST_TOPS_FOR_ONE_OWN: usize = 10;

struct LoggedMaps {
    log: Arc<Log>,
    live: Option<Arc<JoinedMaps>>,
    columns: Vec<Column>,
    /// For each map that is shown, how many shown maps hang below it.
    below: IdVec<MapId, Option<u32>>,
    /// How many of them the user's own code made, itself included.
    own: IdVec<MapId, u32>,
    /// The map that a link leads to ends its chain, so that it has a row.
    focus: Option<MapId>,
}

pub fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    if let Some(Subject::Maps(set)) = &context.focus
        && let MapSet::SeenAt(site) = set.id
    {
        return Ok(forks::sheet(context, &set.sibling(site))?.noting(set.id.describe(log)));
    }
    let (mut chosen, hidden) = chosen_maps(context);
    let mut notes = Vec::new();
    let mut focus = None;
    // A narrowed tree starts at the topmost maps that qualify. Otherwise the ancestors of a shown map stay.
    let mut keeps_ancestors = context.settings.range.is_none();
    match &context.focus {
        Some(Subject::Maps(set)) => {
            notes.push(set.id.describe(log));
            keeps_ancestors = false;
        }
        // The map that a link leads to is shown, whatever the scope.
        Some(Subject::Map(map)) if context.in_range(log.maps.time(map.id)) => {
            chosen.push(map.id);
            focus = Some(map.id);
        }
        _ => {}
    }
    let below = log.maps.count_below(&chosen, keeps_ancestors);
    chosen.retain(|&map| log.origin_of_map(map) == Origin::App);
    let mut maps = LoggedMaps {
        log: log.clone(),
        live: context.capture.joined_maps_of_log(&context.file).cloned(),
        columns: Vec::new(),
        below,
        own: log.maps.count_in_subtrees(&chosen),
        focus,
    };
    maps.columns = columns(maps.needs_own_column());
    Ok(Sheet {
        notes,
        ..Sheet::of(ChainedMaps(maps))
            .hiding(hidden)
            .or_say("No map was made here. Esc clears the range.")
    })
}

fn columns(has_own_column: bool) -> Vec<Column> {
    let mut columns = vec![Column::new("map", Notation::Trail).toned()];
    if has_own_column {
        columns.push(Column::count("own").titled("Yours").sorted());
    }
    columns.extend([
        Column::count("maps").major().sorted_if(!has_own_column),
        Column::count("objects").major(),
        Column::bytes("bytes").minor(),
        Column::path("made_at"),
        Column::moment("time_us").minor(),
    ]);
    columns
}

impl LoggedMaps {
    fn is_shown(&self, map: MapId) -> bool {
        self.below[map].is_some()
    }

    fn is_top(&self, map: MapId) -> bool {
        self.is_shown(map)
            && self
                .log
                .maps
                .parent(map)
                .is_none_or(|parent| !self.is_shown(parent))
    }

    /// Not if it would be blank in nearly every row, or repeat the count of all maps.
    fn needs_own_column(&self) -> bool {
        let tops: Vec<_> = self
            .log
            .maps
            .ids()
            .filter(|&map| self.is_top(map))
            .collect();
        let with_own = tops.iter().filter(|&&top| self.own[top] > 0).count();
        let has_others = tops
            .iter()
            .any(|&top| Some(self.own[top]) <= self.below[top]);
        let is_common = with_own > 1 || with_own == 1 && tops.len() < MOST_TOPS_FOR_ONE_OWN;
        is_common && has_others
    }

    /// This order breaks the ties of a sort.
    fn largest_first(&self, maps: impl Iterator<Item = MapId>) -> Vec<MapId> {
        let mut shown: Vec<_> = maps.filter(|&map| self.is_shown(map)).collect();
        shown.sort_by_cached_key(|&map| Reverse(self.below[map]));
        shown
    }

    fn only_child(&self, map: MapId) -> Option<MapId> {
        let mut shown = self
            .log
            .maps
            .children(map)
            .iter()
            .filter(|&&child| self.is_shown(child));
        match (shown.next(), shown.next()) {
            (Some(&only), None) => Some(only),
            _ => None,
        }
    }
}

pub fn tone_of_map(log: &Log, map: MapId) -> Tone {
    if log.maps.is_deprecated(map) {
        Tone::Dim
    } else if log.maps.is_normalized(map) {
        Tone::Warning
    } else {
        Tone::Plain
    }
}

impl ShownMaps for LoggedMaps {
    type Map = MapId;

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn tops(&self) -> Vec<MapId> {
        self.largest_first(self.log.maps.ids().filter(|&map| self.is_top(map)))
    }

    fn parent(&self, map: MapId) -> Option<MapId> {
        self.log.maps.parent(map)
    }

    fn children(&self, map: MapId) -> Vec<MapId> {
        self.largest_first(self.log.maps.children(map).iter().copied())
    }

    fn child_count(&self, map: MapId) -> usize {
        match self.below[map] {
            None | Some(0) => 0,
            Some(_) => self.log.maps.children(map).len(),
        }
    }

    /// In a chain, one function adds one property after the other. The first step of each side of a fork is in none,
    /// since it is what differs.
    fn next_in_chain(&self, map: MapId) -> Option<MapId> {
        let forest = &self.log.maps;
        let is_only_child = self.below[forest.parent(map)?] == Some(self.below[map]? + 1);
        if !is_only_child || self.focus == Some(map) {
            return None;
        }
        let next = self.only_child(map)?;
        let adds_property = |map| forest.added_property(map).is_some();
        let function = |map| self.log.frame_of_map(map).map(|frame| frame.function);
        let is_alike = function(map) == function(next)
            && forest.is_deprecated(map) == forest.is_deprecated(next);
        (adds_property(map) && adds_property(next) && is_alike).then_some(next)
    }

    fn label(&self, map: MapId) -> String {
        let mut label = self.step_name(map);
        if let Some(parent) = self.parent(map)
            && self.is_top(map)
        {
            label = format!("{} {label}", name_of_map(&self.log, parent));
        }
        if self.log.maps.is_deprecated(map) {
            label += " (deprecated)";
        }
        label
    }

    fn step_name(&self, map: MapId) -> String {
        step_to_map(&self.log, map)
    }

    fn cell(&self, map: MapId, column: &str) -> Cell<'_> {
        let live = || {
            self.live
                .as_ref()
                .map(|live| live.objects_in_branch(map))
                .filter(|objects| objects.count > 0)
        };
        match column {
            "own" => Some(self.own[map]).filter(|&own| own > 0).into(),
            "maps" => self.below[map].map(|below| below + 1).into(),
            "objects" => live().map(|objects| objects.count).into(),
            "bytes" => live().map(|objects| objects.bytes).into(),
            "made_at" => self.log.location_of_map(map).short().into(),
            _ => self.log.maps.time(map).into(),
        }
    }

    fn tone(&self, map: MapId) -> Tone {
        tone_of_map(&self.log, map)
    }

    fn key(&self, map: MapId) -> u64 {
        stable_hash(self.log.maps.birth(map))
    }

    fn offer(&self, map: MapId, matcher: &mut Matcher) {
        let log = &self.log;
        if self.is_top(map) {
            matcher.offer(log.class_name(map));
        }
        if let Some(edge) = log.maps.edge(map) {
            matcher.offer(&log.strings[edge.name]);
            matcher.offer(&log.strings[edge.reason]);
        }
        if log.maps.added_property(map).is_none() {
            matcher.offer(&self.step_name(map));
        }
        if log.maps.is_deprecated(map) {
            matcher.offer("deprecated");
        }
        matcher.offer_address(log.maps.address(map));
        matcher.offer(log.instance_type(map).unwrap_or_default());
        matcher.offer(log.location_of_map(map).script_name().unwrap_or_default());
    }

    fn subject(&self, map: MapId) -> Subject {
        Subject::Map(Owned::new(&self.log, map))
    }
}
