//! How a line is known. Every line that an answer names has a basis, and with none the answer names no line.

use super::Location;
use super::js::ParseFailure;
use crate::base::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basis {
    /// V8 wrote this place into a log or a snapshot.
    Logged,
    /// A sampled stack has the function, and the parser finds the line in that.
    Measured,
    /// The parser leads from what V8 wrote to this place.
    Resolved,
    Inferred(Clue),
    /// Only the function is known, so the place is its start.
    Function,
    /// The line that the answer is about was not found. The place is a script alone, or the next best line.
    Missing(Obstacle),
}

/// What an inferred line rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clue {
    /// It is one of several sites in its function, which share the ticks evenly.
    EvenSplit,
    /// The function's text, or its other tiers, call the library function that ran on this line alone.
    Callee,
    /// A store that changes some array's kind. Nothing ties it to the arrays in question.
    KindChange,
    /// It has the property's name, on an object that the parser cannot tell.
    PropertyName,
    /// A snapshot does not name local variables, and this one starts as an object of the right class.
    ClassOfLocal,
    /// It is the only line that adds, but its function has not run lately.
    IdleFunction,
    /// It is the user's only call into the package that can repeat.
    OnlyCall,
    /// The stack that adds has no call of the user's into the library, and this is their only one.
    SetUp,
    /// It is the code of the objects that pile up, and not that of their holder.
    CodeOfEntries,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    FileMissing,
    FileChanged,
    Unparsed(ParseFailure),
    NoAddition,
    /// The holder is inside a library, and no call of the user's stands out.
    NoCall,
}

/// A location, with how it is known.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Placement {
    pub location: Location,
    pub basis: Basis,
}

impl Basis {
    /// As the `basis` column of `leaks` has it. `None` if the line was not found.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Measured => Some("measured"),
            Self::Logged | Self::Resolved => Some("resolved"),
            Self::Inferred(_) | Self::Function => Some("inferred"),
            Self::Missing(_) => None,
        }
    }
}

impl Placement {
    /// From a position table, which may have no entry for the code.
    pub fn of_logged(location: Option<Location>) -> Self {
        Self {
            basis: if location.is_some() {
                Basis::Logged
            } else {
                Basis::Function
            },
            location: location.unwrap_or_default(),
        }
    }

    /// `None` if only the function is known.
    pub fn line(&self) -> Option<&Location> {
        (self.basis != Basis::Function).then_some(&self.location)
    }
}

pub enum Choice<Candidate> {
    One(Candidate),
    /// No candidate, or one for each of several lines.
    Declined(Vec<Candidate>),
}

/// The one way to choose among candidate lines. Each preference in turn drops the candidates that fail it, unless all
/// do. What is left must be on one line of the source that someone wrote.
pub fn choose<Candidate>(
    mut candidates: Vec<Candidate>,
    location_of: impl Fn(&Candidate) -> Location,
    preferences: &[&dyn Fn(&Candidate) -> bool],
) -> Choice<Candidate> {
    for is_preferred in preferences {
        if candidates.len() > 1 && candidates.iter().any(is_preferred) {
            candidates.retain(is_preferred);
        }
    }
    let mut lines = HashSet::new();
    candidates.retain(|candidate| lines.insert(location_of(candidate).original_statement()));
    match candidates.len() {
        1 => Choice::One(candidates.remove(0)),
        _ => Choice::Declined(candidates),
    }
}

impl<Candidate> Choice<Candidate> {
    pub fn chosen(&self) -> Option<&Candidate> {
        match self {
            Self::One(candidate) => Some(candidate),
            Self::Declined(_) => None,
        }
    }

    /// Those among which nothing decides. Empty if one was chosen.
    pub fn rivals(&self) -> &[Candidate] {
        match self {
            Self::One(_) => &[],
            Self::Declined(rivals) => rivals,
        }
    }

    pub fn had_candidates(&self) -> bool {
        self.chosen().is_some() || !self.rivals().is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preference_narrows_the_choice_but_never_empties_it() {
        let line = |&(line, column): &(i64, i64)| Location::new(None, line, column);
        let chosen = |preference: &dyn Fn(&(i64, i64)) -> bool| {
            let choice = choose(vec![(1, 1), (2, 1), (2, 9)], line, &[preference]);
            (choice.chosen().copied(), choice.rivals().len())
        };
        assert_eq!(chosen(&|&(line, _)| line == 2), (Some((2, 1)), 0));
        assert_eq!(chosen(&|_| false), (None, 2));
    }
}
