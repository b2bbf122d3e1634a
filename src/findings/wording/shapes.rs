//! The words for problems with shapes.

use super::Words;
use crate::base::text::list_some;
use crate::base::units::{count, plural};
use crate::findings::Finding;
use crate::findings::shapes::{
    Improvement, KindStores, OVERFLOW_REASON, OrderArrival, ShapeCause, ShapeKind, ShapeProblem,
};

const NAMES_SHOWN: usize = 8;
const FUNCTIONS_SHOWN: usize = 4;
const UNNAMED_FUNCTION: &str = "this code";

pub fn name_of(kind: ShapeKind) -> &'static str {
    match kind {
        ShapeKind::LateProperty => "late-property",
        ShapeKind::OptionalProperty => "optional-property",
        ShapeKind::PropertyOrder => "property-order",
        ShapeKind::ClassPerCall => "class-per-call",
        ShapeKind::ObjectAsMap => "object-as-map",
        ShapeKind::DictionaryMode => "dictionary-mode",
        ShapeKind::FieldRepresentation => "field-representation",
        ShapeKind::ElementsKind => "elements-kind",
        ShapeKind::DeoptLoop => "deopt-loop",
    }
}

pub fn words(finding: &Finding, cause: &ShapeCause) -> Words {
    let mut words = words_for_problem(finding, cause);
    if cause.is_start_up {
        words.evidence += "; probably start-up";
        words.explanation +=
            " Its records stop in the first quarter of the run, so it is probably start-up work.";
    }
    words
}

/// Each arm is the whole text for one kind.
fn words_for_problem(finding: &Finding, cause: &ShapeCause) -> Words {
    let function = finding.function_name().unwrap_or(UNNAMED_FUNCTION);
    let sites = count_sites(cause);
    match &cause.problem {
        ShapeProblem::LateProperty {
            class,
            property,
            functions,
            companions,
            improvement,
        } => {
            let objects = match class.as_str() {
                "Object" => "plain objects".to_owned(),
                _ => format!("{class} objects"),
            };
            let builder = finding
                .related
                .first()
                .map(|line| format!("; {} at {}", line.role_text(), line.location.short()));
            Words {
                title: format!("{objects} gain `{property}` late"),
                subject: format!("{class}.{property}"),
                explanation: format!(
                    "{function} adds `{property}` to {objects} that are already in use. That gives them a second shape, \
                     and all code that handles them must check for both."
                ),
                evidence: format!(
                    "{sites} in {} saw {class} with and without `{property}`{}",
                    plural(*functions, "function"),
                    builder.unwrap_or_default()
                ),
                fix: "Set the property in the constructor or literal, to a neutral value.",
                improves: match &companions[..] {
                    [] => gain(improvement),
                    _ => format!(
                        "With {} set as well, {}",
                        list(companions),
                        gain(improvement)
                    ),
                },
            }
        }
        ShapeProblem::OptionalProperty {
            class,
            properties,
            most_shapes,
            improvement,
        } => {
            let names = list(properties);
            Words {
                title: format!("{function} only sometimes sets {names}"),
                subject: format!("{class} {{{names}}}"),
                explanation: format!(
                    "{function} gives its objects {names} only on some paths. Each combination of present and \
                     absent properties is a shape of its own, and all code that handles the objects meets them all."
                ),
                evidence: format!("{sites} saw up to {most_shapes} shapes that differ in {names}"),
                fix: "Always create the properties, with a neutral value such as null, false or 0.",
                improves: gain(improvement),
            }
        }
        ShapeProblem::PropertyOrder {
            properties,
            has_common_start,
            blamed_order,
            other_order,
            arrival,
            improvement,
        } => {
            let start = if *has_common_start { "…, " } else { "" };
            let [this, other] =
                [blamed_order, other_order].map(|order| format!("{{{start}{}}}", list(order)));
            let arrive = match arrival {
                OrderArrival::Built => "are built here",
                OrderArrival::Copied => "are copied from one that is built here, and end up",
                OrderArrival::Used => {
                    "arrive here (a built-in such as Object.assign made them, so the log has no line for that)"
                }
            };
            Words {
                title: format!("two orders of {this}"),
                subject: properties.join(", "),
                explanation: format!(
                    "Objects {arrive} as {this}, and elsewhere as {other}. To V8 each order is \
                     another shape. Either side may be edited."
                ),
                evidence: format!("{sites} saw both {this} and {other}"),
                fix: "Use one order everywhere, or build the objects in one function.",
                improves: gain(improvement),
            }
        }
        ShapeProblem::ClassPerCall {
            class,
            copies,
            improvement,
        } => Words {
            title: format!("class {class} is declared again on every call"),
            subject: class.clone(),
            explanation: format!(
                "{class} is declared inside a function, so each call makes a new class. Instances look \
                 alike, but V8 sees a new shape every time and its caches never settle."
            ),
            evidence: format!("{sites} saw instances of at least {copies} copies of {class}"),
            fix: "Move the class out of the enclosing function.",
            improves: gain(improvement),
        },
        ShapeProblem::ObjectAsMap {
            class,
            keys,
            maps,
            overflows,
        } => {
            let maps = plural(*maps, "map");
            Words {
                title: format!("{function} uses an object as a map"),
                subject: class.clone(),
                explanation: format!(
                    "{function} stores under keys that are data. V8 makes a shape for each new key, and \
                     turns the object into a dictionary once it has too many."
                ),
                evidence: format!(
                    "{} ({}) made {maps} and {}",
                    plural(keys.len(), "key"),
                    list(keys),
                    plural(*overflows, "normalization")
                ),
                fix: "Use a Map.",
                improves: format!("New keys would make no shapes, where this run made {maps}."),
            }
        }
        ShapeProblem::DictionaryMode {
            class,
            reason,
            objects,
        } => {
            let (change, fix) = change_and_fix(reason);
            Words {
                title: format!("{function} turns each {class} into a dictionary"),
                subject: class.clone(),
                explanation: format!(
                    "{change} makes V8 give up the object's fixed layout and keep its properties in a hash \
                     table. Every later access to it is a look-up."
                ),
                evidence: format!(
                    "{} of {class} ({reason})",
                    plural(*objects, "normalization")
                ),
                fix,
                improves: format!(
                    "{} would stay out of dictionary mode.",
                    plural(*objects, "object")
                ),
            }
        }
        ShapeProblem::FieldRepresentation {
            class,
            field,
            from,
            to,
        } => {
            let from = from.map_or("a narrower kind", |from| from.name());
            let to = to.name();
            Words {
                title: format!("{class}.{field} changes from {from} to {to}"),
                subject: format!("{class}.{field}"),
                explanation: format!(
                    "`{field}` was laid out as {from}, and this store needs {to}. V8 replaces the shape, moves \
                     every {class} over and drops the code that relied on the old one. The cost is paid once."
                ),
                evidence: format!(
                    "{sites} had seen {class} before `{field}` went from {from} to {to}"
                ),
                fix: "Start the field with a value of its final kind, such as NaN for a double.",
                improves: format!(
                    "{} would not have to learn a second shape of {class}.",
                    plural(cause.sites.len(), "site")
                ),
            }
        }
        ShapeProblem::ElementsKind {
            reader,
            kinds,
            stores,
            improvement,
        } => {
            let reader = reader.as_deref().unwrap_or(UNNAMED_FUNCTION);
            let names: Vec<_> = kinds.iter().map(|kind| kind.name()).collect();
            let verdict = match stores {
                KindStores::InReader => "This store is the likeliest cause.",
                KindStores::Elsewhere => {
                    "The log does not show where these arrays are filled, so the stores listed are guesses."
                }
                KindStores::Nowhere => "The log shows no store that changes a kind.",
            };
            Words {
                title: format!("{reader} reads {} kinds of array", kinds.len()),
                subject: "Array".to_owned(),
                explanation: format!(
                    "V8 stores arrays of small integers, of doubles, of other values and with holes each in \
                     its own way, and {reader} must handle {} of them. {verdict}",
                    kinds.len()
                ),
                evidence: format!("{sites} in {reader} saw {}", names.join(", ")),
                fix: "Keep one type of value in the arrays and leave no holes, or use a typed array.",
                improves: gain(improvement),
            }
        }
        ShapeProblem::DeoptLoop {
            functions,
            repeats,
            reason,
            is_map_change,
        } => {
            let names = list_some(functions, FUNCTIONS_SHOWN);
            let failure = if *is_map_change {
                "this line changes something that it relied on"
            } else {
                "the same assumption fails"
            };
            Words {
                title: format!("{names}: optimized and deoptimized again and again"),
                subject: String::new(),
                explanation: format!(
                    "V8 optimizes {names}, then {failure}, and the code is thrown away. This repeats."
                ),
                evidence: format!("{repeats} compiled versions of {names} were dropped ({reason})"),
                fix: "Make the change once, before the hot code runs.",
                improves: format!(
                    "V8 could keep the optimized code of {names}, which it dropped {repeats} times."
                ),
            }
        }
    }
}

