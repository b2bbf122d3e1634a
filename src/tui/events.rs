//! What can wake the loop.

use crossterm::event::{KeyEvent, MouseEvent};

use super::delivery::Delivery;
use super::jobs::JobResult;
use crate::attach::News;

#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has job control"))]
pub enum Event {
    Key(KeyEvent),
    Paste(String),
    Mouse(MouseEvent),
    /// Nothing has changed but what fits on the screen, or how far the loader has come.
    Redraw,
    Delivered(Delivery),
    Live(News),
    Finished(JobResult),
    Message(String),
    /// Job control has asked the process to stop.
    Stop,
    /// Job control has let the process go on.
    Continue,
    /// A signal, or the terminal has gone.
    Terminate,
}
