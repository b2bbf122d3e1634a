//! All that was skipped or is in doubt, about files, folders and recordings.

use std::path::Path;
use std::sync::Arc;

use super::{Capture, Data, File, Loaded};
use crate::base::text::list_some;
use crate::base::{HashSet, distinct, group_in_order};
use crate::input::{Manifest, Warning};
use crate::source::{Origin, Scope};

/// A rebuilt project has hundreds of such files, and a few make the point.
const MOST_DOUBTS_ABOUT_LINES: usize = 5;
const LABELS_SHOWN: usize = 3;
pub const LATE_PROFILE: &str = "a line's time may be in what it calls: V8 charges a loop that was hot before the profile began to its caller";
const RAN_NOTHING: &str = "a build tool that answers from its cache runs nothing, and a Node in a container is out of reach";
/// A tool that spends this many ticks in its packages has done real work, as a linter does.
const FEWEST_TICKS_OF_WORK: usize = 200;

#[derive(Clone)]
pub struct FileWarning {
    /// Or a folder, as it was given.
    pub file: String,
    pub warning: Warning,
}

impl FileWarning {
    pub(super) fn new(file: String, cause: String, count: u64) -> Self {
        let warning = Warning {
            cause: cause.into(),
            count,
            first_lines: Vec::new(),
        };
        Self { file, warning }
    }

    fn all<'a>(
        file: &'a str,
        warnings: impl IntoIterator<Item = Warning> + 'a,
    ) -> impl Iterator<Item = Self> + 'a {
        warnings.into_iter().map(move |warning| Self {
            file: file.to_owned(),
            warning,
        })
    }

    pub fn describe(&self) -> String {
        self.warning.describe(&self.file)
    }
}

impl Loaded {
    /// The first call walks each snapshot's graph, and compares the program's scripts with their files.
    pub fn warnings(&self) -> impl Iterator<Item = &FileWarning> {
        self.captures()
            .flat_map(|capture| capture.warnings.get_or_init(|| capture.gather_warnings()))
    }
}

impl Capture {
    fn gather_warnings(&self) -> Vec<FileWarning> {
        let mut all = Vec::new();
        for recording in &self.recordings {
            let name = recording.path.display().to_string();
            all.extend(
                self.why_nothing_of_interest()
                    .map(|why| FileWarning::new(name.clone(), why, 1)),
            );
            all.extend(FileWarning::all(
                &name,
                recording.manifest.warnings.iter().cloned(),
            ));
        }
        if let Some(file) = self.ranked_files().find(|file| file.is_late_profile()) {
            all.push(FileWarning::new(
                file.name.clone(),
                LATE_PROFILE.to_owned(),
                1,
            ));
        }
        all.extend(self.left_out.iter().cloned());
        for file in &self.files {
            all.extend(FileWarning::all(&file.name, file.warnings()));
        }
        all.extend(self.doubts_about_lines());
        if self.recordings.is_empty() {
            all
        } else {
            merged(all)
        }
    }

    /// Each once, though many threads ran the script.
    fn doubts_about_lines(&self) -> Vec<FileWarning> {
        let mut seen = HashSet::new();
        let mut doubts = Vec::new();
        for file in self.ranked_files() {
            let unseen = file
                .doubts_about_lines()
                .into_iter()
                .filter(|doubt| seen.insert(doubt.clone()));
            doubts.extend(unseen.map(|doubt| FileWarning::new(file.name.clone(), doubt, 1)));
        }
        if let Some(next) = doubts.get(MOST_DOUBTS_ABOUT_LINES + 1) {
            let cause =
                "one more script differs from its file, or has a broken source map".to_owned();
            let rest = FileWarning::new(
                next.file.clone(),
                cause,
                (doubts.len() - MOST_DOUBTS_ABOUT_LINES) as u64,
            );
            doubts.truncate(MOST_DOUBTS_ABOUT_LINES);
            doubts.push(rest);
        }
        doubts
    }

    /// The same as `why_no_own_code`, unless a tool did real work, which is then what the user wants to see.
    pub fn why_nothing_of_interest(&self) -> Option<String> {
        let why = self.why_no_own_code()?;
        let profiles = self.files_with(Data::Ticks).flat_map(|file| &file.profile);
        let in_packages = profiles
            .flat_map(|profile| profile.payers(Scope::Deps))
            .flatten();
        (in_packages.count() < FEWEST_TICKS_OF_WORK).then_some(why)
    }

    /// `None` unless this is a recording whose files name scripts, and nothing shows that any of the user's ran.
    pub fn why_no_own_code(&self) -> Option<String> {
        let has_scripts =
            |file: &&Arc<File>| file.manifest.is_some() && file.all_scripts().next().is_some();
        let recorded: Vec<_> = self.files.iter().filter(has_scripts).collect();
        let has_own_program = self
            .recordings
            .iter()
            .any(|recording| started_own_program(&recording.manifest));
        if recorded.is_empty()
            || has_own_program
            || self.files.iter().any(|file| file.ran_own_code())
        {
            return None;
        }
        let labels = list_some(
            distinct(recorded.iter().map(|file| file.title())),
            LABELS_SHOWN,
        );
        // A log has every script that ran, and the other files only those that are still alive.
        let why = if recorded.iter().any(|file| file.log.is_some()) {
            format!("{labels} ran only the runtime's code and dependencies; {RAN_NOTHING}")
        } else if self
            .recordings
            .iter()
            .all(|recording| recording.manifest.header.attached)
        {
            format!(
                "{labels} was idle, or is a launcher; attach to the process that does the work, while it does"
            )
        } else {
            format!(
                "none was alive in {labels}; a test runner drops a test's code when it ends, so sample earlier with --every"
            )
        };
        Some(format!("none of your own code was recorded: {why}"))
    }
}

/// Code given with `-e` is the user's if nothing else ran, and otherwise a tool's helper.
fn started_own_program(manifest: &Manifest) -> bool {
    manifest
        .processes
        .values()
        .any(|process| match process.arguments.first() {
            Some(script) if Path::new(script).is_absolute() => {
                // A tool that is installed globally is started through a link in `bin`.
                Origin::of(script) == Origin::App && !script.contains("/bin/")
            }
            _ => manifest.processes.len() == 1,
        })
}

/// The threads of a recording tend to have the same warnings. Those that name no line are given once, for the first file.
fn merged(warnings: Vec<FileWarning>) -> Vec<FileWarning> {
    let keyed = warnings.into_iter().map(|found| {
        let own_file = (!found.warning.first_lines.is_empty()).then(|| found.file.clone());
        ((found.warning.cause.clone(), own_file), found)
    });
    let groups = group_in_order(keyed).into_iter();
    let firsts = groups.map(|(_, mut same)| {
        let count = same.iter().map(|found| found.warning.count).sum();
        let others = same.len() - 1;
        let mut first = same.swap_remove(0);
        first.warning.count = count;
        if others > 0 {
            first.file += &format!(" and {others} more");
        }
        first
    });
    firsts.collect()
}

/// For a recording that holds no file of V8's.
pub(super) fn why_nothing_was_recorded(manifest: &Manifest) -> String {
    if !manifest.deaths.is_empty() {
        return "nothing was recorded: the process ran out of memory, most likely, before its first sample; add --every SECONDS".to_owned();
    }
    if !manifest.processes.is_empty() {
        return "nothing was recorded: Node wrote no file before it ended or was killed".to_owned();
    }
    let command = manifest.header.command.join(" ");
    format!(
        "nothing was recorded: `{command}` started no Node besides package managers, which are left out; {RAN_NOTHING}"
    )
}
