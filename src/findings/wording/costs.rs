//! The words for costly lines, and for calls into libraries.

use super::Words;
use super::basis::doubt_sentence;
use crate::base::text::clip;
use crate::base::units::percent;
use crate::findings::time::{CostCause, HELPER_PREFIX, LibraryCause};
use crate::findings::{CostKind, Finding, LineRole};
use crate::profile::{Function, FunctionKind};
use crate::source::Basis;

const PATTERN_CELLS: usize = 32;

pub struct AboutCost {
    pub name: &'static str,
    title: &'static str,
    explanation: &'static str,
    /// Empty if there is no usual one.
    fix: &'static str,
}

pub fn of_line(finding: &Finding, cost: &CostCause) -> Words {
    let about = about(cost.kind);
    let mut title = match (cost.kind, &cost.pattern) {
        (CostKind::Other, _) => title_without_kind(cost),
        (CostKind::RegExp, Some(pattern)) => format!("regular expression {}", name_of(pattern)),
        _ => about.title.to_owned(),
    };
    if finding.blame.basis == Basis::Function {
        title += &format!(
            ", somewhere in {}",
            finding.function_name().unwrap_or_default()
        );
    }
    let users_call = finding
        .related
        .iter()
        .find(|line| matches!(line.role, LineRole::UsersCall));
    let lead = users_call.map(|call| {
        format!(
            "It runs mostly for your call at {}. ",
            call.location.short()
        )
    });
    Words {
        title,
        subject: String::new(),
        explanation: format!(
            "{}{}{}",
            lead.unwrap_or_default(),
            about.explanation,
            doubt_sentence(finding.blame.basis)
        ),
        evidence: evidence(cost),
        fix: about.fix,
        improves: String::new(),
    }
}

/// The call in the source says more than any of the helpers that it runs.
fn title_without_kind(cost: &CostCause) -> String {
    match (&cost.call, &cost.chief_callee) {
        (Some(call), _) => format!("time inside {call}()"),
        (None, Some(callee)) => format!("time inside {}", name_of(callee)),
        (None, None) => "various built-ins".to_owned(),
    }
}

/// `ObjectAssign 61%, SetDataProperties 20%`
fn evidence(cost: &CostCause) -> String {
    let parts: Vec<_> = (cost.leaves.iter())
        .map(|(leaf, share)| format!("{} {}", name_of(leaf), percent(*share)))
        .collect();
    let mut evidence = parts.join(", ");
    // A parser's patterns often start alike, and the line may only say `rule.exec`.
    if let Some(Function { name, .. }) = &cost.pattern
        && clip(name, PATTERN_CELLS) != **name
    {
        evidence += &format!("; the whole pattern is /{name}/");
    }
    evidence
}

fn name_of(function: &Function) -> String {
    match function.kind {
        FunctionKind::RegExp => format!("/{}/", clip(&function.name, PATTERN_CELLS)),
        FunctionKind::JavaScript if function.start.script.is_none() => {
            "code from eval or new Function".to_owned()
        }
        FunctionKind::JavaScript => with_place(function),
        _ => function
            .label()
            .trim_start_matches(HELPER_PREFIX)
            .to_owned(),
    }
}

fn with_place(function: &Function) -> String {
    format!("{} ({})", function.label(), function.location().short())
}

pub fn caller_name(finding: &Finding) -> &str {
    let named = finding
        .function
        .as_ref()
        .filter(|caller| !caller.name.is_empty() || caller.is_top_level());
    named.map_or("a callback", Function::label)
}

pub fn of_library_call(finding: &Finding, call: &LibraryCause) -> Words {
    let library = &call.library;
    let (verb, fix) = if call.is_loading {
        (
            "loaded",
            "Load it only when it is needed, or load a smaller part of it.",
        )
    } else {
        (
            "called",
            "Call it less often, or with less data. Keep results for inputs that recur, and make its objects once: their first use is often slow.",
        )
    };
    let basis = finding.blame.basis;
    let preposition = if basis == Basis::Function {
        "somewhere in"
    } else {
        "by"
    };
    let caller = caller_name(finding);
    let mut explanation = format!(
        "The time is in {library}, and in all that it calls.{}",
        doubt_sentence(basis)
    );
    if let Some((outer, share)) = finding.outer_call().zip(call.outer_share) {
        explanation += &format!(
            " If {} has to stay, look at {}, its caller for at least {} of that.",
            finding.location().short(),
            outer.short(),
            percent(share)
        );
    }
    let ways: Vec<_> = (call.callees.iter())
        .map(|(callee, share)| format!("{} through {}", percent(*share), with_place(callee)))
        .collect();
    Words {
        title: format!("{library}, {verb} {preposition} {caller}"),
        subject: library.clone(),
        explanation,
        evidence: format!("Of that, {}", ways.join(", ")),
        fix,
        improves: String::new(),
    }
}

