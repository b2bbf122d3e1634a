//! An inspector on loopback that answers as a small Node would, unless a test says otherwise.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::spawn;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::heap::tests::process_holding;

pub const SOURCE: &str = "function spin() {\n  for (;;);\n}\n";

pub struct Request {
    pub method: String,
    pub params: Value,
    id: Value,
    /// The session of the worker that it is for.
    pub worker: Option<String>,
}

impl Request {
    pub fn evaluates(&self, part: &str) -> bool {
        self.params["expression"]
            .as_str()
            .is_some_and(|script| script.contains(part))
    }
}

pub struct Peer {
    pub socket: WebSocket<TcpStream>,
    snapshots: usize,
    collections: usize,
    pub is_sampling: bool,
}

/// True if it has dealt with the request.
pub type Script = fn(&mut Peer, &Request) -> bool;

pub struct ScriptedInspector {
    pub address: SocketAddr,
    methods: Arc<Mutex<Vec<String>>>,
}

impl ScriptedInspector {
    pub fn start(script: Script) -> Self {
        let methods = Arc::<Mutex<Vec<String>>>::default();
        let log = methods.clone();
        let address = serve(move |mut stream| {
            if !is_upgrade(&stream) {
                // The host in a listing must not be followed.
                let body =
                    r#"[{"type":"node","webSocketDebuggerUrl":"ws://elsewhere.invalid/id"}]"#;
                let head = format!("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", body.len());
                return answer_and_linger(&mut stream, (head + body).as_bytes());
            }
            let mut peer = Peer {
                socket: tungstenite::accept(stream).unwrap(),
                snapshots: 0,
                collections: 0,
                is_sampling: false,
            };
            while let Some(request) = peer.next_request() {
                log.lock().unwrap().push(request.method.clone());
                if !script(&mut peer, &request) {
                    peer.answer_as_node(&request);
                }
            }
        });
        Self { address, methods }
    }

    /// Those that start like this, in the order in which they came.
    pub fn methods(&self, start: &str) -> Vec<String> {
        let mut methods = self.methods.lock().unwrap().clone();
        methods.retain(|method| method.starts_with(start));
        methods
    }
}

/// Hands over each connection that sends anything.
pub fn serve(handle: impl Fn(TcpStream) + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    spawn(move || {
        for stream in listener.incoming().flatten() {
            stream.set_nodelay(true).ok();
            if stream.peek(&mut [0]).is_ok_and(|bytes| bytes > 0) {
                handle(stream);
            }
        }
    });
    address
}

/// Like Node, it keeps the connection open.
pub fn answer_and_linger(stream: &mut TcpStream, answer: &[u8]) {
    stream.write_all(answer).ok();
    stream.read_to_end(&mut Vec::new()).ok();
}

fn is_upgrade(stream: &TcpStream) -> bool {
    let mut head = [0; 9];
    stream.peek(&mut head).unwrap();
    &head != b"GET /json"
}

impl Peer {
    fn next_request(&mut self) -> Option<Request> {
        let mut message: Value =
            serde_json::from_str(self.socket.read().ok()?.to_text().ok()?).ok()?;
        let mut worker = None;
        if message["method"] == "NodeWorker.sendMessageToWorker" {
            worker = message["params"]["sessionId"].as_str().map(str::to_owned);
            message = serde_json::from_str(message["params"]["message"].as_str()?).ok()?;
        }
        Some(Request {
            method: message["method"].as_str()?.to_owned(),
            params: message["params"].take(),
            id: message["id"].take(),
            worker,
        })
    }

    /// False once the client has gone.
    pub fn send_text(&mut self, text: String) -> bool {
        self.socket.send(Message::text(text)).is_ok()
    }

    fn send(&mut self, request: &Request, message: Value) -> bool {
        let message = match &request.worker {
            Some(session) => json!({
                "method": "NodeWorker.receivedMessageFromWorker",
                "params": { "sessionId": session, "message": message.to_string() },
            }),
            None => message,
        };
        self.send_text(message.to_string())
    }

    pub fn event(&mut self, request: &Request, method: &str, params: Value) -> bool {
        self.send(request, json!({ "method": method, "params": params }))
    }

    pub fn reply(&mut self, request: &Request, result: Value) -> bool {
        self.send(request, json!({ "id": request.id, "result": result }))
    }

    pub fn reply_value(&mut self, request: &Request, value: Value) -> bool {
        self.reply(request, json!({ "result": { "value": value } }))
    }

