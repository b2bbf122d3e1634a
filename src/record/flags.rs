//! The flags that make a runtime record. None may disturb a profiler that the program uses itself, or abort it.

use anyhow::{Result, ensure};

use super::RecordedRun;
use super::node_arguments::NodeArguments;
use super::stage::StageSettings;
use crate::base::distinct;
use crate::input::{CutCause, Records, SAMPLING_INTERVAL};
use crate::v8log::Version;

/// Node 12.17, the first in which the hook can start its watcher.
const OLDEST_WATCHED: Version = Version(7, 8);
/// With a lower limit a program can run out of descriptors sooner than the watcher sees it coming.
#[cfg(unix)]
const FEWEST_DESCRIPTORS_FOR_DEOPTS: u64 = 16_384;

const OWN_LOG: [&str; 2] = ["--prof", "--logfile"];
/// Their output goes where that of deopts does.
const OWN_CODE_TRACES: [&str; 6] = [
    "--trace-deopt",
    "--trace-opt",
    "--trace-osr",
    "--trace-turbo",
    "--print-",
    "--redirect-code-traces",
];
/// Their files go to `--diagnostic-dir`.
const OWN_DIAGNOSTICS: [&str; 5] = [
    "--cpu-prof",
    "--heap-prof",
    "--heapsnapshot-",
    "--redirect-warnings",
    "--diagnostic-dir",
];

/// Short calls go to a copy of the built-ins, which some versions do not log. Not every build of Node has this flag.
pub const NO_SHORT_CALLS: &str = "--no-short-builtin-calls";

/// What decides which flags a runtime takes.
#[derive(Clone, Copy)]
pub struct NodeBuild {
    /// Of its V8.
    pub version: Version,
    pub has_short_calls: bool,
}

/// How one runtime is recorded.
#[derive(Default)]
pub struct Flags {
    pub words: Vec<String>,
    /// Whether the hook runs in it, and can end its logging.
    pub is_watched: bool,
    /// The records that were asked for, and will not be logged.
    pub omitted: Vec<(Records, CutCause)>,
    /// What else cannot be recorded, and why.
    pub refusals: Vec<String>,
}

impl Flags {
    pub fn for_node(build: NodeBuild, settings: &StageSettings, own: &NodeArguments) -> Self {
        let run = settings.run;
        let mut flags = Self {
            is_watched: build.version >= OLDEST_WATCHED && !own.uses_permission_model(),
            ..Self::default()
        };
        if run.writes_log() && own.has_any(&OWN_LOG) {
            flags.omitted.push((Records::All, CutCause::OwnFlags));
            flags.refuse("a Node with its own --prof or --logfile keeps its log, and is not recorded; open that log with v8scope");
        } else if run.writes_log() {
            let deopt_obstacle = if own.has_any(&OWN_CODE_TRACES) {
                Some(CutCause::OwnFlags)
            } else if !flags.is_watched {
                Some(CutCause::FixedFlags)
            } else {
                descriptor_obstacle()
            };
            flags.add_log(build, settings, deopt_obstacle);
        }
        if run.takes_samples() && !flags.is_watched {
            flags.refuse("--gc-stats, --heap and --allocations need Node 12.17 or later, without the permission model");
        } else {
            flags.add_samples(build.version, settings, own);
        }
        flags
    }

    pub fn for_deno(version: Version, settings: &StageSettings) -> Self {
        let mut flags = Self::default();
        if settings.run.writes_log() {
            let build = NodeBuild {
                version,
                has_short_calls: true,
            };
            flags.add_log(build, settings, descriptor_obstacle());
        }
        flags
    }

    /// Deno takes V8's flags as one list with commas. The user's own stay in front.
    pub fn as_deno_list(&self) -> Result<String> {
        ensure!(
            !self.words.iter().any(|flag| flag.contains(',')),
            "Deno is not recorded, since it cannot take a path with a comma; name another folder with --output"
        );
        let users_flags = std::env::var("DENO_V8_FLAGS").ok();
        let all = users_flags.iter().chain(&self.words).map(String::as_str);
        let named: Vec<_> = all.filter(|flag| !flag.is_empty()).collect();
        Ok(named.join(","))
    }

    fn refuse(&mut self, why: &str) {
        self.refusals.push(why.to_owned());
    }

