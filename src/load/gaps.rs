//! What the logs lack because logging ended before the program did.

use std::cmp::Reverse;

use super::{Capture, File};
use crate::base::units::moment;
use crate::input::{Cut, CutCause, Records};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub records: Records,
    /// `None` for a log that breaks off within a record, with no manifest to say why.
    pub cause: Option<CutCause>,
    /// In microseconds on the log's clock. `None` if these records were never logged, or no log tells the time.
    pub time: Option<u64>,
}

impl File {
    pub fn gaps(&self) -> Vec<Gap> {
        let provenance = self.provenance();
        let pid = provenance.map(|provenance| provenance.pid);
        let started = provenance.and_then(|provenance| provenance.started);
        let cuts = self.manifest.iter().flat_map(|manifest| &manifest.cuts);
        let own_cuts = cuts.filter(|cut| cut.pid.is_none() || cut.pid == pid);
        let mut gaps: Vec<_> = own_cuts.map(|cut| Gap::of(cut, started)).collect();
        if let Some(log) = &self.log
            && log.breaks_off
            && !gaps.iter().any(|gap| gap.records == Records::All)
        {
            gaps.push(Gap {
                records: Records::All,
                cause: None,
                time: Some(log.end_time),
            });
        }
        gaps
    }
}

impl Capture {
    /// The widest comes first. A thread that ran only the runtime's own code has nothing to miss.
    pub fn gaps(&self) -> Vec<Gap> {
        let with_code = self.ranked_files().filter(|file| {
            let log = file.log.as_ref();
            log.is_none_or(|log| log.has_own_code() || log.breaks_off)
        });
        let mut gaps: Vec<_> = with_code.flat_map(|file| file.gaps()).collect();
        // These may be of a process that left no file at all.
        let cuts = self
            .recordings
            .iter()
            .flat_map(|recording| &recording.manifest.cuts);
        let anywhere = cuts.filter(|cut| cut.pid.is_none() || cut.cause == CutCause::NoFlags);
        gaps.extend(anywhere.map(|cut| Gap::of(cut, None)));
        gaps.sort_by_key(|gap| Reverse(gap.records));
        gaps
    }
}

impl Gap {
    fn of(cut: &Cut, log_start_ms: Option<u64>) -> Self {
        let times = cut.time.zip(log_start_ms);
        Self {
            records: cut.records,
            cause: Some(cut.cause),
            time: times.map(|(cut, start)| cut.saturating_sub(start).saturating_mul(1000)),
        }
    }

    pub fn what(self) -> &'static str {
        match self.records {
            Records::Deopts => "deopts",
            Records::Details => "map details",
            Records::Events => "maps and inline caches",
            Records::All => "all records",
        }
    }

    /// `map details after 1.2 s: record --maps gives everything`
    pub fn headline(self) -> String {
        let when = self.time.map(|time| format!(" after {}", moment(time)));
        format!(
            "{}{}: {}",
            self.what(),
            when.unwrap_or_default(),
            self.remedy()
        )
    }

    pub fn describe(self) -> String {
        let when = match self.time {
            Some(time) => format!("end at {}", moment(time)),
            None => "are missing".to_owned(),
        };
        format!(
            "{} {when}, since {}; {}",
            self.what(),
            self.reason(),
            self.remedy()
        )
    }

    fn reason(self) -> &'static str {
        match self.cause {
            Some(CutCause::Budget) => "logging more would have distorted the profile",
            Some(CutCause::Size) => "the recording came near its size limit",
            Some(CutCause::Disk) => "the disk had little room left",
            Some(CutCause::FolderGone) => "the recording's folder was moved or deleted",
            Some(CutCause::OtherUser) => {
                "the process changed its user, and V8 could no longer open its files"
            }
            Some(CutCause::Descriptors) => {
                "this V8 aborts at a deopt if the process has no file descriptor left"
            }
            Some(CutCause::OwnFlags) => "the program has V8 flags of its own for them",
            Some(CutCause::FixedFlags) => "this runtime cannot change its logging while it runs",
            Some(CutCause::NoFlags) => "a Node was started by its path, without V8's flags",
            None => "the log breaks off within a record",
        }
    }

    fn remedy(self) -> &'static str {
        let needs_no_file = "Node 26 logs them safely";
        match self.cause {
            Some(CutCause::FixedFlags | CutCause::OtherUser) if self.records == Records::Deopts => {
                needs_no_file
            }
            Some(CutCause::Budget | CutCause::FixedFlags) => "record --maps gives everything",
            Some(CutCause::Size) => "raise --max-size",
            Some(CutCause::Disk | CutCause::FolderGone) => "name another folder with --output",
            Some(CutCause::OtherUser) => "record it as the user that it becomes",
            Some(CutCause::Descriptors) => "raise `ulimit -n`, or use Node 26",
            Some(CutCause::OwnFlags) => "record it without its own V8 flags",
            Some(CutCause::NoFlags) => "record that Node's command itself",
            None => "record it again",
        }
    }
}
