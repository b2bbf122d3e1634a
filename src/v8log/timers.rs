//! Timer events, paired.

use crate::base::{HashMap, Sym};

#[derive(Clone)]
pub struct TimerSpan {
    pub name: Sym,
    pub start: u64,
    pub duration: u64,
}

/// Timers nest, and those of background threads overlap: an end closes the latest open start of its name.
#[derive(Clone, Default)]
pub(super) struct OpenTimers(HashMap<Sym, Vec<u64>>);

impl OpenTimers {
    pub fn start(&mut self, name: Sym, time: u64) {
        self.0.entry(name).or_default().push(time);
    }

    pub fn end(&mut self, name: Sym, time: u64) -> Option<TimerSpan> {
        let start = self.0.get_mut(&name)?.pop()?;
        Some(TimerSpan {
            name,
            start,
            duration: time.saturating_sub(start),
        })
    }
}
