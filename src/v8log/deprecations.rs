//! Deprecations, and the change of a field behind each.

use anyhow::Result;

use super::{Log, MapId, PositionId, Representation};
use crate::base::Sym;

/// A run of `Deprecate` records at one position, with the transitions made right after to replace those maps.
pub struct Deprecation {
    pub time: u64,
    pub position: PositionId,
    pub maps: Vec<MapId>,
    pub replacements: Vec<MapId>,
    /// The number of IC records before it. They have no time up to V8 8.4.
    pub misses_before: usize,
}

/// A map has at most this many properties. Later transitions only share the position.
const MOST_REPLACEMENTS: usize = 1020;

pub struct FieldChange {
    pub field: Sym,
    pub from: Representation,
    pub to: Representation,
    /// The deprecated map that added the field.
    pub first_added: MapId,
}

impl Log {
    /// V8 names no reason. It shows in the replacement that adds an old field with another representation.
    pub fn field_change(&self, deprecation: &Deprecation) -> Result<Option<FieldChange>> {
        let representation = |map| {
            anyhow::Ok(
                self.details(map)?
                    .and_then(|details| Some(details.properties.last()?.representation)),
            )
        };
        for &replacement in deprecation.replacements.iter().take(MOST_REPLACEMENTS) {
            let field = self.maps.added_property(replacement);
            let old = deprecation
                .maps
                .iter()
                .rev()
                .copied()
                .find(|&old| self.maps.added_property(old) == field);
            if let (Some(field), Some(first_added)) = (field, old)
                && let (Some(from), Some(to)) =
                    (representation(first_added)?, representation(replacement)?)
                && from != to
            {
                return Ok(Some(FieldChange {
                    field,
                    from,
                    to,
                    first_added,
                }));
            }
        }
        Ok(None)
    }
}
