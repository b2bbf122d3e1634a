//! How much more memory a process can take before the machine or a cgroup kills it.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use procfs::process::{Process, all_processes};
use procfs::{Current, Meminfo, ProcessCGroup};

use super::sockets::{Listener, listeners, shares_namespace};
use crate::attach::headroom::Room;

const CGROUP_MOUNT: &str = "/sys/fs/cgroup";

/// What each version of cgroups calls things.
struct Hierarchy {
    folder: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// The line of `memory.stat` for the cache that the kernel drops before it kills.
    reclaimable: &'static str,
}

const VERSION_1: Hierarchy = Hierarchy {
    folder: "memory",
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    reclaimable: "total_inactive_file ",
};

const VERSION_2: Hierarchy = Hierarchy {
    folder: "",
    limit: "memory.max",
    usage: "memory.current",
    reclaimable: "inactive_file ",
};

/// The tightest of all limits.
pub fn room_of(process: &Process) -> Option<Room> {
    let available = Meminfo::current().ok().and_then(|info| info.mem_available);
    let of_machine = available.map(|bytes| Room {
        bytes,
        owner: "the machine",
    });
    let groups = process.cgroups().into_iter().flatten();
    let of_groups = groups.filter_map(|group| {
        Some(Room {
            bytes: room_in_group(Path::new(CGROUP_MOUNT), &group)?,
            owner: "its cgroup",
        })
    });
    of_groups.chain(of_machine).min_by_key(|room| room.bytes)
}

/// For the program whose inspector is at this address, if it runs on this machine. A tunnel's end does not count.
pub fn room_at(address: SocketAddr) -> Option<Room> {
    let opens_inspector =
        |word: &String| word.contains("--inspect") || word.contains("--remote-debugging-port");
    let is_owner = |process: &Process| {
        let is_at_address = |listener: &Listener| listener.address_to_dial() == address;
        process
            .cmdline()
            .is_ok_and(|words| words.iter().any(opens_inspector))
            && shares_namespace(process, "net")
            && listeners(process).is_ok_and(|own| own.iter().any(is_at_address))
    };
    room_of(&all_processes().ok()?.flatten().find(is_owner)?)
}

/// A limit on any group above counts too. Inside a container only the top one may be mounted.
fn room_in_group(mount: &Path, group: &ProcessCGroup) -> Option<u64> {
    let hierarchy = if group.hierarchy == 0 {
        VERSION_2
    } else if group.controllers.iter().any(|name| name == "memory") {
        VERSION_1
    } else {
        return None;
    };
    let groups_upward = Path::new(group.pathname.trim_start_matches('/')).ancestors();
    groups_upward
        .filter_map(|path| hierarchy.room_in(mount.join(hierarchy.folder).join(path)))
        .min()
}

impl Hierarchy {
    /// `None` without a limit.
    fn room_in(&self, folder: PathBuf) -> Option<u64> {
        let read = |name| std::fs::read_to_string(folder.join(name)).ok();
        let limit: u64 = read(self.limit)?.trim().parse().ok()?;
        let usage: u64 = read(self.usage)?.trim().parse().ok()?;
        let statistics = read("memory.stat").unwrap_or_default();
        let reclaimable = statistics
            .lines()
            .find_map(|line| line.strip_prefix(self.reclaimable)?.parse().ok());
        Some(limit.saturating_sub(usage.saturating_sub(reclaimable.unwrap_or(0))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(hierarchy: u32, files: &[(&str, &str)]) -> Option<u64> {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = mount.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let group = ProcessCGroup {
            hierarchy,
            controllers: vec!["memory".to_owned()],
            pathname: "/pod/app".to_owned(),
        };
        room_in_group(mount.path(), &group)
    }

    #[test]
    fn a_parent_s_limit_counts_and_its_idle_cache_is_free() {
        let files = [
            ("pod/app/memory.max", "max\n"),
            ("pod/app/memory.current", "10\n"),
            ("pod/memory.max", "1000\n"),
            ("pod/memory.current", "900\n"),
            ("pod/memory.stat", "active_file 7\ninactive_file 50\n"),
        ];
        assert_eq!(room(0, &files), Some(150));
        assert_eq!(room(0, &files[..2]), None);
    }

    #[test]
    fn a_container_of_version_1_sees_its_own_group_at_the_top() {
        let files = [
            ("memory/memory.limit_in_bytes", "500\n"),
            ("memory/memory.usage_in_bytes", "200\n"),
        ];
        assert_eq!(room(4, &files), Some(300));
    }
}
