//! The program named `node` that starts the real one with our flags. It is this binary, run by a `#!` line: a shell
//! would drop environment variables whose names it does not like.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

/// The argument in the `#!` line.
pub const SHIM_ARGUMENT: &str = "--as-node";
/// They run `node` by `PATH`, and find their own files by `process.execPath`.
const UNTOUCHED_MANAGERS: [&str; 7] = [
    "npm", "npm-cli", "npx", "npx-cli", "pnpm", "pnpx", "corepack",
];
const OPTIONS_WITH_VALUE: [&str; 10] = [
    "-r",
    "--require",
    "--import",
    "--loader",
    "--experimental-loader",
    "-C",
    "--conditions",
    "--env-file",
    "--allow-fs-read",
    "--allow-fs-write",
];
const PERMISSION_OPTIONS: [&str; 2] = ["--permission", "--experimental-permission"];

/// How to start one Node.
#[derive(Deserialize, Serialize)]
pub struct Launcher {
    pub node: PathBuf,
    pub flags: Vec<String>,
    /// What the hook needs under Node's permission model.
    pub permissions: Vec<String>,
    pub hook: PathBuf,
    /// The part of the hook that only leads children to the shim.
    pub redirect: PathBuf,
}

impl Launcher {
    pub fn command(&self, arguments: &[OsString]) -> Command {
        let (options, script) = split_at_script(arguments);
        let stem = script.and_then(|script| Path::new(script).file_stem()?.to_str());
        let mut command = Command::new(&self.node);
        match stem {
            Some(manager) if UNTOUCHED_MANAGERS.contains(&manager) => {}
            // Yarn runs scripts with `process.execPath`.
            Some(manager) if is_yarn(manager) => {
                command.arg("--require").arg(&self.redirect);
            }
            _ => {
                if uses_permission_model(options) {
                    command.args(&self.permissions);
                }
                command.args(&self.flags).arg("--require").arg(&self.hook);
            }
        }
        command.args(arguments);
        command
    }
}

/// A project may keep its own, as `yarn-4.5.0.cjs`.
fn is_yarn(stem: &str) -> bool {
    let version = stem.strip_prefix("yarn-").unwrap_or_default();
    matches!(stem, "yarn" | "yarnpkg") || version.starts_with(|first: char| first.is_ascii_digit())
}

/// Node's own options, and the script.
fn split_at_script(arguments: &[OsString]) -> (&[OsString], Option<&OsStr>) {
    let mut is_value = false;
    for (index, argument) in arguments.iter().enumerate() {
        if !is_value && !argument.as_encoded_bytes().starts_with(b"-") {
            return (&arguments[..index], Some(argument));
        }
        is_value = OPTIONS_WITH_VALUE.iter().any(|option| argument == option);
    }
    (arguments, None)
}

fn uses_permission_model(options: &[OsString]) -> bool {
    let inherited = std::env::var("NODE_OPTIONS").unwrap_or_default();
    let mut all = options
        .iter()
        .filter_map(|option| option.to_str())
        .chain(inherited.split_whitespace());
    all.any(|option| PERMISSION_OPTIONS.contains(&option))
}

/// If this process was started as the shim, it becomes Node. It then only returns with an error.
#[cfg(unix)]
pub fn run_if_shim() -> anyhow::Result<()> {
    use std::os::unix::process::CommandExt;

    use anyhow::Context;

    let arguments: Vec<_> = std::env::args_os().collect();
    let [_, first, shim, rest @ ..] = &arguments[..] else {
        return Ok(());
    };
    if first != SHIM_ARGUMENT {
        return Ok(());
    }
    let text = std::fs::read_to_string(shim)?;
    let (_interpreter, json) = text.split_once('\n').unwrap_or_default();
    let launcher: Launcher = serde_json::from_str(json)?;
    Err(launcher.command(rest).exec())
        .with_context(|| format!("cannot run {}", launcher.node.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launched(arguments: &str) -> String {
        let launcher = Launcher {
            node: "node".into(),
            flags: vec!["--prof".into()],
            permissions: vec!["--allow".into()],
            hook: "hook".into(),
            redirect: "redirect".into(),
        };
        let arguments: Vec<_> = arguments.split(' ').map(OsString::from).collect();
        let command = launcher.command(&arguments);
        let words: Vec<_> = command
            .get_args()
            .map(|word| word.to_str().unwrap())
            .collect();
        words.join(" ")
    }

    #[test]
    fn package_managers_are_not_recorded() {
        assert_eq!(launched("/usr/bin/npm test"), "/usr/bin/npm test");
        assert_eq!(
            launched("-r a.js /x/pnpm.cjs test"),
            "-r a.js /x/pnpm.cjs test"
        );
        assert_eq!(
            launched("yarn-4.5.0.cjs test"),
            "--require redirect yarn-4.5.0.cjs test"
        );
        assert_eq!(launched("app.js npm"), "--prof --require hook app.js npm");
    }

    #[test]
    fn the_hook_gets_its_permissions_only_where_node_checks_them() {
        assert_eq!(
            launched("--permission a.js"),
            "--allow --prof --require hook --permission a.js"
        );
        assert_eq!(
            launched("a.js --permission"),
            "--prof --require hook a.js --permission"
        );
    }
}
