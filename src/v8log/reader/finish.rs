//! Putting the models together at the end of a log, when all its scripts are known.

use std::sync::Arc;
use std::time::SystemTime;

use super::durations::time_ticks;
use super::function_names::NameSplitter;
use super::libraries::UNLISTED_LIBRARY;
use super::overhead::leave_out_overhead;
use super::{LogReader, describe_counts};
use crate::base::units::{count, plural};
use crate::input::{Disk, Warnings};
use crate::profile::{Function, Functions, Profile, Sample, VmState};
use crate::source::Location;
use crate::v8log::{CodeId, Log, Version};

const LOST_LINES: &str =
    "Maglev code logs its events at 1:1 in this V8, so they have no line; record with --no-maglev";
const SLOWED_BY_LOGGING: &str = "logging maps or inline caches took over a tenth of this run, which distorts its profile; `v8scope record` with no flags avoids that, as does --twice";
const DROPPED: &str = "places where V8 dropped ticks that it could not write in time, so that time may count as waiting";
const NO_NATIVE_NAMES: &str = "over a fifth of the ticks are in native code with no names, as on Windows; a line keeps that time, but may lack its kind of cost";
const FEWEST_NAMELESS_TICKS: usize = 50;
const BACKWARDS: &str =
    "ticks whose time runs backwards; each counts for the usual length of a tick";
const OLDEST_READ: Version = Version(5, 1);
const TOO_OLD: &str = "this log is too old to be read in full, so its figures are incomplete; record with Node 6 or later";
const NEVER_CREATED: &str = "maps that no record created, shown as roots (some versions of V8 move maps without logging it, and lost lines look the same)";

/// The models that one log file gives.
pub struct LogContents {
    pub log: Log,
    pub profile: Option<Profile>,
}

impl LogContents {
    /// `V8 13.6 log, 4,950 maps, 2,100 IC events`
    pub fn describe(&self) -> String {
        let kind = match self.log.version {
            Some(version) => format!("V8 {version} log"),
            None if self.log.has_untimed_deopts => {
                return format!(
                    "--trace-deopt output, {}",
                    plural(self.log.deopts.len(), "deopt")
                );
            }
            None => "V8 log".to_owned(),
        };
        let ticks = self
            .profile
            .as_ref()
            .map_or(0, |profile| profile.samples.len());
        let counts = describe_counts(self.log.maps.len(), self.log.sites.misses.len(), ticks);
        match (counts.is_empty(), self.log.overhead.ticks) {
            (true, _) => kind,
            (false, 0) => format!("{kind}, {counts}"),
            (false, logging) => format!(
                "{kind}, {counts} (and {} of the recording itself, left out)",
                count(logging)
            ),
        }
    }
}

impl LogReader {
    /// `None` if the file held no log. A binary that is newer than `written_at` may not be the one that ran.
    pub fn finish(
        mut self,
        written_at: Option<SystemTime>,
        disk: &Disk,
        warnings: &mut Warnings,
    ) -> Option<LogContents> {
        self.abandon_continued_code();
        self.adopt_traced_deopts();
        let (profile, tick_paths) = self.finish_ticks(written_at, disk).unzip();
        let tracked = self.tracker.finish();
        if !self.is_log && !self.has_untimed_deopts {
            return None;
        }
        let mut code = self.code;
        let splitter = NameSplitter {
            version: self.version,
            escapes: self.escapes,
        };
        let functions = splitter.split_all(code.functions.values, &mut code.scripts);
        let store = Arc::new(self.store);
        let scripts = code.scripts.build(&store, self.escapes, disk);
        let functions: Arc<Functions> = Arc::new(
            functions
                .into_iter()
                .map(|function| function.resolve(&scripts))
                .chain([Function::out_of_scope()])
                .collect(),
        );
        let script_of = |id: CodeId| functions[code.created[id].function].start.script.clone();
        let mut log = Log {
            version: self.version,
            deopts: self.deopts.finish(&scripts.all, script_of),
            strings: self.strings,
            scripts: scripts.all,
            source_count: code.scripts.by_script_id.len(),
            functions,
            code: code.created,
            maps: tracked.forest,
            normalizations: tracked.normalizations,
            deprecations: tracked.deprecations,
            breaks_off: self.breaks_off && self.is_log,
            timers: self.timers,
            end_time: self.end_time,
            function_addresses: code.function_addresses,
            has_untimed_deopts: self.has_untimed_deopts,
            source_infos: code.source_infos,
            tick_paths: tick_paths.unwrap_or_default(),
            store,
            ..Log::default()
        };
        if self.is_budgeted {
            // The maps of the runtime's start-up have no details there.
            log.maps.describe_by_children(&log.strings);
        }
        log.frames = self.frames.finish(&log);
        let is_clean_profile = profile.is_some() && (log.maps.is_empty() || self.is_budgeted);
        let has_lost_lines = mend_maglev_frames(&mut log, is_clean_profile);
        log.sites = self.sites.finish(
            &log.frames,
            &self.frames.frames.values,
            &log.strings,
            tracked.misses,
        );
        self.warnings.add(NEVER_CREATED, tracked.never_created);
        let is_too_old = self.version.is_some_and(|version| version < OLDEST_READ);
        self.warnings.add(TOO_OLD, is_too_old.into());
        self.warnings.add(LOST_LINES, has_lost_lines.into());
        let mut profile = profile.map(|profile| Profile {
            functions: log.functions.clone(),
            scripts: log.scripts.clone(),
            ..profile
        });
        if let Some(profile) = &mut profile {
            self.warnings
                .add(NO_NATIVE_NAMES, lacks_native_names(profile).into());
            self.warnings
                .add(BACKWARDS, time_ticks(profile, self.ticks.interval_us));
            if self.is_budgeted {
                // V8 drops ticks while it writes a large script into the log, and those are ours too.
                leave_out_overhead(&mut log, profile);
            } else {
                self.warnings.add(DROPPED, self.ticks.overflows);
            }
            profile.threads.push(0..profile.samples.len());
        }
        let has_events = !log.maps.is_empty() || log.sites.ids().next().is_some();
        log.is_slowed_by_logging =
            has_events && profile.as_ref().is_some_and(Profile::is_slowed_by_logging);
        if log.is_slowed_by_logging {
            self.warnings.add(SLOWED_BY_LOGGING, 1);
        }
        // Traced deopts are always among the program's own output.
        if self.is_log {
            warnings.append(self.warnings);
        }
        Some(LogContents { log, profile })
    }
}

/// On Windows no binary has names, and under Wine the log lists none.
fn lacks_native_names(profile: &Profile) -> bool {
    let is_nameless = |sample: &&Sample| {
        let function = &profile.functions[profile.running(sample)];
        let is_in_runtime = &*function.name == UNLISTED_LIBRARY || function.name.ends_with(".exe");
        is_in_runtime && sample.state != VmState::Gc && !sample.state.is_idle()
    };
    let nameless = profile.samples.iter().filter(is_nameless).count();
    nameless >= FEWEST_NAMELESS_TICKS.max(profile.samples.len() / 5)
}

/// True if the user should be told of lost lines. A profile is of the program as it really runs, so nobody should turn
/// Maglev off for one, and its frames only drop the false line.
fn mend_maglev_frames(log: &mut Log, is_clean_profile: bool) -> bool {
    let mut lost = log
        .frames
        .iter_mut()
        .filter(|frame| frame.is_misplaced_by_maglev());
    if !is_clean_profile {
        return lost.any(|frame| frame.has_lost_its_line(&log.functions));
    }
    for frame in lost {
        frame.logged = Location::on_line(frame.logged.script.take(), 0);
    }
    false
}
