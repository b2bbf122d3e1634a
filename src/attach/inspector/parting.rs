//! Disconnecting without crashing the process.
//!
//! Node 18 to 24 die of SIGSEGV if their inspector has a message to send at the moment when it finds that the client
//! has gone. So we first switch off all that sends events, and wait until every request is answered.
//!
//! That cannot be done if we are killed, or if the process does not answer for now. A holder covers both: a second
//! process of ours that shares the socket, so that it stays open, and parts in the same way once we have gone.

use std::io::{self, ErrorKind, Read};
use std::net::{Shutdown, TcpStream};
use std::process::Child;
use std::time::{Duration, Instant};

use memchr::memmem;
use serde_json::json;
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

use super::timed_stream::TimedStream;
#[cfg(unix)]
use crate::attach::{HOLDER_COMMAND, helper};

const SILENCING_METHODS: [&str; 3] = ["NodeWorker.disable", "Debugger.disable", "Runtime.disable"];
/// Higher than any other request's id. Requests are answered in order, so its reply is the last.
const LAST_ID: u32 = 2_000_000_001;
/// Somebody is closing the inspector, and the process stands still until we have gone.
const CLOSE_FRAME: &[u8] = &[0x88, 0];
const BLOCK_BYTES: usize = 64 << 10;
/// For events that were on their way.
const QUIET_TIME: Duration = Duration::from_millis(50);

/// Closes the connection and returns true, unless the process does not fall silent in time.
///
/// It reads bytes and not frames, since a holder takes over at any point of one.
pub fn part(stream: &TcpStream, limit: Duration) -> bool {
    let has_timed_out =
        fall_silent(stream, limit).is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
    if !has_timed_out {
        stream.shutdown(Shutdown::Both).ok();
    }
    !has_timed_out
}

fn fall_silent(stream: &TcpStream, limit: Duration) -> io::Result<()> {
    let mut stream = TimedStream::new(stream.try_clone()?, limit)?;
    let deadline = stream.deadline;
    let mut socket = WebSocket::from_raw_socket(&mut stream, Role::Client, None);
    for (id, method) in (LAST_ID + 1 - SILENCING_METHODS.len() as u32..).zip(SILENCING_METHODS) {
        let request = json!({ "id": id, "method": method }).to_string();
        socket
            .send(Message::text(request))
            .map_err(io::Error::other)?;
    }

    let last_id = LAST_ID.to_string();
    let mut recent = Vec::new();
    while memmem::find(&recent, last_id.as_bytes()).is_none() {
        if recent.ends_with(CLOSE_FRAME) {
            return Ok(());
        }
        recent.drain(..recent.len().saturating_sub(last_id.len()));
        read_more(&mut stream, &mut recent)?;
    }
    while Instant::now() < deadline {
        stream.deadline = Instant::now() + QUIET_TIME;
        if read_more(&mut stream, &mut Vec::new()).is_err() {
            return Ok(());
        }
    }
    Err(ErrorKind::WouldBlock.into())
}

fn read_more(stream: &mut TimedStream, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut block = [0; BLOCK_BYTES];
    let read = stream.read(&mut block)?;
    bytes.extend_from_slice(&block[..read]);
    if read == 0 {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(())
}

/// The holder waits for its standard input to close, which dropping this does, as does our death.
pub struct ConnectionKeeper(Child);

impl ConnectionKeeper {
    #[cfg(unix)]
    pub fn start(stream: &TcpStream) -> io::Result<Self> {
        let socket = std::os::fd::OwnedFd::from(stream.try_clone()?);
        let mut command = helper::command(HOLDER_COMMAND)?;
        Ok(Self(command.stdout(socket).spawn()?))
    }

    #[cfg(not(unix))]
    pub fn start(_stream: &TcpStream) -> io::Result<Self> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn dismiss(mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The holder's whole life. Its standard output is the socket.
#[cfg(unix)]
pub fn hold_connection() -> io::Result<()> {
    use std::os::fd::AsFd;

    /// Longer than the snapshot of any heap that has room for one.
    const LIMIT: Duration = Duration::from_secs(900);

    helper::become_independent()?;
    helper::await_first_process()?;
    part(&io::stdout().as_fd().try_clone_to_owned()?.into(), LIMIT);
    Ok(())
}

#[cfg(not(unix))]
pub fn hold_connection() -> io::Result<()> {
    Ok(())
}
