//! The arguments and environment that make a runtime record.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Kinds;
use super::runtime::Runtime;
use crate::v8log::Version;

const HOOK: &str = include_str!("../../assets/hook.cjs");
/// The hook creates this file beside itself when it takes a Ctrl-C.
pub const EXIT_MARKER: &str = "exiting";

/// Node 16. Earlier ones cannot take a snapshot as the heap runs out.
const FIRST_WITH_LAST_SNAPSHOT: Version = Version(9, 0);

#[derive(Default)]
pub struct Flags {
    /// They go right after the program's name.
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
    /// What the user should know about these flags.
    pub notes: Vec<&'static str>,
}

impl Flags {
    /// The recording goes into `folder`. `scratch` must last as long as the program runs.
    pub fn new(runtime: Runtime, kinds: Kinds, folder: &Path, scratch: &Path) -> Result<Self> {
        let mut flags = Self::default();
        if kinds.maps {
            flags.log_maps(runtime.version());
        }
        if kinds.profile {
            flags.profile(runtime.version());
        }
        if kinds.maps || kinds.profile {
            // Otherwise V8 9.4 to 13.6 print a line for each deopt among the program's output.
            flags.add("--redirect-code-traces");
            flags.add_with_path("--redirect-code-traces-to=", &scratch.join("traces"));
            flags.log_into(&folder.join(if kinds.twice && kinds.profile {
                "profile.log"
            } else {
                "v8.log"
            }))?;
        }
        if let Runtime::Deno(_) = runtime {
            flags.move_arguments_to_deno_v8_flags()?;
        }
        if kinds.gc_stats {
            flags.trace_gc_stats(folder);
        }
        if kinds.allocations {
            flags.add("--heap-prof");
            flags.add_with_path("--heap-prof-dir=", folder);
        }
        if kinds.heap {
            flags.take_snapshots(runtime.version(), folder);
        }
        if let Some(interval) = kinds.every {
            flags
                .environment
                .push(("V8SCOPE_EVERY_MS", interval.as_millis().to_string().into()));
        }
        if kinds.needs_hook() {
            flags.preload_hook(scratch)?;
        }
        Ok(flags)
    }

    fn log_maps(&mut self, version: Version) {
        for flag in version.map_flags().unwrap_or_default() {
            self.add(flag);
        }
        if version.maglev_loses_positions() {
            self.add("--no-maglev");
            self.notes
                .push("adding --no-maglev: with Maglev this V8 logs no true positions");
        }
    }

    fn profile(&mut self, version: Version) {
        self.add("--prof");
        for flag in version.cost_flags() {
            if !self.arguments.contains(&flag.into()) {
                self.add(flag);
            }
        }
    }

    fn log_into(&mut self, log: &Path) -> Result<()> {
        let log = log
            .to_str()
            .context("V8 needs a folder whose name is valid Unicode")?;
        self.add("--logfile-per-isolate");
        // V8 expands %p and %t, and reads %% as a percent sign.
        self.add(format!("--logfile={}", log.replace('%', "%%")));
        Ok(())
    }

    /// Deno takes V8's flags as one list with commas. The user's own stay in front.
    fn move_arguments_to_deno_v8_flags(&mut self) -> Result<()> {
        let mut list = std::mem::take(&mut self.arguments);
        let has_comma = list.iter().any(|flag| flag.to_string_lossy().contains(','));
        ensure!(
            !has_comma,
            "Deno cannot take a path with a comma; name another folder with --output"
        );
        let users_flags = std::env::var_os("DENO_V8_FLAGS").unwrap_or_default();
        if !users_flags.is_empty() {
            list.insert(0, users_flags);
        }
        self.environment
            .push(("DENO_V8_FLAGS", list.join(OsStr::new(","))));
        Ok(())
    }

    fn trace_gc_stats(&mut self, folder: &Path) {
        // The hook forces a last full collection at exit.
        self.add("--expose-gc");
        self.environment.push(("V8SCOPE_GC_STATS", "1".into()));
        self.add("--trace-event-categories=disabled-by-default-v8.gc_stats");
        let trace = folder.join("gc-${pid}-${rotation}.json");
        self.add_with_path("--trace-event-file-pattern=", &trace);
    }

    fn take_snapshots(&mut self, version: Version, folder: &Path) {
        self.environment
            .push(("V8SCOPE_HEAP_FOLDER", folder.into()));
        if version >= FIRST_WITH_LAST_SNAPSHOT {
            self.add("--heapsnapshot-near-heap-limit=1");
            self.add_with_path("--diagnostic-dir=", folder);
        }
    }

    fn preload_hook(&mut self, scratch: &Path) -> Result<()> {
        let hook = scratch.join("v8scope-hook.cjs");
        std::fs::write(&hook, HOOK)?;
        self.add("--require");
        self.add(hook);
        Ok(())
    }

    fn add(&mut self, argument: impl Into<OsString>) {
        self.arguments.push(argument.into());
    }

    fn add_with_path(&mut self, flag: &str, path: &Path) {
        let mut argument = OsString::from(flag);
        argument.push(path);
        self.add(argument);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map_flags(runtime: Runtime) -> Flags {
        let maps = Kinds::default().runs()[0];
        Flags::new(runtime, maps, Path::new("/out/100%"), Path::new("/scratch")).unwrap()
    }

    #[test]
    fn each_version_gets_its_own_spelling() {
        let has = |version, flag: &str| {
            let flags = map_flags(Runtime::Node(version));
            flags.arguments.contains(&flag.into())
        };
        assert!(has(Version(8, 4), "--trace-maps"));
        assert!(!has(Version(8, 4), "--log-maps"));
        assert!(has(Version(12, 4), "--log-maps"));
        assert!(!has(Version(12, 4), "--no-maglev"));
        assert!(has(Version(13, 6), "--no-maglev"));
        assert!(!has(Version(14, 6), "--no-maglev"));
        assert!(has(Version(14, 6), "--logfile=/out/100%%/v8.log"));
    }

    #[test]
    fn a_profile_of_its_own_logs_no_maps_and_keeps_maglev() {
        let twice = Kinds {
            twice: true,
            ..Kinds::default()
        };
        let runs: Vec<_> = twice
            .runs()
            .into_iter()
            .map(|kinds| {
                let flags = Flags::new(
                    Runtime::Node(Version(13, 6)),
                    kinds,
                    Path::new("/out"),
                    Path::new("/scratch"),
                )
                .unwrap();
                [
                    "--prof",
                    "--log-ic",
                    "--log-maps",
                    "--no-maglev",
                    "--logfile=/out/v8.log",
                ]
                .map(|flag| flags.arguments.contains(&flag.into()))
            })
            .collect();
        assert_eq!(
            runs,
            [
                [true, true, false, false, false],
                [false, true, true, true, true]
            ]
        );
    }

    #[test]
    fn deno_takes_its_flags_from_the_environment() {
        let flags = map_flags(Runtime::Deno(Version(14, 9)));
        assert!(flags.arguments.is_empty());
        let (name, value) = &flags.environment[0];
        assert_eq!(*name, "DENO_V8_FLAGS");
        assert!(value.to_string_lossy().contains("--log-maps,--log-ic,"));
    }
}
