//! What a person would call the process or thread that wrote a file of a recording.

use super::File;
use crate::base::HashMap;
use crate::base::text::{file_name, shorten};
use crate::input::{Process, Provenance};
use crate::source::{Origin, installed_package};

const LONGEST_COMMAND: usize = 40;
/// A page has none, and its URL stands in for its script.
const PID_OF_PAGE: u32 = 0;

/// Such as `main.js --fast (pid 12)`, `resize.js (worker 2 of main.js, pid 12)` or `users.test.js (in jest-worker, pid 13)`.
pub(super) fn label_all(files: &mut [File]) {
    let mut labelled: Vec<_> = files
        .iter_mut()
        .filter(|file| file.manifest.is_some())
        .collect();
    labelled.sort_by_cached_key(|file| file.provenance()?.started);
    let mut workers_by_pid = HashMap::<u32, usize>::new();
    for file in labelled {
        let Some(Provenance { pid, .. }) = file.provenance() else {
            continue;
        };
        let worker = file.is_worker().then(|| {
            let workers = workers_by_pid.entry(pid).or_default();
            *workers += 1;
            file.worker_number().unwrap_or(*workers)
        });
        let process = file
            .manifest
            .as_ref()
            .and_then(|manifest| manifest.processes.get(&pid));
        let mut label = label(first_own_script(file), process, worker, pid);
        if let Some(number @ 2..) = file.number_of_profile() {
            label += &format!(", profile {number}");
        }
        file.label = Some(label);
    }
}

fn label(
    own_script: Option<String>,
    process: Option<&Process>,
    worker: Option<usize>,
    pid: u32,
) -> String {
    let arguments = process.map_or(&[][..], |process| &process.arguments);
    let script = arguments.first().map_or("node", String::as_str);
    if pid == PID_OF_PAGE {
        return script.to_owned();
    }
    let program = program_name(script);
    let is_own_program = !arguments.is_empty() && Origin::of(script) == Origin::App;
    match (own_script, worker) {
        (Some(own), Some(worker)) => format!("{own} (worker {worker} of {program}, pid {pid})"),
        (None, Some(worker)) => format!("worker {worker} of {program} (pid {pid})"),
        (Some(own), None) if !is_own_program => format!("{own} (in {program}, pid {pid})"),
        _ => {
            let words = arguments.iter().skip(1).map(String::as_str);
            let mut command = std::iter::once(program)
                .chain(words)
                .collect::<Vec<_>>()
                .join(" ");
            shorten(&mut command, LONGEST_COMMAND);
            format!("{command} (pid {pid})")
        }
    }
}

/// The name that was typed, or else the package's.
fn program_name(script: &str) -> &str {
    installed_package(script).unwrap_or(file_name(script))
}

/// A log has its functions in the order in which they were compiled.
fn first_own_script(file: &File) -> Option<String> {
    let functions = file
        .log
        .as_ref()
        .map(|log| &log.functions)
        .or(file.profile.as_ref().map(|profile| &profile.functions))?;
    let mut scripts = functions
        .iter()
        .filter_map(|function| function.start.script.as_ref());
    let own = scripts.find(|script| script.is_own_file())?;
    Some(file_name(own.path()).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_starts_with_what_the_user_wrote() {
        let of = |own: Option<&str>, arguments: &[&str], worker| {
            let arguments = arguments.iter().map(|&word| word.to_owned()).collect();
            label(
                own.map(str::to_owned),
                Some(&Process { pid: 7, arguments }),
                worker,
                7,
            )
        };
        assert_eq!(
            of(Some("main.js"), &["/app/main.js", "--fast"], None),
            "main.js --fast (pid 7)"
        );
        assert_eq!(
            of(Some("job.js"), &["/app/main.js"], Some(2)),
            "job.js (worker 2 of main.js, pid 7)"
        );
        assert_eq!(
            of(None, &["/app/node_modules/.bin/vitest", "run"], None),
            "vitest run (pid 7)"
        );
        assert_eq!(
            of(
                Some("a.test.js"),
                &["/app/node_modules/jest-worker/build/processChild.js"],
                None
            ),
            "a.test.js (in jest-worker, pid 7)"
        );
    }
}
