//! Waking the loader when a file or folder that it follows may have changed.

use std::path::Path;
use std::sync::Arc;
use std::thread::{sleep, spawn};
use std::time::Duration;

use super::Progress;

/// V8 writes each record by itself, so changes are gathered for this long.
#[cfg(target_os = "linux")]
const GATHERING_TIME: Duration = Duration::from_millis(50);
/// For when the system cannot tell of changes.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// Its thread ends at the first change after the load is cancelled.
pub struct Watcher {
    #[cfg(target_os = "linux")]
    inotify: Option<Arc<std::os::fd::OwnedFd>>,
}

#[cfg(target_os = "linux")]
impl Watcher {
    pub fn start(progress: &Arc<Progress>) -> Self {
        use rustix::fs::inotify::{CreateFlags, init};

        // A user has only so many instances.
        let Ok(inotify) = init(CreateFlags::CLOEXEC).map(Arc::new) else {
            wake_regularly(progress.clone());
            return Self { inotify: None };
        };
        let events = inotify.clone();
        let progress = progress.clone();
        spawn(move || {
            let mut unread = [0; 4096];
            while !progress.is_cancelled() {
                rustix::io::read(&events, &mut unread).ok();
                progress.wake();
                sleep(GATHERING_TIME);
            }
        });
        Self {
            inotify: Some(inotify),
        }
    }

    /// Must be called again after each change, since another file may have the name now.
    pub fn watch(&self, path: &Path) {
        use rustix::fs::inotify::{WatchFlags, add_watch};

        let Some(inotify) = &self.inotify else {
            return;
        };
        let names =
            WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::MASK_ADD;
        add_watch(inotify, path, names | WatchFlags::MODIFY).ok();
        add_watch(inotify, path.with_file_name("."), names).ok();
    }
}

#[cfg(not(target_os = "linux"))]
impl Watcher {
    pub fn start(progress: &Arc<Progress>) -> Self {
        wake_regularly(progress.clone());
        Self {}
    }

    pub fn watch(&self, _path: &Path) {}
}

fn wake_regularly(progress: Arc<Progress>) {
    spawn(move || {
        while !progress.is_cancelled() {
            sleep(LOOK_INTERVAL);
            progress.wake();
        }
    });
}
