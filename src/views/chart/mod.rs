//! The data behind the chart above a table.

mod collections;
mod part;
mod timeline;

pub use self::collections::{CollectionLayer, Collections};
pub use self::timeline::{Marker, Palette, Timeline};
use crate::table::Hue;

pub enum Chart {
    Timeline(Timeline),
    Collections(Collections),
    Division(Division),
}

/// How a run divides.
#[derive(Default)]
pub struct Division {
    /// What the whole is, such as how long a run took.
    pub title: String,
    /// Largest first.
    pub parts: Vec<DivisionPart>,
}

pub struct DivisionPart {
    pub name: &'static str,
    pub share: f64,
    pub hue: Hue,
}

impl Chart {
    /// Whether keys can move through it.
    pub fn has_steps(&self) -> bool {
        !matches!(self, Self::Division(_))
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Timeline(timeline) => timeline.is_empty(),
            Self::Collections(collections) => collections.totals.is_empty(),
            Self::Division(division) => division.parts.is_empty(),
        }
    }
}
