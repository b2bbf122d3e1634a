//! Which rows are open.
//!
//! Opening a subtree must not visit its rows, so it is recorded once, at its top, as a number of open levels. Each
//! branch below inherits one level fewer. A row thus has up to two expansions: the one that it inherits, and the
//! user's choice for that very row. Choices are numbered in order, and the later one wins.
//!
//! So a row that is closed inside an opened subtree stays closed, and opening the subtree again overrides that.

use super::BranchRow;
use super::Outline;
use crate::base::{HashMap, stable_hash};

/// A hash of the keys on a row's path, since a graph shows one row in many places.
pub(super) type RowPathHash = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    Leaf,
    Closed,
    Open,
    /// Open, while a worker puts its children in order.
    Pending,
    /// It stands for the same thing as one of its parents, and never opens.
    Cycle,
}

/// How far a row is open.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    /// 0 is closed, 1 shows the children, 2 also theirs, and so on.
    levels: u32,
    /// The choice that caused it, counted from 1. The table's initial state is 0.
    choice_number: u64,
}

/// The user's latest choice for each row that was opened or closed.
#[derive(Clone, Default)]
pub(super) struct FoldChoices {
    by_path: HashMap<RowPathHash, Expansion>,
    /// All the choices ever made, replaced ones included.
    pub count: u64,
}

impl Expansion {
    pub fn initial(levels: u32) -> Self {
        Self {
            levels,
            choice_number: 0,
        }
    }

    pub fn is_closed(self) -> bool {
        self.levels == 0
    }

    /// What the children of an open row inherit. `inherited` is what the row itself inherited.
    pub fn for_children(self, inherited: Self) -> Self {
        // Opening one level says nothing about the children, so their earlier folds must still count.
        let opens_children = self.levels > 1;
        let cause = if opens_children { self } else { inherited };
        Self {
            levels: self.levels - 1,
            choice_number: cause.choice_number,
        }
    }
}

impl FoldChoices {
    fn record(&mut self, path: RowPathHash, levels: u32) {
        self.count += 1;
        let expansion = Expansion {
            levels,
            choice_number: self.count,
        };
        self.by_path.insert(path, expansion);
    }
}

impl Outline {
    /// Also fetches the children of an open row, or asks a worker for them.
    pub(super) fn fold(&mut self, at: BranchRow) -> Fold {
        let row = self.row(at);
        if self.child_branch(at).is_some() {
            Fold::Open
        } else if self.is_cycle(at) {
            Fold::Cycle
        } else if self.arrangement.rows.child_count(row) == 0 {
            Fold::Leaf
        } else if self.expansion(at).is_closed() {
            Fold::Closed
        } else if self.arrangement.ready_children(row).is_none() {
            Fold::Pending
        } else {
            // It was opened, and turned out to have no children.
            Fold::Leaf
        }
    }

    pub(super) fn expansion(&self, at: BranchRow) -> Expansion {
        if self.is_unfolded {
            return Expansion::initial(1);
        }
        let inherited = self.branches[at.branch].inherited;
        if let Some(&chosen) = self.choices.by_path.get(&self.path_key(at))
            && chosen.choice_number > inherited.choice_number
        {
            return chosen;
        }
        let opens_by_default =
            self.is_chain_link(at) || self.arrangement.leads_to_match(self.row(at));
        if inherited.is_closed() && opens_by_default {
            return Expansion {
                levels: 1,
                ..inherited
            };
        }
        inherited
    }

    /// Records the user's choice. 0 levels closes the row.
    pub(super) fn set_open_levels(&mut self, at: BranchRow, levels: u32) {
        self.choices.record(self.path_key(at), levels);
        // The cached children inherited the old expansion. The next walk fetches them again.
        self.branches[at.branch].child_branches.remove(&at.index);
    }

    pub(super) fn path_key(&self, at: BranchRow) -> RowPathHash {
        let own_key = self.arrangement.rows.key(self.row(at));
        stable_hash((self.branches[at.branch].path, own_key))
    }

    pub(super) fn is_cycle(&self, at: BranchRow) -> bool {
        let vertex = |at| self.arrangement.rows.vertex(self.row(at));
        let Some(own) = vertex(at) else {
            return false;
        };
        self.ancestors(at).any(|above| vertex(above) == Some(own))
    }
}
