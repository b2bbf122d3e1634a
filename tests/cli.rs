//! The command line, run on the demo's recordings and on small logs.

use std::io::{Read, Write};
use std::path::Path;
use std::process::Stdio;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_v8scope");

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn run(folder: &TempDir, arguments: &str) -> Outcome {
    let output = Command::new(BINARY)
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// The named columns of a report, as an array of arrays.
fn report(folder: &TempDir, arguments: &str, keys: &[&str]) -> Value {
    let outcome = run(folder, &format!("report {arguments} --format json"));
    let rows: Vec<Value> = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    rows.iter()
        .map(|row| keys.iter().map(|&key| row[key].clone()).collect::<Value>())
        .collect()
}

fn demo(name: &str) -> String {
    let mut text = String::new();
    niffler::from_path(
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("assets/demo/{name}.zst")),
    )
    .unwrap()
    .0
    .read_to_string(&mut text)
    .unwrap();
    text
}

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// Ten deletes at one line of `script`, which is a finding.
fn deleting_log(script: &str, line: u32) -> Vec<u8> {
    let head = format!(
        "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,drop {script}:1:1,0x1,~\nmap-create,1000,0x10\nmap,InitialMap,1000,0x0,0x10,0x100,1,5,,Lease\nmap-create,9000,0x20\n"
    );
    let delete = |kind| format!("map,{kind},9000,0x10,0x20,0x100,{line},3,DeletingProperty,\n");
    (head + &delete("Normalize") + &delete("NormalizeCached").repeat(9)).into_bytes()
}

const CLEAN_LOG: &[u8] = b"v8-version,13,6,0,0,0\nmap-create,1,0x10\n";

fn compressed(bytes: &[u8], format: niffler::Format) -> Vec<u8> {
    let mut packed = Vec::new();
    niffler::get_writer(Box::new(&mut packed), format, niffler::Level::One)
        .unwrap()
        .write_all(bytes)
        .unwrap();
    packed
}

#[test]
fn a_file_gives_the_same_rows_however_it_was_saved() {
    let trace =
        r#"{"traceEvents":[{"ph":"E","args":{"runtime-call-stats":{"Parse":[2,30]}}}]}"#.to_owned();
    let files = [
        ("findings", demo("shop-maps.log")),
        ("peaks", demo("shop-gc.txt")),
        ("runtime-calls", demo("shop-calls.txt")),
        ("classes", demo("shop-before.heapsnapshot")),
        ("runtime-calls", trace),
    ];
    for (table, text) in files {
        let crlf = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<_> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let (gzip, zstd) = (
            compressed(text.as_bytes(), niffler::Format::Gzip),
            compressed(&utf16, niffler::Format::Zstd),
        );
        let folder = folder_with(&[
            ("clean", text.as_bytes()),
            ("crlf", crlf.as_bytes()),
            ("utf16", &utf16),
            ("gzip", &gzip),
            ("zstd", &zstd),
        ]);
        let clean = run(&folder, &format!("report {table} clean")).stdout;
        assert!(clean.lines().count() > 1);
        for variant in ["crlf", "utf16", "gzip", "zstd"] {
            assert_eq!(
                run(&folder, &format!("report {table} {variant}")).stdout,
                clean,
                "{table} {variant}"
            );
        }
        Command::new(BINARY)
            .args(["report", table, "-"])
            .write_stdin(gzip)
            .assert()
            .success()
            .stdout(clean);
    }
}

#[test]
fn a_bad_file_gives_one_line_with_its_name_and_the_cause() {
    let folder = folder_with(&[
        ("empty", b""),
        ("notes", b"map,of,the,world\nhello\n"),
        ("cut", b"{\"snapshot\":{\"meta\":"),
        ("dir/notes", b"hello there\n"),
    ]);
    for (file, cause) in [
        ("missing", "os error 2"),
        ("empty", "is empty"),
        ("notes", "not a V8 log"),
        ("cut", "cut short"),
        ("dir", "no file that V8 wrote"),
    ] {
        let Outcome {
            status,
            stdout,
            stderr,
        } = run(&folder, &format!("report summary {file}"));
        assert_eq!(
            (status, stdout.as_str(), stderr.lines().count()),
            (2, "", 1),
            "{stderr}"
        );
        assert!(
            stderr.starts_with(&format!("v8scope: {file}: ")) && stderr.contains(cause),
            "{stderr}"
        );
    }
}

#[test]
fn cut_compression_keeps_what_came_before_and_warns() {
    let gzip = compressed(demo("shop-maps.log").as_bytes(), niffler::Format::Gzip);
    let outcome = run(
        &folder_with(&[("cut.gz", &gzip[..gzip.len() / 2])]),
        "report map-types cut.gz",
    );
    assert!(
        outcome.status == 0
            && outcome.stdout.contains("Transition")
            && outcome.stderr.contains("compressed data is cut short")
    );
}

