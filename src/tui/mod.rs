//! The explorer. One channel carries keys, signals and results: the loop blocks, drains it, updates, and draws once.

mod app;
mod events;
mod jobs;
mod keymap;
mod layout;
mod panes;
mod table_state;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod time_cursor;
mod workers;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use anyhow::{Context, Result};

pub use app::Options;
pub use terminal::restore as restore_terminal;

use self::app::{App, Effect};
use self::events::Event;
use self::terminal::keyboard::Keyboard;
use self::terminal::{Terminal, editor, signals};
use self::theme::Theme;
use self::workers::Workers;
use crate::input::Progress;
use crate::load::{Loaded, Plan};
use crate::source::Location;

/// The only timer, and it only runs while files are read.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// Quick jobs finish within this, so a key and its results make one frame rather than two.
const JOB_GRACE: Duration = Duration::from_millis(4);
/// A flood of keys must not keep the screen from being drawn.
const MOST_EVENTS_PER_FRAME: usize = 256;

pub fn run(plan: Plan, options: Options) -> Result<()> {
    let (sender, receiver) = channel();
    signals::watch(&sender)?;
    let mut explorer = Explorer {
        terminal: Terminal::enter(options.takes_mouse).context("cannot use the terminal")?,
        keyboard: Keyboard::start(sender.clone()),
        workers: Workers::start(&sender),
        app: App::new(
            Theme::from_environment(options.is_ascii),
            !plan.reads_stdin(),
            options,
        ),
        plan,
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
        while self.drain(events)?.is_continue() {
            self.terminal
                .draw(|buffer| panes::draw(buffer, &mut self.app))?;
            self.app.request_wanted_rows();
            if !self.app.has_effects() {
                let event = self.wait(events)?;
                self.app.update(event);
            }
        }
        Ok(())
    }

    /// Takes the events that are there already. Breaks once the app wants to quit.
    fn drain(&mut self, events: &Receiver<Event>) -> Result<ControlFlow<()>> {
        for _ in 0..MOST_EVENTS_PER_FRAME {
            for effect in self.app.take_effects() {
                if self.carry_out(effect)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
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
        Ok(ControlFlow::Continue(()))
    }

    fn wait(&self, events: &Receiver<Event>) -> Result<Event> {
        if self.app.progress.is_some() {
            return Ok(events
                .recv_timeout(PROGRESS_INTERVAL)
                .unwrap_or(Event::Redraw));
        }
        Ok(events.recv()?)
    }

    fn carry_out(&mut self, effect: Effect) -> Result<ControlFlow<()>> {
        match effect {
            Effect::Load { progress, before } => self.load(progress, before)?,
            Effect::Run(job) => self.workers.submit(*job),
            Effect::Copy(text) => self.terminal.copy(&text)?,
            Effect::Edit(location) => {
                if let Err(error) = self.edit(&location) {
                    self.app.update(Event::Message(format!("{error:#}")));
                }
            }
            Effect::Suspend => signals::ask_to_stop(),
            Effect::Stop => self.terminal.lend(signals::stop)?,
            Effect::Repaint => self.terminal.repaint()?,
            Effect::Quit(outcome) => return outcome.map(ControlFlow::Break),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn edit(&mut self, location: &Location) -> Result<()> {
        let command = editor::command(location)?;
        let _keys_go_to_editor = self.keyboard.reserve();
        self.terminal.lend(|| editor::run(command))?
    }

    fn load(&self, progress: Arc<Progress>, before: Option<Loaded>) -> Result<()> {
        let plan = self.plan.clone();
        let sender = self.sender.clone();
        std::thread::Builder::new()
            .name("loader".into())
            .spawn(move || {
                let opened = jobs::open(&plan, before.as_ref(), &progress);
                sender.send(Event::Opened(opened)).ok();
            })?;
        Ok(())
    }
}
