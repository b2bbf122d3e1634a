//! Processes that end, die or stop answering, and servers that are no inspector.

use std::io::Write;
use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::json;

use super::scripted::{Script, ScriptedInspector, answer_and_linger, serve};
use super::{Visit, open};
use crate::attach::inspector::{Connection, Limit, Session, TargetThread, dial};
use crate::base::Cancellation;

fn failure_to_open(address: SocketAddr) -> String {
    let folder = tempfile::tempdir().unwrap();
    let error = open(address, &folder, "", &Cancellation::default())
        .err()
        .unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    format!("{error:#}")
}

/// Of a request with short limits.
fn failure_of_request(script: Script, limit: Limit) -> String {
    let inspector = ScriptedInspector::start(script);
    let connection = Connection::open(inspector.address, None, &dial).unwrap();
    let mut session = Session::new(connection, Cancellation::default());
    let request = session
        .send(TargetThread::Main, "Profiler.stop", json!({}))
        .unwrap();
    session
        .reply::<IgnoredAny>(request, limit)
        .unwrap_err()
        .to_string()
}

const BRIEFLY: Limit = Limit::of(Duration::from_millis(50));

#[test]
fn a_closed_port_suggests_the_pid() {
    // The client's end of a connection has a port on which nothing listens, and which no other test can take.
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = dial(server.local_addr().unwrap()).unwrap();
    assert!(failure_to_open(client.local_addr().unwrap()).contains("give its pid"));
}

#[test]
fn another_server_is_told_from_an_inspector() {
    let answers: [&[u8]; 3] = [
        b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>",
        b"HTTP/1.1 404 Not Found\r\n\r\n",
        b"SSH-2.0-OpenSSH\r\n",
    ];
    for answer in answers {
        let address = serve(move |mut stream| answer_and_linger(&mut stream, answer));
        assert!(failure_to_open(address).contains("is no inspector"));
    }
}

#[test]
fn an_endless_listing_is_given_up_on() {
    let address = serve(|mut stream| {
        stream
            .write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n")
            .unwrap();
        while stream.write_all(&[b' '; 1 << 16]).is_ok() {}
    });
    assert!(failure_to_open(address).contains("is no inspector"));
}

#[test]
fn silence_and_a_frame_that_never_ends_run_out_of_time() {
    let trickle: Script = |peer, _| {
        let stream = peer.socket.get_mut();
        stream
            .write_all(&[0x81, 127, 0, 0, 0, 0, 1, 0, 0, 0])
            .unwrap();
        while stream.write_all(b" ").is_ok() {
            std::thread::sleep(Duration::from_millis(1));
        }
        true
    };
    for script in [|_: &mut _, _: &_| true, trickle] {
        assert!(failure_of_request(script, BRIEFLY).starts_with("no answer in"));
    }
}

#[test]
fn endless_events_run_out_of_bytes() {
    let flood: Script = |peer, request| {
        while peer.event(request, "Log.entryAdded", json!("x".repeat(1000))) {}
        true
    };
    let limit = Limit {
        bytes: 1 << 20,
        ..Limit::USUAL
    };
    assert!(failure_of_request(flood, limit).contains("has no end after 1.0 MiB"));
}

#[test]
fn a_frame_of_absurd_length_is_refused_at_once() {
    let absurd: Script = |peer, _| {
        peer.socket
            .get_mut()
            .write_all(&[0x81, 127, 0, 1, 0, 0, 0, 0, 0, 0])
            .is_ok()
    };
    assert!(failure_of_request(absurd, Limit::USUAL).contains("malformed or too long"));
}

#[test]
fn a_malformed_reply_names_its_cause_and_leaves_no_file() {
    let scripts: [Script; 3] = [
        |peer, request| request.method == "Profiler.stop" && peer.send_text("{\"id\":".to_owned()),
        |peer, request| {
            request.method == "Profiler.stop" && peer.reply(request, json!({ "profile": 7 }))
        },
        |peer, request| {
            let circle = json!({ "nodes": [{ "id": 1, "callFrame": {}, "children": [1] }], "startTime": 0, "samples": [], "timeDeltas": [] });
            request.method == "Profiler.stop" && peer.reply(request, json!({ "profile": circle }))
        },
    ];
    for script in scripts {
        let visit = Visit::new("profile", script);
        visit.assert_said("is malformed");
        assert!(visit.files().is_empty());
    }
}

