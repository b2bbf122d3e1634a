//! The call tree, from the functions that ran to their callers.

use crate::views::shared::{call_tree, charts};
use crate::views::{Need, Screen, View};

pub static VIEW: View = View::new(
    "bottom-up",
    Screen::Profile,
    Need::Ticks,
    |context| Ok(call_tree::tree(context, false)),
    "The call tree, from the functions that ran to their callers",
)
.charted(charts::ticks);
