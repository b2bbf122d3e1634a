//! Opening a line in the user's editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::input::Disk;
use crate::source::Location;

const BUILDS_OF_VS_CODE: [&str; 6] = [
    "code", "codium", "vscodium", "cursor", "windsurf", "positron",
];
const JETBRAINS_EDITORS: [&str; 11] = [
    "idea",
    "intellij",
    "webstorm",
    "phpstorm",
    "pycharm",
    "rubymine",
    "goland",
    "clion",
    "rider",
    "rustrover",
    "studio",
];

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
    // On Windows `code` is `code.cmd`, which only a search with PATHEXT finds.
    let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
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
        .unwrap_or_else(|| if cfg!(windows) { "code" } else { "vi" }.to_owned())
}

/// No shell is involved, and the path is absolute, so a name from a log is never an option or a command.
fn arguments(program: &str, path: &Path, location: &Location) -> Vec<OsString> {
    let line = location.line().unwrap_or(1);
    let mut with_position = path.as_os_str().to_owned();
    with_position.push(format!(":{line}:{}", location.column().unwrap_or(1)));
    let name = Path::new(program)
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    // As in `code-insiders` and `webstorm64.exe`.
    match name
        .split('-')
        .next()
        .unwrap_or_default()
        .trim_end_matches("64")
    {
        name if BUILDS_OF_VS_CODE.contains(&name) => vec!["--goto".into(), with_position],
        name if JETBRAINS_EDITORS.contains(&name) => {
            vec!["--line".into(), line.to_string().into(), path.into()]
        }
        "hx" | "subl" | "zed" => vec![with_position],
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_of_editors_gets_the_line_in_its_own_way() {
        let words = |program| arguments(program, Path::new("/a.js"), &Location::new(None, 3, 5));
        assert_eq!(words("/opt/code-insiders"), ["--goto", "/a.js:3:5"]);
        assert_eq!(words("webstorm64.exe"), ["--line", "3", "/a.js"]);
        assert_eq!(words("vim"), ["+3", "/a.js"]);
    }
}
