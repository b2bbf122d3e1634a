//! What a leak's row says.

use super::Verdict;
use super::history::History;
use super::holders::Holder;
use super::idiom::{Idiom, LeakKind};
use super::lines::Lines;
use super::naming::{HolderName, NameKind};
use crate::base::units::{bytes, count, plural};
use crate::heap::{Heap, Root};
use crate::source::{Origin, Script};

pub const ABOUT_ENGINE: &str =
    "V8 keeps compiled code and feedback for what has run. They grow while a program warms up.";
pub const FIX_FOR_ENGINE: &str =
    "Usually none. If it never levels off, look for eval, new Function or vm in a loop.";

const FIX_FOR_LIBRARY: &str = "A library keeps these. Give it fewer distinct keys, make its objects once, or call its own way to remove them.";
const FIX_FOR_LIBRARY_OBJECT: &str = "A library's object keeps these for as long as your variable keeps it. Remove or dispose of each when it is done with, use fewer distinct keys, or let the object live for one task only.";
const FIX_FOR_OPEN_OBJECTS: &str = "A library adds these for each of its objects that you make. Make one and keep it, or close or shut down each when its work ends.";
const FIX_FOR_CALLBACKS: &str = "A library keeps each callback that your call gives it. Unsubscribe or dispose of it when the work ends, or make the call only once.";
const FIX_FOR_FUNCTIONS: &str = "Remove each function when its work ends. That takes the very function that was added, and not one like it.";
const FIX_FOR_NATIVE: &str = "Native code holds these, often for objects of another row, so fix that first. Otherwise look for sockets, streams or handles that are never closed.";

pub struct Wording {
    pub name: &'static str,
    pub explanation: &'static str,
    fix: &'static str,
}

impl LeakKind {
    pub fn wording(self) -> Wording {
        let (name, explanation, fix) = match self {
            Self::Timers => (
                "timers",
                "A timer keeps its callback alive until it fires or is cleared, with all that the callback can reach and the AsyncLocalStorage store of its start.",
                "Call clearInterval or clearTimeout when the work ends. unref() frees nothing.",
            ),
            Self::Listeners => (
                "listeners",
                "The emitter outlives its listeners' work, and each listener keeps the variables that it closes over.",
                "Remove each listener when its work ends, with off() or removeEventListener(), or add one listener only once.",
            ),
            Self::PendingPromise => (
                "pending-promise",
                "A promise keeps every then, await and Promise.race that waits for it until it settles, with their results.",
                "Do not wait again and again for one long-lived promise: make a new one each time, or use a signal whose listener you remove.",
            ),
            Self::SlicedStrings => (
                "sliced-strings",
                "A substring or a regular expression's match points into the string that it came from, and keeps all of that alive.",
                "Copy the short string before you keep it, as with Buffer.from(text).toString(), and bound the collection.",
            ),
            Self::BufferViews => (
                "buffer-views",
                "A Buffer or typed array keeps the whole of its ArrayBuffer alive, however small a part it shows. These bytes are outside V8's heap.",
                "Copy the bytes that you keep, as with Uint8Array.prototype.slice.call(view), and bound the collection.",
            ),
            Self::ErrorStacks => (
                "error-stacks",
                "An Error keeps `this` and the function of each frame of its stack alive.",
                "Keep the error's message or stack as text instead, and bound the collection.",
            ),
            Self::Modules => (
                "modules",
                "Each require() that loads a file adds it to its parent's module.children, even once it is gone from require.cache.",
                "Load the file once, or also take the old module out of module.children.",
            ),
            Self::AppendedString => (
                "appended-string",
                "Each += makes a string that points at the one before, so every piece stays alive.",
                "Write the text out and start again, or keep only its end.",
            ),
            Self::Chain => (
                "chain",
                "Each object holds another, through a property or through variables that closures share, so the first keeps all alive.",
                "Cut the chain: move its head on, or set the variable that holds the previous one to null.",
            ),
            Self::Collection => (
                "collection",
                "Whatever is in a collection stays alive for as long as the collection does.",
                "Remove entries when they are done with, give the collection a limit, or use a WeakMap.",
            ),
            Self::OutOfMemory => (
                "out-of-memory",
                "The heap reached its limit, and collecting freed too little.",
                "See what fills it with: v8scope record --heap -- node app.js, which keeps a snapshot from just before the crash.",
            ),
            Self::HeapGrowth => (
                "heap-growth",
                "What is left after a full collection is what the program still holds.",
                "See what holds it with: v8scope record --heap --every 60 -- node app.js",
            ),
            Self::TypeGrowth => (
                "type-growth",
                "More and more objects of this instance type survive full collections.",
                "See what holds them with: v8scope record --heap --every 60 -- node app.js",
            ),
        };
        Wording {
            name,
            explanation,
            fix,
        }
    }
}

pub fn fix(kind: LeakKind, verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Evicting => {
            "It probably has a limit. Check that the limit suits the memory that you have."
        }
        Verdict::OneOff => "Take another snapshot to see whether it goes on.",
        Verdict::Growing | Verdict::Large => kind.wording().fix,
    }
}

pub fn fix_for_growth(root: Root, idiom: &Idiom, lines: &Lines) -> &'static str {
    let is_library_s_own = lines.is_in_library && idiom.callback.is_none();
    match idiom.kind {
        LeakKind::Collection => fix_for_collection(root, idiom, lines),
        LeakKind::Timers | LeakKind::Listeners if is_library_s_own => FIX_FOR_OPEN_OBJECTS,
        kind => kind.wording().fix,
    }
}

