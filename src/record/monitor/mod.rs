//! Watches a run: states each file in the manifest, ends logging that costs too much, and answers the processes.

mod bound;
mod budget;
mod outputs;
mod requests;
mod samples;

use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

pub use self::bound::disk_reserve;
use self::bound::{Bound, SizeLimit};
use self::budget::{LogMeter, Spending};
use self::outputs::Outputs;
use self::samples::ThreadSampling;
use super::channel::{self, ChannelEvent, MonitorOrder, Peer};
use super::stage::StageSettings;
use super::{RecordOptions, Tell, flags, free_bytes};
use crate::base::units::{bytes, now_ms};
use crate::base::{HashMap, HashSet};
use crate::input::{Cut, CutCause, DeathAtLimit, ManifestWriter, OutputKind, Provenance, Records};

/// V8 logs up to 2 MB in this time.
const LOOK_INTERVAL: Duration = Duration::from_millis(20);
/// With thousands of files a look takes long, and the monitor then rests this many times as long.
const RESTS_PER_LOOK: u32 = 10;
/// How long the command's other processes get to end after it has. A runner may not wait for the workers that it stops.
const GRACE: Duration = Duration::from_millis(1500);
/// Node writes heap profiles and the end of a trace just after its watcher has gone.
const LAST_WRITES: Duration = Duration::from_millis(100);

enum MonitorEvent {
    Channel(ChannelEvent),
    SnapshotsWanted,
    CommandEnded,
}

impl From<ChannelEvent> for MonitorEvent {
    fn from(event: ChannelEvent) -> Self {
        Self::Channel(event)
    }
}

/// A recorded process that is connected.
struct Watched {
    peer: Peer,
    pid: u32,
    /// Those that the launcher has added.
    flags: Vec<String>,
    start: Instant,
    /// The most that it has stopped logging, apart from deopts.
    ended: Option<Records>,
    spending: Spending,
    /// One for each thread, for as long as the budget applies.
    meters: Vec<LogMeter>,
    /// By thread.
    samples: HashMap<usize, ThreadSampling>,
    /// Its memory at the last look. `None` if a snapshot will show that its heap ran out.
    memory_watch: Option<DeathAtLimit>,
    is_taking_last_samples: bool,
}

pub struct Monitor<'a> {
    settings: &'a StageSettings,
    options: &'a RecordOptions,
    tell: Tell<'a>,
    told: HashSet<String>,
    events: Receiver<MonitorEvent>,
    sender: Sender<MonitorEvent>,
    manifest: ManifestWriter,
    outputs: Outputs,
    bound: Bound,
    processes: Vec<Watched>,
    /// The names of each running process's logs. The first is the main thread's.
    logs: HashMap<u32, Vec<String>>,
    /// What no process may log any more, and why.
    ended: Option<(Records, CutCause)>,
    /// What the launcher has left out for some process.
    omitted: HashSet<(Records, CutCause)>,
    /// The pids whose main thread has saved its own.
    replaced_heap_profiles: HashSet<u32>,
}

impl<'a> Monitor<'a> {
    pub fn new(
        settings: &'a StageSettings,
        options: &'a RecordOptions,
        tell: Tell<'a>,
    ) -> Result<Self> {
        let folder = Path::new(&settings.folder);
        let (sender, events) = channel();
        channel::listen(&settings.address, sender.clone())
            .context("cannot listen in the temporary folder; set TMPDIR to a short path")?;
        Ok(Self {
            settings,
            options,
            tell,
            told: HashSet::new(),
            events,
            sender,
            manifest: ManifestWriter::open(folder)?,
            outputs: Outputs::new(folder)?,
            bound: Bound::new(options.max_bytes(), free_bytes(folder)),
            processes: Vec::new(),
            logs: HashMap::new(),
            ended: None,
            omitted: HashSet::new(),
            replaced_heap_profiles: HashSet::new(),
        })
    }

    /// `run_command` gets a function that takes a snapshot in each process.
    pub fn watch_during<T>(self, run_command: impl FnOnce(&dyn Fn()) -> T) -> T {
        let sender = self.sender.clone();
        std::thread::scope(|threads| {
            threads.spawn(|| self.watch());
            let result = run_command(&|| _ = sender.send(MonitorEvent::SnapshotsWanted));
            sender.send(MonitorEvent::CommandEnded).ok();
            result
        })
    }

    fn watch(mut self) {
        let mut command_end: Option<Instant> = None;
        let mut next_look = Instant::now();
        while !command_end.is_some_and(|end| self.is_done(end)) {
            let wait = next_look.saturating_duration_since(Instant::now());
            match self.events.recv_timeout(wait) {
                Ok(MonitorEvent::Channel(ChannelEvent::Request(peer, request))) => {
                    self.serve(peer, request)
                }
                Ok(MonitorEvent::Channel(ChannelEvent::Closed(peer))) => self.forget(&peer),
                Ok(MonitorEvent::SnapshotsWanted) => self.order_all(MonitorOrder::Snapshot),
                Ok(MonitorEvent::CommandEnded) => command_end = Some(Instant::now()),
                Err(_) => {}
            }
            if Instant::now() >= next_look {
                let start = Instant::now();
                self.look();
                next_look = Instant::now() + LOOK_INTERVAL.max(start.elapsed() * RESTS_PER_LOOK);
            }
        }
        self.finish();
    }

    /// A shell or a package manager may end at once, while its child still takes the last samples.
    fn is_done(&self, command_end: Instant) -> bool {
        let mut processes = self.processes.iter();
        self.processes.is_empty()
            || command_end.elapsed() > GRACE
                && !processes.any(|process| process.is_taking_last_samples)
    }

