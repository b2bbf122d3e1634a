//! Ticks by function.

use anyhow::Result;

use crate::base::units::{percent, share};
use crate::views::shared::{Table, call_tree, charts};
use crate::views::{Context, Need, Screen, Sheet, View};

pub static VIEW: View = View::new(
    "ticks",
    Screen::Profile,
    Need::Ticks,
    build,
    "Self and total ticks of each function",
)
.charted(charts::ticks);

fn build(context: &Context) -> Result<Sheet> {
    let (log, (calls, all)) = (context.log(), call_tree::by_function(context));
    let (calls, hidden) = context.scoped(calls, |calls| log.functions[calls.function].origin);
    let shown: u64 = calls.iter().map(|calls| calls.self_ticks).sum();
    let covered = share(shown, all)
        .filter(|_| hidden > 0)
        .map(|share| format!("{} of ticks", percent(share)));
    let distorted = (!log.maps.is_empty()).then(|| "map logging distorts this profile".to_owned());
    Ok(Sheet::of(call_tree::with_columns(
        Table::new(log.clone(), calls),
        all,
        true,
    ))
    .hiding(hidden)
    .noting(distorted)
    .noting(covered))
}
