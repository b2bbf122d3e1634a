//! Each record ends at the line that the user edits, or at none.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;

use crate::{assert_contains, deleting_log, folder_with, report, run};

/// Line 2 of the script comes from line 6 of the original.
const MAP: &str = r#"{"version":3,"sources":["../src/a.ts"],"names":[],"mappings":";AAKA"}"#;

/// Logs a finding at line 2 of `out/SCRIPT`, whose text ends with `comment`. Returns the script, relative to the
/// folder, and the line that the report gives.
fn reported_position(folder: &TempDir, script: &str, comment: &str, flags: &str) -> (PathBuf, u64) {
    let root = folder.path().canonicalize().unwrap();
    let script = root.join("out").join(script);
    let script = script.display().to_string().replace('\\', "/");
    let mut log = deleting_log(&script, 2);
    writeln!(log, "script-source,1,{script},a\\nb\\n{comment}").unwrap();
    std::fs::write(root.join("v8.log"), log).unwrap();

    let rows = report(folder, &format!("findings {flags}"), &["script", "line"]);
    let reported = Path::new(rows[0][0].as_str().unwrap());
    let line = rows[0][1].as_u64().unwrap();
    (reported.strip_prefix(&root).unwrap().to_owned(), line)
}

#[test]
fn source_maps_are_found_inline_beside_the_script_or_by_flag() {
    let map = MAP.as_bytes();
    let map_in_base64 = "eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbIi4uL3NyYy9hLnRzIl0sIm5hbWVzIjpbXSwibWFwcGluZ3MiOiI7QUFLQSJ9";
    let folder = folder_with(&[
        ("out/beside.js.map", map),
        ("out/named map.json", map),
        ("out/given.map", map),
    ]);
    let inline = format!(
        "//# sourceMappingURL=data:application/json;charset=utf-8;base64\\x2C{map_in_base64}"
    );
    let named = "//# sourceMappingURL=named%20map.json";
    let remote = "//# sourceMappingURL=https://example.test/a.map";

    let position = |script, comment, flags| reported_position(&folder, script, comment, flags);
    let original = ("src/a.ts".into(), 6);
    assert_eq!(position("inline.js", inline.as_str(), ""), original);
    assert_eq!(position("beside.js", "", ""), original);
    assert_eq!(position("named.js", named, ""), original);
    assert_eq!(
        position("other.js", "", "--source-map out/given.map"),
        original
    );
    assert_eq!(
        position("remote.js", remote, ""),
        ("out/remote.js".into(), 2)
    );
}

