//! The call tree, from callers to callees.

use crate::views::shared::{call_tree, charts};
use crate::views::{Need, Screen, View};

pub static VIEW: View = View::new(
    "top-down",
    Screen::Profile,
    Need::Ticks,
    |context| Ok(call_tree::tree(context, true)),
    "The call tree, from callers to callees",
)
.charted(charts::ticks);
