//! Connecting to a process's open inspector port, and closing that port.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use procfs::process::Process;
use serde::de::IgnoredAny;

use super::sockets::{self, Listener};
use crate::attach::inspector::{Connection, Limit, Session};
use crate::base::Cancellation;

pub(super) const LOOK_INTERVAL: Duration = Duration::from_millis(20);

pub(super) const NO_ANSWER: &str = "the process does not answer";

pub(super) fn connect(
    process: &Process,
    listener: Listener,
    leaving: &Cancellation,
) -> Result<Session> {
    let dial = |address| sockets::dial_into(process, address);
    let connection = Connection::open(listener.address_to_dial(), None, &dial)?;
    Ok(Session::new(connection, leaving.clone()))
}

pub(super) fn check_pid(process: &Process, session: &mut Session, limit: Limit) -> Result<()> {
    let answered: i32 = session.evaluate("process.pid", limit)?;
    let pids_inward = process.status()?.nspid.unwrap_or_default();
    let expected = pids_inward.last().copied().unwrap_or(process.pid);
    ensure!(
        answered == expected,
        "this inspector belongs to pid {answered}, and not to {expected}"
    );
    Ok(())
}

/// Succeeds if it is closed afterwards, for whatever reason.
pub(super) fn close_inspector(process: &Process, listener: Listener, limit: Limit) -> Result<()> {
    let is_open = || sockets::listeners(process).is_ok_and(|own| own.contains(&listener));
    if !is_open() {
        return Ok(());
    }
    let asked = ask_to_close(process, listener, limit);
    sleep(LOOK_INTERVAL);
    if is_open() {
        return asked.and(Err(anyhow!(NO_ANSWER)));
    }
    Ok(())
}

/// The main thread stands still from the request until every client has disconnected. So there must be no other, and
/// ours disconnects at once.
fn ask_to_close(process: &Process, listener: Listener, limit: Limit) -> Result<()> {
    ensure!(
        !sockets::has_clients(process, listener)?,
        "another client is connected"
    );
    let mut session =
        connect(process, listener, &Cancellation::default()).map_err(|_| anyhow!(NO_ANSWER))?;
    check_pid(process, &mut session, limit).map_err(|_| anyhow!(NO_ANSWER))?;
    // The answer is that the connection closes.
    session
        .evaluate::<IgnoredAny>("process._debugEnd()", limit)
        .ok();
    Ok(())
}
