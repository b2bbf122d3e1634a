//! All classes, for when a baseline turns `classes` into differences.

use crate::views::{Need, Screen, View};

pub static VIEW: View = View::new(
    "class-totals",
    Screen::Heap,
    Need::HeapPair,
    super::classes::totals,
    "Objects by class, whatever the baseline holds",
);
