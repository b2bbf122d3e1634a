//! What each kind of sample leaves in the recording, and what it asks of the process.

use std::sync::mpsc::channel;

use serde_json::json;

use super::scripted::ScriptedInspector;
use super::{AS_NODE, Visit, open};
use crate::attach::{News, SampleKind};
use crate::base::Cancellation;

#[test]
fn a_profile_opens_with_the_source_that_ran() {
    let visit = Visit::new("", AS_NODE);
    assert_eq!(visit.files(), ["cpu-42-001.cpuprofile", "v8scope.jsonl"]);
    assert_eq!(
        visit.table("hot-lines", &["function", "line", "self_ticks"]),
        json!([["spin", 2, 3]])
    );
    let loaded = visit.load();
    let file = &loaded.capture.files[0];
    assert_eq!(file.title(), "app.js (pid 42)");
    let script = file.scripts().unwrap().get("/srv/app.js").unwrap();
    assert_eq!(script.text().unwrap().line(2), Some("  for (;;);"));
}

#[test]
fn the_debugger_is_never_on_without_skipping_pauses() {
    let visit = Visit::new("profile", AS_NODE);
    assert_eq!(
        visit.inspector.methods("Debugger.")[..6],
        [
            "setSkipAllPauses",
            "enable",
            "getScriptSource",
            "disable",
            "setSkipAllPauses",
            "enable"
        ]
        .map(|name| format!("Debugger.{name}"))
    );
    assert_eq!(visit.inspector.methods("Debugger.getScriptSource").len(), 1);
}

#[test]
fn an_inspector_that_was_open_keeps_its_history() {
    let visit = Visit::new("heap", AS_NODE);
    assert!(
        !visit
            .inspector
            .methods("Runtime.releaseObjectGroup")
            .is_empty()
    );
    assert!(visit.inspector.methods("Runtime.discard").is_empty());
}

#[test]
fn the_process_is_silenced_and_has_answered_before_we_disconnect() {
    let methods = Visit::new("profile", AS_NODE).inspector.methods("");
    assert_eq!(
        methods[methods.len() - 3..],
        ["NodeWorker.disable", "Debugger.disable", "Runtime.disable"]
    );
}

#[test]
fn three_snapshots_form_a_series_and_each_is_announced() {
    let visit = Visit::new("heap", AS_NODE);
    assert_eq!(visit.load().series()[0].earlier.len(), 2);
    let cost = "a snapshot stops its main thread: up to 0.3 s, and 18.0 MiB more memory; its machine or cgroup has 1.0 GiB free\n";
    assert_eq!(visit.said, cost.repeat(3));
}

#[test]
fn a_profile_leaves_out_the_pause_for_a_snapshot() {
    let visit = Visit::new("profile heap", AS_NODE);
    assert_eq!(
        visit.inspector.methods("Profiler.st"),
        ["start", "stop", "start", "stop"].map(|name| format!("Profiler.{name}"))
    );
    assert_eq!(
        visit.table("hot-lines", &["line", "self_ticks"]),
        json!([[2, 6]])
    );
    assert_eq!(
        visit.table("ticks", &["self_ticks", "self_us"]),
        json!([[6, 4000]])
    );
}

#[test]
fn object_statistics_keep_the_second_collection_of_each_sample() {
    let visit = Visit::new("gc-stats", AS_NODE);
    assert_eq!(
        visit.table("gcs", &["isolate", "gc", "live_bytes"]),
        json!([["0x1", 2, 200], ["0x1", 4, 400], ["0x1", 6, 600]])
    );
}

#[test]
fn allocations_are_by_function() {
    let visit = Visit::new("allocations", AS_NODE);
    assert_eq!(
        visit.table("allocations", &["function", "live_bytes"]),
        json!([["spin", 4096]])
    );
}

#[test]
fn each_snapshot_has_its_stacks_and_its_figures() {
    let loaded = Visit::new("heap", AS_NODE).load();
    let threads = loaded.capture.sampled_threads();
    assert_eq!(
        (threads[0].samples.len(), threads[0].profiles.len()),
        (3, 3)
    );
    assert_eq!(threads[0].samples[2].after.heap_used, 1 << 20);
}

