//! The calls in a function that may lead to the frames below it.

use super::sources::Sources;
use super::users_lines::uses_of_package;
use crate::profile::Function;
use crate::source::js::SyntaxNode;
use crate::source::{Script, imported_package};

/// Between the user's call into a library, and the function of that name.
const MOST_WRAPPERS: usize = 2;

/// By the name of the nearest callee that has one in the code, since wrappers go by other names.
/// Failing that, by what the script imports from the next callee's package, or by a function that the package made.
pub fn calls_of<'a>(
    sources: &Sources,
    function: SyntaxNode<'a>,
    callees: &[Function],
) -> Vec<SyntaxNode<'a>> {
    let script = callees
        .last()
        .and_then(|callee| callee.start.script.as_ref());
    let package = script.and_then(Script::package);
    let is_of_package =
        |callee: &&Function| callee.start.script.as_ref().and_then(Script::package) == package;
    let named = |callee: &Function| {
        let name = callee.name_in_calls();
        let calls = function
            .own_code()
            .filter(|node| !name.is_empty() && node.callee_name() == name);
        Some(calls.collect::<Vec<_>>()).filter(|calls| !calls.is_empty())
    };
    let reach = if package.is_some() {
        MOST_WRAPPERS + 1
    } else {
        1
    };
    let nearest = callees.iter().rev().take(reach).take_while(is_of_package);
    let by_name = nearest.into_iter().find_map(named).unwrap_or_default();
    if !by_name.is_empty() {
        return by_name;
    }
    let Some(package) = package else {
        return Vec::new();
    };
    let of_imports = function.calls_into(|module| imported_package(module) == Some(package));
    if of_imports.is_empty() {
        calls_of_products(sources, function, package)
    } else {
        of_imports
    }
}

/// The calls of a function that the package has made, as `search` is in `const search = memoize(query)`.
fn calls_of_products<'a>(
    sources: &Sources,
    function: SyntaxNode<'a>,
    package: &str,
) -> Vec<SyntaxNode<'a>> {
    let makers = uses_of_package(sources, package)
        .into_iter()
        .filter_map(SyntaxNode::call_on_it)
        .filter(|maker| maker.is_call());
    let mut products: Vec<_> = makers.map(SyntaxNode::given_name).collect();
    products.retain(|name| !name.is_empty());
    let code = function.own_code();
    code.filter(|node| products.contains(&node.callee_name()))
        .collect()
}
