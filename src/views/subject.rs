//! What a row is about. The detail pane describes it, and Enter follows it.

use std::sync::Arc;

use crate::base::Owned;
use crate::findings::RankedFinding;
use crate::gc::{CollectionId, GcStats, TypeSet};
use crate::heap::{ClassId, Heap, NodeId, PartId, ShapeId, ShapeRole};
use crate::load::{File, Loaded};
use crate::profile::{FunctionId, Profile};
use crate::source::Location;
use crate::table::Tone;
use crate::v8log::{DeoptId, Log, MapSet, OwnedMap, OwnedSite};

/// Every id comes with its owner, so a subject means the same in any table, whatever other files are open.
#[derive(Clone, PartialEq)]
pub enum Subject {
    Note(Arc<Note>),
    Finding(RankedFinding),
    Map(OwnedMap),
    Maps(Owned<Log, MapSet>),
    Site(OwnedSite),
    Deopt(Owned<Log, DeoptId>),
    Function(Owned<Profile, FunctionId>),
    Place(Owned<File, Location>),
    Line(Arc<SourceLine>),
    Collection(Owned<GcStats, CollectionId>),
    Types(Owned<GcStats, Arc<TypeSet>>),
    Class(Owned<Heap, ClassId>),
    Node(Owned<Heap, NodeId>),
    Nodes(Owned<Heap, Arc<NodeSet>>),
    Part(Owned<Heap, PartId>),
    Shape(LiveShape),
    /// The objects of the instance type with this name.
    Instances(Owned<Heap, Arc<str>>),
}

/// A map of a snapshot.
#[derive(Clone)]
pub struct LiveShape {
    pub shape: Owned<Heap, ShapeId>,
    /// The same map in a log, which knows its line.
    pub logged: Option<OwnedMap>,
}

impl LiveShape {
    /// The line that made it or, for a class, the constructor.
    pub fn location(&self) -> Location {
        let Owned { owner: heap, id } = &self.shape;
        let is_class =
            heap.shapes()[*id].parent.is_none() && heap.shapes()[*id].role == ShapeRole::Instances;
        match &self.logged {
            _ if is_class => heap.constructor_of_shape(*id),
            Some(map) => map.owner.location_of_map(map.id),
            None => Location::default(),
        }
    }
}

impl PartialEq for LiveShape {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape
    }
}

impl Subject {
    pub(super) fn note(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self::linked_note(title, text, None)
    }

    pub(super) fn linked_note(
        title: impl Into<String>,
        text: impl Into<String>,
        table: Option<&'static str>,
    ) -> Self {
        Self::Note(Arc::new(Note {
            title: title.into(),
            text: text.into(),
            table,
        }))
    }

    /// The file that it is from. Notes and pooled statistics have none.
    pub fn file(&self, loaded: &Loaded) -> Option<Arc<File>> {
        fn holding<Model>(
            loaded: &Loaded,
            owner: &Arc<Model>,
            model_of: fn(&File) -> &Option<Arc<Model>>,
        ) -> Option<Arc<File>> {
            let holds = |file: &&Arc<File>| {
                model_of(file)
                    .as_ref()
                    .is_some_and(|model| Arc::ptr_eq(model, owner))
            };
            loaded.files().find(holds).cloned()
        }
        match self {
            Self::Finding(ranked) => Some(ranked.file.clone()),
            Self::Place(place) => Some(place.owner.clone()),
            Self::Line(line) => Some(line.start.owner.clone()),
            Self::Map(Owned { owner, .. })
            | Self::Maps(Owned { owner, .. })
            | Self::Site(Owned { owner, .. })
            | Self::Deopt(Owned { owner, .. }) => holding(loaded, owner, |file| &file.log),
            Self::Function(Owned { owner, .. }) => holding(loaded, owner, |file| &file.profile),
            Self::Class(Owned { owner, .. })
            | Self::Node(Owned { owner, .. })
            | Self::Part(Owned { owner, .. })
            | Self::Instances(Owned { owner, .. })
            | Self::Shape(LiveShape {
                shape: Owned { owner, .. },
                ..
            })
            | Self::Nodes(Owned { owner, .. }) => holding(loaded, owner, |file| &file.heap),
            Self::Note(_) | Self::Collection(_) | Self::Types(_) => None,
        }
    }

