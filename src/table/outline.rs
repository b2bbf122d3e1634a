//! A cursor in a tree of which some rows are open. Every step costs the same with a million rows as with ten.
//!
//! Rows are never numbered from the top. The screen is drawn by walking from the cursor, and a row's children are
//! only fetched when a walk passes through it.

use std::sync::Arc;

use super::{Arrangement, RowId, Shape};
use crate::base::{HashMap, stable_hash};

/// How deep "open the subtree" goes. It bounds the jump to the last row, and a graph has no bottom.
const SUBTREE_LEVELS: u32 = 1000;

/// A hash of the keys on a row's path, since a graph shows one row in many places.
type PathKey = u64;

#[derive(Clone, Copy, PartialEq)]
struct Position {
    branch: usize,
    index: usize,
}

/// The children of one open row, or the roots.
struct Branch {
    parent: Option<Position>,
    path: PathKey,
    rows: Arc<[RowId]>,
    indent: usize,
    /// What its rows do unless they were folded later.
    inherited: Opening,
    /// By index in `rows`.
    branches: HashMap<usize, usize>,
}

#[derive(Clone, Copy, Default)]
struct Opening {
    /// 0 is closed.
    levels: u32,
    /// Opening a subtree overrides the earlier folds inside it.
    when: u64,
}

/// What survives when the rows are sorted, searched or built again.
#[derive(Clone, Default)]
pub struct Bookmark {
    folds: HashMap<PathKey, Opening>,
    clock: u64,
    /// The id and the key of each row down to the cursor.
    path: Vec<(RowId, u64)>,
    rows_above: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    Leaf,
    Closed,
    Open,
    /// Open, while a worker puts its children in order.
    Pending,
    Cycle,
}

pub struct VisibleRow {
    pub row: RowId,
    pub indent: usize,
    /// The only child of an only child, drawn at its parent's indent.
    pub continues_chain: bool,
    pub fold: Fold,
    pub is_cursor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Down(usize),
    Up(usize),
    First,
    Last,
    Parent,
    NextSibling,
    PreviousSibling,
    NextMark,
    PreviousMark,
    /// Opens, or else enters.
    In,
    /// Closes, or else goes to the parent.
    Out,
    Toggle,
    OpenSubtree,
}

pub struct Outline {
    pub arrangement: Arc<Arrangement>,
    branches: Vec<Branch>,
    folds: HashMap<PathKey, Opening>,
    clock: u64,
    cursor: Position,
    /// The rows on the screen above the cursor.
    rows_above: usize,
    /// A row whose children must be prepared before it can show them.
    pub wanted: Option<RowId>,
}

impl Outline {
    /// May sort long lists, so it belongs on a worker.
    pub fn new(arrangement: Arc<Arrangement>, open_levels: u32, bookmark: Bookmark) -> Self {
        // What is folded during a search is kept apart from what was folded before.
        let path = stable_hash(arrangement.query.filter.trim());
        let inherited = Opening {
            levels: open_levels,
            when: 0,
        };
        let roots = Branch {
            parent: None,
            path,
            rows: arrangement.children(None).into(),
            indent: 0,
            inherited,
            branches: HashMap::new(),
        };
        let Bookmark {
            folds,
            clock,
            path,
            rows_above,
        } = bookmark;
        let cursor = Position {
            branch: 0,
            index: 0,
        };
        let mut outline = Self {
            arrangement,
            branches: vec![roots],
            folds,
            clock,
            cursor,
            rows_above,
            wanted: None,
        };
        outline.descend(path.into_iter().map(|(row, key)| (row, Some(key))));
        outline
    }

    pub fn bookmark(&self) -> Bookmark {
        let mut path: Vec<_> = self
            .lineage()
            .map(|row| (row, self.arrangement.rows.key(row)))
            .collect();
        path.reverse();
        Bookmark {
            folds: self.folds.clone(),
            clock: self.clock,
            path,
            rows_above: self.rows_above,
        }
    }

    /// Opens the path and puts the cursor at its end, in the middle of the screen. It belongs on a worker.
    pub fn reveal(&mut self, path: &[RowId]) {
        self.descend(path.iter().map(|&row| (row, None)));
        self.rows_above = usize::MAX;
    }

    fn descend(&mut self, path: impl Iterator<Item = (RowId, Option<u64>)>) {
        let arrangement = self.arrangement.clone();
        for (depth, (row, key)) in path.enumerate() {
            let branch = if depth == 0 {
                Some(0)
            } else {
                self.force_open(self.cursor)
            };
            let Some(branch) = branch else { return };
            let siblings = &self.branches[branch].rows;
            let has_key =
                |&sibling: &RowId| key.is_none_or(|key| arrangement.rows.key(sibling) == key);
            let same = siblings
                .iter()
                .position(|sibling| *sibling == row && has_key(sibling));
            let Some(index) = same.or_else(|| key.and_then(|_| siblings.iter().position(has_key)))
            else {
                return;
            };
            self.cursor = Position { branch, index };
        }
    }

