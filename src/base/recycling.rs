//! A bounded channel for buffers, which the receiver gives back so that the sender need not allocate new ones.

use std::sync::mpsc::{
    Receiver, RecvError, SendError, Sender, SyncSender, TryRecvError, channel, sync_channel,
};

/// At most `ahead` full buffers wait in the channel. Dropping either end tells the other to stop.
pub fn recycling_channel<Buffer>(ahead: usize) -> (BufferSender<Buffer>, BufferReceiver<Buffer>) {
    let (send_full, receive_full) = sync_channel(ahead);
    // The way back has no bound, so that the two threads can never wait for each other at once.
    let (send_used, receive_used) = channel();
    let sender = BufferSender {
        full: send_full,
        used: receive_used,
    };
    let receiver = BufferReceiver {
        full: receive_full,
        used: send_used,
    };
    (sender, receiver)
}

pub struct BufferSender<Buffer> {
    full: SyncSender<Buffer>,
    used: Receiver<Buffer>,
}

impl<Buffer> BufferSender<Buffer> {
    /// Waits while the channel is full. Fails once the receiver is gone.
    pub fn send(&self, buffer: Buffer) -> Result<(), SendError<Buffer>> {
        self.full.send(buffer)
    }

    /// A buffer that has come back, with whatever the receiver left in it. Never waits.
    pub fn recycled(&self) -> Option<Buffer> {
        self.used.try_recv().ok()
    }
}

pub struct BufferReceiver<Buffer> {
    full: Receiver<Buffer>,
    used: Sender<Buffer>,
}

impl<Buffer> BufferReceiver<Buffer> {
    /// Waits for the next buffer. Fails once the sender is gone and all that it sent has been received.
    pub fn receive(&self) -> Result<Buffer, RecvError> {
        self.full.recv()
    }

    /// Never waits.
    pub fn try_receive(&self) -> Result<Buffer, TryRecvError> {
        self.full.try_recv()
    }

    /// Gives a buffer back, or frees it if the sender is gone.
    pub fn recycle(&self, buffer: Buffer) {
        self.used.send(buffer).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_comes_back_once_it_is_recycled() {
        let (sender, receiver) = recycling_channel(1);
        sender.send("buffer").unwrap();
        let buffer = receiver.receive().unwrap();
        assert_eq!(sender.recycled(), None);
        receiver.recycle(buffer);
        assert_eq!(sender.recycled(), Some("buffer"));
    }

    #[test]
    fn the_receiver_gets_what_was_sent_before_the_sender_left() {
        let (sender, receiver) = recycling_channel(1);
        sender.send("last").unwrap();
        drop(sender);
        assert_eq!(receiver.receive(), Ok("last"));
        assert_eq!(receiver.receive(), Err(RecvError));
    }

    #[test]
    fn sending_fails_once_the_receiver_has_left() {
        let (sender, receiver) = recycling_channel(1);
        drop(receiver);
        assert_eq!(sender.send("unwanted"), Err(SendError("unwanted")));
    }
}
