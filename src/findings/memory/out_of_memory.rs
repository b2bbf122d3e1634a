//! Processes whose heap ran out.

use super::idiom::LeakKind;
use super::leak::{Leak, LeakEvidence};
use super::verdict::Verdict;
use super::workload::Steps;
use crate::findings::{Blame, Cause, Finding, LineRole, RankedFinding};
use crate::heap::{Heap, NodeKind};
use crate::load::Capture;
use crate::profile::{Function, FunctionKind};
use crate::source::{Basis, Origin};

/// From V8's crash reports, and from what `record` saw.
pub fn without_snapshot(capture: &Capture) -> Vec<RankedFinding> {
    let mut found = Vec::new();
    if let Some(last) = capture.gc.crashes.last() {
        let sizes = last
            .last_pauses
            .iter()
            .filter_map(|pause| Some(pause.sizes?.after));
        let evidence = LeakEvidence::Crashes {
            last: Box::new(last.clone()),
            count: capture.gc.crashes.len(),
        };
        found.push(RankedFinding::unpriced(
            &capture.files[0],
            without_holder(sizes.collect(), evidence),
        ));
    }
    for (death, file) in capture.deaths() {
        found.push(RankedFinding::unpriced(
            file,
            without_holder(vec![death.rss], LeakEvidence::Death(death)),
        ));
    }
    found
}

fn without_holder(sizes: Vec<u64>, evidence: LeakEvidence) -> Finding {
    let bytes = sizes.last().copied().unwrap_or(0);
    let leak = Leak::of_sizes(
        LeakKind::OutOfMemory,
        Verdict::Growing,
        sizes,
        &Steps::even(0),
        evidence,
    );
    Leak {
        bytes,
        series_bytes: bytes,
        ..leak
    }
    .without_place(Origin::App)
}

/// For a snapshot from the heap's limit: the row of its largest holder becomes that of the crash.
pub fn mark_largest(heap: &Heap, findings: &mut Vec<Finding>) {
    let size = |finding: &Finding| finding.leak().map(|leak| leak.series_bytes);
    let of_program = (0..findings.len()).filter(|&index| findings[index].origin != Origin::Runtime);
    let mut finding = match of_program.max_by_key(|&index| size(&findings[index])) {
        Some(index) => findings.swap_remove(index),
        None => without_holder(vec![heap.reachable_bytes()], LeakEvidence::HeapLimit),
    };
    let running = running_function(heap);
    if let Some(function) = &running {
        let line =
            Blame::logged(LineRole::Running, function.location()).with_basis(Basis::Function);
        if finding.location().is_known() && finding.location().origin() == Origin::App {
            finding.related.push(line);
        } else {
            finding.blame = line;
        }
    }
    if let Cause::Leak(leak) = &mut finding.cause {
        leak.kind = LeakKind::OutOfMemory;
        leak.verdict = Verdict::Growing;
        leak.running = running;
    }
    finding.origin = Origin::App;
    findings.push(finding);
}

/// V8 lists the stack's roots from the innermost frame out. The user's own function goes before a library's.
fn running_function(heap: &Heap) -> Option<Function> {
    let graph = &heap.graph;
    let stack = graph.nodes().find(|&node| {
        graph.kind(node) == NodeKind::Synthetic && graph.name(node) == "(Stack roots)"
    })?;
    let closures = graph
        .targets(stack)
        .filter(|&node| graph.kind(node) == NodeKind::Closure);
    let (_, closure) = closures
        .filter_map(|node| Some((heap.origin_of(node)?, node)))
        .min_by_key(|&(origin, _)| origin)?;
    Some(Function {
        name: graph.name(closure).into(),
        kind: FunctionKind::JavaScript,
        start: heap.generated_location(closure),
    })
}
