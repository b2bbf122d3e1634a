//! Requests and their replies, to the main thread or to a worker, on one connection.
//!
//! Nothing reads in the background. Whoever waits also takes the events that come meanwhile, and so keeps the list of
//! workers and notices the program's end.

use std::net::Shutdown;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::connection::{Connection, Transport};
use super::messages::{
    ContextCreated, ContextDestroyed, Envelope, Notification, RelayConnected, WorkerNotice,
    parse_body,
};
use super::parting::{ConnectionKeeper, part};
use crate::base::Cancellation;
use crate::base::units::{bytes, span};

/// How soon a wait notices that the user wants to leave.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// Once the user wants to leave or the program wants to exit, no answer is worth more.
const LAST_WAIT: Duration = Duration::from_secs(3);
/// Delays the exit of a program by no more than this.
const END_CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// It runs no code, and is refused once the main context is gone. The event for that takes `Runtime.enable`, with
/// which a server that logs each request loses half of its throughput.
const END_CHECK_METHOD: &str = "Runtime.globalLexicalScopeNames";

/// A thread that runs JavaScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TargetThread {
    Main,
    /// Counted from 1, in the order in which they were announced.
    Worker(usize),
}

impl TargetThread {
    /// As the manifest has it.
    pub fn number(self) -> usize {
        match self {
            Self::Main => 0,
            Self::Worker(number) => number,
        }
    }
}

/// How long a reply may take, and how much may come before it.
#[derive(Clone, Copy)]
pub struct Limit {
    pub time: Duration,
    pub bytes: u64,
}

impl Limit {
    /// The slowest ordinary request takes 0.2 s for a heap of 60 MiB.
    pub const USUAL: Self = Self::of(Duration::from_secs(15));

    pub const fn of(time: Duration) -> Self {
        Self {
            time,
            bytes: 512 << 20,
        }
    }
}

/// What went wrong with the connection, as opposed to a request that was refused.
#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    /// An answer may still come.
    Silent(Duration),
    /// Nothing more can be asked.
    Lost(String),
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Silent(waited) => write!(
                formatter,
                "no answer in {}: the process is stopped, swapping, or in a native call such as execSync; attach again once it runs",
                span(*waited)
            ),
            Self::Lost(cause) => formatter.write_str(cause),
        }
    }
}

impl std::error::Error for Trouble {}

#[derive(Clone, Copy)]
pub struct RequestId {
    isolate: TargetThread,
    number: u64,
    method: &'static str,
}

struct Worker {
    session_id: String,
    has_ended: bool,
}

/// The regular request that shows whether the program has ended.
struct EndCheck {
    last_sent: Instant,
    unanswered: Option<u64>,
}

pub struct Session {
    connection: Connection,
    /// Why nothing more can be asked.
    loss: Option<Trouble>,
    holder: Option<ConnectionKeeper>,
    requests: u64,
    received_bytes: u64,
    workers: Vec<Worker>,
    end_check: Option<EndCheck>,
    /// The first that was announced, if any is. The program ends with it.
    main_context: Option<i64>,
    has_program_ended: bool,
    /// The system's number for the relay's thread.
    pub relay_thread: Option<i64>,
    leaving: Cancellation,
}

impl Session {
    pub fn new(connection: Connection, leaving: Cancellation) -> Self {
        Self {
            connection,
            loss: None,
            holder: None,
            requests: 0,
            received_bytes: 0,
            workers: Vec::new(),
            end_check: None,
            main_context: None,
            has_program_ended: false,
            relay_thread: None,
            leaving,
        }
    }

    /// Those that are running, the main one first.
    pub fn isolates(&self) -> Vec<TargetThread> {
        let workers = (1..=self.workers.len()).map(TargetThread::Worker);
        let running = workers.filter(|&worker| self.is_running(worker));
        std::iter::once(TargetThread::Main).chain(running).collect()
    }

    pub fn is_running(&self, isolate: TargetThread) -> bool {
        match isolate {
            TargetThread::Main => true,
            TargetThread::Worker(number) => !self.workers[number - 1].has_ended,
        }
    }

    /// A program that has ended cannot exit until we disconnect.
    pub fn has_program_ended(&self) -> bool {
        self.has_program_ended
    }

    pub fn watch_for_end(&mut self) {
        self.end_check = Some(EndCheck {
            last_sent: Instant::now(),
            unanswered: None,
        });
    }

