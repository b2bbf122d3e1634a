//! Opening a line in the user's editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::v8log::{Location, Spot};

pub fn command(location: &Location) -> Result<Command> {
    let path = location.local_path().filter(|path| path.is_file());
    let path = path.with_context(|| {
        format!(
            "{} is no file on this machine",
            location.script.as_deref().unwrap_or("this")
        )
    })?;
    let editor = ["EDITOR", "VISUAL"].iter().find_map(|name| {
        std::env::var(name)
            .ok()
            .filter(|editor| !editor.trim().is_empty())
    });
    let words = shlex::split(editor.as_deref().unwrap_or("vi"))
        .context("cannot split $EDITOR into words")?;
    let (program, options) = words.split_first().context("$EDITOR names no program")?;
    let mut command = Command::new(program);
    command.args(options).args(arguments(
        program,
        &path,
        location.spot.unwrap_or(Spot::FIRST),
    ));
    // Standard input may be the pipe that the log came through.
    #[cfg(unix)]
    if let Ok(terminal) = std::fs::File::open("/dev/tty") {
        command.stdin(terminal);
    }
    Ok(command)
}

/// No shell is involved, and the path is absolute, so a name from a log is never an option or a command.
fn arguments(program: &str, path: &Path, spot: Spot) -> Vec<OsString> {
    let mut with_position = path.as_os_str().to_owned();
    with_position.push(format!(":{}:{}", spot.line, spot.column));
    match Path::new(program)
        .file_stem()
        .and_then(|name| name.to_str())
    {
        Some("code" | "codium" | "cursor") => vec!["--goto".into(), with_position],
        Some("hx" | "subl" | "zed") => vec![with_position],
        _ => vec![format!("+{}", spot.line).into(), path.into()],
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
