//! The words for what grows.

use std::time::Duration;

use super::Words;
use super::basis::doubt;
use super::leak_advice::{explanation, fix};
use crate::base::text::file_name;
use crate::base::units::{bytes, count, percent, plural, span};
use crate::findings::memory::{
    DescriptorGrowth, FloorTrend, Keeper, LeakEvidence, OutsideGrowth, Retention, TypeTrend,
};
use crate::findings::{Finding, Leak, LeakKind, LineRole, Verdict};
use crate::gc::Crash;
use crate::source::Origin;

const MICROS_IN_A_MINUTE: f64 = 60e6;

pub fn words(finding: &Finding, leak: &Leak) -> Words {
    let subject = match &leak.evidence {
        LeakEvidence::Floor(FloorTrend { run: Some(run), .. }) => format!("the heap of {run}"),
        LeakEvidence::Unexplained { .. } => "the rest of the heap".to_owned(),
        LeakEvidence::Outside(_) => "memory outside V8's heap".to_owned(),
        LeakEvidence::Descriptors(_) => "open descriptors".to_owned(),
        _ => leak.name().unwrap_or("the heap").to_owned(),
    };
    let mut clauses = match &leak.evidence {
        LeakEvidence::Snapshots(retention) => of_snapshots(finding, leak, retention),
        LeakEvidence::Allocations { .. } => vec![growth(leak, "sample"), "the sizes are estimates from sampled allocations, and the line is the function's first".to_owned()],
        LeakEvidence::Unexplained { classes } => of_unexplained(leak, classes),
        LeakEvidence::Outside(outside) => of_outside(leak, outside),
        LeakEvidence::Descriptors(descriptors) => of_descriptors(leak, descriptors),
        LeakEvidence::HeapLimit => vec![format!("The heap held {} at its limit, and no one holder has much of that", bytes(leak.bytes))],
        LeakEvidence::Death(death) => vec![format!("Pid {} ended abruptly with {} in memory, and its heap's limit was {}", death.pid, bytes(death.rss), bytes(death.heap_limit))],
        LeakEvidence::Crashes { last, count } => of_crashes(last, *count),
        LeakEvidence::Floor(floor) => vec![of_floor(leak, floor)],
        LeakEvidence::InstanceType(trend) => vec![of_type(leak, trend)],
    };
    clauses.extend(load_clause(leak));
    Words {
        title: headline(leak, &subject),
        subject,
        explanation: explanation(finding, leak),
        evidence: clauses.join("; ") + ".",
        fix: fix(finding, leak),
        improves: String::new(),
    }
}

impl Leak {
    /// Over time: the number of entries or, where there are none, the size.
    pub fn counts(&self) -> Vec<String> {
        let entries = self
            .retention()
            .and_then(|retention| retention.holder.counts.as_ref());
        match (entries, &self.evidence, &self.sizes[..]) {
            (Some(counts), ..) => counts.iter().copied().map(count).collect(),
            (_, LeakEvidence::Descriptors(_), counts) => {
                counts.iter().copied().map(count).collect()
            }
            // Only the differences of an estimate mean anything.
            (_, LeakEvidence::Outside(_), _) => Vec::new(),
            (_, _, &[first, .., last]) if self.is_collector_s() => vec![bytes(first), bytes(last)],
            (_, _, sizes) => sizes.iter().copied().map(bytes).collect(),
        }
    }
}

