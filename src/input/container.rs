//! Telling a file's container from its first bytes.

use memchr::memmem;
use serde::de::IgnoredAny;

use super::{foreign, trace};

const BYTES_THAT_SHOW_BINARY: usize = 256;
const TAR_MAGIC_OFFSET: usize = 257;
const OTHER_DART_FILE: &str = "this is one of Dart's other size files; build with --extra-gen-snapshot-options=--write_v8_snapshot_profile_to=FILE, and open that";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    HeapSnapshot,
    /// `events_at` is the offset just after the `[` of the event array.
    JsonTrace {
        events_at: usize,
    },
    /// A JSON trace whose other members come first, and are too long for the head to show its events.
    JsonTraceBehindMetadata,
    PerfettoTrace,
    Tar,
    /// Something that users take for one of our files. The text says what it is, and what to do.
    Foreign(&'static str),
    /// A CPU profile or a sampled heap profile.
    Profile,
    Pprof,
    /// What Node writes for `--report-on-fatalerror` and the like.
    NodeReport,
    /// Logs and statistics, in any mix: each line tells for itself what it is.
    Lines,
}

impl Container {
    pub fn of(head: &[u8]) -> Self {
        if starts_tar(head) {
            Self::Tar
        } else if let Some(advice) = foreign::advice_on(head).or_else(|| advice_on_dart(head)) {
            Self::Foreign(advice)
        } else if starts_snapshot(head) {
            Self::HeapSnapshot
        } else if starts_pprof(head) {
            Self::Pprof
        } else if starts_node_report(head) {
            Self::NodeReport
        } else if trace::looks_like_perfetto(head) {
            Self::PerfettoTrace
        } else if starts_with_source_maps(head) {
            Self::JsonTraceBehindMetadata
        } else if let Some(events_at) = start_of_trace_events(head) {
            Self::JsonTrace { events_at }
        } else if starts_profile(head) {
            Self::Profile
        } else if starts_with_trace_metadata(head) {
            Self::JsonTraceBehindMetadata
        } else {
            Self::Lines
        }
    }

    /// Whether a text that starts like this is lines, whatever follows. A pipe or a growing file may show little.
    pub fn is_surely_lines(head: &[u8]) -> bool {
        let is_binary = |&byte: &u8| byte < b'\t';
        let may_be_perfetto = head.starts_with(b"\n") && head.len() < BYTES_THAT_SHOW_BINARY;
        head.contains(&b'\n')
            && !may_be_perfetto
            && !is_unfinished_json(head)
            && !head.iter().take(BYTES_THAT_SHOW_BINARY).any(is_binary)
            && Self::of(head) == Self::Lines
    }
}

fn is_unfinished_json(head: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(head).is_err_and(|error| error.is_eof())
}

/// Its first field is the type of its samples: a short message of two numbers. No packet of Perfetto's has such a field 1.
fn starts_pprof(head: &[u8]) -> bool {
    matches!(head, [0x0a, 4..=8, 0x08, ..])
}

fn starts_node_report(head: &[u8]) -> bool {
    let header =
        after_opening(head, b'{').and_then(|members| first_byte_of_value(members, b"\"header\""));
    header == Some(b'{') && memmem::find(head, b"\"reportVersion\"").is_some()
}

/// DevTools saves them before the events.
fn starts_with_source_maps(head: &[u8]) -> bool {
    let metadata =
        after_opening(head, b'{').and_then(|members| first_byte_of_value(members, b"\"metadata\""));
    metadata == Some(b'{') && memmem::find(head, b"\"sourceMaps\"").is_some()
}

/// The POSIX and the GNU form.
fn starts_tar(head: &[u8]) -> bool {
    let magic = head.get(TAR_MAGIC_OFFSET..).unwrap_or_default();
    magic.starts_with(b"ustar\0") || magic.starts_with(b"ustar  \0")
}

fn advice_on_dart(head: &[u8]) -> Option<&'static str> {
    let has_key = |key: &str| memmem::find(head, format!("\"{key}\":").as_bytes()).is_some();
    let members = after_opening(after_opening(head, b'[').unwrap_or(head), b'{')?;
    let starts_with = |key: &str| members.starts_with(format!("\"{key}\"").as_bytes());
    let is_instruction_sizes =
        (starts_with("l") || starts_with("n")) && has_key("n") && has_key("s");
    let is_size_analysis =
        (starts_with("n") || starts_with("type")) && has_key("n") && has_key("children");
    let is_precompiler_trace = starts_with("trace") && memmem::find(head, b"\"R\"").is_some();
    let is_one_document = !head.trim_ascii_end().contains(&b'\n') || is_unfinished_json(head);
    let is_dart = is_instruction_sizes || is_size_analysis || is_precompiler_trace;
    (is_dart && is_one_document).then_some(OTHER_DART_FILE)
}

