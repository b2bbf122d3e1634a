//! Checks the source against the rules of docs/architecture.md on imports and names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// A folder may import only from those after it.
const LAYERS: [&str; 17] = [
    "cli", "demo", "tui", "attach", "record", "report", "views", "findings", "load", "v8log",
    "heap", "gc", "counters", "profile", "source", "table", "input",
];
/// Crates that only one folder may name.
const CONFINED: [(&str, &str); 3] = [
    ("oxc_", "source/js"),
    ("ratatui", "tui"),
    ("crossterm", "tui"),
];
/// Each has one definition for Unix and one for other systems.
const DEFINED_BY_PLATFORM: [&str; 2] = ["Supervisor", "TerminalInput"];

struct Module {
    path: Vec<String>,
    /// Without its tests.
    code: String,
}

fn modules() -> Vec<Module> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = Vec::new();
    let mut pending = vec![source.clone()];
    while let Some(path) = pending.pop() {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name.ends_with("tests") || ["testing", "exercise", "answers"].contains(&name) {
            continue;
        }
        if path.is_dir() {
            pending.extend(
                fs::read_dir(&path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let relative = path.strip_prefix(&source).unwrap().with_extension("");
            let names = relative
                .iter()
                .map(|name| name.to_str().unwrap().to_owned());
            let text = fs::read_to_string(&path).unwrap();
            modules.push(Module {
                path: names.filter(|name| name != "mod").collect(),
                code: text.split("mod tests {").next().unwrap().to_owned(),
            });
        }
    }
    modules
}

/// Each module's path, with the path of each module that it names.
fn imports() -> Vec<(Vec<String>, Vec<String>)> {
    let mention = Regex::new(r"\b(crate|super)((?:::[a-z_0-9]+)+)").unwrap();
    let mut imports = Vec::new();
    for module in modules() {
        for found in mention.find_iter(&module.code) {
            let mut target = module.path.clone();
            for name in found.as_str().split("::") {
                match name {
                    "crate" => target.clear(),
                    "super" => target.truncate(target.len() - 1),
                    _ => target.push(name.to_owned()),
                }
            }
            imports.push((module.path.clone(), target));
        }
    }
    imports
}

#[test]
fn imports_point_down_the_layers() {
    let rank = |path: &[String]| match path[0].as_str() {
        "base" => LAYERS.len(),
        folder => LAYERS
            .iter()
            .position(|&layer| layer == folder)
            .expect(folder),
    };
    for (from, to) in imports() {
        assert!(rank(&from) <= rank(&to), "{from:?} imports {to:?}");
    }
}

/// A folder's `mod.rs` and its files may use each other.
#[test]
fn the_parts_of_a_folder_import_in_no_circle() {
    let mut edges = BTreeSet::new();
    for (from, to) in imports() {
        if let Some(depth) = from.iter().zip(&to).position(|(a, b)| a != b) {
            edges.insert((from[..=depth].join("/"), to[..=depth].join("/")));
        }
    }
    assert!(!edges.is_empty());
    // Only an edge that both follows one and leads to one can be in a circle.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|(other, _)| other == to)
                && before.iter().any(|(_, other)| other == from)
        });
        if edges == before {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:#?}");
}

#[test]
fn the_parser_and_the_terminal_are_named_in_one_folder_each() {
    for module in modules() {
        let path = module.path.join("/");
        for (name, folder) in CONFINED {
            assert!(
                path.starts_with(folder) || !module.code.contains(name),
                "{path} names {name}"
            );
        }
    }
}

#[test]
fn no_two_types_have_one_name() {
    let definition = Regex::new(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut homes = BTreeMap::<_, Vec<_>>::new();
    for module in modules() {
        for found in definition.captures_iter(&module.code) {
            homes
                .entry(found[1].to_owned())
                .or_default()
                .push(module.path.join("/"));
        }
    }
    homes.retain(|name, paths| paths.len() > 1 && !DEFINED_BY_PLATFORM.contains(&name.as_str()));
    assert!(homes.is_empty(), "{homes:#?}");
}
