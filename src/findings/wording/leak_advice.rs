//! What each kind of leak is, and how to end it.

use crate::findings::memory::{Keeper, Retention};
use crate::findings::{Finding, Leak, LeakKind, LineRole, Verdict};
use crate::heap::Root;
use crate::source::Origin;

const ABOUT_ENGINE: &str =
    "V8 keeps compiled code and feedback for what has run. They grow while a program warms up.";
const FIX_FOR_ENGINE: &str =
    "Usually none. If it never levels off, look for eval, new Function or vm in a loop.";

const FIX_FOR_LIBRARY: &str = "A library keeps these. Give it fewer distinct keys, make its objects once, or call its own way to remove them.";
const FIX_FOR_LIBRARY_OBJECT: &str = "A library's object keeps these for as long as your variable keeps it. Remove or dispose of each when it is done with, use fewer distinct keys, or let the object live for one task only.";
const FIX_FOR_OPEN_OBJECTS: &str = "A library adds these for each of its objects that you make. Make one and keep it, or close or shut down each when its work ends.";
const FIX_FOR_CALLBACKS: &str = "A library keeps each callback that your call gives it. Unsubscribe or dispose of it when the work ends, or make the call only once.";
const FIX_FOR_FUNCTIONS: &str = "Remove each function when its work ends. That takes the very function that was added, and not one like it.";
const FIX_FOR_BACKLOG: &str = "Entries come faster than they leave. If it is a queue, slow the producer, refuse work above a limit, or take more at once. If it is a cache, give it a limit.";
const FIX_FOR_NATIVE: &str = "Native code holds these, often for objects of another row, so fix that first. Otherwise look for sockets, streams or handles that are never closed.";

const FIX_FOR_PEAK: &str = "Keep less at once: stream or page through the data, or bound the collection. If all of it is needed, raise --max-old-space-size.";

pub struct AboutLeak {
    pub name: &'static str,
    explanation: &'static str,
    fix: &'static str,
}

pub fn explanation(finding: &Finding, leak: &Leak) -> String {
    let Some(retention) = leak.retention() else {
        return about(leak.kind).explanation.to_owned();
    };
    if let Some(keeper) = retention.idiom.keeper
        && leak.kind != LeakKind::OutOfMemory
    {
        return about_keeper(keeper).0.to_owned();
    }
    match &retention.library_variable {
        _ if finding.origin == Origin::Runtime => ABOUT_ENGINE.to_owned(),
        // A name from inside a library is new to the user, and may be that of a mere bystander, such as its logger.
        Some((variable, package)) if leak.kind == LeakKind::Collection => {
            format!("{variable} is a variable inside {package}, and the shortest way to these.")
        }
        _ => about(leak.kind).explanation.to_owned(),
    }
}

pub fn fix(finding: &Finding, leak: &Leak) -> &'static str {
    let usual = about(leak.kind).fix;
    let Some(retention) = leak.retention() else {
        return usual;
    };
    let is_suspect = matches!(leak.verdict, Verdict::Growing | Verdict::Large)
        && leak.kind != LeakKind::OutOfMemory;
    if is_suspect && let Some(keeper) = retention.idiom.keeper {
        return about_keeper(keeper).1;
    }
    let is_library_s_own = retention.lines.is_in_library && retention.idiom.callback.is_none();
    match (leak.verdict, leak.kind) {
        _ if finding.origin == Origin::Runtime => FIX_FOR_ENGINE,
        (_, LeakKind::OutOfMemory) => FIX_FOR_PEAK,
        (Verdict::Evicting, _) => {
            "It probably has a limit. Check that the limit suits the memory that you have."
        }
        (Verdict::Levelling, _) if leak.load.is_some() => {
            "Probably none: it slowed while the process was still at work."
        }
        (Verdict::Levelling, _) => {
            "If the load had ended by then, take the snapshots again while it lasts."
        }
        (Verdict::OneOff, _) => "Take more snapshots to see whether it happens again.",
        (Verdict::Growing, LeakKind::Collection) if retention.holder.loses_entries() => {
            FIX_FOR_BACKLOG
        }
        (Verdict::Growing, LeakKind::Collection) => fix_for_collection(finding, retention),
        (Verdict::Growing, LeakKind::Timers | LeakKind::Listeners) if is_library_s_own => {
            FIX_FOR_OPEN_OBJECTS
        }
        (Verdict::Growing | Verdict::Large, _) => usual,
    }
}

/// The fix depends on whose collection it is, and on what it holds.
fn fix_for_collection(finding: &Finding, retention: &Retention) -> &'static str {
    let Retention { idiom, lines, .. } = retention;
    if idiom.callback.is_some() && matches!(finding.blame.role, LineRole::AddingCall) {
        FIX_FOR_CALLBACKS
    } else if lines.is_kept_by_user {
        FIX_FOR_LIBRARY_OBJECT
    } else if lines.is_in_library {
        FIX_FOR_LIBRARY
    } else if retention.root == Root::Native && finding.location().script.is_none() {
        FIX_FOR_NATIVE
    } else if idiom.entry_class.as_deref() == Some("function") {
        FIX_FOR_FUNCTIONS
    } else {
        about(LeakKind::Collection).fix
    }
}

