//! What every finding has, whichever rule and file it came from. It holds figures and names; `wording` has the sentences.

use super::shapes::{ShapeCause, ShapeKind};
use super::time::{CostCause, LibraryCause, Occupation, StallFigures};
use super::{Blame, CostKind, Leak, LeakKind, LineRole};
use crate::profile::Function;
use crate::source::{Location, Origin};
use crate::v8log::{OwnedMap, OwnedSite};

pub struct Finding {
    /// The line to edit.
    pub blame: Blame,
    pub cause: Cause,
    /// Of the script that ran, which a source map does not change.
    pub origin: Origin,
    /// The function that holds the line.
    pub function: Option<Function>,
    /// Other lines that play a part.
    pub related: Vec<Blame>,
}

pub enum Cause {
    Shape(ShapeCause),
    Cost(CostCause),
    LibraryCall(LibraryCause),
    Time(Occupation),
    Leak(Leak),
}

/// A cause without its figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FindingKind {
    Shape(ShapeKind),
    Cost(CostKind),
    LibraryCall,
    /// By its name.
    Time(&'static str),
    Leak(LeakKind),
}

impl FindingKind {
    /// Whether ticks alone show it.
    pub fn is_cost(self) -> bool {
        matches!(self, Self::Cost(_) | Self::LibraryCall | Self::Time(_))
    }
}

/// What makes a finding the same in another run. It holds no line, column or address, so it survives edits.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    kind: FindingKind,
    script: Option<&'a str>,
    function: Option<&'a str>,
    names: Vec<&'a str>,
}

impl Finding {
    pub fn kind(&self) -> FindingKind {
        match &self.cause {
            Cause::Shape(shape) => FindingKind::Shape(shape.problem.kind()),
            Cause::Cost(cost) => FindingKind::Cost(cost.kind),
            Cause::LibraryCall(_) => FindingKind::LibraryCall,
            Cause::Time(occupation) => FindingKind::Time(occupation.name()),
            Cause::Leak(leak) => FindingKind::Leak(leak.kind),
        }
    }

    pub fn location(&self) -> &Location {
        &self.blame.location
    }

    pub fn function_name(&self) -> Option<&str> {
        self.function.as_ref().map(Function::label)
    }

    /// The inline caches that suffer from it.
    pub fn sites(&self) -> &[OwnedSite] {
        match &self.cause {
            Cause::Shape(shape) => &shape.sites,
            Cause::Cost(cost) => &cost.sites,
            Cause::LibraryCall(_) | Cause::Time(_) | Cause::Leak(_) => &[],
        }
    }

    pub fn maps(&self) -> &[OwnedMap] {
        match &self.cause {
            Cause::Shape(shape) => &shape.maps,
            Cause::Cost(cost) => &cost.maps,
            Cause::LibraryCall(_) | Cause::Time(_) | Cause::Leak(_) => &[],
        }
    }

    pub fn shape(&self) -> Option<&ShapeCause> {
        match &self.cause {
            Cause::Shape(shape) => Some(shape),
            _ => None,
        }
    }

    pub fn leak(&self) -> Option<&Leak> {
        match &self.cause {
            Cause::Leak(leak) => Some(leak),
            _ => None,
        }
    }

    pub fn occupation(&self) -> Option<&Occupation> {
        match &self.cause {
            Cause::Time(occupation) => Some(occupation),
            _ => None,
        }
    }

    pub fn stall(&self) -> Option<&StallFigures> {
        match self.occupation()? {
            Occupation::Stall(figures) => Some(figures),
            _ => None,
        }
    }

    /// The first of its stable names is then that package.
    pub fn is_about_package(&self) -> bool {
        matches!(
            self.cause,
            Cause::LibraryCall(_)
                | Cause::Time(Occupation::Package { .. } | Occupation::Loading { .. })
        )
    }

    /// Its function does not run during its time.
    pub fn is_of_collector_or_wait(&self) -> bool {
        matches!(
            self.occupation(),
            Some(Occupation::Gc(_) | Occupation::Wait(_))
        )
    }

    /// Measures how far a problem of shapes has spread, not its time. 0 for other causes.
    pub fn score(&self) -> f64 {
        self.shape().map_or(0.0, |shape| shape.score)
    }

    /// Whether its records stop early in the log.
    pub fn is_start_up(&self) -> bool {
        self.shape().is_some_and(|shape| shape.is_start_up)
    }

    /// Of a wait, or of a call into a library: the user's call that leads to most of it.
    pub fn outer_call(&self) -> Option<&Location> {
        let mut related = self.related.iter();
        let outer = related.find(|line| matches!(line.role, LineRole::OuterCall))?;
        Some(&outer.location)
    }

    /// A cost with no sites has nothing to show but its line.
    pub fn is_its_own_evidence(&self) -> bool {
        self.kind().is_cost() && self.sites().is_empty()
    }

    /// The program's own names that it is about, as far as they are the same from run to run.
    pub fn stable_names(&self) -> Vec<&str> {
        match &self.cause {
            Cause::Shape(shape) => shape.problem.stable_names(),
            Cause::Cost(_) => Vec::new(),
            Cause::LibraryCall(call) => vec![&call.library],
            Cause::Time(occupation) => occupation.stable_names(),
            Cause::Leak(leak) => Vec::from_iter(leak.name()),
        }
    }

    pub fn identity(&self) -> Identity<'_> {
        // Either of two orders may be the younger, which is the one that is blamed.
        let has_one_function = self.kind() != FindingKind::Shape(ShapeKind::PropertyOrder);
        Identity {
            kind: self.kind(),
            script: self.location().script_name(),
            function: if has_one_function {
                self.function_name()
            } else {
                None
            },
            names: self.stable_names(),
        }
    }
}
