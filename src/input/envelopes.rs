//! Taking a program's line of output out of what a terminal, a web page or a log collector has put around it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;

use super::MAX_RECORD_BYTES;

const ESCAPE: u8 = 0x1b;
/// The first byte of a no-break space in UTF-8.
const NO_BREAK_LEAD: u8 = 0xc2;
/// V8's own JSON records, which are most of a large file and have nothing around them.
const OWN_RECORDS: [&[u8]; 2] = [b"{ \"isolate\"", b"{\"type\": \""];

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));
static NO_BREAK_SPACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\xa0"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

#[derive(Deserialize)]
struct CollectorLine {
    /// Docker's. A line over 16 KiB comes in parts, of which only the last ends in a line feed.
    log: Option<String>,
    /// Only Docker's has one, and so has line feeds.
    stream: Option<String>,
    /// That of journald, or of another collector.
    #[serde(alias = "MESSAGE", alias = "msg", alias = "textPayload")]
    message: Option<Message>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Text(String),
    /// How journald gives a line that has colours.
    Bytes(Vec<u8>),
}

#[derive(Clone, Default)]
pub struct Envelopes {
    /// The earlier parts of a line of Docker's.
    unfinished: Vec<u8>,
}

impl Envelopes {
    /// The line as the program printed it. `None` for a part that the next line goes on with.
    pub fn open<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        if OWN_RECORDS.iter().any(|start| line.starts_with(start)) {
            return Some(line.into());
        }
        let Some(collected) = parse_collector_line(line) else {
            return Some(without_decoration(line.into()));
        };
        let text = match (collected.log, collected.message) {
            (Some(part), _) => {
                self.unfinished.extend(part.as_bytes());
                let has_more = collected.stream.is_some() && !part.ends_with('\n');
                if has_more && self.unfinished.len() < MAX_RECORD_BYTES {
                    return None;
                }
                std::mem::take(&mut self.unfinished)
            }
            (None, Some(Message::Text(text))) => text.into_bytes(),
            (None, Some(Message::Bytes(bytes))) => bytes,
            (None, None) => return Some(line.into()),
        };
        Some(without_decoration(text.trim_ascii_end().to_vec().into()))
    }
}

fn parse_collector_line(line: &[u8]) -> Option<CollectorLine> {
    if !line.starts_with(b"{") {
        return None;
    }
    serde_json::from_slice(line).ok()
}

fn without_decoration(line: Cow<[u8]>) -> Cow<[u8]> {
    if memchr::memchr2(ESCAPE, NO_BREAK_LEAD, &line).is_none() {
        return line;
    }
    let plain = COLOUR.replace_all(&line, b"");
    NO_BREAK_SPACE.replace_all(&plain, b" ").into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(lines: &[&str]) -> Vec<String> {
        let mut envelopes = Envelopes::default();
        let lines = lines
            .iter()
            .filter_map(|line| envelopes.open(line.as_bytes()));
        lines
            .map(|line| String::from_utf8(line.into_owned()).unwrap())
            .collect()
    }

    #[test]
    fn colours_and_no_break_spaces_are_taken_off() {
        assert_eq!(opened(&["\x1b[32m1\u{a0}ms: à\x1b[0m"]), ["1 ms: à"]);
    }

    #[test]
    fn the_parts_of_a_line_of_docker_s_are_joined() {
        let parts = [
            r#"{"log":"a -\u003e ","stream":"stdout"}"#,
            r#"{"log":"b\n","stream":"stdout"}"#,
        ];
        assert_eq!(opened(&parts), ["a -> b"]);
    }

    #[test]
    fn journald_gives_text_or_bytes_and_other_json_stays() {
        let lines = [
            r#"{"_PID":"1","MESSAGE":"a"}"#,
            r#"{ "MESSAGE" : [27,91,109,98] }"#,
            r#"{"level":3}"#,
        ];
        assert_eq!(opened(&lines), ["a", "b", r#"{"level":3}"#]);
    }
}
