//! The maps that the screen's tables cover, and its chart.

use crate::v8log::{Log, MapId};
use crate::views::event_chart::{ChartEvent, event_chart};
use crate::views::{Chart, Context, Subject};

/// The maps that are in focus, in range and in scope, and how many the scope hides.
pub fn chosen_maps(context: &Context) -> (Vec<MapId>, usize) {
    match &context.focus {
        Some(Subject::Maps(set)) => shown_among(context, &set.owner, set.id.members(&set.owner)),
        _ => shown_among(context, context.log(), context.log().maps.ids()),
    }
}

pub fn shown_among(
    context: &Context,
    log: &Log,
    maps: impl IntoIterator<Item = MapId>,
) -> (Vec<MapId>, usize) {
    let in_range = maps
        .into_iter()
        .filter(|&map| context.in_range(log.maps.time(map)));
    context.scoped(in_range, |&map| log.origin_of_map(map))
}

pub fn chart(context: &Context) -> Chart {
    let log = context.log();
    let events = log.maps.ids().map(|map| ChartEvent {
        origin: log.origin_of_map(map),
        series: log.edge_type(map),
        time: log.maps.time(map),
    });
    event_chart(context, "Maps created", events)
}
