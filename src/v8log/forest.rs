//! The forest of maps: what was derived from what.

use std::sync::OnceLock;

use super::FrameId;
use crate::base::{Buckets, HashMap, Id, IdVec, Strings, Sym, define_id};
use crate::input::Extent;

define_id! {
    /// One lifetime of an address: V8 reuses addresses and never logs a map's death.
    MapId
}
define_id!(ExtentId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MapEdgeKind {
    InitialMap,
    Transition,
    ReplaceDescriptors,
    Normalize,
    SlowToFast,
    Other,
}

/// How a map came to be.
#[derive(Clone, Copy)]
pub struct MapEdge {
    pub kind: MapEdgeKind,
    /// The kind as V8 spells it.
    pub type_name: Sym,
    pub parent: Option<MapId>,
    /// The property or, for an initial map, the constructor.
    pub name: Sym,
    pub reason: Sym,
    pub frame: FrameId,
}

/// An object went to dictionary mode, whether or not that made a map.
#[derive(Clone, Copy)]
pub struct Normalization {
    pub time: u64,
    pub frame: FrameId,
    pub reason: Sym,
    pub from: Option<MapId>,
    pub to: Option<MapId>,
}

/// What tells a map from all others in V8's own terms.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Birth {
    address: u64,
    time: u64,
}

#[derive(Clone, Copy, Default)]
struct Description {
    instance_type: Option<Sym>,
    extent: Option<ExtentId>,
}

/// Invariants: no cycles, and at most one edge a map. A parent can be younger than its child.
#[derive(Clone, Default)]
pub struct Forest {
    births: IdVec<MapId, Birth>,
    edges: IdVec<MapId, Option<MapEdge>>,
    deprecated: IdVec<MapId, bool>,
    descriptions: IdVec<MapId, Description>,
    extents: IdVec<ExtentId, Extent>,
    /// For a map with no details: a child that has them, and differs by one more property.
    described_children: HashMap<MapId, MapId>,
    /// A union-find over trees, to refuse cycles: some ancestor of each map that has a parent.
    shortcuts: IdVec<MapId, Option<MapId>>,
    has_children: IdVec<MapId, bool>,
    layout: OnceLock<TreeLayout>,
}

/// What can only be known once the forest is whole.
#[derive(Clone)]
struct TreeLayout {
    roots: Vec<MapId>,
    children: Buckets<MapId>,
    /// Parents before children, and each subtree in one run.
    preorder: Vec<MapId>,
    figures: IdVec<MapId, TreeFigures>,
}

#[derive(Clone, Copy)]
struct TreeFigures {
    root: MapId,
    depth: u32,
    preorder: u32,
    descendants: u32,
}

impl Forest {
    #[inline]
    pub(super) fn start(&mut self, address: u64, time: u64) -> MapId {
        self.edges.push(None);
        self.deprecated.push(false);
        self.descriptions.push(Description::default());
        self.shortcuts.push(None);
        self.has_children.push(false);
        self.births.push(Birth { address, time })
    }

    /// Gives the map its edge, unless it has one or this would close a cycle.
    #[inline]
    pub(super) fn attach(&mut self, map: MapId, edge: MapEdge) -> bool {
        if self.edges[map].is_some() {
            return false;
        }
        if let Some(parent) = edge.parent {
            if self.is_in_tree_of(parent, map) {
                return false;
            }
            self.has_children[parent] = true;
        }
        self.edges[map] = Some(edge);
        self.shortcuts[map] = edge.parent;
        true
    }

    fn is_in_tree_of(&mut self, map: MapId, root: MapId) -> bool {
        // Nearly every map gets its edge before any child, which spares the search.
        map == root || self.has_children[root] && self.current_root(map) == root
    }

    /// Halves the path on the way, so that later searches are short.
    fn current_root(&mut self, mut map: MapId) -> MapId {
        while let Some(above) = self.shortcuts[map] {
            let higher = self.shortcuts[above].unwrap_or(above);
            self.shortcuts[map] = Some(higher);
            map = higher;
        }
        map
    }

    pub(super) fn deprecate(&mut self, map: MapId) {
        self.deprecated[map] = true;
    }

    pub(super) fn describe(
        &mut self,
        map: MapId,
        instance_type: Option<Sym>,
        text: Option<Extent>,
    ) {
        self.descriptions[map] = Description {
            instance_type,
            extent: text.map(|text| self.extents.push(text)),
        };
    }

