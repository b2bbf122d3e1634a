//! A holder's name, as its author would write it: `gateway.upstream._events.error`.

use super::history::PathHistory;
use super::holders::Holder;
use crate::heap::{Heap, LOCALS_EDGE, Label, NodeId, Path, Root};

/// No program spells out a longer chain of names.
const MOST_STEPS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// `global`, `process`, `module`, a timer, or a description where the source has no name.
    Start,
    /// A variable of a function that awaits or yields. A snapshot has no name for it, and its owner is the function.
    Local,
    Variable,
    Property,
    Entry,
}

#[derive(Clone)]
pub struct Name {
    pub kind: NameKind,
    pub text: String,
    /// An object or context that has this name, and the object that it gives it to.
    pub owner: NodeId,
    pub value: NodeId,
}

impl Name {
    /// A snapshot writes a private field as a symbol.
    pub fn in_source(&self) -> &str {
        let symbol = self
            .text
            .strip_prefix("<symbol ")
            .and_then(|rest| rest.strip_suffix('>'));
        symbol
            .filter(|name| name.starts_with('#'))
            .unwrap_or(&self.text)
    }
}

/// It starts at the last variable on the path, which is what the code around the holder knows it by.
#[derive(Clone)]
pub struct HolderName {
    /// Never empty.
    pub names: Vec<Name>,
}

impl HolderName {
    pub fn of(history: &PathHistory, holder: &Holder) -> Self {
        let graph = &history.heap.graph;
        let (root, _) = history.root_of(holder.path);
        let mut names = Vec::new();
        let mut top = &history.tree.paths[holder.path];
        let mut below = top;
        for id in history.tree.ancestry(holder.path).take(MOST_STEPS) {
            let path = &history.tree.paths[id];
            if let Some(local) = local_variable(history.heap, path, below) {
                names.push(local);
                names.reverse();
                return Self { names };
            }
            below = path;
            let is_held_by_root = graph.is_root_or_native(path.owner) && root == Root::Native;
            let (kind, text) = match path.label {
                _ if history.heap.is_commonjs_module(path.first) => {
                    (NameKind::Start, "module".to_owned())
                }
                Label::Root(root) => match history.heap.root_name(root, path.first) {
                    Some(name) => (NameKind::Start, name),
                    None => break,
                },
                Label::Variable(name) if &graph.strings[name] != "this" => {
                    (NameKind::Variable, graph.strings[name].to_owned())
                }
                Label::Property(_) if holder.any_key == Some(id) => {
                    (NameKind::Entry, String::new())
                }
                Label::Property(name) => (NameKind::Property, graph.strings[name].to_owned()),
                Label::Entry | Label::EntryHalf => (NameKind::Entry, String::new()),
                Label::Variable(_) | Label::Internal(_)
                    if is_held_by_root && !graph.is_root_or_native(path.first) =>
                {
                    top = path;
                    break;
                }
                Label::Variable(_) | Label::Internal(_) => continue,
            };
            names.push(Name {
                kind,
                text,
                owner: path.owner,
                value: path.first,
            });
            if matches!(kind, NameKind::Start | NameKind::Variable) {
                names.reverse();
                return Self { names };
            }
            top = path;
        }
        names.push(description(history, holder, root, top));
        names.reverse();
        Self { names }
    }

    pub fn text(&self) -> String {
        text_of(&self.names)
    }
}

pub fn text_of(names: &[Name]) -> String {
    let mut text = String::new();
    for name in names {
        let symbol = name
            .text
            .strip_prefix("<symbol")
            .map(|symbol| symbol.trim_matches([' ', '>']));
        let is_identifier = name
            .text
            .chars()
            .all(|character| character.is_alphanumeric() || "_$#".contains(character));
        text += &match (name.kind, symbol) {
            (NameKind::Start | NameKind::Local | NameKind::Variable, _) => name.text.clone(),
            (NameKind::Entry, _) => "[*]".to_owned(),
            (NameKind::Property, Some("")) => "[symbol]".to_owned(),
            (NameKind::Property, Some(symbol)) => format!("[{symbol}]"),
            (NameKind::Property, None) if is_identifier => format!(".{}", name.text),
            (NameKind::Property, None) => format!("['{}']", name.text),
        };
    }
    text
}

/// What wakes the function, such as a timer, says nothing about its variables.
fn local_variable(heap: &Heap, frame: &Path, value: &Path) -> Option<Name> {
    let graph = &heap.graph;
    let Label::Internal(Some(label)) = frame.label else {
        return None;
    };
    if &graph.strings[label] != LOCALS_EDGE {
        return None;
    }
    let function = heap.function_of_call(frame.owner)?;
    let class = heap.plain_class_name(value.first);
    Some(Name {
        kind: NameKind::Local,
        text: match graph.name(function) {
            "" => format!("({class} in a local variable)"),
            name => format!("({class} in {name})"),
        },
        owner: function,
        value: value.first,
    })
}

/// V8 names the handles by which an open inspector keeps what was logged.
pub fn is_kept_by_console(history: &PathHistory, holder: &Holder) -> bool {
    let heap = history.heap;
    let mut paths = holder
        .entry_paths
        .iter()
        .take(1)
        .copied()
        .chain(history.tree.ancestry(holder.path));
    paths.any(|path| {
        let edge = heap.last_edge_to(history.tree.paths[path].first);
        edge.and_then(|edge| heap.graph.edge_name(edge))
            .is_some_and(|name| name.ends_with("DevTools console"))
    })
}

/// For a path that starts at no variable.
fn description(history: &PathHistory, holder: &Holder, root: Root, top: &Path) -> Name {
    let heap = history.heap;
    let is_list_of_roots = heap.graph.is_root_or_native(top.first);
    let entry = holder
        .entry_paths
        .first()
        .map(|&path| history.object_behind(path));
    let class = heap.plain_class_name(if is_list_of_roots {
        entry.unwrap_or(top.first)
    } else {
        top.first
    });
    let is_on_stack = history
        .tree
        .ancestry(holder.path)
        .any(|path| heap.graph.name(history.tree.paths[path].first) == "(Stack roots)");
    let text = match root {
        Root::Engine => "(V8's own data)".to_owned(),
        Root::Native if is_kept_by_console(history, holder) => {
            format!("({class} in the inspector's console)")
        }
        Root::Native if is_on_stack => format!("({class} in a local variable)"),
        Root::Native => format!("({class} held by native code)"),
        _ => format!("({class})"),
    };
    Name {
        kind: NameKind::Start,
        text,
        owner: top.owner,
        value: top.first,
    }
}
