//! The words for a line's role, and for how it is known.

use crate::findings::{Blame, LineRole};
use crate::source::js::{MOST_BYTES, ParseFailure};
use crate::source::{Basis, Clue, Obstacle, Origin};

/// A clause on why the line is not certain. `None` if V8 logged it or the parser resolved it.
pub fn doubt(basis: Basis) -> Option<String> {
    let clause = match basis {
        Basis::Logged | Basis::Measured | Basis::Resolved => return None,
        Basis::Function => {
            "the ticks name only the function, so the line is its first, and the cost may be on any of them"
        }
        Basis::Inferred(clue) => of_clue(clue),
        Basis::Missing(Obstacle::FileMissing) => {
            "the file is not on this machine, so there is no line"
        }
        Basis::Missing(Obstacle::FileChanged) => {
            "the file on disk is not the one that ran, so there is no line"
        }
        Basis::Missing(Obstacle::NoAddition) => {
            "no line that adds to it was found, so the line is a declaration"
        }
        Basis::Missing(Obstacle::NoCall) => "no call of yours stands out as the one that adds",
        Basis::Missing(Obstacle::Unparsed(failure)) => {
            return Some(format!("{}, so there is no line", of_failure(failure)));
        }
    };
    Some(clause.to_owned())
}

/// The same as a sentence, with a space before it. Empty if there is no doubt.
pub fn doubt_sentence(basis: Basis) -> String {
    doubt(basis).map_or(String::new(), |clause| {
        let (first, rest) = clause.split_at(1);
        format!(" {}{rest}.", first.to_uppercase())
    })
}

fn of_clue(clue: Clue) -> &'static str {
    match clue {
        Clue::EvenSplit => {
            "the function has several such sites, and its ticks are split evenly among them"
        }
        Clue::Callee => {
            "most ticks name only the function, so the line is inferred from its text and from the other ticks"
        }
        Clue::KindChange => "the log does not show which arrays this store changes",
        Clue::PropertyName => {
            "the line is known by the property's name alone, which another object may have too"
        }
        Clue::ClassOfLocal => {
            "a snapshot does not name local variables, so the line is known by the class alone"
        }
        Clue::IdleFunction => {
            "the function that adds to it has not run lately, so another may add too"
        }
        Clue::OnlyCall => {
            "your line is a guess: it is your only call into this package that can repeat"
        }
        Clue::SetUp => {
            "the stack that adds has no call of yours into this library, and this is your only one"
        }
        Clue::CodeOfEntries => "the line is that of the code whose objects pile up",
    }
}

fn of_failure(failure: ParseFailure) -> String {
    match failure {
        ParseFailure::TooLarge => format!(
            "the script is over {} MiB, too large to parse",
            MOST_BYTES >> 20
        ),
        ParseFailure::TooDeep => "the script is nested too deeply to parse".to_owned(),
        ParseFailure::Syntax => "the script does not parse".to_owned(),
        ParseFailure::NoStack => "there is too little memory to parse the script".to_owned(),
    }
}

impl Blame {
    /// What the line is to its finding, such as `the line that adds to it`.
    pub fn role_text(&self) -> String {
        let text = match &self.role {
            LineRole::Cause | LineRole::Cost if self.location.origin() == Origin::Dependency => {
                "the library's line"
            }
            LineRole::Cause => "the line to edit",
            LineRole::Cost => "the line that takes the time",
            LineRole::Constructor => "the constructor",
            LineRole::FirstBuild => "the shape is first built",
            LineRole::AddsProperty(name) => return format!("adds `{name}`"),
            LineRole::OtherOrder => "another order",
            LineRole::ReadsArrays => "reads the arrays",
            LineRole::ChangesKindOf(kind) => {
                let doubt = if self.basis == Basis::Logged {
                    ""
                } else {
                    "a guess: "
                };
                return format!("{doubt}changes a {} array", kind.name());
            }
            LineRole::FirstStore {
                field,
                representation: Some(first),
            } => return format!("`{field}` starts as {}", first.name()),
            LineRole::FirstStore { field, .. } => return format!("`{field}` is first set"),
            LineRole::Deoptimized { function } => return format!("{function} is deoptimized"),
            LineRole::Generated => "the generated code that ran",
            LineRole::UsersCall => "your call",
            LineRole::OuterCall => "the call that leads here",
            LineRole::CauseOfShapes(finding) => {
                return format!("the line to edit: {}", finding.words().title);
            }
            LineRole::Addition => "the line that adds to it",
            LineRole::OneOfAdditions => "one of the lines that add to it",
            LineRole::Declaration => "the holder is declared here",
            LineRole::PilingCode => "the code whose objects pile up",
            LineRole::AddingCall => "your call into the library",
            LineRole::SetUpCall => "your code sets the library up",
            LineRole::Allocator => "the function that allocates",
            LineRole::Running => "the function that was running",
            LineRole::OneOfCalls => "your code calls it here",
            LineRole::UsersVariable => "your variable is declared here",
        };
        text.to_owned()
    }
}
