//! What the parser adds to a profile: the line of a call, where a stack has only its function.

use std::sync::{Arc, Mutex, PoisonError};

use crate::base::HashMap;
use crate::profile::{Function, Profile};
use crate::source::js::{ParsedScript, SyntaxNode};
use crate::source::{Location, Origin, Script, choose, imported_package};

/// Of one profile. Each is parsed once, when first asked for.
#[derive(Default)]
pub struct ParsedScripts(Mutex<HashMap<Script, Option<Arc<ParsedScript>>>>);

/// A call as the user wrote it.
#[derive(Clone)]
pub struct WrittenCall {
    /// Before any source map.
    pub location: Location,
    pub name: String,
}

impl ParsedScripts {
    /// `None` unless its text is the one that ran.
    pub fn get(&self, profile: &Profile, script: &Script) -> Option<Arc<ParsedScript>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let parse = || {
            (!profile.is_edited(script))
                .then(|| script.parse_generated())??
                .ok()
                .map(Arc::new)
        };
        known.entry(script.clone()).or_insert_with(parse).clone()
    }

    /// The caller's one call of the callee: by its name or, where it goes by another, by the module that it is from.
    /// `known` is the line of the call, if the ticks have one.
    pub fn call_of(
        &self,
        profile: &Profile,
        caller: &Function,
        callee: &Function,
        known: Option<&Location>,
    ) -> Option<WrittenCall> {
        let parsed = self.get(profile, caller.start.script.as_ref()?)?;
        let function = parsed.function_at(&caller.start)?;
        let is_on_line =
            |call: &SyntaxNode| known.is_none_or(|line| call.location().line() == line.line());
        let name = callee.name_in_calls();
        let by_name = function
            .own_code()
            .filter(|node| !name.is_empty() && node.callee_name() == name);
        let mut calls: Vec<_> = by_name.filter(is_on_line).collect();
        if calls.is_empty() {
            calls = function.calls_into(|module| is_from(callee, module));
            calls.retain(is_on_line);
        }
        let call = *choose(calls, |call| call.location(), &[]).chosen()?;
        Some(WrittenCall {
            location: call.location(),
            name: call.callee_name().to_owned(),
        })
    }
}

/// Node has most of its module `crypto` in `node:internal/crypto/`.
fn is_from(callee: &Function, module: &str) -> bool {
    let Some(script) = &callee.start.script else {
        return false;
    };
    let Some(imported) = imported_package(module.trim_start_matches("node:")) else {
        return false;
    };
    match script.origin() {
        Origin::Runtime => script
            .name()
            .trim_end_matches(".js")
            .split([':', '/'])
            .any(|part| part == imported),
        _ => script.package() == Some(imported),
    }
}
