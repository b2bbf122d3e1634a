//! Two snapshots of one process: what was added and removed, and what holds the new objects.

use super::{Classes, Heap, NodeId, NodeKind};
use crate::base::{HashMap, IdVec, fold_in_order, group_in_order};

#[derive(Default)]
pub struct ClassChange {
    pub name: String,
    /// Nodes of the newer snapshot.
    pub added: Vec<NodeId>,
    pub added_bytes: u64,
    pub removed: u64,
    pub removed_bytes: u64,
}

impl ClassChange {
    /// Takes an added node and its size, or only the size of a removed one.
    pub(super) fn count(&mut self, (added, bytes): (Option<NodeId>, u64)) {
        self.added.extend(added);
        self.removed += u64::from(added.is_none());
        *if added.is_some() {
            &mut self.added_bytes
        } else {
            &mut self.removed_bytes
        } += bytes;
    }
}

/// An old object, and the new ones whose nearest old dominator it is.
pub struct Holder {
    pub node: NodeId,
    pub added: Vec<NodeId>,
    pub added_bytes: u64,
}

impl Heap {
    fn nodes_by_id(&self) -> HashMap<u64, NodeId> {
        self.graph
            .nodes()
            .map(|node| (self.graph.id(node), node))
            .collect()
    }

    /// An object that changed class, say by being detached, leaves one and joins another.
    pub fn class_changes(&self, baseline: &Self) -> Vec<ClassChange> {
        let (new, old) = (
            self.classes(),
            &Classes::new(&baseline.graph, Some(&self.classes().shapes)),
        );
        let mut unmatched: HashMap<_, _> = old
            .all_members()
            .map(|node| (baseline.graph.id(node), node))
            .collect();
        let mut added = Vec::new();
        for node in new.all_members() {
            let (id, key) = (self.graph.id(node), new.key(new.of(node)));
            if unmatched
                .get(&id)
                .is_some_and(|&before| old.key(old.of(before)) == key)
            {
                unmatched.remove(&id);
            } else {
                added.push((key, (Some(node), self.graph.size(node))));
            }
        }
        let removed = old
            .all_members()
            .filter(|&node| unmatched.contains_key(&baseline.graph.id(node)));
        let removed =
            removed.map(|node| (old.key(old.of(node)), (None, baseline.graph.size(node))));
        let changes = fold_in_order(added.into_iter().chain(removed), ClassChange::count);
        changes
            .into_iter()
            .map(|((name, _), change)| ClassChange {
                name: name.to_owned(),
                ..change
            })
            .collect()
    }

    pub fn growth(&self, baseline: &Self) -> Vec<Holder> {
        let (graph, retention, old) = (&self.graph, self.retention(), baseline.nodes_by_id());
        let mut holders: IdVec<NodeId, NodeId> = graph.nodes().collect();
        for node in retention
            .top_down()
            .filter(|&node| !old.contains_key(&graph.id(node)))
        {
            holders[node] = retention
                .dominator(node)
                .map_or(node, |dominator| holders[dominator]);
        }
        let held = graph
            .nodes()
            .filter(|&node| holders[node] != node)
            .map(|node| (holders[node], node));
        let holder = |(node, added): (NodeId, Vec<NodeId>)| Holder {
            node,
            added_bytes: added.iter().map(|&new| graph.size(new)).sum(),
            added,
        };
        let mut holders: Vec<_> = group_in_order(held).into_iter().map(holder).collect();
        holders.sort_by_key(|holder| std::cmp::Reverse(holder.added_bytes));
        holders
    }

    /// Within a process an id stays with its object. Between processes, even of one program, ids soon drift apart.
    pub fn seems_same_process_as(&self, baseline: &Self) -> bool {
        const MOST_MISMATCHES_PER_THOUSAND: u64 = 5;
        let old = baseline.nodes_by_id();
        let (mut shared, mut mismatched) = (0, 0);
        for node in self
            .graph
            .nodes()
            .filter(|&node| matches!(self.graph.kind(node), NodeKind::Object | NodeKind::Closure))
        {
            if let Some(&before) = old.get(&self.graph.id(node)) {
                shared += 1;
                mismatched += u64::from(baseline.graph.name(before) != self.graph.name(node));
            }
        }
        shared > 0 && mismatched * 1000 <= shared * MOST_MISMATCHES_PER_THOUSAND
    }
}
