//! One abstraction for every table: lazy rows of typed cells, and the ways to sort, search, fold and compare them.

mod arrangement;
mod cell;
mod column;
mod diff;
mod fuzzy;
mod grouped;
mod list;
mod outline;
mod rows;
mod stacked;
#[cfg(test)]
mod tests;

pub use arrangement::{Arrangement, Query, Sort};
pub use cell::{Cell, sparkline};
pub use column::{Audience, Column, Format, Tone};
pub use diff::diff;
pub use fuzzy::Matcher;
pub use grouped::Grouped;
pub use list::List;
pub use outline::{Bookmark, Fold, Motion, Outline, VisibleRow};
pub use rows::{Linked, RowId, Rows, Shape, find_path};
pub use stacked::Stacked;
