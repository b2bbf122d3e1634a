//! The account of time, with waits, stalls, packages and loading.

use serde_json::{Value, json};

use crate::testing::report;

const APP: &str = "file:///app/a.js";

/// A stack has `name@url` for each frame, outermost first. Each sample lasts 1 ms.
fn profile(runs: &[(usize, &[&str])]) -> Value {
    let frame = |id: usize, text: &str, parent: Option<usize>| {
        let (name, url) = text.split_once('@').unwrap_or((text, ""));
        let frame = json!({"functionName": name, "url": url, "scriptId": url.len(), "lineNumber": name.len(), "columnNumber": 0});
        let mut node = json!({"id": id, "callFrame": frame});
        if let Some(parent) = parent {
            node["parent"] = parent.into();
        }
        node
    };
    let mut nodes = vec![frame(1, "(root)", None)];
    let mut samples = Vec::new();
    for &(count, stack) in runs {
        let mut parent = 1;
        for text in stack {
            nodes.push(frame(nodes.len() + 1, text, Some(parent)));
            parent = nodes.len();
        }
        samples.extend(vec![parent; count]);
    }
    samples.push(samples[samples.len() - 1]);
    json!({"nodes": nodes, "startTime": 0, "timeDeltas": vec![1000; samples.len()], "samples": samples})
}

/// The rows above the list of files.
fn account(file: impl ToString) -> Value {
    let rows = report("overview", file.to_string(), &["item", "figure"]);
    rows.as_array()
        .unwrap()
        .iter()
        .take_while(|row| row[0] != "Files")
        .cloned()
        .collect()
}

fn log(ticks: impl Iterator<Item = String>) -> String {
    "v8-version,13,6,0,0,0\nprofiler,begin,1000\n\
     code-creation,Builtin,2,0,0x900,64,Abort\n\
     code-creation,JS,9,1,0x1000,64,work /app/a.js:3:1,0xa0,*\n"
        .to_owned()
        + &ticks.collect::<String>()
}

fn busy(time_ms: u64) -> String {
    format!("tick,0x1008,{},0,0x0,0\n", time_ms * 1000)
}

fn waking(time_ms: u64) -> String {
    format!("tick,0x1,{},0,0x0,8\n", time_ms * 1000)
}

#[test]
fn a_tick_lasts_until_the_next_whatever_the_header_says() {
    let ticks = log((1..=50).map(|tick| busy(tick * 16)));
    assert_eq!(
        report("ticks", ticks, &["self_ticks", "self_us"]),
        json!([[50, 800_000]])
    );
}

#[test]
fn a_gap_between_ticks_is_waiting_and_the_work_is_still_divided() {
    let ticks = (1..=10).map(busy).chain([waking(1000)]);
    assert_eq!(
        account(log(ticks)),
        json!([
            ["Time: 1.0 s, of which 990 ms waiting", ""],
            ["idle, waiting for requests, timers or input", "99.0%"],
            ["The other 10 ms", ""],
            ["plain JavaScript in work", "100.0%"]
        ])
    );
}

#[test]
fn a_gap_while_a_script_s_top_level_runs_is_no_wait_even_beside_a_collection() {
    let script = "code-creation,Script,9,1,0x3000,64, /app/a.js:1:1,0xc0,~\n".to_owned();
    let at_top = |time_ms: u64| format!("tick,0x3008,{},0,0x0,0\n", time_ms * 1000);
    let collecting = "tick,0x1,500000,0,0x0,1\n".to_owned();
    let before = [script].into_iter().chain((1..=10).map(at_top));
    let ticks = before.chain([collecting, at_top(900)]);
    assert_eq!(account(log(ticks))[0][0], "Time: 12 ms");
}

#[test]
fn ticks_that_come_in_bursts_keep_the_time_between_the_bursts() {
    let burst =
        |ms: u64| [0, 100, 200].map(|us| format!("tick,0x1008,{},0,0x0,0\n", ms * 1000 + us));
    let ticks = (1..=100).flat_map(|number| burst(number * 10));
    assert_eq!(account(log(ticks))[0][0], "Time: 1.0 s");
}

#[test]
fn a_clock_that_goes_back_is_a_warning_and_makes_no_wait() {
    let ticks = log([100, 101, 102, 1, 103, 104].into_iter().map(busy));
    assert_eq!(account(&ticks)[0][0], "Time: 6.0 ms");
    assert!(
        report("warnings", ticks, &["cause"])
            .to_string()
            .contains("backwards")
    );
}

#[test]
fn webassembly_is_told_by_the_kind_of_its_code() {
    let records = [
        "code-creation,JS,4,1,0x2000,64,count,0xb0,*\n".to_owned(),
        "tick,0x2008,5,0,0x0,0,0x1008\n".to_owned(),
    ];
    assert_eq!(
        account(log(records.into_iter()))[1],
        json!(["WebAssembly count(), called by work", "100.0%"])
    );
}

