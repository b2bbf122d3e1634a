//! The user's calls into libraries.

use serde_json::{Value, json};

use crate::findings::Findings;
use crate::source::Scope;
use crate::testing::{columns_in_scope, load, report, report_against};

const INTERPRETED: u64 = 0x1000;
const SPARKPLUG: u64 = 0x2000;
const IN_COMPILE: u64 = 0x3008;
const IN_EQUAL: u64 = 0x4008;
const ASSIGN: u64 = 0x9000;
/// In the bytecode of `check`.
const FIRST_CALL: u64 = INTERPRETED + 4;
const SECOND_CALL: u64 = INTERPRETED + 9;
const JAVASCRIPT: u8 = 0;
const COMPILER: u8 = 3;

/// Lines 2 and 3 of `check` are calls at their 7th column. Package `ajv` uses package `same`.
fn log([first, second]: [&str; 2], callee: &str, records: &[String]) -> String {
    let head = format!(
        "v8-version,13,6,0,0,0\nprofiler,\"begin\",1000\n\
         code-creation,Builtin,2,0,{ASSIGN:#x},64,ObjectAssign\n\
         script-source,1,/app.js,a=(b)=> {{\\n  lib.{first:13}\\n  lib.{second:13}\\n}}\n\
         code-creation,JS,9,1,{INTERPRETED:#x},64,check /app.js:1:1,0xa0,~\n\
         code-source-info,{INTERPRETED:#x},1,0,51,C0O0C4O16C8O36,,\n\
         code-creation,JS,11,1,{SPARKPLUG:#x},64,check /app.js:1:1,0xa0,^\n\
         code-creation,JS,9,1,0x3000,64,{callee} /node_modules/ajv/core.js:4:1,0xb0,~\n\
         code-creation,JS,9,1,0x4000,64,equal /node_modules/same/same.js:2:1,0xc0,~\n"
    );
    head + &records.concat()
}

fn ticks(count: usize, state: u8, frames: &[u64]) -> String {
    let callers: String = frames[1..].iter().map(|at| format!(",{at:#x}")).collect();
    format!("tick,{:#x},5,0,0x0,{state}{callers}\n", frames[0]).repeat(count)
}

fn rows_with(word: &str, file: &str) -> Value {
    let rows = report("overview", file, &["item", "at", "figure"]);
    let rows = rows.as_array().unwrap().iter();
    rows.filter(|row| row[0].as_str().unwrap().contains(word))
        .cloned()
        .collect()
}

#[test]
fn a_call_pays_for_all_that_its_package_runs_and_compiles() {
    let records = [
        ticks(3, JAVASCRIPT, &[IN_EQUAL, IN_EQUAL, IN_COMPILE, FIRST_CALL]),
        ticks(3, JAVASCRIPT, &[ASSIGN, IN_COMPILE, FIRST_CALL]),
        ticks(2, COMPILER, &[0x1, IN_COMPILE, FIRST_CALL]),
        ticks(2, JAVASCRIPT, &[FIRST_CALL]),
    ];
    let log = log(["compile(a)", "other(b)"], "compile", &records);
    assert_eq!(
        rows_with("called", &log),
        json!([
            ["ajv, called by check", "app.js:2", "80.0%"],
            ["same, called by ajv", "same.js:2", "(30.0%)"]
        ])
    );
    assert_eq!(
        rows_with("compiling code", &log),
        json!([["compiling code for compile", "ajv/core.js:4", "(20.0%)"]])
    );
    let sections = report("overview", &log, &["item"]);
    assert_eq!(sections[0], json!(["Time: 10 ms"]));

    let loaded = load(&log);
    let findings = Findings::new(&loaded);
    let account = findings
        .cost_account(&loaded.capture.files[0], Scope::Deps)
        .unwrap();
    let explanation = &account.costs[0].finding.words().explanation;
    assert!(
        explanation.contains("your call at app.js:2"),
        "{explanation}"
    );
}

#[test]
fn a_call_from_sparkplug_code_is_on_the_only_line_that_names_its_callee() {
    let unplaced = || ticks(3, JAVASCRIPT, &[IN_COMPILE, SPARKPLUG + 9]);
    let named_once = log(["other(a)", "compile(b)"], "compile", &[unplaced()]);
    assert_eq!(
        rows_with("called", &named_once),
        json!([["ajv, called by check", "app.js:3", "100.0%"]])
    );
    assert_eq!(
        columns_in_scope(
            "hot-lines",
            load(named_once),
            Scope::App,
            &["line", "self_ticks"]
        ),
        json!([[3, 3]])
    );

    for calls in [["compile(a)", "compile(b)"], ["compileAll(a)", "other(b)"]] {
        assert_eq!(
            rows_with("called", &log(calls, "compile", &[unplaced()])),
            json!([["ajv, called somewhere in check", "app.js:1", "100.0%"]])
        );
    }
}

