//! What a row is about. The detail pane describes it, and Enter follows it.

use std::sync::Arc;

use super::Link;
use crate::base::{Id, IdVec, Sym};
use crate::gc::{Liveness, TypeId};
use crate::heap::{ClassId, NodeId};
use crate::table::Tone;
use crate::v8log::{FunctionId, Location, Log, MapId, SiteId};

/// Ids belong to the log or snapshot of the table that the row is in.
#[derive(Clone, PartialEq)]
pub enum Subject {
    Note(Arc<Note>),
    Finding(FindingRef),
    Map(MapId),
    Maps(MapSet),
    Site(SiteId),
    Deopt(usize),
    Function(FunctionId),
    Place(Location<'static>),
    Line(Arc<SourceLine>),
    /// Of the chosen isolate.
    Collection(usize),
    Types(Arc<TypeSet>),
    Class(ClassId),
    Node(NodeId),
    Nodes(Arc<NodeSet>),
}

impl Subject {
    pub fn note(title: impl Into<String>, text: impl Into<String>, link: Option<Link>) -> Self {
        Self::Note(Arc::new(Note {
            title: title.into(),
            text: text.into(),
            link,
        }))
    }

    /// Whether a table can still be narrowed to this once the files have been read again.
    pub fn outlives_reload(&self, context: &super::Context) -> bool {
        match self {
            Self::Finding(_) | Self::Place(_) | Self::Maps(MapSet::MadeAt(_)) => true,
            Self::Map(map) => map.index() < context.log().maps.len(),
            Self::Node(node) => node.index() < context.heap().graph.node_count(),
            _ => false,
        }
    }

    /// Whether a link to `target` ends on this row.
    pub fn is_at(&self, target: &Self) -> bool {
        match (self, target) {
            (Self::Line(line), Self::Place(place)) => place
                .spot
                .zip(line.location.spot)
                .is_some_and(|(wanted, start)| {
                    wanted.line == start.line && wanted.column < line.end_column
                }),
            (Self::Types(own), Self::Types(wanted)) => {
                own.name == wanted.name && own.liveness == wanted.liveness
            }
            (Self::Nodes(set), Self::Node(node)) => set.holder == Some(*node),
            _ => self == target,
        }
    }
}

/// Something that words say best.
#[derive(PartialEq)]
pub struct Note {
    pub title: String,
    pub text: String,
    pub link: Option<Link>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct FindingRef {
    /// It is the baseline's.
    pub is_gone: bool,
    pub log: usize,
    pub index: usize,
}

/// The maps that a row of a count table stands for.
#[derive(Clone, PartialEq)]
pub enum MapSet {
    Adding(Sym),
    OfType(Option<Sym>),
    AtDepth(u32),
    WithChildren(usize),
    MadeAt(Location<'static>),
    MadeIn(super::TimeRange),
}

impl MapSet {
    pub fn describe(&self, log: &Log) -> String {
        match self {
            Self::Adding(name) => format!("maps that add {}", &log.strings[*name]),
            Self::OfType(name) => format!("{} maps", log.edge_type_name(*name)),
            Self::AtDepth(depth) => format!("maps at depth {depth}"),
            Self::WithChildren(children) => format!("maps with {children} children"),
            Self::MadeAt(location) if location.script.is_none() && location.spot.is_none() => {
                "maps made outside any script".to_owned()
            }
            Self::MadeAt(location) => format!("maps made at {}", location.short()),
            Self::MadeIn(range) => format!("maps made in {range}"),
        }
    }

    /// A test that is cheap enough for every map.
    pub fn test<'a>(&'a self, log: &'a Log) -> impl Fn(MapId) -> bool + 'a {
        let is_there: IdVec<_, _> = match self {
            Self::MadeAt(location) => log
                .positions
                .ids()
                .map(|position| log.location(position) == *location)
                .collect(),
            _ => Default::default(),
        };
        move |map| match self {
            Self::Adding(name) => log.maps.added_property(map) == Some(*name),
            Self::OfType(name) => log.maps.edge(map).map(|edge| edge.type_name) == *name,
            Self::AtDepth(depth) => log.maps.depth(map) == *depth,
            Self::WithChildren(children) => log.maps.children(map).len() == *children,
            Self::MadeAt(location) => log.maps.edge(map).map_or_else(
                || *location == Location::default(),
                |edge| is_there[edge.position],
            ),
            Self::MadeIn(range) => range.contains(log.maps.time(map)),
        }
    }
}

/// A line of source, or a piece of a very long one.
#[derive(PartialEq)]
pub struct SourceLine {
    pub location: Location<'static>,
    pub end_column: u32,
    /// Most important first.
    pub marks: Vec<Mark>,
}

/// Something that happened at a place in source.
#[derive(Clone, PartialEq)]
pub struct Mark {
    pub symbol: char,
    pub tone: Tone,
    pub column: u32,
    pub text: String,
    pub subject: Subject,
}

/// One instance type, or a group of them.
#[derive(PartialEq)]
pub struct TypeSet {
    pub name: String,
    pub liveness: Liveness,
    pub types: Vec<TypeId>,
    pub meaning: &'static str,
}

/// Heap objects that a row opens to.
#[derive(Default, PartialEq)]
pub struct NodeSet {
    pub title: String,
    pub remarks: Vec<String>,
    pub nodes: Vec<NodeId>,
    /// The object that keeps them alive.
    pub holder: Option<NodeId>,
    pub location: Option<Location<'static>>,
}