#[test]
fn a_stack_that_v8_has_cut_is_a_warning() {
    let tick = format!("tick,0x1008,5,0,0x0,0{}\n", ",0x1008".repeat(255));
    assert!(
        report("warnings", log([tick].into_iter()), &["cause"])
            .to_string()
            .contains("255 frames")
    );
}

#[test]
fn a_stall_is_one_long_callback_and_not_start_up_or_several_callbacks() {
    let timer = "listOnTimeout@node:internal/timers";
    let [login, render, tick] = ["logIn", "render", "tick"].map(|name| format!("{name}@{APP}"));
    let file = profile(&[
        (80, &["load@node:internal/modules/cjs/loader", &render]),
        (500, &["(idle)"]),
        (30, &[timer, &render]),
        (30, &[timer, &tick]),
        (500, &["(idle)"]),
        (
            40,
            &[
                timer,
                &tick,
                &login,
                "pbkdf2Sync@node:internal/crypto/pbkdf2",
                "run",
            ],
        ),
        (5, &["(garbage collector)"]),
        (
            45,
            &[
                timer,
                &tick,
                &login,
                "pbkdf2Sync@node:internal/crypto/pbkdf2",
                "run",
            ],
        ),
        (500, &["(idle)"]),
    ]);
    assert_eq!(
        report(
            "stalls",
            file.to_string(),
            &["function", "count", "longest_us"]
        ),
        json!([["logIn", 1, 90_000]])
    );
    let rows = account(file);
    assert!(
        rows.to_string()
            .contains("pbkdf2Sync(), called by logIn; a stall of 90 ms"),
        "{rows}"
    );
}

#[test]
fn a_blocking_call_is_told_from_computing() {
    let file = profile(&[(
        10,
        &[
            &format!("revision@{APP}"),
            "execSync@node:child_process",
            "spawn",
        ],
    )]);
    assert_eq!(
        account(file)[1],
        json!(["revision blocks on execSync()", "100.0%"])
    );
}

#[test]
fn with_no_code_of_the_user_s_a_package_is_named_with_the_plug_in_that_calls_it() {
    let [lint, rule, utils, checker] = ["lint", "lint-plugin-x", "utils", "checker"]
        .map(|name| format!("run@/node_modules/{name}/index.js"));
    let file = profile(&[
        (70, &[&lint, &rule, &utils, &checker, "sort"]),
        (20, &[&lint, &rule]),
        (10, &["(program)"]),
    ])
    .to_string();
    assert_eq!(
        account(&file)[1],
        json!(["checker, called by lint-plugin-x", "70.0%"])
    );
    let packages = report("packages", file, &["package", "self_share", "total_share"]);
    assert_eq!(packages[0], json!(["checker", 0.7, 0.7]));
    assert_eq!(packages[1], json!(["lint-plugin-x", 0.2, 0.9]));
    assert_eq!(packages[2], json!(["(runtime)", 0.1, 0.1]));
}

#[test]
fn the_rows_make_the_whole() {
    let frames: Vec<_> = (1..=20)
        .map(|number| [format!("f{number}@{APP}")])
        .collect();
    let frames: Vec<_> = frames.iter().map(|[frame]| [frame.as_str()]).collect();
    let runs: Vec<_> = (1..)
        .zip(&frames)
        .map(|(count, stack)| (count, &stack[..]))
        .collect();
    let rows = account(profile(&runs));
    let shares = rows
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|row| row[1].as_str()?.strip_suffix('%')?.parse::<f64>().ok());
    assert!((shares.sum::<f64>() - 100.0).abs() < 0.5, "{rows}");
    assert_eq!(rows[8][0], "smaller causes, by package");
}

#[test]
fn a_static_import_pays_for_the_modules_that_its_package_imports() {
    let log = "v8-version,13,6,0,0,0\nprofiler,begin,1000\n\
        script-source,1,/app/main.mjs,// icons\\nimport 'icons';\n\
        script-source,2,/app/node_modules/icons/index.js,import 'svg';\n\
        code-creation,JS,9,1,0x100,8,translate node:internal/modules/esm/translators:1:5,0x1,~\n\
        code-creation,JS,9,2,0x200,8, /app/main.mjs:1:1,0x2,~\n\
        tick,0x100,1000,0,0x0,0\n\
        code-creation,JS,9,1500,0x300,8, /app/node_modules/icons/index.js:1:1,0x3,~\n\
        tick,0x100,2000,0,0x0,0\n\
        code-creation,JS,9,2500,0x400,8, /app/node_modules/svg/index.js:1:1,0x4,~\n\
        tick,0x400,3000,0,0x0,0\n";
    assert_eq!(
        report("overview", log, &["item", "at", "figure"])[1],
        json!(["loading icons", "main.mjs:2", "100.0%"])
    );
}

