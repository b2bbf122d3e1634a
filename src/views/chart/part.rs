//! One part of a stacked bar.

use crate::table::Hue;

pub struct BarPart<'a> {
    pub name: &'a str,
    pub hue: Hue,
    pub height: u64,
}
