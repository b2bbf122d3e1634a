//! The trait that every table implements.

use std::ops::ControlFlow;

use super::{Cell, Column, Matcher, Notation, Tone};
use crate::base::stable_hash;

/// Whatever the table finds handy. In a tree it is unique; in a graph the same row can occur on many paths.
pub type RowId = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Structure {
    Flat,
    Tree,
    /// A tree in which only children are common. They open with their parent, and a run of them is indented once.
    Chains,
    /// It has no end, so searches and reports stop after this many levels.
    Graph {
        levels: usize,
    },
}

/// A lazy tree of typed cells. A flat table is a tree with no children.
pub trait Rows: Send + Sync {
    fn columns(&self) -> &[Column];

    /// In a deterministic order, which breaks the ties of any sort.
    fn roots(&self) -> Vec<RowId>;

    fn cell(&self, row: RowId, column: usize) -> Cell<'_>;

    fn structure(&self) -> Structure {
        Structure::Flat
    }

    fn children(&self, _row: RowId) -> Vec<RowId> {
        Vec::new()
    }

    /// Takes constant time. It may be too high, but is 0 only for a leaf.
    fn child_count(&self, _row: RowId) -> usize {
        0
    }

    fn tone(&self, _row: RowId) -> Tone {
        Tone::Plain
    }

    /// Whether a search must leave its rows in their order, as the lines of a text.
    fn has_fixed_order(&self) -> bool {
        self.columns().iter().any(|column| column.is_code)
    }

    /// Whether the roots keep their order, however the rows below them are sorted.
    fn has_fixed_roots(&self) -> bool {
        false
    }

    /// For a row that stands for a chain of only children: a row for each, from the top down. The first has its key.
    fn unfolded(&self, _row: RowId) -> Vec<RowId> {
        Vec::new()
    }

    /// The cell of the column that is code, in syntax colours. Empty if the table has none.
    fn coloured_code(&self, _row: RowId) -> Vec<(String, Tone)> {
        Vec::new()
    }

    /// Whether the row only groups others, and has no link of its own.
    fn is_heading(&self, _row: RowId) -> bool {
        false
    }

    /// Whether "next mark" stops here.
    fn is_marked(&self, _row: RowId) -> bool {
        false
    }

    /// Recognises the row among its siblings when the table is built again, say for another GC.
    fn key(&self, row: RowId) -> u64 {
        key_by_name(self, row)
    }

    /// In a graph, what the row stands for. Meeting that twice on a path is a cycle.
    fn vertex(&self, _row: RowId) -> Option<u64> {
        None
    }

    /// Offers the row's searchable values.
    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        for (index, column) in self.columns().iter().enumerate() {
            if column.is_text() || column.notation == Notation::Id {
                matcher.offer_cell(&self.cell(row, index));
            }
        }
    }

    fn column_named(&self, key: &str) -> Option<usize> {
        self.columns().iter().position(|column| column.key == key)
    }

    /// The column that says what a row is: the first on the screen.
    fn name_column(&self) -> usize {
        let first_shown = self.columns().iter().position(Column::is_on_screen);
        first_shown.unwrap_or(0)
    }

    /// For people, and safe for a terminal.
    fn name(&self, row: RowId) -> String {
        let column = self.name_column();
        let cell = self.cell(row, column);
        self.columns()[column].show(&cell).into_owned()
    }

    fn weight_column(&self) -> Option<usize> {
        self.columns().iter().position(|column| column.is_weight)
    }
}

/// Rows that are about something, which the explorer describes and follows.
pub trait Linked<Subject>: Rows {
    fn subject(&self, row: RowId) -> Option<Subject>;
}

pub(super) fn key_by_name(rows: &(impl Rows + ?Sized), row: RowId) -> u64 {
    let mut key = 0;
    for (index, column) in rows.columns().iter().enumerate() {
        let names_the_row = index == 0 || column.is_identity || column.notation == Notation::Path;
        if names_the_row {
            key = stable_hash((key, rows.cell(row, index).raw()));
        }
    }
    key
}

/// Visits every row with the rows above it, parents first and without recursion. `children` is given `None` for the roots.
pub(super) fn walk<Found>(
    structure: Structure,
    mut children: impl FnMut(Option<RowId>) -> Vec<RowId>,
    mut visit: impl FnMut(&[RowId], RowId) -> ControlFlow<Found>,
) -> Option<Found> {
    let levels = match structure {
        Structure::Flat => 1,
        Structure::Graph { levels } => levels,
        Structure::Tree | Structure::Chains => usize::MAX,
    };
    // The siblings that are still to come at each level. `above` holds the parent of each level but the first.
    let mut pending = vec![children(None).into_iter()];
    let mut above = Vec::new();
    while let Some(siblings) = pending.last_mut() {
        let Some(row) = siblings.next() else {
            pending.pop();
            above.pop();
            continue;
        };
        if let ControlFlow::Break(found) = visit(&above, row) {
            return Some(found);
        }
        if pending.len() < levels {
            pending.push(children(Some(row)).into_iter());
            above.push(row);
        }
    }
    None
}

/// The roots, if `parent` is `None`.
pub(super) fn children_of(rows: &dyn Rows, parent: Option<RowId>) -> Vec<RowId> {
    match parent {
        Some(row) => rows.children(row),
        None => rows.roots(),
    }
}

/// The path to the first row that is wanted.
pub fn find_path(rows: &dyn Rows, is_wanted: impl Fn(RowId) -> bool) -> Option<Vec<RowId>> {
    let visit = |above: &[RowId], row: RowId| {
        if is_wanted(row) {
            ControlFlow::Break([above, &[row]].concat())
        } else {
            ControlFlow::Continue(())
        }
    };
    walk(rows.structure(), |parent| children_of(rows, parent), visit)
}
