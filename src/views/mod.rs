//! From the models to what people see. Each screen has a folder with its tables, details, charts and links.

mod advice;
mod analysis;
pub mod catalogue;
mod chart;
mod columns;
mod context;
mod counting;
pub mod detail;
mod event_chart;
mod finding_detail;
mod glossary;
mod ic_states;
mod link;
mod quotes;
mod reload;
mod screen;
mod sheet;
mod starting_point;
mod subject;
mod view;

mod counters;
mod deopts;
mod heap;
mod maps;
mod overview;
mod profile;
mod sites;
mod source;
mod types;

pub use self::context::{Context, Settings};
pub use self::counting::Counting;
pub use analysis::Analysis;
pub use chart::{Chart, Collections, Division, Marker, Timeline};
pub use heap::LEAKS;
pub use link::Link;
pub use overview::{FINDINGS, OVERVIEW};
pub use reload::Succession;
pub use screen::Screen;
pub use sheet::Sheet;
pub use starting_point::StartingPoint;
pub use subject::Subject;
pub use view::View;

use self::columns::Table;

/// In the order of their digits.
pub static SCREENS: &[&Screen] = &[
    &overview::SCREEN,
    &maps::SCREEN,
    &sites::SCREEN,
    &deopts::SCREEN,
    &profile::SCREEN,
    &source::SCREEN,
    &types::SCREEN,
    &counters::SCREEN,
    &heap::SCREEN,
];
