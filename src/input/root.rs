//! The root of a container's file system.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::Result;

/// It stays readable after the container's last process has ended.
pub struct ProcessRoot(File);

impl ProcessRoot {
    pub fn open(folder: &Path) -> io::Result<Self> {
        File::open(folder).map(Self)
    }

    /// Gives `read` a path by which we reach the container's file. No link or `..` in it leads out to our own files.
    #[cfg(target_os = "linux")]
    pub fn with_path<T>(&self, path: &Path, read: fn(&Path) -> Result<T>) -> Result<T> {
        use std::os::fd::AsRawFd;

        use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};

        let without_opening = OFlags::PATH | OFlags::CLOEXEC;
        let confined = ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS;
        let found = openat2(&self.0, path, without_opening, Mode::empty(), confined)
            .map_err(io::Error::from)?;
        read(Path::new(&format!("/proc/self/fd/{}", found.as_raw_fd())))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn with_path<T>(&self, _path: &Path, _read: fn(&Path) -> Result<T>) -> Result<T> {
        anyhow::bail!(
            "{:?} is a container, which only Linux can look into",
            self.0
        )
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn an_absolute_link_stays_inside_the_container() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("app.js"), "inside").unwrap();
        std::os::unix::fs::symlink("/../app.js", folder.path().join("link.js")).unwrap();
        let root = ProcessRoot::open(folder.path()).unwrap();
        let read = |path: &Path| Ok(std::fs::read_to_string(path)?);
        assert_eq!(
            root.with_path(Path::new("/link.js"), read).unwrap(),
            "inside"
        );
    }
}