#[test]
fn an_interpreted_tick_tells_what_a_minified_callee_is_called() {
    let records = [
        ticks(1, JAVASCRIPT, &[IN_COMPILE, FIRST_CALL]),
        ticks(3, JAVASCRIPT, &[IN_COMPILE, SPARKPLUG + 9]),
    ];
    assert_eq!(
        rows_with("called", &log(["compile(a)", "d(b)"], "d", &records)),
        json!([["ajv, called by check", "app.js:2", "100.0%"]])
    );
}

#[test]
fn of_several_lines_that_name_the_callee_the_interpreter_s_ticks_choose_one_if_they_are_clear() {
    let row = |first, second, state| {
        let pc = if state == COMPILER { 0x1 } else { IN_EQUAL };
        let records = [
            ticks(first, JAVASCRIPT, &[IN_COMPILE, FIRST_CALL]),
            ticks(second, state, &[pc, IN_COMPILE, SECOND_CALL]),
            ticks(900, JAVASCRIPT, &[IN_COMPILE, SPARKPLUG + 9]),
        ];
        let log = log(["compile(a)", "compile(b)"], "compile", &records);
        rows_with("called", &log)[0][1].clone()
    };
    assert_eq!(row(1, 12, JAVASCRIPT), "app.js:3");
    assert_eq!(row(12, 1, JAVASCRIPT), "app.js:2");
    assert_eq!(row(5, 12, JAVASCRIPT), "app.js:1");
    assert_eq!(row(0, 9, JAVASCRIPT), "app.js:1");
    assert_eq!(row(1, 12, COMPILER), "app.js:1");
}

#[test]
fn a_call_names_the_line_that_leads_to_its_function() {
    let main = "script-source,2,/main.js,a=(b)=>{\\n  check(a)\\n}\n\
        code-creation,JS,9,1,0x5000,64,main /main.js:1:1,0xd0,~\n\
        code-source-info,0x5000,2,0,21,C0O0C4O11,,\n\
        code-creation,JS,11,1,0x6000,64,main /main.js:1:1,0xd0,^\n";
    for in_main in [0x5004, 0x6009] {
        let frames = [IN_EQUAL, IN_COMPILE, FIRST_CALL, in_main];
        let records = [main.to_owned(), ticks(3, JAVASCRIPT, &frames)];
        let loaded = load(log(["compile(a)", "other(b)"], "compile", &records));
        let findings = Findings::new(&loaded);
        let account = findings
            .cost_account(&loaded.capture.files[0], Scope::Deps)
            .unwrap();
        let finding = &account.library_calls[0].finding;
        assert_eq!(finding.location().short(), "app.js:2");
        assert_eq!(finding.outer_call().unwrap().short(), "main.js:2");
    }
}

#[test]
fn the_change_since_the_baseline_starts_at_the_user_s_call() {
    let [new, old] = [1, 10].map(|count| {
        let records = [
            ticks(count, JAVASCRIPT, &[IN_EQUAL, IN_COMPILE, FIRST_CALL]),
            ticks(count, JAVASCRIPT, &[IN_COMPILE, FIRST_CALL]),
        ];
        log(["compile(a)", "other(b)"], "compile", &records)
    });
    let rows = report_against("overview", new, old, &["item", "at", "figure"]);
    assert_eq!(rows[0][0], "Since the baseline: 20 ms → 2.0 ms");
    assert_eq!(
        rows[1],
        json!(["ajv, called by check", "app.js:2", "-18 ms"])
    );
}

#[test]
fn a_package_that_is_only_a_front_gives_way_to_the_one_that_the_user_imports() {
    let title = |imports| {
        let records = [ticks(3, JAVASCRIPT, &[IN_EQUAL, IN_COMPILE, FIRST_CALL])];
        let log = log(["compile(a)", "other(b)"], "compile", &records);
        let log = log.replace("\\n}\n", &format!("\\n}};{imports}\n"));
        rows_with("called", &log)[0][0].clone()
    };
    assert_eq!(title("require('same')"), "same, called by check");
    assert_eq!(
        title("require('same');require('ajv')"),
        "ajv, called by check"
    );
    assert_eq!(title(""), "ajv, called by check");
}

