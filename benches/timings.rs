//! Timing reports and the explorer's keys, and printing the results.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::inputs;
use crate::support::{BINARY, Pty};

/// Each report runs this often, and the median time is printed.
const RUNS: usize = 5;
const MADE_UP_SIZES: [usize; 2] = [100_000, 1_000_000];
const MADE_UP_COLLECTIONS: usize = 5000;
const MEMORY_POLL: Duration = Duration::from_millis(2);
const KEYS_TIMED: usize = 200;
/// The answer to a key is over after this long without output.
const QUIET: Duration = Duration::from_millis(30);
/// Background work is over after this long without output.
const SETTLED: Duration = Duration::from_secs(2);

struct MadeUpInput {
    file: &'static str,
    table: &'static str,
    make: fn(usize) -> String,
}

const MADE_UP_INPUTS: [MadeUpInput; 3] = [
    MadeUpInput {
        file: "wide.log",
        table: "findings",
        make: inputs::wide_log,
    },
    MadeUpInput {
        file: "wide.heap",
        table: "classes",
        make: inputs::wide_heap,
    },
    MadeUpInput {
        file: "deep.heap",
        table: "classes",
        make: inputs::deep_heap,
    },
];

/// A table, and the file from `benches/record` to print it for.
const RECORDED_INPUTS: [(&str, &str); 5] = [
    ("map-types", "many-maps.log"),
    ("findings", "details-small.log"),
    ("findings", "details-large.log"),
    ("peaks", "gc-stats.txt"),
    ("classes", "run2-after.heapsnapshot"),
];

/// A screen of the explorer on which keys are timed.
struct Scene {
    arguments: &'static str,
    /// They open the rows that the cursor will move over.
    opening_keys: &'static str,
    text_when_open: &'static str,
    /// They are pressed in turn, over and over.
    timed_keys: &'static str,
}

const SCENES: [Scene; 7] = [
    Scene {
        arguments: "wide.log --view maps",
        opening_keys: "l",
        text_when_open: "+p1",
        timed_keys: "j",
    },
    Scene {
        arguments: "wide.heap --view classes",
        opening_keys: "/Item\r\x1b[Dl",
        text_when_open: "@",
        timed_keys: "j",
    },
    Scene {
        arguments: "deep.heap --view dominators",
        opening_keys: "*",
        text_when_open: "link",
        timed_keys: "j",
    },
    Scene {
        arguments: "gcs.txt --view instance-types",
        opening_keys: "*",
        text_when_open: "_TYPE",
        timed_keys: "[[]",
    },
    Scene {
        arguments: "demo --view source",
        opening_keys: "g",
        text_when_open: "shop",
        timed_keys: "j",
    },
    Scene {
        arguments: "demo --view objects",
        opening_keys: "g",
        text_when_open: "@",
        timed_keys: "j",
    },
    Scene {
        arguments: "demo --view ics --scope all",
        opening_keys: "g",
        text_when_open: "megamorphic",
        timed_keys: "j",
    },
];

pub fn print_all(recordings: Option<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    println!(
        "{:32}{:>10}{:>10}{:>10}",
        "report", "input MB", "seconds", "peak MiB"
    );
    // Each file is left at its largest size, for the scenes.
    for input in MADE_UP_INPUTS {
        let file = folder.path().join(input.file);
        for size in MADE_UP_SIZES {
            std::fs::write(&file, (input.make)(size)).unwrap();
            print_report(input.table, &file);
        }
    }
    if let Some(recordings) = recordings {
        for (table, file) in RECORDED_INPUTS {
            print_report(table, &recordings.join(file));
        }
    }
    let statistics = inputs::object_statistics(MADE_UP_COLLECTIONS);
    std::fs::write(folder.path().join("gcs.txt"), statistics).unwrap();
    println!(
        "\n{:32}{:>16}{:>14}{:>14}{:>14}{:>16}",
        "explorer at 120x36",
        "first frame ms",
        "key p50 ms",
        "key p95 ms",
        "key max ms",
        "key max bytes"
    );
    for scene in &SCENES {
        print_keys(folder.path(), scene);
    }
}

struct ReportRun {
    wall_time: Duration,
    /// As last seen before the exit.
    peak_kib: u64,
}

fn print_report(table: &str, file: &Path) {
    let mut runs: Vec<_> = (0..RUNS).map(|_| run_report(table, file)).collect();
    runs.sort_by_key(|run| run.wall_time);
    let name = format!("{table} {}", file.file_name().unwrap().display());
    let megabytes = file.metadata().unwrap().len() as f64 / 1e6;
    let seconds = runs[RUNS / 2].wall_time.as_secs_f64();
    let peak_mib = runs.iter().map(|run| run.peak_kib).max().unwrap() / 1024;
    println!("{name:32}{megabytes:>10.0}{seconds:>10.2}{peak_mib:>10}");
}

fn run_report(table: &str, file: &Path) -> ReportRun {
    let started = Instant::now();
    let mut child = Command::new(BINARY)
        .args(["report", table])
        .arg(file)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak_kib = 0;
    while child.try_wait().unwrap().is_none() {
        peak_kib = memory_high_water_kib(child.id()).unwrap_or(peak_kib);
        std::thread::sleep(MEMORY_POLL);
    }
    let wall_time = started.elapsed();
    assert!(child.wait().unwrap().success());
    ReportRun {
        wall_time,
        peak_kib,
    }
}

/// `None` once the process has ended.
fn memory_high_water_kib(pid: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    value.trim_end_matches("kB").trim().parse().ok()
}

/// What the explorer sent for one key.
struct Answer {
    /// From the key to the last byte.
    latency: Duration,
    bytes: usize,
}

fn print_keys(folder: &Path, scene: &Scene) {
    let arguments = scene.arguments;
    let started = Instant::now();
    let mut pty = Pty::run(folder, &format!("exec $V8SCOPE {arguments}"));
    pty.wait_for("v8scope");
    let first_frame = millis(started.elapsed());
    pty.wait_for("\n> ")
        .send(scene.opening_keys)
        .wait_for(scene.text_when_open)
        .drain(SETTLED);

    let keys = scene.timed_keys.chars().cycle().take(KEYS_TIMED);
    let mut answers: Vec<_> = keys.map(|key| press(&mut pty, key)).collect();
    answers.sort_by_key(|answer| answer.latency);
    let median = millis(answers[KEYS_TIMED / 2].latency);
    let p95 = millis(answers[KEYS_TIMED * 95 / 100].latency);
    let slowest = millis(answers[KEYS_TIMED - 1].latency);
    let most_bytes = answers.iter().map(|answer| answer.bytes).max().unwrap();
    println!(
        "{arguments:32}{first_frame:>16.1}{median:>14.1}{p95:>14.1}{slowest:>14.1}{most_bytes:>16}"
    );
}

fn press(pty: &mut Pty, key: char) -> Answer {
    let bytes_before = pty.output.len();
    let pressed = Instant::now();
    pty.send(&key.to_string());
    let mut latency = Duration::ZERO;
    while pty.receive(QUIET) {
        latency = pressed.elapsed();
    }
    Answer {
        latency,
        bytes: pty.output.len() - bytes_before,
    }
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
