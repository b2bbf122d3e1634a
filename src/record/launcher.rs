//! Starting a Node with our flags. The launcher is this binary, and becomes that Node, so the pid, the descriptors and
//! the environment stay what the parent has made them. Whatever goes wrong, the Node still starts.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::channel::{self, Launched, Request};
use super::flags::Flags;
use super::folder::is_writable;
use super::node_arguments::NodeArguments;
#[cfg(unix)]
use super::stage::SHIM_ARGUMENT;
use super::stage::{StageSettings, is_ours, path_without_shims};
use super::versions::ask_node;
use crate::input::Process;

/// The hook gives it first, and then the stage, the Node, and its whole command line.
#[cfg(unix)]
const HOOK_ARGUMENT: &str = "--as-node";
/// As a shell's.
#[cfg(unix)]
const NOT_FOUND_STATUS: i32 = 127;

pub struct Launch<'a> {
    pub node: PathBuf,
    /// What the Node is to see as its own name.
    #[cfg_attr(
        not(unix),
        expect(dead_code, reason = "only Unix has a name apart from the path")
    )]
    pub name: &'a OsStr,
    pub arguments: &'a [OsString],
}

impl Launch<'_> {
    /// `settings` is `None` once the recording has ended.
    pub fn command(&self, settings: Option<&StageSettings>) -> Command {
        let mut command = Command::new(&self.node);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, self.name);

        // While `NODE_OPTIONS` is set, Node ignores the one in an env file.
        let inherited = std::env::var("NODE_OPTIONS").unwrap_or_default();
        let own_options = without_preload(&inherited);
        if own_options.is_empty() && !inherited.is_empty() {
            command.env_remove("NODE_OPTIONS");
        } else if own_options != inherited {
            command.env("NODE_OPTIONS", &own_options);
        }

        let has_our_flags = self.arguments.iter().any(|word| is_ours(word));
        match settings {
            Some(settings) if !has_our_flags => {
                let own = NodeArguments::parse(self.arguments, &own_options);
                command.args(self.recording_flags(settings, &own));
            }
            // A version manager that looks for the next `node` on `PATH` would find the shim again and again.
            _ => _ = command.envs(path_without_shims().map(|path| ("PATH", path))),
        }
        command.args(self.arguments);
        command
    }

    fn recording_flags(&self, settings: &StageSettings, own: &NodeArguments) -> Vec<String> {
        let marker = settings.hook_flag();
        if own.runs_package_manager() {
            return vec![marker];
        }
        // V8 writes a log that it cannot open to the program's standard output.
        if !is_writable(Path::new(&settings.folder)) {
            return Vec::new();
        }
        let Some(build) = ask_node(&self.node) else {
            let refusal = format!(
                "{} is not recorded, since it did not say its version",
                self.node.display()
            );
            let report = Launched {
                refusals: vec![refusal],
                ..Launched::default()
            };
            channel::send_once(&settings.address, &Request::Launched(report));
            return Vec::new();
        };
        let flags = Flags::for_node(build, settings, own);
        let report = Launched {
            unwatched: (!flags.is_watched).then(|| Process {
                pid: std::process::id(),
                arguments: own.script_and_arguments(),
            }),
            omitted: flags.omitted,
            refusals: flags.refusals,
        };
        channel::send_once(&settings.address, &Request::Launched(report));
        if !flags.is_watched {
            return flags.words;
        }
        // The hook finds our flags between the two markers, and hides them all from the program.
        [vec![marker.clone()], flags.words, vec![marker]].concat()
    }
}

fn without_preload(node_options: &str) -> String {
    let mut words: Vec<_> = node_options.split(' ').collect();
    words.retain(|word| !is_ours(word.as_ref()));
    words.join(" ")
}

/// If this process was started as the launcher, it becomes Node. It then only returns with an error.
#[cfg(unix)]
pub fn run_if_launcher() -> anyhow::Result<()> {
    use std::os::unix::process::CommandExt;

    use anyhow::Context;

    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let (stage, launch) = match &words[..] {
        [first, stage, node, name, arguments @ ..] if first == HOOK_ARGUMENT => {
            let launch = Launch {
                node: node.into(),
                name,
                arguments,
            };
            (PathBuf::from(stage), launch)
        }
        [first, shim, arguments @ ..] if first == SHIM_ARGUMENT => {
            let Ok(node) = which::which_in("node", path_without_shims(), ".") else {
                eprintln!("node: command not found");
                std::process::exit(NOT_FOUND_STATUS);
            };
            let launch = Launch {
                node,
                name: "node".as_ref(),
                arguments,
            };
            (stage_of_shim(Path::new(shim)), launch)
        }
        _ => return Ok(()),
    };
    let settings = StageSettings::read(&stage);
    Err(launch.command(settings.as_ref()).exec())
        .with_context(|| format!("cannot run {}", launch.node.display()))
}

/// Windows cannot replace a process, so the shim waits for its Node, and ends with that one's status.
#[cfg(not(unix))]
pub fn run_if_launcher() -> anyhow::Result<()> {
    let shim = std::env::current_exe()?;
    let Some(stage) = shim
        .ancestors()
        .nth(2)
        .filter(|stage| stage.ends_with(super::stage::HOOK_FOLDER))
    else {
        return Ok(());
    };
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let launch = Launch {
        node: which::which_in("node", path_without_shims(), ".")?,
        name: "node".as_ref(),
        arguments: &arguments,
    };
    // The console sends its Ctrl-C to the Node too.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default())?;
    let status = launch
        .command(StageSettings::read(stage).as_ref())
        .status()?;
    std::process::exit(status.code().unwrap_or(1))
}

#[cfg(unix)]
fn stage_of_shim(shim: &Path) -> PathBuf {
    let shim = shim.canonicalize().unwrap_or_default();
    shim.ancestors().nth(2).unwrap_or(&shim).to_owned()
}
