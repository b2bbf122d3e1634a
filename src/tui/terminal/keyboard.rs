//! Reading keys, on a thread of its own: crossterm's `poll` can spin for ever once the terminal has closed.
//!
//! The thread waits for input without reading it, and only reads while it holds a lock. Whoever else takes that lock
//! has the terminal's input to themselves, as an editor must.

use std::io;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::tui::events::Event;

/// crossterm does not look at the terminal at all with a timeout of zero.
const SHORTEST_WAIT: Duration = Duration::from_micros(200);
const CONTROL_H: KeyEvent = KeyEvent::new(KeyCode::Char('h'), KeyModifiers::CONTROL);

#[derive(Clone, Default)]
pub struct Keyboard(Arc<Mutex<()>>);

impl Keyboard {
    pub fn start(events: Sender<Event>) -> Self {
        let keyboard = Self::default();
        let reader = keyboard.clone();
        std::thread::spawn(move || {
            reader.forward_until_closed(&events).ok();
            events.send(Event::Terminate).ok();
        });
        keyboard
    }

    /// No key is read until the guard is dropped.
    pub fn reserve(&self) -> MutexGuard<'_, ()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn forward_until_closed(&self, events: &Sender<Event>) -> io::Result<()> {
        let input = TerminalInput::open()?;
        loop {
            input.wait();
            let _reading = self.reserve();
            while event::poll(SHORTEST_WAIT)? {
                events.send(translate(event::read()?)).ok();
            }
        }
    }
}

fn translate(event: event::Event) -> Event {
    match event {
        // Some terminals send this for Backspace.
        event::Event::Key(key) if key == CONTROL_H => Event::Key(KeyCode::Backspace.into()),
        event::Event::Paste(text) => Event::Paste(text),
        event::Event::Key(key) if key.kind == KeyEventKind::Press => Event::Key(key),
        event::Event::Mouse(mouse) => Event::Mouse(mouse),
        _ => Event::Redraw,
    }
}

/// What crossterm reads from: standard input or, if that is a pipe, the controlling terminal.
#[cfg(target_os = "linux")]
struct TerminalInput(std::os::fd::OwnedFd);

#[cfg(target_os = "linux")]
impl TerminalInput {
    fn open() -> io::Result<Self> {
        use std::io::IsTerminal;
        use std::os::fd::AsFd;

        if io::stdin().is_terminal() {
            return Ok(Self(io::stdin().as_fd().try_clone_to_owned()?));
        }
        Ok(Self(std::fs::File::open("/dev/tty")?.into()))
    }

    /// May also return for a signal.
    fn wait(&self) {
        use rustix::event::{PollFd, PollFlags, poll};

        poll(&mut [PollFd::new(&self.0, PollFlags::IN)], None).ok();
    }
}

/// Other systems cannot `poll` a terminal, so the thread looks at short intervals.
#[cfg(not(target_os = "linux"))]
struct TerminalInput;

#[cfg(not(target_os = "linux"))]
impl TerminalInput {
    fn open() -> io::Result<Self> {
        Ok(Self)
    }

    fn wait(&self) {
        std::thread::sleep(Duration::from_millis(10));
    }
}
