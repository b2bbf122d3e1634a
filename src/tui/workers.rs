//! The threads that keep slow work away from the keys. In each lane the newest request wins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};

use super::events::Event;
use super::jobs::Job;

pub struct Workers {
    /// So that a slow table holds up no detail.
    lanes: [Lane; 3],
}

struct Lane {
    jobs: Sender<(u64, Job)>,
    newest: Arc<AtomicU64>,
}

impl Workers {
    pub fn start(events: &Sender<Event>) -> Self {
        Self {
            lanes: std::array::from_fn(|_| Lane::start(events.clone())),
        }
    }

    pub fn submit(&self, job: Job) {
        let (lane, replaces_earlier) = match job {
            Job::Show(_) => (&self.lanes[0], true),
            Job::Describe { .. } => (&self.lanes[1], true),
            Job::Prepare(..) | Job::Export(_) => (&self.lanes[2], false),
        };
        let ticket =
            lane.newest.fetch_add(replaces_earlier.into(), Relaxed) + u64::from(replaces_earlier);
        lane.jobs.send((ticket, job)).ok();
    }
}

impl Lane {
    fn start(events: Sender<Event>) -> Self {
        let (jobs, queue) = channel::<(u64, Job)>();
        let lane = Self {
            jobs,
            newest: Arc::default(),
        };
        let newest = lane.newest.clone();
        std::thread::spawn(move || {
            for (ticket, job) in queue {
                let is_cancelled = || newest.load(Relaxed) != ticket;
                if !is_cancelled() {
                    events.send(job.run(&is_cancelled)).ok();
                }
            }
        });
        lane
    }
}
