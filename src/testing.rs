//! Helpers that the unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::input::Source;
use crate::load::{Loaded, Plan};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}

pub fn source(bytes: impl AsRef<[u8]>) -> Source {
    Source::Memory { name: "test", bytes: bytes.as_ref().to_vec().into() }
}

pub fn try_load(bytes: impl AsRef<[u8]>) -> anyhow::Result<Loaded> {
    Plan { sources: vec![source(bytes)], ..Plan::default() }.read(&Default::default())
}

pub fn load(bytes: impl AsRef<[u8]>) -> Loaded {
    try_load(bytes).unwrap()
}
