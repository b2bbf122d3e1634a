//! Which package a dependency's script is in, and which a script imports.

use std::sync::LazyLock;

use regex::Regex;

use super::Origin;

/// The name follows the last `node_modules`, a registry's host in Deno's cache, or a specifier's scheme. A version may follow it.
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:.*node_modules[/\\]|.*/npm/[^/]+/|.*(?:jsr|npm):/?|https://jsr\.io/)((?:@[^/\\]+[/\\])?[^/\\@.][^/\\@]*)")
        .expect("the pattern is a constant")
});

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?:from|import|require)\s*\(?\s*['"](?:npm:|jsr:)?((?:@[^/'"]+/)?[^/'"@.][^/'"@]*)"#,
    )
    .expect("the pattern is a constant")
});

/// `ajv` or `@babel/core`, for the script of a dependency.
pub fn package_of(script: &str) -> Option<&str> {
    Some(PACKAGE.captures(script)?.get(1)?.as_str())
}

/// The same, for any script.
pub fn installed_package(script: &str) -> Option<&str> {
    if Origin::of(script) != Origin::Dependency {
        return None;
    }
    package_of(script)
}

/// The packages that a script's text imports or requires.
pub fn imported_packages(text: &str) -> impl Iterator<Item = &str> {
    let imports = IMPORT.captures_iter(text);
    imports.filter_map(|import| Some(import.get(1)?.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_name_their_packages_and_files_name_none() {
        let text = "import a from 'a/x.js'; require(\"@b/c\"); import('npm:d@1'); require('./e');";
        assert_eq!(
            imported_packages(text).collect::<Vec<_>>(),
            ["a", "@b/c", "d"]
        );
    }

    #[test]
    fn each_package_manager_s_layout_names_the_package() {
        for (script, package) in [
            ("/app/node_modules/a/node_modules/b/lib/x.js", "b"),
            (
                "/app/node_modules/.pnpm/@a+b@1/node_modules/@a/b/x.js",
                "@a/b",
            ),
            (r"C:\app\node_modules\big.js\big.js", "big.js"),
            ("file:///cache/npm/registry.test/@a/b/1.2.3/c.js", "@a/b"),
            ("npm:chalk@5/source/index.js", "chalk"),
            ("https://jsr.io/@std/path/1.0.0/join.ts", "@std/path"),
        ] {
            assert_eq!(package_of(script), Some(package));
        }
        assert_eq!(package_of("/app/node_modules/.bin/tsc"), None);
        assert_eq!(package_of("https://esm.test/a.js"), None);
    }
}
