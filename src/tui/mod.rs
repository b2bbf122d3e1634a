//! The explorer. One channel carries keys, signals and results: the loop blocks, drains it, updates, and draws once.

mod app;

mod events;
mod jobs;
mod keymap;
mod layout;
mod pane;
mod panes;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod time_cursor;
mod workers;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use anyhow::{Context, Result};

pub use terminal::restore as restore_terminal;

use self::app::{App, Effect};
use self::events::{Event, Keyboard};
use self::terminal::{Terminal, editor};
use self::theme::Theme;
use self::workers::Workers;
use crate::input::Progress;
use crate::load::Plan;
use crate::table::Query;
use crate::views::{Settings, View};

/// The only timer, and it only runs while files are read.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// Quick jobs finish within this, so a key and its results make one frame rather than two.
const JOB_GRACE: Duration = Duration::from_millis(4);
/// A flood of keys must not keep the screen from being drawn.
const MOST_EVENTS_PER_FRAME: usize = 256;

#[derive(Default)]
pub struct Options {
    pub view: Option<&'static View>,
    pub settings: Settings,
    pub query: Query,
    pub is_ascii: bool,
    pub takes_mouse: bool,
}

pub fn run(plan: Plan, options: Options) -> Result<()> {
    let (sender, receiver) = channel();
    events::watch_signals(&sender)?;
    let terminal = Terminal::enter(options.takes_mouse).context("cannot use the terminal")?;
    let keyboard = Keyboard::start(sender.clone());
    let app = App::new(
        Theme::from_environment(options.is_ascii),
        !plan.reads_stdin(),
        options,
    );
    let mut explorer = Explorer {
        app,
        plan,
        terminal,
        keyboard,
        workers: Workers::start(&sender),
        sender,
    };
    let outcome = explorer.run(&receiver);
    terminal::restore();
    // Freeing a large model takes longer than ending the process does.
    std::mem::forget(explorer);
    outcome
}

/// Carries out what the app asks for. All I/O is on this side.
struct Explorer {
    app: App,
    plan: Plan,
    terminal: Terminal,
    keyboard: Keyboard,
    workers: Workers,
    sender: Sender<Event>,
}

impl Explorer {
    fn run(&mut self, events: &Receiver<Event>) -> Result<()> {
        loop {
            for _ in 0..MOST_EVENTS_PER_FRAME {
                if !self.carry_out_effects()? {
                    return Ok(());
                }
                let grace = if self.app.awaits_job() {
                    JOB_GRACE
                } else {
                    Duration::ZERO
                };
                let Ok(event) = events.recv_timeout(grace) else {
                    break;
                };
                self.app.update(event);
            }
            self.terminal
                .draw(|buffer| panes::draw(buffer, &mut self.app))?;
            self.app.request_wanted_rows();
            if !self.app.has_effects() {
                let event = if self.app.progress.is_some() {
                    events.recv_timeout(PROGRESS_INTERVAL).ok()
                } else {
                    Some(events.recv()?)
                };
                event.into_iter().for_each(|event| self.app.update(event));
            }
        }
    }

    /// False once the app wants to quit.
    fn carry_out_effects(&mut self) -> Result<bool> {
        for effect in self.app.take_effects() {
            match effect {
                Effect::Load(progress) => self.load(progress)?,
                Effect::Run(job) => self.workers.submit(*job),
                Effect::Copy(text) => self.terminal.copy(&text)?,
                Effect::Edit(location) => {
                    let outcome = editor::command(&location)
                        .and_then(|command| self.terminal.lend(|| editor::run(command))?);
                    outcome.unwrap_or_else(|error| {
                        self.app.update(Event::Message(format!("{error:#}")))
                    });
                }
                Effect::Suspend => events::ask_to_stop(),
                Effect::Stop => self.terminal.lend(events::stop)?,
                Effect::Repaint => self.terminal.repaint()?,
                Effect::Quit(outcome) => return outcome.map(|()| false),
            }
        }
        if !self.app.has_editor_key_queued() {
            self.keyboard.resume_after(self.app.editor_keys_seen);
        }
        Ok(true)
    }

    fn load(&self, progress: Arc<Progress>) -> Result<()> {
        let (plan, sender) = (self.plan.clone(), self.sender.clone());
        std::thread::Builder::new()
            .name("loader".into())
            .spawn(move || {
                sender
                    .send(Event::Loaded(plan.read_and_analyse(&progress)))
                    .ok()
            })?;
        Ok(())
    }
}