fn list(names: &[String]) -> String {
    list_some(names, NAMES_SHOWN)
}

/// `12 sites (3 megamorphic)`
fn count_sites(cause: &ShapeCause) -> String {
    let all = plural(cause.sites.len(), "site");
    match cause.megamorphic_sites {
        0 => all,
        megamorphic => format!("{all} ({megamorphic} megamorphic)"),
    }
}

/// `5 sites would become monomorphic, and 2 would stay megamorphic.`
fn gain(improvement: &Improvement) -> String {
    let outcomes = [
        (improvement.monomorphic, "would become monomorphic"),
        (improvement.polymorphic, "would be left with 2 to 4 shapes"),
        (improvement.still_megamorphic, "would stay megamorphic"),
    ];
    let mut clauses = Vec::new();
    for (sites, outcome) in outcomes.into_iter().filter(|&(sites, _)| sites > 0) {
        let subject = if clauses.is_empty() {
            plural(sites, "site")
        } else {
            count(sites)
        };
        clauses.push(format!("{subject} {outcome}"));
    }
    match clauses.split_last() {
        None => String::new(),
        Some((only, [])) => format!("{only}."),
        Some((last, others)) => format!("{}, and {last}.", others.join(", ")),
    }
}

/// For the reason that V8 gives for a normalization.
fn change_and_fix(reason: &str) -> (&'static str, &'static str) {
    match reason {
        "DeletingProperty" => (
            "Deleting a property",
            "Assign undefined instead, or build a new object without the property.",
        ),
        OVERFLOW_REASON => (
            "Adding this many properties one by one",
            "Build the object in one literal, or use a Map.",
        ),
        _ if reason.contains("Accessor") => (
            "Defining a getter or setter on the object itself",
            "Move the accessor to a class.",
        ),
        _ => (
            "This change",
            "Give the objects their final properties when they are built.",
        ),
    }
}
