//! From the models to what people see: tables, charts, details, and the links between them.

mod chart;
mod context;
pub mod detail;
mod links;
mod needs;
mod shared;
mod sheet;
mod subject;
pub mod tables;
mod view;

pub use chart::{Chart, Collections, Marker, Timeline};
pub use context::{Context, Settings, TimeRange};
pub use links::{Link, follow, location_of};
pub use needs::Need;
pub use sheet::Sheet;
pub use subject::Subject;
pub use view::{Screen, View};
