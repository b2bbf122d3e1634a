//! The map of ordinary objects in fast mode, with the properties that lead to it.

use super::Survey;
use crate::base::Sym;
use crate::v8log::MapId;

/// V8 allows a map 1,020 properties.
const LONGEST_CHAIN: usize = 1100;

pub struct Shape {
    pub map: MapId,
    /// Its run of `Transition` edges: first the map that the run starts from, last the shape itself.
    pub chain: Vec<MapId>,
    /// The name on each edge of the chain, so one fewer than its maps.
    pub names: Vec<Sym>,
    pub sorted_names: Vec<Sym>,
}

/// What still tells shapes apart once all of them have certain properties.
#[derive(PartialEq, Eq, Hash)]
pub struct Layout {
    root: MapId,
    other_names: Vec<Sym>,
}

impl Shape {
    /// `None` for a map that is deprecated, a dictionary, a prototype's, an entry of data, or not an ordinary object's.
    pub fn of(survey: &Survey, map: MapId) -> Option<Self> {
        let forest = &survey.log().maps;
        let is_object = matches!(
            survey.log().instance_type(map),
            None | Some("JS_OBJECT_TYPE" | "JS_ERROR_TYPE")
        );
        if !is_object || forest.is_deprecated(map) {
            return None;
        }
        let step_back = |&map: &MapId| {
            if forest.is_transition(map) {
                forest.parent(map)
            } else {
                None
            }
        };
        let mut chain: Vec<_> = std::iter::successors(Some(map), step_back)
            .take(LONGEST_CHAIN)
            .collect();
        chain.reverse();
        let (&start, transitions) = chain.split_first()?;

        let details = survey.details(start);
        let is_dictionary = details.is_dictionary() || forest.is_normalized(start);
        if is_dictionary || details.is_prototype() || chain.len() == LONGEST_CHAIN {
            return None;
        }
        let adds_data_key = |&map: &MapId| {
            survey
                .blame_for_map(map)
                .is_some_and(|frame| survey.is_map_store(frame))
        };
        if transitions.iter().any(adds_data_key) {
            return None;
        }

        let names: Vec<_> = transitions
            .iter()
            .map(|&map| forest.added_property(map).unwrap_or(Sym::EMPTY))
            .collect();
        let mut sorted_names = names.clone();
        sorted_names.sort_unstable();
        Some(Self {
            map,
            chain,
            names,
            sorted_names,
        })
    }

    pub fn root(&self) -> MapId {
        self.chain[0]
    }

    pub fn has(&self, name: Sym) -> bool {
        self.sorted_names.binary_search(&name).is_ok()
    }

    /// The layout that the shape would have if its objects always had the `added` properties.
    pub fn layout_with(&self, added: &[Sym]) -> Layout {
        let others = self.names.iter().filter(|name| !added.contains(name));
        Layout {
            root: self.root(),
            other_names: others.copied().collect(),
        }
    }

    /// How many names the two have in common before their orders part.
    pub fn common_names(&self, other: &Self) -> usize {
        let pairs = self.names.iter().zip(&other.names);
        pairs.take_while(|(a, b)| a == b).count()
    }

    /// How many maps the two chains have in common.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.chain
            .iter()
            .zip(&other.chain)
            .take_while(|(a, b)| a == b)
            .count()
    }
}
