//! When each slice of a thread begins and ends. An end names no slice, so they are matched by their nesting.

use super::messages::{Clock, Packet, ThreadDescriptor, TrackEvent};
use crate::base::HashMap;
use crate::input::trace::{Collector, Phase};

const SLICE_BEGIN: u32 = 1;
const SLICE_END: u32 = 2;

/// The clocks and open slices of one writer.
#[derive(Default)]
pub struct Slices {
    clocks: HashMap<u32, Clock>,
    default_clock: u32,
    default_track: u64,
    threads: HashMap<u64, ThreadDescriptor>,
    /// For each track, innermost last. Most slices are no collection.
    open: HashMap<u64, Vec<Option<Collector>>>,
    /// Of the last packet.
    pub now_us: f64,
}

impl Slices {
    /// Every packet must pass through here, since a timestamp may be a difference from the one before.
    pub fn advance(&mut self, packet: &mut Packet) {
        if let Some(defaults) = packet.defaults.take() {
            self.default_clock = defaults.clock_id;
            self.default_track = defaults.event.unwrap_or_default().track_id;
        }
        if let Some(track) = packet.track.take()
            && let Some(thread) = track.thread
        {
            self.threads.insert(track.id, thread);
        }
        let clock_id = packet.clock_id.unwrap_or(self.default_clock);
        let mut reading = packet.timestamp;
        let mut unit_ns = 1;
        if let Some(clock) = self.clocks.get_mut(&clock_id) {
            unit_ns = clock.unit_ns.unwrap_or(1);
            if clock.is_incremental {
                clock.reading = clock.reading.saturating_add(packet.timestamp);
                reading = clock.reading;
            }
        }
        self.now_us = reading as f64 * unit_ns as f64 / 1000.0;
        for clock in packet.clocks.take().unwrap_or_default().clocks {
            self.clocks.insert(clock.id, clock);
        }
    }

    /// The collection that the event begins or ends, if any.
    pub fn collection(&mut self, event: &TrackEvent, name: &str) -> Option<(Collector, Phase)> {
        let open = self.open.entry(self.track_of(event)).or_default();
        match event.kind {
            SLICE_BEGIN => {
                let collector = Collector::named(name);
                open.push(collector);
                Some((collector?, Phase::Begin))
            }
            SLICE_END => Some((open.pop()??, Phase::End)),
            _ => None,
        }
    }

    pub fn thread_of(&self, event: &TrackEvent) -> Option<&ThreadDescriptor> {
        self.threads.get(&self.track_of(event))
    }

    fn track_of(&self, event: &TrackEvent) -> u64 {
        event.track_id.unwrap_or(self.default_track)
    }
}
