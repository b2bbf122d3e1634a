//! Which line gave a shape its order of properties, where another shape has the same names in another order.

use super::survey::Survey;
use super::survey::shape::Shape;
use crate::base::Sym;
use crate::v8log::{Frame, MapId};

pub enum OrderOrigin<'a> {
    /// The line builds the objects themselves.
    Built(&'a Frame),
    /// The line builds an object that they are copies of.
    Copied(&'a Frame),
}

impl<'a> OrderOrigin<'a> {
    pub fn frame(&self) -> &'a Frame {
        match self {
            Self::Built(frame) | Self::Copied(frame) => frame,
        }
    }
}

/// `None` if only built-ins had a part in it.
pub fn origin_of_order<'a>(
    survey: &'a Survey,
    shape: &Shape,
    other: &Shape,
) -> Option<OrderOrigin<'a>> {
    let fork = first_own_edge(survey, shape, other)?;
    let other_fork = first_own_edge(survey, other, shape);
    let is_shared_code = other_fork.is_some_and(|other_fork| other_fork.function == fork.function);
    if is_shared_code || survey.stores_several_keys(fork) {
        origin_behind_shared_code(survey, shape, other)
    } else {
        Some(OrderOrigin::Built(fork))
    }
}

/// The first edge that the other shape lacks and that can be blamed.
fn first_own_edge<'a>(survey: &'a Survey, shape: &Shape, other: &Shape) -> Option<&'a Frame> {
    let own_maps = &shape.chain[shape.shared_with(other).max(1)..];
    own_maps.iter().find_map(|&map| survey.blame_for_map(map))
}

/// Code that both orders run through is only the cause if it spells out the first name in which they differ.
fn origin_behind_shared_code<'a>(
    survey: &'a Survey,
    shape: &Shape,
    other: &Shape,
) -> Option<OrderOrigin<'a>> {
    let common = shape.common_names(other);
    let first_differing = *shape.chain.get(common + 1)?;
    let store = survey.blame_for_map(first_differing);
    if let Some(store) = store
        && !survey.stores_several_keys(store)
    {
        return Some(OrderOrigin::Built(store));
    }
    if let Some(original) = original_of_copy(survey, first_differing, &shape.names[..=common]) {
        return Some(OrderOrigin::Copied(original));
    }
    let own_root = if shape.root() == other.root() {
        None
    } else {
        survey.blame_for_map(shape.root())
    };
    own_root.or(store).map(OrderOrigin::Built)
}

/// A copy takes its order from its original, so that is the latest earlier object that starts with the same names.
fn original_of_copy<'a>(survey: &'a Survey, copy: MapId, names: &[Sym]) -> Option<&'a Frame> {
    let candidates = survey.maps_spelling_out(*names.last()?);
    let has_same_names = |map| survey.shape(map).is_some_and(|shape| shape.names == names);
    let &original = candidates
        .iter()
        .rfind(|&&map| map < copy && has_same_names(map))?;
    survey.blame_for_map(original)
}
