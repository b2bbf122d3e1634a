//! Ticks by function and by call path.

use std::sync::Arc;

use anyhow::Result;

use super::chart;
use crate::base::Owned;
use crate::base::units::{percent, share};
use crate::load::Data;
use crate::profile::{Direction, FunctionTicks, Profile, Selection};
use crate::table::Column;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static TICKS: View = View::new(
    "ticks",
    Data::Ticks,
    by_function,
    "Self and total ticks of each function",
)
.charted(chart);

pub static TOP_DOWN: View = View::new(
    "top-down",
    Data::Ticks,
    top_down,
    "The call tree, from callers to callees",
)
.charted(chart);

pub static BOTTOM_UP: View = View::new(
    "bottom-up",
    Data::Ticks,
    bottom_up,
    "The call tree, from the functions that ran to their callers",
)
.charted(chart);

type FunctionTable = Table<Arc<Profile>, FunctionTicks>;

/// The ticks that a table is sorted by, and that its share and bar show.
#[derive(Clone, Copy, PartialEq)]
enum LeadingTicks {
    Own,
    Total,
}

impl LeadingTicks {
    fn of(self, calls: &FunctionTicks) -> u64 {
        match self {
            Self::Own => calls.self_ticks,
            Self::Total => calls.total_ticks,
        }
    }
}

fn selection(context: &Context) -> Selection<'_> {
    Selection::new(context.profile(), |sample| context.in_range(sample.time))
}

fn by_function(context: &Context) -> Result<Sheet> {
    let profile = context.profile();
    let selection = selection(context);
    let calls = selection.by_function(&context.cancellation);
    let (calls, hidden) = context.scoped(calls, |calls| profile.functions[calls.function].origin());
    let shown_ticks = calls.iter().map(|calls| calls.self_ticks).sum();
    let covered = share(shown_ticks, selection.ticks()).unwrap_or(0.0);
    let table = with_columns(
        Table::new(profile.clone(), calls),
        selection.ticks(),
        LeadingTicks::Own,
    );
    let sheet = Sheet::of(table)
        .hiding(hidden)
        .noting_if(
            context.file.has(Data::Maps),
            "map logging distorts this profile",
        )
        .noting_if(hidden > 0, format!("{} of ticks", percent(covered)));
    Ok(sheet)
}

fn top_down(context: &Context) -> Result<Sheet> {
    Ok(tree(context, Direction::TopDown).opened(1))
}

fn bottom_up(context: &Context) -> Result<Sheet> {
    Ok(tree(context, Direction::BottomUp))
}

fn tree(context: &Context, direction: Direction) -> Sheet {
    let selection = selection(context);
    let tree = selection.tree(direction, context.settings.scope, &context.cancellation);
    let table = Table::tree(context.profile().clone(), tree.nodes).with_chains();
    Sheet::of(with_columns(table, selection.ticks(), LeadingTicks::Total))
        .hiding(tree.hidden_ticks as usize)
}

fn with_columns(table: FunctionTable, all_ticks: u64, leading: LeadingTicks) -> FunctionTable {
    let own = Column::count("self_ticks")
        .titled("Self")
        .measure()
        .sorted_if(leading == LeadingTicks::Own);
    let total = Column::count("total_ticks")
        .titled("Total")
        .measure()
        .sorted_if(leading == LeadingTicks::Total);
    let total = match leading {
        LeadingTicks::Own => total,
        LeadingTicks::Total => total.weight(),
    };
    table
        .column(Column::text("function").identity(), |profile, calls| {
            profile.functions[calls.function].label().into()
        })
        .column(own, |_, calls| calls.self_ticks.into())
        .column(total, |_, calls| calls.total_ticks.into())
        .column(Column::percent("share"), move |_, calls| {
            share(leading.of(calls), all_ticks).into()
        })
        .located("Starts at", |profile, calls| {
            profile.functions[calls.function].location()
        })
        .column(Column::text("kind").minor().identity(), |profile, calls| {
            profile.functions[calls.function].kind.name().into()
        })
        .bar(move |calls| leading.of(calls))
        .about(|profile, calls| Some(Subject::Function(Owned::new(profile, calls.function))))
}
