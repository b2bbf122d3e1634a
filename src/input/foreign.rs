//! Files that users take for ours. Each is refused by name, with what to do in its place.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A pattern for the file's first bytes, and the advice.
const FOREIGN_FILES: [(&str, &str); 6] = [
    (
        r"\APK\x03\x04",
        "this is a zip archive; unpack it, and open the folder",
    ),
    (
        r"\Adartheap",
        "this is a Dart VM heap snapshot, which is not read here; open it in the Memory view of Dart DevTools",
    ),
    (
        r#"\A\s*\{\s*"traceEvents"\s*:\s*\[[^\]]{0,400}"args"\s*:\s*\{\s*"name"\s*:\s*"hermes""#,
        "this is a profile of Hermes, the engine of React Native, and not of V8; open it in React Native DevTools",
    ),
    (
        r#"\A\s*\[\s*\{[^\]]{0,200}"args"\s*:\s*\{\s*"name"\s*:\s*"tsc""#,
        "this is a trace from tsc --generateTrace, which has nothing of V8; give its folder to @typescript/analyze-trace, or run: v8scope record -- npx tsc",
    ),
    (
        r#"\A\s*\[\s*\{\s*"id"\s*:\s*1\s*,\s*"intrinsicName""#,
        "these are the types from tsc --generateTrace, which have nothing of V8; give their folder to @typescript/analyze-trace",
    ),
    (
        r#"\A\s*\{\s*"code"\s*:\s*\[\s*(null|\{\s*"name")"#,
        "this is the output of --prof-process --preprocess; open the isolate-*.log that it was made from",
    ),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let compile = |(pattern, _): &(&str, &str)| {
        Regex::new(&format!("(?-u){pattern}")).expect("the pattern is a constant")
    };
    FOREIGN_FILES.iter().map(compile).collect()
});

pub fn advice_on(head: &[u8]) -> Option<&'static str> {
    // Most files are logs, which need none of the patterns compiled.
    let may_match = head
        .trim_ascii_start()
        .first()
        .is_some_and(|first| b"Pd{[".contains(first));
    let is_snapshot = head.starts_with(b"{\"snapshot\"") || head.starts_with(b"{\"nodes\"");
    if !may_match || is_snapshot {
        return None;
    }
    let index = PATTERNS.iter().position(|pattern| pattern.is_match(head))?;
    Some(FOREIGN_FILES[index].1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_refused_by_its_name() {
        for (head, name) in [
            (
                r#"{"traceEvents":[{"name":"process_name","ph":"M","args":{"name":"hermes"}}"#,
                "Hermes",
            ),
            (
                r#"[{"name":"process_name","args":{"name":"tsc"},"ph":"M"}"#,
                "tsc",
            ),
            (
                "{\n  \"code\": [\n    {\n \"name\": \"node\"",
                "--preprocess",
            ),
        ] {
            assert!(advice_on(head.as_bytes()).unwrap().contains(name));
        }
        assert_eq!(
            advice_on(br#"[{"name":"process_name","args":{"name":"node"},"ph":"M"}"#),
            None
        );
    }
}
