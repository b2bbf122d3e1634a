//! The transition tree, as far as scope, time range and focus let it show.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use super::selection::chosen_maps;
use crate::base::text::list_some;
use crate::base::{Id, IdVec, Owned, stable_hash};
use crate::source::Origin;
use crate::table::{Cell, Column, Linked, Matcher, RowId, Rows, Structure, Tone};
use crate::v8log::{Log, MapId};
use crate::views::{Context, Sheet, Subject};

const NAMES_PREVIEWED: usize = 3;
/// Bounds the cost of a root's label.
const CHILDREN_COMPARED: usize = 2000;

/// A shorter chain is as quickly read in rows of its own.
const FEWEST_FOLDED: usize = 3;
/// Of a longer chain, the first names and the last.
const NAMES_IN_CHAIN: usize = 6;

const LABEL: usize = 0;
const STATE: usize = 1;
const OWN: usize = 2;
const BELOW: usize = 3;
const CREATED_AT: usize = 4;

/// A chain of single transitions is one row, which is that of its last map.
struct MapTree {
    log: Arc<Log>,
    columns: [Column; 6],
    /// For each map that is shown, how many shown maps hang below it.
    below: IdVec<MapId, Option<u32>>,
    /// How many of them the user's own code made, itself included.
    own: IdVec<MapId, u32>,
    /// The map that a link leads to keeps its row.
    focus: Option<MapId>,
}

pub fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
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
        Some(Subject::Map(map)) => {
            chosen.push(map.id);
            focus = Some(map.id);
        }
        _ => {}
    }
    let columns = [
        Column::text("map").toned(),
        Column::text("state").titled("").toned(),
        Column::count("own").titled("Yours").sorted(),
        Column::count("below").titled("All").major(),
        Column::path("created_at"),
        Column::moment("time_us").minor(),
    ];
    let below = log.maps.count_below(&chosen, keeps_ancestors);
    chosen.retain(|&map| log.origin_of_map(map) == Origin::App);
    Ok(Sheet {
        notes,
        ..Sheet::of(MapTree {
            log: log.clone(),
            columns,
            below,
            own: log.maps.count_in_subtrees(&chosen),
            focus,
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

    /// This order breaks the ties among those that the user's code had no part in. Constructors come before the roots
    /// that V8 makes itself, which hold every module's exports and tables.
    fn rows_of(&self, maps: impl Iterator<Item = MapId>) -> Vec<RowId> {
        let mut shown: Vec<_> = maps.filter(|&map| self.is_shown(map)).collect();
        let is_runtime = |map| self.log.origin_of_map(map) == Origin::Runtime;
        shown.sort_by_cached_key(|&map| (is_runtime(map), Reverse(self.below[map])));
        shown
            .into_iter()
            .map(|map| self.row_for(map).index() as RowId)
            .collect()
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

    /// The next map, if this one is no more than a step toward it: the same function adds one property after the other.
    /// The first step of each side of a fork is more, since it is what differs.
    fn step_from(&self, map: MapId) -> Option<MapId> {
        let forest = &self.log.maps;
        let parent = forest.parent(map)?;
        let is_only_child = self.below[parent] == Some(self.below[map]? + 1);
        if !is_only_child || self.focus == Some(map) {
            return None;
        }
        let next = self.only_child(map)?;
        let adds_property = |map| forest.added_property(map).is_some();
        let function = |map| self.log.frame_of_map(map).map(|frame| frame.function);
        let is_alike = function(map) == function(next) && self.state(map) == self.state(next);
        (adds_property(map) && adds_property(next) && is_alike).then_some(next)
    }

    /// The map itself, or the end of the chain that it starts.
    fn row_for(&self, first: MapId) -> MapId {
        let chain = std::iter::successors(Some(first), |&map| self.step_from(map));
        match chain.enumerate().last() {
            Some((steps, last)) if steps + 1 >= FEWEST_FOLDED => last,
            _ => first,
        }
    }

    /// The maps that the row stands for, in order.
    fn chain_of(&self, last: MapId) -> Vec<MapId> {
        let earlier = |&map: &MapId| {
            let parent = self.log.maps.parent(map)?;
            self.step_from(parent).map(|_| parent)
        };
        let mut chain: Vec<_> = std::iter::successors(Some(last), earlier).collect();
        if chain.len() < FEWEST_FOLDED {
            chain.truncate(1);
        }
        chain.reverse();
        chain
    }

    fn first_of(&self, last: MapId) -> MapId {
        self.chain_of(last)[0]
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

    /// `+id +name +total`, or `+a +b +c +d +e … +z (26)`
    fn steps(&self, last: MapId) -> String {
        let chain = self.chain_of(last);
        let names = |maps: &[MapId]| {
            let names: Vec<_> = maps.iter().map(|&map| self.log.step_name(map)).collect();
            names.join(" ")
        };
        if chain.len() <= NAMES_IN_CHAIN {
            return names(&chain);
        }
        format!(
            "{} … {} ({})",
            names(&chain[..NAMES_IN_CHAIN - 1]),
            names(&[last]),
            chain.len()
        )
    }

    fn label(&self, map: MapId) -> String {
        let step = self.steps(map);
        match self.log.maps.parent(map) {
            Some(parent) if self.is_top(map) => format!("{} {step}", self.log.shape_name(parent)),
            None if step == "Object" => format!("Object {}", self.commonest_start(map)),
            _ => step,
        }
    }

    /// All literals are `Object`, so their roots are told apart by how their largest branch begins, the user's first.
    fn commonest_start(&self, root: MapId) -> String {
        let forest = &self.log.maps;
        let largest_child = |&map: &MapId| {
            let children = forest.children(map).iter().take(CHILDREN_COMPARED).copied();
            children
                .filter(|&child| self.is_shown(child))
                .max_by_key(|&child| (self.own[child], self.below[child], Reverse(child)))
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
            OWN => Some(self.own[self.first_of(map)])
                .filter(|&own| own > 0)
                .into(),
            BELOW => self.below[self.first_of(map)].map(|below| below + 1).into(),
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
        for step in self.chain_of(map) {
            if let Some(edge) = log.maps.edge(step) {
                matcher.offer(&log.strings[edge.name]);
                matcher.offer(&log.strings[edge.reason]);
            }
            matcher.offer_address(log.maps.address(step));
        }
        matcher.offer(log.instance_type(map).unwrap_or_default());
        matcher.offer(log.location_of_map(map).script_name().unwrap_or_default());
        matcher.offer(self.state(map).map_or("", |(state, _)| state));
    }
}

impl Linked<Subject> for MapTree {
    fn subject(&self, row: RowId) -> Option<Subject> {
        Some(Subject::Map(Owned::new(&self.log, map_of(row))))
    }
}
