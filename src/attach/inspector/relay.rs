//! The private channel to a Node: a worker thread in it, `assets/attach/relay.js`, that passes messages on.
//!
//! An inspector's port lets any local user run code in the process. So it is only used to start the relay, and can be
//! closed after that. The relay calls us on a port that is open until it has done so, and proves itself with a secret.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::de::IgnoredAny;
use serde_json::json;
use tungstenite::handshake::client::generate_key;

use super::MOST_MESSAGE_BYTES;
use super::TargetThread;
use super::evaluation::SCRIPT_NAME;
use super::timed_stream::TimedStream;
use super::{Connection, Session};

const START: &str = include_str!("../../../assets/attach/start-relay.js");
const RELAY: &str = include_str!("../../../assets/attach/relay.js");
/// A worker starts in under 0.1 s on an idle machine.
const START_LIMIT: Duration = Duration::from_secs(5);
/// The relay greets at once, so this only holds up a stranger who has found the port.
const GREETING_LIMIT: Duration = Duration::from_millis(500);
const ACCEPT_INTERVAL: Duration = Duration::from_millis(5);

/// JSON messages, one on each line.
pub(super) struct Relay {
    reader: BufReader<TimedStream>,
    /// What has come of the next message.
    line: Vec<u8>,
}

/// `listener` is on the process's loopback.
pub fn start_relay(session: &mut Session, listener: &TcpListener) -> Result<Connection> {
    let greeting = generate_key();
    let response = generate_key();
    let port = listener.local_addr()?.port();
    let meeting = json!({ "port": port, "greeting": greeting, "response": response });
    let source = json!(format!("{RELAY}{SCRIPT_NAME}"));
    let IgnoredAny = session
        .evaluate_with_require(TargetThread::Main, &format!("{START}({source}, {meeting})"))?;

    listener.set_nonblocking(true)?;
    let deadline = Instant::now() + START_LIMIT;
    while Instant::now() < deadline {
        let Ok((stream, _)) = listener.accept() else {
            std::thread::sleep(ACCEPT_INTERVAL);
            continue;
        };
        if let Ok(mut relay) = Relay::greeted_with(&greeting, stream) {
            relay.send(&response)?;
            return Ok(Connection::through(relay));
        }
    }
    bail!("its worker thread did not call back")
}

impl Relay {
    fn greeted_with(greeting: &str, stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        let mut reader = BufReader::new(TimedStream::new(stream, GREETING_LIMIT)?);
        let expected = format!("{greeting}\n");
        let mut heard = vec![0; expected.len()];
        reader.read_exact(&mut heard)?;
        if heard != expected.as_bytes() {
            return Err(ErrorKind::PermissionDenied.into());
        }
        Ok(Self {
            reader,
            line: Vec::new(),
        })
    }

    pub fn socket(&self) -> &TcpStream {
        self.reader.get_ref().socket()
    }

    pub fn send(&mut self, text: &str) -> io::Result<()> {
        self.reader
            .get_mut()
            .write_all(format!("{text}\n").as_bytes())
    }

    /// Fails with `WouldBlock` at the deadline.
    pub fn receive(&mut self, deadline: Instant) -> io::Result<Vec<u8>> {
        self.reader.get_mut().deadline = deadline;
        let room = MOST_MESSAGE_BYTES.saturating_sub(self.line.len());
        (&mut self.reader)
            .take(room as u64)
            .read_until(b'\n', &mut self.line)?;
        if !self.line.ends_with(b"\n") {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(std::mem::take(&mut self.line))
    }

    /// The relay disconnects from the inspector when we stop sending, and then closes its end.
    pub fn part(mut self, limit: Duration) {
        self.socket().shutdown(Shutdown::Write).ok();
        self.reader.get_mut().deadline = Instant::now() + limit;
        io::copy(&mut self.reader, &mut io::sink()).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call_with(words: &[u8]) -> (TcpStream, io::Result<Relay>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        caller.write_all(words).unwrap();
        (
            caller,
            Relay::greeted_with("secret", listener.accept().unwrap().0),
        )
    }

    #[test]
    fn a_caller_without_the_greeting_is_turned_away() {
        assert!(call_with(b"secreT\n").1.is_err());
    }

    #[test]
    fn a_message_that_comes_in_parts_is_kept_across_a_deadline() {
        let (mut caller, relay) = call_with(b"secret\n{\"id\"");
        let mut relay = relay.unwrap();
        let soon = Instant::now() + Duration::from_millis(20);
        assert_eq!(
            relay.receive(soon).unwrap_err().kind(),
            ErrorKind::WouldBlock
        );
        caller.write_all(b":1}\n").unwrap();
        assert_eq!(
            relay.receive(Instant::now() + START_LIMIT).unwrap(),
            b"{\"id\":1}\n"
        );
    }
}
