//! Deopts, functions and lines of source.

use super::{Detail, Line};
use crate::base::units::moment;
use crate::table::{Column, Tone};
use crate::v8log::{FunctionId, Location, Log, explain_deopt};
use crate::views::shared::{Table, marks};
use crate::views::subject::SourceLine;
use crate::views::{Context, Sheet, Subject};

const HISTORY_SHOWN: usize = 40;
const LINES_AROUND: u32 = 2;

pub fn describe_deopt(detail: &mut Detail, log: &Log, index: usize) {
    let deopt = &log.deopts[index];
    let reason = &log.strings[deopt.reason];
    detail.title = format!("{reason} ({})", &log.strings[deopt.kind]);
    detail.time = Some(deopt.time);
    detail.code(log, &log.deopt_location(deopt));
    explain_deopt(reason)
        .into_iter()
        .for_each(|explanation| detail.say(explanation, Tone::Plain));
    let callers = deopt
        .frames
        .iter()
        .skip(1)
        .map(|&(script, spot)| ("inlined at", log.locate(script, spot)));
    for (label, location) in callers.chain(
        deopt
            .during_map_change
            .map(|position| ("caused by", log.location(position))),
    ) {
        detail.code(log, &location);
        detail
            .lines
            .last_mut()
            .filter(|_| location.spot.is_some())
            .into_iter()
            .for_each(|line| line.spans.insert(0, (format!("{label} "), Tone::Dim)));
    }
    if let Some(code) = deopt.code {
        detail.blank();
        tier_history(detail, log, log.code[code].function, Some(index));
    }
}

pub fn describe_function(detail: &mut Detail, log: &Log, function: FunctionId) {
    detail.title = log.function_name(function).to_owned();
    detail.code(log, &log.function_location(function));
    match &log.strings[log.functions[function].kind] {
        "JS" => tier_history(detail, log, function, None),
        "Library" => detail.say(
            "Native code in this library: V8 itself, the runtime, or the system.",
            Tone::Plain,
        ),
        "Unknown" => detail.say("Addresses in no code that the log names.", Tone::Plain),
        kind => detail.say(
            format!("{kind} code that V8 generated. The bottom-up table shows its callers."),
            Tone::Plain,
        ),
    }
}

/// Each compilation and each deopt, in order. A long history keeps the part around `chosen`.
fn tier_history(detail: &mut Detail, log: &Log, function: FunctionId, chosen: Option<usize>) {
    let compiled = log.code.iter().filter(|code| code.function == function);
    let compiled = compiled
        .filter_map(|code| Some((code.time, None, (code.tier?.name().to_owned(), Tone::Plain))));
    let own = log.deopts.iter().enumerate().filter(|(_, deopt)| {
        deopt
            .code
            .is_some_and(|code| log.code[code].function == function)
    });
    let dropped = own.map(|(index, deopt)| {
        let (verb, tone) = if deopt.is_tier_up(&log.strings) {
            ("tier-up", Tone::Dim)
        } else {
            ("deopt", Tone::Warning)
        };
        (
            deopt.time,
            Some(index),
            (format!("{verb}: {}", &log.strings[deopt.reason]), tone),
        )
    });
    let mut events: Vec<_> = compiled.chain(dropped).collect();
    events.sort_by_key(|&(time, ..)| time);
    let is_chosen = |index: Option<usize>| index.is_some() && index == chosen;
    let first = events
        .iter()
        .position(|&(_, index, _)| is_chosen(index))
        .unwrap_or(0)
        .saturating_sub(HISTORY_SHOWN / 2);
    detail.say(
        format!("Tiers of {}", log.function_name(function)),
        Tone::Strong,
    );
    let rows = events.into_iter().skip(first).take(HISTORY_SHOWN);
    detail.grid(rows.map(|(time, index, what)| {
        [
            (
                format!(
                    "{}{:>11}",
                    if is_chosen(index) { "›" } else { " " },
                    moment(time)
                ),
                Tone::Dim,
            ),
            what,
        ]
    }));
}

pub fn describe_place(detail: &mut Detail, log: &Log, location: &Location) {
    detail.title = location.short();
    match location
        .script
        .as_ref()
        .map(|script| log.source(script))
        .zip(location.spot)
    {
        Some((Ok(source), spot)) => {
            let around = (spot.line.saturating_sub(LINES_AROUND)
                ..=spot.line.saturating_add(LINES_AROUND))
                .filter_map(|line| Some((line, source.line(line)?)));
            detail.lines.extend(around.map(|(line, text)| {
                let (mark, tone) = if line == spot.line {
                    ("›", Tone::Strong)
                } else {
                    (" ", Tone::Dim)
                };
                let text = if text.len() > super::CODE_CHARACTERS {
                    super::excerpt(text, spot.column)
                } else {
                    text.replace('\t', "  ")
                };
                Line {
                    spans: vec![(format!("{mark}{line:>5}  "), Tone::Link), (text, tone)],
                    wraps: false,
                }
            }));
        }
        _ => detail.code(log, location),
    }
    detail.blank();
    detail.say(location.full(), Tone::Dim);
}

pub fn describe_line(detail: &mut Detail, context: &Context, line: &SourceLine) {
    detail.title = line.location.short();
    if line.marks.is_empty() {
        return detail.say(marks::LEGEND, Tone::Dim);
    }
    if let Subject::Finding(finding) = line.marks[0].subject {
        super::finding::describe(detail, context, finding);
        // The table beside it shows the line.
        detail.lines.drain(..detail.lines.len().min(1));
    }
    let table = Table::new((), line.marks.clone())
        .column(Column::text("mark").toned(), |(), mark| {
            format!("{} {}", mark.symbol, mark.text).into()
        })
        .column(Column::text("column").minor(), |(), mark| {
            format!(":{}", mark.column).into()
        })
        .toned(|(), mark| mark.tone)
        .about(|(), mark| Some(mark.subject.clone()));
    detail.related = Some(Sheet::of(table).noting(format!("Marks at {}", line.location.short())));
}
