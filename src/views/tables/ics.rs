//! Inline-cache sites, worst state first.

use anyhow::Result;

use crate::table::{Cell, Column};
use crate::v8log::{IcState, Log, Miss, Origin, SiteId};
use crate::views::shared::heat::Heat;
use crate::views::shared::{Table, charts, maps, marks};
use crate::views::{Chart, Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "ics",
    Screen::Sites,
    Need::Sites,
    build,
    "Inline-cache sites, worst state first",
)
.grouped_by(&["site", "function", "script", "property", "state"])
.charted(chart);

struct Row {
    site: SiteId,
    last: Miss,
    /// Closures of one function share a site but not a state, so the last record can hide a worse one.
    worst: IcState,
    events: usize,
    shapes: usize,
    tick_share: Option<f64>,
}

fn is_shown(context: &Context, miss: &Miss) -> bool {
    !context.is_screen || context.settings.shows_cold_code || miss.new_state != IcState::NoFeedback
}

fn chart(context: &Context) -> Chart {
    let log = context.log();
    let misses = log
        .sites
        .misses
        .iter()
        .filter(|miss| is_shown(context, miss));
    charts::log_events(
        context,
        "Cache misses",
        misses.map(|miss| {
            (
                log.origin_at(log.sites[miss.site].position),
                miss.new_state.name(),
                miss.time,
            )
        }),
    )
}

fn row(context: &Context, heat: &Heat, site: SiteId) -> Option<Row> {
    let log = context.log();
    let misses = log
        .sites
        .misses_at(site)
        .filter(|miss| is_shown(context, miss) && context.in_range(miss.time));
    let mut shapes: Vec<_> = misses.clone().filter_map(|miss| miss.map).collect();
    shapes.sort_unstable();
    shapes.dedup();
    Some(Row {
        site,
        last: *misses.clone().next_back()?,
        worst: misses.clone().map(|miss| miss.new_state).max()?,
        events: misses.count(),
        shapes: shapes.len(),
        tick_share: heat.share(log, log.positions[log.sites[site].position].function),
    })
}

fn build(context: &Context) -> Result<Sheet> {
    let (log, heat, is_screen) = (context.log(), Heat::of(context), context.is_screen);
    let origin = |row: &Row| {
        if context.focus == Some(Subject::Site(row.site)) {
            Origin::App
        } else {
            log.origin_at(log.sites[row.site].position)
        }
    };
    let (mut rows, hidden) = context.scoped(
        log.sites
            .sites
            .ids()
            .filter_map(|site| row(context, &heat, site)),
        origin,
    );
    let state = move |row: &Row| {
        if is_screen {
            row.worst
        } else {
            row.last.new_state
        }
    };
    rows.sort_by_key(|row| std::cmp::Reverse((state(row), row.shapes, row.events)));
    let ranked = |state: IcState| Cell::Ranked(state as u8, state.name());
    let table = Table::<std::sync::Arc<Log>, _>::new(log.clone(), rows)
        .column(Column::text("access").screen_only(), |log, row| {
            marks::access(log, row.site).into()
        })
        .column(Column::text("state").toned().sorted(), move |_, row| {
            ranked(state(row))
        })
        .column(Column::count("shapes"), |_, row| row.shapes.into())
        .column(Column::text("function").identity(), |log, row| {
            log.function_name_at(log.sites[row.site].position).into()
        })
        .located("At", |log, row| log.location(log.sites[row.site].position))
        .column(heat.column(), |_, row| row.tick_share.into())
        .column(
            Column::count("events").titled("Misses").measure().minor(),
            |_, row| row.events.into(),
        )
        .column(Column::text("kind").identity().minor(), |log, row| {
            log.strings[log.sites[row.site].kind].into()
        })
        .column(Column::text("property").reports_only(), |log, row| {
            maps::property_name(&log.strings[row.last.key]).into()
        })
        .column(
            Column::text("access_name").hidden().identity(),
            |log, row| marks::access(log, row.site).into(),
        )
        .column(Column::text("worst_state").data_only(), move |_, row| {
            ranked(row.worst)
        })
        .toned(move |_, row| marks::tone_of_state(state(row)))
        .about(|_, row| Some(Subject::Site(row.site)));
    let cold = (is_screen && context.settings.shows_cold_code).then(|| "with cold code".to_owned());
    Ok(Sheet::of(table)
        .hiding(hidden)
        .noting(cold)
        .or_say("No site has feedback here. x shows the events of cold code too."))
}