pub fn about(kind: CostKind) -> AboutCost {
    let (name, title, explanation, fix) = match kind {
        CostKind::Megamorphic => (
            "megamorphic",
            "a property is looked up the slow way",
            "This access meets too many shapes or keys to cache, so V8 searches for the property each time.",
            "Let fewer shapes reach this line: give the objects the same properties in the same order, or read the value once and pass it on. If the keys are data, use a Map.",
        ),
        CostKind::ObjectCopy => (
            "object-copy",
            "an object is copied property by property",
            "Object.assign and spread walk the source's properties, and store each one by a generic look-up.",
            "Write a literal that names the properties, or update the object in place. If a compiler wrote this line for a spread, build for a newer target.",
        ),
        CostKind::ComputedKey => (
            "computed-key",
            "a key is built for each look-up",
            "Each new string is flattened, hashed and looked up in V8's string table before it can serve as a key.",
            "Build the key once and keep it, or nest two maps in place of joining two strings.",
        ),
        CostKind::DefineProperty => (
            "define-property",
            "defineProperty runs for each object",
            "Object.defineProperty is a call into C++ that reads its descriptor every time.",
            "Assign the property, or define it once on the prototype. If a compiler wrote this line, build for a newer target.",
        ),
        CostKind::ProcessEnv => (
            "process-env",
            "process.env is read again and again",
            "process.env is no plain object: each read calls into C++ and searches the environment.",
            "Read the variable once, into a constant.",
        ),
        CostKind::DictionaryMode => (
            "dictionary-mode",
            "an object is used as a hash table",
            "Deleting a property, or adding very many, turns an object into a dictionary, which no inline cache can speed up.",
            "Set the property to undefined in place of deleting it, or use a Map.",
        ),
        CostKind::ForIn => (
            "for-in",
            "an object's keys are listed each time",
            "for-in and Object.keys collect and check the keys afresh unless the object has one plain, fast shape.",
            "Keep the list of keys and loop over that, name the properties, or use a Map.",
        ),
        CostKind::InstanceOf => (
            "instanceof",
            "instanceof walks the prototype chain",
            "With many classes at one place, instanceof looks up Symbol.hasInstance and climbs the chain each time.",
            "Compare a field that says what kind the object is, or call a method.",
        ),
        CostKind::Proxy => (
            "proxy",
            "each access goes through a Proxy",
            "V8 cannot cache an access to a Proxy: it looks up the trap, calls it and checks its result.",
            "Use the target itself on this path, or read the value once.",
        ),
        CostKind::StackTrace => (
            "stack-trace",
            "stack traces are captured",
            "Making an Error records the stack, and reading its stack formats every frame.",
            "Return a plain value for expected failures, or set Error.stackTraceLimit to 0 around this line.",
        ),
        CostKind::RegExp => (
            "regexp",
            "a regular expression runs",
            "The time is in building the pattern, in matching, and in making the results.",
            "Settle the common case by a cheaper test first, anchor the pattern, or remove nested repeats. Build a pattern only once, and keep results for inputs that recur.",
        ),
        CostKind::Json => (
            "json",
            "JSON is parsed or written",
            "The time grows with the size of the text.",
            "Do it once and keep the result, or pass less data. To copy or compare values, use their fields.",
        ),
        CostKind::ArrayGrowth => (
            "array-growth",
            "an array is grown or shifted",
            "Push and spread copy a full array into a larger one, and shift, unshift and splice move every later element.",
            "Make the array at its final length or reuse it. For a queue, keep an index in place of shifting.",
        ),
        CostKind::ArrayCopy => (
            "array-copy",
            "an array is copied",
            "slice, concat, spread and Array.from make a new array each time.",
            "Pass the array with an index, or fill one array in place with a plain loop.",
        ),
        CostKind::StringBuilding => (
            "string-building",
            "strings are joined or flattened",
            "Each + makes a new string, and the first read of a joined string copies all its parts.",
            "Join fewer and longer parts, take one slice in place of adding characters, and read the result only when it is whole.",
        ),
        CostKind::StringComparison => (
            "string-comparison",
            "strings are compared character by character",
            "Strings that were computed, unlike literals, are compared by their contents.",
            "Compare numbers or character codes, or look the string up once in a Map.",
        ),
        CostKind::Collection => (
            "collection",
            "a Map or Set is searched or changed",
            "Each operation hashes its key, and a table that grows or shrinks is built again.",
            "Look the key up once in place of has and then get, keep the value on the object itself, or reuse the collection. In place of filling and emptying one, count or mark.",
        ),
        CostKind::Intl => (
            "intl",
            "Intl formats or compares",
            "Intl and toLocaleString run in the ICU library. Making a formatter is slowest, and formatToParts also builds an object for each part.",
            "Make each formatter once, keep results for inputs that recur, and prefer format to formatToParts.",
        ),
        CostKind::Eval => (
            "eval",
            "code is made from a string each time",
            "eval and new Function join, hash and compile their text, and the new function starts out unoptimized.",
            "Make the function once. Where a library makes it for a schema or a template, keep that object and use it again.",
        ),
        CostKind::Search => (
            "search",
            "a list is searched again and again",
            "Each search walks the list from its start, so the time is that of one walk times the number of searches.",
            "Build a Map or a Set by the key once, before the loop, and look each up in that.",
        ),
        CostKind::Other => (
            "other",
            "",
            "This line spends its time in the built-ins or native code below. There is no usual fix but to call them less.",
            "",
        ),
    };
    AboutCost {
        name,
        title,
        explanation,
        fix,
    }
}
