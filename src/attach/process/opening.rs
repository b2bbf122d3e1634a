//! Opening a Node's inspector by signal, moving to the private relay, and closing the inspector again.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use procfs::process::Process;
use rustix::process::{Pid, Signal, kill_process};

use super::OpenSession;
use super::guard::{Guard, LATE_OPENING_LIMIT};
use super::inspector_port::{LOOK_INTERVAL, NO_ANSWER, check_pid, close_inspector, connect};
use super::proof::{explain, list_of_node_children, proved_node};
use super::sockets::{self, Listener};
use crate::attach::inspector::{HiddenUrl, Limit, Session, start_relay};
use crate::base::Cancellation;
use crate::base::text::list_some;
use crate::base::units::span;

/// It takes about 0.2 s.
const OPENING_LIMIT: Duration = Duration::from_secs(5);
const CLOSING_LIMIT: Limit = Limit::of(Duration::from_secs(2));
const PORTS_NAMED: usize = 4;
const NO_RELAY: &str = "cannot start the private channel, and will not keep its inspector open to other users; to accept that, start it with --inspect=127.0.0.1:PORT and give that address";

/// The inspector's port is open from the signal until this returns. If this fails, or we are killed, the guard closes it.
pub fn enter(pid: i32, leaving: &Cancellation, tell: &dyn Fn(&str)) -> Result<OpenSession> {
    let process = proved_node(pid)?;
    let before = sockets::listeners(&process).map_err(|error| explain(error, pid))?;
    // An inspector that we could not reach could not be closed either, so this comes before the signal.
    let meeting_point = sockets::listen_beside(&process)?;
    let mut guard = Guard::start(pid)?;
    tell(&format!(
        "sending SIGUSR1 to pid {pid}, which opens its inspector; a program that handles this signal itself runs its handler instead"
    ));
    let pid_to_signal = Pid::from_raw(pid).context("that is no pid")?;
    if let Err(error) = kill_process(pid_to_signal, Signal::USR1) {
        guard.dismiss();
        return Err(error).context(format!(
            "no right to signal pid {pid}; run v8scope as that process's user, or with sudo"
        ));
    }
    let (listener, mut public_session) = await_inspector(&process, &before, leaving)?;
    guard.entrust(listener);
    let relay = start_relay(&mut public_session, &meeting_point);
    let closing = if public_session.disconnect() {
        close_inspector(&process, listener, CLOSING_LIMIT)
    } else {
        Err(anyhow!(NO_ANSWER))
    };
    match closing {
        Ok(()) => guard.dismiss(),
        Err(why) => tell(&format!(
            "warning: its inspector on {} is still open, since {why}; pid {} of ours will close it as soon as it can",
            listener.address,
            guard.pid()
        )),
    }
    let children = list_of_node_children(pid).map(|children| {
        format!("it has started other Nodes, which may do the real work: pid {children}")
    });
    Ok(OpenSession {
        session: Session::new(relay.context(NO_RELAY)?, leaving.clone()),
        remarks: children.into_iter().collect(),
        other_root: other_root(&process),
    })
}

fn other_root(process: &Process) -> Option<PathBuf> {
    let has_our_root = sockets::shares_namespace(process, "mnt")
        && process.root().is_ok_and(|root| root.parent().is_none());
    (!has_our_root).then(|| format!("/proc/{}/root", process.pid).into())
}

/// The inspector is a listener that was not there before the signal.
fn await_inspector(
    process: &Process,
    before: &[Listener],
    leaving: &Cancellation,
) -> Result<(Listener, Session)> {
    let deadline = Instant::now() + OPENING_LIMIT;
    let mut known = before.to_vec();
    let mut failure = None;
    while Instant::now() < deadline {
        ensure!(!leaving.is_cancelled(), "interrupted");
        sleep(LOOK_INTERVAL);
        ensure!(
            process.is_alive(),
            "pid {} has ended; if the program handles SIGUSR1 itself, that may be why",
            process.pid
        );
        for listener in sockets::listeners(process).unwrap_or_default() {
            if known.contains(&listener) {
                continue;
            }
            // A program that is still starting opens ports of its own.
            known.push(listener);
            let checked = connect(process, listener, leaving).and_then(|mut session| {
                session.start_holder();
                check_pid(process, &mut session, Limit::USUAL)?;
                Ok(session)
            });
            match checked {
                Ok(session) => return Ok((listener, session)),
                Err(error) if error.is::<HiddenUrl>() => {
                    failure = Some(anyhow!(
                        "{} opened after the signal, and lists no program. If that is an inspector under --inspect-publish-uid=stderr, it is still open, but only to those who know the ws:// URL on the process's stderr; give that URL",
                        listener.address
                    ));
                }
                Err(error) => failure = Some(error.context(listener.address)),
            }
        }
    }
    Err(failure.unwrap_or_else(|| no_inspector(before)))
}

/// These causes look the same from outside.
fn no_inspector(before: &[Listener]) -> anyhow::Error {
    let mut causes = String::new();
    if !before.is_empty() {
        let ports = list_some(
            before.iter().map(|own| own.address.to_string()),
            PORTS_NAMED,
        );
        causes =
            format!("it is open already (the process listens on {ports}: give that HOST:PORT); ");
    }
    anyhow!(
        "no inspector opened in {}. Possible causes: {causes}\
         its port is taken (the process's stderr says `address already in use`: free the port); \
         the program handles SIGUSR1 itself (restart it with --inspect=127.0.0.1:PORT); \
         or it is in a native call such as execSync (try again). If it opens within {}, it will be closed again",
        span(OPENING_LIMIT),
        span(LATE_OPENING_LIMIT)
    )
}
