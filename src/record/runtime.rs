//! Which runtime a command is, and the flags that work there.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Kinds;
use crate::v8log::Version;

const HOOK: &str = include_str!("../../assets/hook.cjs");
/// The hook creates this beside itself when it starts to take its last samples.
pub const EXIT_MARKER: &str = "exiting";
/// Node 12, the first with `v8.writeHeapSnapshot` and a trace file that can be named.
const OLDEST_WITH_HOOK: Version = Version(7, 4);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runtime {
    Node(Version),
    Deno(Version),
}

#[derive(Default)]
pub struct Flags {
    /// They go right after the program's name.
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
    pub notes: Vec<&'static str>,
}

impl Runtime {
    /// Only a program named like a runtime is asked for its version: any other might take the question for an order.
    pub fn ask(program: &OsStr) -> Result<Self> {
        let name = Path::new(program)
            .file_name()
            .unwrap_or(program)
            .to_string_lossy()
            .to_lowercase();
        let name = name
            .trim_end_matches(".exe")
            .trim_end_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
        let version = |arguments: &[&str]| {
            let mut command = Command::new(program);
            let output = command
                .args(arguments)
                .env_remove("NODE_OPTIONS")
                .stdin(Stdio::null())
                .output();
            let output = output.with_context(|| format!("cannot run {}", program.display()))?;
            let version = String::from_utf8_lossy(&output.stdout)
                .lines()
                .find_map(|line| Version::parse(line.trim_start_matches("v8 ")));
            version.with_context(|| format!("{} did not say which V8 it has", program.display()))
        };
        match name {
            "node" | "nodejs" => Ok(Self::Node(version(&["-p", "process.versions.v8"])?)),
            "deno" => Ok(Self::Deno(version(&["--version"])?)),
            _ if name.contains("chrom") => bail!(
                "record cannot drive a browser; run: {name} --no-sandbox \
                 --js-flags=\"--log-maps --log-ic --log-deopt\", then v8scope in the same folder"
            ),
            _ => bail!(
                "`{}` is no JavaScript runtime, and Node refuses V8's log flags in NODE_OPTIONS. Run the script behind it \
                 directly: v8scope record -- node app.js (for `npm test`, say: node node_modules/.bin/mocha)",
                program.display()
            ),
        }
    }

    pub fn check(self, kinds: Kinds) -> Result<()> {
        let (Self::Node(version) | Self::Deno(version)) = self;
        let needs_hook = kinds.gc_stats || kinds.heap;
        ensure!(
            !kinds.maps || version.map_flags().is_some(),
            "V8 {version} cannot log maps; use Node 10 or later"
        );
        ensure!(
            !needs_hook || matches!(self, Self::Node(_)),
            "--gc-stats and --heap work with Node only; Deno has --maps and --profile"
        );
        ensure!(
            !needs_hook || version >= OLDEST_WITH_HOOK,
            "--gc-stats and --heap need Node 12 or later"
        );
        Ok(())
    }

    /// `scratch` lasts as long as the program runs.
    pub fn flags(self, kinds: Kinds, folder: &Path, scratch: &Path) -> Result<Flags> {
        let mut flags = self.log_flags(kinds, folder, scratch)?;
        if let Self::Deno(_) = self {
            let list = std::mem::take(&mut flags.arguments);
            let has_comma = list.iter().any(|flag| flag.to_string_lossy().contains(','));
            ensure!(
                !has_comma,
                "Deno cannot take a path with a comma; name another folder with --output"
            );
            let own = std::env::var_os("DENO_V8_FLAGS").filter(|own| !own.is_empty());
            flags.environment.push((
                "DENO_V8_FLAGS",
                own.into_iter()
                    .chain(list)
                    .collect::<Vec<_>>()
                    .join(OsStr::new(",")),
            ));
        }
        if kinds.gc_stats {
            flags.arguments.extend(
                [
                    "--expose-gc",
                    "--trace-event-categories=disabled-by-default-v8.gc_stats",
                ]
                .map(Into::into),
            );
            flags.arguments.push(with_path(
                "--trace-event-file-pattern=",
                &folder.join("gc-${pid}-${rotation}.json"),
            ));
            flags.environment.push(("V8SCOPE_GC_STATS", "1".into()));
        }
        if kinds.heap {
            flags
                .environment
                .push(("V8SCOPE_HEAP_FOLDER", folder.into()));
        }
        if kinds.gc_stats || kinds.heap {
            let hook = scratch.join("v8scope-hook.cjs");
            std::fs::write(&hook, HOOK)?;
            flags.arguments.extend(["--require".into(), hook.into()]);
        }
        Ok(flags)
    }

