//! Signals, job control, and noticing that the terminal has gone.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

#[cfg(not(unix))]
pub use self::elsewhere::{ask_to_stop, stop, watch};
#[cfg(unix)]
pub use self::unix::{ask_to_stop, stop, watch};

static IS_LENT: AtomicBool = AtomicBool::new(false);
/// The signal's handler itself sets it, so it is true as soon as a suspended process goes on.
static IS_TERMINATING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static HAS_LEFT: AtomicBool = AtomicBool::new(false);

/// Meanwhile, Ctrl-C and Ctrl-\ are meant for the program that has the terminal.
pub fn while_lent<T>(work: impl FnOnce() -> T) -> T {
    IS_LENT.store(true, SeqCst);
    let result = work();
    IS_LENT.store(false, SeqCst);
    result
}

#[cfg(unix)]
pub fn is_lent() -> bool {
    IS_LENT.load(SeqCst)
}

pub fn is_terminating() -> bool {
    IS_TERMINATING.load(SeqCst)
}

/// The terminal is restored, so whatever is left to do may take its time.
pub fn note_leaving() {
    HAS_LEFT.store(true, SeqCst);
}

#[cfg(unix)]
mod unix {
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::mpsc::Sender;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::io::Errno;
    use signal_hook::consts::{
        SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2, SIGWINCH,
    };
    use signal_hook::iterator::Signals;

    use super::{HAS_LEFT, IS_TERMINATING, is_lent};
    use crate::tui::events::Event;

    const ENDING: [i32; 4] = [SIGTERM, SIGHUP, SIGUSR1, SIGUSR2];
    const FROM_KEYS: [i32; 3] = [SIGINT, SIGQUIT, SIGTSTP];
    /// A loop that has not ended by then is stuck in a write to a terminal that nobody reads.
    const LEAVING_LIMIT: Duration = Duration::from_secs(2);

    pub fn watch(events: &Sender<Event>) -> std::io::Result<()> {
        for signal in ENDING {
            signal_hook::flag::register(signal, IS_TERMINATING.clone())?;
        }
        let mut signals =
            Signals::new(ENDING.iter().chain(&FROM_KEYS).chain(&[SIGCONT, SIGWINCH]))?;
        let on_signal = events.clone();
        std::thread::spawn(move || {
            for signal in signals.forever() {
                handle(signal, &on_signal);
            }
        });
        // Other systems cannot `poll` a terminal. There the keyboard's thread notices that it has gone.
        if cfg!(target_os = "linux") {
            let on_hang_up = events.clone();
            std::thread::spawn(move || {
                wait_for_hang_up();
                on_hang_up.send(Event::Terminate).ok();
            });
        }
        Ok(())
    }

    fn handle(signal: i32, events: &Sender<Event>) {
        let event = match signal {
            // The editor has stopped, and the shell only takes over once we have too.
            SIGTSTP if is_lent() => return stop(),
            SIGINT | SIGQUIT if is_lent() => return,
            SIGWINCH => Event::Redraw,
            SIGTSTP => Event::Stop,
            SIGCONT => Event::Continue,
            _ => {
                std::thread::spawn(move || end_if_stuck(signal));
                Event::Terminate
            }
        };
        events.send(event).ok();
    }

    fn end_if_stuck(signal: i32) {
        std::thread::sleep(LEAVING_LIMIT);
        if !HAS_LEFT.load(SeqCst) {
            crossterm::terminal::disable_raw_mode().ok();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    }

    /// Under `nohup` no SIGHUP arrives when the connection drops, but the terminal still reports a hang-up.
    fn wait_for_hang_up() {
        let stdout = std::io::stdout();
        while poll(&mut [PollFd::new(&stdout, PollFlags::empty())], None) == Err(Errno::INTR) {}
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
mod elsewhere {
    use std::sync::mpsc::Sender;

    use crate::tui::events::Event;

    pub fn watch(_events: &Sender<Event>) -> std::io::Result<()> {
        Ok(())
    }

    pub fn ask_to_stop() {}

    pub fn stop() {}
}
