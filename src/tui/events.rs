//! What can wake the loop, and the threads that wait for keys and signals.

use std::sync::mpsc::{Sender, channel};

use anyhow::Result;
use crossterm::event::{self, KeyEvent, KeyEventKind, MouseEvent};

use super::jobs::{Described, Shown};
use super::keymap::{self, Action};
use crate::load::Loaded;

pub enum Event {
    Key(KeyEvent),
    Mouse(MouseEvent),
    /// Nothing has changed but what fits on the screen, or what a worker has made ready.
    Redraw,
    Loaded(Result<Loaded>),
    /// Results carry the number of their request, since only the newest counts.
    Shown(u64, Result<Box<Shown>>),
    Described(u64, Box<Described>),
    Message(String),
    /// Job control has asked the process to stop, or has let it go on.
    Stop,
    Continue,
    /// A signal, or the terminal has gone.
    Terminate,
}

/// Reads keys on a thread of its own: crossterm's `poll` can spin for ever once the terminal has closed.
pub struct Keyboard {
    permits: Sender<()>,
    permits_given: u64,
}

impl Keyboard {
    /// After each key that may start an editor it stops reading, so that the editor gets the keys that follow.
    pub fn start(events: Sender<Event>) -> Self {
        let (permits, permitted) = channel();
        std::thread::spawn(move || {
            while let Ok(event) = event::read() {
                let may_start_editor = event
                    .as_key_press_event()
                    .is_some_and(|key| keymap::action(key) == Some(Action::Edit));
                let event = match event {
                    event::Event::Key(key) if key.kind == KeyEventKind::Press => Event::Key(key),
                    event::Event::Mouse(mouse) => Event::Mouse(mouse),
                    _ => Event::Redraw,
                };
                if events.send(event).is_err() || may_start_editor && permitted.recv().is_err() {
                    return;
                }
            }
            events.send(Event::Terminate).ok();
        });
        Self {
            permits,
            permits_given: 0,
        }
    }

    pub fn resume_after(&mut self, editor_keys_handled: u64) {
        for _ in
            std::mem::replace(&mut self.permits_given, editor_keys_handled)..editor_keys_handled
        {
            self.permits.send(()).ok();
        }
    }
}

#[cfg(unix)]
pub use unix::{ask_to_stop, stop, watch_signals};

#[cfg(unix)]
mod unix {
    use std::sync::mpsc::Sender;

    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    use super::Event;

    pub fn watch_signals(events: &Sender<Event>) -> std::io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new([
            SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGTSTP, SIGCONT,
        ])?;
        let (on_signal, on_hangup) = (events.clone(), events.clone());
        std::thread::spawn(move || {
            signals.forever().try_for_each(|signal| {
                on_signal
                    .send(match signal {
                        SIGTSTP => Event::Stop,
                        SIGCONT => Event::Continue,
                        _ => Event::Terminate,
                    })
                    .ok()
            })
        });
        // Under `nohup` no SIGHUP arrives when the connection drops, but the terminal still reports a hang-up.
        std::thread::spawn(move || {
            let stdout = std::io::stdout();
            while poll(&mut [PollFd::new(&stdout, PollFlags::empty())], None)
                == Err(rustix::io::Errno::INTR)
            {}
            on_hangup.send(Event::Terminate).ok();
        });
        Ok(())
    }

    /// Does what the terminal would do for Ctrl-Z outside raw mode, so that a whole pipeline stops.
    pub fn ask_to_stop() {
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP).ok();
    }

    /// Returns when the process is continued.
    pub fn stop() {
        signal_hook::low_level::emulate_default_handler(SIGTSTP).ok();
    }
}

#[cfg(not(unix))]
pub fn watch_signals(_events: &Sender<Event>) -> std::io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
pub fn ask_to_stop() {}

#[cfg(not(unix))]
pub fn stop() {}