#[test]
fn an_error_that_is_never_made_does_not_name_a_cost() {
    let kind_of = |code: &str, name: &str| {
        let records = [
            format!(
                "code-creation,Builtin,2,0,0xa000,64,GetProperty\ncode-creation,Builtin,2,0,0xa100,64,{name}\n"
            ),
            ticks(6, JAVASCRIPT, &[0xa000, FIRST_CALL]),
            ticks(4, JAVASCRIPT, &[0xa100, FIRST_CALL]),
        ];
        let log = log(["call()", "other(b)"], "compile", &records).replace("lib.call()", code);
        report("costs", log, &["kind"])[0][0].clone()
    };
    assert_eq!(kind_of("lib.a|new Error()", "InstanceOf"), "instanceof");
    assert_eq!(kind_of("lib.a|new Error()", "MathPow"), "other");
    assert_eq!(kind_of("a|| new Error()", "MathPow"), "stack-trace");
}

#[test]
fn a_small_cost_comes_after_a_larger_call_into_a_library() {
    let records = [
        ticks(2, JAVASCRIPT, &[ASSIGN, SECOND_CALL]),
        ticks(8, JAVASCRIPT, &[IN_EQUAL, IN_COMPILE, FIRST_CALL]),
    ];
    let loaded = load(log(["compile(a)", "other(b)"], "compile", &records));
    let all = Findings::new(&loaded).all_in(&loaded.capture.files[0]);
    let shares: Vec<_> = all.unwrap().iter().map(|cost| cost.cost_share).collect();
    assert_eq!(shares, [Some(0.8), Some(0.2)]);
}

#[test]
fn a_library_s_javascript_is_not_also_shown_as_the_caller_s_own() {
    let records = [
        ticks(8, JAVASCRIPT, &[IN_COMPILE, FIRST_CALL]),
        ticks(2, JAVASCRIPT, &[FIRST_CALL]),
    ];
    let log = log(["compile(a)", "other(b)"], "compile", &records);
    let rows = columns_in_scope("overview", load(log), Scope::App, &["item", "figure"]);
    assert_eq!(rows[1], json!(["ajv, called by check", "80.0%"]));
    assert_eq!(rows[2], json!(["plain JavaScript in check", "20.0%"]));
}

#[test]
fn a_call_into_a_bundled_package_pays_however_deep_that_goes() {
    let map = r#"{"version":3,"sources":["app.js","node_modules/ajv/core.js"],"names":[],"mappings":"AAAA;ACAA;AACA"}"#;
    let log = format!(
        "v8-version,13,6,0,0,0\nprofiler,\"begin\",1000\n\
         script-source,1,/bundle.js,a=(b)=> {{}}\\ncompile() {{}}\\nequal() {{}}\\n//# sourceMappingURL=data:application/json\\x2C{}\n\
         code-creation,JS,9,1,{INTERPRETED:#x},64,check /bundle.js:1:1,0xa0,~\n\
         code-creation,JS,9,1,0x3000,64,compile /bundle.js:2:1,0xb0,~\n\
         code-creation,JS,9,1,0x4000,64,equal /bundle.js:3:1,0xc0,~\n{}",
        map.replace(',', "\\x2C"),
        ticks(3, JAVASCRIPT, &[IN_EQUAL, IN_EQUAL, IN_COMPILE, FIRST_CALL])
    );
    assert_eq!(
        rows_with("called", &log),
        json!([["ajv, called somewhere in check", "app.js:1", "100.0%"]])
    );
    assert_eq!(
        columns_in_scope(
            "hot-lines",
            load(log),
            Scope::App,
            &["function", "self_ticks"]
        ),
        json!([["check", 3]])
    );
}

#[test]
fn a_cpu_profile_names_the_function_that_calls_or_loads_a_package() {
    let node = |id: u32, name: &str, url: &str, line: i32, children: &[u32]| {
        let frame = json!({"functionName": name, "url": url, "scriptId": url.len().to_string(), "lineNumber": line, "columnNumber": 0});
        json!({"id": id, "callFrame": frame, "children": children})
    };
    let profile = json!({
        "nodes": [
            node(1, "(root)", "", -1, &[2]),
            node(2, "check", "/app.js", 9, &[3, 4]),
            node(3, "compile", "/node_modules/ajv/core.js", 3, &[]),
            node(4, "", "/node_modules/marked/index.js", 0, &[]),
        ],
        "startTime": 0, "endTime": 4000, "samples": [3, 3, 3, 4, 4], "timeDeltas": [0, 1000, 1000, 1000, 1000],
    });
    assert_eq!(
        rows_with("in check", &profile.to_string()),
        json!([
            ["ajv, called somewhere in check", "app.js:10", "75.0%"],
            ["marked, loaded somewhere in check", "app.js:10", "25.0%"]
        ])
    );
}
