//! The `attach` command: its two modes, its signals, and what it says on leaving.

use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::arguments::AttachArguments;
use super::{ERROR, can_explore, is_closed_pipe, print, tell};
use crate::attach::{Attachment, Departure, News};
use crate::base::Cancellation;
use crate::base::units::span;
use crate::input::Source;
use crate::load::{Plan, Refresh};
use crate::record::announcement;
use crate::table::Query;
use crate::tui;
use crate::views::{Settings, StartingPoint};

pub fn run(arguments: AttachArguments) -> Result<u8> {
    let AttachArguments {
        target,
        options,
        display,
    } = arguments;
    options.refuse_maps(&target)?;
    let duration = options.duration;
    ensure!(
        duration.is_some() || can_explore(),
        "the live explorer needs a terminal; without one, say how long to record, as in --for 30"
    );
    let leaving = Cancellation::default();
    leave_on_signals(&leaving)?;
    let mut attachment = Attachment::open(&target, options, &leaving, &|message| tell(message))?;
    attachment.protect_from_our_death();
    tell(format!("attached to {}", attachment.title()));
    attachment.remarks.iter().for_each(tell);
    if let Some(duration) = duration {
        return record_for(attachment, duration);
    }
    let plan = Plan {
        refresh: Refresh::OnRequest,
        ..plan_of(&attachment.folder())
    };
    let options = tui::ExplorerOptions {
        live: Some(tui::Live::new(&attachment)),
        ..display.options()
    };
    let (outcome, departure) = tui::run_attached(plan, options, attachment, leaving);
    Ok(take_leave(outcome, &departure))
}

fn record_for(mut attachment: Attachment, duration: Duration) -> Result<u8> {
    tell(format!(
        "recording for {}; Ctrl-C ends it sooner",
        span(duration)
    ));
    let outcome = attachment.record_for(duration, |news| match news {
        News::Cost(text) | News::Remark(text) | News::Ended(text) => tell(text),
        News::Sampled(kind, Ok(path)) => tell(format!("{}: {}", kind.name(), path.display())),
        _ => {}
    });
    let departure = attachment.detach();
    let mut status = take_leave(outcome, &departure);
    let Some(folder) = &departure.folder else {
        return Ok(ERROR);
    };
    let printed = print::instead_of_explorer(
        plan_of(folder),
        StartingPoint::default(),
        Settings::default(),
        Query::default(),
        io::stdout(),
    );
    if let Err(error) = printed
        && !is_closed_pipe(&error)
    {
        tell(format!("{error:#}"));
        status = ERROR;
    }
    Ok(status)
}

fn plan_of(folder: &Path) -> Plan {
    Plan {
        sources: vec![Source::Path(folder.to_owned())],
        ..Plan::default()
    }
}

/// Says what went wrong, in what state the process is left, and where the recording is. Returns the exit status.
fn take_leave(outcome: Result<()>, departure: &Departure) -> u8 {
    if let Err(error) = &outcome {
        tell(format!("{error:#}"));
    }
    tell(departure.farewell);
    match &departure.folder {
        Some(folder) => tell(announcement(folder)),
        None => tell("no sample was taken, so there is no recording"),
    }
    if outcome.is_err() { ERROR } else { 0 }
}

/// The first signal ends the recording in good order, and the second at once.
#[cfg(unix)]
fn leave_on_signals(leaving: &Cancellation) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP};
    use signal_hook::iterator::Signals;

    // Suspended, we would keep the program from exiting.
    signal_hook::flag::register(SIGTSTP, Default::default())?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    if !is_under_nohup() {
        signals.add_signal(SIGHUP)?;
    }
    let leaving = leaving.clone();
    std::thread::spawn(move || {
        for signal in signals.forever() {
            if signal == SIGINT && tui::is_terminal_lent() {
                continue;
            }
            // A dropped connection sends SIGHUP twice.
            if leaving.is_cancelled() && signal != SIGHUP {
                tui::restore_terminal();
                signal_hook::low_level::emulate_default_handler(signal).ok();
            }
            leaving.cancel();
        }
    });
    Ok(())
}

#[cfg(not(unix))]
fn leave_on_signals(leaving: &Cancellation) -> io::Result<()> {
    use signal_hook::consts::SIGINT;

    signal_hook::flag::register_conditional_default(SIGINT, leaving.flag())?;
    signal_hook::flag::register(SIGINT, leaving.flag()).map(drop)
}

#[cfg(target_os = "linux")]
fn is_under_nohup() -> bool {
    const SIGHUP_BIT: u64 = 1;
    let status = procfs::process::Process::myself().and_then(|ourselves| ourselves.status());
    status.is_ok_and(|status| status.sigign & SIGHUP_BIT != 0)
}

#[cfg(all(unix, not(target_os = "linux")))]
fn is_under_nohup() -> bool {
    false
}
