//! Samples by function and by call path.

use anyhow::Result;

use super::call_rows::{CallRows, Leading};
use super::chart;
use crate::load::Data;
use crate::profile::{BottomUp, Selection, TopDown};
use crate::source::Scope;
use crate::views::{Context, Sheet, View};

pub static TICKS: View = View::new(
    "ticks",
    Data::Ticks,
    by_function,
    "Self and total ticks of each function",
)
.charted(chart);

pub static TOP_DOWN: View = View::new(
    "top-down",
    Data::Stacks,
    top_down,
    "The call tree, from callers to callees",
)
.charted(chart);

pub static BOTTOM_UP: View = View::new(
    "bottom-up",
    Data::Stacks,
    bottom_up,
    "The call tree, from the functions that ran to their callers",
)
.charted(chart);

/// A report keeps to the frames on the machine's stack, as V8's own tools do.
pub fn selection(context: &Context) -> Selection {
    let profile = context.profile();
    let is_selected = |time| !profile.has_clock || context.in_range(time);
    let shown = match &context.file.log {
        Some(log) if context.settings.counting.separates_inlined => {
            log.with_inlined_frames(profile)
        }
        _ => profile,
    };
    shown.select(
        context.settings.scope,
        |sample| is_selected(sample.time),
        &context.cancellation,
    )
}

fn by_function(context: &Context) -> Result<Sheet> {
    let selection = selection(context);
    let all = selection.total();
    let functions = TopDown::new(selection).by_function(&context.cancellation);
    Ok(sheet(
        context,
        CallRows::new(context, functions, all, Leading::Own),
    ))
}

fn top_down(context: &Context) -> Result<Sheet> {
    let selection = selection(context);
    let all = selection.total();
    Ok(sheet(
        context,
        CallRows::new(context, TopDown::new(selection), all, Leading::Total),
    )
    .opened(1))
}

fn bottom_up(context: &Context) -> Result<Sheet> {
    let selection = selection(context);
    let all = selection.total();
    Ok(sheet(
        context,
        CallRows::new(context, BottomUp::new(selection), all, Leading::Total),
    ))
}

fn sheet(context: &Context, rows: CallRows) -> Sheet {
    let has_unused_range = context.settings.range.is_some() && !context.profile().has_clock;
    let hides_frames = context.settings.scope != Scope::All;
    Sheet::of(rows)
        .noting_if(context.file.has(Data::Maps), "with map logging")
        .noting_if(hides_frames, "callers pay for hidden frames")
        .noting_if(has_unused_range, "no times, so the whole run")
}
