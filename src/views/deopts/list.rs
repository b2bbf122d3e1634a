//! Every deoptimization.

use std::sync::Arc;

use anyhow::Result;

use crate::base::{HashMap, Owned};
use crate::load::Data;
use crate::table::{Column, Tone, Total};
use crate::v8log::{Deopt, DeoptId, Log};
use crate::views::event_chart::{ChartEvent, event_chart};
use crate::views::quotes::SourceQuotes;
use crate::views::{Chart, Context, Sheet, Subject, Table, View};

const BY_TIME: &str = "time";
/// Deopts at one position that have the same plain words.
const BY_CAUSE: &str = "cause";

pub static DEOPTS: View = View::new(
    "deopts",
    Data::Deopts,
    build,
    "Optimized code that was thrown away, with the reason",
)
.grouped_by(&[BY_CAUSE, "function", "reason", BY_TIME])
.charted(chart);

fn chart(context: &Context) -> Chart {
    let log = context.log();
    if log.has_untimed_deopts {
        return event_chart(context, "Deopts", &[], std::iter::empty());
    }
    let events = log.deopts.iter().map(|deopt| ChartEvent {
        origin: deopt.origin(),
        series: deopt.kind.name(),
        time: deopt.time,
    });
    event_chart(context, "Deopts", &[], events)
}

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let in_range = log
        .deopts
        .ids()
        .filter(|&id| log.has_untimed_deopts || context.in_range(log.deopts[id].time));
    let (mut rows, hidden) = context.scoped(in_range, |&id| log.deopts[id].origin());
    let puts_faults_first = context.is_screen && context.grouping != Some(BY_TIME);
    if puts_faults_first {
        rows.sort_by_cached_key(|&id| log.deopts[id].is_tier_up());
    }
    let faults = Column::count("faults")
        .measure()
        .sorted_if(puts_faults_first);
    let table = leading_columns(context, rows)
        .column(faults, |log, &id| {
            u32::from(!log.deopts[id].is_tier_up()).into()
        })
        .column(
            Column::text("function").identity().totalled(Total::Common),
            |log, &id| function(log, &log.deopts[id]).into(),
        )
        .located("At", |log, &id| log.deopts[id].location())
        .column(Column::text(BY_CAUSE).hidden(), |log, &id| {
            let deopt = &log.deopts[id];
            format!("{} at {}", deopt.gist(), deopt.location().full()).into()
        })
        .column(Column::moment("time_us"), |log, &id| {
            (!log.has_untimed_deopts)
                .then_some(log.deopts[id].time)
                .into()
        })
        .column(Column::text("kind").identity().minor(), |log, &id| {
            log.deopts[id].kind.name().into()
        })
        .column(Column::text("tier").minor(), |log, &id| {
            tier(log, &log.deopts[id]).into()
        })
        .column(Column::text("inlined_at").data_only(), |log, &id| {
            callers(&log.deopts[id]).into()
        })
        .toned(|log, &id| {
            if log.deopts[id].is_tier_up() {
                Tone::Dim
            } else {
                Tone::Plain
            }
        })
        .about(|log, &id| Some(Subject::Deopt(Owned::new(log, id))));
    Ok(Sheet::of(table).hiding(hidden))
}

/// On the screen, the source and plain words come before V8's own reason.
fn leading_columns(context: &Context, rows: Vec<DeoptId>) -> Table<Arc<Log>, DeoptId> {
    let log = context.log();
    let mut reason = Column::text("reason").identity().toned();
    let mut table = Table::new(log.clone(), rows.clone());
    if context.is_screen {
        let mut quotes = SourceQuotes::default();
        let quoted = rows
            .into_iter()
            .filter_map(|id| Some((id, quotes.at(&log.deopts[id].location())?)));
        let code: HashMap<_, _> = quoted.collect();
        let code_of_group = match context.grouping {
            Some(BY_CAUSE) => Total::Common,
            _ => Total::Blank,
        };
        let why = Column::text("why").toned().screen_only().major();
        table = table
            .column(
                Column::text("code").screen_only().totalled(code_of_group),
                move |log, id| {
                    let no_source = || function(log, &log.deopts[*id]).map(str::to_owned);
                    code.get(id).cloned().or_else(no_source).into()
                },
            )
            .column(why.totalled(Total::Common), |log, &id| {
                log.deopts[id].gist().into()
            });
        reason = reason.minor();
    }
    table.column(reason, |log, &id| (&log.deopts[id].reason).into())
}

fn function<'a>(log: &'a Log, deopt: &Deopt) -> Option<&'a str> {
    Some(log.functions[log.deoptimized_function(deopt)?].label())
}

fn tier(log: &Log, deopt: &Deopt) -> Option<&'static str> {
    Some(log.code[deopt.code?].tier?.name())
}

fn callers(deopt: &Deopt) -> Option<String> {
    let callers: Vec<_> = deopt.inlined_at().map(|location| location.full()).collect();
    (!callers.is_empty()).then(|| callers.join(", "))
}
