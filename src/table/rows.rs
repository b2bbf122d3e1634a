//! The trait that every table implements.

use std::ops::ControlFlow;

use super::{Cell, Column, Format, Matcher, Tone};
use crate::base::stable_hash;

/// Whatever the table finds handy. In a tree it is unique; in a graph the same row can occur on many paths.
pub type RowId = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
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

    fn shape(&self) -> Shape {
        Shape::Flat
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
        let columns = self.columns().iter().enumerate();
        let naming = columns.filter(|(index, column)| {
            *index == 0 || column.is_identity || column.format == Format::Path
        });
        naming.fold(0, |hash, (index, _)| {
            stable_hash((hash, self.cell(row, index).raw()))
        })
    }

    /// In a graph, what the row stands for. Meeting that twice on a path is a cycle.
    fn vertex(&self, _row: RowId) -> Option<u64> {
        None
    }

    /// Offers the row's searchable values.
    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        let searched =
            |(_, column): &(usize, &Column)| column.is_text() || column.format == Format::Id;
        for (index, _) in self.columns().iter().enumerate().filter(searched) {
            matcher.offer_cell(&self.cell(row, index));
        }
    }

    fn column_named(&self, key: &str) -> Option<usize> {
        self.columns().iter().position(|column| column.key == key)
    }
}

/// Rows that are about something, which the explorer describes and follows.
pub trait Linked<Subject>: Rows {
    fn subject(&self, row: RowId) -> Option<Subject>;
}

/// Visits the path to every row, parents first and without recursion. `children` is given `None` for the roots.
pub(super) fn walk<Found>(
    shape: Shape,
    mut children: impl FnMut(Option<RowId>) -> Vec<RowId>,
    mut visit: impl FnMut(&[RowId]) -> ControlFlow<Found>,
) -> Option<Found> {
    let levels = match shape {
        Shape::Flat => 1,
        Shape::Graph { levels } => levels,
        Shape::Tree | Shape::Chains => usize::MAX,
    };
    let (mut pending, mut path) = (vec![children(None).into_iter()], Vec::new());
    while let Some(siblings) = pending.last_mut() {
        let Some(row) = siblings.next() else {
            pending.pop();
            continue;
        };
        path.truncate(pending.len() - 1);
        path.push(row);
        if let ControlFlow::Break(found) = visit(&path) {
            return Some(found);
        }
        if path.len() < levels {
            pending.push(children(Some(row)).into_iter());
        }
    }
    None
}

pub(super) fn unsorted_children(rows: &dyn Rows) -> impl FnMut(Option<RowId>) -> Vec<RowId> {
    |parent| parent.map_or_else(|| rows.roots(), |row| rows.children(row))
}

/// The path to the first row that is wanted.
pub fn find_path(rows: &dyn Rows, is_wanted: impl Fn(RowId) -> bool) -> Option<Vec<RowId>> {
    let visit = |path: &[RowId]| match path.last() {
        Some(&row) if is_wanted(row) => ControlFlow::Break(path.to_vec()),
        _ => ControlFlow::Continue(()),
    };
    walk(rows.shape(), unsorted_children(rows), visit)
}
