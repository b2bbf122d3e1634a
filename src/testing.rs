//! Helpers that the unit tests share.

use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::input::Source;
use crate::load::{Loaded, Plan};
use crate::report::{Format, Report};
use crate::table::{Arrangement, Query};
use crate::v8log::Scope;
use crate::views::{Context, Settings, tables};

pub static DEMO: LazyLock<Loaded> = LazyLock::new(|| {
    crate::demo::plan()
        .read_and_analyse(&Default::default())
        .unwrap()
});

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    }
}

fn sources(bytes: impl AsRef<[u8]>) -> Vec<Source> {
    vec![Source::Memory {
        name: "test",
        bytes: bytes.as_ref().to_vec().into(),
    }]
}

pub fn try_load(bytes: impl AsRef<[u8]>) -> anyhow::Result<Loaded> {
    Plan {
        sources: sources(bytes),
        ..Plan::default()
    }
    .read(&Default::default())
}

pub fn load(bytes: impl AsRef<[u8]>) -> Loaded {
    try_load(bytes).unwrap()
}

/// The named columns of a table's JSON report, as an array of arrays.
pub fn report(table: &str, file: impl AsRef<[u8]>, keys: &[&str]) -> Value {
    columns_of(table, load(file), keys)
}

pub fn report_against(
    table: &str,
    file: impl AsRef<[u8]>,
    baseline: impl AsRef<[u8]>,
    keys: &[&str],
) -> Value {
    columns_of(
        table,
        Loaded {
            baseline: Some(load(baseline).capture),
            ..load(file)
        },
        keys,
    )
}

pub fn columns_of(table: &str, loaded: Loaded, keys: &[&str]) -> Value {
    let view = tables::named(table).unwrap();
    let rows = view
        .report(&Context::new(
            loaded,
            Settings {
                scope: Scope::All,
                ..Settings::default()
            },
            view.needs,
        ))
        .unwrap();
    let mut json = Vec::new();
    Report::new(
        &Arrangement::new(rows, Query::default(), &|| false),
        usize::MAX,
    )
    .write(Format::Json, &mut json)
    .unwrap();
    let rows: Vec<serde_json::Map<_, _>> = serde_json::from_slice(&json).unwrap();
    rows.iter()
        .map(|row| keys.iter().map(|&key| row[key].clone()).collect::<Value>())
        .collect()
}
