//! Calls that walk a list to find something in it.

use super::node::{SyntaxKind, SyntaxNode, SyntaxRole};

/// They take a function, and stop at the first element that it accepts.
const FINDERS: [&str; 4] = ["find", "findIndex", "findLast", "findLastIndex"];
/// Outside a loop, these are as often a list's one pass.
const TESTERS: [&str; 2] = ["some", "filter"];
/// Strings have these too.
const COMPARERS: [&str; 3] = ["includes", "indexOf", "lastIndexOf"];
const ITERATORS: [&str; 8] = [
    "map", "forEach", "filter", "flatMap", "reduce", "some", "every", "sort",
];

#[derive(Clone, Copy, PartialEq)]
pub enum ListSearch {
    WithCallback,
    /// If its object is an array.
    ByValue,
}

impl SyntaxNode<'_> {
    pub fn as_search(self) -> Option<ListSearch> {
        let method = self
            .child(SyntaxRole::Callee)
            .filter(|callee| callee.kind() == SyntaxKind::Member)?;
        let has_callback = self
            .child(SyntaxRole::Argument)
            .is_some_and(Self::is_function);
        match method.name() {
            name if COMPARERS.contains(&name) => Some(ListSearch::ByValue),
            name if FINDERS.contains(&name) || TESTERS.contains(&name) && self.is_in_loop() => {
                has_callback.then_some(ListSearch::WithCallback)
            }
            _ => None,
        }
    }

    pub fn is_loop(self) -> bool {
        matches!(self.kind(), SyntaxKind::Loop | SyntaxKind::KeyLoop)
    }

    /// In one of its own function, or in a callback that a list's method calls for each element.
    fn is_in_loop(self) -> bool {
        let nearest = self
            .with_ancestors()
            .find(|node| node.is_loop() || node.is_function());
        nearest.is_some_and(|node| {
            node.is_loop()
                || node
                    .call_given_it()
                    .is_some_and(|call| ITERATORS.contains(&call.callee_name()))
        })
    }
}
