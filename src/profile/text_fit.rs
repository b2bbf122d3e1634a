//! Whether a profile's lines are those of the files on disk, where the recording does not hold the text that ran.
//!
//! The evidence is where functions start: V8 gives each a line and a column, and the parser knows what is there.

use super::{Function, Profile};
use crate::base::{HashMap, group_in_order};
use crate::source::{Origin, Script};

/// Deno's own modules have this scheme.
const DENO_SCHEME: &str = "ext:";

#[derive(Clone, Copy, PartialEq)]
pub enum Misfit {
    /// Deno maps each function to the TypeScript file, but counts the ticks' lines in the code that it compiled.
    CompiledLines,
    /// The file is not the text that ran.
    OtherText,
}

impl Profile {
    /// Whether the file has been edited since the run, so that its lines are not those that have the ticks.
    pub fn is_edited(&self, script: &Script) -> bool {
        self.misfit_of(script) == Some(Misfit::OtherText)
    }

    pub(super) fn misfit_of(&self, script: &Script) -> Option<Misfit> {
        self.misfits
            .get_or_init(|| self.find_misfits())
            .get(script)
            .copied()
    }

    /// A source map passes its script's misfit on to the originals.
    fn find_misfits(&self) -> HashMap<Script, Misfit> {
        let placed = self
            .functions
            .iter()
            .filter_map(|function| Some((function.start.script.as_ref()?, function)));
        let by_script = group_in_order(placed);
        let is_deno = by_script
            .iter()
            .any(|(script, _)| script.name().starts_with(DENO_SCHEME));
        let mut misfits = HashMap::new();
        for (script, functions) in by_script {
            if let Some(misfit) = misfit(script, &functions, is_deno) {
                let originals = functions
                    .iter()
                    .filter_map(|function| function.location().script);
                misfits.extend(
                    originals
                        .chain([script.clone()])
                        .map(|script| (script, misfit)),
                );
            }
        }
        misfits
    }
}

fn misfit(script: &Script, functions: &[&Function], is_deno: bool) -> Option<Misfit> {
    if script.origin() != Origin::App || script.has_recorded_text() {
        return None;
    }
    let parsed = script.parse_generated()?.ok()?;
    let first_lines = parsed.first_lines_of_functions();
    let is_misplaced = |function: &&Function| {
        function.start.line().is_some() && parsed.function_at(&function.start).is_none()
    };
    // Deno moves a module's own function, which has no name, to its first statement.
    let is_on_other_line = |function: &&Function| {
        let line = function.start.line();
        !function.name.is_empty() && line.is_some_and(|line| !first_lines.contains(&line))
    };
    // The line is asked first, since finding a column takes long in a minified script.
    if functions
        .iter()
        .any(|function| is_on_other_line(function) && is_misplaced(function))
    {
        return Some(Misfit::OtherText);
    }
    let is_compiled = script.is_typescript() && (is_deno || functions.iter().any(is_misplaced));
    is_compiled.then_some(Misfit::CompiledLines)
}