    fn force_open(&mut self, position: Position) -> Option<usize> {
        self.arrangement.prepare(self.row(position));
        if self.opening(position).levels == 0 {
            self.set_levels(position, 1);
        }
        self.open_branch(position)
    }

    pub fn roots(&self) -> &[RowId] {
        &self.branches[0].rows
    }

    pub fn selected(&self) -> Option<RowId> {
        self.branches[self.cursor.branch]
            .rows
            .get(self.cursor.index)
            .copied()
    }

    /// The selected row and its parents, nearest first.
    pub fn lineage(&self) -> impl Iterator<Item = RowId> {
        self.positions_up_from(self.cursor)
            .take_while(|_| self.selected().is_some())
            .map(|position| self.row(position))
    }

    /// The cursor's place among its siblings, from 1, and their number.
    pub fn rank(&self) -> (usize, usize) {
        let siblings = self.branches[self.cursor.branch].rows.len();
        (siblings.min(self.cursor.index + 1), siblings)
    }

    /// Returns whether anything changed.
    pub fn apply(&mut self, motion: Motion) -> bool {
        let (before, clock) = (self.cursor, self.clock);
        if self.selected().is_none() {
            return false;
        }
        let is_open = matches!(self.fold(before), Fold::Open | Fold::Pending);
        match motion {
            Motion::Down(rows) => (0..rows).for_each(|_| self.step(Self::next, 1)),
            Motion::Up(rows) => (0..rows).for_each(|_| self.step(Self::previous, -1)),
            Motion::First => self.jump(Some(Position {
                branch: 0,
                index: 0,
            })),
            Motion::Last => {
                let last = self.last_below(Position {
                    branch: 0,
                    index: self.branches[0].rows.len() - 1,
                });
                self.jump(Some(last));
            }
            Motion::Out | Motion::Toggle if is_open => self.set_levels(before, 0),
            Motion::Parent | Motion::Out => self.jump(self.branches[before.branch].parent),
            Motion::NextSibling => self.jump(self.sibling(before, 1)),
            Motion::PreviousSibling => self.jump(self.sibling(before, -1)),
            Motion::NextMark => self.jump(self.marked_sibling(1)),
            Motion::PreviousMark => self.jump(self.marked_sibling(-1)),
            Motion::In if is_open => self.step(Self::next, 1),
            Motion::In | Motion::Toggle if self.fold(before) == Fold::Closed => {
                self.set_levels(before, 1)
            }
            Motion::OpenSubtree => self.set_levels(before, SUBTREE_LEVELS),
            Motion::In | Motion::Toggle => {}
        }
        self.fold(self.cursor);
        before != self.cursor || clock != self.clock
    }

    fn step(&mut self, neighbour: fn(&mut Self, Position) -> Option<Position>, rows: isize) {
        if let Some(position) = neighbour(self, self.cursor) {
            self.cursor = position;
            self.rows_above = if self.rows_above == usize::MAX {
                usize::MAX
            } else {
                self.rows_above.saturating_add_signed(rows)
            };
        }
    }

    /// Keeps the screen still if the target is near, and centres it otherwise.
    fn jump(&mut self, target: Option<Position>) {
        const NEAR: isize = 200;
        let Some(target) = target else { return };
        let mut distance = |neighbour: fn(&mut Self, Position) -> Option<Position>| {
            let mut position = self.cursor;
            (1..NEAR).find(|_| {
                neighbour(self, position).inspect(|&next| position = next) == Some(target)
            })
        };
        let rows = distance(Self::next).or_else(|| distance(Self::previous).map(|rows| -rows));
        if target != self.cursor {
            self.rows_above = rows
                .and_then(|rows| self.rows_above.checked_add_signed(rows))
                .unwrap_or(usize::MAX);
            self.cursor = target;
        }
    }

    /// The rows of a screen of this height. It scrolls by a row at the edges, and centres the cursor after a jump.
    pub fn visible(&mut self, height: usize) -> Vec<VisibleRow> {
        if self.selected().is_none() || height == 0 {
            return Vec::new();
        }
        let wanted_above = if self.rows_above > height {
            height / 2
        } else {
            self.rows_above.min(height - 1)
        };
        let mut run = |neighbour: fn(&mut Self, Position) -> Option<Position>| -> Vec<_> {
            let mut position = self.cursor;
            std::iter::from_fn(|| neighbour(self, position).inspect(|&next| position = next))
                .take(height - 1)
                .collect()
        };
        let (above, below) = (run(Self::previous), run(Self::next));
        self.rows_above = wanted_above.max(height - 1 - below.len()).min(above.len());
        let positions = above[..self.rows_above]
            .iter()
            .rev()
            .copied()
            .chain([self.cursor])
            .chain(below)
            .take(height);
        positions
            .collect::<Vec<_>>()
            .into_iter()
            .map(|position| self.describe(position))
            .collect()
    }

