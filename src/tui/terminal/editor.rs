//! Opening a line in the user's editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::input::Disk;
use crate::source::Location;

pub fn command(location: &Location) -> Result<Command> {
    let script = location.script.as_ref().context("this is in no file")?;
    let path = script.local_paths().into_iter().find(|path| path.is_file());
    let path = path.with_context(|| format!("{} is no file on this machine", script.name()))?;
    Disk::default()
        .read_source(&path)
        .with_context(|| format!("not opened: {}", path.display()))?;
    ensure!(
        location
            .line()
            .is_none_or(|line| script.has_line_in(&path, line)),
        "not opened: {} on disk differs from the line that ran",
        location.short()
    );
    let words = shlex::split(&editor()).context("cannot split $EDITOR into words")?;
    let (program, options) = words.split_first().context("$EDITOR names no program")?;
    let mut command = Command::new(program);
    command
        .args(options)
        .args(arguments(program, &path, location));
    // Standard input may be the pipe that the log came through.
    #[cfg(unix)]
    if let Ok(terminal) = std::fs::File::open("/dev/tty") {
        command.stdin(terminal);
    }
    Ok(command)
}

fn editor() -> String {
    let mut choices = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok());
    choices
        .find(|editor| !editor.trim().is_empty())
        .unwrap_or_else(|| "vi".to_owned())
}

/// No shell is involved, and the path is absolute, so a name from a log is never an option or a command.
fn arguments(program: &str, path: &Path, location: &Location) -> Vec<OsString> {
    let line = location.line().unwrap_or(1);
    let mut with_position = path.as_os_str().to_owned();
    with_position.push(format!(":{line}:{}", location.column().unwrap_or(1)));
    match Path::new(program)
        .file_stem()
        .and_then(|name| name.to_str())
    {
        Some("code" | "codium" | "cursor") => vec!["--goto".into(), with_position],
        Some("hx" | "subl" | "zed") => vec![with_position],
        _ => vec![format!("+{line}").into(), path.into()],
    }
}

pub fn run(mut command: Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("cannot run {name}; set $EDITOR"))?;
    ensure!(status.success(), "{name} ended with {status}");
    Ok(())
}
