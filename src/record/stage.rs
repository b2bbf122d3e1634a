//! The temporary folder of one run: for each Node a shim and a copy of the hook, and the markers of all processes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};
use serde_json::json;
use tempfile::TempDir;

use super::Kinds;
use super::flags::{self, Folders};
use super::markers::Markers;
use super::runtime::{Node, Runtimes};
use super::shim::Launcher;
use crate::input::ManifestWriter;

const HOOK_FILES: [(&str, &str); 5] = [
    ("hook.cjs", include_str!("../../assets/hook/hook.cjs")),
    (
        "redirect.cjs",
        include_str!("../../assets/hook/redirect.cjs"),
    ),
    ("samples.cjs", include_str!("../../assets/hook/samples.cjs")),
    (
        "schedule.cjs",
        include_str!("../../assets/hook/schedule.cjs"),
    ),
    ("signals.cjs", include_str!("../../assets/hook/signals.cjs")),
];

pub struct Stage {
    scratch: TempDir,
    /// The scratch folder with no link in its path, as Node names the modules in it.
    root: PathBuf,
    recording: PathBuf,
    kinds: Kinds,
}

impl Stage {
    pub fn new(kinds: Kinds, recording: PathBuf) -> io::Result<Self> {
        let scratch = TempDir::with_prefix("v8scope-")?;
        let stage = Self {
            root: scratch.path().canonicalize()?,
            scratch,
            recording,
            kinds,
        };
        fs::create_dir(stage.markers().0)?;
        Ok(stage)
    }

    pub fn markers(&self) -> Markers {
        Markers(self.root.join("markers"))
    }

    /// Leaves the folder in place.
    pub fn keep(self) -> PathBuf {
        self.scratch.keep()
    }

    pub fn command(&self, runtimes: &Runtimes) -> Result<Command> {
        let (program, arguments) = runtimes
            .command
            .split_first()
            .context("name the command to run")?;
        let mut command = match &runtimes.named_node {
            Some(node) => self.install(node, "named")?.command(arguments),
            None => {
                let mut command = Command::new(program);
                command.args(arguments);
                command
            }
        };
        if let Some(node) = &runtimes.node_on_path {
            self.install(node, "found")?;
            command.env("PATH", self.path_with_shim("found")?);
        }
        if let Some(version) = runtimes.deno {
            command.env(
                "DENO_V8_FLAGS",
                flags::for_deno(version, self.kinds, self.folders()?)?,
            );
        }
        Ok(command)
    }

    fn folders(&self) -> Result<Folders<'_>> {
        let paths = self.recording.to_str().zip(self.root.to_str());
        let (recording, scratch) =
            paths.context("V8 needs folders whose names are valid Unicode")?;
        Ok(Folders { recording, scratch })
    }

    fn install(&self, node: &Node, name: &str) -> Result<Launcher> {
        let prefix = self.root.join(name);
        // Code in a folder of this name counts as the runtime's.
        let hook = prefix.join("v8scope-hook");
        fs::create_dir_all(&hook)?;
        for (name, text) in HOOK_FILES {
            fs::write(hook.join(name), text)?;
        }
        let launcher = Launcher {
            node: node.executable.clone(),
            flags: flags::for_node(node.version, self.kinds, self.folders()?),
            permissions: flags::permissions(self.folders()?),
            hook: hook.join("hook.cjs"),
            redirect: hook.join("redirect.cjs"),
        };
        let settings = json!({
            "shim": write_shim(&launcher, &prefix)?,
            "folder": self.recording,
            "manifest": ManifestWriter::path_in(&self.recording),
            "markers": self.markers().0,
            "heap": self.kinds.heap,
            "gcStats": self.kinds.gc_stats,
            "allocations": self.kinds.allocations,
            "everyMs": self.kinds.every.unwrap_or_default().as_millis() as u64,
        });
        fs::write(hook.join("settings.json"), settings.to_string())?;
        Ok(launcher)
    }

    fn path_with_shim(&self, name: &str) -> Result<OsString> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            std::iter::once(self.root.join(name).join("path")).chain(std::env::split_paths(&path));
        Ok(std::env::join_paths(folders)?)
    }
}

/// Writes `bin/node`, and `path/node` in a folder that holds nothing else.
#[cfg(unix)]
fn write_shim(launcher: &Launcher, prefix: &Path) -> Result<Option<PathBuf>> {
    use std::os::unix::fs::{PermissionsExt, symlink};

    /// What programs look for from `process.execPath`.
    const NEIGHBOURS: [&str; 6] = [
        "bin/npm",
        "bin/npx",
        "bin/corepack",
        "include",
        "lib",
        "share",
    ];
    /// Older kernels read no more of a `#!` line.
    const LONGEST_FIRST_LINE: usize = 127;

    let interpreter = prefix.join("v8scope");
    symlink(std::env::current_exe()?, &interpreter)?;
    let first_line = format!("#!{} {}", interpreter.display(), super::shim::SHIM_ARGUMENT);
    let shim = prefix.join("bin/node");
    fs::create_dir(prefix.join("bin"))?;
    fs::write(
        &shim,
        format!("{first_line}\n{}\n", serde_json::to_string(launcher)?),
    )?;
    fs::set_permissions(&shim, PermissionsExt::from_mode(0o755))?;
    let may_run = rustix::fs::access(&shim, rustix::fs::Access::EXEC_OK).is_ok();
    anyhow::ensure!(
        may_run
            && first_line.len() <= LONGEST_FIRST_LINE
            && first_line.split_whitespace().count() == 2,
        "cannot run a program in {}; set TMPDIR to a short path with no spaces, where programs may run",
        prefix.display()
    );

    fs::create_dir(prefix.join("path"))?;
    symlink(&shim, prefix.join("path/node"))?;
    let real_prefix = launcher.node.ancestors().nth(2).unwrap_or(&launcher.node);
    for neighbour in NEIGHBOURS {
        symlink(real_prefix.join(neighbour), prefix.join(neighbour))?;
    }
    Ok(Some(shim))
}

#[cfg(not(unix))]
fn write_shim(_launcher: &Launcher, _prefix: &Path) -> Result<Option<PathBuf>> {
    Ok(None)
}
