//! The words for what grows.

use std::time::Duration;

use super::Words;
use super::basis::doubt;
use crate::base::units::{bytes, count, percent, plural, span};
use crate::findings::memory::{LeakEvidence, Retention, TypeTrend};
use crate::findings::{Finding, Leak, LeakKind, LineRole, Verdict};
use crate::gc::{Crash, RisingFloor};
use crate::heap::Root;
use crate::source::Origin;

const MICROS_IN_A_MINUTE: f64 = 60e6;

const ABOUT_ENGINE: &str =
    "V8 keeps compiled code and feedback for what has run. They grow while a program warms up.";
const FIX_FOR_ENGINE: &str =
    "Usually none. If it never levels off, look for eval, new Function or vm in a loop.";

const FIX_FOR_LIBRARY: &str = "A library keeps these. Give it fewer distinct keys, make its objects once, or call its own way to remove them.";
const FIX_FOR_LIBRARY_OBJECT: &str = "A library's object keeps these for as long as your variable keeps it. Remove or dispose of each when it is done with, use fewer distinct keys, or let the object live for one task only.";
const FIX_FOR_OPEN_OBJECTS: &str = "A library adds these for each of its objects that you make. Make one and keep it, or close or shut down each when its work ends.";
const FIX_FOR_CALLBACKS: &str = "A library keeps each callback that your call gives it. Unsubscribe or dispose of it when the work ends, or make the call only once.";
const FIX_FOR_FUNCTIONS: &str = "Remove each function when its work ends. That takes the very function that was added, and not one like it.";
const FIX_FOR_NATIVE: &str = "Native code holds these, often for objects of another row, so fix that first. Otherwise look for sockets, streams or handles that are never closed.";

pub struct AboutLeak {
    pub name: &'static str,
    explanation: &'static str,
    fix: &'static str,
}

pub fn words(finding: &Finding, leak: &Leak) -> Words {
    let subject = match &leak.evidence {
        LeakEvidence::Floor { run: Some(run), .. } => format!("the heap of {run}"),
        _ => leak.name().unwrap_or("the heap").to_owned(),
    };
    let title = match &leak.evidence {
        LeakEvidence::Snapshots(retention) => title(retention),
        LeakEvidence::Crashes { .. } => "the process ran out of memory".to_owned(),
        LeakEvidence::InstanceType(TypeTrend {
            noun: Some(noun), ..
        }) => format!("{noun} pile up"),
        LeakEvidence::Floor { .. } | LeakEvidence::InstanceType(_) => {
            format!("{subject} keeps growing")
        }
    };
    Words {
        title,
        subject,
        explanation: explanation(finding, leak),
        evidence: match &leak.evidence {
            LeakEvidence::Snapshots(retention) => of_snapshots(finding, retention),
            LeakEvidence::Crashes { last, count } => of_crashes(last, *count),
            LeakEvidence::Floor { floor, .. } => of_floor(floor),
            LeakEvidence::InstanceType(trend) => of_type(trend),
        },
        fix: fix(finding, leak),
        improves: String::new(),
    }
}

impl Leak {
    /// Over time: the number of entries or, where there are none, the size.
    pub fn counts(&self) -> Vec<String> {
        match &self.evidence {
            LeakEvidence::Snapshots(retention) => match &retention.holder.counts {
                Some(counts) => counts.iter().copied().map(count).collect(),
                None => retention.holder.sizes.iter().copied().map(bytes).collect(),
            },
            LeakEvidence::Crashes { last, .. } => {
                let pauses = last.last_pauses.iter();
                pauses
                    .filter_map(|pause| Some(bytes(pause.sizes?.after)))
                    .collect()
            }
            LeakEvidence::Floor { floor, .. } => {
                vec![bytes(floor.first_bytes), bytes(floor.last_bytes)]
            }
            LeakEvidence::InstanceType(trend) => {
                vec![bytes(trend.first_bytes), bytes(trend.last_bytes)]
            }
        }
    }
}

