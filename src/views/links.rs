//! Where Enter leads from each kind of row.

use super::shared::{findings, objects};
use super::subject::MapSet;
use super::{Context, Subject, View, tables};
use crate::v8log::Location;

#[derive(Clone, PartialEq)]
pub struct Link {
    pub view: &'static View,
    /// What the table is narrowed to.
    pub focus: Option<Subject>,
    /// The row to put the cursor on.
    pub reveal: Option<Subject>,
    /// The log and the snapshot that the ids belong to.
    pub log: Option<usize>,
    pub heap: Option<usize>,
    pub collection: Option<usize>,
}

impl Link {
    pub fn to(view: &'static View) -> Self {
        Self {
            view,
            focus: None,
            reveal: None,
            log: None,
            heap: None,
            collection: None,
        }
    }

    /// For a map, whose parent a narrowed tree may not show.
    pub fn to_parent(context: &Context, subject: &Subject) -> Option<Self> {
        let Subject::Map(map) = subject else {
            return None;
        };
        follow(
            context,
            None,
            &Subject::Map(context.log().maps.parent(*map)?),
        )
    }

    fn revealing(self, subject: Subject) -> Self {
        Self {
            reveal: Some(subject),
            ..self
        }
    }

    fn focusing(self, subject: Subject) -> Self {
        Self {
            focus: Some(subject),
            ..self
        }
    }
}

/// `from` is the table that the row is in, unless it is in the detail pane.
pub fn follow(context: &Context, from: Option<&View>, subject: &Subject) -> Option<Link> {
    let (log, own) = (context.log(), subject.clone());
    let is_home =
        |view: &View| from == Some(view) && !matches!(context.focus, Some(Subject::Maps(_)));
    let last_map = |site| log.sites.misses_at(site).rev().find_map(|miss| miss.map);
    let link = match subject {
        Subject::Note(note) => return note.link.clone(),
        Subject::Line(line) => return follow(context, from, &line.marks.first()?.subject),
        Subject::Finding(finding) if finding.is_gone => return None,
        Subject::Finding(finding) => {
            return Some(Link {
                log: Some(finding.log),
                ..Link::to(&tables::evidence::VIEW).focusing(own)
            });
        }
        Subject::Map(_) if !is_home(&tables::maps::VIEW) => Link::to(&tables::maps::VIEW)
            .focusing(own.clone())
            .revealing(own),
        Subject::Maps(_) => Link::to(&tables::maps::VIEW).focusing(own),
        Subject::Site(_) if from != Some(&tables::ics::VIEW) => Link::to(&tables::ics::VIEW)
            .focusing(own.clone())
            .revealing(own),
        Subject::Site(site) if last_map(*site).is_some() => {
            return follow(context, from, &Subject::Map(last_map(*site)?));
        }
        Subject::Deopt(_) if from != Some(&tables::deopts::VIEW) => {
            Link::to(&tables::deopts::VIEW).revealing(own)
        }
        Subject::Collection(index) => Link {
            collection: Some(*index),
            ..Link::to(&tables::instance_types::VIEW)
        },
        Subject::Types(_) if from != Some(&tables::instance_types::VIEW) => {
            Link::to(&tables::instance_types::VIEW).revealing(own)
        }
        Subject::Node(_) if context.focus.as_ref() != Some(subject) => {
            Link::to(&tables::retainers::VIEW).focusing(own)
        }
        Subject::Class(_) | Subject::Nodes(_) | Subject::Types(_) => return None,
        _ => {
            let location =
                location_of(context, subject).filter(|location| location.script.is_some())?;
            let link = Link::to(&tables::source::VIEW)
                .focusing(Subject::Place(location.clone()))
                .revealing(Subject::Place(location));
            // From a separate profile, the source is shown with the marks of the map log.
            return Some(Link {
                log: (!log.maps.is_empty()).then(|| context.log_index()),
                ..link
            });
        }
    };
    Some(Link {
        log: Some(context.log_index()),
        heap: Some(context.heap_index()),
        ..link
    })
}

/// The line of source that a row is about.
pub fn location_of(context: &Context, subject: &Subject) -> Option<Location<'static>> {
    let log = context.log();
    let location = match subject {
        Subject::Finding(finding) => {
            let (log, finding) = findings::resolve(context, *finding)?;
            findings::locate(log, finding.place)
        }
        Subject::Map(map) => log.location(log.maps.edge(*map)?.position),
        Subject::Site(site) => log.location(log.sites[*site].position),
        Subject::Deopt(index) => log.deopt_location(&log.deopts[*index]),
        Subject::Function(function) => log.function_location(*function),
        Subject::Place(location) | Subject::Maps(MapSet::MadeAt(location)) => location.clone(),
        Subject::Line(line) => line.location.clone(),
        Subject::Class(class) => objects::location(
            context.heap(),
            context.heap().class_totals()[*class].sample?,
        ),
        Subject::Node(node) => objects::location(context.heap(), *node),
        Subject::Nodes(set) => set.location.clone()?,
        Subject::Note(_) | Subject::Maps(_) | Subject::Collection(_) | Subject::Types(_) => {
            return None;
        }
    };
    Some(location.into_owned())
}
