//! The temporary folder of one run: the hook, the shim, and what they need to find the recording.
//!
//! A process that has changed its user, or has outlived the recording, may still have the hook in `NODE_OPTIONS`, and
//! Node does not start if it cannot load that. So everyone may read the hook, and it stays for as long as it is named.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::RecordedRun;
use super::node_arguments::PACKAGE_MANAGER;
use crate::base::private;

/// It is in the `#!` line of the shim, the `node` that comes first on `PATH`.
#[cfg(unix)]
pub const SHIM_ARGUMENT: &str = "--as-node-on-path";

/// Code in a folder of this name counts as the runtime's.
pub const HOOK_FOLDER: &str = "v8scope-hook";
const PRIVATE_FOLDER: &str = "private";
const SETTINGS_FILE: &str = "settings.json";
const PUBLIC_FILE_MODE: u32 = 0o644;
const PUBLIC_FOLDER_MODE: u32 = 0o755;

macro_rules! hook_files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../assets/hook/", $name)))),*]
    };
}

const HOOK_FILES: &[(&str, &str)] = &hook_files![
    "children.cjs",
    "compiled-scripts.cjs",
    "coverage.cjs",
    "garbage.cjs",
    "hook.cjs",
    "interrupts.cjs",
    "link.cjs",
    "loop.cjs",
    "loop-reports.cjs",
    "recording.cjs",
    "relaunch.cjs",
    "replies.cjs",
    "samples.cjs",
    "schedule.cjs",
    "settings.cjs",
    "signals.cjs",
    "start.cjs",
    "stop-signals.cjs",
    "vitals.cjs",
    "watcher.cjs",
    "workers.cjs"
];

/// What the launcher and the hook read. `assets/hook/settings.cjs` describes the fields that the hook uses.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StageSettings {
    /// The hook's folder.
    pub stage: PathBuf,
    pub launcher: Option<PathBuf>,
    pub shim_folder: PathBuf,
    pub preload: String,
    pub address: PathBuf,
    pub package_manager: String,
    /// Of the recording.
    pub folder: String,
    pub run: RecordedRun,
}

impl StageSettings {
    /// `None` once the recording has ended, and for another user.
    pub fn read(stage: &Path) -> Option<Self> {
        let json = fs::read(stage.join(PRIVATE_FOLDER).join(SETTINGS_FILE)).ok()?;
        serde_json::from_slice(&json).ok()
    }

    /// From now on a Node that starts is not recorded.
    pub fn withdraw(&self) {
        fs::remove_file(self.private_file(SETTINGS_FILE)).ok();
    }

    pub fn private_file(&self, name: &str) -> PathBuf {
        self.stage.join(PRIVATE_FOLDER).join(name)
    }

    pub fn hook_flag(&self) -> String {
        format!("--require={}", self.stage.join("hook.cjs").display())
    }
}

pub struct Stage {
    root: PathBuf,
    settings: StageSettings,
}

impl Stage {
    pub fn new(run: RecordedRun, recording: &Path) -> Result<Self> {
        let folder = recording
            .to_str()
            .context("V8 needs a folder whose name is valid Unicode")?;
        let root = tempfile::TempDir::with_prefix_in("v8scope-", temporary_folder())
            .context("cannot make a temporary folder; set TMPDIR")?;
        // Coverage tools leave out what is below `node_modules`.
        let stage = root.path().join("node_modules").join(HOOK_FOLDER);
        let mut settings = StageSettings {
            launcher: cfg!(unix).then(std::env::current_exe).transpose()?,
            shim_folder: stage.join("bin"),
            package_manager: PACKAGE_MANAGER.to_owned(),
            folder: folder.to_owned(),
            stage,
            run,
            ..StageSettings::default()
        };
        settings.preload = as_node_option(&settings.hook_flag());
        settings.address = socket_address(&settings, root.path());
        install(&settings).context("cannot write to the temporary folder; set TMPDIR")?;
        Ok(Self {
            root: root.keep(),
            settings,
        })
    }

    pub fn settings(&self) -> &StageSettings {
        &self.settings
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.settings.withdraw();
        if !may_be_named_by_a_process(&self.root) {
            fs::remove_dir_all(&self.root).ok();
        } else if cfg!(windows) {
            fs::remove_dir_all(&self.settings.shim_folder).ok();
        }
    }
}