/// `'reload' listeners on configBus`
fn title(retention: &Retention) -> String {
    let Retention { name, idiom, .. } = retention;
    if let Some(emitter) = &idiom.emitter {
        let event = emitter.event.as_ref().map(|event| format!("'{event}' "));
        return format!("{}listeners on {}", event.unwrap_or_default(), emitter.text);
    }
    let heap = &retention.objects.holder.owner;
    match (idiom.kind, idiom.entry_class.as_deref()) {
        (_, None) => name.clone(),
        (LeakKind::Timers, _) => format!("{name} timers"),
        (LeakKind::PendingPromise, _) if idiom.has_waits_for_entries() => {
            format!("waits on the promise {name}")
        }
        (LeakKind::PendingPromise, _) => format!("pending promises in {name}"),
        (LeakKind::SlicedStrings, _) => match &idiom.slice {
            Some(property) => format!("long strings behind each .{property} in {name}"),
            None => format!("slices of long strings in {name}"),
        },
        (LeakKind::BufferViews, _) => format!("buffers in {name}"),
        (LeakKind::ErrorStacks, _) => format!("errors in {name}"),
        (LeakKind::Modules, _) => format!("modules in {name}"),
        (LeakKind::AppendedString, _) => format!("pieces of the string {name}"),
        (LeakKind::Chain, _) => format!("links of the chain at {name}"),
        (_, Some("Object" | "Array")) => format!("entries in {name}"),
        (_, Some("string")) => format!("strings in {name}"),
        (_, Some("function")) => match idiom.callback.map(|node| heap.graph.name(node)) {
            None | Some("") => format!("functions in {name}"),
            Some(function) => format!("{function}() functions in {name}"),
        },
        (_, Some(class)) => format!("{class} objects in {name}"),
    }
}

fn explanation(finding: &Finding, leak: &Leak) -> String {
    let Some(retention) = leak.retention() else {
        return about(leak.kind).explanation.to_owned();
    };
    match &retention.library_variable {
        _ if finding.origin == Origin::Runtime => ABOUT_ENGINE.to_owned(),
        // A name from inside a library is new to the user, and may be that of a mere bystander, such as its logger.
        Some((variable, package)) if leak.kind == LeakKind::Collection => {
            format!("{variable} is a variable inside {package}, and the shortest way to these.")
        }
        _ => about(leak.kind).explanation.to_owned(),
    }
}

