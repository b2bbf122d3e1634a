//! The rows of functions, in a list or a call tree. A tree can have millions, so none is made before it is shown.

use std::sync::Arc;

use crate::base::Owned;
use crate::base::units::share;
use crate::profile::{CallTree, FunctionWeight, Profile, Unit, Weight};
use crate::table::{Cell, Column, Linked, RowId, Rows, Structure};
use crate::views::{Context, Subject};

/// The weight that a table is sorted by, and that its share and bar show. Trees lead with totals.
#[derive(Clone, Copy, PartialEq)]
pub enum Leading {
    Own,
    Total,
}

#[derive(Clone, Copy)]
enum Field {
    Function,
    Ticks(Leading),
    Amount(Leading, Unit),
    Share,
    Place,
    Script,
    Line,
    Column,
    Kind,
    Bar,
}

pub struct CallRows {
    profile: Arc<Profile>,
    tree: Box<dyn CallTree>,
    leading: Leading,
    all: u64,
    heaviest_root: u64,
    columns: Vec<Column>,
    fields: Vec<Field>,
}

impl Leading {
    fn of(self, node: FunctionWeight) -> Weight {
        match self {
            Self::Own => node.own,
            Self::Total => node.total,
        }
    }
}

impl CallRows {
    pub fn new(
        context: &Context,
        tree: impl CallTree + 'static,
        all: Weight,
        leading: Leading,
    ) -> Self {
        let profile = context.profile().clone();
        let roots = tree
            .children(None)
            .into_iter()
            .map(|root| profile.measure(leading.of(tree.node(root))));
        let (columns, fields) = columns(&profile, leading).into_iter().unzip();
        Self {
            heaviest_root: roots.max().unwrap_or(0),
            all: profile.measure(all),
            profile,
            tree: Box::new(tree),
            leading,
            columns,
            fields,
        }
    }

    fn rows(&self, parent: Option<usize>) -> Vec<RowId> {
        self.tree
            .children(parent)
            .into_iter()
            .map(|node| node as RowId)
            .collect()
    }
}

/// A report has the same columns for every profile. People see those that this one fills.
fn columns(profile: &Profile, leading: Leading) -> Vec<(Column, Field)> {
    let measured = |column: Column, title, which, is_filled: bool| {
        let column = column.titled(title).measure();
        match is_filled {
            false => column.data_only(),
            true if which != leading => column,
            true if leading == Leading::Total => column.sorted().weight(),
            true => column.sorted(),
        }
    };
    let ticks = |key, title, which| {
        (
            measured(Column::count(key), title, which, !profile.is_of_memory()),
            Field::Ticks(which),
        )
    };
    let bytes = |key, title, which| {
        (
            measured(Column::bytes(key), title, which, profile.is_of_memory()),
            Field::Amount(which, Unit::Bytes),
        )
    };
    let time = |key, title, which| {
        let column = Column::micros(key).titled(title).measure().minor();
        let is_shown = which == leading && profile.unit == Some(Unit::Micros);
        (
            if is_shown { column } else { column.data_only() },
            Field::Amount(which, Unit::Micros),
        )
    };
    let mut columns = vec![
        (Column::text("function").identity(), Field::Function),
        ticks("self_ticks", "Self", Leading::Own),
        ticks("total_ticks", "Total", Leading::Total),
    ];
    if leading == Leading::Total {
        columns.extend([
            bytes("self_bytes", "Self", Leading::Own),
            bytes("total_bytes", "Total", Leading::Total),
        ]);
    }
    columns.extend([
        (Column::percent("share"), Field::Share),
        time("self_us", "Self time", Leading::Own),
        time("total_us", "Time", Leading::Total),
        (
            Column::path("at").titled("Starts at").screen_only(),
            Field::Place,
        ),
        (
            Column::path("script").reports_only().identity(),
            Field::Script,
        ),
        (Column::plain("line").reports_only(), Field::Line),
        (Column::plain("column").reports_only(), Field::Column),
        (Column::text("kind").minor().identity(), Field::Kind),
        (Column::bar(), Field::Bar),
    ]);
    columns
}

impl Rows for CallRows {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        self.rows(None)
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        let node = self.tree.node(row as usize);
        let function = &self.profile.functions[node.function];
        let leading = self.profile.measure(self.leading.of(node));
        match self.fields[column] {
            Field::Function => function.label().into(),
            Field::Ticks(which) => (!self.profile.is_of_memory())
                .then_some(which.of(node).ticks)
                .into(),
            Field::Amount(which, unit) => self.profile.amount_in(unit, which.of(node)).into(),
            Field::Share => share(leading, self.all).into(),
            Field::Place => function.location().short().into(),
            Field::Script => function.location().script_name().map(str::to_owned).into(),
            Field::Line => function.location().line().into(),
            Field::Column => function.location().column().into(),
            Field::Kind => function.kind.name().into(),
            Field::Bar => share(leading, self.heaviest_root).into(),
        }
    }

    fn structure(&self) -> Structure {
        match self.leading {
            Leading::Own => Structure::Flat,
            Leading::Total => Structure::Chains,
        }
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.rows(Some(row as usize))
    }

    fn child_count(&self, row: RowId) -> usize {
        self.tree.child_count(row as usize)
    }
}

impl Linked<Subject> for CallRows {
    fn subject(&self, row: RowId) -> Option<Subject> {
        Some(Subject::Function(Owned::new(
            &self.profile,
            self.tree.node(row as usize).function,
        )))
    }
}
