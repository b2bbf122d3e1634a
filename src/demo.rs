//! The built-in sample: recordings of `assets/demo/shop.js`, made by `assets/record_demo.py`.

use crate::input::Source;
use crate::load::Plan;

macro_rules! embedded {
    ($($name:literal),*) => {
        vec![$(Source::Memory { name: $name, bytes: include_bytes!(concat!("../assets/demo/", $name, ".zst"))[..].into() }),*]
    };
}

pub fn plan() -> Plan {
    Plan {
        sources: embedded!(
            "run2-maps.log",
            "run1-profile.log",
            "run1-pauses.txt",
            "run2-gc.txt",
            "run3-calls.txt",
            "run2-after.heapsnapshot"
        ),
        baseline: embedded!("run2-before.heapsnapshot"),
        ..Plan::default()
    }
}
