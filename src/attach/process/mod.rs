//! A process on this machine: proving that it is a Node, opening its inspector, and closing that again.

#[cfg(target_os = "linux")]
mod guard;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod opening;
#[cfg(target_os = "linux")]
mod proof;
#[cfg(target_os = "linux")]
mod sockets;

#[cfg(not(target_os = "linux"))]
pub use self::elsewhere::{OpenedInspector, command_of, is_exposed, keep_guard, room_at};
#[cfg(target_os = "linux")]
pub use self::{
    guard::keep_guard, memory::room_at, opening::OpenedInspector, proof::command_of,
    sockets::is_exposed,
};

/// Only Linux has the `/proc` that makes a signal safe.
#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::net::SocketAddr;
    use std::path::PathBuf;

    use anyhow::{Result, bail};

    use crate::attach::headroom::Room;
    use crate::attach::inspector::Session;
    use crate::base::Cancellation;

    pub enum OpenedInspector {}

    impl OpenedInspector {
        pub fn open(_pid: i32, _leaving: &Cancellation) -> Result<(Self, Session)> {
            bail!("a pid works on Linux alone; start Node with --inspect, and give its HOST:PORT")
        }

        pub fn remarks(&self) -> Vec<String> {
            match *self {}
        }

        pub fn room(&self) -> Option<Room> {
            match *self {}
        }

        pub fn other_root(&self) -> Option<PathBuf> {
            match *self {}
        }

        pub fn close(self, _has_answered: bool) -> Result<&'static str> {
            match self {}
        }
    }

    pub fn command_of(_pid: i32) -> Option<Vec<String>> {
        None
    }

    pub fn is_exposed(address: SocketAddr) -> bool {
        !address.ip().is_loopback()
    }

    pub fn room_at(_address: SocketAddr) -> Option<Room> {
        None
    }

    pub fn keep_guard(_pid: i32) -> Result<()> {
        Ok(())
    }
}
