//! A process's listening sockets, and reaching them in a container.

use std::fs::File;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result, anyhow};
use procfs::ProcResult;
use procfs::net::{TcpNetEntry, TcpState};
use procfs::process::{FDTarget, Process, all_processes};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use crate::attach::inspector::dial;
use crate::base::HashSet;

#[derive(Clone, Copy, PartialEq)]
pub struct Listener {
    pub address: SocketAddr,
    /// Tells it from a later one on the same port.
    pub inode: u64,
}

impl Listener {
    /// One that listens everywhere is reached on loopback.
    pub fn address_to_dial(self) -> SocketAddr {
        let ip = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        SocketAddr::new(ip, self.address.port())
    }
}

/// Of the process's whole network namespace.
fn socket_table(process: &Process) -> ProcResult<Vec<TcpNetEntry>> {
    let mut table = process.tcp()?;
    // The file is missing on a machine without IPv6.
    table.extend(process.tcp6().unwrap_or_default());
    Ok(table)
}

fn own_sockets(process: &Process, state: TcpState) -> ProcResult<Vec<TcpNetEntry>> {
    let mut table = socket_table(process)?;
    let mut inodes = HashSet::new();
    // A busy server closes descriptors while they are being listed.
    for descriptor in process.fd()?.flatten() {
        if let FDTarget::Socket(inode) = descriptor.target {
            inodes.insert(inode);
        }
    }
    table.retain(|socket| socket.state == state && inodes.contains(&socket.inode));
    Ok(table)
}

pub fn listeners(process: &Process) -> ProcResult<Vec<Listener>> {
    let sockets = own_sockets(process, TcpState::Listen)?.into_iter();
    let listeners = sockets.map(|socket| Listener {
        address: socket.local_address,
        inode: socket.inode,
    });
    Ok(listeners.collect())
}

pub fn has_clients(process: &Process, listener: Listener) -> ProcResult<bool> {
    let connected = own_sockets(process, TcpState::Established)?;
    Ok(connected
        .iter()
        .any(|socket| socket.local_address.port() == listener.address.port()))
}

/// Whether other machines can reach what listens at this address.
pub fn is_exposed(address: SocketAddr) -> bool {
    let listens_everywhere = |socket: &TcpNetEntry| {
        socket.state == TcpState::Listen
            && socket.local_address.port() == address.port()
            && socket.local_address.ip().is_unspecified()
    };
    let table = Process::myself().and_then(|ourselves| socket_table(&ourselves));
    !address.ip().is_loopback() || table.is_ok_and(|table| table.iter().any(listens_everywhere))
}

/// Of the program whose inspector is at this address, if it runs on this machine. A tunnel's end does not count.
pub fn pid_at(address: SocketAddr) -> Option<u32> {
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
    let owner = all_processes().ok()?.flatten().find(is_owner)?;
    Some(owner.pid.unsigned_abs())
}

/// `kind` is a name in `/proc/PID/ns`.
pub fn shares_namespace(process: &Process, kind: &str) -> bool {
    let identity = |path: String| {
        let metadata = std::fs::metadata(path).ok()?;
        Some((metadata.dev(), metadata.ino()))
    };
    identity(format!("/proc/self/ns/{kind}"))
        == identity(format!("/proc/{}/ns/{kind}", process.pid))
}

/// Runs `work` on a thread that has joined the process's network. A socket made there works on any thread.
fn in_network_of<T: Send>(process: &Process, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if shares_namespace(process, "net") {
        return work();
    }
    let namespace: File = process.open_relative("ns/net")?;
    let joined = || {
        move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network)).context(
            "no right to join its container's network; use sudo, or run v8scope inside the container",
        )?;
        work()
    };
    std::thread::scope(|scope| scope.spawn(joined).join())
        .map_err(|_| anyhow!("cannot join its container's network"))?
}

/// A port on the process's loopback.
pub fn listen_beside(process: &Process) -> Result<TcpListener> {
    in_network_of(process, || Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?))
}

pub fn dial_into(process: &Process, address: SocketAddr) -> Result<TcpStream> {
    in_network_of(process, || dial(address))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listener_and_its_clients_are_found_by_their_inodes() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = server.local_addr().unwrap();
        let ourselves = Process::myself().unwrap();
        let found = listeners(&ourselves).unwrap();
        let listener = *found.iter().find(|own| own.address == address).unwrap();
        assert!(!is_exposed(address));
        assert!(!has_clients(&ourselves, listener).unwrap());

        let _client = dial_into(&ourselves, address).unwrap();
        let _accepted = server.accept().unwrap();
        assert!(has_clients(&ourselves, listener).unwrap());
    }
}
