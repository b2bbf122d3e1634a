//! Scripts, and whose code they are.

use std::sync::{Arc, OnceLock};

use super::SourceMap;
use crate::input::Extent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    App,
    Dependency,
    Runtime,
}

/// How much code to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// Your own code
    App,
    /// With node_modules
    Deps,
    /// With the runtime
    All,
}

pub struct Script {
    pub origin: Origin,
    pub(super) source: Option<Extent>,
    pub(super) source_map: OnceLock<Option<Arc<SourceMap>>>,
}

const RUNTIME_PREFIXES: [&str; 7] = [
    "node:",
    "ext:",
    "deno:",
    "internal/",
    "native ",
    "extensions::",
    "v8/",
];
const DEPENDENCY_MARKS: [&str; 5] = [
    "node_modules/",
    "node_modules\\",
    "/deno/npm/",
    "jsr:",
    "npm:",
];

impl Origin {
    /// `bare_names_are_built_in`: up to Node 14, `fs.js` with no folder is Node's own.
    pub(super) fn of(script: &str, bare_names_are_built_in: bool) -> Self {
        let is_bare = script.ends_with(".js") && !script.contains(['/', '\\']);
        if RUNTIME_PREFIXES
            .iter()
            .any(|prefix| script.starts_with(prefix))
            || is_bare && bare_names_are_built_in
        {
            Self::Runtime
        } else if DEPENDENCY_MARKS.iter().any(|mark| script.contains(mark)) {
            Self::Dependency
        } else {
            Self::App
        }
    }
}

impl Scope {
    pub fn includes(self, origin: Origin) -> bool {
        match self {
            Self::App => origin == Origin::App,
            Self::Deps => origin != Origin::Runtime,
            Self::All => true,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::App => "app",
            Self::Deps => "deps",
            Self::All => "all",
        }
    }

    pub fn next(self) -> Self {
        match self {
            Self::App => Self::Deps,
            Self::Deps => Self::All,
            Self::All => Self::App,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_s_name_tells_whose_it_is() {
        assert_eq!(Origin::of("node:fs", false), Origin::Runtime);
        assert_eq!(Origin::of("fs.js", true), Origin::Runtime);
        assert_eq!(Origin::of("bench.js", false), Origin::App);
        assert_eq!(
            Origin::of(r"C:\app\node_modules\acorn\acorn.js", true),
            Origin::Dependency
        );
        assert_eq!(Origin::of("/app/internal/a.js", true), Origin::App);
    }
}
