//! Helpers that the unit tests share.

use std::sync::{Arc, LazyLock};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::input::Source;
use crate::load::{Loaded, Plan};
use crate::report::{OutputFormat, Report};
use crate::source::Scope;
use crate::table::{Arrangement, Query, Rows};
use crate::views::Counting;
use crate::views::{Analysis, Settings, catalogue};

pub static DEMO: LazyLock<Arc<Analysis>> = LazyLock::new(|| {
    let progress = Arc::default();
    Analysis::for_first_screen(crate::demo::plan().read(&progress).unwrap(), &progress).unwrap()
});

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    }
}

fn source(name: &'static str, bytes: impl AsRef<[u8]>) -> Source {
    Source::Memory {
        name,
        bytes: bytes.as_ref().to_vec().into(),
    }
}

pub fn try_load(bytes: impl AsRef<[u8]>) -> anyhow::Result<Loaded> {
    Plan {
        sources: vec![source("test", bytes)],
        ..Plan::default()
    }
    .read(&Arc::default())
}

pub fn load(bytes: impl AsRef<[u8]>) -> Loaded {
    try_load(bytes).unwrap()
}

/// Each file is a name and a text.
pub fn load_files(files: &[(&'static str, &str)], baseline: &[(&'static str, &str)]) -> Loaded {
    plan_of(files, baseline).read(&Arc::default()).unwrap()
}

pub fn plan_of(files: &[(&'static str, &str)], baseline: &[(&'static str, &str)]) -> Plan {
    let sources = |files: &[(&'static str, &str)]| {
        files
            .iter()
            .map(|&(name, text)| source(name, text))
            .collect()
    };
    Plan {
        sources: sources(files),
        baseline: sources(baseline),
        ..Plan::default()
    }
}

/// The named columns of a table's JSON report, as an array of arrays.
pub fn report(table: &str, file: impl AsRef<[u8]>, keys: &[&str]) -> Value {
    columns_of(table, load(file), keys)
}

pub fn report_with_id(table: &str, file: impl AsRef<[u8]>, id: u64, keys: &[&str]) -> Value {
    columns_with(
        table,
        load(file),
        Settings {
            id: Some(id),
            ..Settings::default()
        },
        keys,
    )
}

pub fn report_against(
    table: &str,
    file: impl AsRef<str>,
    baseline: impl AsRef<str>,
    keys: &[&str],
) -> Value {
    columns_of(
        table,
        load_files(&[("test", file.as_ref())], &[("old", baseline.as_ref())]),
        keys,
    )
}

pub fn columns_of(table: &str, loaded: Loaded, keys: &[&str]) -> Value {
    columns_in_scope(table, loaded, Scope::All, keys)
}

pub fn columns_in_scope(table: &str, loaded: Loaded, scope: Scope, keys: &[&str]) -> Value {
    columns_with(
        table,
        loaded,
        Settings {
            scope,
            ..Settings::default()
        },
        keys,
    )
}

fn columns_with(table: &str, loaded: Loaded, settings: Settings, keys: &[&str]) -> Value {
    let view = catalogue::table_named(table).unwrap();
    let settings = Settings {
        counting: Counting::default(),
        ..settings
    };
    let rows = view
        .report(&view.context(&Analysis::lazy(loaded), settings))
        .unwrap();
    columns_in(rows, Query::default(), keys)
}

pub fn columns_in(rows: Arc<dyn Rows>, query: Query, keys: &[&str]) -> Value {
    let mut json = Vec::new();
    Report::new("", &Arrangement::new(rows, query), usize::MAX)
        .write(OutputFormat::Json, &mut json)
        .unwrap();
    let rows: Vec<serde_json::Map<_, _>> = serde_json::from_slice(&json).unwrap();
    rows.iter()
        .map(|row| keys.iter().map(|&key| row[key].clone()).collect::<Value>())
        .collect()
}

/// A log of one thread that runs `script`, and makes a class with these properties.
pub fn log_with_properties(script: &str, class: &str, names: &[impl AsRef<str>]) -> String {
    let mut log = format!(
        "v8-version,13,6,0,0,0\n\
         code-creation,JS,9,1,0x100,8,f {script}:1:1,0x1,~\n\
         map-create,0,0x1\n\
         map,InitialMap,0,0x0,0x1,0x100,1,2,,{class}\n"
    );
    for (parent, name) in (1..).zip(names) {
        let map = parent + 1;
        log += &format!("map-create,{parent},{map:#x}\n");
        log += &format!(
            "map,Transition,{parent},{parent:#x},{map:#x},0x100,2,3,,{}\n",
            name.as_ref()
        );
    }
    log
}