    /// Lets each map without details take them from a child that adds a property. A transition that is named by a
    /// symbol may change the elements kind instead, as freezing does.
    pub(super) fn describe_by_children(&mut self, strings: &Strings) {
        for child in self.ids() {
            let of_child = self.descriptions[child];
            let name = self.added_property(child).map(|name| &strings[name]);
            let adds_property =
                self.is_transition(child) && name.is_some_and(|name| !name.starts_with("symbol("));
            if adds_property
                && of_child.extent.is_some()
                && let Some(parent) = self.parent(child)
                && self.descriptions[parent].extent.is_none()
            {
                self.descriptions[parent].instance_type = of_child.instance_type;
                self.described_children.insert(parent, child);
            }
        }
    }

    pub(super) fn described_child(&self, map: MapId) -> Option<MapId> {
        self.described_children.get(&map).copied()
    }

    pub(super) fn details_extent(&self, map: MapId) -> Option<Extent> {
        self.descriptions[map]
            .extent
            .map(|extent| self.extents[extent])
    }

    pub fn has_details(&self) -> bool {
        !self.extents.is_empty()
    }

    pub fn len(&self) -> usize {
        self.births.len()
    }

    pub fn is_empty(&self) -> bool {
        self.births.is_empty()
    }

    /// In order of creation.
    pub fn ids(&self) -> impl Iterator<Item = MapId> + Clone + use<> {
        self.births.ids()
    }

    /// Where the map was first seen, before any move.
    pub fn address(&self, map: MapId) -> u64 {
        self.births[map].address
    }

    pub fn birth(&self, map: MapId) -> Birth {
        self.births[map]
    }

    pub fn time(&self, map: MapId) -> u64 {
        self.births[map].time
    }

    pub fn edge(&self, map: MapId) -> Option<&MapEdge> {
        self.edges[map].as_ref()
    }

    pub fn kind(&self, map: MapId) -> Option<MapEdgeKind> {
        self.edge(map).map(|edge| edge.kind)
    }

    /// The name on the map's edge, unless that is a constructor's.
    pub fn added_property(&self, map: MapId) -> Option<Sym> {
        let edge = self.edge(map)?;
        let names_property = edge.kind != MapEdgeKind::InitialMap && edge.name != Sym::EMPTY;
        names_property.then_some(edge.name)
    }

    /// Whether the map came from adding a property in fast mode.
    pub fn is_transition(&self, map: MapId) -> bool {
        self.kind(map) == Some(MapEdgeKind::Transition)
    }

    /// Whether the map came from sending an object to dictionary mode.
    pub fn is_normalized(&self, map: MapId) -> bool {
        self.kind(map) == Some(MapEdgeKind::Normalize)
    }

    pub fn is_deprecated(&self, map: MapId) -> bool {
        self.deprecated[map]
    }

    pub fn instance_type(&self, map: MapId) -> Option<Sym> {
        self.descriptions[map].instance_type
    }

    pub fn parent(&self, map: MapId) -> Option<MapId> {
        self.edge(map)?.parent
    }

    /// The map and its parents, nearest first.
    pub fn lineage(&self, map: MapId) -> impl Iterator<Item = MapId> + '_ {
        std::iter::successors(Some(map), |&map| self.parent(map))
    }

    pub fn roots(&self) -> &[MapId] {
        &self.layout().roots
    }

    pub fn children(&self, map: MapId) -> &[MapId] {
        self.layout().children.get(map.index())
    }

    /// Every map, parents before their children.
    pub fn preorder(&self) -> &[MapId] {
        &self.layout().preorder
    }

    pub fn root(&self, map: MapId) -> MapId {
        self.layout().figures[map].root
    }

    pub fn depth(&self, map: MapId) -> u32 {
        self.layout().figures[map].depth
    }

    pub fn descendants(&self, map: MapId) -> u32 {
        self.layout().figures[map].descendants
    }

    /// Whether `ancestor` is a proper ancestor of `map`, in constant time.
    pub fn is_below(&self, map: MapId, ancestor: MapId) -> bool {
        let place = self.layout().figures[map].preorder;
        let subtree = self.layout().figures[ancestor];
        place > subtree.preorder && place - subtree.preorder <= subtree.descendants
    }

    /// For each of the chosen maps, how many chosen ones hang below it with no gap between. `None` for all others.
    pub fn count_below(&self, chosen: &[MapId], adds_ancestors: bool) -> IdVec<MapId, Option<u32>> {
        let mut below = IdVec::filled(None, self.len());
        for &map in chosen {
            below[map] = Some(0);
        }
        for &map in self.preorder().iter().rev() {
            let (Some(own), Some(parent)) = (below[map], self.parent(map)) else {
                continue;
            };
            if below[parent].is_some() || adds_ancestors {
                below[parent] = Some(below[parent].unwrap_or(0) + own + 1);
            }
        }
        below
    }

    /// For each map, how many of these are it or lie below it.
    pub fn count_in_subtrees(&self, counted: &[MapId]) -> IdVec<MapId, u32> {
        let mut counts = IdVec::filled(0, self.len());
        for &map in counted {
            counts[map] = 1;
        }
        for &map in self.preorder().iter().rev() {
            if let Some(parent) = self.parent(map) {
                counts[parent] += counts[map];
            }
        }
        counts
    }

    fn layout(&self) -> &TreeLayout {
        self.layout.get_or_init(|| TreeLayout::of(self))
    }
}