    /// The place in a script that it is about.
    pub fn location(&self) -> Option<Location> {
        let location = match self {
            Self::Finding(ranked) => ranked.finding.location().clone(),
            Self::Map(map) => map.owner.location_of_map(map.id),
            Self::Maps(Owned {
                id: MapSet::MadeAt(location),
                ..
            }) => location.clone(),
            Self::Site(site) => site.owner.frame_of_site(site.id).location(),
            Self::Deopt(deopt) => deopt.owner.deopts[deopt.id].location(),
            Self::Function(function) => function.owner.functions[function.id].location(),
            Self::Place(place) => place.id.clone(),
            Self::Line(line) => line.start.id.clone(),
            Self::Class(class) => class
                .owner
                .location(class.owner.class_totals()[class.id].sample?),
            Self::Node(node) => node.owner.location(node.id),
            Self::Nodes(set) => set.id.location.clone(),
            Self::Shape(live) => live.location(),
            Self::Note(_)
            | Self::Maps(_)
            | Self::Collection(_)
            | Self::Types(_)
            | Self::Instances(_)
            | Self::Part(_) => return None,
        };
        location.script.is_some().then_some(location)
    }

    /// That place as a subject of the same file.
    pub(super) fn place(&self, loaded: &Loaded) -> Option<Self> {
        Some(Self::Place(Owned::new(
            &self.file(loaded)?,
            self.location()?,
        )))
    }

    /// Whether a table that is focused on it leaves other rows out.
    pub fn narrows_its_table(&self) -> bool {
        matches!(self, Self::Maps(_) | Self::Shape(_) | Self::Instances(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Shape(_))
    }

    /// What it hangs from in its model, which a narrowed table may not show.
    pub fn parent(&self) -> Option<Self> {
        match self {
            Self::Map(map) => Some(Self::Map(map.sibling(map.owner.maps.parent(map.id)?))),
            _ => None,
        }
    }

    /// Whether a link to `target` ends on this row.
    pub fn is_at(&self, target: &Self) -> bool {
        match (self, target) {
            (Self::Note(own), Self::Note(wanted)) => own.title == wanted.title,
            (Self::Line(line), Self::Place(place)) => line.holds(&place.id),
            (Self::Types(own), Self::Types(wanted)) => {
                own.id.name == wanted.id.name && own.id.liveness == wanted.id.liveness
            }
            (Self::Shape(live), Self::Node(node)) => {
                node.owner.shape_of(node.id) == Some(live.shape.id)
            }
            _ => self == target,
        }
    }
}

/// Something that words say best.
#[derive(PartialEq)]
pub struct Note {
    pub title: String,
    pub text: String,
    /// The name of the table that it leads to.
    pub table: Option<&'static str>,
}

/// A line of source, or a piece of a very long one.
#[derive(PartialEq)]
pub struct SourceLine {
    pub start: Owned<File, Location>,
    /// Where the next piece of the line starts, if there is one.
    pub end_column: Option<u32>,
    /// Most important first.
    pub marks: Vec<Mark>,
}

impl SourceLine {
    /// True for every piece from the right one on, of which a link takes the first.
    fn holds(&self, place: &Location) -> bool {
        let column = place.column().unwrap_or(1);
        place.line() == self.start.id.line() && self.end_column.is_none_or(|end| column < end)
    }
}

/// Something that happened at a place in source.
#[derive(Clone, PartialEq)]
pub struct Mark {
    pub symbol: char,
    pub tone: Tone,
    pub location: Location,
    pub text: String,
    pub subject: Subject,
}

/// Heap objects that a row opens to.
#[derive(Default, PartialEq)]
pub struct NodeSet {
    pub title: String,
    pub remarks: Vec<String>,
    pub nodes: Vec<NodeId>,
    /// The object that keeps them alive.
    pub holder: Option<NodeId>,
    pub location: Location,
}
