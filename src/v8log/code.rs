//! Compiled code, and the frames in which records were logged.

use crate::base::define_id;
use crate::profile::{FunctionId, Functions};
use crate::source::{Location, Origin};

define_id! {
    /// One `code-creation` record.
    CodeId
}
define_id!(FrameId);

#[derive(Clone, Copy)]
pub struct Code {
    pub function: FunctionId,
    /// `None` for code that is no JavaScript function.
    pub tier: Option<Tier>,
    pub time: u64,
}

/// The JavaScript that was running when a record was logged.
#[derive(Clone)]
pub struct Frame {
    /// The function whose code held the record's pc. Optimized code logs an inlined function's events as its own.
    pub function: Option<FunctionId>,
    pub tier: Option<Tier>,
    /// That function's script, with the record's own line and column.
    pub logged: Location,
}

impl Frame {
    /// In the source that someone wrote.
    pub fn location(&self) -> Location {
        self.logged.original()
    }

    /// Maglev code in V8 13.6 logs every event at 1:1.
    pub fn has_lost_its_line(&self, functions: &Functions) -> bool {
        let first_line = self
            .function
            .and_then(|function| functions[function].start.line());
        self.logged.is_start_of_script() && first_line != Some(1)
    }

    /// In a function that starts on line 1, such as a script's top level, the line alone cannot tell.
    pub(super) fn is_misplaced_by_maglev(&self) -> bool {
        self.tier == Some(Tier::Maglev) && self.logged.is_start_of_script()
    }

    pub fn origin(&self) -> Origin {
        self.logged.origin()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    Interpreted,
    Sparkplug,
    Maglev,
    TurboFan,
}

impl Tier {
    /// From the last field of `code-creation`. The prefix `o` (V8 14.6) and the suffix `'` (13.6) change no tier.
    pub fn from_marker(marker: &[u8]) -> Option<Self> {
        let marker = marker.strip_prefix(b"o").unwrap_or(marker);
        match marker.strip_suffix(b"'").unwrap_or(marker) {
            b"" | b"~" => Some(Self::Interpreted),
            b"^" => Some(Self::Sparkplug),
            b"+" => Some(Self::Maglev),
            b"*" => Some(Self::TurboFan),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Interpreted => "interpreted",
            Self::Sparkplug => "Sparkplug",
            Self::Maglev => "Maglev",
            Self::TurboFan => "TurboFan",
        }
    }
}
