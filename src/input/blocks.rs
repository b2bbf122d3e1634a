//! Reading in whole blocks. Decompression runs on a second thread, a few blocks ahead of the parser.

use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

/// Small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 128 << 10;
const BLOCKS_AHEAD: usize = 8;

/// Every block but the last is full, so the first `fill_buf` shows enough to tell the format.
pub struct Blocks {
    supply: Supply,
    block: Vec<u8>,
    consumed: usize,
    cut: bool,
}

enum Supply {
    /// A plain file is read faster here than its blocks could come over from another core.
    Direct(Box<dyn Read + Send>),
    Ahead {
        filled: Receiver<(Vec<u8>, io::Result<()>)>,
        emptied: Sender<Vec<u8>>,
    },
    Finished,
}

impl Blocks {
    pub fn new(mut reader: Box<dyn Read + Send>, reads_ahead: bool) -> io::Result<Self> {
        let with = |supply| Self { supply, block: Vec::new(), consumed: 0, cut: false };
        if !reads_ahead {
            return Ok(with(Supply::Direct(reader)));
        }
        let ((send_filled, filled), (emptied, receive_emptied)) = (sync_channel(BLOCKS_AHEAD), channel::<Vec<u8>>());
        std::thread::Builder::new().name("decompressor".into()).spawn(move || {
            loop {
                let mut block = receive_emptied.try_recv().unwrap_or_default();
                let (outcome, is_last) = (fill(&mut reader, &mut block), block.len() < BLOCK_BYTES);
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
            Supply::Direct(reader) => fill(reader, &mut self.block),
            Supply::Ahead { filled, emptied } => {
                let (block, outcome) = filled.recv().map_err(io::Error::other)?;
                emptied.send(std::mem::replace(&mut self.block, block)).ok();
                outcome
            }
            Supply::Finished => return Ok(()),
        };
        self.consumed = 0;
        if self.block.len() < BLOCK_BYTES {
            self.supply = Supply::Finished;
        }
        self.cut = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::UnexpectedEof);
        if self.cut { Ok(()) } else { outcome }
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

impl BufRead for Blocks {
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

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
