//! The usual way to make a table: a list of items, and a closure for each column.

use super::rows::key_by_name;
use super::{Cell, Column, Linked, RowId, Rows, Structure, Tone};
use crate::base::Buckets;
use crate::base::units::share;

type CellOf<Model, Item> = Box<dyn for<'a> Fn(&'a Model, &'a Item) -> Cell<'a> + Send + Sync>;
type ItemQuality<Model, Item, T> = Box<dyn Fn(&Model, &Item) -> T + Send + Sync>;

/// The bucket of the roots. Each later one holds the children of one item.
const ROOTS: usize = 0;

/// Cells are worked out when they are shown, and may borrow from the model or the item. A row's id is its item's index.
pub struct List<Model, Item, Subject> {
    model: Model,
    items: Vec<Item>,
    /// For a tree: the roots, then each item's children.
    children: Option<Buckets<RowId>>,
    structure: Structure,
    has_fixed_roots: bool,
    columns: Vec<Column>,
    cells: Vec<CellOf<Model, Item>>,
    subject: ItemQuality<Model, Item, Option<Subject>>,
    tone: ItemQuality<Model, Item, Tone>,
    is_marked: ItemQuality<Model, Item, bool>,
    coloured_code: ItemQuality<Model, Item, Vec<(String, Tone)>>,
    key: Option<ItemQuality<Model, Item, u64>>,
}

impl<Model, Item, Subject> List<Model, Item, Subject> {
    pub fn new(model: Model, items: impl IntoIterator<Item = Item>) -> Self {
        Self {
            model,
            items: items.into_iter().collect(),
            children: None,
            structure: Structure::Flat,
            has_fixed_roots: false,
            columns: Vec::new(),
            cells: Vec::new(),
            subject: Box::new(|_, _| None),
            tone: Box::new(|_, _| Tone::Plain),
            is_marked: Box::new(|_, _| false),
            coloured_code: Box::new(|_, _| Vec::new()),
            key: None,
        }
    }

    /// Each item comes with the index of its parent.
    pub fn tree(model: Model, items: impl IntoIterator<Item = (Option<usize>, Item)>) -> Self {
        let (parents, items): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let bucket_of = |parent: &Option<usize>| parent.map_or(ROOTS, |parent| parent + 1);
        let pairs = parents.iter().map(bucket_of).zip(0..);
        Self {
            children: Some(Buckets::new(items.len() + 1, pairs)),
            structure: Structure::Tree,
            ..Self::new(model, items)
        }
    }

    /// For a tree in which only children are common.
    pub fn with_chains(self) -> Self {
        Self {
            structure: Structure::Chains,
            ..self
        }
    }

    pub fn with_fixed_roots(self, has_fixed_roots: bool) -> Self {
        Self {
            has_fixed_roots,
            ..self
        }
    }

    pub(super) fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub fn has_column(&self, key: &str) -> bool {
        self.columns.iter().any(|column| column.key == key)
    }

    /// Leaves the items in the order given.
    pub fn unsorted(mut self) -> Self {
        for column in &mut self.columns {
            column.is_default_sort = false;
        }
        self
    }

    pub fn column(
        mut self,
        column: Column,
        cell: impl for<'a> Fn(&'a Model, &'a Item) -> Cell<'a> + Send + Sync + 'static,
    ) -> Self {
        self.columns.push(column);
        self.cells.push(Box::new(cell));
        self
    }

    /// A bar on the screen, as long as the value is against the largest.
    pub fn bar(self, value: impl Fn(&Item) -> u64 + Send + Sync + 'static) -> Self {
        let largest = self.items.iter().map(&value).max().unwrap_or(0);
        self.column(Column::bar(), move |_, item| {
            share(value(item), largest).into()
        })
    }

    pub fn about(
        self,
        subject: impl Fn(&Model, &Item) -> Option<Subject> + Send + Sync + 'static,
    ) -> Self {
        Self {
            subject: Box::new(subject),
            ..self
        }
    }

    pub fn toned(self, tone: impl Fn(&Model, &Item) -> Tone + Send + Sync + 'static) -> Self {
        Self {
            tone: Box::new(tone),
            ..self
        }
    }

    pub fn marked(self, is_marked: impl Fn(&Model, &Item) -> bool + Send + Sync + 'static) -> Self {
        Self {
            is_marked: Box::new(is_marked),
            ..self
        }
    }

    pub fn coloured(
        self,
        code: impl Fn(&Model, &Item) -> Vec<(String, Tone)> + Send + Sync + 'static,
    ) -> Self {
        Self {
            coloured_code: Box::new(code),
            ..self
        }
    }

    /// For rows whose names change as the input grows.
    pub fn keyed(self, key: impl Fn(&Model, &Item) -> u64 + Send + Sync + 'static) -> Self {
        Self {
            key: Some(Box::new(key)),
            ..self
        }
    }

    fn child_rows(&self, row: RowId) -> &[RowId] {
        self.children
            .as_ref()
            .map_or(&[], |children| children.get(row as usize + 1))
    }
}

impl<Model: Send + Sync, Item: Send + Sync, Subject> Rows for List<Model, Item, Subject> {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        match &self.children {
            Some(children) => children.get(ROOTS).to_vec(),
            None => (0..self.items.len() as RowId).collect(),
        }
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        self.cells[column](&self.model, &self.items[row as usize])
    }

    fn structure(&self) -> Structure {
        self.structure
    }

    fn has_fixed_roots(&self) -> bool {
        self.has_fixed_roots
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.child_rows(row).to_vec()
    }

    fn child_count(&self, row: RowId) -> usize {
        self.child_rows(row).len()
    }

    fn tone(&self, row: RowId) -> Tone {
        (self.tone)(&self.model, &self.items[row as usize])
    }

    fn coloured_code(&self, row: RowId) -> Vec<(String, Tone)> {
        (self.coloured_code)(&self.model, &self.items[row as usize])
    }

    fn key(&self, row: RowId) -> u64 {
        match &self.key {
            Some(key) => key(&self.model, &self.items[row as usize]),
            None => key_by_name(self, row),
        }
    }

    fn is_marked(&self, row: RowId) -> bool {
        (self.is_marked)(&self.model, &self.items[row as usize])
    }
}

impl<Model: Send + Sync, Item: Send + Sync, Subject> Linked<Subject>
    for List<Model, Item, Subject>
{
    fn subject(&self, row: RowId) -> Option<Subject> {
        (self.subject)(&self.model, &self.items[row as usize])
    }
}
