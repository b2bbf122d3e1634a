//! Reading in whole blocks. Decompression and pipes run on a second thread, a few blocks ahead of the parser.

use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use super::{Container, Progress};
use crate::base::{BufferReceiver, recycling_channel};

/// Small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 128 << 10;
/// Evens out the two threads' pace, at the cost of 1 MiB.
const BLOCKS_AHEAD: usize = 8;

/// On AMD processors the kernel copies several times slower into a buffer that starts just past a page boundary,
/// which is where a large `Vec` does.
#[repr(align(4096))]
struct PageAligned([u8; BLOCK_BYTES]);

struct Block {
    bytes: Box<PageAligned>,
    len: usize,
    /// What stopped the reading after `len` bytes.
    error: Option<io::Error>,
    is_last: bool,
}

/// When a block is handed on.
#[derive(Clone, Copy, PartialEq)]
pub enum Pacing {
    WhenFull,
    /// For a pipe. Its first block still waits until the format can be told.
    AsItComes,
}

/// The first `fill_buf` shows enough to tell the format.
pub struct Blocks {
    supply: Supply,
    block: Block,
    /// Bytes of `block` that the parser is done with.
    consumed: usize,
    /// The one after `block`, if `is_ready` has taken it.
    next: Option<Block>,
    was_cut: bool,
}

/// Where the next block comes from.
enum Supply {
    /// It is read on the caller's thread, when it is needed.
    Direct(Box<dyn Read + Send>),
    /// A second thread reads it in advance.
    Ahead(BufferReceiver<Block>),
    Finished,
}

impl Blocks {
    pub fn direct(reader: Box<dyn Read + Send>) -> Self {
        Self::new(Supply::Direct(reader))
    }

    /// The thread ends with the input, or at its next block after this is dropped. It wakes the loader for each.
    pub fn reading_ahead(
        mut reader: Box<dyn Read + Send>,
        pacing: Pacing,
        progress: Arc<Progress>,
    ) -> io::Result<Self> {
        let (sender, receiver) = recycling_channel(BLOCKS_AHEAD);
        let thread = std::thread::Builder::new().name("reader".into());
        thread.spawn(move || {
            let mut is_first = true;
            loop {
                let mut block = sender.recycled().unwrap_or_else(Block::new);
                block.fill(&mut reader, |so_far| {
                    pacing == Pacing::AsItComes && (!is_first || Container::is_surely_lines(so_far))
                });
                is_first = false;
                let is_last = block.is_last;
                let sent = sender.send(block);
                progress.wake();
                if is_last || sent.is_err() {
                    return;
                }
            }
        })?;
        Ok(Self::new(Supply::Ahead(receiver)))
    }

    fn new(supply: Supply) -> Self {
        Self {
            supply,
            block: Block::new(),
            consumed: 0,
            next: None,
            was_cut: false,
        }
    }

    /// Whether compressed data stopped in mid-stream. That reads as an ordinary end, so that what came before is kept.
    pub fn was_cut(&self) -> bool {
        self.was_cut
    }

    /// False if `fill_buf` would have to wait for the second thread.
    pub fn is_ready(&mut self) -> bool {
        let has_unread = self.consumed < self.block.len || self.next.is_some();
        let Supply::Ahead(receiver) = &self.supply else {
            return true;
        };
        if has_unread {
            return true;
        }
        match receiver.try_receive() {
            Ok(block) => self.next = Some(block),
            Err(TryRecvError::Empty) => return false,
            Err(TryRecvError::Disconnected) => {}
        }
        true
    }

    #[cold]
    fn next_block(&mut self) -> io::Result<()> {
        match &mut self.supply {
            Supply::Direct(reader) => self.block.fill(reader, |_| false),
            Supply::Ahead(receiver) => {
                let next = match self.next.take() {
                    Some(next) => next,
                    None => receiver.receive().map_err(io::Error::other)?,
                };
                let used = std::mem::replace(&mut self.block, next);
                receiver.recycle(used);
            }
            Supply::Finished => return Ok(()),
        }
        self.consumed = 0;
        if self.block.is_last {
            self.supply = Supply::Finished;
        }
        match self.block.error.take() {
            Some(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.was_cut = true;
                Ok(())
            }
            Some(error) => Err(error),
            None => Ok(()),
        }
    }
}

impl Block {
    fn new() -> Self {
        Self {
            bytes: Box::new(PageAligned([0; BLOCK_BYTES])),
            len: 0,
            error: None,
            is_last: false,
        }
    }

    /// Reads until the block is full or has enough, the input ends or an error occurs. What was read before an error stays.
    fn fill(&mut self, reader: &mut impl Read, is_enough: impl Fn(&[u8]) -> bool) {
        self.len = 0;
        while self.len < BLOCK_BYTES && !self.is_last {
            match reader.read(&mut self.bytes.0[self.len..]) {
                Ok(0) => self.is_last = true,
                Ok(read) => {
                    self.len += read;
                    if is_enough(&self.bytes.0[..self.len]) {
                        return;
                    }
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    self.error = Some(error);
                    self.is_last = true;
                }
            }
        }
    }
}

impl BufRead for Blocks {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.block.len {
            self.next_block()?;
        }
        Ok(&self.block.bytes.0[self.consumed..self.block.len])
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
    }
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
