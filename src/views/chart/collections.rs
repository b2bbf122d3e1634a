//! Live bytes at each collection, stacked by group.

use super::part::BarPart;
use crate::gc::History;
use crate::table::Hue;

#[derive(Default)]
pub struct Collections {
    pub title: String,
    /// The live bytes of each. `None` for an incomplete collection, whose partial sum would look like a smaller heap.
    pub totals: History,
    /// From the bottom up. They add up to the totals.
    pub layers: Vec<CollectionLayer>,
    /// The index of the collection that the table shows.
    pub chosen: usize,
    pub chosen_label: String,
    /// That of the one which it is compared with.
    pub compared: Option<usize>,
    pub compared_label: Option<String>,
}

pub struct CollectionLayer {
    pub name: &'static str,
    pub hue: Hue,
    pub bytes: History,
}

impl Collections {
    pub fn parts(&self, collection: usize) -> impl Iterator<Item = BarPart<'_>> {
        self.layers.iter().map(move |layer| BarPart {
            name: layer.name,
            hue: layer.hue,
            height: layer.bytes[collection].unwrap_or(0),
        })
    }
}
