//! The maps that the screen's tables cover, and its chart.

use crate::base::{Owned, distinct};
use crate::table::Hue;
use crate::v8log::{Log, MapEdgeKind, MapId, MapSet, SiteId};
use crate::views::chart::Palette;
use crate::views::event_chart::{ChartEvent, event_chart};
use crate::views::{Chart, Context, Subject};

const ADDED: &str = "property added";
const NEW_ROOT: &str = "new root";
const COPIED: &str = "copied";
const TO_DICTIONARY: &str = "to dictionary";
const BACK_TO_FAST: &str = "back to fast";
const PALETTE: Palette = &[
    (ADDED, Hue::Blue),
    (NEW_ROOT, Hue::Green),
    (COPIED, Hue::Cyan),
    (TO_DICTIONARY, Hue::Magenta),
    (BACK_TO_FAST, Hue::Yellow),
];

/// The maps that are in focus, in range and in scope, and how many the scope hides.
pub fn chosen_maps(context: &Context) -> (Vec<MapId>, usize) {
    match &context.focus {
        Some(Subject::Maps(Owned {
            owner,
            id: MapSet::SeenAt(site),
        })) => (maps_seen_at(context, owner, *site), 0),
        Some(Subject::Maps(set)) => shown_among(context, &set.owner, set.id.members(&set.owner)),
        _ => shown_among(context, context.log(), context.log().maps.ids()),
    }
}

/// The range chooses by when the site saw them, not by when they were made.
pub fn maps_seen_at(context: &Context, log: &Log, site: SiteId) -> Vec<MapId> {
    let in_range = log
        .sites
        .feedback_at(site)
        .filter(|miss| context.in_range(miss.time));
    distinct(in_range.filter_map(|miss| miss.map))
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
        series: series_of(log, map),
        time: log.maps.time(map),
    });
    event_chart(context, "Maps made", PALETTE, events)
}

fn series_of(log: &Log, map: MapId) -> &'static str {
    match log.maps.kind(map) {
        _ if log.maps.parent(map).is_none() => NEW_ROOT,
        Some(MapEdgeKind::Normalize) => TO_DICTIONARY,
        Some(MapEdgeKind::SlowToFast) => BACK_TO_FAST,
        _ if log.maps.added_property(map).is_some() => ADDED,
        _ => COPIED,
    }
}
