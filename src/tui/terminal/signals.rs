//! Signals, job control, and noticing that the terminal has gone.

#[cfg(not(unix))]
pub use self::elsewhere::{ask_to_stop, stop, watch};
#[cfg(unix)]
pub use self::unix::{ask_to_stop, stop, watch};

#[cfg(unix)]
mod unix {
    use std::sync::mpsc::Sender;

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::io::Errno;
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    use signal_hook::iterator::Signals;

    use crate::tui::events::Event;

    pub fn watch(events: &Sender<Event>) -> std::io::Result<()> {
        let mut signals =
            Signals::new([SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH])?;
        let on_signal = events.clone();
        std::thread::spawn(move || {
            for signal in signals.forever() {
                on_signal.send(event_of(signal)).ok();
            }
        });
        let on_hang_up = events.clone();
        std::thread::spawn(move || {
            wait_for_hang_up();
            on_hang_up.send(Event::Terminate).ok();
        });
        Ok(())
    }

    fn event_of(signal: i32) -> Event {
        match signal {
            SIGWINCH => Event::Redraw,
            SIGTSTP => Event::Stop,
            SIGCONT => Event::Continue,
            _ => Event::Terminate,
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
