//! The command that the user has named, and asking a runtime for its version.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Tell;
use super::flags::{Build, Flags, NO_SHORT_CALLS};
use super::launcher::{Launch, path_without_shims};
use super::stage::Settings;
use crate::v8log::Version;

const BROWSERS: [&str; 5] = [
    "chrome",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
];
const LONGEST_SHEBANG: u64 = 256;
/// The first Node with each V8 in which the flags change.
const V8_FROM_NODE: [((u32, u32), Version); 8] = [
    ((0, 0), Version(5, 1)),
    ((10, 0), Version(6, 6)),
    ((12, 17), Version(7, 8)),
    ((16, 0), Version(9, 0)),
    ((22, 0), Version(12, 4)),
    ((24, 0), Version(13, 6)),
    ((25, 0), Version(14, 1)),
    ((26, 0), Version(14, 6)),
];

pub struct Program {
    /// As the user has typed it, or the interpreter of a script that names a Node by its path.
    name: OsString,
    arguments: Vec<OsString>,
}

impl Program {
    pub fn find(command: &[OsString]) -> Result<Self> {
        let name = command
            .first()
            .context("name the command to run, as in: v8scope record -- npm test")?;
        let file = which::which(name)
            .ok()
            .with_context(|| format!("cannot run {}: there is no such program", name.display()))?;
        let plain_name = plain_name(name);
        if BROWSERS.contains(&plain_name.as_str()) {
            bail!(
                "record cannot drive a browser; run: {plain_name} --no-sandbox \
                 --js-flags=\"--log-maps --log-ic --log-deopt\", then v8scope in the same folder"
            );
        }
        let mut words = node_in_shebang(&file).unwrap_or_else(|| vec![name.clone()]);
        words.extend_from_slice(&command[1..]);
        Ok(Self {
            name: words.remove(0),
            arguments: words,
        })
    }

    /// As it would run without us.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.name);
        command.args(&self.arguments);
        command
    }

    /// Only programs named like a runtime are asked for their version: any other might act on the arguments.
    pub fn recorded_command(&self, settings: &Settings, tell: Tell) -> Command {
        let is_deno = plain_name(&self.name) == "deno";
        let mut command = if is_node(&self.name) {
            let launch = Launch {
                node: which::which(&self.name).unwrap_or_else(|_| self.name.clone().into()),
                name: &self.name,
                arguments: &self.arguments,
            };
            launch.command(Some(settings))
        } else {
            self.command()
        };
        if !is_node(&self.name) && !is_deno {
            let users_options = std::env::var("NODE_OPTIONS").unwrap_or_default();
            let options = format!("{} {users_options}", settings.preload);
            command.env("NODE_OPTIONS", options.trim_end());
        }
        if let Some(path) = path_with_shim(settings) {
            command.env("PATH", path);
        }
        if is_deno && settings.run.takes_samples() {
            tell(
                "--gc-stats, --heap and --allocations work with Node only; Deno has --maps and --profile",
            );
        }
        let deno = if is_deno {
            &self.name
        } else {
            OsStr::new("deno")
        };
        if let Some(version) = ask_deno(deno) {
            match Flags::for_deno(version, settings).as_deno_list() {
                Ok(list) if list.is_empty() => {}
                Ok(list) => _ = command.env("DENO_V8_FLAGS", list),
                Err(error) => tell(&error.to_string()),
            }
        }
        command
    }
}

fn path_with_shim(settings: &Settings) -> Option<OsString> {
    let others = path_without_shims()?;
    let folders = std::env::split_paths(&others);
    std::env::join_paths(std::iter::once(settings.shim_folder.clone()).chain(folders)).ok()
}

/// A Node is asked at each start, since a version manager's `node` chooses by folder and environment. `--version` takes
/// a tenth of the time that running a script does, and is refused along with a flag that this build lacks.
pub fn ask_node(node: &Path) -> Option<Build> {
    let ask = |flags: &[&str]| {
        let answer = version_text(node.as_os_str(), flags)?;
        answer.lines().find_map(v8_of_node)
    };
    let with_flag = ask(&[NO_SHORT_CALLS]);
    Some(Build {
        version: with_flag.or_else(|| ask(&[]))?,
        has_short_calls: with_flag.is_some(),
    })
}

/// For `v22.1.0`: the V8 of that Node, as exactly as the choice of flags needs it.
fn v8_of_node(node_version: &str) -> Option<Version> {
    let Version(major, minor) = Version::parse(node_version.strip_prefix('v')?)?;
    let reached = V8_FROM_NODE
        .iter()
        .rfind(|(node, _)| *node <= (major, minor));
    reached.map(|&(_, v8)| v8)
}

/// Deno prints a line `v8 VERSION` among others.
fn ask_deno(program: &OsStr) -> Option<Version> {
    version_text(program, &[])?
        .lines()
        .find_map(|line| Version::parse(line.strip_prefix("v8 ")?))
}

/// What it prints for `--version`.
fn version_text(program: &OsStr, flags: &[&str]) -> Option<String> {
    let output = Command::new(program)
        .args(flags)
        .arg("--version")
        .envs(path_without_shims().map(|path| ("PATH", path)))
        .env_remove("NODE_OPTIONS")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The words that run a script whose first line is like `#!/usr/bin/node`, which would pass the shim by.
fn node_in_shebang(script: &Path) -> Option<Vec<OsString>> {
    let mut line = String::new();
    BufReader::new(std::fs::File::open(script).ok()?.take(LONGEST_SHEBANG))
        .read_line(&mut line)
        .ok()?;
    let mut words: Vec<_> = line
        .strip_prefix("#!")?
        .split_whitespace()
        .map(OsString::from)
        .collect();
    let names_node = is_node(words.first()?);
    words.push(script.into());
    names_node.then_some(words)
}

fn is_node(program: &OsStr) -> bool {
    matches!(plain_name(program).as_str(), "node" | "nodejs")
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
