//! The children of open rows, fetched when first needed, and walking from one row to the next.

use std::sync::Arc;

use super::folds::{Expansion, RowPathHash};
use super::{BranchRow, Outline};
use crate::base::{HashMap, stable_hash};
use crate::table::{Arrangement, RowId, Structure};

/// An index in `Outline::branches`.
pub(super) type BranchId = usize;

pub(super) const ROOT_BRANCH: BranchId = 0;

/// The children of one open row, or the roots.
pub(super) struct Branch {
    /// `None` for the roots.
    pub parent: Option<BranchRow>,
    /// The path down to the parent.
    pub path: RowPathHash,
    pub rows: Arc<[RowId]>,
    pub indent: usize,
    /// For each indent further out, nearest in the lowest bit: whether more rows follow there, so that its line goes on.
    pub guides: u64,
    /// The row that stood for this branch's only row and the chain below it, until the user unfolded it.
    pub folded_row: Option<RowId>,
    /// How far its rows are open, unless the user folded them later.
    pub inherited: Expansion,
    /// The branches fetched so far, by index in `rows`. A row that has an entry is open.
    pub child_branches: HashMap<usize, BranchId>,
}

/// On the screen.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::table) enum WalkDirection {
    Up,
    Down,
}

impl Branch {
    pub fn of_roots(arrangement: &Arrangement, open_levels: u32) -> Self {
        Self {
            parent: None,
            // Every path starts with the search, which keeps the folds made during one apart from the others.
            path: stable_hash(arrangement.query.filter.trim()),
            rows: arrangement.children(None).into(),
            indent: 0,
            guides: 0,
            folded_row: None,
            inherited: Expansion::initial(open_levels),
            child_branches: HashMap::new(),
        }
    }
}

impl BranchRow {
    pub(super) fn first_of(branch: BranchId) -> Self {
        Self { branch, index: 0 }
    }
}

impl Outline {
    pub(in crate::table) fn row(&self, at: BranchRow) -> RowId {
        self.branches[at.branch].rows[at.index]
    }

    pub(super) fn parent(&self, at: BranchRow) -> Option<BranchRow> {
        self.branches[at.branch].parent
    }

    /// The row's parents, nearest first.
    pub(in crate::table) fn ancestors(&self, at: BranchRow) -> impl Iterator<Item = BranchRow> {
        std::iter::successors(self.parent(at), |&at| self.parent(at))
    }

    pub(in crate::table) fn sibling(
        &self,
        at: BranchRow,
        direction: WalkDirection,
    ) -> Option<BranchRow> {
        let index = match direction {
            WalkDirection::Up => at.index.checked_sub(1)?,
            WalkDirection::Down => at.index + 1,
        };
        let exists = index < self.branches[at.branch].rows.len();
        exists.then_some(BranchRow { index, ..at })
    }

    /// Whether the row is an only child, in a table that shows runs of those as chains.
    pub(super) fn is_chain_link(&self, at: BranchRow) -> bool {
        let branch = &self.branches[at.branch];
        let is_only_child = branch.parent.is_some() && branch.rows.len() == 1;
        is_only_child && self.arrangement.rows.structure() == Structure::Chains
    }

    /// The rows that the screen shows above or below `start`, nearest first.
    pub(super) fn walk(
        &mut self,
        start: BranchRow,
        direction: WalkDirection,
    ) -> impl Iterator<Item = BranchRow> {
        // `successors` would look one row ahead, and so fetch children that nobody asked for.
        let mut at = start;
        std::iter::from_fn(move || {
            at = match direction {
                WalkDirection::Up => self.row_above(at)?,
                WalkDirection::Down => self.row_below(at)?,
            };
            Some(at)
        })
    }

    fn row_above(&mut self, at: BranchRow) -> Option<BranchRow> {
        match self.sibling(at, WalkDirection::Up) {
            Some(sibling) => Some(self.last_in_subtree(sibling)),
            None => self.parent(at),
        }
    }

    fn row_below(&mut self, at: BranchRow) -> Option<BranchRow> {
        if let Some(children) = self.child_branch(at) {
            return Some(BranchRow::first_of(children));
        }
        std::iter::once(at)
            .chain(self.ancestors(at))
            .find_map(|at| self.sibling(at, WalkDirection::Down))
    }

    /// The bottom row of the whole outline, which must not be empty.
    pub(super) fn last_row(&mut self) -> BranchRow {
        self.last_in_subtree(self.last_of(ROOT_BRANCH))
    }

    /// The row itself, if it shows no children.
    fn last_in_subtree(&mut self, mut at: BranchRow) -> BranchRow {
        while let Some(children) = self.child_branch(at) {
            at = self.last_of(children);
        }
        at
    }

    fn last_of(&self, branch: BranchId) -> BranchRow {
        let index = self.branches[branch].rows.len() - 1;
        BranchRow { branch, index }
    }

    /// The row's children, if it is open and has any. The first call fetches them.
    ///
    /// Children that are too many to order within a frame are left to a worker. The row is noted in `wanted`, and
    /// shows no children until the worker is done.
    pub(super) fn child_branch(&mut self, at: BranchRow) -> Option<BranchId> {
        if let Some(&fetched) = self.branches[at.branch].child_branches.get(&at.index) {
            return Some(fetched);
        }
        let row = self.row(at);
        if self.arrangement.rows.child_count(row) == 0 {
            return None;
        }
        let expansion = self.expansion(at);
        if expansion.is_closed() || self.is_cycle(at) {
            return None;
        }
        let Some(children) = self.arrangement.ready_children(row) else {
            self.wanted = Some(row);
            return None;
        };
        // `child_count` is only an upper bound.
        if children.is_empty() {
            return None;
        }
        Some(self.add_branch(at, children, expansion))
    }

    fn add_branch(
        &mut self,
        parent: BranchRow,
        rows: Arc<[RowId]>,
        parent_expansion: Expansion,
    ) -> BranchId {
        let outer = &self.branches[parent.branch];
        let continues_chain = self.is_chain_link(parent) && rows.len() == 1;
        let parent_has_next = parent.index + 1 < outer.rows.len();
        let (indent, guides) = if continues_chain {
            (outer.indent, outer.guides)
        } else {
            (
                outer.indent + 1,
                outer.guides << 1 | u64::from(parent_has_next),
            )
        };
        let branch = Branch {
            parent: Some(parent),
            path: self.path_key(parent),
            rows,
            indent,
            guides,
            folded_row: None,
            inherited: parent_expansion.for_children(outer.inherited),
            child_branches: HashMap::new(),
        };
        let id = self.branches.len();
        self.branches.push(branch);
        let outer = &mut self.branches[parent.branch];
        outer.child_branches.insert(parent.index, id);
        id
    }
}