/// The explanation and the fix.
fn about_keeper(keeper: Keeper) -> (&'static str, &'static str) {
    match keeper {
        Keeper::WeakCollection => (
            "A WeakMap or WeakSet keeps an entry for as long as its key lives, so something else keeps these keys.",
            "Find what keeps the keys, under their retainers, or delete each entry when it is done with.",
        ),
        Keeper::OpenHandles => (
            "An open socket, watcher or child process stays alive with its listeners and properties, though no variable refers to it.",
            "Close each when its work ends, with end(), destroy() or close(), on errors too. Or keep a few open, and use them again.",
        ),
        Keeper::ImportedModules => (
            "Node keeps every ES module for good, and each new URL or query string is a new module.",
            "Do not import() a file again under a new URL. To reload code, run it in a worker that you then terminate.",
        ),
        Keeper::PerformanceEntries => (
            "Node keeps every performance.mark and performance.measure until it is cleared.",
            "Call performance.clearMarks() and performance.clearMeasures() once the entries are read.",
        ),
        Keeper::Console => (
            "While an inspector is connected, its console keeps the last 1,000 things that were logged. Without one these are freed.",
            "Take the snapshots with no inspector or DevTools connected, or log text in place of objects.",
        ),
        Keeper::DetachedElements => (
            "These elements are no longer in the document, but the program still refers to them, and each keeps its whole tree.",
            "Drop the reference, and remove the listeners, when the element is removed.",
        ),
    }
}

pub fn about(kind: LeakKind) -> AboutLeak {
    let (name, explanation, fix) = match kind {
        LeakKind::Timers => (
            "timers",
            "A timer keeps its callback alive until it fires or is cleared, with all that the callback can reach and the AsyncLocalStorage store of its start.",
            "Call clearInterval or clearTimeout when the work ends. unref() frees nothing.",
        ),
        LeakKind::Listeners => (
            "listeners",
            "The emitter outlives its listeners' work, and each listener keeps the variables that it closes over.",
            "Remove each listener when its work ends, with off() or removeEventListener(), or add one listener only once.",
        ),
        LeakKind::PendingPromise => (
            "pending-promise",
            "A promise keeps every then, await and Promise.race that waits for it until it settles, with their results.",
            "Do not wait again and again for one long-lived promise: make a new one each time, or use a signal whose listener you remove.",
        ),
        LeakKind::SlicedStrings => (
            "sliced-strings",
            "A substring or a regular expression's match points into the string that it came from, and keeps all of that alive.",
            "Copy the short string before you keep it, as with Buffer.from(text).toString(), and bound the collection.",
        ),
        LeakKind::BufferViews => (
            "buffer-views",
            "A Buffer or typed array keeps the whole of its ArrayBuffer alive, however small a part it shows. These bytes are outside V8's heap.",
            "Copy the bytes that you keep, as with Uint8Array.prototype.slice.call(view), and bound the collection.",
        ),
        LeakKind::ErrorStacks => (
            "error-stacks",
            "An Error keeps `this` and the function of each frame of its stack alive.",
            "Keep the error's message or stack as text instead, and bound the collection.",
        ),
        LeakKind::Modules => (
            "modules",
            "Each require() that loads a file adds it to its parent's module.children, even once it is gone from require.cache.",
            "Load the file once, or also take the old module out of module.children.",
        ),
        LeakKind::AppendedString => (
            "appended-string",
            "Each += makes a string that points at the one before, so every piece stays alive.",
            "Write the text out and start again, or keep only its end.",
        ),
        LeakKind::Chain => (
            "chain",
            "Each object holds another, through a property or through variables that closures share, so the first keeps all alive.",
            "Remove links when they are done with: move the head on, take nodes out of their list or tree, or clear the reference to the previous one.",
        ),
        LeakKind::UnreadStream => (
            "unread-stream",
            "A stream buffers all that is written to it and not yet read, with no limit.",
            "Respect back-pressure: wait for 'drain' when write() returns false, or use pipeline(). Consume or cancel each response body and each branch of tee() that is never read.",
        ),
        LeakKind::Allocations => (
            "allocations",
            "More and more of what this function allocates, itself or through libraries, stays alive. Another function may be the one that keeps it.",
            "Follow its results to the collection that keeps them. If the heap is small enough, --heap names that holder.",
        ),
        LeakKind::Unexplained => (
            "unexplained",
            "The heap grows by more than the named holders do. The rest is spread over many small ones, or their paths keep changing.",
            "Compare two snapshots: v8scope report growth NEW --baseline OLD lists the old objects that hold the new ones.",
        ),
        LeakKind::OutsideHeap => (
            "outside-heap",
            "The process's resident memory (RSS) grows by more than V8's heap does. Native add-ons, databases, buffers, long strings made from buffers, and the allocator's own slack are outside that heap.",
            "Look for native objects that are never closed or emptied: databases, compression streams, images and sockets. If there are none, try MALLOC_ARENA_MAX=2 against fragmentation.",
        ),
        LeakKind::Descriptors => (
            "descriptors",
            "Each open file, socket or pipe takes a descriptor. At the limit, every further open fails with EMFILE.",
            "Close each when its work ends, on early returns and errors too, as with try and finally.",
        ),
        LeakKind::Collection => (
            "collection",
            "Whatever is in a collection stays alive for as long as the collection does.",
            "Remove entries when they are done with, give the collection a limit, or use a WeakMap.",
        ),
        LeakKind::OutOfMemory => (
            "out-of-memory",
            "The heap reached its limit, and collecting freed too little.",
            "See what fills it with: v8scope record --heap --every 60 -- node app.js. With a small --max-old-space-size there is also a snapshot from just before the crash.",
        ),
        LeakKind::HeapGrowth => (
            "heap-growth",
            "What is left after a full collection is what the program still holds.",
            "See what holds it with: v8scope record --heap --every 60 -- node app.js",
        ),
        LeakKind::TypeGrowth => (
            "type-growth",
            "More and more objects of this instance type survive full collections.",
            "See what holds them with: v8scope record --heap --every 60 -- node app.js",
        ),
    };
    AboutLeak {
        name,
        explanation,
        fix,
    }
}
