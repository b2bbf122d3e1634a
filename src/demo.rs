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
            "shop-maps.log",
            "shop-profile.log",
            "shop-gc.txt",
            "shop-calls.txt",
            "shop-after.heapsnapshot"
        ),
        baseline: embedded!("shop-before.heapsnapshot"),
        ..Plan::default()
    }
}