#[test]
fn each_worker_has_its_file_and_one_that_fails_is_left_out() {
    let visit = Visit::new("profile", |peer, request| {
        if request.method == "NodeWorker.enable" {
            for session in ["a", "b"] {
                peer.event(
                    request,
                    "NodeWorker.attachedToWorker",
                    json!({ "sessionId": session }),
                );
            }
        }
        request.method == "Profiler.stop"
            && request.worker.as_deref() == Some("a")
            && peer.refuse(request, "no")
    });
    assert_eq!(
        visit.files(),
        [
            "cpu-42-001-worker2.cpuprofile",
            "cpu-42-001.cpuprofile",
            "v8scope.jsonl"
        ]
    );
    assert_eq!(
        visit.said,
        "worker 1 is left out of the CPU profile: the inspector refuses Profiler.stop: no\n"
    );
    assert_eq!(
        visit.load().capture.files[0].title(),
        "app.js (worker 2 of app.js, pid 42)"
    );
}

#[test]
fn a_source_map_is_fetched_from_a_program_that_may_be_elsewhere() {
    let visit = Visit::new("profile", |peer, request| {
        if request.method == "Debugger.enable" {
            let script = json!({ "scriptId": "7", "url": "file:///srv/app.js", "sourceMapURL": "app.js.map" });
            peer.event(request, "Debugger.scriptParsed", script);
            return peer.reply(request, json!({}));
        }
        if request.method == "Debugger.getScriptSource" {
            return peer.reply(
                request,
                json!({ "scriptSource": "a\nb\n//# sourceMappingURL=app.js.map" }),
            );
        }
        let map =
            json!({ "version": 3, "sources": ["app.ts"], "names": [], "mappings": "AAAA;AAIA" });
        request.evaluates(r#"readFile("/srv/app.js.map""#)
            && peer.reply_value(request, map.to_string().into())
    });
    assert_eq!(
        visit.table("hot-lines", &["script", "line"]),
        json!([["/srv/app.ts", 5]])
    );
}

#[test]
fn the_line_of_an_inlined_function_is_in_that_function_s_file() {
    let visit = Visit::new("profile", |peer, request| {
        let frame = |name, id, url, line, column| json!({ "functionName": name, "scriptId": id, "url": url, "lineNumber": line, "columnNumber": column });
        let result = match request.method.as_str() {
            "Debugger.enable" => {
                for (id, url) in [("6", "/srv/route.js"), ("7", "/srv/app.js")] {
                    peer.event(
                        request,
                        "Debugger.scriptParsed",
                        json!({ "scriptId": id, "url": url }),
                    );
                }
                json!({})
            }
            "Debugger.getScriptSource" if request.params["scriptId"] == "6" => {
                json!({ "scriptSource": "\n\n\n\nget(async () =>\n  spin());" })
            }
            "Profiler.stop" => {
                let lines = [(2, 30), (6, 20), (9, 10)]
                    .map(|(line, ticks)| json!({ "line": line, "ticks": ticks }));
                let nodes = json!([
                    { "id": 1, "callFrame": frame("route", "6", "/srv/route.js", 4, 4), "children": [2], "positionTicks": lines },
                    { "id": 2, "callFrame": frame("spin", "7", "/srv/app.js", 0, 13) },
                ]);
                json!({ "profile": { "nodes": nodes, "startTime": 0, "samples": [1], "timeDeltas": [0] } })
            }
            _ => return false,
        };
        peer.reply(request, result)
    });
    assert_eq!(
        visit.table("hot-lines", &["script", "line", "self_ticks"]),
        json!([
            ["/srv/app.js", 2, 30],
            ["/srv/route.js", 6, 20],
            ["/srv/route.js", 5, 10]
        ])
    );
}

#[test]
fn watching_takes_nothing_unasked_and_leaving_saves_what_runs() {
    let inspector = ScriptedInspector::start(AS_NODE);
    let folder = tempfile::tempdir().unwrap();
    let leaving = Cancellation::default();
    let attachment = open(inspector.address, &folder, "", &leaving).unwrap();
    let (sender, news) = channel();
    let live = attachment.watch(leaving, move |item| sender.send(item).unwrap());
    let Ok(News::Vitals(vitals)) = news.recv() else {
        panic!("the first news is a reading");
    };
    assert_eq!(
        (vitals.heap_used, vitals.rss, vitals.longest_pause_us),
        (1 << 20, Some(9000), Some(1500))
    );
    for costly in [
        "Profiler",
        "HeapProfiler",
        "Debugger",
        "NodeTracing",
        "Runtime.enable",
    ] {
        assert!(inspector.methods(costly).is_empty());
    }

    live.request(SampleKind::Profile);
    news.iter().find(|item| matches!(item, News::Progress(..)));
    let recording = live.leave().folder.unwrap();
    assert!(recording.join("cpu-42-001.cpuprofile").is_file());
}
