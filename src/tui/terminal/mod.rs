//! Taking the terminal, and giving it back on every way out.

pub mod editor;
pub mod keyboard;
mod paint;
pub mod signals;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue, style};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

/// The exit status that Rust gives a panic of the main thread.
const PANIC_STATUS: i32 = 101;
/// A serial line, or `docker run -t` at its start, reports no size.
const SIZE_IF_UNKNOWN: (u16, u16) = (80, 24);

/// Whether the alternate screen is in use. It is global because the panic hook must restore the terminal.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// What the terminal shows. It is empty when that is unknown.
    shown: Buffer,
    takes_mouse: bool,
}

/// What drawing a frame tells the terminal, besides its cells.
pub struct Drawn {
    /// Where text is being typed.
    pub cursor: Option<Position>,
    /// The rows of the table.
    pub scrollable: Range<u16>,
}

impl Terminal {
    pub fn enter(takes_mouse: bool) -> io::Result<Self> {
        exit_cleanly_on_panic();
        let mut terminal = Self {
            shown: Buffer::default(),
            takes_mouse,
        };
        if let Err(error) = terminal.repaint() {
            restore();
            return Err(error);
        }
        Ok(terminal)
    }

    /// Takes the terminal afresh, and makes the next frame a whole one.
    pub fn repaint(&mut self) -> io::Result<()> {
        // A shell may have changed the modes while the process was stopped.
        disable_raw_mode()?;
        enable_raw_mode()?;
        let was_taken = IS_TAKEN.swap(true, SeqCst);
        if !was_taken {
            execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        }
        if self.takes_mouse {
            execute!(io::stdout(), EnableMouseCapture)?;
        }
        self.shown = Buffer::default();
        Ok(())
    }

    /// One write for each frame, so that a slow link shows no half-drawn screen.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Buffer) -> Drawn) -> io::Result<()> {
        let (columns, rows) = match crossterm::terminal::size() {
            Ok(size @ (1.., 1..)) => size,
            _ => SIZE_IF_UNKNOWN,
        };
        let mut next = Buffer::empty(Rect::new(0, 0, columns, rows));
        let mut bytes = Vec::new();
        if self.shown.area != next.area {
            self.shown = next.clone();
            queue!(bytes, Clear(ClearType::All))?;
        }
        let Drawn { cursor, scrollable } = draw(&mut next);
        let changes = paint::frame(&self.shown, &next, scrollable);
        queue!(bytes, cursor::Hide, style::Print(changes))?;
        if let Some(cursor) = cursor {
            queue!(bytes, cursor::MoveTo(cursor.x, cursor.y), cursor::Show)?;
        }
        self.shown = next;
        let mut out = io::stdout().lock();
        out.write_all(&bytes)?;
        out.flush()
    }

    /// Hands the terminal to another program, or to the shell, while `work` runs.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        let result = signals::while_lent(work);
        // A job that was killed while it was suspended is in the background, where taking the terminal would stop it.
        if !signals::is_terminating() {
            self.repaint()?;
        }
        Ok(result)
    }

    /// By OSC 52, which also works over SSH.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }
}

/// Makes a panic on any thread end the program, with its message on a usable terminal.
fn exit_cleanly_on_panic() {
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // Holding the lock keeps the main thread from drawing over the message.
        let _stdout = io::stdout().lock();
        restore();
        print_panic(panic);
        std::process::exit(PANIC_STATUS);
    }));
}

/// Does nothing unless the terminal is taken. Errors are ignored: the terminal may be gone.
pub fn restore() {
    let was_taken = IS_TAKEN.swap(false, SeqCst);
    if !was_taken {
        return;
    }
    let mut out = io::stdout();
    execute!(
        out,
        DisableMouseCapture,
        DisableBracketedPaste,
        style::SetAttribute(style::Attribute::Reset),
        LeaveAlternateScreen,
        cursor::Show
    )
    .ok();
    out.flush().ok();
    disable_raw_mode().ok();
}
