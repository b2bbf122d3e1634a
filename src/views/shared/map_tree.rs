//! The transition tree, as far as scope, time range and focus let it show.

use std::sync::Arc;

use super::maps::{property_name, shape_name, step};
use crate::base::text::list_some;
use crate::base::{Id, IdVec};
use crate::table::{Cell, Column, Linked, Matcher, RowId, Rows, Shape, Tone};
use crate::v8log::{EdgeKind, Log, MapId};
use crate::views::{Context, Sheet, Subject};

const NAMES_PREVIEWED: usize = 3;
/// Bounds the cost of a root's label.
const CHILDREN_COMPARED: usize = 2000;

pub struct MapTree {
    log: Arc<Log>,
    columns: [Column; 5],
    /// For each map that is shown, how many shown maps hang below it.
    below: IdVec<MapId, Option<u32>>,
}

pub fn sheet(context: &Context) -> Sheet {
    let log = context.log();
    let (mut chosen, hidden) = super::maps::chosen(context);
    let mut note = None;
    match &context.focus {
        Some(Subject::Maps(set)) => note = Some(set.describe(log)),
        Some(Subject::Map(map)) => chosen.push(*map),
        _ => {}
    }
    // A narrowed tree starts at the topmost maps that qualify. Otherwise the ancestors of a shown map stay.
    let keeps_ancestors = note.is_none() && context.settings.range.is_none();
    let mut below = IdVec::filled(None, log.maps.len());
    chosen.into_iter().for_each(|map| below[map] = Some(0));
    for &map in log.maps.preorder().iter().rev() {
        if let (Some(own), Some(parent)) = (below[map], log.maps.parent(map)) {
            below[parent] = below[parent]
                .or(keeps_ancestors.then_some(0))
                .map(|others| others + own + 1);
        }
    }
    let columns = [
        Column::text("map").toned(),
        Column::text("state").titled("").toned(),
        Column::count("below").sorted(),
        Column::path("created_at"),
        Column::moment("time_us").minor(),
    ];
    Sheet::of(MapTree {
        log: log.clone(),
        columns,
        below,
    })
    .hiding(hidden)
    .noting(note)
}

fn map_of(row: RowId) -> MapId {
    MapId::at(row as usize)
}

impl MapTree {
    fn shown(&self, maps: impl Iterator<Item = MapId>) -> Vec<RowId> {
        maps.filter(|&map| self.below[map].is_some())
            .map(|map| map.index() as RowId)
            .collect()
    }

    fn is_top(&self, map: MapId) -> bool {
        self.log
            .maps
            .parent(map)
            .is_none_or(|parent| self.below[parent].is_none())
    }

    fn state(&self, map: MapId) -> Option<(&'static str, Tone)> {
        match self.log.maps.kind(map) {
            _ if self.log.maps.is_deprecated(map) => Some(("deprecated", Tone::Dim)),
            Some(EdgeKind::Normalize) => Some(("dictionary", Tone::Warning)),
            _ => None,
        }
    }

    fn label(&self, map: MapId) -> String {
        let log = &self.log;
        match log.maps.parent(map).filter(|_| self.is_top(map)) {
            Some(parent) => format!("{} {}", shape_name(log, parent), step(log, map)),
            None if self.is_top(map) && step(log, map) == "Object" => {
                format!("Object {}", self.commonest_start(map))
            }
            None => step(log, map),
        }
    }

    /// All literals are `Object`, so their roots are told apart by how their largest branch begins.
    fn commonest_start(&self, root: MapId) -> String {
        let (log, forest) = (&self.log, &self.log.maps);
        let largest_child = |&map: &MapId| {
            forest
                .children(map)
                .iter()
                .take(CHILDREN_COMPARED)
                .copied()
                .filter(|&child| self.below[child].is_some())
                .max_by_key(|&child| (self.below[child], std::cmp::Reverse(child)))
        };
        let branch = std::iter::successors(Some(root), largest_child)
            .skip(1)
            .take(2 * NAMES_PREVIEWED);
        let names = list_some(
            branch
                .filter_map(|map| forest.added_property(map))
                .map(|name| property_name(&log.strings[name])),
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
        self.shown(self.log.maps.ids().filter(|&map| self.is_top(map)))
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let (log, map) = (&self.log, map_of(row));
        match column {
            0 => self.label(map).into(),
            1 => self.state(map).map(|(state, _)| state).into(),
            2 => self.below[map].into(),
            3 => log
                .maps
                .edge(map)
                .map(|edge| log.location(edge.position).short())
                .into(),
            _ => log.maps.time(map).into(),
        }
    }

    fn shape(&self) -> Shape {
        Shape::Chains
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.shown(self.log.maps.children(map_of(row)).iter().copied())
    }

    fn child_count(&self, row: RowId) -> usize {
        if self.below[map_of(row)] > Some(0) {
            self.log.maps.children(map_of(row)).len()
        } else {
            0
        }
    }

    fn tone(&self, row: RowId) -> Tone {
        self.state(map_of(row))
            .map_or(Tone::Plain, |(_, tone)| tone)
    }

    fn key(&self, row: RowId) -> u64 {
        row
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        let (log, map) = (&self.log, map_of(row));
        if self.is_top(map) {
            matcher.offer(super::maps::class_name(log, map));
        }
        let edge = log.maps.edge(map);
        let names = edge
            .into_iter()
            .flat_map(|edge| [edge.name, edge.reason])
            .chain(log.maps.instance_type(map));
        names.for_each(|name| matcher.offer(&log.strings[name]));
        if let Some(script) = edge.and_then(|edge| log.location(edge.position).script) {
            matcher.offer(&script);
        }
        matcher.offer(self.state(map).map_or("", |(state, _)| state));
        matcher.offer_address(log.maps.address(map));
    }
}

impl Linked<Subject> for MapTree {
    fn subject(&self, row: RowId) -> Option<Subject> {
        Some(Subject::Map(map_of(row)))
    }
}
