//! The measurements.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::inputs;
use crate::support::{BINARY, Pty};

const RUNS: usize = 5;
const KEYS_TIMED: usize = 200;
const QUIET: Duration = Duration::from_millis(30);
const MILLION: usize = 1_000_000;

type Input = (&'static str, &'static str, fn(usize) -> String);

pub fn print_all(recordings: Option<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let made_up: [Input; 3] = [
        ("wide.log", "findings", inputs::wide_log),
        ("wide.heap", "classes", inputs::wide_heap),
        ("deep.heap", "classes", inputs::deep_heap),
    ];
    println!(
        "{:32}{:>10}{:>10}{:>10}",
        "report", "input MB", "seconds", "peak MiB"
    );
    for (name, table, make) in made_up {
        for size in [MILLION / 10, MILLION] {
            std::fs::write(folder.path().join(name), make(size)).unwrap();
            print_report(table, &folder.path().join(name));
        }
    }
    let real = [
        ("map-types", "many-maps.log"),
        ("findings", "details-small.log"),
        ("findings", "details-large.log"),
        ("peaks", "gc-stats.txt"),
        ("classes", "shop-after.heapsnapshot"),
    ];
    recordings.iter().for_each(|recordings| {
        real.iter()
            .for_each(|(table, name)| print_report(table, &recordings.join(name)))
    });
    println!(
        "\n{:32}{:>16}{:>14}{:>14}{:>16}",
        "explorer at 120x36", "first frame ms", "key p50 ms", "key max ms", "key max bytes"
    );
    print_keys(folder.path(), "wide.log --view maps", "l", "+p1");
    print_keys(
        folder.path(),
        "wide.heap --view classes",
        "/Item\r\x1b[Dl",
        "@",
    );
    print_keys(folder.path(), "deep.heap --view dominators", "*", "link");
    print_keys(folder.path(), "demo --view source", "g", "shop");
    print_keys(folder.path(), "demo --view objects", "g", "@");
    print_keys(
        folder.path(),
        "demo --view ics --scope all",
        "g",
        "megamorphic",
    );
}

fn print_report(table: &str, file: &Path) {
    let mut runs: Vec<_> = (0..RUNS).map(|_| run_report(table, file)).collect();
    runs.sort_unstable();
    let name = format!("{table} {}", file.file_name().unwrap().display());
    let (megabytes, peak) = (
        file.metadata().unwrap().len() as f64 / 1e6,
        runs.iter().map(|run| run.1).max().unwrap(),
    );
    println!(
        "{name:32}{megabytes:>10.0}{:>10.2}{:>10}",
        runs[RUNS / 2].0.as_secs_f64(),
        peak >> 10
    );
}

/// Wall time, and the high-water mark of memory in KiB as last seen before the exit.
fn run_report(table: &str, file: &Path) -> (Duration, u64) {
    let started = Instant::now();
    let mut child = Command::new(BINARY)
        .args(["report", table])
        .arg(file)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak = 0;
    while child
        .try_wait()
        .unwrap()
        .inspect(|status| assert!(status.success()))
        .is_none()
    {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = status
            .lines()
            .find_map(|line| {
                line.strip_prefix("VmHWM:")?
                    .trim_end_matches("kB")
                    .trim()
                    .parse()
                    .ok()
            })
            .unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    (started.elapsed(), peak)
}

/// Opens rows with `keys`, then times `j` from the key to the last byte of its answer.
fn print_keys(folder: &Path, arguments: &str, keys: &str, when_open: &str) {
    let started = Instant::now();
    let mut pty = Pty::run(folder, &format!("exec $V8SCOPE {arguments}"));
    let first_frame = pty
        .wait_for("v8scope")
        .output
        .first()
        .map(|_| started.elapsed())
        .unwrap();
    pty.wait_for("\n> ")
        .send(keys)
        .wait_for(when_open)
        .drain(Duration::from_secs(2));
    let mut answers: Vec<_> = (0..KEYS_TIMED).map(|_| answer(&mut pty)).collect();
    let most_bytes = answers.iter().map(|answer| answer.1).max().unwrap();
    answers.sort_unstable();
    let [first_frame, median, slowest] = [
        first_frame,
        answers[KEYS_TIMED / 2].0,
        answers[KEYS_TIMED - 1].0,
    ]
    .map(|time| time.as_secs_f64() * 1e3);
    println!("{arguments:32}{first_frame:>16.1}{median:>14.1}{slowest:>14.1}{most_bytes:>16}");
}

fn answer(pty: &mut Pty) -> (Duration, usize) {
    let (pressed, bytes_before, mut latency) = (Instant::now(), pty.output.len(), Duration::ZERO);
    pty.send("j");
    while pty.receive(QUIET) {
        latency = pressed.elapsed();
    }
    (latency, pty.output.len() - bytes_before)
}