/// It depends on whose it is, and on what it holds.
fn fix_for_collection(root: Root, idiom: &Idiom, lines: &Lines) -> &'static str {
    if idiom.callback.is_some() && lines.called_at.is_some() {
        FIX_FOR_CALLBACKS
    } else if lines.kept_at.is_some() {
        FIX_FOR_LIBRARY_OBJECT
    } else if lines.is_in_library {
        FIX_FOR_LIBRARY
    } else if root == Root::Native && lines.first().script.is_none() {
        FIX_FOR_NATIVE
    } else if idiom.entry_class == Some("function") {
        FIX_FOR_FUNCTIONS
    } else {
        LeakKind::Collection.wording().fix
    }
}

/// A name from inside a library is new to the user, and may be that of a mere bystander, such as its logger.
pub fn explanation(heap: &Heap, name: &HolderName, kind: LeakKind) -> String {
    let first = &name.names[0];
    let closure = heap.names().context_closures.of(first.owner);
    let script = closure.and_then(|closure| heap.location(closure).script);
    let is_named_after_variable = kind == LeakKind::Collection && first.kind == NameKind::Variable;
    match script.as_ref().and_then(Script::package) {
        Some(package) if is_named_after_variable => format!(
            "{} is a variable inside {package}, and the shortest way to these.",
            first.text
        ),
        _ => kind.wording().explanation.to_owned(),
    }
}

/// `'reload' listeners on configBus`
pub fn title(heap: &Heap, name: &HolderName, idiom: &Idiom) -> String {
    let holder = name.text();
    if let Some(emitter) = &idiom.emitter {
        let event = emitter
            .event
            .map(|event| format!("'{event}' "))
            .unwrap_or_default();
        return format!("{event}listeners on {}", emitter.text);
    }
    match (idiom.kind, idiom.entry_class) {
        (_, None) => holder,
        (LeakKind::Timers, _) => format!("{holder} timers"),
        (LeakKind::PendingPromise, Some("PromiseReaction")) => {
            format!("waits on the promise {holder}")
        }
        (LeakKind::PendingPromise, _) => format!("pending promises in {holder}"),
        (LeakKind::SlicedStrings, _) => match idiom.slice {
            Some(property) => format!("long strings behind each .{property} in {holder}"),
            None => format!("slices of long strings in {holder}"),
        },
        (LeakKind::BufferViews, _) => format!("buffers in {holder}"),
        (LeakKind::ErrorStacks, _) => format!("errors in {holder}"),
        (LeakKind::Modules, _) => format!("modules in {holder}"),
        (LeakKind::AppendedString, _) => format!("pieces of the string {holder}"),
        (LeakKind::Chain, _) => format!("links of the chain at {holder}"),
        (_, Some("Object" | "Array")) => format!("entries in {holder}"),
        (_, Some("string")) => format!("strings in {holder}"),
        (_, Some("function")) => match idiom.callback.map(|node| heap.graph.name(node)) {
            None | Some("") => format!("functions in {holder}"),
            Some(function) => format!("{function}() functions in {holder}"),
        },
        (_, Some(class)) => format!("{class} objects in {holder}"),
    }
}

pub fn counts(holder: &Holder) -> Vec<String> {
    match &holder.counts {
        Some(counts) => counts.iter().copied().map(count).collect(),
        None => holder.sizes.iter().copied().map(bytes).collect(),
    }
}

pub fn evidence(history: &History, holder: &Holder, lines: &Lines, cause: Option<&str>) -> String {
    let size = bytes(holder.sizes[history.newest()]);
    let mut parts = vec![match holder.verdict {
        Verdict::Large => format!("It holds {size}; one snapshot cannot show whether that grows"),
        Verdict::OneOff => format!(
            "It grew by {} to {size} in the last step, and hardly before",
            bytes(holder.bytes)
        ),
        Verdict::Growing | Verdict::Evicting => {
            let low_point = (0..history.newest())
                .min_by_key(|&snapshot| holder.sizes[snapshot])
                .unwrap_or(0);
            let rising = &holder.sizes[low_point..];
            format!(
                "It grew from {} to {size} over {}",
                bytes(rising[0]),
                plural(rising.len(), "snapshot")
            )
        }
    }];
    if let Some(moved) = holder.moved_bytes {
        parts.push(format!(
            "{} of that was in the heap from the start, under another path",
            bytes(moved)
        ));
    }
    match holder.fates {
        _ if holder.is_rebuilt => {
            parts.push("its entries are made anew, and each time there are more".to_owned())
        }
        Some(fates) if fates.dead > 0 => parts.push(format!(
            "{} of its {} older objects died",
            count(fates.dead),
            count(fates.old)
        )),
        Some(fates) if fates.old > 0 => parts.push("nothing was removed".to_owned()),
        None if holder.since.is_some() => {
            parts.push("ids do not match, so a cache that evicts looks the same".to_owned())
        }
        _ => {}
    }
    if let Some(leader) = cause {
        parts.push(format!("it keeps step with {leader}, so fix that first"));
    }
    if let Some(call) = &lines.called_at {
        parts.push(format!("your call is at {}", call.short()));
    } else if let Some(variable) = &lines.kept_at {
        parts.push(format!("your variable at {} keeps it", variable.short()));
    }
    if lines.is_in_library && lines.users_line().is_none() {
        let places = lines.related.iter().map(|line| &line.location);
        let own = places.filter(|place| place.origin() == Origin::App);
        parts.extend(own.map(|place| format!("see your {}", place.short())));
    }
    parts.extend(lines.doubt.map(str::to_owned));
    parts.join("; ") + "."
}
