//! Maps by when they were made.

use anyhow::Result;

use crate::table::Column;
use crate::views::shared::{Table, charts, maps};
use crate::views::subject::MapSet;
use crate::views::{Context, Need, Screen, Sheet, Subject, TimeRange, View};

pub static VIEW: View = View::new(
    "timeline",
    Screen::Maps,
    Need::Maps,
    build,
    "Maps made in each of --chunks equal stretches of time",
)
.charted(charts::maps);

fn build(context: &Context) -> Result<Sheet> {
    let (log, (chosen, hidden), chunks) = (
        context.log(),
        maps::chosen(context),
        context.settings.chunks,
    );
    let times = || chosen.iter().map(|&map| log.maps.time(map));
    let (first, last) = (times().min().unwrap_or(0), times().max().unwrap_or(0));
    let span = u128::from(last - first);
    let mut counts = vec![0_u64; if chosen.is_empty() { 0 } else { chunks }];
    for time in times() {
        let chunk = (u128::from(time - first) * chunks as u128)
            .checked_div(span)
            .unwrap_or(0);
        counts[(chunk as usize).min(chunks - 1)] += 1;
    }
    let start = move |chunk: usize| first + (chunk as u128 * span).div_ceil(chunks as u128) as u64;
    let end = move |chunk: usize| {
        if chunk + 1 == chunks {
            last
        } else {
            start(chunk + 1).saturating_sub(1).max(first)
        }
    };
    let table = Table::new((), counts.into_iter().enumerate())
        .column(Column::plain("chunk").identity(), |(), &(chunk, _)| {
            chunk.into()
        })
        .column(Column::moment("start_us"), move |(), &(chunk, _)| {
            start(chunk).into()
        })
        .column(
            Column::count("count").titled("Maps").measure(),
            |(), &(_, count)| count.into(),
        )
        .bar(|&(_, count)| count)
        .about(move |(), &(chunk, _)| {
            Some(Subject::Maps(MapSet::MadeIn(TimeRange {
                start: start(chunk),
                end: end(chunk),
            })))
        });
    Ok(Sheet::of(table).hiding(hidden))
}
