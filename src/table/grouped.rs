//! A flat table, grouped by one of its columns.

use std::sync::Arc;

use super::{Cell, Column, Format, Linked, Matcher, RowId, Rows, Shape, Tone};
use crate::base::{group_in_order, stable_hash, units};

/// Marks a group's row. The rest of such an id is the group's index.
const GROUP: RowId = 1 << 63;

/// The first column on the screen shows the groups' names. A group sums its members' measures, shares and bars, and
/// takes their worst rank.
pub struct Grouped<Subject> {
    members: Arc<dyn Linked<Subject>>,
    columns: Vec<Column>,
    groups: Vec<Group>,
    /// The longest bar of any group, which the sum of its members may take past the full width.
    longest_bar: f64,
}

struct Group {
    name: String,
    members: Vec<RowId>,
    cells: Vec<Cell<'static>>,
}

impl<Subject> Grouped<Subject> {
    pub fn new(members: Arc<dyn Linked<Subject>>, by: usize) -> Self {
        let mut columns = members.columns().to_vec();
        let label = columns.iter().position(Column::is_on_screen);
        let named = members
            .roots()
            .into_iter()
            .map(|row| (members.cell(row, by).raw().into_owned(), row));
        let group = |(name, rows): (String, Vec<RowId>)| {
            let cell = |(index, column)| match total(
                column,
                rows.iter().map(|&row| members.cell(row, index)),
            ) {
                _ if Some(index) == label => format!(
                    "{} ({})",
                    if name.is_empty() { "(none)" } else { &name },
                    units::count(rows.len())
                )
                .into(),
                total => total,
            };
            Group {
                cells: columns.iter().enumerate().map(cell).collect(),
                name,
                members: rows,
            }
        };
        let groups: Vec<_> = group_in_order(named).into_iter().map(group).collect();
        let bar = columns
            .iter()
            .position(|column| column.format == Format::Bar);
        let length = |group: &Group| {
            if let Cell::Float(length) = group.cells[bar?] {
                Some(length)
            } else {
                None
            }
        };
        let longest_bar = groups.iter().filter_map(length).fold(1.0, f64::max);
        if Some(by) != label && !columns[by].is_toned {
            columns[by] = columns[by].clone().reports_only();
        }
        Self {
            members,
            columns,
            groups,
            longest_bar,
        }
    }

    fn group(&self, row: RowId) -> Option<&Group> {
        (row & GROUP != 0).then(|| &self.groups[(row & !GROUP) as usize])
    }
}

fn total<'a>(column: &Column, cells: impl Iterator<Item = Cell<'a>>) -> Cell<'static> {
    let adds_up = column.is_measure || matches!(column.format, Format::Percent | Format::Bar);
    cells.fold(Cell::Null, |total, cell| match (total, cell) {
        (Cell::Int(sum), Cell::Int(value)) => Cell::Int(sum + value),
        (Cell::Float(sum), Cell::Float(value)) => Cell::Float(sum + value),
        (Cell::Null, first @ (Cell::Int(_) | Cell::Float(_))) if adds_up => first.into_owned(),
        (total, Cell::Ranked(rank, word)) if total.compare(&Cell::Ranked(rank, word)).is_lt() => {
            Cell::Ranked(rank, word)
        }
        (total, _) => total,
    })
}

impl<Subject> Rows for Grouped<Subject> {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn roots(&self) -> Vec<RowId> {
        (0..self.groups.len() as RowId)
            .map(|index| index | GROUP)
            .collect()
    }

    fn cell(&self, row: RowId, column: usize) -> Cell<'_> {
        match self.group(row).map_or_else(
            || self.members.cell(row, column),
            |group| group.cells[column].borrowed(),
        ) {
            Cell::Float(length) if self.columns[column].format == Format::Bar => {
                Cell::Float(length / self.longest_bar)
            }
            cell => cell,
        }
    }

    fn shape(&self) -> Shape {
        Shape::Tree
    }

    fn children(&self, row: RowId) -> Vec<RowId> {
        self.group(row)
            .map_or_else(Vec::new, |group| group.members.clone())
    }

    fn child_count(&self, row: RowId) -> usize {
        self.group(row).map_or(0, |group| group.members.len())
    }

    fn tone(&self, row: RowId) -> Tone {
        self.members
            .tone(self.group(row).map_or(row, |group| group.members[0]))
    }

    fn is_heading(&self, row: RowId) -> bool {
        self.group(row).is_some()
    }

    fn key(&self, row: RowId) -> u64 {
        self.group(row)
            .map_or_else(|| self.members.key(row), |group| stable_hash(&group.name))
    }

    fn offer(&self, row: RowId, matcher: &mut Matcher) {
        match self.group(row) {
            Some(group) => matcher.offer(&group.name),
            None => self.members.offer(row, matcher),
        }
    }
}

impl<Subject> Linked<Subject> for Grouped<Subject> {
    /// A group is about its first member, which is its most significant.
    fn subject(&self, row: RowId) -> Option<Subject> {
        self.members
            .subject(self.group(row).map_or(row, |group| group.members[0]))
    }
}