    pub fn refuse(&mut self, request: &Request, why: &str) -> bool {
        self.send(
            request,
            json!({ "id": request.id, "error": { "message": why } }),
        )
    }

    pub fn die(&mut self) -> bool {
        self.socket
            .get_ref()
            .shutdown(std::net::Shutdown::Both)
            .is_ok()
    }

    pub fn answer_as_node(&mut self, request: &Request) -> bool {
        let result = match request.method.as_str() {
            "Runtime.evaluate" => json!({ "result": evaluation(request) }),
            "Runtime.callFunctionOn" => {
                json!({ "result": { "value": { "rss": 9000, "cpuMicros": 5, "pauseMillis": 1.5, "delayMillis": 2 } } })
            }
            "Runtime.getHeapUsage" => json!({ "usedSize": 1 << 20 }),
            "Debugger.getScriptSource" => json!({ "scriptSource": SOURCE }),
            "Profiler.stop" => json!({ "profile": cpu_profile() }),
            "HeapProfiler.startSampling" => {
                self.is_sampling = true;
                json!({})
            }
            "HeapProfiler.getSamplingProfile" if !self.is_sampling => {
                return self.refuse(request, "V8 sampling heap profiler was not started.");
            }
            "HeapProfiler.stopSampling" | "HeapProfiler.getSamplingProfile" => {
                let spin = json!({ "callFrame": frame("spin"), "selfSize": 4096, "children": [] });
                json!({ "profile": { "head": { "callFrame": root_frame(), "selfSize": 0, "children": [spin] } } })
            }
            _ => json!({}),
        };
        self.send_events_before_reply(request);
        self.reply(request, result);
        if request.method == "NodeTracing.stop" {
            self.event(request, "NodeTracing.tracingComplete", json!({}));
            let events = [self.census(), self.census()];
            self.event(
                request,
                "NodeTracing.dataCollected",
                json!({ "value": events }),
            );
        }
        true
    }

    fn send_events_before_reply(&mut self, request: &Request) {
        match request.method.as_str() {
            "Debugger.enable" => {
                for (id, url) in [("7", "file:///srv/app.js"), ("8", "node:fs")] {
                    self.event(
                        request,
                        "Debugger.scriptParsed",
                        json!({ "scriptId": id, "url": url, "hash": "h" }),
                    );
                }
            }
            "HeapProfiler.takeHeapSnapshot" => {
                self.snapshots += 1;
                let snapshot = process_holding("Order", 100 + self.snapshots as u64);
                let (first, second) = snapshot.split_at(snapshot.len() / 2);
                for chunk in [first, second] {
                    self.event(
                        request,
                        "HeapProfiler.addHeapSnapshotChunk",
                        json!({ "chunk": chunk }),
                    );
                }
            }
            _ => {}
        }
    }

    fn census(&mut self) -> Value {
        self.collections += 1;
        let id = self.collections;
        let objects = json!({ "type": 1, "overall": 100 * id, "count": id, "over_allocated": 0, "histogram": [id], "over_allocated_histogram": [0] });
        let live = json!({ "isolate": "0x1", "id": id, "time": id, "bucket_sizes": [32], "type_data": { "JS_OBJECT_TYPE": objects } });
        json!({ "name": "V8.GC_Objects_Stats", "ph": "I", "pid": 42, "tid": 42, "ts": id, "args": { "live": live.to_string() } })
    }
}

fn evaluation(request: &Request) -> Value {
    if request.evaluates("kind: 'node'") {
        json!({ "value": { "kind": "node", "name": "Node 24.0.0", "pid": 42, "arguments": ["/srv/app.js"] } })
    } else if request.evaluates("availableMemory") {
        json!({ "value": 1 << 30 })
    } else {
        json!({ "objectId": "probe" })
    }
}

fn frame(name: &str) -> Value {
    json!({ "functionName": name, "scriptId": "7", "url": "file:///srv/app.js", "lineNumber": 0, "columnNumber": 13 })
}

fn root_frame() -> Value {
    json!({ "functionName": "(root)", "scriptId": "0", "url": "", "lineNumber": -1, "columnNumber": -1 })
}

fn cpu_profile() -> Value {
    json!({
        "nodes": [
            { "id": 1, "callFrame": root_frame(), "children": [5] },
            { "id": 5, "callFrame": frame("spin"), "hitCount": 3, "positionTicks": [{ "line": 2, "ticks": 3 }] },
        ],
        "startTime": 1000, "endTime": 99000, "samples": [5, 5, 5], "timeDeltas": [90000, 1000, 1000],
    })
}
