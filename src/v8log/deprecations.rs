//! Deprecations, and the change of a field behind each.

use anyhow::Result;

use super::{FrameId, Log, MapId, Representation};
use crate::base::Sym;

/// A map has at most this many properties. Later transitions only share the frame.
const MOST_REPLACEMENTS: usize = 1020;

/// A run of `Deprecate` records in one frame, with the transitions made right after to replace those maps.
#[derive(Clone)]
pub struct Deprecation {
    pub time: u64,
    pub frame: FrameId,
    /// The topmost comes last.
    pub maps: Vec<MapId>,
    pub replacements: Vec<MapId>,
    /// The number of IC records before it. They have no time up to V8 8.4.
    pub misses_before: usize,
}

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
        for &replacement in deprecation.replacements.iter().take(MOST_REPLACEMENTS) {
            let Some(field) = self.maps.added_property(replacement) else {
                continue;
            };
            let adds_field = |&&old: &&MapId| self.maps.added_property(old) == Some(field);
            let Some(&first_added) = deprecation.maps.iter().rfind(adds_field) else {
                continue;
            };
            if let Some(from) = self.added_representation(first_added)?
                && let Some(to) = self.added_representation(replacement)?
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

    fn added_representation(&self, map: MapId) -> Result<Option<Representation>> {
        let details = self.details(map)?.unwrap_or_default();
        Ok(details
            .properties
            .last()
            .map(|property| property.representation))
    }
}
