//! Reading and decompressing on a second thread, a few blocks ahead of the parser.

use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

/// Large enough to make hand-overs rare, small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 256 << 10;
const BLOCKS_AHEAD: usize = 3;

/// Every block but the last is full, so the first `fill_buf` shows enough to tell the format.
pub struct ReadAhead {
    filled: Receiver<io::Result<Vec<u8>>>,
    emptied: Sender<Vec<u8>>,
    block: Vec<u8>,
    consumed: usize,
    cut: bool,
}

impl ReadAhead {
    pub fn new(mut reader: impl Read + Send + 'static) -> io::Result<Self> {
        let (send_filled, filled) = sync_channel(BLOCKS_AHEAD);
        let (emptied, receive_emptied) = channel::<Vec<u8>>();
        std::thread::Builder::new().name("reader".into()).spawn(move || {
            loop {
                let mut block = receive_emptied.try_recv().unwrap_or_default();
                let outcome = fill(&mut reader, &mut block);
                let is_last = block.len() < BLOCK_BYTES;
                if !block.is_empty() && send_filled.send(Ok(block)).is_err() {
                    return;
                }
                if is_last {
                    return drop(outcome.map_err(|error| send_filled.send(Err(error))));
                }
            }
        })?;
        Ok(Self { filled, emptied, block: Vec::new(), consumed: 0, cut: false })
    }

    /// Whether compressed data stopped in mid-stream. That reads as an ordinary end, so that what came before is kept.
    pub fn was_cut(&self) -> bool {
        self.cut
    }

    #[cold]
    fn next_block(&mut self) -> io::Result<()> {
        match self.filled.recv() {
            Ok(Ok(block)) => {
                self.emptied.send(std::mem::replace(&mut self.block, block)).ok();
                self.consumed = 0;
            }
            Ok(Err(error)) if error.kind() == ErrorKind::UnexpectedEof => self.cut = true,
            Ok(Err(error)) => return Err(error),
            Err(_finished) => {}
        }
        Ok(())
    }
}

/// Unlike `read_to_end`, this clears no memory when the block is reused.
fn fill(reader: &mut impl Read, block: &mut Vec<u8>) -> io::Result<()> {
    block.resize(BLOCK_BYTES, 0);
    let mut len = 0;
    let outcome = loop {
        match reader.read(&mut block[len..]) {
            Ok(0) => break Ok(()),
            Ok(read) => len += read,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => break Err(error),
        }
        if len == BLOCK_BYTES {
            break Ok(());
        }
    };
    block.truncate(len);
    outcome
}

impl BufRead for ReadAhead {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.block.len() {
            self.next_block()?;
        }
        Ok(&self.block[self.consumed..])
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
