//! Proving that SIGUSR1 is safe to send. It kills any process that does not catch it.

use std::ffi::OsStr;
use std::fs::File;

use anyhow::{Result, anyhow, bail, ensure};
use object::elf::{FileHeader64, SHT_DYNSYM, SHT_SYMTAB};
use object::read::elf::FileHeader;
use object::{Endianness, ReadCache};
use procfs::ProcError;
use procfs::process::{Process, Status, all_processes};

use crate::base::text::list_some;

/// In the signal masks of `/proc/PID/status`.
const SIGUSR1_BIT: u64 = 0x200;
/// `node::Start`, which Node's binary defines or takes from libnode. Deno and Bun share only its add-on interface.
const NODE_ENTRY: &[u8] = b"_ZN4node5StartEiPPc";
const PIDS_NAMED: usize = 8;
const RESTART: &str =
    "restart it with --inspect=127.0.0.1:PORT and give that address, or under `v8scope record`";

/// A Node that is running, and that will survive the signal.
pub fn proved_node(pid: i32) -> Result<Process> {
    let process = Process::new(pid).map_err(|error| explain(error, pid))?;
    let status = process.status().map_err(|error| explain(error, pid))?;
    check_state(&status)?;
    let binary = process
        .open_relative("exe")
        .map_err(|error| explain(error, pid))?;
    if !is_node(binary) {
        let way_out = match list_of_node_children(pid) {
            Some(children) => format!("it has started Node as pid {children}"),
            None => "`pgrep -a node` lists those. For Deno or Chromium, give the HOST:PORT of an open inspector".to_owned(),
        };
        bail!(
            "pid {pid} is `{}` and no Node, so it was sent no signal; {way_out}",
            status.name
        );
    }
    check_signal_masks(status.sigcgt, status.sigblk)?;
    ensure!(
        !hides_its_url(&process),
        "--inspect-publish-uid hides its inspector's URL, so we could not close that again; {RESTART}"
    );
    Ok(process)
}

pub(super) fn explain(error: ProcError, pid: i32) -> anyhow::Error {
    match error {
        ProcError::NotFound(_) => anyhow!(
            "no process has pid {pid}, or it has no program; `pgrep -a node` lists the Nodes"
        ),
        ProcError::PermissionDenied(_) => anyhow!(
            "no right to look into pid {pid}; run v8scope as that process's user, or with sudo"
        ),
        other => anyhow!("cannot read /proc/{pid}: {other}"),
    }
}

fn check_state(status: &Status) -> Result<()> {
    let pid = status.pid;
    ensure!(
        status.tgid == pid,
        "{pid} is a thread; give its process, pid {}",
        status.tgid
    );
    match status.state.chars().next() {
        Some('Z' | 'X') => bail!("pid {pid} has exited; `pgrep -a node` lists the Nodes"),
        Some('T' | 't') => bail!("pid {pid} is stopped; let it go on first, as with `fg`"),
        _ => Ok(()),
    }
}

fn check_signal_masks(caught: u64, blocked: u64) -> Result<()> {
    if caught & SIGUSR1_BIT != 0 {
        return Ok(());
    }
    ensure!(
        blocked & SIGUSR1_BIT == 0,
        "this Node blocks the signal that opens its inspector: it has only just started, or runs under --disable-sigusr1 or the permission model; try again, or {RESTART}"
    );
    bail!(
        "this Node does not catch the signal that opens its inspector, and would die of it: the program has removed a handler of its own; {RESTART}"
    )
}

/// By its symbols, since any file can be named `node`, and Node can have any name.
fn is_node(binary: File) -> bool {
    let data = ReadCache::new(binary);
    let search = || -> object::Result<bool> {
        let header = FileHeader64::<Endianness>::parse(&data)?;
        let endian = header.endian()?;
        let sections = header.sections(endian, &data)?;
        for kind in [SHT_DYNSYM, SHT_SYMTAB] {
            let symbols = sections.symbols(endian, &data, kind)?;
            let mut names = symbols
                .iter()
                .map(|symbol| symbols.symbol_name(endian, symbol));
            if names.any(|name| name == Ok(NODE_ENTRY)) {
                return Ok(true);
            }
        }
        Ok(false)
    };
    search().unwrap_or(false)
}

fn hides_its_url(process: &Process) -> bool {
    let mut options = process.cmdline().unwrap_or_default().join(" ");
    let environment = process.environ().unwrap_or_default();
    if let Some(more) = environment.get(OsStr::new("NODE_OPTIONS")) {
        options += &format!(" {}", more.display());
    }
    let mut uses = options.split("--inspect-publish-uid").skip(1);
    uses.any(|rest| {
        let places = rest.split_whitespace().next().unwrap_or_default();
        !places.contains("http")
    })
}

/// The Nodes that a shell, a package manager or a cluster has started, at any depth.
pub(super) fn list_of_node_children(pid: i32) -> Option<String> {
    let stats = all_processes()
        .ok()?
        .filter_map(|process| process.ok()?.stat().ok());
    let mut others: Vec<_> = stats.collect();
    let mut parents = vec![pid];
    let mut nodes = Vec::new();
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |stat| stat.ppid == parent) {
            parents.push(child.pid);
            if File::open(format!("/proc/{}/exe", child.pid)).is_ok_and(is_node) {
                nodes.push(child.pid.to_string());
            }
        }
    }
    (!nodes.is_empty()).then(|| list_some(nodes, PIDS_NAMED))
}

/// The words that started the process, unless it has written a title over them.
pub fn command_of(pid: i32) -> Option<Vec<String>> {
    let words = Process::new(pid).ok()?.cmdline().ok()?;
    (words.len() > 1).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_caught_signal_is_safe() {
        let refusal = |caught, blocked| check_signal_masks(caught, blocked).unwrap_err();
        assert!(check_signal_masks(0x4202, 0).is_ok());
        assert!(refusal(0x4002, 0).to_string().contains("would die"));
        assert!(refusal(0x4002, 0x200).to_string().contains("blocks"));
    }
}
