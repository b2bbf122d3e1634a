//! Reading in whole blocks. Decompression runs on a second thread, a few blocks ahead of the parser.

use std::io::{self, BufRead, ErrorKind, Read};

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
}

/// Every block but the last is full, so the first `fill_buf` shows enough to tell the format.
pub struct Blocks {
    supply: Supply,
    block: Block,
    /// Bytes of `block` that the parser is done with.
    consumed: usize,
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

    /// The thread ends with the input, or at its next block after this is dropped.
    pub fn reading_ahead(mut reader: Box<dyn Read + Send>) -> io::Result<Self> {
        let (sender, receiver) = recycling_channel(BLOCKS_AHEAD);
        let thread = std::thread::Builder::new().name("decompressor".into());
        thread.spawn(move || {
            loop {
                let mut block = sender.recycled().unwrap_or_else(Block::new);
                block.fill(&mut reader);
                let is_last = block.is_last();
                let sent = sender.send(block);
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
            was_cut: false,
        }
    }

    /// Whether compressed data stopped in mid-stream. That reads as an ordinary end, so that what came before is kept.
    pub fn was_cut(&self) -> bool {
        self.was_cut
    }

    #[cold]
    fn next_block(&mut self) -> io::Result<()> {
        match &mut self.supply {
            Supply::Direct(reader) => self.block.fill(reader),
            Supply::Ahead(receiver) => {
                let next = receiver.receive().map_err(io::Error::other)?;
                let used = std::mem::replace(&mut self.block, next);
                receiver.recycle(used);
            }
            Supply::Finished => return Ok(()),
        }
        self.consumed = 0;
        if self.block.is_last() {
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
        }
    }

    /// Reads until the block is full, the input ends or an error occurs. What was read before an error stays.
    fn fill(&mut self, reader: &mut impl Read) {
        self.len = 0;
        while self.len < BLOCK_BYTES {
            match reader.read(&mut self.bytes.0[self.len..]) {
                Ok(0) => break,
                Ok(read) => self.len += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    self.error = Some(error);
                    break;
                }
            }
        }
    }

    fn is_last(&self) -> bool {
        self.len < BLOCK_BYTES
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
