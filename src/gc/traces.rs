//! A census as a trace event holds it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::census_lines::{Body, CensusRecord, TypeData};
use super::{FieldSizes, Liveness};

#[derive(Deserialize)]
struct TracedCensus<'a> {
    isolate: &'a str,
    id: u64,
    time: f64,
    #[serde(default)]
    field_data: FieldSizes,
    bucket_sizes: Vec<u64>,
    #[serde(borrow)]
    type_data: BTreeMap<&'a str, &'a RawValue>,
}

/// The records that the line form would have printed. `None` if any of them is unsound.
pub fn records(json: &str, liveness: Liveness) -> Option<Vec<CensusRecord<'_>>> {
    let census: TracedCensus = serde_json::from_str(json).ok()?;
    let mut bodies = vec![
        Body::Start {
            time_ms: census.time,
        },
        Body::FieldSizes(census.field_data),
        Body::BucketSizes(census.bucket_sizes),
    ];
    for (name, data) in census.type_data {
        // V8 closes the object with an empty member of this name.
        if name == "END" {
            continue;
        }
        let data: TypeData = serde_json::from_str(data.get()).ok()?;
        bodies.push(Body::Type(data.checked(name.as_bytes())?));
    }
    let records = bodies.into_iter().map(|body| CensusRecord {
        isolate: census.isolate.as_bytes(),
        id: census.id,
        liveness,
        body,
    });
    Some(records.collect())
}