#[test]
fn a_search_is_charged_to_its_call_with_the_ticks_of_its_callback() {
    let log = "v8-version,13,6,0,0,0\nprofiler,begin,1000\n\
        script-source,1,/app/a.js,orders.map((order) => {\\n  return users.find(\\n(user) => user.id === order.id);\\n});\n\
        code-creation,Builtin,2,0,0x900,64,ArrayPrototypeFind\n\
        code-creation,JS,9,1,0x100,8, /app/a.js:1:12,0x1,*\n\
        code-creation,JS,9,1,0x200,8, /app/a.js:3:1,0x2,*\n\
        tick,0x100,1000,0,0x0,0\ntick,0x200,2000,0,0x0,0\ntick,0x900,3000,0,0x0,0,0x104\n";
    assert_eq!(
        report("overview", log, &["item", "at", "figure"])[1],
        json!(["a list is searched again and again", "a.js:2", "100.0%"])
    );
    assert_eq!(
        report("costs", log, &["kind", "line"]),
        json!([["search", 2]])
    );
}

#[test]
fn a_trace_tells_layout_from_javascript_and_counts_a_thread_once() {
    let data = profile(&[(100, &[&format!("fitRows@{APP}")])]);
    let of_profiler = |id: &str| {
        [
            json!({"name": "Profile", "ph": "P", "pid": 1, "tid": 2, "id": id, "ts": 0, "args": {"data": {"startTime": 0}}}),
            json!({"name": "ProfileChunk", "ph": "P", "pid": 1, "tid": 9, "id": id, "ts": 101_000, "args": {"data": {"cpuProfile": data}}}),
        ]
    };
    let frame = json!({"url": APP, "lineNumber": 3, "columnNumber": 1});
    let layout = json!({"name": "Layout", "ph": "X", "pid": 1, "tid": 2, "ts": 1000, "dur": 80_000, "args": {"beginData": {"stackTrace": [frame]}}});
    let events = [&of_profiler("0x1")[..], &of_profiler("0x2"), &[layout]].concat();
    let rows = report(
        "overview",
        json!({"traceEvents": events}).to_string(),
        &["item", "at", "figure"],
    );
    assert_eq!(rows[0][0], "Time: 100 ms");
    assert_eq!(
        rows[1],
        json!(["layout, forced by fitRows", "a.js:3", "80.0%"])
    );
}

#[test]
fn the_pause_for_a_snapshot_is_the_recording_s_and_no_part_of_the_account() {
    let work = format!("work@{APP}");
    let snapshot = [
        "takeSample@/tmp/v8scope-1/node_modules/v8scope-hook/samples.cjs",
        "writeHeapSnapshot@node:v8",
    ];
    let rows = account(profile(&[(40, &[&work]), (900, &snapshot), (9, &[&work])]));
    assert_eq!(rows[1][1], "100.0%", "{rows}");
    assert_eq!(rows[2][0], "not counted: 900 ms of the recording's own");
}

#[test]
fn counting_objects_for_the_statistics_is_no_part_of_a_collection() {
    let code = "code-creation,CPP,0,0,0xa000,64,v8::internal::ObjectStatsCollector::Collect\n";
    let collecting = |(ms, address)| format!("tick,{address},{ms}000,0,0x0,1\n");
    let addresses = ["0x1", "0xa000", "0x1", "0xa000", "0x1"];
    let ticks = (1..).zip(addresses).map(collecting);
    let rows = account(log([code.to_owned()].into_iter().chain(ticks)));
    assert_eq!(rows[0][0], "Time: 2.0 ms");
}

#[test]
fn a_built_in_that_hides_the_top_level_that_calls_it_is_no_loading() {
    let code = "code-creation,Builtin,2,0,0xa00,64,LoadIC_Megamorphic\n\
        code-creation,JS,9,1,0x200,64,Module._compile node:internal/modules/cjs/loader:9:5,0x2,~\n\
        code-creation,JS,9,1,0x3000,64, /app/a.js:1:1,0xc0,*\n";
    let tick = |ms: u64| {
        let running = if ms <= 4 { "0x3008" } else { "0xa08" };
        format!("tick,{running},{ms}000,0,0x0,0,0x208\n")
    };
    let rows = account(log([code.to_owned()].into_iter().chain((1..=20).map(tick))));
    assert_eq!(rows[1][1], "100.0%");
    assert!(rows[1][0].as_str().unwrap().contains("looked up"), "{rows}");
}

#[test]
fn a_call_of_the_runtime_is_one_row_before_and_after_it_is_inlined() {
    let code = "script-source,1,/app/b.js,load() { readFileSync() }\n\
        code-creation,Builtin,2,0,0xa00,64,StringPrototypeSplit\n\
        code-creation,JS,9,1,0x200,64,readFileSync node:fs:9:5,0x2,~\n\
        code-creation,JS,11,1,0x3000,64,load /app/b.js:1:5,0xb0,*\n\
        code-source-info,0x3000,1,4,25,C0O9C10O1I0,F0O9,S0x2\n";
    let tick = |ms: u64| {
        let callers = if ms <= 10 { "0x208,0x3008" } else { "0x3018" };
        format!("tick,0xa08,{ms}000,0,0x0,0,{callers}\n")
    };
    let rows = account(log([code.to_owned()].into_iter().chain((1..=20).map(tick))));
    assert_eq!(
        rows[1],
        json!(["load blocks on readFileSync()", "100.0%"]),
        "{rows}"
    );
}