    fn log_flags(self, kinds: Kinds, folder: &Path, scratch: &Path) -> Result<Flags> {
        let (Self::Node(version) | Self::Deno(version)) = self;
        let mut flags = Flags::default();
        if kinds.maps {
            flags.arguments.extend(
                version
                    .map_flags()
                    .unwrap_or_default()
                    .iter()
                    .map(Into::into),
            );
            // Otherwise V8 9.4 to 13.6 print a line for each deopt among the program's output.
            flags.arguments.extend([
                "--redirect-code-traces".into(),
                with_path("--redirect-code-traces-to=", &scratch.join("traces")),
            ]);
        }
        if kinds.maps && version.maglev_loses_positions() {
            flags.arguments.push("--no-maglev".into());
            flags
                .notes
                .push("adding --no-maglev: with Maglev this V8 logs no true positions");
        }
        if kinds.maps && kinds.profile {
            flags
                .notes
                .push("logging maps distorts the profile; record --profile alone, and open both folders together");
        }
        flags
            .arguments
            .extend(kinds.profile.then(|| "--prof".into()));
        if kinds.maps || kinds.profile {
            // V8 expands %p and %t, and reads %% as a percent sign.
            let log = folder
                .join("v8.log")
                .to_str()
                .context("V8 needs a folder whose name is valid Unicode")?
                .replace('%', "%%");
            flags.arguments.extend([
                "--logfile-per-isolate".into(),
                format!("--logfile={log}").into(),
            ]);
        }
        Ok(flags)
    }
}

fn with_path(flag: &str, path: &Path) -> OsString {
    [OsStr::new(flag), path.as_os_str()].join(OsStr::new(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAPS: Kinds = Kinds {
        maps: true,
        profile: false,
        gc_stats: false,
        heap: false,
    };

    fn flags(runtime: Runtime) -> Flags {
        runtime
            .flags(MAPS, Path::new("/out/100%"), Path::new("/scratch"))
            .unwrap()
    }

    #[test]
    fn each_version_gets_its_own_spelling() {
        let has = |version, flag: &str| {
            flags(Runtime::Node(version))
                .arguments
                .contains(&flag.into())
        };
        assert!(has(Version(8, 4), "--trace-maps") && !has(Version(8, 4), "--log-maps"));
        assert!(has(Version(12, 4), "--log-maps") && !has(Version(12, 4), "--no-maglev"));
        assert!(has(Version(13, 6), "--no-maglev") && !has(Version(14, 6), "--no-maglev"));
        assert!(has(Version(14, 6), "--logfile=/out/100%%/v8.log"));
    }

    #[test]
    fn deno_takes_its_flags_from_the_environment() {
        let Flags {
            arguments,
            environment,
            ..
        } = flags(Runtime::Deno(Version(14, 9)));
        assert!(arguments.is_empty());
        assert!(
            environment[0]
                .1
                .to_string_lossy()
                .contains("--log-maps,--log-ic,")
        );
    }

    #[test]
    fn what_a_runtime_cannot_record_is_refused() {
        assert!(
            Runtime::Node(Version(6, 2))
                .check(MAPS)
                .unwrap_err()
                .to_string()
                .contains("Node 10 or later")
        );
        assert!(
            Runtime::Deno(Version(14, 9))
                .check(Kinds { heap: true, ..MAPS })
                .unwrap_err()
                .to_string()
                .contains("Node only")
        );
    }
}
