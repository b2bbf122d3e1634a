//! Inline-cache sites.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;

use crate::base::{HashMap, Owned};
use crate::findings::Prices;
use crate::load::Data;
use crate::source::Origin;
use crate::table::{Cell, Column, Hue, Total};
use crate::v8log::{IcState, Log, Miss, SiteId, SiteSummary};
use crate::views::chart::Palette;
use crate::views::event_chart::{ChartEvent, event_chart};
use crate::views::ic_states::{name_of_state, tone_of_state};
use crate::views::profile::{cost_share_column, tick_share};
use crate::views::quotes::SourceQuotes;
use crate::views::{Chart, Context, Sheet, Subject, Table, View};

pub static ICS: View = View::new(
    "ics",
    Data::Sites,
    build,
    "Inline-cache sites, costliest or worst state first",
)
.titled("sites")
.grouped_by(&["site", "function", "script", "property", "state"])
.charted(chart);

/// The table has the same colours for these states.
const PALETTE: Palette = &[
    ("monomorphic", Hue::Blue),
    ("polymorphic", Hue::Magenta),
    ("megamorphic", Hue::Red),
];
/// A smaller share shows as 0.0%. It is a tick or two, and must not put a harmless site above a megamorphic one.
const LEAST_COST_SHOWN: f64 = 0.0005;

struct SiteRow {
    site: SiteId,
    summary: SiteSummary,
    /// The site's worst state or its last, as `Counting` says.
    state: IcState,
    tick_share: Option<f64>,
    cost_share: Option<f64>,
    /// On the screen, where the script's text is known.
    code: Option<String>,
}

fn is_shown(context: &Context, miss: &Miss) -> bool {
    !context.settings.counting.skips_cold_code || miss.has_feedback()
}

fn chart(context: &Context) -> Chart {
    let log = context.log();
    let misses = log
        .sites
        .misses
        .iter()
        .filter(|miss| is_shown(context, miss));
    let events = misses.map(|miss| ChartEvent {
        origin: log.frame_of_site(miss.site).origin(),
        series: name_of_state(miss.new_state),
        time: miss.time,
    });
    event_chart(context, "Cache misses", PALETTE, events)
}

fn row(context: &Context, prices: Option<&Prices>, site: SiteId) -> Option<SiteRow> {
    let log = context.log();
    let summary = log.summarize_site(site, |miss| {
        is_shown(context, miss) && context.in_range(miss.time)
    })?;
    let function = log.function_in(log.frame_of_site(site));
    Some(SiteRow {
        site,
        state: if context.settings.counting.takes_worst_state {
            summary.worst
        } else {
            summary.last.new_state
        },
        summary,
        code: None,
        cost_share: prices.map(|prices| prices.share_of_site(&Owned::new(log, site))),
        tick_share: function
            .and_then(|function| tick_share(context, &context.file, &function.location())),
    })
}

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let prices = context.analysis.findings.prices(&context.file);
    let origin = |row: &SiteRow| match &context.focus {
        // The site that a link leads to is shown, whatever the scope.
        Some(Subject::Site(focus)) if focus.id == row.site => Origin::App,
        _ => log.frame_of_site(row.site).origin(),
    };
    let (mut rows, hidden) = context.scoped(
        log.sites
            .ids()
            .filter_map(|site| row(context, prices, site)),
        origin,
    );
    rows.sort_by_key(|row| Reverse((row.state, row.summary.shapes, row.summary.events)));
    if context.is_screen {
        quote(context, &mut rows);
        for row in &mut rows {
            row.cost_share.take_if(|share| *share < LEAST_COST_SHOWN);
        }
    }
    let sheet = Sheet::of(table(context, rows))
        .hiding(hidden)
        .noting_if(!context.settings.counting.skips_cold_code, "with cold code")
        .or_say("No site has feedback here. x shows the events of cold code too.");
    Ok(sheet)
}

/// The first site of a line gets the whole line, and the others their part of it.
fn quote(context: &Context, rows: &mut [SiteRow]) {
    let mut placed: Vec<_> = rows
        .iter_mut()
        .map(|row| (context.log().frame_of_site(row.site).location(), row))
        .collect();
    placed.sort_by_key(|(location, _)| location.column());
    let mut quotes = SourceQuotes::default();
    let mut first_columns = HashMap::new();
    for (location, row) in context.cancellation.watch(placed) {
        let line = (location.script.clone(), location.line());
        let first_column = *first_columns.entry(line).or_insert(location.column());
        row.code = if location.column() == first_column {
            quotes.at(&location)
        } else {
            quotes.at_expression(&location)
        };
    }
}

fn ranked(state: IcState) -> Cell<'static> {
    Cell::Ranked(state as u8, state.name())
}

fn table(context: &Context, rows: Vec<SiteRow>) -> Table<Arc<Log>, SiteRow> {
    let is_screen = context.is_screen;
    let has_ticks = context.capture.logged_ticks_of(&context.file).is_some();
    let is_priced = has_ticks && (!is_screen || rows.iter().any(|row| row.cost_share.is_some()));
    Table::new(context.log().clone(), rows)
        .column(Column::text("code").screen_only(), |log, row| {
            match &row.code {
                Some(code) => code.into(),
                None => log.access_name(row.site).into(),
            }
        })
        .column(
            Column::text("state")
                .major()
                .toned()
                .sorted_if(!is_priced)
                .totalled(Total::Highest),
            move |_, row| {
                if is_screen {
                    Cell::Ranked(row.state as u8, name_of_state(row.state))
                } else {
                    ranked(row.state)
                }
            },
        )
        .column(Column::text("access").screen_only().minor(), |log, row| {
            log.access_name(row.site).into()
        })
        .column(Column::count("shapes"), |_, row| row.summary.shapes.into())
        .column(Column::text("function").identity(), |log, row| {
            log.function_name_in(log.frame_of_site(row.site)).into()
        })
        .located("At", |log, row| log.frame_of_site(row.site).location())
        .column(cost_share_column(context).sorted_if(is_priced), |_, row| {
            row.cost_share.into()
        })
        .column(Column::percent("tick_share").data_only(), |_, row| {
            row.tick_share.into()
        })
        .column(
            Column::count("events").titled("Misses").measure().minor(),
            |_, row| row.summary.events.into(),
        )
        .column(Column::text("kind").identity().minor(), |log, row| {
            log.strings[log.sites[row.site].kind_name].into()
        })
        .column(Column::text("property").reports_only(), |log, row| {
            log.property_name(row.summary.last.key).into()
        })
        .column(
            Column::text("access_name").hidden().identity(),
            |log, row| log.access_name(row.site).into(),
        )
        .column(Column::text("worst_state").data_only(), |_, row| {
            ranked(row.summary.worst)
        })
        .toned(|_, row| tone_of_state(row.state))
        .about(|log, row| Some(Subject::Site(Owned::new(log, row.site))))
}