impl TreeLayout {
    fn of(forest: &Forest) -> Self {
        let roots: Vec<_> = forest
            .ids()
            .filter(|&map| forest.parent(map).is_none())
            .collect();
        let by_parent = forest
            .ids()
            .filter_map(|map| Some((forest.parent(map)?.index(), map)));
        let children = Buckets::new(forest.len(), by_parent);
        let as_root = |root| TreeFigures {
            root,
            depth: 0,
            preorder: 0,
            descendants: 0,
        };
        let mut figures: IdVec<MapId, _> = forest.ids().map(as_root).collect();

        // Going down gives each map its root, depth and place.
        let mut preorder = Vec::with_capacity(forest.len());
        let mut pending: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(map) = pending.pop() {
            figures[map].preorder = preorder.len() as u32;
            preorder.push(map);
            for &child in children.get(map.index()).iter().rev() {
                figures[child].root = figures[map].root;
                figures[child].depth = figures[map].depth + 1;
                pending.push(child);
            }
        }
        // Going back up counts its descendants.
        for &map in preorder.iter().rev() {
            if let Some(parent) = forest.parent(map) {
                figures[parent].descendants += figures[map].descendants + 1;
            }
        }
        Self {
            roots,
            children,
            preorder,
            figures,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn forest_of(maps: usize, links: impl IntoIterator<Item = (usize, usize)>) -> Forest {
        let mut forest = Forest::default();
        for address in 0..maps {
            forest.start(address as u64, 0);
        }
        for (parent, child) in links {
            let edge = MapEdge {
                kind: MapEdgeKind::Transition,
                type_name: Sym::EMPTY,
                parent: Some(MapId::at(parent)),
                name: Sym::EMPTY,
                reason: Sym::EMPTY,
                frame: FrameId::at(0),
            };
            forest.attach(MapId::at(child), edge);
        }
        forest
    }

    #[test]
    fn a_very_deep_chain_built_from_the_bottom_needs_no_recursion() {
        let forest = forest_of(
            200_000,
            (1..200_000)
                .rev()
                .map(|child| (child - 1, child))
                .chain([(199_999, 0)]),
        );
        assert_eq!(forest.depth(MapId::at(199_999)), 199_999);
        assert_eq!(forest.roots(), [MapId::at(0)]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn any_edges_give_a_forest_whose_figures_match_its_parent_links(
            links in prop::collection::vec((0..24_usize, 0..24_usize), 0..60),
        ) {
            let forest = forest_of(24, links);
            prop_assert_eq!(forest.preorder().len(), 24);
            for map in forest.ids() {
                let ancestors: Vec<_> = forest.lineage(map).skip(1).take(24).collect();
                prop_assert!(!ancestors.contains(&map));
                prop_assert_eq!(forest.depth(map) as usize, ancestors.len());
                prop_assert_eq!(forest.root(map), ancestors.last().copied().unwrap_or(map));
                prop_assert!(forest.ids().all(|other| forest.is_below(map, other) == ancestors.contains(&other)));
                let below = forest.ids().filter(|&other| forest.is_below(other, map)).count();
                prop_assert_eq!(forest.descendants(map) as usize, below);
                prop_assert!(forest.children(map).iter().all(|&child| forest.parent(child) == Some(map)));
            }
        }
    }
}
