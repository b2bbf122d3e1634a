//! Which runtimes a command can end up in, and what they can record.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Kinds;
use crate::v8log::Version;

/// Node 12, the first with `v8.writeHeapSnapshot` and a trace file that can be named.
const OLDEST_WITH_SAMPLES: Version = Version(7, 4);
/// That of Node 22, in which Maglev is off from 22.9 on.
const V8_OF_NODE_22: Version = Version(12, 4);
const BROWSERS: [&str; 5] = [
    "chrome",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
];
const LONGEST_SHEBANG: u64 = 256;

#[derive(Clone)]
pub struct Node {
    /// The binary itself, past any version manager.
    pub executable: PathBuf,
    /// Of its V8.
    pub version: Version,
}

pub struct Runtimes {
    /// With the interpreter in front, if the program is a script that names a Node by its path.
    pub command: Vec<OsString>,
    /// The command's own program, if that is a Node.
    pub named_node: Option<Node>,
    pub node_on_path: Option<Node>,
    /// The version of its V8.
    pub deno: Option<Version>,
}

impl Runtimes {
    /// Refuses what cannot be recorded. Only programs named like a runtime are run: any other might act on the arguments.
    pub fn find(command: &[OsString], runs: &[Kinds]) -> Result<Self> {
        let program = command
            .first()
            .context("name the command to run, as in: v8scope record -- npm test")?;
        let file = locate(program).with_context(|| {
            format!("cannot run {}: there is no such program", program.display())
        })?;
        let mut words = node_in_shebang(&file).unwrap_or_else(|| vec![program.clone()]);
        words.extend_from_slice(&command[1..]);
        let mut runtimes = Self {
            command: words,
            named_node: None,
            node_on_path: None,
            deno: None,
        };

        let program = &runtimes.command[0];
        let usable_node = |program: &OsStr| Node::ask(program)?.able_to(runs);
        match plain_name(program).as_str() {
            "node" | "nodejs" => {
                let node = usable_node(program)?;
                runtimes.node_on_path = if program == "node" {
                    Some(node.clone())
                } else {
                    usable_node("node".as_ref()).ok()
                };
                runtimes.named_node = Some(node);
            }
            "deno" => {
                ensure!(
                    !runs.iter().any(|kinds| kinds.takes_samples()),
                    "--gc-stats, --heap and --allocations work with Node only; Deno has --maps and --profile"
                );
                runtimes.deno = Some(ask_deno(program)?);
            }
            name if BROWSERS.contains(&name) => bail!(
                "record cannot drive a browser; run: {name} --no-sandbox \
                 --js-flags=\"--log-maps --log-ic --log-deopt\", then v8scope in the same folder"
            ),
            _ => {
                let has_node = locate("node".as_ref()).is_some();
                runtimes.node_on_path =
                    has_node.then(|| usable_node("node".as_ref())).transpose()?;
                runtimes.deno = ask_deno("deno".as_ref()).ok();
            }
        }
        Ok(runtimes)
    }

    pub fn runs_maglev_without_positions(&self) -> bool {
        let node = self.named_node.as_ref().or(self.node_on_path.as_ref());
        let version = node.map(|node| node.version).or(self.deno);
        version.is_some_and(|version| version.maglev_loses_positions() && version > V8_OF_NODE_22)
    }
}

impl Node {
    fn ask(program: &OsStr) -> Result<Self> {
        let answer = output_of(
            program,
            &["-p", "process.versions.v8 + '\\n' + process.execPath"],
        )?;
        let mut lines = answer.lines();
        let version = lines
            .find_map(Version::parse)
            .with_context(|| format!("{} did not say which V8 it has", program.display()))?;
        let executable = lines.next().map(PathBuf::from).or_else(|| locate(program));
        Ok(Self {
            executable: executable.unwrap_or_else(|| program.into()),
            version,
        })
    }

    fn able_to(self, runs: &[Kinds]) -> Result<Self> {
        let version = self.version;
        for kinds in runs {
            ensure!(
                !kinds.maps || version.map_flags().is_some(),
                "V8 {version} cannot log maps; use Node 10 or later"
            );
            ensure!(
                !kinds.takes_samples() || version >= OLDEST_WITH_SAMPLES,
                "--gc-stats, --heap and --allocations need Node 12 or later"
            );
        }
        Ok(self)
    }
}

/// Deno prints a line `v8 VERSION` among others.
fn ask_deno(program: &OsStr) -> Result<Version> {
    output_of(program, &["--version"])?
        .lines()
        .find_map(|line| Version::parse(line.strip_prefix("v8 ")?))
        .with_context(|| format!("{} did not say which V8 it has", program.display()))
}

fn output_of(program: &OsStr, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program)
        .args(arguments)
        .env_remove("NODE_OPTIONS")
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {}", program.display()))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn locate(program: &OsStr) -> Option<PathBuf> {
    which::which(program).ok()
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
    let is_node = matches!(plain_name(words.first()?).as_str(), "node" | "nodejs");
    words.push(script.into());
    is_node.then_some(words)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_old_node_cannot_record_is_refused() {
        let refusal = |version, kinds: Kinds| {
            let node = Node {
                executable: "node".into(),
                version,
            };
            node.able_to(&kinds.runs()).err().unwrap().to_string()
        };
        assert!(refusal(Version(6, 2), Kinds::default()).contains("Node 10 or later"));
        assert!(
            refusal(
                Version(6, 8),
                Kinds {
                    heap: true,
                    ..Kinds::default()
                }
            )
            .contains("Node 12 or later")
        );
    }
}
