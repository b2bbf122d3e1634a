//! One abstraction for every table: lazy rows of typed cells, and the ways to sort, search, fold and compare them.

mod arrangement;
mod cell;
mod column;
mod copied;
mod diff;
mod flame;
mod fuzzy;
mod grouped;
mod list;
mod outline;
mod query;
mod rows;
mod search;
mod stacked;
#[cfg(test)]
mod tests;
mod weights;

pub use arrangement::{Arrangement, Order};
pub use cell::{Cell, sparkline};
pub use column::{Audience, Column, Hue, Importance, Notation, Tone, Total};
pub use copied::CopiedRows;
pub use diff::{Comparison, ComparisonLayout};
pub use flame::{Flame, VisibleFrame};
pub use fuzzy::Matcher;
pub use grouped::{Grouped, totals};
pub use list::List;
pub use outline::{Bookmark, Fold, Motion, Outline, RowCertainty, VisibleRow};
pub use query::{Query, Sort};
pub use rows::{Linked, RowId, Rows, Structure, find_path};
pub use search::Matches;
pub use stacked::{FileRows, Stacked};
pub use weights::Weights;
