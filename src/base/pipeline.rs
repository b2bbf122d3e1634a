//! Handing a stream of events to a state on another thread.

use std::thread::JoinHandle;

use super::{BufferSender, recycling_channel};

/// Makes hand-overs rare, and keeps a batch in the processor's cache.
const BATCH_EVENTS: usize = 4096;
/// Lets the sender go on while the state enlarges a big table, and bounds the memory that waiting events take.
const BATCHES_AHEAD: usize = 24;

/// A state that is built up from events.
pub trait Consumer: Default + Send + 'static {
    type Event: Send + 'static;

    /// Reading the event where it lies in its batch is faster than moving it out.
    fn take(&mut self, event: &Self::Event);
}

/// Events are taken in order. A stream that fits one batch never starts the thread.
pub struct Pipeline<State: Consumer> {
    /// The events that have not been handed over yet.
    batch: Vec<State::Event>,
    worker: Option<ConsumerThread<State>>,
    /// The state while there is no worker.
    resting: State,
}

struct ConsumerThread<State: Consumer> {
    batches: BufferSender<Vec<State::Event>>,
    thread: JoinHandle<State>,
}

impl<State: Consumer> Pipeline<State> {
    #[inline]
    pub fn send(&mut self, event: State::Event) {
        self.batch.push(event);
        if self.batch.len() == BATCH_EVENTS {
            self.hand_over();
        }
    }

    #[cold]
    fn hand_over(&mut self) {
        let worker = self
            .worker
            .get_or_insert_with(|| ConsumerThread::start(std::mem::take(&mut self.resting)));
        let empty = worker.batches.recycled().unwrap_or_default();
        let full = std::mem::replace(&mut self.batch, empty);
        // This fails only if the thread has panicked, which `finish` passes on.
        worker.batches.send(full).ok();
    }

    /// The state after every event.
    pub fn finish(mut self) -> State {
        self.catch_up();
        self.resting
    }

    /// One that goes on from the same state.
    pub fn copy(&mut self) -> Self
    where
        State: Clone,
    {
        self.catch_up();
        Self {
            resting: self.resting.clone(),
            ..Self::default()
        }
    }

    /// Ends the thread, until there is a full batch again.
    fn catch_up(&mut self) {
        if let Some(worker) = self.worker.take() {
            self.resting = worker.finish();
        }
        for event in self.batch.drain(..) {
            self.resting.take(&event);
        }
    }
}

impl<State: Consumer> ConsumerThread<State> {
    fn start(mut state: State) -> Self {
        let (batches, receiver) = recycling_channel::<Vec<State::Event>>(BATCHES_AHEAD);
        let thread = std::thread::spawn(move || {
            while let Ok(mut batch) = receiver.receive() {
                for event in &batch {
                    state.take(event);
                }
                batch.clear();
                receiver.recycle(batch);
            }
            state
        });
        Self { batches, thread }
    }

    fn finish(self) -> State {
        // Closing the channel ends the thread's loop.
        drop(self.batches);
        self.thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl<State: Consumer> Default for Pipeline<State> {
    fn default() -> Self {
        Self {
            batch: Vec::new(),
            worker: None,
            resting: State::default(),
        }
    }
}
