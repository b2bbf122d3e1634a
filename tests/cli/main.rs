//! The command line, run on the demo's recordings and on small logs.

mod attach;
mod commands;
mod files;
mod findings;
mod folded;
mod lines;
#[cfg(unix)]
mod record;
mod recordings;
mod reports;
mod saved;

use std::io::Read;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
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
    Outcome {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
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

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

fn demo_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("assets/demo/{name}.zst"))
}

fn demo_text(name: &str) -> String {
    let (mut reader, _format) = niffler::from_path(demo_path(name)).unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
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
        "v8-version,13,6,0,0,0\n\
         code-creation,JS,9,1,0x100,8,drop {script}:1:1,0x1,~\n\
         map-create,1000,0x10\n\
         map,InitialMap,1000,0x0,0x10,0x100,1,5,,Lease\n\
         map-create,9000,0x20\n"
    );
    let delete = |kind| format!("map,{kind},9000,0x10,0x20,0x100,{line},3,DeletingProperty,\n");
    (head + &delete("Normalize") + &delete("NormalizeCached").repeat(9)).into_bytes()
}
