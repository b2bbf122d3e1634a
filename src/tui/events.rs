//! What can wake the loop.

use anyhow::Result;
use crossterm::event::{KeyEvent, MouseEvent};

use super::jobs::{JobResult, OpenedFiles};

pub enum Event {
    Key(KeyEvent),
    Mouse(MouseEvent),
    /// Nothing has changed but what fits on the screen.
    Redraw,
    Opened(Result<OpenedFiles>),
    Finished(JobResult),
    Message(String),
    /// Job control has asked the process to stop.
    Stop,
    /// Job control has let the process go on.
    Continue,
    /// A signal, or the terminal has gone.
    Terminate,
}
