//! The threads that keep slow work away from the keys. There are three, so that a slow table holds up no detail.

use std::sync::mpsc::{Sender, channel};

use super::events::Event;
use super::jobs::Job;

pub struct Workers {
    tables: Sender<Job>,
    details: Sender<Job>,
    others: Sender<Job>,
}

impl Workers {
    pub fn start(events: &Sender<Event>) -> Self {
        Self {
            tables: start_worker(events.clone()),
            details: start_worker(events.clone()),
            others: start_worker(events.clone()),
        }
    }

    pub fn submit(&self, job: Job) {
        let worker = match job {
            Job::Show(..) => &self.tables,
            Job::Describe(..) => &self.details,
            Job::Prepare(..) | Job::Export(..) => &self.others,
        };
        worker.send(job).ok();
    }
}

fn start_worker(events: Sender<Event>) -> Sender<Job> {
    let (sender, jobs) = channel::<Job>();
    std::thread::spawn(move || {
        for job in jobs.iter().filter(|job| !job.is_cancelled()) {
            events.send(Event::Finished(job.run())).ok();
        }
    });
    sender
}
