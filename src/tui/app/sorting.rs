//! The keys that sort the table.

use super::App;
use crate::table::Sort;
use crate::tui::jobs::CursorTarget;

impl App {
    /// The keys of the columns that can be sorted, whether or not they fit, and the place of the one that is.
    fn sortable_columns(&self) -> Option<(Vec<String>, Option<usize>)> {
        let table = &self.shown()?.table;
        let columns = table.sheet.rows.columns();
        let sortable = columns
            .iter()
            .filter(|column| column.is_on_screen() && !column.is_picture());
        let keys: Vec<_> = sortable.map(|column| column.key.clone()).collect();
        let sorted_key = table
            .outline
            .arrangement
            .order
            .map(|order| &columns[order.column].key);
        let sorted = keys.iter().position(|key| Some(key) == sorted_key);
        Some((keys, sorted))
    }

    /// Past either end comes the table's own order, if that is by no column.
    pub(super) fn step_sort(&mut self, step: isize) {
        let Some((keys, sorted)) = self.sortable_columns() else {
            return;
        };
        let mut columns = self
            .shown()
            .into_iter()
            .flat_map(|shown| shown.table.sheet.rows.columns());
        let has_default_column = columns.any(|column| column.is_default_sort);
        let choices = keys.len() + usize::from(!has_default_column);
        let current = sorted.unwrap_or(keys.len()) as isize;
        let next = (current + step)
            .checked_rem_euclid(choices as isize)
            .unwrap_or(0);
        self.sort_by(keys.get(next as usize), false);
    }

    pub(super) fn reverse_sort(&mut self) {
        let Some((keys, sorted)) = self.sortable_columns() else {
            return;
        };
        let was_reversed = self
            .page
            .query
            .sort
            .as_ref()
            .is_some_and(|sort| sort.is_reversed);
        self.sort_by(keys.get(sorted.unwrap_or(0)), !was_reversed);
    }

    fn sort_by(&mut self, key: Option<&String>, is_reversed: bool) {
        self.page.query.sort = key.map(|key| Sort {
            key: key.clone(),
            is_reversed,
        });
        self.rearrange(CursorTarget::Start);
    }
}