    /// `deopt_obstacle` is what would make it unsafe for V8 to open a file at each deopt.
    fn add_log(
        &mut self,
        build: NodeBuild,
        settings: &StageSettings,
        deopt_obstacle: Option<CutCause>,
    ) {
        let version = build.version;
        let run = settings.run;
        let mut names = Vec::new();
        if run.maps {
            names.extend(self.map_flags(version, run));
        }
        if run.profile {
            names.push("--prof");
            names.extend(version.cost_flags());
            names.extend(build.has_short_calls.then_some(NO_SHORT_CALLS));
        }
        if run.inline_caches {
            names.extend(version.inline_cache_flag());
        }
        let prints_deopts = run.maps && version.prints_logged_deopts();
        if prints_deopts && let Some(cause) = deopt_obstacle {
            names.retain(|&name| name != "--log-deopt");
            self.omitted.push((Records::Deopts, cause));
        } else if prints_deopts {
            let traces = settings.private_file("traces");
            self.words.push("--redirect-code-traces".into());
            self.words
                .push(format!("--redirect-code-traces-to={}", traces.display()));
        }
        if names.is_empty() {
            return;
        }
        self.words
            .extend(distinct(names).into_iter().map(str::to_owned));
        // V8 adds the isolate's address and the pid. It reuses addresses, so the name also needs the time, which is `%t`.
        let folder = settings.folder.replace('%', "%%");
        let name = if run.inline_caches { "v8" } else { "profile" };
        self.words.push("--logfile-per-isolate".into());
        self.words.push(format!("--logfile={folder}/%t-{name}.log"));
    }

    fn map_flags(&mut self, version: Version, run: RecordedRun) -> Vec<&'static str> {
        let Some(flags) = version.map_flags() else {
            self.omitted.push((Records::Events, CutCause::FixedFlags));
            self.refuse("this Node cannot log maps; use Node 10 or later");
            return Vec::new();
        };
        let mut flags = flags.to_vec();
        if run.is_budgeted {
            // Most details are of the runtime's own start. The watcher switches them on after that.
            flags.push(version.flag_without_map_details());
            if !self.is_watched {
                self.omitted.push((Records::Details, CutCause::FixedFlags));
            }
        } else if version.maglev_loses_positions() {
            flags.push("--no-maglev");
        }
        flags
    }

    fn add_samples(&mut self, version: Version, settings: &StageSettings, own: &NodeArguments) {
        let StageSettings { run, folder, .. } = settings;
        if run.gc_stats && own.has_any(&["--trace-event"]) {
            self.refuse("a Node with its own --trace-event flags keeps its trace, and gives no object statistics");
        } else if run.gc_stats && folder.contains("${") {
            self.refuse("Node cannot write object statistics to a folder with `${` in its path; name another with --output");
        } else if run.gc_stats {
            self.words.extend([
                "--trace-event-categories=disabled-by-default-v8.gc_stats".into(),
                format!("--trace-event-file-pattern={folder}/gc-${{pid}}-${{rotation}}.json"),
            ]);
        }
        if run.has_one_allocation_profile() && !own.has_any(&["--heap-prof"]) {
            self.words.push("--heap-prof".into());
            self.words.push(format!("--heap-prof-dir={folder}"));
            if run.samples_stacks {
                self.words
                    .push(format!("--heap-prof-interval={SAMPLING_INTERVAL}"));
            }
        }
        // An inlined function is in no allocation's stack. A log is about the code as V8 would compile it.
        if run.samples_stacks && !run.writes_log() {
            self.words.extend(
                version
                    .flags_against_inlining()
                    .iter()
                    .map(|&flag| flag.to_owned()),
            );
        }
        // This is where Node writes the snapshot that it takes as the heap runs out.
        if run.heap && !own.has_any(&OWN_DIAGNOSTICS) {
            self.words.push(format!("--diagnostic-dir={folder}"));
        }
    }
}

/// The flags that make a running Node stop logging these records. Only those that it was started with are named, since
/// V8 complains of any that it does not know.
pub fn to_end(records: Records, started_with: &[String]) -> Vec<String> {
    let is_for_events = |flag: &str| {
        ["-maps", "-ic", "-deopt"]
            .iter()
            .any(|end| flag.ends_with(end))
    };
    let is_ended = |flag: &&String| match records {
        Records::Deopts => *flag == "--log-deopt",
        Records::Details => flag.ends_with("-maps-details"),
        Records::Events | Records::All => is_for_events(flag),
    };
    let ended = started_with.iter().filter(is_ended);
    let names = ended.map(|flag| flag.trim_start_matches("--no-").trim_start_matches("--"));
    names.map(|name| format!("--no-{name}")).collect()
}