#[test]
fn a_death_in_mid_snapshot_keeps_the_earlier_samples_and_no_part() {
    let visit = Visit::new("gc-stats heap", |peer, request| {
        request.method == "HeapProfiler.takeHeapSnapshot"
            && peer.event(
                request,
                "HeapProfiler.addHeapSnapshotChunk",
                json!({ "chunk": "{" }),
            )
            && peer.die()
    });
    visit.assert_said("error: the connection was closed: the process died");
    assert_eq!(visit.files(), ["gc-42.json", "v8scope.jsonl"]);
    assert_eq!(visit.load().warnings().count(), 0);
}

#[test]
fn a_program_that_ends_is_let_go_with_its_profile_saved() {
    let visit = Visit::lasting(Duration::from_secs(3600), "profile", |peer, request| {
        request.method == "Runtime.globalLexicalScopeNames"
            && peer.refuse(request, "Cannot find context with specified id")
    });
    assert_eq!(visit.said, "the program has ended\n");
    assert_eq!(visit.table("hot-lines", &["self_ticks"]), json!([[3]]));
}

#[test]
fn a_worker_that_ends_in_mid_snapshot_costs_only_its_own() {
    let visit = Visit::new("heap", |peer, request| {
        let worker = json!({ "sessionId": "a" });
        if request.method == "NodeWorker.enable" {
            peer.event(request, "NodeWorker.attachedToWorker", worker.clone());
        }
        let detached = json!({ "method": "NodeWorker.detachedFromWorker", "params": worker });
        request.method == "HeapProfiler.takeHeapSnapshot"
            && request.worker.is_some()
            && peer.event(
                request,
                "HeapProfiler.addHeapSnapshotChunk",
                json!({ "chunk": "{" }),
            )
            && peer.send_text(detached.to_string())
    });
    visit.assert_said("worker 1 is left out of the heap snapshot: it has ended");
    assert_eq!(visit.files().len(), 7);
}

#[test]
fn a_snapshot_that_does_not_fit_takes_force() {
    let short_of_memory: Script = |peer, request| {
        request.evaluates("availableMemory") && peer.reply_value(request, json!(1 << 20))
    };
    let refused = Visit::new("heap", short_of_memory);
    refused.assert_said("may need 18.0 MiB, and its machine or cgroup has 1.0 MiB free");
    assert!(refused.inspector.methods("HeapProfiler").is_empty());
    assert_eq!(Visit::new("heap force", short_of_memory).files().len(), 7);
}

#[test]
fn tracing_is_stopped_after_a_collection_that_failed() {
    let visit = Visit::new("gc-stats", |peer, request| {
        request.method == "HeapProfiler.collectGarbage" && peer.refuse(request, "busy")
    });
    visit.assert_said("refuses HeapProfiler.collectGarbage: busy");
    assert_eq!(
        visit.inspector.methods("NodeTracing"),
        ["NodeTracing.start", "NodeTracing.stop"]
    );
}

#[test]
fn a_sampler_that_the_program_runs_is_read_and_left_running() {
    let visit = Visit::new("allocations", |peer, _| {
        peer.is_sampling = true;
        false
    });
    visit.assert_said("samples its allocations itself");
    assert!(visit.inspector.methods("HeapProfiler.st").is_empty());
    assert_eq!(visit.files()[0], "allocations-42-001.heapprofile");
}

#[test]
fn a_program_that_takes_coverage_meets_neither_debugger_nor_profiler() {
    let covered: Script = |peer, request| {
        let identity = json!({ "kind": "node", "name": "Node", "pid": 42, "arguments": [], "takes_coverage": true });
        request.evaluates("kind: 'node'") && peer.reply_value(request, identity)
    };
    let visit = Visit::new("profile", covered);
    visit.assert_said("takes code coverage");
    assert!(visit.inspector.methods("Profiler").is_empty());
    assert!(visit.inspector.methods("Debugger.enable").is_empty());
}

#[test]
fn a_profile_is_still_taken_where_no_snapshot_can_be() {
    let visit = Visit::new("profile heap", |peer, request| {
        request.evaluates("setTimeout") && peer.refuse(request, "blocked")
    });
    visit.assert_said("going on with no heap snapshot");
    assert_eq!(visit.files(), ["cpu-42-001.cpuprofile", "v8scope.jsonl"]);
}
