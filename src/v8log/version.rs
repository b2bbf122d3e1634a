//! V8's version, and what it changes about logging.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

impl Version {
    /// From the start of `13.6.233.17-node.49`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split('.').map(str::parse);
        Some(Self(parts.next()?.ok()?, parts.next()?.ok()?))
    }

    /// The flags that log maps, inline caches, deopts, code and sources. `None` if this V8 cannot log maps.
    /// The other generation's spelling is fatal to Node.
    pub fn map_flags(self) -> Option<&'static [&'static str]> {
        if self < Self(6, 4) {
            None
        } else if self < Self(9, 0) {
            Some(&[
                "--trace-maps",
                "--trace-ic",
                "--log-code",
                "--log-source-code",
            ])
        } else {
            Some(&[
                "--log-maps",
                "--log-ic",
                "--log-deopt",
                "--log-code",
                "--log-source-code",
            ])
        }
    }

    /// What it takes, besides `--prof`, to charge ticks to lines.
    pub fn cost_flags(self) -> &'static [&'static str] {
        if self < Self(6, 4) {
            &[]
        } else {
            &["--log-code", "--log-source-code"]
        }
    }

    pub fn inline_cache_flag(self) -> Option<&'static str> {
        let mut flags = self.map_flags()?.iter().copied();
        flags.find(|flag| flag.ends_with("-ic"))
    }

    pub fn flag_without_map_details(self) -> &'static str {
        if self < Self(9, 0) {
            "--no-trace-maps-details"
        } else {
            "--no-log-maps-details"
        }
    }

    /// These also print a line for each deopt that they log: to standard output, or to a file that they open each time.
    pub fn prints_logged_deopts(self) -> bool {
        (Self(9, 0)..Self(14, 6)).contains(&self)
    }

    /// With no inlining at all, a busy server needs half as much CPU again. So TurboFan may still inline small functions.
    pub fn flags_against_inlining(self) -> &'static [&'static str] {
        const ONLY_SMALL: &str = "--max-inlined-bytecode-size=150";
        if self >= Self(11, 3) {
            &[ONLY_SMALL, "--no-maglev-inlining"]
        } else {
            &[ONLY_SMALL]
        }
    }

    pub fn timer_flag(self) -> &'static str {
        if self < Self(12, 0) {
            "--log-internal-timer-events"
        } else {
            "--log-timer-events"
        }
    }

    /// These log the events of Maglev's code at 1:1. Maglev is on in Node 22.0 to 22.8, 23 and 24.
    pub fn maglev_loses_positions(self) -> bool {
        matches!(self.0, 12 | 13)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}
