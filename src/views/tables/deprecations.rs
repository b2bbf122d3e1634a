//! Where maps were deprecated.

use anyhow::Result;

use crate::base::group_in_order;
use crate::table::Column;
use crate::v8log::{MapId, PositionId};
use crate::views::shared::{Table, charts, maps};
use crate::views::{Context, Need, Screen, Sheet, Subject, View};

pub static VIEW: View = View::new(
    "deprecations",
    Screen::Maps,
    Need::Maps,
    build,
    "Where maps were deprecated, how many and why",
)
.charted(charts::maps);

struct Row {
    position: PositionId,
    /// The topmost map, which added the field that changed.
    map: MapId,
    reason: Option<String>,
    maps: u64,
}

fn build(context: &Context) -> Result<Sheet> {
    let log = context.log();
    let in_range = log
        .deprecations
        .iter()
        .filter(|deprecation| context.in_range(deprecation.time));
    let keyed = in_range.filter_map(|deprecation| {
        let top = *deprecation.maps.last()?;
        Some((
            (
                log.location(deprecation.position),
                maps::class_name(log, top),
                log.maps.added_property(top),
            ),
            (deprecation, top),
        ))
    });
    let (groups, hidden) = context.scoped(group_in_order(keyed), |(_, same)| {
        log.origin_at(same[0].0.position)
    });
    let rows = groups.into_iter().map(|(_, same)| {
        let (first, map) = same[0];
        let reason = log
            .field_change(first)?
            .map(|change| format!("{} to {}", change.from.name(), change.to.name()));
        Ok(Row {
            position: first.position,
            map,
            reason,
            maps: same
                .iter()
                .map(|(deprecation, _)| deprecation.maps.len() as u64)
                .sum(),
        })
    });
    let table = Table::new(log.clone(), rows.collect::<Result<Vec<_>>>()?)
        .column(Column::text("class").identity(), |log, row| {
            maps::class_name(log, row.map).into()
        })
        .column(Column::text("field").identity(), |log, row| {
            log.maps
                .added_property(row.map)
                .map(|name| maps::property_name(&log.strings[name]))
                .into()
        })
        .column(Column::text("reason"), |_, row| row.reason.as_ref().into())
        .column(Column::text("function").identity().minor(), |log, row| {
            log.function_name_at(row.position).into()
        })
        .located("At", |log, row| log.location(row.position))
        .column(
            Column::count("count").titled("Maps").measure().sorted(),
            |_, row| row.maps.into(),
        )
        .about(|log, row| Some(Subject::Place(log.location(row.position).into_owned())));
    Ok(Sheet::of(table)
        .hiding(hidden)
        .or_say("No map was deprecated."))
}