fn install(settings: &StageSettings) -> Result<()> {
    fs::create_dir_all(&settings.shim_folder)?;
    // From the shim's folder up to the temporary one.
    for folder in settings.shim_folder.ancestors().take(4) {
        private::set_mode(folder, PUBLIC_FOLDER_MODE)?;
    }
    for (name, text) in HOOK_FILES {
        let path = settings.stage.join(name);
        fs::write(&path, text)?;
        private::set_mode(&path, PUBLIC_FILE_MODE)?;
    }
    private::create_folder(&settings.stage.join(PRIVATE_FOLDER))?;
    fs::write(
        settings.private_file(SETTINGS_FILE),
        serde_json::to_vec(settings)?,
    )?;
    write_shim(settings)
}

/// `NODE_OPTIONS` takes quotes from Node 12 on, so they are only used where a path needs them.
fn as_node_option(flag: &str) -> String {
    if flag.contains([' ', '\\', '"']) {
        serde_json::Value::from(flag).to_string()
    } else {
        flag.to_owned()
    }
}

/// `$TMPDIR` if every user can enter it, and if its path fits into a `#!` line and a socket's address. Otherwise `/tmp`.
/// The path has no link in it, as Node names the modules there.
#[cfg(unix)]
fn temporary_folder() -> PathBuf {
    use std::os::unix::fs::PermissionsExt;

    const LONGEST_PATH: usize = 40;
    const OTHERS_MAY_ENTER: u32 = 0o001;

    let is_open = |folder: &Path| {
        let metadata = folder.metadata();
        metadata.is_ok_and(|metadata| metadata.permissions().mode() & OTHERS_MAY_ENTER != 0)
    };
    let is_suitable = |folder: &&PathBuf| {
        let name = folder.to_string_lossy();
        let is_plain = name.len() <= LONGEST_PATH && !name.contains([' ', ':', ',']);
        is_plain && folder.ancestors().all(is_open) && super::folder::is_writable(folder)
    };
    let candidates =
        [std::env::temp_dir(), "/tmp".into()].map(|folder| folder.canonicalize().unwrap_or(folder));
    let suitable = candidates.iter().find(is_suitable);
    suitable.unwrap_or(&candidates[0]).clone()
}

#[cfg(not(unix))]
fn temporary_folder() -> PathBuf {
    std::env::temp_dir()
}

#[cfg(unix)]
fn socket_address(settings: &StageSettings, _root: &Path) -> PathBuf {
    settings.private_file("socket")
}

#[cfg(not(unix))]
fn socket_address(_settings: &StageSettings, root: &Path) -> PathBuf {
    Path::new(r"\\.\pipe").join(root.file_name().unwrap_or_default())
}

/// The shim is this binary, run by a `#!` line: a shell would drop environment variables whose names it does not like.
/// Other users may not run it, so their search of `PATH` goes on to the next `node`.
#[cfg(unix)]
fn write_shim(settings: &StageSettings) -> Result<()> {
    let interpreter = settings.stage.join("v8scope");
    std::os::unix::fs::symlink(std::env::current_exe()?, &interpreter)?;
    let shim = settings.shim_folder.join("node");
    let argument = SHIM_ARGUMENT;
    fs::write(&shim, format!("#!{} {argument}\n", interpreter.display()))?;
    Ok(private::set_mode(&shim, private::FOLDER_MODE)?)
}

/// The shim is this binary under Node's name.
#[cfg(not(unix))]
fn write_shim(settings: &StageSettings) -> Result<()> {
    let shim = settings.shim_folder.join("node.exe");
    fs::copy(std::env::current_exe()?, shim)?;
    Ok(())
}

/// Whether a process has the folder in its environment or on its command line, as a daemon of the command has.
#[cfg(target_os = "linux")]
fn may_be_named_by_a_process(folder: &Path) -> bool {
    let name = folder.as_os_str().as_encoded_bytes();
    let Ok(processes) = fs::read_dir("/proc") else {
        return true;
    };
    let mut files = processes
        .flatten()
        .flat_map(|process| ["environ", "cmdline"].map(|name| process.path().join(name)));
    files.any(|file| fs::read(file).is_ok_and(|text| memchr::memmem::find(&text, name).is_some()))
}

#[cfg(not(target_os = "linux"))]
fn may_be_named_by_a_process(_folder: &Path) -> bool {
    true
}

/// Whether it names the hook or the shim, of this recording or of one around it.
pub fn is_ours(word: &OsStr) -> bool {
    word.to_string_lossy().contains(HOOK_FOLDER)
}

pub fn path_without_shims() -> Option<OsString> {
    let path = std::env::var_os("PATH")?;
    let folders = std::env::split_paths(&path).filter(|folder| !is_ours(folder.as_os_str()));
    std::env::join_paths(folders).ok()
}