    fn describe(&mut self, position: Position) -> VisibleRow {
        let (fold, branch) = (self.fold(position), &self.branches[position.branch]);
        let continues_chain = branch
            .parent
            .is_some_and(|parent| self.branches[parent.branch].indent == branch.indent);
        VisibleRow {
            row: self.row(position),
            indent: branch.indent,
            continues_chain,
            fold,
            is_cursor: position == self.cursor,
        }
    }

    fn row(&self, position: Position) -> RowId {
        self.branches[position.branch].rows[position.index]
    }

    fn positions_up_from(&self, position: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(position), |position| {
            self.branches[position.branch].parent
        })
    }

    fn sibling(&self, position: Position, step: isize) -> Option<Position> {
        let index = position
            .index
            .checked_add_signed(step)
            .filter(|&index| index < self.branches[position.branch].rows.len())?;
        Some(Position { index, ..position })
    }

    fn marked_sibling(&self, step: isize) -> Option<Position> {
        let mut siblings = std::iter::successors(self.sibling(self.cursor, step), |&position| {
            self.sibling(position, step)
        });
        siblings.find(|&position| self.arrangement.rows.is_marked(self.row(position)))
    }

    fn next(&mut self, position: Position) -> Option<Position> {
        let first_child = self
            .open_branch(position)
            .map(|branch| Position { branch, index: 0 });
        first_child.or_else(|| {
            self.positions_up_from(position)
                .find_map(|position| self.sibling(position, 1))
        })
    }

    fn previous(&mut self, position: Position) -> Option<Position> {
        self.sibling(position, -1)
            .map(|sibling| self.last_below(sibling))
            .or(self.branches[position.branch].parent)
    }

    fn last_below(&mut self, mut position: Position) -> Position {
        while let Some(branch) = self.open_branch(position) {
            position = Position {
                branch,
                index: self.branches[branch].rows.len() - 1,
            };
        }
        position
    }

    fn path_key(&self, position: Position) -> PathKey {
        stable_hash((
            self.branches[position.branch].path,
            self.arrangement.rows.key(self.row(position)),
        ))
    }

    fn opening(&self, position: Position) -> Opening {
        let branch = &self.branches[position.branch];
        let chosen = self
            .folds
            .get(&self.path_key(position))
            .filter(|chosen| chosen.when > branch.inherited.when);
        let follows_parent = self.arrangement.rows.shape() == Shape::Chains
            && branch.parent.is_some()
            && branch.rows.len() == 1;
        let least =
            u32::from(follows_parent || self.arrangement.leads_to_match(self.row(position)));
        chosen.copied().unwrap_or(Opening {
            levels: branch.inherited.levels.max(least),
            ..branch.inherited
        })
    }

    fn set_levels(&mut self, position: Position, levels: u32) {
        self.clock += 1;
        self.folds.insert(
            self.path_key(position),
            Opening {
                levels,
                when: self.clock,
            },
        );
        self.branches[position.branch]
            .branches
            .remove(&position.index);
    }

    fn is_cycle(&self, position: Position) -> bool {
        let vertex = |position| self.arrangement.rows.vertex(self.row(position));
        vertex(position).is_some_and(|own| {
            self.positions_up_from(position)
                .skip(1)
                .any(|above| vertex(above) == Some(own))
        })
    }

    fn fold(&mut self, position: Position) -> Fold {
        let row = self.row(position);
        match self.open_branch(position) {
            Some(_) => Fold::Open,
            None if self.is_cycle(position) => Fold::Cycle,
            None if self.arrangement.rows.child_count(row) == 0 => Fold::Leaf,
            None if self.opening(position).levels == 0 => Fold::Closed,
            None if self.arrangement.ready_children(row).is_none() => Fold::Pending,
            None => Fold::Leaf,
        }
    }

    /// The row's children, if it is open and has any.
    fn open_branch(&mut self, position: Position) -> Option<usize> {
        let (row, parent) = (self.row(position), &self.branches[position.branch]);
        if let Some(&branch) = parent.branches.get(&position.index) {
            return Some(branch);
        }
        let opening =
            (self.arrangement.rows.child_count(row) > 0).then(|| self.opening(position))?;
        if opening.levels == 0 || self.is_cycle(position) {
            return None;
        }
        let Some(rows) = self.arrangement.ready_children(row) else {
            self.wanted = Some(row);
            return None;
        };
        let continues_chain = self.arrangement.rows.shape() == Shape::Chains
            && parent.parent.is_some()
            && parent.rows.len() == 1
            && rows.len() == 1;
        let when = if opening.levels > 1 {
            opening.when
        } else {
            parent.inherited.when
        };
        let branch = Branch {
            parent: Some(position),
            path: self.path_key(position),
            indent: parent.indent + usize::from(!continues_chain),
            rows: Some(rows).filter(|rows| !rows.is_empty())?,
            inherited: Opening {
                levels: opening.levels - 1,
                when,
            },
            branches: HashMap::new(),
        };
        self.branches.push(branch);
        let index = self.branches.len() - 1;
        self.branches[position.branch]
            .branches
            .insert(position.index, index);
        Some(index)
    }
}
