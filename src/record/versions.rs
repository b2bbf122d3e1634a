//! Asking a runtime for its version.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use super::flags::{NO_SHORT_CALLS, NodeBuild};
use super::stage::path_without_shims;
use crate::v8log::Version;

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

/// A Node is asked at each start, since a version manager's `node` chooses by folder and environment. `--version` takes
/// a tenth of the time that running a script does, and is refused along with a flag that this build lacks.
pub fn ask_node(node: &Path) -> Option<NodeBuild> {
    let ask = |flags: &[&str]| {
        let answer = version_text(node.as_os_str(), flags)?;
        answer.lines().find_map(v8_of_node)
    };
    let with_flag = ask(&[NO_SHORT_CALLS]);
    Some(NodeBuild {
        version: with_flag.or_else(|| ask(&[]))?,
        has_short_calls: with_flag.is_some(),
    })
}

/// For `v22.1.0`: the V8 of that Node, as exactly as the choice of flags needs it.
pub fn v8_of_node(node_version: &str) -> Option<Version> {
    let Version(major, minor) = Version::parse(node_version.strip_prefix('v')?)?;
    let reached = V8_FROM_NODE
        .iter()
        .rfind(|(node, _)| *node <= (major, minor));
    reached.map(|&(_, v8)| v8)
}

/// Deno prints a line `v8 VERSION` among others.
pub fn ask_deno(program: &OsStr) -> Option<Version> {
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