fn headline(leak: &Leak, subject: &str) -> String {
    if leak.kind == LeakKind::OutOfMemory {
        let running = leak
            .running
            .as_ref()
            .map(|function| format!(" in {}", function.label()));
        let holder = leak
            .retention()
            .map(|retention| format!(", with {}", title(retention)));
        let doubt = if matches!(leak.evidence, LeakEvidence::Death(_)) {
            "most likely "
        } else {
            ""
        };
        return format!(
            "the process {doubt}ran out of memory{}{}",
            running.unwrap_or_default(),
            holder.unwrap_or_default()
        );
    }
    match &leak.evidence {
        LeakEvidence::Snapshots(retention) => title(retention),
        LeakEvidence::Allocations { function } => format!("what {function} allocates"),
        LeakEvidence::Unexplained { classes } if !classes.is_empty() => {
            format!("not explained by a holder, most of all {}", classes[0].0)
        }
        LeakEvidence::Descriptors(DescriptorGrowth {
            target: Some(target),
            ..
        }) => format!("open descriptors, mostly {}", file_name(target)),
        LeakEvidence::InstanceType(TypeTrend {
            noun: Some(noun), ..
        }) if leak.verdict == Verdict::Growing => format!("{noun} pile up"),
        _ if leak.is_collector_s() && leak.verdict == Verdict::Growing => {
            format!("{subject} keeps growing")
        }
        _ => subject.to_owned(),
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
        _ if idiom.keeper == Some(Keeper::DetachedElements) => {
            format!("detached elements in {name}")
        }
        _ if idiom.keeper == Some(Keeper::ImportedModules) => {
            "modules that are imported again".to_owned()
        }
        (_, Some(class)) if idiom.keeper == Some(Keeper::OpenHandles) => {
            format!("{class} objects that are never closed")
        }
        _ if idiom.keeper == Some(Keeper::Console) => name.trim_matches(['(', ')']).to_owned(),
        (LeakKind::UnreadStream, _) => format!("unread chunks in {name}"),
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

fn of_snapshots(finding: &Finding, leak: &Leak, retention: &Retention) -> Vec<String> {
    let holder = &retention.holder;
    let mut clauses = vec![growth(leak, "snapshot")];
    if holder.has_much_that_moved() {
        clauses.push(format!(
            "{} of that was in the heap from the start, under another path",
            bytes(holder.moved_bytes)
        ));
    }
    if holder.unsized_strings > 0 {
        clauses.push(format!(
            "that leaves out the text of {}, which this Node keeps outside the heap with no size",
            plural(holder.unsized_strings, "long string")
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
        LineRole::AddingCall | LineRole::SetUpCall => {
            clauses.push(format!("your call is at {line}"))
        }
        LineRole::UsersVariable => clauses.push(format!("your variable at {line} keeps it")),
        _ if retention.lines.is_in_library => {
            let places = finding.related.iter().map(|line| &line.location);
            let own = places.filter(|place| place.origin() == Origin::App);
            clauses.extend(own.map(|place| format!("see your {}", place.short())));
        }
        _ => {}
    }
    if !matches!(finding.blame.role, LineRole::Running) {
        clauses.extend(doubt(finding.blame.basis));
    }
    clauses
}

/// `noun` is what each of its sizes comes from.
fn growth(leak: &Leak, noun: &str) -> String {
    match leak.sizes[..] {
        [first, .., last] => format!(
            "It grew from {} to {} over {}{}",
            bytes(first),
            bytes(last),
            plural(leak.sizes.len(), noun),
            pace(leak)
        ),
        _ if leak.kind == LeakKind::OutOfMemory => format!(
            "It held {} when the heap reached its limit",
            bytes(leak.bytes)
        ),
        _ => format!(
            "It holds {}; one snapshot cannot show whether that grows",
            bytes(leak.bytes)
        ),
    }
}

fn pace(leak: &Leak) -> &'static str {
    match leak.verdict {
        Verdict::Evicting | Verdict::Levelling => ", but not steadily",
        Verdict::OneOff if leak.sizes.len() > 2 => ", nearly all in one step",
        _ => "",
    }
}

fn load_clause(leak: &Leak) -> Option<String> {
    match leak.load {
        Some(load) if load.idle_steps > 0 => Some(format!(
            "the process was idle in {} of the steps",
            count(load.idle_steps)
        )),
        None if leak.verdict == Verdict::Levelling => Some(
            "either it has filled or the load ended, and these files do not tell which".to_owned(),
        ),
        _ => None,
    }
}

/// Entries that come and go between two snapshots are in neither.
fn turnover_clause(Retention { holder, .. }: &Retention) -> Option<String> {
    Some(match holder.turnover {
        Some(turnover) if turnover.dead > 0 => format!(
            "{} of its {} older objects have died lately",
            count(turnover.dead),
            count(turnover.old)
        ),
        Some(turnover) if turnover.old > 0 => "all its older objects are still alive".to_owned(),
        None if holder.sizes.len() > 1 => {
            "ids do not match, so a cache that evicts looks the same".to_owned()
        }
        _ => return None,
    })
}

fn of_unexplained(leak: &Leak, classes: &[(String, u64)]) -> Vec<String> {
    let named: Vec<_> = classes
        .iter()
        .map(|(class, growth)| format!("{class} +{}", bytes(*growth)))
        .collect();
    let classes = (!named.is_empty()).then(|| format!("by class, {}", named.join(", ")));
    std::iter::once(growth(leak, "sample"))
        .chain(classes)
        .collect()
}

fn of_outside(leak: &Leak, outside: &OutsideGrowth) -> Vec<String> {
    let mut clauses = vec![format!(
        "It grew by {} over {}{}",
        bytes(leak.series_bytes),
        plural(leak.sizes.len(), "sample"),
        pace(leak)
    )];
    let parts = [
        (outside.array_buffers, "buffers"),
        (
            outside.other_external,
            "strings and native objects that V8 knows of",
        ),
    ];
    for (growth, name) in parts
        .into_iter()
        .filter(|&(growth, _)| growth > leak.series_bytes / 10)
    {
        clauses.push(format!("{name} grew by {}", bytes(growth)));
    }
    if outside.is_estimate {
        clauses.push("that is RSS, less the heap and what any snapshots have cost".to_owned());
    }
    clauses
}

fn of_descriptors(leak: &Leak, descriptors: &DescriptorGrowth) -> Vec<String> {
    let mut clauses = vec![format!(
        "They rose by {} over {}{}",
        count(leak.rise()),
        plural(leak.sizes.len(), "sample"),
        pace(leak)
    )];
    clauses.extend(
        descriptors
            .target
            .as_ref()
            .map(|target| format!("most are for {target}")),
    );
    clauses.extend(
        descriptors
            .handles
            .as_ref()
            .map(|(kind, rise)| format!("{} more {kind} handles are active", count(*rise))),
    );
    clauses
}

fn of_crashes(last: &Crash, crashes: usize) -> Vec<String> {
    let pause = last.last_pauses.last();
    let mut clauses = vec![
        match pause.and_then(|pause| Some((pause.time_ms, pause.sizes?))) {
            Some((time_ms, sizes)) => format!(
                "After {} the last collection took the heap from {} to {}",
                span(Duration::from_millis(time_ms)),
                bytes(sizes.before),
                bytes(sizes.after)
            ),
            None => last
                .state
                .as_ref()
                .map_or("The report has no sizes".to_owned(), |state| {
                    format!("It ended {state}")
                }),
        },
    ];
    clauses.extend(
        last.reason
            .as_ref()
            .map(|reason| format!("V8 said: {reason}")),
    );
    if crashes > 1 {
        clauses.push(format!("it happened {}", plural(crashes, "time")));
    }
    clauses
}

fn of_floor(leak: &Leak, floor: &FloorTrend) -> String {
    let span_us = floor.span_us.max(1) as f64;
    let change = match leak.verdict {
        Verdict::Growing => format!(
            "rose by {} a minute",
            bytes((leak.series_bytes as f64 / span_us * MICROS_IN_A_MINUTE) as u64)
        ),
        _ => rise_to_peak(leak),
    };
    format!(
        "Over {} in {}, what survives {change}, and {} of that time went into GC",
        plural(leak.sizes.len(), "full collection"),
        span(Duration::from_micros(floor.span_us)),
        percent((floor.paused_us as f64 / span_us).min(1.0))
    )
}

fn rise_to_peak(leak: &Leak) -> String {
    let peak = leak.sizes.iter().max().copied().unwrap_or(0);
    format!(
        "rose from {} to {}{}",
        bytes(leak.sizes[0]),
        bytes(peak),
        pace(leak)
    )
}

fn of_type(leak: &Leak, trend: &TypeTrend) -> String {
    format!(
        "Over {} of isolate {}, the live bytes of {} {}",
        plural(leak.sizes.len(), "full collection"),
        trend.isolate,
        trend.type_name,
        rise_to_peak(leak)
    )
}