#[test]
fn a_table_without_data_is_empty_and_names_the_flags_for_that_v8() {
    let folder = folder_with(&[("v8.log", b"v8-version,8,4,0,0,0\n")]);
    let maps = run(&folder, "report maps --format json");
    assert_eq!((maps.status, maps.stdout.as_str()), (0, "[]\n"));
    assert!(
        maps.stderr
            .contains("v8.log has no map events; record with: node --trace-maps")
    );
    assert!(
        run(&folder, "report runtime-calls")
            .stderr
            .contains("Node 16 and later have them compiled out")
    );
    assert_eq!(
        run(&folder, "report node-types --format csv").stdout,
        "type,count,self_bytes\n"
    );
}

#[test]
fn flags_narrow_and_order_a_report() {
    let folder = folder_with(&[("v8.log", &deleting_log("/app/node_modules/a/a.js", 4))]);
    let types = |flags: &str| report(&folder, &format!("map-types {flags}"), &["edge_type"]);
    assert_eq!(
        types("--sort -edge_type"),
        json!([["Normalize"], ["InitialMap"]])
    );
    assert_eq!(
        [
            types("--range 5,auto"),
            types("--filter nrml"),
            types("--sort -edge_type --limit 1")
        ],
        [(); 3].map(|()| json!([["Normalize"]]))
    );
    assert_eq!(
        (
            types("--scope app"),
            types("--scope deps").as_array().unwrap().len()
        ),
        (json!([]), 2)
    );
    assert_eq!(
        report(&folder, "timeline --chunks 3", &["chunk", "count"]),
        json!([[0, 1], [1, 0], [2, 1]])
    );
    let unknown = run(&folder, "report map-types --sort size");
    assert!(unknown.status == 2 && unknown.stderr.contains("there are: edge_type, count"));
}

#[test]
fn the_gate_trips_on_new_findings_and_survives_moved_lines() {
    let folder = folder_with(&[
        ("old", &deleting_log("/a.js", 4)),
        ("moved", &deleting_log("/a.js", 40)),
        ("clean", CLEAN_LOG),
        ("no-maps", b"v8-version,13,6,0,0,0\n"),
    ]);
    let status = |arguments: &str| run(&folder, &format!("report findings {arguments}")).status;
    let gates = [
        "moved --baseline old --fail-on new",
        "moved --baseline old --fail-on any",
        "moved --baseline clean --fail-on new",
        "clean --baseline old --fail-on any",
        "no-maps --fail-on any",
        "old --fail-on new",
    ];
    assert_eq!(gates.map(status), [0, 1, 1, 0, 2, 2]);
    assert_eq!(
        report(
            &folder,
            "findings clean --baseline old",
            &["kind", "line", "change"]
        ),
        json!([["dictionary-mode", 4, "gone"]])
    );
    assert_eq!(
        report(
            &folder,
            "normalizations moved --baseline old",
            &["line", "count_delta", "change"]
        ),
        json!([[40, 0, "same"]])
    );
}

#[test]
fn a_folder_puts_the_main_isolate_first_and_its_findings_cover_all() {
    let worker = [
        deleting_log("/worker.js", 7),
        b"script-source,1,node:internal/main/worker_thread,\n".to_vec(),
    ]
    .concat();
    let folder = folder_with(&[
        ("run/isolate-a.log", &worker),
        ("run/isolate-b.log", &deleting_log("/main.js", 4)),
        ("run/notes.txt", b"not V8's\n"),
    ]);
    assert_eq!(
        report(&folder, "findings run", &["script"]),
        json!([["/main.js"], ["/worker.js"]])
    );
    assert_eq!(
        report(&folder, "normalizations run", &["file"]),
        json!([["isolate-b.log"], ["isolate-a.log"]])
    );
}

#[test]
fn source_maps_are_found_inline_beside_the_script_or_by_flag() {
    // Line 2 of the script comes from line 6 of the original.
    let map = br#"{"version":3,"sources":["../src/a.ts"],"names":[],"mappings":";AAKA"}"#;
    let inline = "eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbIi4uL3NyYy9hLnRzIl0sIm5hbWVzIjpbXSwibWFwcGluZ3MiOiI7QUFLQSJ9";
    let folder = folder_with(&[
        ("out/beside.js.map", map),
        ("out/named map.json", map),
        ("out/given.map", map),
    ]);
    let root = folder.path().canonicalize().unwrap();
    let position = |script: &str, comment: &str, flags: &str| {
        let path = root
            .join("out")
            .join(script)
            .display()
            .to_string()
            .replace('\\', "/");
        let source = format!("script-source,1,{path},a\\nb\\n{comment}\n");
        std::fs::write(
            root.join("v8.log"),
            [deleting_log(&path, 2), source.into_bytes()].concat(),
        )
        .unwrap();
        let row = &report(&folder, &format!("findings {flags}"), &["script", "line"])[0];
        (
            Path::new(row[0].as_str().unwrap())
                .strip_prefix(&root)
                .unwrap()
                .to_owned(),
            row[1].clone(),
        )
    };
    let original = ("src/a.ts".into(), json!(6));
    assert_eq!(
        position(
            "inline.js",
            &format!(
                "//# sourceMappingURL=data:application/json;charset=utf-8;base64\\x2C{inline}"
            ),
            ""
        ),
        original
    );
    assert_eq!(position("beside.js", "", ""), original);
    assert_eq!(
        position("named.js", "//# sourceMappingURL=named%20map.json", ""),
        original
    );
    assert_eq!(
        position("other.js", "", "--source-map out/given.map"),
        original
    );
    assert_eq!(
        position(
            "remote.js",
            "//# sourceMappingURL=https://example.test/a.map",
            ""
        ),
        ("out/remote.js".into(), json!(2))
    );
}

