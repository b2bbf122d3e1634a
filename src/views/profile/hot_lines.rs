//! Ticks by line of source.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use crate::base::units::percent;
use crate::base::{Owned, sum_in_order};
use crate::load::{Data, File};
use crate::profile::FunctionId;
use crate::source::{Location, Origin, Scope};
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

/// Where in the function its time goes.
pub fn describe_hottest(
    detail: &mut Detail,
    context: &Context,
    file: &Arc<File>,
    function: FunctionId,
) -> Result<()> {
    let origin = file
        .profile
        .as_ref()
        .map(|profile| profile.functions[function].origin());
    // The user's own lines pay for the libraries that they call.
    let scope = match origin {
        Some(Origin::App) => Scope::App,
        _ => context.settings.scope,
    };
    let mut lines = context
        .analysis
        .findings
        .hot_lines_of(file, scope, function)?;
    lines.retain(|line| !is_edited(file, &line.line));
    lines.sort_by_cached_key(|line| Reverse(line.weight.ticks));
    if !lines.is_empty() {
        detail.blank();
        detail.say("Its hottest lines", Tone::Dim);
    }
    for line in lines.iter().take(HOTTEST_SHOWN) {
        let share = percent(
            file.profile
                .as_ref()
                .and_then(|profile| profile.share_of(line.weight))
                .unwrap_or(0.0),
        );
        detail.code_between(&format!("{share:>5} "), &line.line, "");
    }
    Ok(())
}

fn is_edited(file: &File, line: &Location) -> bool {
    let both = file.profile.as_ref().zip(line.script.as_ref());
    both.is_some_and(|(profile, script)| profile.is_edited(script))
}

fn build(context: &Context) -> Result<Sheet> {
    let profile = context.profile();

    let lines = context
        .analysis
        .findings
        .hot_lines(&context.file, context.settings.scope)?;
    let (lines, hidden) = context.scoped(lines, |line| line.line.origin());
    // Two functions of one name on one line, as in minified code, are one row.
    let by_name = lines.into_iter().map(|line| {
        (
            (
                profile.functions[line.function].label().to_owned(),
                line.line,
            ),
            line.weight,
        )
    });
    let rows = sum_in_order(by_name);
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
            |_, &(_, weight)| weight.ticks.into(),
        )
        .column(Column::percent("share"), |file, &(_, weight)| {
            file.profile
                .as_ref()
                .and_then(|profile| profile.share_of(weight))
                .into()
        })
        .bar(|&(_, weight)| weight.ticks)
        .about(|file, ((_, line), _)| {
            line.script
                .is_some()
                .then(|| Subject::Place(Owned::new(file, line.clone())))
        });
    Ok(Sheet::of(table)
        .hiding(hidden)
        .or_say("This profile has no ticks by line."))
}
