//! Ticks by function and by call path.

use std::sync::Arc;

use super::Table;
use crate::base::units::share;
use crate::base::{HashMap, HashSet, tally};
use crate::table::Column;
use crate::v8log::{FunctionId, Log, StackId};
use crate::views::{Context, Sheet, Subject};

#[derive(Clone, Copy)]
pub struct Calls {
    pub function: FunctionId,
    pub self_ticks: u64,
    pub total_ticks: u64,
}

/// The stacks that were sampled in the range with their ticks, and the sum of those.
fn sampled(context: &Context) -> (Vec<(StackId, u64)>, u64) {
    let stacks = tally(
        context
            .log()
            .profile
            .ticks
            .iter()
            .filter(|tick| context.in_range(tick.time))
            .map(|tick| tick.stack),
    );
    let all = stacks.iter().map(|(_, ticks)| ticks).sum();
    (stacks, all)
}

/// A function counts once in a stack, however often it recurses.
pub fn by_function(context: &Context) -> (Vec<Calls>, u64) {
    let ((stacks, all), profile) = (sampled(context), &context.log().profile);
    let (mut calls, mut seen) = (HashMap::new(), HashSet::new());
    for (stack, ticks) in stacks {
        seen.clear();
        for (depth, function) in profile
            .frames(stack)
            .enumerate()
            .filter(|&(_, function)| seen.insert(function))
        {
            let calls = calls.entry(function).or_insert(Calls {
                function,
                self_ticks: 0,
                total_ticks: 0,
            });
            calls.total_ticks += ticks;
            calls.self_ticks += if depth == 0 { ticks } else { 0 };
        }
    }
    let mut calls: Vec<_> = calls.into_values().collect();
    calls.sort_by_key(|calls| (std::cmp::Reverse(calls.total_ticks), calls.function));
    (calls, all)
}

/// Frames that are out of scope are left out, so their ticks go to the nearest caller that is in it.
pub fn tree(context: &Context, is_top_down: bool) -> Sheet {
    let ((stacks, all), log) = (sampled(context), context.log());
    let (mut nodes, mut places) = (Vec::<(Option<usize>, Calls)>::new(), HashMap::new());
    let mut hidden = 0;
    for (stack, ticks) in stacks {
        let mut frames: Vec<_> = log
            .profile
            .frames(stack)
            .filter(|&function| context.in_scope(log.functions[function].origin))
            .collect();
        hidden += if frames.is_empty() { ticks as usize } else { 0 };
        let innermost = if is_top_down {
            frames.len().saturating_sub(1)
        } else {
            0
        };
        if is_top_down {
            frames.reverse();
        }
        let mut parent = None;
        for (depth, function) in frames.into_iter().enumerate() {
            let place = *places.entry((parent, function)).or_insert_with(|| {
                nodes.push((
                    parent,
                    Calls {
                        function,
                        self_ticks: 0,
                        total_ticks: 0,
                    },
                ));
                nodes.len() - 1
            });
            nodes[place].1.total_ticks += ticks;
            nodes[place].1.self_ticks += if depth == innermost { ticks } else { 0 };
            parent = Some(place);
        }
    }
    let table = with_columns(Table::tree(log.clone(), nodes), all, false).with_chains();
    Sheet::of(table).hiding(hidden).opened(is_top_down.into())
}

pub fn with_columns(
    table: Table<Arc<Log>, Calls>,
    all: u64,
    leads_with_self: bool,
) -> Table<Arc<Log>, Calls> {
    let ticks = |key, leads| Column {
        is_default_sort: leads,
        ..Column::count(key).measure()
    };
    let leading = move |calls: &Calls| {
        if leads_with_self {
            calls.self_ticks
        } else {
            calls.total_ticks
        }
    };
    table
        .column(Column::text("function").identity(), |log, calls| {
            log.function_name(calls.function).into()
        })
        .column(
            ticks("self_ticks", leads_with_self).titled("Self"),
            |_, calls| calls.self_ticks.into(),
        )
        .column(
            ticks("total_ticks", !leads_with_self).titled("Total"),
            |_, calls| calls.total_ticks.into(),
        )
        .column(Column::percent("share"), move |_, calls| {
            share(leading(calls), all).into()
        })
        .located("Starts at", |log, calls| {
            log.function_location(calls.function)
        })
        .column(Column::text("kind").minor().identity(), |log, calls| {
            log.strings[log.functions[calls.function].kind].into()
        })
        .bar(leading)
        .about(|_, calls| Some(Subject::Function(calls.function)))
}
