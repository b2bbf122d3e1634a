//! The flags and the output of `report`.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::{
    BINARY, assert_contains, deleting_log, demo_path, demo_text, folder_with, report, run,
};

#[test]
fn a_table_is_also_known_by_its_title_in_the_explorer() {
    let folder = folder_with(&[("v8.log", b"v8-version,8,4,0,0,0\n")]);
    let header = run(&folder, "report dictionary-mode --format csv").stdout;
    assert_eq!(header, "reason,class,function,script,line,column,count\n");
}

#[test]
fn a_table_without_data_is_empty_and_names_the_flags_for_that_v8() {
    let folder = folder_with(&[("v8.log", b"v8-version,8,4,0,0,0\n")]);
    let maps = run(&folder, "report maps --format json");
    assert_eq!(maps.status, 0);
    assert_eq!(maps.stdout, "[]\n");
    assert_contains(
        &maps.stderr,
        "v8.log has no map events; record with: node --trace-maps",
    );

    let calls = run(&folder, "report runtime-calls");
    assert_contains(&calls.stderr, "Node 16 and later have them compiled out");

    let node_types = run(&folder, "report node-types --format csv");
    assert_eq!(node_types.stdout, "type,count,self_bytes\n");
}

#[test]
fn flags_narrow_and_order_a_report() {
    let folder = folder_with(&[("v8.log", &deleting_log("/app/node_modules/a/a.js", 4))]);
    let types = |flags: &str| report(&folder, &format!("map-types {flags}"), &["edge_type"]);
    assert_eq!(
        types("--sort -edge_type"),
        json!([["Normalize"], ["InitialMap"]])
    );
    assert_eq!(types("--sort -edge_type --limit 1"), json!([["Normalize"]]));
    assert_eq!(types("--range 5,auto"), json!([["Normalize"]]));
    assert_eq!(types("--filter nrml"), json!([["Normalize"]]));
    assert_eq!(types("--scope app"), json!([]));
    assert_eq!(types("--scope deps").as_array().unwrap().len(), 2);
    assert_eq!(
        report(&folder, "timeline --chunks 3", &["chunk", "count"]),
        json!([[0, 1], [1, 0], [2, 1]])
    );

    let unknown_column = run(&folder, "report map-types --sort size");
    assert_eq!(unknown_column.status, 2);
    assert_contains(&unknown_column.stderr, "there are: edge_type, count");
}

#[test]
fn the_leak_has_a_holder_a_path_and_retainers() {
    let folder = folder_with(&[
        ("after", demo_text("run2-after.heapsnapshot").as_bytes()),
        ("before", demo_text("run2-before.heapsnapshot").as_bytes()),
    ]);
    let growth = "growth after --baseline before";
    let holders = report(&folder, &format!("{growth} --limit 1"), &["id", "path"]);
    let holder_id = &holders[0][0];
    assert_eq!(holders[0][1], "sessionCache");
    assert_eq!(run(&folder, &format!("report {growth}")).stderr, "");

    let edges = |arguments: String| report(&folder, &arguments, &["edge", "class"]);
    assert_eq!(
        edges(format!("path after --id {holder_id}")),
        json!([[null, "system / Context"], ["sessionCache", "Map"]])
    );
    assert_eq!(
        edges(format!("retainers after --id {holder_id} --limit 1")),
        json!([["sessionCache", "system / Context"]])
    );
}

#[test]
fn a_closed_pipe_ends_a_report_quietly() {
    for format in ["table", "json", "csv"] {
        let mut child = Command::new(BINARY)
            .args(["report", "maps", "--format", format])
            .arg(demo_path("run2-maps.log"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut pipe = child.stdout.take().unwrap();
        pipe.read_exact(&mut [0; 10]).unwrap();
        drop(pipe);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    }
}

#[test]
fn flags_count_sites_as_the_explorer_does() {
    let log = b"v8-version,13,6,0,0,0\n\
        code-creation,JS,9,1,0x100,8,f /app/a.js:1:1,0x1,~\n\
        LoadIC,0x104,1,1,5,X,X,0xa1,x,,\nLoadIC,0x104,2,1,5,1,P,0xa2,x,,\nLoadIC,0x104,3,1,5,0,1,0xa1,x,,\n";
    let folder = folder_with(&[("v8.log", log)]);
    let row = |flags| report(&folder, &format!("ics {flags}"), &["state", "events"]);
    assert_eq!(row(""), json!([["monomorphic", 3]]));
    assert_eq!(
        row("--worst-state --no-cold-code"),
        json!([["polymorphic", 2]])
    );
}

#[test]
fn flags_choose_one_collection_of_one_isolate() {
    let folder = folder_with(&[(
        "gc.txt",
        include_bytes!("../tables/inputs/object-stats.txt"),
    )]);
    let collections = |flags| report(&folder, &format!("type-groups gc.txt {flags}"), &["gc"]);
    assert_eq!(
        collections("--isolate 1 --collection 1"),
        json!([[3], [3], [3]])
    );
    assert_eq!(collections("--isolate 1")[0], json!([7]));
    assert_contains(
        &run(&folder, "report gcs gc.txt --isolate 2").stderr,
        "there is no isolate 2",
    );
}

#[test]
fn many_snapshots_give_each_the_rows_that_it_has_among_a_few() {
    let snapshot = r#"{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],
        "node_types":[["synthetic","object"]],"edge_fields":["type","name_or_index","to_node"],"edge_types":[["element"]]},
        "node_count":2,"edge_count":1},"nodes":[0,0,1,0,1,1,1,3,24,0],"edges":[0,1,5],"strings":["","Order"]}"#;
    let names: Vec<_> = (10..30).map(|n| format!("{n}.heapsnapshot")).collect();
    let mut files: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), snapshot.as_bytes()))
        .collect();
    files.push(("cut.heapsnapshot", &snapshot.as_bytes()[..200]));
    let folder = folder_with(&files);
    let csv = |files| run(&folder, &format!("report classes {files} --format csv"));
    let few = csv("10.heapsnapshot 11.heapsnapshot").stdout;
    let many = csv(".");
    assert!(few.contains("Order,1,24") && many.stdout.starts_with(&few));
    assert_eq!(many.stdout.matches("Order,1,24").count(), 20);
    assert!(many.stderr.contains("cut.heapsnapshot"));
}