fn fix(finding: &Finding, leak: &Leak) -> &'static str {
    let usual = about(leak.kind).fix;
    let Some(retention) = leak.retention() else {
        return usual;
    };
    let is_library_s_own = retention.lines.is_in_library && retention.idiom.callback.is_none();
    match (leak.verdict, leak.kind) {
        _ if finding.origin == Origin::Runtime => FIX_FOR_ENGINE,
        (Verdict::Evicting, _) => {
            "It probably has a limit. Check that the limit suits the memory that you have."
        }
        (Verdict::OneOff, _) => "Take another snapshot to see whether it goes on.",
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

fn of_snapshots(finding: &Finding, retention: &Retention) -> String {
    let mut clauses = vec![growth(retention)];
    if let Some(moved) = retention.holder.moved_bytes {
        clauses.push(format!(
            "{} of that was in the heap from the start, under another path",
            bytes(moved)
        ));
    }
    clauses.extend(turnover_clause(retention));
    if let Some(leader) = &retention.leader {
        let leader = if *leader == retention.name {
            "a larger namesake"
        } else {
            leader
        };
        clauses.push(format!("it keeps step with {leader}, so fix that first"));
    }
    let line = finding.location().short();
    match finding.blame.role {
        LineRole::AddingCall => clauses.push(format!("your call is at {line}")),
        LineRole::UsersVariable => clauses.push(format!("your variable at {line} keeps it")),
        _ if retention.lines.is_in_library => {
            let places = finding.related.iter().map(|line| &line.location);
            let own = places.filter(|place| place.origin() == Origin::App);
            clauses.extend(own.map(|place| format!("see your {}", place.short())));
        }
        _ => {}
    }
    clauses.extend(doubt(finding.blame.basis));
    clauses.join("; ") + "."
}

fn growth(Retention { holder, .. }: &Retention) -> String {
    let newest = holder.sizes.len() - 1;
    let size = bytes(holder.sizes[newest]);
    match holder.verdict {
        Verdict::Large => format!("It holds {size}; one snapshot cannot show whether that grows"),
        Verdict::OneOff => format!(
            "It grew by {} to {size} in the last step, and hardly before",
            bytes(holder.bytes)
        ),
        Verdict::Growing | Verdict::Evicting => {
            let low_point = (0..newest).min_by_key(|&snapshot| holder.sizes[snapshot]);
            let rising = &holder.sizes[low_point.unwrap_or(0)..];
            format!(
                "It grew from {} to {size} over {}",
                bytes(rising[0]),
                plural(rising.len(), "snapshot")
            )
        }
    }
}

fn turnover_clause(Retention { holder, .. }: &Retention) -> Option<String> {
    Some(match holder.turnover {
        _ if holder.is_rebuilt => {
            "its entries are made anew, and each time there are more".to_owned()
        }
        Some(turnover) if turnover.dead > 0 => format!(
            "{} of its {} older objects died",
            count(turnover.dead),
            count(turnover.old)
        ),
        Some(turnover) if turnover.old > 0 => "nothing was removed".to_owned(),
        None if holder.since.is_some() => {
            "ids do not match, so a cache that evicts looks the same".to_owned()
        }
        _ => return None,
    })
}

fn of_crashes(last: &Crash, crashes: usize) -> String {
    let pause = last.last_pauses.last();
    let mut evidence = match pause.and_then(|pause| Some((pause.time_ms, pause.sizes?))) {
        Some((time_ms, sizes)) => format!(
            "After {} the last collection took the heap from {} to {}",
            span(Duration::from_millis(time_ms)),
            bytes(sizes.before),
            bytes(sizes.after)
        ),
        None => "The report has no sizes".to_owned(),
    };
    if let Some(reason) = &last.reason {
        evidence += &format!("; V8 said: {reason}");
    }
    if crashes > 1 {
        evidence += &format!("; it happened {}", plural(crashes, "time"));
    }
    evidence + "."
}

fn of_floor(floor: &RisingFloor) -> String {
    let growth = floor.last_bytes - floor.first_bytes;
    let span_us = floor.span_us.max(1) as f64;
    format!(
        "Over {} in {}, what survives rose by {} a minute, and {} of that time went into GC.",
        plural(floor.collections, "full collection"),
        span(Duration::from_micros(floor.span_us)),
        bytes((growth as f64 / span_us * MICROS_IN_A_MINUTE) as u64),
        percent((floor.paused_us as f64 / span_us).min(1.0))
    )
}

fn of_type(trend: &TypeTrend) -> String {
    format!(
        "The live bytes of {} rose from {} to {} over {} of isolate {}, and have not levelled off.",
        trend.type_name,
        bytes(trend.first_bytes),
        bytes(trend.last_bytes),
        plural(trend.collections, "full collection"),
        trend.isolate
    )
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
            "Cut the chain: move its head on, or set the variable that holds the previous one to null.",
        ),
        LeakKind::Collection => (
            "collection",
            "Whatever is in a collection stays alive for as long as the collection does.",
            "Remove entries when they are done with, give the collection a limit, or use a WeakMap.",
        ),
        LeakKind::OutOfMemory => (
            "out-of-memory",
            "The heap reached its limit, and collecting freed too little.",
            "See what fills it with: v8scope record --heap -- node app.js, which keeps a snapshot from just before the crash.",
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
