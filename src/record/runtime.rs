//! Which runtime a command is, and what it can record.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Kinds;
use crate::v8log::Version;

/// Node 12, the first with `v8.writeHeapSnapshot` and a trace file that can be named.
const OLDEST_WITH_HOOK: Version = Version(7, 4);

/// A runtime, with the version of its V8.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runtime {
    Node(Version),
    Deno(Version),
}

impl Runtime {
    /// Only a program named like a runtime is run to learn its version: any other might act on the arguments.
    pub fn detect(program: &OsStr) -> Result<Self> {
        let name = plain_name(program);
        match name.as_str() {
            "node" | "nodejs" => {
                ask_version(program, &["-p", "process.versions.v8"]).map(Self::Node)
            }
            "deno" => ask_version(program, &["--version"]).map(Self::Deno),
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

    pub fn version(self) -> Version {
        match self {
            Self::Node(version) | Self::Deno(version) => version,
        }
    }

    /// Refuses what this runtime cannot record.
    pub fn check(self, kinds: Kinds) -> Result<()> {
        let version = self.version();
        if kinds.maps {
            ensure!(
                version.map_flags().is_some(),
                "V8 {version} cannot log maps; use Node 10 or later"
            );
        }
        if kinds.allocations {
            ensure!(
                matches!(self, Self::Node(_)) && version >= OLDEST_WITH_HOOK,
                "--allocations needs Node 12 or later"
            );
        }
        if kinds.needs_hook() {
            ensure!(
                matches!(self, Self::Node(_)),
                "--gc-stats and --heap work with Node only; Deno has --maps and --profile"
            );
            ensure!(
                version >= OLDEST_WITH_HOOK,
                "--gc-stats and --heap need Node 12 or later"
            );
        }
        Ok(())
    }
}

/// `/opt/Node-22.1.exe` gives `node`.
fn plain_name(program: &OsStr) -> String {
    let file_name = Path::new(program).file_name().unwrap_or(program);
    let is_part_of_version = |c: char| c.is_ascii_digit() || c == '-' || c == '.';
    file_name
        .to_string_lossy()
        .to_lowercase()
        .trim_end_matches(".exe")
        .trim_end_matches(is_part_of_version)
        .to_owned()
}

/// Node prints the bare version, and Deno a line `v8 VERSION` among others.
fn ask_version(program: &OsStr, arguments: &[&str]) -> Result<Version> {
    let output = Command::new(program)
        .args(arguments)
        .env_remove("NODE_OPTIONS")
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {}", program.display()))?;
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .find_map(|line| Version::parse(line.trim_start_matches("v8 ")))
        .with_context(|| format!("{} did not say which V8 it has", program.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_runtime_cannot_record_is_refused() {
        let maps = Kinds::default().runs()[0];
        let error = Runtime::Node(Version(6, 2)).check(maps).unwrap_err();
        assert!(error.to_string().contains("Node 10 or later"));

        let heap = Kinds { heap: true, ..maps };
        let error = Runtime::Deno(Version(14, 9)).check(heap).unwrap_err();
        assert!(error.to_string().contains("Node only"));
    }
}
