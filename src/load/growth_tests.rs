//! Files that grow, are cut or are replaced while they are followed.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::gathering::Gathering;
use super::{Loaded, Plan, Refresh};
use crate::input::{Progress, Source};
use crate::report::{OutputFormat, Report};
use crate::table::{Arrangement, Query};
use crate::testing::{columns_of, log_with_properties};
use crate::views::{Analysis, Settings, catalogue};

struct Follower {
    folder: TempDir,
    plan: Plan,
    gathering: Gathering,
    progress: Arc<Progress>,
}

impl Follower {
    /// Follows these files of a new folder, which start empty, or else the folder itself.
    fn of(names: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut sources = Vec::new();
        for name in names {
            fs::write(folder.path().join(name), "").unwrap();
            sources.push(Source::Path(folder.path().join(name)));
        }
        if names.is_empty() {
            sources.push(Source::Path(folder.path().to_owned()));
        }
        let plan = Plan {
            sources,
            refresh: Refresh::OnChange,
            ..Plan::default()
        };
        Self {
            gathering: Gathering::of_sources(&plan).unwrap(),
            folder,
            plan,
            progress: Arc::default(),
        }
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }

    fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let mut file = OpenOptions::new()
            .create(true)
            .append(true)
            .open(self.path().join(name))
            .unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    fn catch_up(&mut self) -> anyhow::Result<Loaded> {
        self.gathering.look_again(&self.progress)?;
        self.gathering.advance(None, &self.progress)?;
        self.gathering.read_stale_files(&self.progress)?;
        let capture = self.gathering.capture_so_far()?;
        Ok(self.plan.pair(capture, None, &[]))
    }

    fn pause_times(&mut self) -> Value {
        columns_of("gc-pauses", self.catch_up().unwrap(), &["time_ms"])
    }

    fn plain_load(&self) -> Loaded {
        let plan = Plan {
            refresh: Refresh::Never,
            ..self.plan.clone()
        };
        plan.read(&Arc::default()).unwrap()
    }
}

fn pause(time_ms: u32) -> String {
    format!(
        "[1:0x1] {time_ms} ms: Scavenge 4.0 (5.0) -> 3.0 (6.0) MB, 0.50 / 0.00 ms  allocation failure\n"
    )
}

fn demo_files() -> Vec<(String, Vec<u8>)> {
    let plan = crate::demo::plan();
    let mut files = Vec::new();
    for source in plan.sources.iter().chain(&plan.baseline) {
        let mut input = source.open(&Arc::default(), &Default::default()).unwrap();
        let mut bytes = Vec::new();
        std::io::copy(&mut input.reader, &mut bytes).unwrap();
        files.push((source.name(), bytes));
    }
    files
}

fn every_table(loaded: Loaded) -> Vec<(&'static str, String)> {
    const ROWS_COMPARED: usize = 2000;
    let analysis = Analysis::lazy(loaded);
    let mut tables = Vec::new();
    for view in catalogue::tables() {
        let settings = Settings {
            id: Some(1),
            ..Settings::default()
        };
        let mut csv = Vec::new();
        if let Ok(rows) = view.report(&view.context(&analysis, settings)) {
            let arrangement = Arrangement::new(rows, Query::default());
            Report::new(view.name, &arrangement, ROWS_COMPARED)
                .write(OutputFormat::Csv, &mut csv)
                .unwrap();
        }
        tables.push((view.name, String::from_utf8(csv).unwrap()));
    }
    tables
}

#[test]
fn a_folder_that_grew_in_pieces_gives_every_table_of_a_plain_load() {
    const PIECES: usize = 3;
    let files = demo_files();
    let mut follower = Follower::of(&[]);
    assert!(follower.catch_up().is_err());
    let mut followed = None;
    for piece in 0..PIECES {
        for (name, bytes) in &files {
            follower.append(
                name,
                bytes
                    .chunks(bytes.len().div_ceil(PIECES))
                    .nth(piece)
                    .unwrap(),
            );
        }
        followed = Some(follower.catch_up().unwrap());
    }
    let plain = every_table(follower.plain_load());
    for (followed, plain) in every_table(followed.unwrap()).iter().zip(&plain) {
        assert!(followed == plain, "`{}` differs", plain.0);
    }
}

#[test]
fn a_line_is_held_back_until_its_end_has_come() {
    let mut follower = Follower::of(&["gc.txt"]);
    let second = pause(20);
    follower.append("gc.txt", pause(10) + &second[..70]);
    assert_eq!(follower.pause_times(), json!([[10]]));
    assert_eq!(follower.catch_up().unwrap().warnings().count(), 0);
    follower.append("gc.txt", &second[70..]);
    assert_eq!(follower.pause_times(), json!([[10], [20]]));
}

#[test]
fn a_file_that_is_truncated_rewritten_or_rotated_is_read_from_its_start() {
    let mut follower = Follower::of(&["gc.txt"]);
    let path = follower.path().join("gc.txt");
    follower.append("gc.txt", pause(10) + &pause(20));
    follower.catch_up().unwrap();

    fs::write(&path, pause(30)).unwrap();
    assert_eq!(follower.pause_times(), json!([[30]]));
    fs::write(&path, pause(40) + &pause(50)).unwrap();
    assert_eq!(follower.pause_times(), json!([[40], [50]]));

    fs::rename(&path, follower.path().join("gc.txt.1")).unwrap();
    assert_eq!(follower.pause_times(), json!([[40], [50]]));
    follower.append("gc.txt", pause(60));
    assert_eq!(follower.pause_times(), json!([[60]]));
    assert_eq!(
        follower.gathering.notices,
        ["gc.txt was truncated or replaced, and is read from its start"; 3]
    );
}

#[test]
fn a_file_that_has_not_changed_is_not_read_again() {
    let mut follower = Follower::of(&[]);
    follower.append("a.log", log_with_properties("/a.js", "A", &["x"]));
    let log_of_first = |loaded: Loaded| loaded.capture.files[0].log.clone().unwrap();
    let before = log_of_first(follower.catch_up().unwrap());
    follower.append("b.txt", pause(10));
    assert!(Arc::ptr_eq(
        &before,
        &log_of_first(follower.catch_up().unwrap())
    ));

    let changes = follower.gathering.changes;
    follower.catch_up().unwrap();
    assert_eq!(follower.gathering.changes, changes);
}

#[test]
fn an_empty_file_waits_beside_one_that_has_data() {
    let mut follower = Follower::of(&["gc.txt", "v8.log"]);
    assert!(
        follower
            .catch_up()
            .err()
            .unwrap()
            .to_string()
            .ends_with("gc.txt: the file is empty")
    );
    follower.append("gc.txt", pause(10));
    assert_eq!(follower.pause_times(), json!([[10]]));
}

#[test]
fn a_folder_that_is_deleted_and_made_again_is_still_followed() {
    let mut follower = Follower::of(&[]);
    follower.append("gc.txt", pause(10));
    follower.catch_up().unwrap();
    fs::remove_dir_all(follower.path()).unwrap();
    assert!(follower.catch_up().is_err());
    fs::create_dir(follower.path()).unwrap();
    follower.append("gc.txt", pause(20));
    assert_eq!(follower.pause_times(), json!([[20]]));
}
