//! A map of a log or of a snapshot, in the terms that the detail pane shows and compares.

use anyhow::Result;

use super::names::{key_in_source, name_of_map, name_of_shape, step_to_map, step_to_shape};
use super::shapes::live_shape;
use crate::base::HashMap;
use crate::source::Location;
use crate::v8log::{MapDetails, OwnedMap};
use crate::views::subject::LiveShape;
use crate::views::{Context, Subject};

/// Chains of copies can be endless, and a map has at most 1,020 properties.
const MOST_STEPS: usize = 2000;

pub struct MapLayout {
    pub name: String,
    pub fields: Vec<MapField>,
    /// From the root down to the map.
    pub steps: Vec<MapStep>,
    /// Only a log has them.
    pub details: MapDetails,
}

pub struct MapField {
    pub name: String,
    /// Empty where it is unknown.
    pub representation: &'static str,
    pub added_at: Location,
}

pub struct MapStep {
    pub map: Subject,
    pub name: String,
    pub location: Location,
}

impl MapLayout {
    /// `None` if the subject is no map.
    pub fn of(context: &Context, subject: &Subject) -> Result<Option<Self>> {
        Ok(match subject {
            Subject::Map(map) => Some(Self::of_logged(map)?),
            Subject::Shape(live) => Some(Self::of_live(context, live)),
            _ => None,
        })
    }

    fn of_logged(map: &OwnedMap) -> Result<Self> {
        let log = &map.owner;
        let lineage = log.maps.lineage(map.id).take(MOST_STEPS);
        let steps = lineage.map(|step| MapStep {
            map: Subject::Map(map.sibling(step)),
            name: step_to_map(log, step),
            location: log.location_of_map(step),
        });
        let details = log.details(map.id)?;
        // The details know every property and its representation. Without them the steps must do.
        let keys = match &details {
            Some(details) => details
                .properties
                .iter()
                .map(|property| {
                    (
                        key_in_source(&property.name),
                        property.representation.name(),
                    )
                })
                .collect(),
            None => log
                .additions(map.id)
                .iter()
                .map(|added| (key_in_source(&log.property_name(added.name)), ""))
                .collect(),
        };
        Ok(Self::new(
            name_of_map(log, map.id),
            keys,
            steps,
            details.unwrap_or_default(),
        ))
    }

    fn of_live(context: &Context, live: &LiveShape) -> Self {
        let heap = &live.shape.owner;
        let file = Subject::Shape(live.clone()).file(context.loaded());
        let joined = file.and_then(|file| context.capture.joined_maps_of_snapshot(&file));
        let steps = heap
            .shapes()
            .lineage(live.shape.id)
            .take(MOST_STEPS)
            .map(|step| {
                let live = live_shape(heap, joined, step);
                MapStep {
                    name: step_to_shape(heap, step),
                    location: live.location(),
                    map: Subject::Shape(live),
                }
            });
        let keys = heap
            .properties_of(live.shape.id)
            .map(|key| (key_in_source(&key), ""))
            .collect();
        Self::new(
            name_of_shape(heap, live.shape.id),
            keys,
            steps,
            MapDetails::default(),
        )
    }

    /// `steps` go from the map up.
    fn new(
        name: String,
        keys: Vec<(String, &'static str)>,
        steps: impl Iterator<Item = MapStep>,
        details: MapDetails,
    ) -> Self {
        let mut steps: Vec<_> = steps.collect();
        steps.reverse();
        let fields = fields_of(keys, &steps);
        Self {
            name,
            fields,
            steps,
            details,
        }
    }
}

fn fields_of(keys: Vec<(String, &'static str)>, steps: &[MapStep]) -> Vec<MapField> {
    let added_at: HashMap<_, _> = steps
        .iter()
        .filter_map(|step| Some((step.name.strip_prefix('+')?, step.location.clone())))
        .collect();
    let field = |(name, representation): (String, _)| MapField {
        added_at: added_at.get(name.as_str()).cloned().unwrap_or_default(),
        name,
        representation,
    };
    keys.into_iter().map(field).collect()
}
