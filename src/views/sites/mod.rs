//! The Sites screen: inline caches, and the shapes that each has seen.

mod detail;
mod ics;

use anyhow::Result;

use super::detail::Detail;
use super::link::Lead;
use super::{Context, Link, Screen, Subject, View};
use crate::table::Tone;
use crate::v8log::IcState;

pub static SCREEN: Screen = Screen::new("Sites", &[&ics::ICS]).with_subjects(describe, follow);

fn describe(detail: &mut Detail, _context: &Context, subject: &Subject) -> Result<()> {
    match subject {
        Subject::Site(site) => detail::describe_site(detail, site),
        _ => Ok(()),
    }
}

fn follow(_context: &Context, from: Option<&View>, subject: &Subject) -> Option<Lead> {
    let Subject::Site(site) = subject else {
        return None;
    };
    if from != Some(&ics::ICS) {
        return Some(
            Link::to(&ics::ICS)
                .focusing(subject)
                .revealing(subject)
                .into(),
        );
    }
    let last_map = site
        .owner
        .sites
        .misses_at(site.id)
        .rev()
        .find_map(|miss| miss.map);
    Some(match last_map {
        Some(map) => Lead::Subject(Subject::Map(site.sibling(map))),
        None => Lead::Source,
    })
}

pub fn tone_of_state(state: IcState) -> Tone {
    match state {
        IcState::NoFeedback => Tone::Dim,
        _ if state.is_megamorphic() => Tone::Bad,
        _ if state.is_mixed() => Tone::Warning,
        _ => Tone::Plain,
    }
}
