//! Which package a dependency's script is in, and which a script imports.

use std::sync::LazyLock;

use regex::Regex;

use super::Origin;

/// The name follows the last `node_modules`, a registry's host in Deno's cache, or a specifier's scheme. A version may follow it.
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:.*node_modules[/\\]|.*/npm/[^/]+/|.*(?:jsr|npm):/?|https://jsr\.io/)((?:@[^/\\]+[/\\])?[^/\\@.][^/\\@]*)")
        .expect("the pattern is a constant")
});

/// `ajv` or `@babel/core`, for the script of a dependency.
pub fn package_of(script: &str) -> Option<&str> {
    Some(PACKAGE.captures(script)?.get(1)?.as_str())
}

/// An editor installs each extension as `extensions/PUBLISHER.NAME-VERSION/`.
static EXTENSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[/\\]extensions[/\\]([\w-]+\.[\w-]+?)-[0-9]+\.[0-9]+\.[0-9]")
        .expect("the pattern is a constant")
});

pub fn extension_of(script: &str) -> Option<&str> {
    let captures = script
        .contains("extensions")
        .then(|| EXTENSION.captures(script))??;
    Some(captures.get(1)?.as_str())
}

/// The package of any script.
pub fn installed_package(script: &str) -> Option<&str> {
    if Origin::of(script) != Origin::Dependency {
        return None;
    }
    package_of(script)
}

/// The package that an import names: `ajv` for `ajv/dist/2020` and for `npm:ajv@8`. `None` for a file.
pub fn imported_package(module: &str) -> Option<&str> {
    let name = module
        .strip_prefix("npm:")
        .or(module.strip_prefix("jsr:"))
        .unwrap_or(module);
    if name.is_empty() || name.starts_with(['.', '/']) {
        return None;
    }
    let after_scope = if name.starts_with('@') {
        name.find('/')? + 1
    } else {
        0
    };
    let length = name[after_scope..].find(['/', '@']);
    Some(length.map_or(name, |length| &name[..after_scope + length]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_name_their_packages_and_files_name_none() {
        assert_eq!(
            ["a/x.js", "@b/c", "npm:d@1", "./e"].map(imported_package),
            [Some("a"), Some("@b/c"), Some("d"), None]
        );
    }

    #[test]
    fn a_scoped_package_has_the_same_name_on_windows() {
        let path = r"C:\app\node_modules\@a\b\x.js";
        let script = crate::source::Script::named(path, Origin::Dependency, &Default::default());
        assert_eq!(script.package(), Some("@a/b"));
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
