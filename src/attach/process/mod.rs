//! A process on this machine: proving that it is a Node, and reaching it through an inspector that closes again at once.

#[cfg(target_os = "linux")]
mod guard;
#[cfg(target_os = "linux")]
mod inspector_port;
#[cfg(target_os = "linux")]
mod opening;
#[cfg(target_os = "linux")]
mod proof;
#[cfg(target_os = "linux")]
mod sockets;

use std::path::PathBuf;

#[cfg(not(target_os = "linux"))]
pub use self::elsewhere::{command_of, enter, is_exposed, keep_guard, pid_at};
#[cfg(target_os = "linux")]
pub use self::{
    guard::keep_guard,
    opening::enter,
    proof::command_of,
    sockets::{is_exposed, pid_at},
};
use super::inspector::Session;

/// A way into a program.
pub struct OpenSession {
    pub session: Session,
    /// What the user should know before anything is taken.
    pub remarks: Vec<String>,
    /// The folder that is `/` to the process, unless that is our own.
    pub other_root: Option<PathBuf>,
}

/// Only Linux has the `/proc` that makes a signal safe.
#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::net::SocketAddr;

    use anyhow::{Result, bail};

    use super::OpenSession;
    use crate::base::Cancellation;

    pub fn enter(_pid: i32, _leaving: &Cancellation, _tell: &dyn Fn(&str)) -> Result<OpenSession> {
        bail!("a pid works on Linux alone; start Node with --inspect, and give its HOST:PORT")
    }

    pub fn command_of(_pid: i32) -> Option<Vec<String>> {
        None
    }

    pub fn is_exposed(address: SocketAddr) -> bool {
        !address.ip().is_loopback()
    }

    pub fn pid_at(_address: SocketAddr) -> Option<u32> {
        None
    }

    pub fn keep_guard(_pid: i32) -> Result<()> {
        Ok(())
    }
}
