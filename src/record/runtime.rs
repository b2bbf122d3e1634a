//! The command that the user has named.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::Tell;
use super::flags::Flags;
use super::launcher::Launch;
use super::stage::{StageSettings, path_without_shims};
use super::versions::ask_deno;

const BROWSERS: [&str; 5] = [
    "chrome",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
];
const LONGEST_SHEBANG: u64 = 256;

pub struct UsersCommand {
    /// As the user has typed it, or the interpreter of a script that names a Node by its path.
    name: OsString,
    arguments: Vec<OsString>,
}

impl UsersCommand {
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
        // On Windows `npm` is `npm.cmd`, which only a search with PATHEXT finds.
        let program = if cfg!(windows) {
            file.clone().into()
        } else {
            name.clone()
        };
        let mut words = node_in_shebang(&file).unwrap_or_else(|| vec![program]);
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
    pub fn recorded_command(&self, settings: &StageSettings, tell: Tell) -> Command {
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

fn path_with_shim(settings: &StageSettings) -> Option<OsString> {
    let others = path_without_shims()?;
    let folders = std::env::split_paths(&others);
    std::env::join_paths(std::iter::once(settings.shim_folder.clone()).chain(folders)).ok()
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
