//! Whose code a script is, and how much of it to show.

use std::sync::LazyLock;

use regex::Regex;

/// From the nearest to the user to the furthest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    App,
    Dependency,
    Runtime,
}

/// How much code to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Scope {
    /// Your own code
    App,
    /// With node_modules
    Deps,
    /// With the runtime
    All,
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

/// The scripts that `record` preloads.
const HOOK_MARK: &str = "v8scope-hook";

/// Deno's cache, wherever it is: `npm/REGISTRY/PACKAGE/VERSION/`.
static IN_DENO_CACHE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"/npm/[^/]+/(@[^/]+/)?[^/]+/[0-9]+\.[0-9]+\.[0-9]")
        .expect("the pattern is a constant")
});

impl Origin {
    pub fn of(script: &str) -> Self {
        let is_runtime = RUNTIME_PREFIXES
            .iter()
            .any(|prefix| script.starts_with(prefix));
        let is_in_deno_cache = || script.contains("/npm/") && IN_DENO_CACHE.is_match(script);
        if is_runtime || script.contains(HOOK_MARK) {
            Self::Runtime
        } else if DEPENDENCY_MARKS.iter().any(|mark| script.contains(mark)) || is_in_deno_cache() {
            Self::Dependency
        } else {
            Self::App
        }
    }

    /// The rule for a runtime that has these scripts. Up to Node 14, whose own scripts start with `internal/` and not
    /// with `node:`, a name with no folder such as `fs.js` is Node's too.
    /// In Deno, whose own start with `ext:`, what comes from the web is a dependency.
    pub fn rule_among<'a>(scripts: impl Iterator<Item = &'a str>) -> fn(&str) -> Self {
        for script in scripts {
            if script.starts_with("internal/") {
                return Self::in_old_node;
            }
            if script.starts_with("ext:") {
                return Self::in_deno;
            }
        }
        Self::of
    }

    fn in_deno(script: &str) -> Self {
        if script.starts_with("http:") || script.starts_with("https:") {
            Self::Dependency
        } else {
            Self::of(script)
        }
    }

    fn in_old_node(script: &str) -> Self {
        let is_bare = script.ends_with(".js") && !script.contains(['/', '\\']);
        if is_bare {
            Self::Runtime
        } else {
            Self::of(script)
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
        assert_eq!(Origin::of("node:fs"), Origin::Runtime);
        assert_eq!(Origin::of("bench.js"), Origin::App);
        assert_eq!(
            Origin::of(r"C:\app\node_modules\acorn\acorn.js"),
            Origin::Dependency
        );
        assert_eq!(Origin::of("/app/internal/a.js"), Origin::App);
    }

    #[test]
    fn what_deno_has_fetched_is_a_dependency_but_a_page_is_not() {
        let in_deno = Origin::rule_among(["ext:core/01_core.js"].into_iter());
        assert_eq!(in_deno("https://esm.test/a.js"), Origin::Dependency);
        assert_eq!(
            in_deno("file:///cache/npm/registry.test/@a/b/1.2.3/c.js"),
            Origin::Dependency
        );
        assert_eq!(in_deno("file:///app/npm/build.ts"), Origin::App);
        assert_eq!(Origin::of("https://shop.test/a.js"), Origin::App);
    }

    #[test]
    fn a_bare_name_is_built_in_only_in_old_node() {
        assert_eq!(
            Origin::rule_among(["internal/util.js"].into_iter())("fs.js"),
            Origin::Runtime
        );
        assert_eq!(
            Origin::rule_among(["node:internal/util"].into_iter())("fs.js"),
            Origin::App
        );
    }
}
