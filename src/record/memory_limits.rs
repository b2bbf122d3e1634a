//! How much more memory a process can take before it runs into the limit of the machine, a cgroup or `ulimit`.

use std::path::{Path, PathBuf};

use procfs::process::{Limit, LimitValue, Process};
use procfs::{Current, Meminfo, ProcessCGroup};

use super::Room;

const CGROUP_MOUNT: &str = "sys/fs/cgroup";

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
pub fn room_of(pid: u32) -> Option<Room> {
    let process = Process::new(pid.try_into().ok()?).ok()?;
    let available = Meminfo::current().ok().and_then(|info| info.mem_available);
    let rooms = [
        (room_in_groups(&process), "its cgroup"),
        (room_below_ulimit(&process), "its ulimit"),
        (available, "the machine"),
    ];
    let known = rooms.into_iter().filter_map(|(bytes, owner)| {
        Some(Room {
            bytes: bytes?,
            owner,
        })
    });
    known.min_by_key(|room| room.bytes)
}

/// From a debugging container, the process's cgroup is only mounted in the process's own file system.
fn room_in_groups(process: &Process) -> Option<u64> {
    let roots = ["/".to_owned(), format!("/proc/{}/root", process.pid)];
    let mounts = roots.map(|root| Path::new(&root).join(CGROUP_MOUNT));
    let groups = process.cgroups().ok()?.0;
    let rooms = mounts.iter().flat_map(|mount| {
        groups
            .iter()
            .filter_map(|group| room_in_group(mount, group))
    });
    rooms.min()
}

fn room_below_ulimit(process: &Process) -> Option<u64> {
    let limits = process.limits().ok()?;
    let status = process.status().ok()?;
    let room = |limit: Limit, used_kib: Option<u64>| match limit.soft_limit {
        LimitValue::Value(most) => Some(most.saturating_sub(used_kib? << 10)),
        LimitValue::Unlimited => None,
    };
    let rooms = [
        room(limits.max_data_size, status.vmdata),
        room(limits.max_address_space, status.vmsize),
    ];
    rooms.into_iter().flatten().min()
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
