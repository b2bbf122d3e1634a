//! Reading in whole blocks. Decompression runs on a second thread, a few blocks ahead of the parser.

use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

/// Small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 128 << 10;
const BLOCKS_AHEAD: usize = 8;

/// On AMD processors the kernel copies several times slower into a buffer that starts just past a page boundary,
/// which is where a large `Vec` does.
#[repr(align(4096))]
struct Aligned([u8; BLOCK_BYTES]);

struct Block {
    bytes: Box<Aligned>,
    len: usize,
}

/// Every block but the last is full, so the first `fill_buf` shows enough to tell the format.
pub struct Blocks {
    supply: Supply,
    block: Block,
    consumed: usize,
    cut: bool,
}

enum Supply {
    /// A plain file is read faster here than its blocks could come over from another core.
    Direct(Box<dyn Read + Send>),
    Ahead {
        filled: Receiver<(Block, io::Result<()>)>,
        emptied: Sender<Block>,
    },
    Finished,
}

impl Blocks {
    pub fn new(mut reader: Box<dyn Read + Send>, reads_ahead: bool) -> io::Result<Self> {
        let with = |supply| Self {
            supply,
            block: Block::new(),
            consumed: 0,
            cut: false,
        };
        if !reads_ahead {
            return Ok(with(Supply::Direct(reader)));
        }
        let ((send_filled, filled), (emptied, receive_emptied)) =
            (sync_channel(BLOCKS_AHEAD), channel());
        std::thread::Builder::new()
            .name("decompressor".into())
            .spawn(move || {
                loop {
                    let mut block = receive_emptied.try_recv().unwrap_or_else(|_| Block::new());
                    let (outcome, is_last) = (block.fill(&mut reader), block.len < BLOCK_BYTES);
                    if send_filled.send((block, outcome)).is_err() || is_last {
                        return;
                    }
                }
            })?;
        Ok(with(Supply::Ahead { filled, emptied }))
    }

    /// Whether compressed data stopped in mid-stream. That reads as an ordinary end, so that what came before is kept.
    pub fn was_cut(&self) -> bool {
        self.cut
    }

    #[cold]
    fn next_block(&mut self) -> io::Result<()> {
        let outcome = match &mut self.supply {
            Supply::Direct(reader) => self.block.fill(reader),
            Supply::Ahead { filled, emptied } => {
                let (block, outcome) = filled.recv().map_err(io::Error::other)?;
                emptied.send(std::mem::replace(&mut self.block, block)).ok();
                outcome
            }
            Supply::Finished => return Ok(()),
        };
        self.consumed = 0;
        if self.block.len < BLOCK_BYTES {
            self.supply = Supply::Finished;
        }
        self.cut = outcome
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::UnexpectedEof);
        if self.cut { Ok(()) } else { outcome }
    }
}

impl Block {
    fn new() -> Self {
        Self {
            bytes: Box::new(Aligned([0; BLOCK_BYTES])),
            len: 0,
        }
    }

    /// What was read before an error stays.
    fn fill(&mut self, reader: &mut impl Read) -> io::Result<()> {
        self.len = 0;
        while self.len < BLOCK_BYTES {
            match reader.read(&mut self.bytes.0[self.len..]) {
                Ok(0) => break,
                Ok(read) => self.len += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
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