    fn send_end_check_if_due(&mut self) -> Result<()> {
        let is_due = |end_check: &EndCheck| {
            end_check.unanswered.is_none() && end_check.last_sent.elapsed() >= END_CHECK_INTERVAL
        };
        if self.end_check.as_ref().is_some_and(is_due) {
            self.end_check = Some(EndCheck {
                last_sent: Instant::now(),
                unanswered: Some(
                    self.send(TargetThread::Main, END_CHECK_METHOD, json!({}))?
                        .number,
                ),
            });
        }
        Ok(())
    }

    fn note_reply(&mut self, reply: &Envelope) {
        if let Some(end_check) = &mut self.end_check
            && end_check.unanswered == reply.id
        {
            end_check.unanswered = None;
            let refusal = reply.error.as_ref();
            self.has_program_ended |= refusal.is_some_and(|why| why.message.contains("context"));
        }
    }

    pub fn is_ending(&self) -> bool {
        self.has_program_ended || self.leaving.is_cancelled()
    }

    pub fn is_lost(&self) -> bool {
        self.loss.is_some()
    }

    /// Every later request fails with this cause.
    pub fn give_up(&mut self, cause: impl Into<String>) -> anyhow::Error {
        anyhow!(self.loss.insert(Trouble::Lost(cause.into())).clone())
    }

    /// For a connection that is closed, or has no inspector at its other end.
    fn break_off(&mut self, cause: String) -> anyhow::Error {
        self.connection.stream().shutdown(Shutdown::Both).ok();
        self.give_up(cause)
    }

    /// From now on the process is safe from our sudden end too. The relay sees to that itself.
    pub fn start_holder(&mut self) {
        let is_direct = matches!(self.connection.transport, Transport::WebSocket(_));
        // Without one there remains a small risk, which is no reason to refuse.
        if is_direct && self.holder.is_none() {
            self.holder = ConnectionKeeper::start(self.connection.stream()).ok();
        }
    }

    /// False if the process did not answer, and the holder has the connection now.
    pub fn disconnect(self) -> bool {
        #[cfg(target_os = "linux")]
        if let Transport::Relay(relay) = self.connection.transport {
            relay.part(LAST_WAIT);
            return true;
        }
        let has_parted = part(self.connection.stream(), LAST_WAIT);
        if has_parted && let Some(holder) = self.holder {
            holder.dismiss();
        }
        has_parted
    }

    pub fn call<Reply: DeserializeOwned>(
        &mut self,
        isolate: TargetThread,
        method: &'static str,
        params: Value,
    ) -> Result<Reply> {
        let request = self.send(isolate, method, params)?;
        self.reply(request, Limit::USUAL)
    }

    /// For a request whose reply holds nothing.
    pub fn command(
        &mut self,
        isolate: TargetThread,
        method: &'static str,
        params: Value,
    ) -> Result<()> {
        self.call(isolate, method, params).map(|IgnoredAny| ())
    }

    /// A reply that nobody waits for is dropped when it comes.
    pub fn send(
        &mut self,
        isolate: TargetThread,
        method: &'static str,
        params: Value,
    ) -> Result<RequestId> {
        self.requests += 1;
        let number = self.requests;
        let mut message = json!({ "id": number, "method": method, "params": params });
        if let TargetThread::Worker(worker) = isolate {
            let session_id = &self.workers[worker - 1].session_id;
            self.requests += 1;
            message = json!({
                "id": self.requests,
                "method": "NodeWorker.sendMessageToWorker",
                "params": { "sessionId": session_id, "message": message.to_string() },
            });
        }
        let sent = self.connection()?.send(message.to_string());
        sent.map_err(|error| self.break_off(cause_of(&error)))?;
        Ok(RequestId {
            isolate,
            number,
            method,
        })
    }

    pub fn reply<Reply: DeserializeOwned>(
        &mut self,
        request: RequestId,
        limit: Limit,
    ) -> Result<Reply> {
        self.reply_after_events(request, limit, &mut |_| Ok(()))
    }

    /// `take_event` gets the events that the request's isolate sends before its reply.
    pub fn reply_after_events<Reply: DeserializeOwned>(
        &mut self,
        request: RequestId,
        limit: Limit,
        take_event: &mut dyn FnMut(Notification) -> Result<()>,
    ) -> Result<Reply> {
        let method = request.method;
        let start = Instant::now();
        let mut deadline = start + limit.time;
        let bytes_before = self.received_bytes;
        loop {
            self.check_running(request.isolate)?;
            if self.is_ending() {
                deadline = deadline.min(Instant::now() + LAST_WAIT);
            }
            if self.received_bytes - bytes_before > limit.bytes {
                let most = bytes(limit.bytes);
                bail!(self.break_off(format!(
                    "the reply to {method} has no end after {most}; {NOT_V8}"
                )));
            }
            if Instant::now() >= deadline {
                return Err(self.silence(start.elapsed()));
            }
            let Some((isolate, envelope)) = self.receive(deadline)? else {
                continue;
            };
            if envelope.id == Some(request.number) {
                if let Some(refusal) = envelope.error {
                    bail!("the inspector refuses {method}: {}", refusal.message);
                }
                return parse_body(envelope.result.as_deref(), &format!("reply to {method}"));
            }
            if envelope.id.is_none() && isolate == request.isolate {
                take_event(Notification(envelope))?;
            }
        }
    }

