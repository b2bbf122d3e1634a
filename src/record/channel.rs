//! The socket between `record` and the recorded processes, and the JSON lines that cross it.
//!
//! A process sends a request and waits for its answer. Orders come at any time. `assets/hook/watcher.cjs` is the other end.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use interprocess::local_socket::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, Stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::input::{CutCause, LoopRecord, MAX_RECORD_BYTES, Process, Records, VitalFigures};

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    /// The launcher sends this alone, and waits for no answer.
    Launched(Launched),
    Started(Started),
    WantsSample {
        thread: usize,
        /// `None` if it is to have no snapshot.
        heap_bytes: Option<u64>,
    },
    TookSample(Box<TakenSample>),
    /// The text that a loader has made of a script.
    Compiled {
        name: String,
        text: String,
    },
    SawLoop(LoopRecord),
    TakesLastSamples,
    /// The profile that Node writes for its main thread at exit will lack what was live before the sampler was switched.
    ReplacesHeapProfile,
    ChangesUser,
    /// After a change of user it has started a worker, whose log `record` cannot measure.
    StartedUnseenThread,
    HasManyDescriptors,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Launched {
    /// Given if the process runs without the hook, and so will not connect.
    pub unwatched: Option<Process>,
    pub omitted: Vec<(Records, CutCause)>,
    pub refusals: Vec<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    #[serde(flatten)]
    pub process: Process,
    /// Those that the launcher has added. `None` if the launcher did not start it.
    pub flags: Option<Vec<String>>,
    pub heap_limit: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TakenSample {
    pub thread: usize,
    /// False if its snapshot could not be written.
    pub is_whole: bool,
    pub is_last: bool,
    /// False if the program started the allocation sampler.
    pub has_own_interval: bool,
    pub before: VitalFigures,
    pub after: VitalFigures,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum MonitorOrder {
    Snapshot,
    /// The process stops logging and sampling, and disconnects.
    End,
}

pub enum ChannelEvent {
    Request(Peer, Request),
    Closed(Peer),
}

/// One connection. A message to a process that has gone is dropped.
#[derive(Clone)]
pub struct Peer(Arc<Stream>);

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Peer {
    /// The process sets the V8 flags before its main thread gets the answer.
    pub fn answer(&self, answer: Value, flags: &[String]) {
        self.send(&json!({ "answer": answer, "flags": flags }));
    }

    pub fn set_flags(&self, flags: &[String]) {
        self.send(&json!({ "flags": flags }));
    }

    pub fn order(&self, order: MonitorOrder) {
        self.send(&json!({ "order": order }));
    }

    fn send(&self, message: &impl Serialize) {
        let line = serde_json::to_string(message).unwrap_or_default() + "\n";
        (&*self.0).write_all(line.as_bytes()).ok();
    }

    /// Ends with the connection, or once nobody takes the events.
    fn pass_on_requests<Event: From<ChannelEvent>>(self, events: &Sender<Event>) {
        let mut reader = BufReader::new(&*self.0);
        loop {
            let mut line = Vec::new();
            let read = (&mut reader)
                .take(MAX_RECORD_BYTES as u64)
                .read_until(b'\n', &mut line);
            if !read.is_ok_and(|length| length > 0) {
                break;
            }
            // A script or an argument may hold half of a surrogate pair, which is no valid text.
            let Ok(request) = serde_json::from_slice(&line) else {
                self.answer(Value::Null, &[]);
                continue;
            };
            let event = ChannelEvent::Request(self.clone(), request);
            if events.send(event.into()).is_err() {
                return;
            }
        }
        events.send(ChannelEvent::Closed(self).into()).ok();
    }
}

/// Accepts connections for as long as this process lives.
pub fn listen<Event: From<ChannelEvent> + Send + 'static>(
    address: &Path,
    events: Sender<Event>,
) -> io::Result<()> {
    let name = address.to_fs_name::<GenericFilePath>()?;
    let listener = ListenerOptions::new().name(name).create_sync()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().map_while(Result::ok) {
            let events = events.clone();
            std::thread::spawn(move || Peer(Arc::new(stream)).pass_on_requests(&events));
        }
    });
    Ok(())
}

pub fn send_once(address: &Path, request: &Request) {
    let name = address.to_fs_name::<GenericFilePath>();
    if let Ok(stream) = name.and_then(Stream::connect) {
        Peer(Arc::new(stream)).send(request);
    }
}
