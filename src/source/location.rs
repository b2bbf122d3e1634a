//! A place in source.

use std::num::NonZeroU32;

use super::{Origin, Script, SourceMap};
use crate::base::text::file_name;

/// A script, a line and a column, of which any can be unknown. Both numbers count from 1, and a column has a line.
///
/// Models hold locations as the runtime gave them. [`Location::original`] applies the script's source map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub script: Option<Script>,
    line: Option<NonZeroU32>,
    column: Option<NonZeroU32>,
}

/// No line that someone wrote has code this far to the right.
const FIRST_MINIFIED_COLUMN: u32 = 240;

fn positive(number: i64) -> Option<NonZeroU32> {
    NonZeroU32::new(u32::try_from(number).ok()?)
}

impl Location {
    /// If either number is below 1, both are unknown: V8 logs `-1,-1` with no JavaScript frame, and `0,-1` in a built-in.
    pub fn new(script: Option<Script>, line: i64, column: i64) -> Self {
        let (line, column) = positive(line).zip(positive(column)).unzip();
        Self {
            script,
            line,
            column,
        }
    }

    /// A profile knows the line of a tick, but not its column.
    pub fn on_line(script: Option<Script>, line: i64) -> Self {
        Self {
            script,
            line: positive(line),
            column: None,
        }
    }

    pub fn of_script(script: Script) -> Self {
        Self {
            script: Some(script),
            ..Self::default()
        }
    }

    /// The same line and column of another script.
    pub fn in_script(&self, script: Option<Script>) -> Self {
        Self {
            script,
            line: self.line,
            column: self.column,
        }
    }

    pub fn line(&self) -> Option<u32> {
        self.line.map(NonZeroU32::get)
    }

    pub fn column(&self) -> Option<u32> {
        self.column.map(NonZeroU32::get)
    }

    pub fn script_name(&self) -> Option<&str> {
        self.script.as_ref().map(Script::name)
    }

    /// Whether it names both a script and a line.
    pub fn is_known(&self) -> bool {
        self.script.is_some() && self.line.is_some()
    }

    pub fn is_start_of_script(&self) -> bool {
        self.line() == Some(1) && self.column() == Some(1)
    }

    pub fn without_column(&self) -> Self {
        Self {
            column: None,
            ..self.clone()
        }
    }

    /// The line or, where a minifier has joined many into one, the place itself.
    pub fn statement(&self) -> Self {
        if self.column() >= Some(FIRST_MINIFIED_COLUMN) {
            self.clone()
        } else {
            self.without_column()
        }
    }

    /// Code without a named script counts as the runtime's. In a bundle, the source map tells whose code it is.
    #[inline]
    pub fn origin(&self) -> Origin {
        let origin = self.script.as_ref().map_or(Origin::Runtime, Script::origin);
        if origin == Origin::App && self.source_map().is_some_and(|map| map.has_dependencies) {
            return self
                .original()
                .script
                .map_or(origin, |script| script.origin());
        }
        origin
    }

    fn source_map(&self) -> Option<&SourceMap> {
        self.script.as_ref()?.source_map()
    }

    /// The name that someone gave to the function that starts here, if a source map tells.
    pub fn original_name(&self, name: &str) -> Option<&str> {
        self.source_map()?
            .original_name(name, self.line()?, self.column()?)
    }

    /// The name that someone gave to the variable that stands here, if a source map tells.
    pub fn original_variable(&self) -> Option<&str> {
        self.source_map()?
            .name_at(self.line()? - 1, self.column()? - 1)
    }

    /// The place that someone wrote, if a source map tells. Otherwise this one.
    pub fn original(&self) -> Self {
        let (Some(script), Some(map)) = (&self.script, self.source_map()) else {
            return self.clone();
        };
        let mapped = self
            .line()
            .and_then(|line| map.original(line, self.column()));
        // Under the original's own name, a generated line would pass for one of the original.
        let without_line = || map.namesake_of(script).cloned().map(Self::of_script);
        mapped.or_else(without_line).unwrap_or_else(|| self.clone())
    }

    /// The other way round: where this place is in a script that ran. `None` if its source map does not have it.
    pub fn generated_in(&self, script: &Script) -> Option<Self> {
        let (line, column) = script.source_map()?.generated(self)?;
        Some(Self::new(Some(script.clone()), line.into(), column.into()))
    }

    /// The statement that someone wrote for this place.
    pub fn original_statement(&self) -> Self {
        self.original().statement()
    }

    /// `orders.js:12`
    pub fn short(&self) -> String {
        let script = self.script.as_ref().map(short_name);
        match self.line() {
            Some(line) => format!("{}:{line}", script.as_deref().unwrap_or("(unnamed)")),
            None => script.unwrap_or_default(),
        }
    }

    /// `/app/orders.js:12:5`
    pub fn full(&self) -> String {
        let mut text = self.script_name().unwrap_or("(unnamed)").to_owned();
        for number in [self.line, self.column].into_iter().flatten() {
            text += &format!(":{number}");
        }
        text
    }
}

/// A dependency's file keeps its package, as in `ajv/…/code.js`, unless it is named after it.
fn short_name(script: &Script) -> String {
    let package = script.package();
    let folders = script.telling_folders();
    let script = script.name();
    if script.starts_with("node:") {
        return script.to_owned();
    }
    let name = telling_name(script, folders);
    let Some(package) = package else {
        return name.to_owned();
    };
    let direct = format!("{package}/{name}");
    let after_namesake = name.strip_prefix(file_name(package));
    let names_package = after_namesake.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    if name.contains("node_modules") {
        name.to_owned()
    } else if names_package {
        // The file's name tells the package, but not its scope.
        format!(
            "{}{name}",
            package.strip_suffix(file_name(package)).unwrap_or_default()
        )
    } else if script.ends_with(&direct) {
        direct
    } else {
        format!("{package}/…/{name}")
    }
}