#[test]
fn a_profile_from_a_separate_run_gives_findings_their_share_of_ticks() {
    let profile = "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x500,8,drop /a.js:1:1,0x1,*\ntick,0x500,1,0,0x0,0\n"
        .to_owned()
        + &"tick,0x9,2,0,0x0,1\n".repeat(3);
    let folder = folder_with(&[
        ("maps", &deleting_log("/a.js", 4)),
        ("profile", profile.as_bytes()),
    ]);
    assert_eq!(
        [
            report(&folder, "findings maps profile", &["tick_share"]),
            report(&folder, "findings maps", &["tick_share"])
        ],
        [json!([[0.25]]), json!([[null]])]
    );
}

#[test]
fn the_leak_has_a_holder_a_path_and_retainers() {
    let folder = folder_with(&[
        ("after", demo("shop-after.heapsnapshot").as_bytes()),
        ("before", demo("shop-before.heapsnapshot").as_bytes()),
    ]);
    let top = &report(
        &folder,
        "growth after --baseline before --limit 1",
        &["id", "path"],
    )[0];
    assert_eq!(top[1], "global.sessionCache");
    assert_eq!(
        report(
            &folder,
            &format!("path after --id {}", top[0]),
            &["edge", "class"]
        ),
        json!([[null, "global"], ["sessionCache", "Map"]])
    );
    assert_eq!(
        report(
            &folder,
            &format!("retainers after --id {} --limit 1", top[0]),
            &["edge", "class"]
        ),
        json!([["sessionCache", "global"]])
    );
    assert_eq!(
        run(&folder, "report growth after --baseline before").stderr,
        ""
    );
}

#[test]
fn without_a_terminal_the_overview_is_printed() {
    let outcome = run(&folder_with(&[]), "demo");
    assert!(
        outcome.status == 0
            && outcome.stdout.contains("gain `flaggedOn` late")
            && outcome.stdout.contains("global.sessionCache")
    );
}

#[test]
fn a_closed_pipe_ends_a_report_quietly() {
    let log = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo/shop-maps.log.zst");
    for format in ["table", "json", "csv"] {
        let mut command = std::process::Command::new(BINARY);
        let mut child = command
            .args(["report", "maps", "--format", format])
            .arg(&log)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdout
            .take()
            .unwrap()
            .read_exact(&mut [0; 10])
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn help_completions_and_the_man_page_come_from_the_definition() {
    let folder = folder_with(&[]);
    for (arguments, expected) in [
        ("--help", "v8scope record -- node app.js"),
        ("report", "instance-types"),
        ("completions bash", "--fail-on"),
        ("man", r"fail\-on"),
    ] {
        assert!(
            run(&folder, arguments).stdout.contains(expected),
            "{arguments}"
        );
    }
}

#[test]
fn record_refuses_a_command_that_is_no_runtime() {
    let folder = folder_with(&[]);
    let outcome = run(&folder, "record -- npm test");
    assert!(outcome.status == 2 && outcome.stderr.contains("v8scope record -- node"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn record_passes_on_arguments_input_and_status_and_overwrites_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let stand_in = "#!/bin/sh\n[ \"$1\" = -p ] && exec echo 12.4.254\n\
                    for word; do case $word in --logfile=*) cp log \"${word#*=}\";; esac; done\necho \"last: $word\"; cat; exit 7\n";
    let folder = folder_with(&[
        ("node", stand_in.as_bytes()),
        ("log", &deleting_log("/a.js", 4)),
    ]);
    std::fs::set_permissions(folder.path().join("node"), PermissionsExt::from_mode(0o755)).unwrap();
    for recording in ["v8scope-1", "v8scope-2"] {
        let output = Command::new(BINARY)
            .current_dir(&folder)
            .args(["record", "--", "./node", "$(id); a b"])
            .write_stdin("typed\n")
            .output()
            .unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            stdout.starts_with("last: $(id); a b\ntyped\n") && stdout.contains("Lease"),
            "{stdout}"
        );
        assert_eq!(
            (
                output.status.code(),
                folder.path().join(recording).join("v8.log").exists()
            ),
            (Some(7), true)
        );
    }
    assert!(
        run(&folder, "record --output v8scope-1 -- ./node")
            .stderr
            .contains("is not empty")
    );
}
