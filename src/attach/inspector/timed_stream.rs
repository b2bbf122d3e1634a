//! A socket whose reads end at a deadline, however slowly or endlessly the other side sends.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

/// Requests are short, so a write only waits when the other side has stopped reading.
const WRITE_LIMIT: Duration = Duration::from_secs(5);

pub struct TimedStream {
    stream: TcpStream,
    /// From then on, reads fail with `WouldBlock`.
    pub deadline: Instant,
}

impl TimedStream {
    pub fn new(stream: TcpStream, limit: Duration) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(WRITE_LIMIT))?;
        Ok(Self {
            stream,
            deadline: Instant::now() + limit,
        })
    }

    pub fn socket(&self) -> &TcpStream {
        &self.stream
    }
}

impl Read for TimedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Err(ErrorKind::WouldBlock.into());
            }
            self.stream.set_read_timeout(Some(left))?;
            match self.stream.read(buffer) {
                Err(error) if is_worth_retrying(&error) => {}
                read => return read,
            }
        }
    }
}

fn is_worth_retrying(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Interrupted | ErrorKind::TimedOut | ErrorKind::WouldBlock
    )
}

impl Write for TimedStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
