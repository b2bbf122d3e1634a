//! The connection to a program: a websocket to its inspector's port, or our relay inside it.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message, Utf8Bytes, WebSocket};
use url::Url;

use super::MOST_MESSAGE_BYTES;
#[cfg(target_os = "linux")]
use super::relay::Relay;
use super::timed_stream::TimedStream;

/// An inspector's server has a thread of its own, so it answers however busy the program is.
const ANSWER_LIMIT: Duration = Duration::from_secs(5);
const MOST_LISTING_BYTES: usize = 4 << 20;
const MOST_HEADERS: usize = 64;
const NO_INSPECTOR: &str =
    "what listens there is no inspector; give the port of --inspect or --remote-debugging-port";

/// What answers lists no program. An inspector under `--inspect-publish-uid=stderr` answers so.
#[derive(Debug)]
pub struct HiddenUrl;

impl std::fmt::Display for HiddenUrl {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{NO_INSPECTOR}. Under --inspect-publish-uid=stderr, give the ws:// URL that Node printed"
        )
    }
}

/// Opens a socket. A container's ports take more than `dial` does.
pub type Dial<'a> = &'a dyn Fn(SocketAddr) -> Result<TcpStream>;

pub fn dial(address: SocketAddr) -> Result<TcpStream> {
    Ok(TcpStream::connect_timeout(&address, ANSWER_LIMIT)?)
}

pub struct Connection {
    pub(super) transport: Transport,
    /// The URLs of a browser's other pages.
    pub alternatives: Vec<String>,
}

pub(super) enum Transport {
    WebSocket(Box<WebSocket<TimedStream>>),
    #[cfg(target_os = "linux")]
    Relay(Relay),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedProgram {
    #[serde(rename = "type")]
    kind: String,
    web_socket_debugger_url: Option<String>,
}

impl Connection {
    /// Without a path, it connects to the first program or page that the inspector lists.
    pub fn open(address: SocketAddr, path: Option<&str>, dial: Dial) -> Result<Self> {
        let paths = match path {
            Some(path) => vec![path.to_owned()],
            None => listed_paths(address, dial)?,
        };
        let mut urls = paths.iter().map(|path| format!("ws://{address}{path}"));
        let url = urls
            .next()
            .context("that inspector lists no program and no page; open a page first")?;
        let limits = WebSocketConfig::default()
            .max_frame_size(Some(MOST_MESSAGE_BYTES))
            .max_message_size(Some(MOST_MESSAGE_BYTES));
        let stream = TimedStream::new(dial(address)?, ANSWER_LIMIT)?;
        match tungstenite::client::client_with_config(&url, stream, Some(limits)) {
            Ok((socket, _response)) => Ok(Self {
                transport: Transport::WebSocket(Box::new(socket)),
                alternatives: urls.collect(),
            }),
            Err(HandshakeError::Interrupted(_)) => Err(silence()),
            Err(HandshakeError::Failure(error)) => {
                bail!("{url} takes no connection ({error}); its page or program may have ended")
            }
        }
    }

    #[cfg(target_os = "linux")]
    pub(super) fn through(relay: Relay) -> Self {
        Self {
            transport: Transport::Relay(relay),
            alternatives: Vec::new(),
        }
    }

    pub(super) fn stream(&self) -> &TcpStream {
        match &self.transport {
            Transport::WebSocket(socket) => socket.get_ref().socket(),
            #[cfg(target_os = "linux")]
            Transport::Relay(relay) => relay.socket(),
        }
    }

    pub(super) fn send(&mut self, text: String) -> tungstenite::Result<()> {
        match &mut self.transport {
            Transport::WebSocket(socket) => socket.send(Message::text(text)),
            #[cfg(target_os = "linux")]
            Transport::Relay(relay) => Ok(relay.send(&text)?),
        }
    }

    /// `None` if no text has come by the deadline. What has come of one is kept for the next call.
    pub(super) fn receive(&mut self, deadline: Instant) -> tungstenite::Result<Option<Utf8Bytes>> {
        match self.next_text(deadline) {
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            text => text.map(Some),
        }
    }

    fn next_text(&mut self, deadline: Instant) -> tungstenite::Result<Utf8Bytes> {
        match &mut self.transport {
            Transport::WebSocket(socket) => read_text(socket, deadline),
            #[cfg(target_os = "linux")]
            Transport::Relay(relay) => Ok(relay.receive(deadline)?.try_into()?),
        }
    }
}

fn read_text(
    socket: &mut WebSocket<TimedStream>,
    deadline: Instant,
) -> tungstenite::Result<Utf8Bytes> {
    socket.get_mut().deadline = deadline;
    loop {
        match socket.read()? {
            Message::Text(text) => return Ok(text),
            Message::Close(_) => return Err(tungstenite::Error::ConnectionClosed),
            _ => {}
        }
    }
}

/// Only the paths are used, so that a listing cannot send us to another host.
fn listed_paths(address: SocketAddr, dial: Dial) -> Result<Vec<String>> {
    let mut stream = TimedStream::new(dial(address)?, ANSWER_LIMIT)?;
    let request = format!("GET /json/list HTTP/1.1\r\nHost: {address}\r\n\r\n");
    stream.write_all(request.as_bytes())?;
    let listed: Vec<ListedProgram> =
        serde_json::from_slice(&read_body(&mut stream)?).map_err(|_| anyhow!(NO_INSPECTOR))?;
    let programs = listed
        .into_iter()
        .filter(|program| matches!(program.kind.as_str(), "node" | "deno" | "page"));
    let urls = programs.filter_map(|program| Url::parse(&program.web_socket_debugger_url?).ok());
    Ok(urls.map(|url| url.path().to_owned()).collect())
}

/// Node keeps the connection open, so only `Content-Length` tells where the body ends.
fn read_body(stream: &mut TimedStream) -> Result<Vec<u8>> {
    let mut response = Vec::new();
    let mut block = [0; 8192];
    loop {
        let read = stream.read(&mut block).map_err(explain_read_error)?;
        response.extend_from_slice(&block[..read]);
        ensure!(
            read > 0 && response.len() <= MOST_LISTING_BYTES,
            NO_INSPECTOR
        );
        if let Some(body) = whole_body(&response)? {
            return Ok(body.to_owned());
        }
    }
}

fn whole_body(bytes: &[u8]) -> Result<Option<&[u8]>> {
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut response = httparse::Response::new(&mut headers);
    let parsed = response.parse(bytes).map_err(|_| anyhow!(NO_INSPECTOR))?;
    let httparse::Status::Complete(body_start) = parsed else {
        return Ok(None);
    };
    ensure!(response.code != Some(404), HiddenUrl);
    let length = response
        .headers
        .iter()
        .find(|header| header.name.eq_ignore_ascii_case("content-length"))
        .and_then(|header| str::from_utf8(header.value).ok()?.parse::<usize>().ok())
        .context(NO_INSPECTOR)?;
    Ok(bytes[body_start..].get(..length))
}

fn explain_read_error(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::WouldBlock => silence(),
        _ => anyhow!(error).context(NO_INSPECTOR),
    }
}

fn silence() -> anyhow::Error {
    anyhow!(
        "no answer in {} s: the process is stopped, or {NO_INSPECTOR}",
        ANSWER_LIMIT.as_secs()
    )
}
