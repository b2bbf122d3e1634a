//! The text that `--trace-deopt` prints. It has no times, and positions only in old versions or when verbose.

use std::sync::LazyLock;

use regex::Regex;

use super::LogReader;
use crate::input::Line;
use crate::v8log::{DeoptKind, Tier};

/// The first form is that of V8 8.8 and later.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let header = r"\[(?:bailout \(kind: (?<kind>[^,]+), reason: (?<reason>.*?)\): begin\. deoptimizing|deoptimizing \(DEOPT (?<old_kind>[a-z]+)\): begin)";
    let function = r"(?:.*?<JSFunction ?(?<function>.*?) ?\(sfi = )?(?:.*<Code (?<tier>[A-Z]+))?";
    Regex::new(&format!("^{header}{function}")).expect("the pattern is valid")
});
const STARTS: [&[u8]; 2] = [b"[bailout (kind", b"[deoptimizing (DEOPT"];
const POSITION: &str = ";;; deoptimize at ";

#[derive(Clone)]
pub struct TracedDeopt {
    kind: DeoptKind,
    reason: String,
    function: String,
    tier: Tier,
    /// As in a `code-deopt` record.
    location: String,
}

impl LogReader {
    /// Takes the line if it starts a deopt, or gives the last one's position.
    pub fn read_traced_deopt(&mut self, line: Line) -> bool {
        let bytes = line.bytes.trim_ascii_start();
        let may_start = STARTS.iter().any(|start| bytes.starts_with(start));
        if !may_start && !bytes.starts_with(POSITION.as_bytes()) {
            return false;
        }
        let text = String::from_utf8_lossy(bytes);
        if let Some(parts) = START.captures(&text) {
            let part = |name| parts.name(name).map(|part| part.as_str());
            self.traced_deopts.push(TracedDeopt {
                kind: DeoptKind::parse(part("kind").or(part("old_kind")).unwrap_or_default()),
                reason: part("reason").unwrap_or("(unknown)").to_owned(),
                function: part("function").unwrap_or_default().to_owned(),
                tier: if part("tier") == Some("MAGLEV") {
                    Tier::Maglev
                } else {
                    Tier::TurboFan
                },
                location: String::new(),
            });
            return true;
        }
        let (Some(position), Some(deopt)) =
            (text.strip_prefix(POSITION), self.traced_deopts.last_mut())
        else {
            return false;
        };
        deopt.location = match position.rsplit_once(">, ") {
            Some((places, reason)) => {
                reason.clone_into(&mut deopt.reason);
                format!("{places}>")
            }
            None => position.to_owned(),
        };
        true
    }

    /// A log that has its own records of deopts would count each twice.
    pub(super) fn adopt_traced_deopts(&mut self) {
        if self.deopts.count() > 0 {
            return;
        }
        for traced in std::mem::take(&mut self.traced_deopts) {
            let code = self.code.add_unplaced(&traced.function, traced.tier);
            self.add_deopt(0, Some(code), traced.kind, traced.reason, traced.location);
            self.has_untimed_deopts = true;
        }
    }
}
