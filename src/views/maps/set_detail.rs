//! What the detail pane says about a set of maps.

use std::cmp::Reverse;

use super::names::key_in_source;
use super::selection::shown_among;
use crate::base::text::list_some;
use crate::base::units::count;
use crate::base::{Owned, tally};
use crate::v8log::{Log, MapSet};
use crate::views::Context;
use crate::views::detail::Detail;

const SOURCES_SHOWN: usize = 6;
const NAMES_SHOWN: usize = 12;

pub fn describe_set(
    detail: &mut Detail,
    context: &Context,
    Owned {
        owner: log,
        id: set,
    }: &Owned<Log, MapSet>,
) {
    detail.title = set.describe(log);
    let (members, _hidden) = shown_among(context, log, set.members(log));

    let mut sources = log.map_sources(members.iter().copied());
    sources.retain(|source| source.location.is_known());
    sources.sort_by_cached_key(|source| Reverse(source.maps));
    for source in sources.iter().take(SOURCES_SHOWN) {
        detail.code_between("", &source.location, &format!("  ×{}", count(source.maps)));
    }

    let mut names = tally(
        members
            .iter()
            .filter_map(|&map| log.maps.added_property(map)),
    );
    names.sort_by_cached_key(|&(_, maps)| Reverse(maps));
    if !names.is_empty() && !matches!(set, MapSet::Adding(_)) {
        detail.blank();
        detail.labelled(
            "Adds",
            list_some(
                names
                    .iter()
                    .map(|&(name, _)| key_in_source(&log.property_name(name))),
                NAMES_SHOWN,
            ),
        );
    }
}
