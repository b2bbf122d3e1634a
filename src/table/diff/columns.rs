//! The columns of a comparison, and the one that orders it.

use super::row::ComparedList;
use crate::base::Change;
use crate::table::{Column, Notation, Total};

#[derive(Clone, Copy, PartialEq)]
pub enum ComparisonLayout {
    /// A `KEY_delta` after each measure. The rows come with the largest change first.
    Report,
    /// The leading measure as old, new, change, percentage and a signed bar, with the largest change first.
    OldAndNew,
    /// A change after each measure, in the table's own order.
    BySize,
    /// The same, with the most growth first.
    ByGrowth,
}

impl ComparisonLayout {
    /// Whether the changes matter more than the measures themselves.
    fn is_about_changes(self) -> bool {
        matches!(self, Self::BySize | Self::ByGrowth)
    }
}

/// The measure that the table is sorted by.
pub(super) fn leading_measure(columns: &[Column]) -> Option<usize> {
    columns
        .iter()
        .position(|column| column.is_measure && column.is_default_sort)
}

/// `largest_change` is that of the leading measure, and fills the signed bar.
pub(super) fn with_columns<Subject: Clone>(
    mut list: ComparedList<Subject>,
    columns: &[Column],
    layout: ComparisonLayout,
    largest_change: i128,
) -> ComparedList<Subject> {
    let leading = leading_measure(columns);
    let shows_old_and_new = layout == ComparisonLayout::OldAndNew && leading.is_some();
    for (index, column) in columns.iter().enumerate() {
        let is_leading = leading == Some(index);
        if shows_old_and_new && is_leading {
            list = with_old_and_new(list, column, index, largest_change);
            continue;
        }
        let mut own = column.clone();
        if shows_old_and_new {
            own = giving_way(own);
        }
        let mut delta =
            delta_of(&own).sorted_if(is_leading && layout == ComparisonLayout::ByGrowth);
        if layout.is_about_changes() {
            delta = delta.major();
        }
        if leading.is_some() && layout != ComparisonLayout::BySize {
            own = own.sorted_if(false);
        }
        list = list.column(own, move |(), row| row.cells[index].borrowed());
        if column.is_measure {
            list = list.column(delta, move |(), row| row.deltas[index].borrowed());
        }
    }
    let mut change = Column::text("change").minor();
    if layout.is_about_changes() {
        change = change.hidden();
    }
    list.column(change, |(), row| row.change.map(Change::name).into())
        .about(|(), row| row.subject.clone())
        .toned(|(), row| row.tone)
}

fn delta_of(measure: &Column) -> Column {
    Column {
        key: format!("{}_delta", measure.key),
        title: format!("Δ {}", measure.title),
        is_weight: false,
        ..measure.clone().signed()
    }
}

/// The table's other figures leave the room to the comparison, and its own bar to the signed one.
fn giving_way(column: Column) -> Column {
    match column.notation {
        Notation::Bar => Column::plain(&column.key).hidden(),
        _ if column.is_number() => column.minor(),
        _ => column,
    }
}

fn with_old_and_new<Subject>(
    list: ComparedList<Subject>,
    measure: &Column,
    index: usize,
    largest_change: i128,
) -> ComparedList<Subject> {
    let added = |ending: &str, notation| {
        Column::new(&format!("{}_{ending}", measure.key), notation)
            .screen_only()
            .major()
    };
    let old = added("old", measure.notation)
        .titled("Old")
        .totalled(measure.total);
    let new = measure.clone().titled("New").major().sorted_if(false);
    let delta = Column {
        sorts_by_magnitude: true,
        ..delta_of(measure).major()
    };
    let old_place = list.column_count();
    let delta_place = old_place + 2;
    let percentage = added("percent", Notation::Percent)
        .titled("Δ %")
        .signed()
        .totalled(Total::Ratio {
            part: delta_place,
            whole: old_place,
        });
    list.column(old, move |(), row| row.old(index).into())
        .column(new, move |(), row| row.cells[index].borrowed())
        .column(delta, move |(), row| row.deltas[index].borrowed())
        .column(percentage, move |(), row| {
            row.old(index)
                .and_then(|old| row.change_over(index, old))
                .into()
        })
        .column(Column::bar().signed().major(), move |(), row| {
            row.change_over(index, largest_change).into()
        })
}
