//! The transition tree, as far as scope, time range and focus let it show.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use super::selection::chosen_maps;
use crate::base::text::list_some;
use crate::base::{Id, IdVec, Owned, stable_hash};
use crate::table::{Cell, Column, Linked, Matcher, RowId, Rows, Structure, Tone};
use crate::v8log::{Log, MapId};
use crate::views::{Context, Sheet, Subject};

const NAMES_PREVIEWED: usize = 3;
/// Bounds the cost of a root's label.
const CHILDREN_COMPARED: usize = 2000;

const LABEL: usize = 0;
const STATE: usize = 1;
const BELOW: usize = 2;
const CREATED_AT: usize = 3;

struct MapTree {
    log: Arc<Log>,
    columns: [Column; 5],
    /// For each map that is shown, how many shown maps hang below it.
    below: IdVec<MapId, Option<u32>>,
}

pub fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let (mut chosen, hidden) = chosen_maps(context);
    let mut notes = Vec::new();
    // A narrowed tree starts at the topmost maps that qualify. Otherwise the ancestors of a shown map stay.
    let mut keeps_ancestors = context.settings.range.is_none();
    match &context.focus {
        Some(Subject::Maps(set)) => {
            notes.push(set.id.describe(log));
            keeps_ancestors = false;
        }
        // The map that a link leads to is shown, whatever the scope.
        Some(Subject::Map(map)) => chosen.push(map.id),
        _ => {}
    }
    let columns = [
        Column::text("map").toned(),
        Column::text("state").titled("").toned(),
        Column::count("below").sorted(),
        Column::path("created_at"),
        Column::moment("time_us").minor(),
    ];
    let below = log.maps.count_below(&chosen, keeps_ancestors);
    Ok(Sheet {
        notes,
        ..Sheet::of(MapTree {
            log: log.clone(),
            columns,
            below,
        })
        .hiding(hidden)
    })
}

fn map_of(row: RowId) -> MapId {
    MapId::at(row as usize)
}

impl MapTree {
    fn is_shown(&self, map: MapId) -> bool {
        self.below[map].is_some()
    }

    fn rows_of(&self, maps: impl Iterator<Item = MapId>) -> Vec<RowId> {
        maps.filter(|&map| self.is_shown(map))
            .map(|map| map.index() as RowId)
            .collect()
    }

    fn is_top(&self, map: MapId) -> bool {
        self.log
            .maps
            .parent(map)
            .is_none_or(|parent| !self.is_shown(parent))
    }

    fn state(&self, map: MapId) -> Option<(&'static str, Tone)> {
        if self.log.maps.is_deprecated(map) {
            Some(("deprecated", Tone::Dim))
        } else if self.log.maps.is_normalized(map) {
            Some(("dictionary", Tone::Warning))
        } else {
            None
        }
    }

    fn label(&self, map: MapId) -> String {
        let step = self.log.step_name(map);
        match self.log.maps.parent(map) {
            Some(parent) if self.is_top(map) => format!("{} {step}", self.log.shape_name(parent)),
            None if step == "Object" => format!("Object {}", self.commonest_start(map)),
            _ => step,
        }
    }

    /// All literals are `Object`, so their roots are told apart by how their largest branch begins.
    fn commonest_start(&self, root: MapId) -> String {
        let forest = &self.log.maps;
        let largest_child = |&map: &MapId| {
            let children = forest.children(map).iter().take(CHILDREN_COMPARED).copied();
            children
                .filter(|&child| self.is_shown(child))
                .max_by_key(|&child| (self.below[child], Reverse(child)))
        };
        // Some steps add no property.
        let branch =
            std::iter::successors(largest_child(&root), largest_child).take(2 * NAMES_PREVIEWED);
        let added = branch.filter_map(|map| forest.added_property(map));
        let names = list_some(
            added.map(|name| self.log.property_name(name)),
            NAMES_PREVIEWED,
        );
        if names.is_empty() {
            names
        } else {
            format!("({names})")
        }
    }
}

impl Rows for MapTree {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        self.rows_of(self.log.maps.ids().filter(|&map| self.is_top(map)))
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let map = map_of(row);
        match column {
            LABEL => self.label(map).into(),
            STATE => self.state(map).map(|(state, _)| state).into(),
            BELOW => self.below[map].into(),
            CREATED_AT => self
                .log
                .frame_of_map(map)
                .map(|frame| frame.location().short())
                .into(),
            _ => self.log.maps.time(map).into(),
        }
    }

    fn structure(&self) -> Structure {
        Structure::Chains
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.rows_of(self.log.maps.children(map_of(row)).iter().copied())
    }

    fn child_count(&self, row: RowId) -> usize {
        match self.below[map_of(row)] {
            None | Some(0) => 0,
            Some(_) => self.log.maps.children(map_of(row)).len(),
        }
    }

    fn tone(&self, row: RowId) -> Tone {
        self.state(map_of(row))
            .map_or(Tone::Plain, |(_, tone)| tone)
    }

    fn key(&self, row: RowId) -> u64 {
        stable_hash(self.log.maps.birth(map_of(row)))
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        let log = &self.log;
        let map = map_of(row);
        if self.is_top(map) {
            matcher.offer(log.class_name(map));
        }
        if let Some(edge) = log.maps.edge(map) {
            matcher.offer(&log.strings[edge.name]);
            matcher.offer(&log.strings[edge.reason]);
        }
        matcher.offer(log.instance_type(map).unwrap_or_default());
        matcher.offer(log.location_of_map(map).script_name().unwrap_or_default());
        matcher.offer(self.state(map).map_or("", |(state, _)| state));
        matcher.offer_address(log.maps.address(map));
    }
}

impl Linked<Subject> for MapTree {
    fn subject(&self, row: RowId) -> Option<Subject> {
        Some(Subject::Map(Owned::new(&self.log, map_of(row))))
    }
}
