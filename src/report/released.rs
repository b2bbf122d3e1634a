//! The order in which released tables have their columns. Programs that read CSV by position rely on it.

/// A line for each table: its name, a colon, and the keys of all the columns that it can have.
const ORDERS: &str = include_str!("../../assets/released_columns.txt");

/// A column that has not been released comes after all that have.
pub fn rank_of_column(table: &str, key: &str) -> usize {
    let mut tables = ORDERS.lines().filter_map(|line| line.split_once(':'));
    let keys = tables
        .find(|&(name, _)| name == table)
        .map(|(_, keys)| keys);
    let mut released = keys.unwrap_or_default().split_whitespace();
    released
        .position(|other| other == key)
        .unwrap_or(usize::MAX)
}
