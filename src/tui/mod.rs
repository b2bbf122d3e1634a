//! The explorer. One channel carries keys, signals and results: the loop blocks, drains it, updates, and draws once.
//! It has no timer.

mod app;
mod delivery;
mod events;
mod jobs;
mod keymap;
mod layout;
mod live;
mod loader;
mod panes;
mod table_state;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod time_cursor;
mod workers;

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use anyhow::{Context, Result};

pub use app::ExplorerOptions;
pub use keymap::keys_with_help;
pub use live::Live;
pub use terminal::restore as restore_terminal;
#[cfg(unix)]
pub use terminal::signals::is_lent as is_terminal_lent;

use self::app::{App, Effect};
use self::events::Event;
use self::terminal::keyboard::Keyboard;
use self::terminal::{Terminal, editor, signals};
use self::theme::Theme;
use self::workers::Workers;
use crate::attach::{Attachment, Departure, LiveHandle};
use crate::base::Cancellation;
use crate::load::Plan;
use crate::source::Location;

/// Quick jobs finish within this, so a key and its results make one frame rather than two.
const JOB_GRACE: Duration = Duration::from_millis(2);
/// A flood of keys must not keep the screen from being drawn.
const MOST_EVENTS_PER_FRAME: usize = 256;

pub fn run(plan: Plan, options: ExplorerOptions) -> Result<()> {
    explore(plan, options, None, channel())
}

/// However the explorer ends, the process is left in good order.
pub fn run_attached(
    plan: Plan,
    options: ExplorerOptions,
    attachment: Attachment,
    leaving: Cancellation,
) -> (Result<()>, Departure) {
    let (sender, receiver) = channel();
    let news = sender.clone();
    let live = attachment.watch(leaving, move |item| {
        news.send(Event::Live(item)).ok();
    });
    let outcome = explore(plan, options, Some(&live), (sender, receiver));
    (outcome, live.leave())
}

fn explore(
    plan: Plan,
    options: ExplorerOptions,
    live: Option<&LiveHandle>,
    (sender, receiver): (Sender<Event>, Receiver<Event>),
) -> Result<()> {
    signals::watch(&sender)?;
    let mut explorer = Explorer {
        terminal: Terminal::enter(options.takes_mouse).context("cannot use the terminal")?,
        keyboard: Keyboard::start(sender.clone()),
        workers: Workers::start(&sender),
        app: App::new(
            Theme::from_environment(options.is_ascii),
            !plan.reads_pipe(),
            options,
        ),
        plan,
        live,
        sender,
    };
    let outcome = explorer.run(&receiver);
    terminal::restore();
    signals::note_leaving();
    // Freeing a large model takes longer than ending the process does.
    std::mem::forget(explorer);
    outcome
}

/// Carries out what the app asks for. All I/O is on this side.
struct Explorer<'a> {
    app: App,
    plan: Plan,
    live: Option<&'a LiveHandle>,
    terminal: Terminal,
    keyboard: Keyboard,
    workers: Workers,
    sender: Sender<Event>,
}

impl Explorer<'_> {
    fn run(&mut self, events: &Receiver<Event>) -> Result<()> {
        while self.drain(events)?.is_continue() {
            self.terminal
                .draw(|buffer| panes::draw(buffer, &mut self.app))?;
            self.app.request_wanted_rows();
            if !self.app.has_effects() {
                self.app.update(events.recv()?);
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

    fn carry_out(&mut self, effect: Effect) -> Result<ControlFlow<()>> {
        match effect {
            Effect::Load { progress, before } => {
                loader::start(self.plan.clone(), progress, before, self.sender.clone())?
            }
            Effect::Sample(kind) => {
                if let Some(live) = self.live {
                    live.request(kind);
                }
            }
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
        if signals::is_terminating() {
            return Ok(ControlFlow::Break(()));
        }
        Ok(ControlFlow::Continue(()))
    }

    fn edit(&mut self, location: &Location) -> Result<()> {
        // A package seldom ships the sources that its maps name.
        let that_ran = || self.app.analysis.as_ref()?.loaded.place_that_ran(location);
        let command = editor::command(location)
            .or_else(|failure| editor::command(&that_ran().ok_or(failure)?))?;
        let _keys_go_to_editor = self.keyboard.reserve();
        self.set_unseen(true);
        let edited = self.terminal.lend(|| editor::run(command));
        self.set_unseen(false);
        edited?
    }

    fn set_unseen(&self, is_unseen: bool) {
        if let Some(progress) = &self.app.progress {
            progress.set_unseen(is_unseen);
        }
    }
}