/// The file's name after this many folders. One that says little alone keeps at least one, as in `router/index.js`.
fn telling_name(script: &str, folders: usize) -> &str {
    let name = file_name(script);
    let folders = folders.max(name.starts_with("index.").into());
    if folders == 0 {
        return name;
    }
    let mut separators = script.rmatch_indices(['/', '\\']);
    separators
        .nth(folders)
        .map_or(script, |(at, _)| &script[at + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(script: &str, line: i64, column: i64) -> Location {
        Location::new(
            Some(Script::named(
                script,
                Origin::of(script),
                &Default::default(),
            )),
            line,
            column,
        )
    }

    #[test]
    fn a_short_name_keeps_its_package_and_the_folder_of_an_index_file() {
        assert_eq!(at("/app/orders.js", 12, 5).short(), "orders.js:12");
        assert_eq!(
            at("/app/router/index.js", 3, 1).short(),
            "router/index.js:3"
        );
        assert_eq!(
            at("/app/node_modules/@a/b/src/index.ts", 3, 1).short(),
            "@a/b/src/index.ts:3"
        );
        for (script, short) in [
            ("a/index.js", "a/index.js:3"),
            ("a/lib/compile/index.js", "a/…/compile/index.js:3"),
            ("ajv/lib/code.js", "ajv/…/code.js:3"),
            ("big.js/big.js", "big.js:3"),
            ("re/read.js", "re/read.js:3"),
            ("acorn/dist/acorn.mjs", "acorn.mjs:3"),
            ("@vue/shared/dist/shared.cjs.js", "@vue/shared.cjs.js:3"),
        ] {
            assert_eq!(at(&format!("/node_modules/{script}"), 3, 1).short(), short);
        }
        assert_eq!(
            at("node:internal/timers", 3, 1).short(),
            "node:internal/timers:3"
        );
    }

    #[test]
    fn files_of_one_name_keep_as_many_folders_as_tell_them_apart() {
        let names = [
            "/app/cart/api/util.js",
            "/app/user/api/util.js",
            "/app/lib/util.js",
            "/app/lib/main.js",
        ];
        let scripts = crate::source::Scripts::named(names.into_iter(), &Default::default());
        assert_eq!(
            names.map(|name| Location::on_line(scripts.get(name).cloned(), 1).short()),
            [
                "cart/api/util.js:1",
                "user/api/util.js:1",
                "lib/util.js:1",
                "main.js:1"
            ]
        );
    }

    #[test]
    fn an_original_s_line_is_found_again_in_the_script_that_ran() {
        let text = "\n\n\n//# sourceMappingURL=data:application/json,".to_owned()
            + r#"{"version":3,"sources":["a.ts"],"mappings":"AAAA;IAIA;AACA"}"#;
        let script = Script::named("/a.js", Origin::App, &Default::default()).with_text(text);
        let ran = Location::new(Some(script.clone()), 2, 5);
        assert_eq!(ran.original().generated_in(&script), Some(ran));
    }

    #[test]
    fn an_original_that_is_named_by_a_url_keeps_the_package_that_ran() {
        let map = r#"{"version":3,"sourceRoot":"https://git.test/0ab8/","sources":["walk.ts"],"mappings":"AAAA"}"#;
        let text = format!("f()\n//# sourceMappingURL=data:application/json,{map}");
        let script = Script::named(
            "/node_modules/dom/walk.js",
            Origin::Dependency,
            &Default::default(),
        );
        let location = Location::new(Some(script.with_text(text)), 1, 1);
        assert_eq!(location.original().short(), "dom/…/walk.ts:1");
    }

    #[test]
    fn a_helper_that_babel_wrote_is_not_put_on_the_import_before_it() {
        let import = "AAAA,IAAA,MAAA,GAAA,sBAAA,CAAA,OAAA";
        let helper = "AAA8B,SAAA,gBAAA,CAAA,EAAA,CAAA";
        let supplied_constructor = "AACA,SAAA";
        let written = "AACA,SAAS,CAAC,CAAC,CAAC";
        let map = format!(
            r#"{{"version":3,"sources":["a.js"],"mappings":"{import};{helper};{supplied_constructor};{written}"}}"#
        );
        let text = format!("\n\n\n\n//# sourceMappingURL=data:application/json,{map}");
        let script = Script::named("/built.js", Origin::App, &Default::default()).with_text(text);
        let original = |line| Location::new(Some(script.clone()), line, 12).original();
        assert_eq!(
            [1, 2, 3, 4].map(|line| original(line).short()),
            ["a.js:1", "built.js:2", "a.js:2", "a.js:3"]
        );
    }

    #[test]
    fn an_indented_line_with_one_token_has_its_original() {
        let text = "\n\n\n//# sourceMappingURL=data:application/json,".to_owned()
            + r#"{"version":3,"sources":["a.ts"],"mappings":"AAAA;IAIA;AACA"}"#;
        let script = Script::named("/a.js", Origin::App, &Default::default()).with_text(text);
        let line = Location::on_line(Some(script), 2);
        assert_eq!(line.original().short(), "a.ts:5");
    }

    #[test]
    fn a_number_below_one_leaves_only_the_script() {
        assert_eq!(at("/a.js", 4, -1).full(), "/a.js");
        assert_eq!(at("/a.js", 4, 2).full(), "/a.js:4:2");
    }
}
