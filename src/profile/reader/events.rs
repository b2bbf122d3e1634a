//! Tying a trace's tasks and layouts to the samples of their thread.

use std::ops::Range;

use super::ProfileReader;
use super::resolve::shifted;
use crate::input::trace::{PageEvent, PageWork};
use crate::profile::{PageLayout, SHORTEST_STALL_US};
use crate::source::Location;

/// Of one thread.
#[derive(Default)]
pub struct ThreadEvents {
    has_tasks: bool,
    kept: Vec<PageEvent>,
}

impl ThreadEvents {
    pub fn add(&mut self, event: PageEvent) {
        let is_task = matches!(event.work, PageWork::Task);
        self.has_tasks |= is_task;
        if !is_task || event.duration_us >= SHORTEST_STALL_US as f64 {
            self.kept.push(event);
        }
    }
}

impl ProfileReader {
    /// Ends a thread that has these events.
    pub fn end_thread_with(&mut self, events: &ThreadEvents) {
        let first = self.samples.len();
        self.end_thread();
        if events.has_tasks {
            self.long_tasks.get_or_insert_default();
        }
        for event in &events.kept {
            let samples = self.samples_during(event, first);
            match &event.work {
                _ if samples.is_empty() => {}
                PageWork::Task => self.long_tasks.get_or_insert_default().push(samples),
                PageWork::Layout { forced_by } => {
                    let place = forced_by.as_ref().map(|frame| {
                        Location::new(
                            self.frames.script_at(&frame.url),
                            frame.line_number,
                            frame.column_number,
                        )
                    });
                    self.layouts.push(PageLayout {
                        samples,
                        forced_at: place.unwrap_or_default(),
                    });
                }
            }
        }
    }

    /// Among those from `first` on.
    fn samples_during(&self, event: &PageEvent, first: usize) -> Range<usize> {
        let index_at = |time: f64| {
            first
                + self.samples[first..].partition_point(|sample| sample.time < shifted(time as i64))
        };
        index_at(event.start_us)..index_at(event.start_us + event.duration_us)
    }
}
