//! Taking samples from a running process through its inspector, into a recording like those of `record`.
//!
//! An [`Attachment`] is used by one thread, which `timed` or `live` drives. It says what happens as [`News`].

mod headroom;
#[cfg(unix)]
mod helper;
mod inspector;
mod live;
mod options;
mod process;
mod program;
mod recording_folder;
mod samples;
mod target;
#[cfg(test)]
mod tests;
mod timed;
mod vitals;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

pub use self::inspector::hold_connection;
pub use self::live::{CONTINUOUS_DURATION, LiveHandle};
pub use self::options::AttachOptions;
pub use self::process::keep_guard;
#[cfg(any(test, fuzzing))]
pub use self::samples::JoinedProfile;
pub use self::samples::SampleKind;
pub use self::target::Target;
pub use self::vitals::Vitals;

use self::inspector::{Connection, Session, TargetThread, dial};
use self::process::OpenSession;
use self::program::{Program, RuntimeKind, exposure_warning};
use self::recording_folder::RecordingFolder;
use self::samples::{AllocationSampling, Profiling, Samplers};
use self::target::Address;
use crate::base::Cancellation;
use crate::base::text::list_some;
use crate::load;
pub use crate::record::SnapshotCost;

/// The hidden subcommand that runs `keep_guard`.
pub const GUARD_COMMAND: &str = "guard-inspector";
/// The one that runs `hold_connection`.
pub const HOLDER_COMMAND: &str = "hold-connection";
const PAGES_NAMED: usize = 3;

pub enum News {
    Vitals(Vitals),
    /// From 0 to 1.
    Progress(SampleKind, f64),
    /// The main thread's file, or why there is none.
    Sampled(SampleKind, Result<PathBuf, String>),
    /// Of the snapshot that is about to be taken.
    Cost(String),
    Remark(String),
    /// The process does not answer, but may do so again.
    Silence(String),
    /// Why nothing more will come.
    Ended(String),
}

pub struct Attachment {
    target: Target,
    session: Session,
    program: Program,
    recording: RecordingFolder,
    options: AttachOptions,
    profiling: Option<Profiling>,
    allocation_sampling: Option<AllocationSampling>,
    samplers: Samplers,
    /// A request for a source map went unanswered, and so would the next.
    has_unanswered_map_request: bool,
    /// What the user should know before anything is taken.
    pub remarks: Vec<String>,
    listener: Box<dyn Fn(News) + Send>,
}

/// What is left once we have gone.
pub struct Departure {
    /// `None` if no sample was taken.
    pub folder: Option<PathBuf>,
    /// In what state the process is left.
    pub farewell: &'static str,
}

impl Attachment {
    /// Setting `leaving` cuts every wait short.
    pub fn open(
        target: &Target,
        options: AttachOptions,
        leaving: &Cancellation,
        tell: &dyn Fn(&str),
    ) -> Result<Self> {
        // A folder that cannot be written is found before the process is touched.
        let mut recording = RecordingFolder::claim(options.output.as_deref())?;
        let OpenSession {
            mut session,
            remarks,
            other_root,
        } = match target {
            Target::Pid(pid) => process::enter(*pid, leaving, tell)?,
            Target::Address(address) => {
                let (connection, remarks) =
                    connect_to(address).with_context(|| address.host_and_port.clone())?;
                OpenSession {
                    session: Session::new(connection, leaving.clone()),
                    remarks,
                    other_root: None,
                }
            }
        };
        let mut program = Program::identify(&mut session)?;
        // In a container it knows itself by another pid than the user does.
        if let Target::Pid(pid) = target {
            program.pid = pid.unsigned_abs();
        }
        recording.begin(&program, other_root)?;
        let mut attachment = Self {
            target: target.clone(),
            session,
            program,
            recording,
            options,
            profiling: None,
            allocation_sampling: None,
            samplers: Samplers::default(),
            has_unanswered_map_request: false,
            remarks,
            listener: Box::new(|_| {}),
        };
        attachment.subscribe()?;
        Ok(attachment)
    }

