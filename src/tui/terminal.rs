//! Taking the terminal, and giving it back on every way out.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, style};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;

const PANIC_STATUS: i32 = 101;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

type Screen = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

pub struct Terminal {
    /// Never dropped: that writes to a terminal that may be gone, and panics if it is.
    screen: ManuallyDrop<Screen>,
    takes_mouse: bool,
}

impl Terminal {
    pub fn enter(takes_mouse: bool) -> io::Result<Self> {
        let report = std::panic::take_hook();
        // A panic on any thread ends the program, with its message on a usable terminal.
        std::panic::set_hook(Box::new(move |panic| {
            let _no_more_frames = io::stdout().lock();
            restore();
            report(panic);
            std::process::exit(PANIC_STATUS);
        }));
        // One write for each frame, so that a slow link shows no half-drawn screen.
        let screen = Screen::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 18, io::stdout())))?;
        let mut terminal = Self { screen: ManuallyDrop::new(screen), takes_mouse };
        terminal.repaint().inspect_err(|_| restore())?;
        Ok(terminal)
    }

    /// Takes the terminal afresh, and makes the next frame a whole one.
    pub fn repaint(&mut self) -> io::Result<()> {
        // A shell may have changed the modes while the process was stopped.
        disable_raw_mode()?;
        enable_raw_mode()?;
        if !IS_TAKEN.swap(true, SeqCst) {
            execute!(io::stdout(), EnterAlternateScreen)?;
        }
        if self.takes_mouse {
            execute!(io::stdout(), EnableMouseCapture)?;
        }
        self.screen.swap_buffers();
        execute!(io::stdout(), cursor::Hide, Clear(ClearType::All))
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.screen.draw(draw).map(drop)
    }

    /// Hands the terminal to another program, or to the shell, while `work` runs.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        let result = work();
        self.repaint().map(|()| result)
    }

    /// By OSC 52, which also works over SSH.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }
}

/// Does nothing unless the terminal is taken. Errors are ignored: the terminal may be gone.
pub fn restore() {
    if IS_TAKEN.swap(false, SeqCst) {
        let mut out = io::stdout();
        execute!(
            out,
            DisableMouseCapture,
            style::SetAttribute(style::Attribute::Reset),
            LeaveAlternateScreen,
            cursor::Show
        )
        .ok();
        out.flush().ok();
        disable_raw_mode().ok();
    }
}
