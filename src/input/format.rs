//! Telling a file's container from its first bytes.

use memchr::memmem;

use super::trace;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    HeapSnapshot,
    /// `events_at` is the offset just after the `[` of the event array.
    JsonTrace {
        events_at: usize,
    },
    PerfettoTrace,
    /// Logs and statistics, in any mix: each line tells for itself what it is.
    Lines,
}

impl Format {
    pub fn of(head: &[u8]) -> Self {
        let text = head.trim_ascii_start();
        let inside = text.get(1..).unwrap_or_default().trim_ascii_start();
        let array_after =
            |from: usize| memchr::memchr(b'[', &head[from..]).map(|bracket| from + bracket + 1);
        let events_at = match text.first() {
            Some(b'{') if Self::starts_snapshot(inside) => return Self::HeapSnapshot,
            Some(b'{') => memmem::find(head, b"\"traceEvents\"").and_then(array_after),
            Some(b'[') if inside.starts_with(b"{") && memmem::find(head, b"\"ph\"").is_some() => {
                array_after(0)
            }
            _ => None,
        };
        match events_at {
            _ if trace::looks_like_perfetto(head) => Self::PerfettoTrace,
            Some(events_at) => Self::JsonTrace { events_at },
            None => Self::Lines,
        }
    }

    /// `edges` comes first once a tool has sorted the keys. The snapshot reader explains why that cannot be read.
    fn starts_snapshot(members: &[u8]) -> bool {
        let value_after = |key: &[u8]| {
            members
                .strip_prefix(key)?
                .iter()
                .find(|byte| !b": \t\r\n".contains(byte))
        };
        value_after(b"\"snapshot\"") == Some(&b'{')
            || value_after(b"\"edges\"") == Some(&b'[')
            || members.starts_with(b"\"") && memmem::find(members, b"\"node_fields\"").is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn program_output_that_starts_like_json_is_still_lines() {
        assert_eq!(Format::of(b"{\"level\":\"info\"}\n"), Format::Lines);
        assert_eq!(Format::of(b"[123:0x1]  12 ms: Scavenge"), Format::Lines);
        assert_eq!(Format::of(b"\n\n\nlistening\n"), Format::Lines);
        assert_eq!(Format::of(b"{\n  \"snapshot\": {"), Format::HeapSnapshot);
        assert_eq!(
            Format::of(b"{\"traceEvents\": [{"),
            Format::JsonTrace { events_at: 17 }
        );
        assert_eq!(
            Format::of(b"[\n{\"ph\":\"M\"}"),
            Format::JsonTrace { events_at: 1 }
        );
    }
}