    /// To the program's end, and to its workers. A page has neither to tell.
    fn subscribe(&mut self) -> Result<()> {
        if self.program.kind == RuntimeKind::Page {
            return Ok(());
        }
        let session = &mut self.session;
        session.watch_for_end();
        // After `Deno.exit` the context lives on, and only the event tells.
        if self.program.kind == RuntimeKind::Deno {
            session.command(TargetThread::Main, "Runtime.enable", json!({}))?;
        }
        let without_pausing = json!({ "waitForDebuggerOnStart": false });
        match session.command(TargetThread::Main, "NodeWorker.enable", without_pausing) {
            // Older versions of Deno have no such domain.
            Err(_) if self.program.kind == RuntimeKind::Deno && !session.is_lost() => Ok(()),
            outcome => outcome,
        }
    }

    /// Starts a second process of ours, so it must be the `v8scope` binary that calls this.
    pub fn protect_from_our_death(&mut self) {
        if self.program.kind == RuntimeKind::Node {
            self.session.start_holder();
        }
    }

    /// `server.js (pid 12), Node 24.16.0`
    pub fn title(&self) -> String {
        self.program.title()
    }

    pub fn folder(&self) -> PathBuf {
        self.recording.folder().to_owned()
    }

    pub fn advice_on_maps(&self) -> String {
        program::advice_on_maps(&self.target, Some(&self.program))
    }

    pub fn named_kinds(&self) -> Vec<SampleKind> {
        self.options.kinds()
    }

    /// The process is then on this machine, and had no inspector open.
    fn is_by_pid(&self) -> bool {
        matches!(self.target, Target::Pid(_))
    }

    fn tell(&self, news: News) {
        (self.listener)(news);
    }

    /// The inspector keeps alive whatever the program passes to `console.log`, until it is told to let go.
    fn release_logged_objects(&mut self) -> Result<()> {
        let group = json!({ "objectGroup": "console" });
        self.session
            .send(TargetThread::Main, "Runtime.releaseObjectGroup", group)?;
        // In an inspector that was open already, that history may be somebody else's.
        if self.is_by_pid() {
            self.session.send(
                TargetThread::Main,
                "Runtime.discardConsoleEntries",
                json!({}),
            )?;
        }
        Ok(())
    }

    /// Disconnecting stops the profilers and tracing, and frees the ids of snapshots.
    pub fn detach(mut self) -> Departure {
        self.release_logged_objects().ok();
        let farewell = if self.is_by_pid() {
            "detached"
        } else {
            "detached; its inspector is left as it was"
        };
        self.session.disconnect();
        let folder = self.recording.folder();
        let has_samples = self.recording.has_samples();
        // The debugger was not asked for the scripts, so their files stand in for them.
        if has_samples && self.program.takes_coverage {
            load::seal(folder).ok();
        }
        Departure {
            farewell,
            folder: has_samples.then(|| folder.to_owned()),
        }
    }
}

/// Also gives what the user should know about that inspector.
fn connect_to(address: &Address) -> Result<(Connection, Vec<String>)> {
    let mut failure = anyhow::anyhow!("that host has no address");
    for socket_address in address.resolve()? {
        // `localhost` has two addresses, and an inspector listens on one.
        if let Err(error) = dial(socket_address) {
            failure = error.context(
                "no inspector is open there; for a Node on this machine, give its pid instead",
            );
            continue;
        }
        let connection = Connection::open(socket_address, address.path.as_deref(), &dial)?;
        let mut remarks = Vec::new();
        if process::is_exposed(socket_address) {
            remarks.push(exposure_warning(socket_address.port()));
        }
        if !connection.alternatives.is_empty() {
            let others = list_some(&connection.alternatives, PAGES_NAMED);
            remarks.push(format!(
                "there are other pages; to choose one, give {others}"
            ));
        }
        return Ok((connection, remarks));
    }
    Err(failure)
}
