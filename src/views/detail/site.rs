//! An inline-cache site: its states, and how its shapes differ.

use anyhow::Result;

use super::{Detail, Line};
use crate::base::text::list_some;
use crate::base::units::{moment, plural};
use crate::base::{Sym, tally};
use crate::table::{Column, Tone};
use crate::v8log::{EdgeKind, IcState, Log, MapId, SiteId};
use crate::views::shared::{Table, maps, marks};
use crate::views::{Context, Sheet, Subject};

const SHAPES_COMPARED: usize = 100;
const CHANGES_SHOWN: usize = 6;
/// Up to this many differing names each get a column of their own.
const NAMES_LINED_UP: usize = 6;

pub fn describe(detail: &mut Detail, context: &Context, site: SiteId) -> Result<()> {
    let log = context.log();
    let position = log.sites[site].position;
    detail.title = format!(
        "{} in {}",
        marks::access(log, site),
        log.function_name_at(position).unwrap_or("unknown code")
    );
    detail.time = log.sites.misses_at(site).next_back().map(|miss| miss.time);
    detail.code(log, &log.location(position));
    detail.lines.push(history(log, site));
    detail.relate(shapes(context, site)?);
    detail.blank();
    detail.say(meaning(log.sites.worst_state(site)), Tone::Dim);
    if log.strings[log.sites[site].kind].contains("Keyed") {
        let keys = tally(
            log.sites
                .misses_at(site)
                .map(|miss| miss.key)
                .filter(|&key| key != Sym::EMPTY),
        );
        detail.labelled(
            "Keys",
            list_some(
                keys.iter()
                    .map(|&(key, _)| maps::property_name(&log.strings[key])),
                8,
            ),
        );
    }
    Ok(())
}

fn meaning(state: IcState) -> &'static str {
    match state {
        _ if state.is_megamorphic() => {
            "Too many shapes or keys for this site's cache, so each access takes a slower, general path."
        }
        IcState::Homomorphic => "Many shapes that all keep the property in the same place.",
        _ if state.is_mixed() => {
            "A few shapes, checked one by one. That is normal where different classes meet."
        }
        IcState::NoFeedback => "Cold code: it has not run often enough to get an inline cache.",
        _ => "One shape: the fastest case.",
    }
}

fn history(log: &Log, site: SiteId) -> Line {
    let mut changes: Vec<_> = log
        .sites
        .feedback_at(site)
        .map(|miss| (miss.new_state, miss.time))
        .collect();
    changes.dedup_by_key(|(state, _)| *state);
    let skipped = changes.len().saturating_sub(CHANGES_SHOWN);
    let mut spans = vec![(if skipped > 0 { "… " } else { "" }.to_owned(), Tone::Dim)];
    for (nth, &(state, time)) in changes[skipped..].iter().enumerate() {
        spans.push((
            if nth > 0 { " → " } else { "" }.to_owned() + state.name(),
            marks::tone_of_state(state),
        ));
        spans.extend(
            (skipped + nth + 1 == changes.len())
                .then(|| (format!(" at {}", moment(time)), Tone::Dim)),
        );
    }
    Line { spans, wraps: true }
}

struct Shape {
    map: MapId,
    /// Each property with the map that added it.
    added: Vec<(Sym, MapId)>,
}

impl Shape {
    fn names(&self) -> impl DoubleEndedIterator<Item = Sym> + Clone {
        self.added.iter().map(|&(name, _)| name)
    }
}

fn shapes(context: &Context, site: SiteId) -> Result<Option<Sheet>> {
    let log = context.log();
    let seen: Vec<_> = log.sites.maps_at(site).collect();
    let shapes: Vec<_> = seen
        .iter()
        .take(SHAPES_COMPARED)
        .map(|&map| Shape {
            map,
            added: maps::additions(log, map),
        })
        .collect();
    let holders = tally(
        shapes
            .iter()
            .flat_map(|shape| tally(shape.names()))
            .map(|(name, _)| name),
    );
    let differing: Vec<_> = holders
        .iter()
        .filter(|&&(_, holders)| holders < shapes.len() as u64)
        .map(|&(name, _)| name)
        .collect();
    let rows = shapes.iter().map(|shape| {
        let shared = |other: &Shape| {
            shape
                .added
                .iter()
                .zip(&other.added)
                .take_while(|(a, b)| a == b)
                .count()
        };
        let deepest_shared = shapes
            .iter()
            .filter(|other| other.map != shape.map)
            .map(shared)
            .max()
            .unwrap_or(0);
        let fork = shape
            .added
            .get(deepest_shared)
            .map_or(shape.map, |&(_, map)| map);
        Ok((
            shape.map,
            format!(
                "{} {}",
                maps::class_name(log, shape.map),
                difference(log, shape, &shapes, &differing)?
            ),
            fork,
        ))
    });
    let table = Table::new(log.clone(), rows.collect::<Result<Vec<_>>>()?)
        .column(Column::text("shape").toned(), |_, (_, text, _)| text.into())
        .located("Forks at", |log, &(.., fork)| {
            log.maps
                .edge(fork)
                .map(|edge| log.location(edge.position))
                .unwrap_or_default()
        })
        .toned(|log, &(map, ..)| {
            if log.maps.is_deprecated(map) {
                Tone::Dim
            } else {
                Tone::Plain
            }
        })
        .about(|_, &(map, ..)| Some(Subject::Map(map)));
    let title = if seen.len() == 1 {
        "1 shape".to_owned()
    } else {
        format!(
            "{}: what differs, and where each forks",
            plural(seen.len(), "shape")
        )
    };
    Ok((!seen.is_empty()).then(|| Sheet::of(table).noting(title)))
}

/// The names that not every shape has or, if all have the same, the stretch in which their order differs.
fn difference(log: &Log, shape: &Shape, all: &[Shape], differing: &[Sym]) -> Result<String> {
    let spell = |name: Sym| maps::property_name(&log.strings[name]);
    let mut text = if differing.is_empty() {
        let same_start = all
            .iter()
            .map(|other| {
                shape
                    .names()
                    .zip(other.names())
                    .take_while(|(a, b)| a == b)
                    .count()
            })
            .min()
            .unwrap_or(0);
        let skipped = if all.len() == 1 { 0 } else { same_start };
        format!(
            "{{{}}}",
            list_some(
                (skipped > 0)
                    .then(|| "…".into())
                    .into_iter()
                    .chain(shape.names().skip(skipped).map(spell)),
                8
            )
        )
    } else if differing.len() <= NAMES_LINED_UP {
        let cell = |&name: &Sym| {
            if shape.names().any(|own| own == name) {
                format!("+{}", spell(name))
            } else {
                format!("{:1$}", " ·", spell(name).chars().count() + 1)
            }
        };
        differing.iter().map(cell).collect::<Vec<_>>().join(" ")
    } else {
        list_some(
            shape
                .names()
                .filter(|name| differing.contains(name))
                .map(|name| format!("+{}", spell(name))),
            8,
        )
        .replace(", ", " ")
    };
    let is_array = log
        .maps
        .instance_type(shape.map)
        .is_some_and(|name| log.strings[name].contains("ARRAY"));
    if is_array
        && let Some(kind) = log
            .details(shape.map)?
            .and_then(|details| details.elements_kind)
    {
        text = kind
            + if shape.added.is_empty() { "" } else { " " }
            + if shape.added.is_empty() { "" } else { &text };
    }
    text += match log.maps.kind(shape.map) {
        _ if log.maps.is_deprecated(shape.map) => " (deprecated)",
        Some(EdgeKind::Normalize) => " (dictionary)",
        _ => "",
    };
    Ok(text)
}
