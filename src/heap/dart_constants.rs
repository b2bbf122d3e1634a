//! The large constants of a Dart build, and whose they may be.
//!
//! A profile keeps neither a constant's name nor its library: only the code that uses it, after inlining.

use std::cmp::Reverse;

use super::dart::label;
use super::dart_owners::{Owners, SDK, constant_sizes, package_of, path_of};
use super::{EdgeKind, Graph, Heap, NodeId};
use crate::base::distinct;

/// Of the whole build.
const LEAST_SHARE: f64 = 0.01;
const STRINGS_KEPT: usize = 3;

pub struct Constant {
    pub node: NodeId,
    /// With its elements.
    pub bytes: u64,
    /// The package, library, class and function that it counts for.
    pub user: Vec<String>,
    /// A few of its strings, by which its author will know it.
    pub strings: Vec<String>,
    /// The other packages that it may be from, each with its first function that was inlined into the user.
    pub inlined: Vec<Inlined>,
}

impl Constant {
    pub fn package(&self) -> &str {
        &self.user[0]
    }

    pub fn function(&self) -> &str {
        &self.user[self.user.len() - 1]
    }
}

pub struct Inlined {
    pub package: String,
    pub function: String,
}

/// Largest first. The SDK's are left out, since nobody can change them.
pub(super) fn largest(heap: &Heap, owners: &Owners, all_bytes: u64) -> Vec<Constant> {
    let graph = &heap.graph;
    let mut constants: Vec<_> = constant_sizes(graph, owners)
        .into_iter()
        .filter(|&(_, bytes)| bytes as f64 >= LEAST_SHARE * all_bytes as f64)
        .filter_map(|((node, code), bytes)| {
            Some(Constant {
                node,
                bytes,
                user: path_of(graph, code)?,
                strings: strings_of(heap, owners, node),
                inlined: inlined_into(graph, code),
            })
        })
        .filter(|constant| constant.package() != SDK || !constant.inlined.is_empty())
        .collect();
    constants.sort_by_key(|constant| Reverse(constant.bytes));
    constants
}

fn strings_of(heap: &Heap, owners: &Owners, constant: NodeId) -> Vec<String> {
    let graph = &heap.graph;
    let names_a_type = |string| {
        let edge = heap.edges_back_from(string).next();
        edge.is_some_and(|edge| package_of(graph, graph.source(edge)).is_some())
    };
    let names = graph
        .nodes()
        .filter(|&node| owners[node].is_some_and(|owner| owner.constant == Some(constant)))
        .filter(|&node| graph.type_name(node) == "CanonicalString" && !names_a_type(node))
        .map(|node| graph.name(node))
        .filter(|text| is_readable(text))
        .map(str::to_owned);
    names.take(STRINGS_KEPT).collect()
}

/// Packages keep binary tables in strings, and nobody would know a constant by those.
fn is_readable(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace())
}

fn inlined_into(graph: &Graph, code: NodeId) -> Vec<Inlined> {
    let list = graph.follow(code, EdgeKind::Property, "inlined_id_to_function_");
    let functions = || list.into_iter().flat_map(|list| graph.targets(list));
    let packages = distinct(functions().filter_map(|function| package_of(graph, function)));
    packages
        .into_iter()
        .filter(|&package| package != SDK && Some(package) != package_of(graph, code))
        .filter_map(|package| {
            let first =
                functions().find(|&function| package_of(graph, function) == Some(package))?;
            Some(Inlined {
                package: package.to_owned(),
                function: label(graph, first).into_owned(),
            })
        })
        .collect()
}