#[test]
fn a_data_url_needs_no_base64_and_an_index_map_has_sections() {
    let folder = folder_with(&[]);
    let index =
        format!(r#"{{"version":3,"sections":[{{"offset":{{"line":0,"column":0}},"map":{MAP}}}]}}"#);
    let with_root = MAP.replace(r#"["../src/a.ts"]"#, r#"["a.ts"],"sourceRoot":"../src/""#);
    for map in [index, with_root] {
        let escaped = map.replace('"', "%22").replace(',', "%2C");
        let comment = format!("/*# sourceMappingURL=data:application/json\\x2C{escaped} */");
        assert_eq!(
            reported_position(&folder, "a.js", &comment, ""),
            ("src/a.ts".into(), 6)
        );
    }
}

#[test]
fn a_broken_map_is_a_warning_that_names_it() {
    let folder = folder_with(&[("out/a.js.map", b"{\"version\":3,\"mapp")]);
    assert_eq!(
        reported_position(&folder, "a.js", "", ""),
        ("out/a.js".into(), 2)
    );
    assert_contains(
        &run(&folder, "report findings").stderr,
        "a.js.map is broken",
    );
}

#[test]
fn the_map_of_a_later_build_is_not_used() {
    let folder = folder_with(&[
        ("out/a.js", b"rebuilt\na\nb\n"),
        ("out/a.js.map", MAP.as_bytes()),
    ]);
    assert_eq!(
        reported_position(&folder, "a.js", "", ""),
        ("out/a.js".into(), 2)
    );
    assert_contains(
        &run(&folder, "report findings").stderr,
        "a.js differs from that file",
    );
}

#[test]
fn an_ignored_original_is_a_dependency_and_a_function_gets_its_own_name_back() {
    let map = r#"{"version":3,"sources":["lib.js"],"ignoreList":[0],"names":["release"],"mappings":"SAAAA;AAKA"}"#;
    let folder = folder_with(&[("a.js.map", map.as_bytes())]);
    let script = folder.path().join("a.js").display().to_string();
    let log = String::from_utf8(deleting_log(&script, 2))
        .unwrap()
        .replace(".js:1:1", ".js:1:14");
    std::fs::write(folder.path().join("v8.log"), log).unwrap();
    assert_eq!(
        report(&folder, "findings", &["function", "line"]),
        json!([["release", 6]])
    );
    assert_eq!(
        report(&folder, "findings --scope app", &["line"]),
        json!([])
    );
}

#[test]
fn a_module_that_webpack_evaluates_gets_the_lines_of_its_file() {
    let folder = folder_with(&[(
        "src/a.js",
        b"function drop(lease) {\n  delete lease.id;\n}\n",
    )]);
    let root = folder.path().display();
    let log = String::from_utf8(deleting_log("", 3)).unwrap().replace(
        "code-creation,JS,9,1,0x100,8,drop :1:1,0x1,~\n",
        &format!(
            "script-source,1,{root}/dist/main.js,eval()\n\
             code-creation,JS,9,1,0x100,8,drop :2:14,0x1,~\n\
             script-source,2,<unknown>,/* harmony */\\nfunction drop(lease) {{\\n  delete lease.id;\\n}}\\n//# sourceURL=webpack://shop/./src/a.js?\n\
             code-source-info,0x100,2,27,50,,,\n"
        ),
    );
    std::fs::write(folder.path().join("v8.log"), log).unwrap();
    assert_eq!(
        report(&folder, "findings", &["script", "line"]),
        json!([[format!("{root}/src/a.js"), 2]])
    );
}

#[test]
fn scripts_of_one_name_are_apart_unless_their_texts_agree() {
    let mut log = "v8-version,13,6,0,0,0\n".to_owned();
    for (id, name, text) in [
        (1, "page", "a.x"),
        (2, "page", "b.x"),
        (3, "page", "a.x"),
        (4, "", "c.x"),
        (5, "", "d.x"),
    ] {
        log += &format!(
            "code-creation,Script,9,1,0x{id}00,8, {name}:1:1,0x{id},~\n\
             script-source,{id},{name},{text}\n\
             code-source-info,0x{id}00,{id},0,3,,,\n\
             LoadIC,0x{id}00,5,1,3,0,1,0x1,x,,\n"
        );
    }
    let folder = folder_with(&[("v8.log", log.as_bytes())]);
    assert_eq!(
        report(&folder, "ics --sort events", &["script", "events"]),
        json!([["page", 2], ["page", 1], [null, 1], [null, 1]])
    );
}

#[test]
fn a_record_in_inlined_code_is_placed_in_the_callee_s_script() {
    let compiled = "code-creation,JS,9,1,0x800,8,strip /strip.js:1:1,0x8,~\n\
                    script-source,1,/strip.js,(lease) => {\\n  delete lease.id;\\n}\n\
                    code-source-info,0x800,1,0,32,,,\n\
                    code-creation,JS,9,1,0xf0,32,drop /main.js:1:1,0x1,*\n\
                    script-source,2,/main.js,() =>\\n\\n\\n\\n\\n\\n\\nstrip(lease)\n\
                    code-source-info,0xf0,2,0,24,C0O0C8O15I0,F0O12,S0x8\n";
    let log = String::from_utf8(deleting_log("/main.js", 8)).unwrap();
    let log = log.replace(
        "code-creation,JS,9,1,0x100,8,drop /main.js:1:1,0x1,~\n",
        compiled,
    );
    let folder = folder_with(&[("v8.log", log.as_bytes())]);
    assert_eq!(
        report(&folder, "findings", &["script", "line", "function"]),
        json!([["/strip.js", 2, "strip"]])
    );
}

#[test]
fn two_functions_on_one_line_have_a_finding_each() {
    let mut log = deleting_log("/min.js", 1);
    log.extend(b"code-creation,JS,9,1,0x200,8,other /min.js:1:40,0x2,~\n");
    log.extend(
        "map,NormalizeCached,9000,0x10,0x20,0x200,1,45,DeletingProperty,\n"
            .repeat(10)
            .bytes(),
    );
    let folder = folder_with(&[("v8.log", &log)]);
    assert_eq!(
        report(&folder, "findings --sort function", &["function"]),
        json!([["drop"], ["other"]])
    );
}

/// A folder with the script, and a profile in which `hot` starts at this line and column and has its ticks at `line`.
fn profiled(name: &str, text: &str, start: [u32; 2], line: u32) -> TempDir {
    let folder = folder_with(&[(name, text.as_bytes())]);
    let url = url::Url::from_file_path(folder.path().join(name)).unwrap();
    let frame = json!({"functionName": "hot", "scriptId": "1", "url": url.as_str(), "lineNumber": start[0] - 1, "columnNumber": start[1] - 1});
    let nodes = json!([
        {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
        {"id": 2, "callFrame": frame, "hitCount": 1, "positionTicks": [{"line": line, "ticks": 1}]}
    ]);
    let profile =
        json!({"nodes": nodes, "startTime": 0, "endTime": 9, "samples": [2], "timeDeltas": [5]});
    std::fs::write(folder.path().join("a.cpuprofile"), profile.to_string()).unwrap();
    folder
}

#[test]
fn a_script_that_was_edited_since_its_profile_shows_no_ticks() {
    let shares = |text| {
        report(
            &profiled("a.js", text, [1, 13], 2),
            "source a.cpuprofile",
            &["tick_share"],
        )
    };
    assert_eq!(
        shares("function hot() {\n  work(); }"),
        json!([[null], [1]])
    );
    assert_eq!(
        shares("// licence\nfunction hot() { work(); }"),
        json!([[null], [null]])
    );
}

#[test]
fn lines_that_deno_counts_in_compiled_text_go_to_their_function() {
    let text = "type Total =\n  number;\nfunction hot(): Total {\n  return work();\n}";
    let lines = |start, line| {
        report(
            &profiled("a.ts", text, start, line),
            "hot-lines a.cpuprofile",
            &["line"],
        )
    };
    assert_eq!(lines([3, 10], 2), json!([[3]]));
    assert_eq!(lines([3, 13], 4), json!([[4]]));
}
