//! The figures of a problem with shapes. Its names are those of the program's classes, properties and functions.

use super::ElementsKind;
use super::improvement::Improvement;
use crate::v8log::{OwnedMap, OwnedSite, Representation};

pub struct ShapeCause {
    pub problem: ShapeProblem,
    pub sites: Vec<OwnedSite>,
    pub megamorphic_sites: usize,
    pub maps: Vec<OwnedMap>,
    /// Measures spread, not time.
    pub score: f64,
    /// Its records stop early in the log.
    pub is_start_up: bool,
}

pub enum ShapeProblem {
    LateProperty {
        class: String,
        property: String,
        /// How many functions have the sites.
        functions: usize,
        /// Other late properties that the fix must set too, if the sites gain more by that.
        companions: Vec<String>,
        improvement: Improvement,
    },
    OptionalProperty {
        class: String,
        properties: Vec<String>,
        /// At one site.
        most_shapes: u64,
        improvement: Improvement,
    },
    PropertyOrder {
        /// Sorted.
        properties: Vec<String>,
        /// Whether both orders start alike. The two lists are what follows that start.
        has_common_start: bool,
        blamed_order: Vec<String>,
        other_order: Vec<String>,
        arrival: OrderArrival,
        improvement: Improvement,
    },
    ClassPerCall {
        class: String,
        copies: usize,
        improvement: Improvement,
    },
    ObjectAsMap {
        class: String,
        keys: Vec<String>,
        maps: usize,
        overflows: usize,
    },
    DictionaryMode {
        class: String,
        /// As V8 logs it.
        reason: String,
        objects: usize,
    },
    FieldRepresentation {
        class: String,
        field: String,
        /// `None` if the log only shows that it was narrower.
        from: Option<Representation>,
        to: Representation,
    },
    ElementsKind {
        reader: Option<String>,
        kinds: Vec<ElementsKind>,
        stores: KindStores,
        improvement: Improvement,
    },
    DeoptLoop {
        functions: Vec<String>,
        repeats: usize,
        /// As V8 logs it.
        reason: String,
        /// Otherwise the blamed line is only where the code was left.
        is_map_change: bool,
    },
}

/// How objects of the blamed order come to the blamed line.
#[derive(Clone, Copy)]
pub enum OrderArrival {
    Built,
    Copied,
    /// A built-in made them, so the line is only where they are used.
    Used,
}

/// Where the log has stores that change an array's kind.
#[derive(Clone, Copy)]
pub enum KindStores {
    InReader,
    Elsewhere,
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShapeKind {
    LateProperty,
    OptionalProperty,
    PropertyOrder,
    ClassPerCall,
    ObjectAsMap,
    DictionaryMode,
    FieldRepresentation,
    ElementsKind,
    DeoptLoop,
}

impl ShapeProblem {
    pub fn kind(&self) -> ShapeKind {
        match self {
            Self::LateProperty { .. } => ShapeKind::LateProperty,
            Self::OptionalProperty { .. } => ShapeKind::OptionalProperty,
            Self::PropertyOrder { .. } => ShapeKind::PropertyOrder,
            Self::ClassPerCall { .. } => ShapeKind::ClassPerCall,
            Self::ObjectAsMap { .. } => ShapeKind::ObjectAsMap,
            Self::DictionaryMode { .. } => ShapeKind::DictionaryMode,
            Self::FieldRepresentation { .. } => ShapeKind::FieldRepresentation,
            Self::ElementsKind { .. } => ShapeKind::ElementsKind,
            Self::DeoptLoop { .. } => ShapeKind::DeoptLoop,
        }
    }

    /// The names by which a baseline knows it. The set of optional properties varies between runs, so that has none.
    pub fn stable_names(&self) -> Vec<&str> {
        match self {
            Self::LateProperty {
                class, property, ..
            } => vec![class, property],
            Self::FieldRepresentation { class, field, .. } => vec![class, field],
            Self::PropertyOrder { properties, .. } => {
                properties.iter().map(String::as_str).collect()
            }
            Self::ClassPerCall { class, .. }
            | Self::ObjectAsMap { class, .. }
            | Self::DictionaryMode { class, .. } => vec![class],
            Self::OptionalProperty { .. } | Self::ElementsKind { .. } | Self::DeoptLoop { .. } => {
                Vec::new()
            }
        }
    }
}
