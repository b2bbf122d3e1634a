//! Ticks by line of source.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use crate::base::units::{percent, share};
use crate::base::{Owned, count_in_order};
use crate::load::{Data, File};
use crate::profile::{FunctionId, LineTicks};
use crate::source::{Origin, Scope};
use crate::table::{Column, Tone};
use crate::views::detail::Detail;
use crate::views::{Context, Sheet, Subject, Table, View};

pub static HOT_LINES: View = View::new(
    "hot-lines",
    Data::Ticks,
    build,
    "The ticks of each line of source",
);

const HOTTEST_SHOWN: usize = 3;

/// In the source that someone wrote. A log's lines also pay for the frames that the scope hides.
pub fn hot_lines(context: &Context, file: &Arc<File>, scope: Scope) -> Result<Vec<LineTicks>> {
    if file.has(Data::LoggedTicks) {
        let bill = context.analysis.findings.bill(file, scope)?;
        return Ok(bill.hot_lines.clone());
    }
    let lines = file
        .profile
        .iter()
        .flat_map(|profile| profile.placed_lines());
    Ok(sum_by_original_line(lines))
}

/// The same for one function.
pub fn hot_lines_of(
    context: &Context,
    file: &Arc<File>,
    scope: Scope,
    function: FunctionId,
) -> Result<Vec<LineTicks>> {
    if file.has(Data::LoggedTicks) {
        let bill = context.analysis.findings.bill(file, scope)?;
        let own = bill
            .hot_lines
            .iter()
            .filter(|line| line.function == function);
        return Ok(own.cloned().collect());
    }
    let lines = file
        .profile
        .iter()
        .flat_map(|profile| profile.placed_lines_of(function));
    Ok(sum_by_original_line(lines))
}

fn sum_by_original_line<'a>(lines: impl Iterator<Item = &'a LineTicks>) -> Vec<LineTicks> {
    let original = lines.map(|line| ((line.function, line.line.original()), line.ticks));
    let sums = count_in_order(original).into_iter();
    sums.map(|((function, line), ticks)| LineTicks {
        function,
        line,
        ticks,
    })
    .collect()
}

/// Where in the function its time goes.
pub fn describe_hottest(
    detail: &mut Detail,
    context: &Context,
    file: &Arc<File>,
    function: FunctionId,
) -> Result<()> {
    let all_ticks = file
        .profile
        .as_ref()
        .map_or(0, |profile| profile.total().ticks);
    let origin = file
        .profile
        .as_ref()
        .map(|profile| profile.functions[function].origin());
    // The user's own lines pay for the libraries that they call.
    let scope = match origin {
        Some(Origin::App) => Scope::App,
        _ => context.settings.scope,
    };
    let mut lines = hot_lines_of(context, file, scope, function)?;
    lines.sort_by_cached_key(|line| Reverse(line.ticks));
    if !lines.is_empty() {
        detail.blank();
        detail.say("Its hottest lines", Tone::Dim);
    }
    for line in lines.iter().take(HOTTEST_SHOWN) {
        let share = percent(share(line.ticks, all_ticks).unwrap_or(0.0));
        detail.code_between(&format!("{share:>5} "), &line.line, "");
    }
    Ok(())
}

fn build(context: &Context) -> Result<Sheet> {
    let profile = context.profile();
    let all_ticks = profile.total().ticks;
    let lines = hot_lines(context, &context.file, context.settings.scope)?;
    let (lines, hidden) = context.scoped(lines, |line| line.line.origin());
    // Two functions of one name on one line, as in minified code, are one row.
    let by_name = lines.into_iter().map(|line| {
        (
            (
                profile.functions[line.function].label().to_owned(),
                line.line,
            ),
            line.ticks,
        )
    });
    let rows = count_in_order(by_name);
    let table = Table::new(context.file.clone(), rows)
        .column(
            Column::text("function").identity(),
            |_, ((function, _), _)| function.into(),
        )
        .column(
            Column::path("at").titled("At").screen_only(),
            |_, ((_, line), _)| line.short().into(),
        )
        .column(
            Column::path("script").reports_only().identity(),
            |_, ((_, line), _)| line.script_name().into(),
        )
        .column(
            Column::plain("line").reports_only().identity(),
            |_, ((_, line), _)| line.line().into(),
        )
        .column(
            Column::count("self_ticks")
                .titled("Ticks")
                .measure()
                .sorted(),
            |_, &(_, ticks)| ticks.into(),
        )
        .column(Column::percent("share"), move |_, &(_, ticks)| {
            share(ticks, all_ticks).into()
        })
        .bar(|&(_, ticks)| ticks)
        .about(|file, ((_, line), _)| {
            line.script
                .is_some()
                .then(|| Subject::Place(Owned::new(file, line.clone())))
        });
    Ok(Sheet::of(table)
        .hiding(hidden)
        .or_say("This profile has no ticks by line."))
}
