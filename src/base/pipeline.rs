//! Handing a stream of events to a state on another thread.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

/// Makes hand-overs rare, and keeps a batch in the processor's cache.
const BATCH_EVENTS: usize = 4096;
const BATCHES_AHEAD: usize = 4;

pub trait Consumer: Default + Send + 'static {
    type Event: Send + 'static;

    fn take(&mut self, event: Self::Event);
}

/// Events are taken in order. A stream that fits one batch never starts the thread.
pub struct Pipeline<State: Consumer> {
    batch: Vec<State::Event>,
    worker: Option<Worker<State>>,
}

struct Worker<State: Consumer> {
    full: SyncSender<Vec<State::Event>>,
    emptied: Receiver<Vec<State::Event>>,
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
        let worker = self.worker.get_or_insert_with(Worker::start);
        worker
            .full
            .send(std::mem::replace(
                &mut self.batch,
                worker.emptied.try_recv().unwrap_or_default(),
            ))
            .ok();
    }

    pub fn finish(self) -> State {
        let mut state =
            self.worker
                .map_or_else(State::default, |Worker { full, thread, .. }| {
                    drop(full);
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                });
        self.batch.into_iter().for_each(|event| state.take(event));
        state
    }
}

impl<State: Consumer> Worker<State> {
    fn start() -> Self {
        let ((full, batches), (give_back, emptied)) = (
            sync_channel::<Vec<_>>(BATCHES_AHEAD),
            std::sync::mpsc::channel(),
        );
        let thread = std::thread::spawn(move || {
            let mut state = State::default();
            for mut batch in batches {
                batch.drain(..).for_each(|event| state.take(event));
                give_back.send(batch).ok();
            }
            state
        });
        Self {
            full,
            emptied,
            thread,
        }
    }
}

impl<State: Consumer> Default for Pipeline<State> {
    fn default() -> Self {
        Self {
            batch: Vec::new(),
            worker: None,
        }
    }
}
