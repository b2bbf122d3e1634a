//! What V8 prints when the heap runs out: its last few collections, and then a reason.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Pause;

/// The first group is the heading. The second is the reason as Node gives it, and the third as V8 itself does.
static CRASH_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(<--- Last few GCs --->)|FATAL ERROR: ([ -~]* out of memory)|# Fatal [Jj]ava[Ss]cript (?:out of memory:|OOM in) ([ -~]+)";
    Regex::new(pattern).expect("the pattern is a constant")
});
/// V8 keeps 512 bytes of lines for its report. Any further ones are from a process that was started again.
const MOST_PAUSES_IN_A_REPORT: usize = 8;

#[derive(Clone, Default)]
pub struct Crash {
    pub last_pauses: Vec<Pause>,
    pub reason: Option<String>,
    /// Of the heap and the stack, in words, if a diagnostic report tells.
    pub state: Option<String>,
}

#[derive(Clone, Default)]
pub struct CrashReader {
    pub crashes: Vec<Crash>,
    /// The last crash has had its heading, but not yet its reason.
    is_in_report: bool,
}

pub fn is_crash_line(text: &[u8]) -> bool {
    CRASH_LINE.is_match(text)
}

impl CrashReader {
    /// Takes the line if it is the heading or the reason.
    pub fn read(&mut self, text: &[u8]) -> bool {
        let Some(captures) = CRASH_LINE.captures(text) else {
            return false;
        };
        let reason = captures.get(2).or(captures.get(3));
        if reason.is_none() || !self.is_in_report {
            self.crashes.push(Crash::default());
        }
        self.is_in_report = reason.is_none();
        if let Some(crash) = self.crashes.last_mut() {
            crash.reason =
                reason.map(|reason| String::from_utf8_lossy(reason.as_bytes()).trim().to_owned());
        }
        true
    }

    pub fn note(&mut self, pause: &Pause) {
        let Some(crash) = self.crashes.last_mut() else {
            return;
        };
        let is_of_other_thread = crash
            .last_pauses
            .first()
            .is_some_and(|first| first.thread != pause.thread);
        if self.is_in_report
            && !is_of_other_thread
            && crash.last_pauses.len() < MOST_PAUSES_IN_A_REPORT
        {
            crash.last_pauses.push(pause.clone());
        }
    }
}