    fn finish(mut self) {
        self.settings.withdraw();
        if !self.processes.is_empty() {
            self.order_all(MonitorOrder::End);
            self.tell_once("some of the command's processes run on, and are no longer recorded");
        }
        if self.settings.run.takes_samples() || !self.processes.is_empty() {
            std::thread::sleep(LAST_WRITES);
        }
        self.look();
        for process in std::mem::take(&mut self.processes) {
            self.logs.remove(&process.pid);
        }
        // The logs that are left are of processes that never connected, such as Deno's, and so have no details.
        let run = self.settings.run;
        if run.is_budgeted && run.maps {
            for &pid in self.logs.keys() {
                self.add_cut(Some(pid), Records::Details, CutCause::FixedFlags, None);
            }
        }
    }

    fn forget(&mut self, peer: &Peer) {
        let Some(index) = self.index_of(peer) else {
            return;
        };
        self.state_new_files();
        let process = self.processes.remove(index);
        self.note_end(&process);
        self.logs.remove(&process.pid);
    }

    fn index_of(&self, peer: &Peer) -> Option<usize> {
        self.processes
            .iter()
            .position(|process| process.peer == *peer)
    }

    fn order_all(&self, order: MonitorOrder) {
        for process in &self.processes {
            process.peer.order(order);
        }
    }

    fn look(&mut self) {
        self.state_new_files();
        for process in &mut self.processes {
            process.measure_memory();
        }
        if self.settings.run.is_budgeted {
            for index in 0..self.processes.len() {
                self.apply_budget(index);
            }
        }
        let used = self.outputs.total_bytes();
        let limit = self.size_limit();
        if let Some(records) = limit.overrun(used, self.settings.run.is_budgeted) {
            self.end_everywhere(records, limit.cause);
        }
        if self.outputs.largest_growing_file() >= largest_file_allowed() {
            self.end_everywhere(Records::All, CutCause::Disk);
        }
        if self.has_ended() {
            self.outputs.cut_back();
        }
    }

    fn size_limit(&self) -> SizeLimit {
        let free = free_bytes(Path::new(&self.settings.folder));
        self.bound.limit(self.outputs.total_bytes(), free)
    }

    fn has_ended(&self) -> bool {
        matches!(self.ended, Some((Records::All, _)))
    }

    fn state_new_files(&mut self) {
        let Ok(new) = self.outputs.look() else {
            return self.end_everywhere(Records::All, CutCause::FolderGone);
        };
        for (name, mut provenance) in new {
            let is_of_main_thread =
                provenance.kind == OutputKind::Allocations && provenance.thread == Some(0);
            if is_of_main_thread && self.replaced_heap_profiles.contains(&provenance.pid) {
                std::fs::remove_file(self.outputs.path_of(&name)).ok();
                continue;
            }
            if provenance.kind == OutputKind::Log {
                let logs = self.logs.entry(provenance.pid).or_default();
                provenance.thread = Some(logs.len());
                logs.push(name.clone());
            }
            self.add_output(&name, provenance);
        }
    }

    fn apply_budget(&mut self, index: usize) {
        let process = &mut self.processes[index];
        if process.ended >= Some(Records::Events) {
            return process.meters.clear();
        }
        let logs = self.logs.get(&process.pid).map_or(&[][..], Vec::as_slice);
        for name in logs.iter().skip(process.meters.len()) {
            process
                .meters
                .extend(LogMeter::open(&self.outputs.path_of(name)));
        }
        for meter in &mut process.meters {
            meter.add_new_records(&mut process.spending);
        }
        let workers = logs.len().saturating_sub(1);
        if let Some(records) = process.spending.overrun(process.start.elapsed(), workers) {
            self.end_in_process(index, records, CutCause::Budget);
        }
    }

    fn end_in_process(&mut self, index: usize, records: Records, cause: CutCause) {
        let process = &mut self.processes[index];
        let switches = flags::to_end(records, &process.flags);
        if process.ended >= Some(records) || switches.is_empty() {
            return;
        }
        process.ended = Some(records);
        process.peer.set_flags(&switches);
        let pid = process.pid;
        self.add_cut(Some(pid), records, cause, now_ms());
    }

    fn end_everywhere(&mut self, records: Records, cause: CutCause) {
        if self.ended.is_some_and(|(ended, _)| ended >= records) {
            return;
        }
        self.ended = Some((records, cause));
        if records != Records::All {
            for index in 0..self.processes.len() {
                self.end_in_process(index, records, cause);
            }
            return;
        }
        self.settings.withdraw();
        self.order_all(MonitorOrder::End);
        self.add_cut(None, records, cause, now_ms());
        self.outputs.freeze(self.size_limit().bytes);
        let why = match cause {
            CutCause::Size => format!("it is near --max-size, {}", bytes(self.options.max_bytes())),
            CutCause::FolderGone => "its folder is gone".to_owned(),
            _ => "its disk has little room left for it".to_owned(),
        };
        self.tell_once(&format!(
            "the recording ends here, since {why}; the program goes on"
        ));
    }

    /// A manifest that cannot be written shows when the recording is sealed.
    fn add_cut(&self, pid: Option<u32>, records: Records, cause: CutCause, time: Option<u64>) {
        let cut = Cut {
            pid,
            records,
            cause,
            time,
        };
        self.manifest.add_cut(cut).ok();
    }

    fn add_output(&self, name: &str, provenance: Provenance) {
        self.manifest.add_output(name, provenance).ok();
    }

    fn tell_once(&mut self, message: &str) {
        if self.told.insert(message.to_owned()) {
            (self.tell)(message);
        }
    }
}

/// Under `ulimit -f`, V8 drops what goes beyond this without a word.
#[cfg(unix)]
fn largest_file_allowed() -> u64 {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize);
    limit.current.unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn largest_file_allowed() -> u64 {
    u64::MAX
}
