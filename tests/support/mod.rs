//! The binary in a real pseudo-terminal. The pty tests and the benchmark share it.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

pub const BINARY: &str = env!("CARGO_BIN_EXE_v8scope");
pub const SIZE: PtySize = PtySize {
    rows: 36,
    cols: 120,
    pixel_width: 0,
    pixel_height: 0,
};
/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Pty {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    pub parser: vt100::Parser,
    /// Every byte so far.
    pub output: Vec<u8>,
    writer: Box<dyn Write + Send>,
    chunks: Receiver<Vec<u8>>,
}

/// A shell script in which `$V8SCOPE` is the binary.
pub fn command(folder: &Path, script: &str) -> CommandBuilder {
    let mut command = CommandBuilder::new("/bin/sh");
    command.args(["-c", script]);
    command.cwd(folder);
    command.env("V8SCOPE", BINARY);
    command.env("LC_ALL", "C.UTF-8");
    command.env("TERM", "xterm");
    command.env_remove("NO_COLOR");
    command
}

/// Reads on a thread of its own, so that waiting for output can time out.
fn read_in_background(mut reader: Box<dyn Read + Send>) -> Receiver<Vec<u8>> {
    let (sender, chunks) = channel();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(len @ 1..) = reader.read(&mut buffer) {
            sender.send(buffer[..len].to_vec()).ok();
        }
    });
    chunks
}

impl Pty {
    pub fn run(folder: &Path, script: &str) -> Self {
        let pair = native_pty_system().openpty(SIZE).unwrap();
        let chunks = read_in_background(pair.master.try_clone_reader().unwrap());
        let child = pair.slave.spawn_command(command(folder, script)).unwrap();
        let writer = pair.master.take_writer().unwrap();
        Self {
            child,
            master: pair.master,
            parser: vt100::Parser::new(SIZE.rows, SIZE.cols, 0),
            output: Vec::new(),
            writer,
            chunks,
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.writer.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// False if nothing came in that time.
    pub fn receive(&mut self, timeout: Duration) -> bool {
        let Ok(chunk) = self.chunks.recv_timeout(timeout) else {
            return false;
        };
        self.parser.process(&chunk);
        self.output.extend(chunk);
        true
    }

    /// Takes output until there has been none for a while.
    pub fn drain(&mut self, quiet: Duration) {
        while self.receive(quiet) {}
    }

    #[track_caller]
    pub fn wait_until(&mut self, is_done: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !is_done(self.parser.screen()) {
            let has_more = self.receive(deadline.saturating_duration_since(Instant::now()));
            assert!(
                has_more,
                "gave up on this screen:\n{}",
                self.parser.screen().contents()
            );
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|screen| screen.contents().contains(text))
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.child.kill().ok();
    }
}