/// A program's line of JSON can start with such a key too, but it ends.
fn starts_with_trace_metadata(head: &[u8]) -> bool {
    const KEYS: [&str; 5] = [
        "metadata",
        "otherData",
        "stackFrames",
        "systemTraceEvents",
        "displayTimeUnit",
    ];
    let Some(members) = after_opening(head, b'{') else {
        return false;
    };
    let is_first = |key: &&str| members.starts_with(format!("\"{key}\"").as_bytes());
    KEYS.iter().any(is_first) && is_unfinished_json(head)
}

/// A snapshot whose keys a tool has reordered counts too, so that its reader can say why it cannot be read.
fn starts_snapshot(head: &[u8]) -> bool {
    let Some(members) = after_opening(head, b'{') else {
        return false;
    };
    let as_v8_writes_it = first_byte_of_value(members, b"\"snapshot\"") == Some(b'{');
    let has_sorted_keys = first_byte_of_value(members, b"\"edges\"") == Some(b'[');
    as_v8_writes_it || has_sorted_keys || names_node_fields(members)
}

fn names_node_fields(members: &[u8]) -> bool {
    members.starts_with(b"\"") && memmem::find(members, b"\"node_fields\"").is_some()
}

/// Any key of a profile may come first, or of the inspector's reply around it. Program output can start that way too.
fn starts_profile(head: &[u8]) -> bool {
    const FIRST_KEYS: [&str; 10] = [
        "nodes",
        "head",
        "startTime",
        "endTime",
        "profile",
        "result",
        "id",
        "typeId",
        "title",
        "$vscode",
    ];
    let Some(members) = after_opening(head, b'{') else {
        return false;
    };
    let value_of = |key: &str| first_byte_of_value(members, format!("\"{key}\"").as_bytes());
    let mentions = |key: &str| memmem::find(members, format!("\"{key}\"").as_bytes()).is_some();
    let starts_with_samples = ["samples", "timeDeltas"]
        .into_iter()
        .any(|key| value_of(key) == Some(b'['));
    let starts_with_known_key = FIRST_KEYS.into_iter().any(|key| value_of(key).is_some());
    starts_with_samples
        || starts_with_known_key
            && ["callFrame", "functionName", "timeDeltas"]
                .into_iter()
                .any(mentions)
}

/// `None` unless the first of the members has this key.
fn first_byte_of_value(members: &[u8], key: &[u8]) -> Option<u8> {
    let mut after_key = members.strip_prefix(key)?.iter().copied();
    after_key.find(|byte| !b": \t\r\n".contains(byte))
}

/// A JSON trace is an object with a `traceEvents` array, or a bare array of events, each of which has a phase `ph`.
fn start_of_trace_events(head: &[u8]) -> Option<usize> {
    let search_from = if after_opening(head, b'{').is_some() {
        memmem::find(head, b"\"traceEvents\"")?
    } else {
        let items = after_opening(head, b'[')?;
        let holds_events = items.starts_with(b"{") && memmem::find(head, b"\"ph\"").is_some();
        if !holds_events {
            return None;
        }
        0
    };
    let bracket = search_from + memchr::memchr(b'[', &head[search_from..])?;
    Some(bracket + 1)
}

/// What follows `bracket`, if the text starts with it. White space on either side is skipped.
fn after_opening(text: &[u8], bracket: u8) -> Option<&[u8]> {
    let inside = text.trim_ascii_start().strip_prefix(&[bracket])?;
    Some(inside.trim_ascii_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_of_a_document_is_not_yet_lines() {
        assert!(Container::is_surely_lines(b"[1:0x1]  12 ms: Scavenge\n"));
        assert!(Container::is_surely_lines(b"{\"level\":30}\n"));
        assert!(!Container::is_surely_lines(b"{\n  \"snap"));
        assert!(!Container::is_surely_lines(b"v8-vers"));
        assert!(!Container::is_surely_lines(b"\n_2"));
    }

    #[test]
    fn program_output_that_starts_like_json_is_still_lines() {
        assert_eq!(Container::of(b"{\"level\":\"info\"}\n"), Container::Lines);
        assert_eq!(
            Container::of(b"[123:0x1]  12 ms: Scavenge"),
            Container::Lines
        );
        assert_eq!(Container::of(b"\n\n\nlistening\n"), Container::Lines);
        assert_eq!(
            Container::of(b"{\n  \"snapshot\": {"),
            Container::HeapSnapshot
        );
        assert_eq!(
            Container::of(b"{\"traceEvents\": [{"),
            Container::JsonTrace { events_at: 17 }
        );
        assert_eq!(
            Container::of(b"[\n{\"ph\":\"M\"}"),
            Container::JsonTrace { events_at: 1 }
        );
    }
}