/// The flag that switches on the details that a budgeted run starts without.
pub fn to_start_details(started_with: &[String]) -> Vec<String> {
    let without_details = to_end(Records::Details, started_with).into_iter();
    without_details
        .map(|flag| flag.replacen("--no-", "--", 1))
        .collect()
}

/// Node raises its own limit to the hard one.
#[cfg(unix)]
fn descriptor_obstacle() -> Option<CutCause> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).maximum?;
    (limit < FEWEST_DESCRIPTORS_FOR_DEOPTS).then_some(CutCause::Descriptors)
}

#[cfg(not(unix))]
fn descriptor_obstacle() -> Option<CutCause> {
    None
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;

    use super::*;
    use crate::record::kinds::Kinds;

    const NODE_24: Version = Version(13, 6);

    fn flags(version: Version, run: RecordedRun, own_options: &str) -> Flags {
        let own: Vec<_> = own_options.split(' ').map(OsString::from).collect();
        let settings = StageSettings {
            folder: "/out/100%".into(),
            run,
            ..StageSettings::default()
        };
        let build = NodeBuild {
            version,
            has_short_calls: true,
        };
        Flags::for_node(build, &settings, &NodeArguments::parse(&own, ""))
    }

    fn run_of(choose: fn(&mut Kinds)) -> RecordedRun {
        let mut kinds = Kinds::default();
        choose(&mut kinds);
        kinds.runs()[0]
    }

    impl Flags {
        fn has(&self, start: &str) -> bool {
            self.words.iter().any(|word| word.starts_with(start))
        }
    }

    #[test]
    fn each_version_gets_its_own_spelling() {
        let default = run_of(|_| {});
        let old = flags(Version(8, 4), default, "a.js");
        assert!(old.has("--trace-maps") && old.has("--no-trace-maps-details"));
        assert!(!old.has("--log-maps") && !old.has("--redirect"));
        let new = flags(Version(14, 6), default, "a.js");
        assert!(new.has("--log-maps") && new.has("--log-deopt") && !new.has("--redirect"));
        assert!(new.has("--logfile=/out/100%%/%t-v8.log"));
    }

    #[test]
    fn the_default_keeps_maglev_and_starts_without_details() {
        let default = flags(NODE_24, run_of(|_| {}), "a.js");
        assert!(default.has("--no-log-maps-details") && !default.has("--no-maglev"));
        let maps = flags(NODE_24, run_of(|kinds| kinds.maps = true), "a.js");
        assert!(maps.has("--no-maglev") && !maps.has("--no-log-maps-details"));
    }

    #[test]
    fn the_first_of_two_runs_logs_ticks_alone() {
        let first = flags(NODE_24, run_of(|kinds| kinds.twice = true), "a.js");
        assert!(first.has("--prof") && !first.has("--log-ic") && !first.has("--log-maps"));
    }

    #[test]
    fn a_program_keeps_the_output_of_its_own_profilers() {
        let default = run_of(|_| {});
        assert!(flags(NODE_24, default, "--prof").words.is_empty());
        let tracing = flags(NODE_24, default, "--trace_deopt");
        assert!(!tracing.has("--redirect") && !tracing.has("--log-deopt"));
        assert_eq!(tracing.omitted, [(Records::Deopts, CutCause::OwnFlags)]);

        let samples = run_of(|kinds| (kinds.heap, kinds.allocations) = (true, true));
        assert_eq!(
            flags(NODE_24, samples, "--heap-prof").words,
            ["--max-inlined-bytecode-size=150", "--no-maglev-inlining"]
        );
        assert!(flags(NODE_24, samples, "a.js").has("--diagnostic-dir"));
    }

    #[test]
    fn what_an_old_node_cannot_record_is_said() {
        let maps = flags(Version(6, 2), run_of(|_| {}), "a.js");
        assert!(maps.has("--prof") && maps.refusals[0].contains("Node 10 or later"));
        let heap = flags(Version(6, 8), run_of(|kinds| kinds.heap = true), "a.js");
        assert!(heap.refusals[0].contains("Node 12.17 or later"));
    }

    #[test]
    fn logging_ends_by_the_flags_that_it_began_with() {
        let started = flags(Version(8, 4), run_of(|_| {}), "a.js").words;
        assert_eq!(to_start_details(&started), ["--trace-maps-details"]);
        assert_eq!(to_end(Records::Deopts, &started), [""; 0]);
        assert_eq!(
            to_end(Records::Events, &started),
            ["--no-trace-maps", "--no-trace-ic"]
        );
    }
}
