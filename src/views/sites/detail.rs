//! What the detail pane says about a site: its states, and how its shapes differ.

use anyhow::Result;

use super::tone_of_state;
use crate::base::text::list_some;
use crate::base::units::{moment, plural};
use crate::base::{Owned, Sym, distinct};
use crate::table::{Column, Tone};
use crate::v8log::{ComparedShape, IcState, Log, OwnedSite, ShapeComparison, SiteId};
use crate::views::detail::{Detail, Span};
use crate::views::{Sheet, Subject, Table};

const SHAPES_COMPARED: usize = 100;
const CHANGES_SHOWN: usize = 6;
const NAMES_SHOWN: usize = 8;
/// Up to this many differing names each get a column of their own.
const NAMES_LINED_UP: usize = 6;

pub fn describe_site(detail: &mut Detail, owned: &OwnedSite) -> Result<()> {
    let &Owned {
        owner: ref log,
        id: site,
    } = owned;
    let frame = log.frame_of_site(site);
    let function = log.function_name_in(frame).unwrap_or("unknown code");
    detail.title = format!("{} in {function}", log.access_name(site));
    detail.time = log.sites.misses_at(site).next_back().map(|miss| miss.time);
    detail.code(&frame.location());
    detail.wrapped(history(log, site));
    if log.sites[site].kind.is_keyed() {
        name_keys(detail, log, site);
    }
    detail.relate(shapes(owned)?);
    detail.say(meaning(log.sites.worst_state(site)), Tone::Dim);
    Ok(())
}

fn name_keys(detail: &mut Detail, log: &Log, site: SiteId) {
    let logged = log.sites.misses_at(site).map(|miss| miss.key);
    let keys = distinct(logged.filter(|&key| key != Sym::EMPTY));
    if !keys.is_empty() {
        let names = keys.into_iter().map(|key| log.property_name(key));
        detail.labelled("Keys", list_some(names, NAMES_SHOWN));
    }
}

fn meaning(state: IcState) -> &'static str {
    match state {
        IcState::Megamorphic | IcState::Generic => {
            "Too many shapes or keys for this site's cache, so each access takes a slower, general path."
        }
        IcState::Homomorphic => "Many shapes that all keep the property in the same place.",
        IcState::Polymorphic => {
            "A few shapes, checked one by one. That is normal where different classes meet."
        }
        IcState::NoFeedback => "Cold code: it has not run often enough to get an inline cache.",
        _ => "One shape: the fastest case.",
    }
}

/// `monomorphic → polymorphic at 12.0 ms`
fn history(log: &Log, site: SiteId) -> Vec<Span> {
    let mut changes: Vec<_> = log.sites.feedback_at(site).collect();
    changes.dedup_by_key(|miss| miss.new_state);
    let skipped = changes.len().saturating_sub(CHANGES_SHOWN);
    let mut spans = Vec::new();
    if skipped > 0 {
        spans.push(("… ".to_owned(), Tone::Dim));
    }
    for (nth, miss) in changes[skipped..].iter().enumerate() {
        let arrow = if nth > 0 { " → " } else { "" };
        spans.push((
            format!("{arrow}{}", miss.new_state.name()),
            tone_of_state(miss.new_state),
        ));
    }
    if let Some(last) = changes.last() {
        spans.push((format!(" at {}", moment(last.time)), Tone::Dim));
    }
    spans
}

fn shapes(site: &OwnedSite) -> Result<Option<Sheet>> {
    let log = &site.owner;
    let seen: Vec<_> = log.sites.maps_at(site.id).collect();
    let title = match seen.len() {
        0 => return Ok(None),
        1 => "1 shape".to_owned(),
        several => format!(
            "{}: what differs, and where each forks",
            plural(several, "shape")
        ),
    };
    let ShapeComparison {
        shapes,
        optional_names,
    } = ShapeComparison::of(log, &seen[..seen.len().min(SHAPES_COMPARED)]);
    let mut rows = Vec::new();
    for shape in shapes {
        rows.push((label(log, &shape, &optional_names)?, shape));
    }
    let table = Table::new(log.clone(), rows)
        .column(Column::text("shape").toned(), |_, (label, _)| label.into())
        .located("Forks at", |log, (_, shape)| {
            log.location_of_map(shape.fork)
        })
        .toned(|log, (_, shape)| {
            if log.maps.is_deprecated(shape.map) {
                Tone::Dim
            } else {
                Tone::Plain
            }
        })
        .about(|log, (_, shape)| Some(Subject::Map(Owned::new(log, shape.map))));
    Ok(Some(Sheet::of(table).noting(title)))
}

fn label(log: &Log, shape: &ComparedShape, optional_names: &[Sym]) -> Result<String> {
    let mut parts = vec![log.class_name(shape.map).to_owned()];
    let elements_kind = elements_kind(log, shape)?;
    let is_bare_array = elements_kind.is_some() && shape.names.is_empty();
    parts.extend(elements_kind);
    if !is_bare_array {
        parts.push(difference(log, shape, optional_names));
    }
    if log.maps.is_deprecated(shape.map) {
        parts.push("(deprecated)".to_owned());
    } else if log.maps.is_normalized(shape.map) {
        parts.push("(dictionary)".to_owned());
    }
    Ok(parts.join(" "))
}

fn elements_kind(log: &Log, shape: &ComparedShape) -> Result<Option<String>> {
    let is_array = log
        .instance_type(shape.map)
        .is_some_and(|name| name.contains("ARRAY"));
    if !is_array {
        return Ok(None);
    }
    Ok(log
        .details(shape.map)?
        .and_then(|details| details.elements_kind))
}

/// The names that not every shape has or, if all have the same, the stretch in which their order differs.
fn difference(log: &Log, shape: &ComparedShape, optional_names: &[Sym]) -> String {
    let added = |name: Sym| format!("+{}", log.property_name(name));
    if optional_names.is_empty() {
        let mut names: Vec<_> = shape.names[shape.common_start..]
            .iter()
            .map(|&name| log.property_name(name))
            .collect();
        if shape.common_start > 0 {
            names.insert(0, "…".into());
        }
        return format!("{{{}}}", list_some(names, NAMES_SHOWN));
    }
    if optional_names.len() > NAMES_LINED_UP {
        let own = shape
            .names
            .iter()
            .filter(|name| optional_names.contains(name));
        return list_some(own.map(|&name| added(name)), NAMES_SHOWN).replace(", ", " ");
    }
    let cell = |&name: &Sym| {
        let text = added(name);
        let width = text.chars().count();
        if shape.names.contains(&name) {
            text
        } else {
            format!("{:width$}", " ·")
        }
    };
    optional_names
        .iter()
        .map(cell)
        .collect::<Vec<_>>()
        .join(" ")
}
