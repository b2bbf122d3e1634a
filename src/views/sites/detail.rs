//! What the detail pane says about a site: its states, and how its shapes differ.

use anyhow::Result;

use crate::base::text::list_some;
use crate::base::units::{moment, plural};
use crate::base::{Owned, Sym, distinct};
use crate::table::Tone;
use crate::v8log::{IcState, Log, OwnedSite, SiteId};
use crate::views::detail::{Detail, Span};
use crate::views::ic_states::{name_of_state, tone_of_state};
use crate::views::maps::{fork_tree, key_in_source, maps_seen_at};
use crate::views::{Context, Sheet};

const CHANGES_SHOWN: usize = 6;
const NAMES_SHOWN: usize = 8;

pub fn describe_site(detail: &mut Detail, context: &Context, owned: &OwnedSite) -> Result<()> {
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
    detail.relate(shapes(context, owned)?);
    detail.say(meaning(log.sites.worst_state(site)), Tone::Dim);
    Ok(())
}

fn name_keys(detail: &mut Detail, log: &Log, site: SiteId) {
    let logged = log.sites.misses_at(site).map(|miss| miss.key);
    let keys = distinct(logged.filter(|&key| key != Sym::EMPTY));
    if !keys.is_empty() {
        let names = keys
            .into_iter()
            .map(|key| key_in_source(&log.property_name(key)));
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
        _ => "One shape at a time: the fastest case.",
    }
}

/// `monomorphic → polymorphic at 12.0 ms`
fn history(log: &Log, site: SiteId) -> Vec<Span> {
    let mut changes: Vec<_> = log.sites.feedback_at(site).collect();
    changes.dedup_by_key(|miss| name_of_state(miss.new_state));
    let skipped = changes.len().saturating_sub(CHANGES_SHOWN);
    let mut spans = Vec::new();
    if skipped > 0 {
        spans.push(("… ".to_owned(), Tone::Dim));
    }
    for (nth, miss) in changes[skipped..].iter().enumerate() {
        let arrow = if nth > 0 { " → " } else { "" };
        spans.push((
            format!("{arrow}{}", name_of_state(miss.new_state)),
            tone_of_state(miss.new_state),
        ));
    }
    if let Some(last) = changes.last() {
        spans.push((format!(" at {}", moment(last.time)), Tone::Dim));
    }
    spans
}

fn shapes(context: &Context, site: &OwnedSite) -> Result<Option<Sheet>> {
    let title = match maps_seen_at(context, &site.owner, site.id).len() {
        0 => return Ok(None),
        1 => "1 shape".to_owned(),
        several => format!("{}, and where they part", plural(several, "shape")),
    };
    Ok(Some(fork_tree(context, site)?.noting(title)))
}