    /// Takes events until then, or until the session is ending.
    pub fn idle_until(&mut self, deadline: Instant) -> Result<()> {
        while !self.is_ending() && Instant::now() < deadline {
            self.receive(deadline)?;
        }
        Ok(())
    }

    fn check_running(&self, isolate: TargetThread) -> Result<()> {
        anyhow::ensure!(self.is_running(isolate), "it has ended");
        Ok(())
    }

    /// While the session is ending, one wait in vain is enough.
    fn silence(&mut self, waited: Duration) -> anyhow::Error {
        let silent = Trouble::Silent(waited);
        if self.is_ending() {
            self.give_up("left without waiting for the process's answer")
        } else {
            anyhow!(silent)
        }
    }

    fn connection(&mut self) -> Result<&mut Connection> {
        match &self.loss {
            Some(loss) => Err(anyhow!(loss.clone())),
            None => Ok(&mut self.connection),
        }
    }

    /// `None` if nothing has come for a short while.
    fn receive(&mut self, deadline: Instant) -> Result<Option<(TargetThread, Envelope)>> {
        self.send_end_check_if_due()?;
        let deadline = deadline.min(Instant::now() + CHECK_INTERVAL);
        let received = self.connection()?.receive(deadline);
        let Some(text) = received.map_err(|error| self.break_off(cause_of(&error)))? else {
            return Ok(None);
        };
        self.received_bytes += text.len() as u64;
        self.unwrap_message(&text).map(Some).map_err(|error| {
            self.break_off(format!("a message is malformed ({error:#}); {NOT_V8}"))
        })
    }

    /// Notes what the message says about workers and the program's end. A worker's comes inside one of the main thread's.
    fn unwrap_message(&mut self, text: &str) -> Result<(TargetThread, Envelope)> {
        let event = Notification(serde_json::from_str(text)?);
        match event.method() {
            "" => self.note_reply(&event.0),
            "NodeWorker.attachedToWorker" => self.workers.push(Worker {
                session_id: event.params::<WorkerNotice>()?.session_id,
                has_ended: false,
            }),
            "NodeWorker.detachedFromWorker" => {
                if let Some(index) = self.worker_index(&event.params()?) {
                    self.workers[index].has_ended = true;
                }
            }
            "NodeWorker.receivedMessageFromWorker" => {
                let notice = event.params()?;
                if let Some(index) = self.worker_index(&notice) {
                    let envelope = serde_json::from_str(&notice.message)?;
                    return Ok((TargetThread::Worker(index + 1), envelope));
                }
            }
            "Relay.connected" => self.relay_thread = event.params::<RelayConnected>()?.thread_id,
            "Relay.programEnded" => self.has_program_ended = true,
            "Runtime.executionContextCreated" if self.main_context.is_none() => {
                self.main_context = Some(event.params::<ContextCreated>()?.context.id);
            }
            "Runtime.executionContextDestroyed" => {
                let destroyed = event.params::<ContextDestroyed>()?.execution_context_id;
                self.has_program_ended |= self.main_context == Some(destroyed);
            }
            _ => {}
        }
        Ok((TargetThread::Main, event.0))
    }

    fn worker_index(&self, notice: &WorkerNotice) -> Option<usize> {
        self.workers
            .iter()
            .rposition(|worker| worker.session_id == notice.session_id)
    }
}

const NOT_V8: &str = "check that the port is an inspector's, and that no proxy is in between";

fn cause_of(error: &tungstenite::Error) -> String {
    use tungstenite::Error::{AlreadyClosed, ConnectionClosed, Io, Protocol};
    use tungstenite::error::ProtocolError::ResetWithoutClosingHandshake;

    match error {
        AlreadyClosed | ConnectionClosed | Io(_) | Protocol(ResetWithoutClosingHandshake) => {
            "the connection was closed: the process died or was killed, or somebody closed its inspector; its own log may say which".to_owned()
        }
        _ => format!("a message is malformed or too long ({error}); {NOT_V8}"),
    }
}
