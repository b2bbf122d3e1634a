//! The text of a snapshot's scripts, where it is sure to be the text that ran.

use std::cmp::Reverse;
use std::rc::Rc;

use crate::base::text::utf16_len;
use crate::base::{HashMap, distinct};
use crate::heap::{Heap, NodeId};
use crate::source::{Location, Origin, Script, Syntax, TokenIndex, is_part_of};

/// V8 cuts a script's text here, unless it is told otherwise.
const UNITS_KEPT: usize = 1024;
/// Enough functions to notice an edit, and few enough for a bundle on one line.
const MOST_FUNCTIONS_CHECKED: usize = 200;

#[derive(Clone)]
pub enum ScriptText {
    Known(Rc<Syntax>),
    /// It is on neither this machine nor in the snapshot.
    Missing,
    /// The file is not what ran.
    Changed,
}

pub struct Sources<'a> {
    heap: &'a Heap,
    closures: HashMap<&'a Script, Vec<NodeId>>,
    texts: HashMap<Script, ScriptText>,
}

impl<'a> Sources<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self {
            heap,
            closures: heap.closures_by_script(),
            texts: HashMap::new(),
        }
    }

    /// By name.
    pub fn own_scripts(&self) -> Vec<&'a Script> {
        let mut scripts: Vec<_> = self
            .closures
            .keys()
            .copied()
            .filter(|script| script.origin() == Origin::App)
            .collect();
        scripts.sort_by_cached_key(|script| script.name());
        scripts
    }

    pub fn text_of(&mut self, script: &Script) -> ScriptText {
        if !self.texts.contains_key(script) {
            self.texts.insert(script.clone(), self.read(script));
        }
        self.texts[script].clone()
    }

    pub fn name_of(&self, closure: NodeId) -> &'a str {
        self.heap.graph.name(closure)
    }

    /// Where a closure, or an object's constructor, starts.
    pub fn start_of(&mut self, node: NodeId) -> Option<(Rc<Syntax>, TokenIndex)> {
        let location = self.heap.generated_location(node);
        let ScriptText::Known(syntax) = self.text_of(location.script.as_ref()?) else {
            return None;
        };
        // The function of a whole module starts with the file, which may be at a comment.
        let token = if location.is_start_of_script() {
            0
        } else {
            syntax.token_at(&location)?
        };
        Some((syntax, token))
    }

    /// Whether the function around the token has never run, or not for long. When in doubt it has.
    pub fn is_idle(&self, syntax: &Syntax, token: TokenIndex) -> bool {
        let place = syntax.location(token);
        let Some(closures) = place
            .script
            .as_ref()
            .and_then(|script| self.closures.get(script))
        else {
            return false;
        };
        let order = |location: &Location| Reverse((location.line(), location.column()));
        let mut earlier: Vec<_> = closures
            .iter()
            .map(|&closure| (self.heap.generated_location(closure), closure))
            .filter(|(start, _)| order(start) > order(&place))
            .collect();
        earlier.sort_by_cached_key(|(start, _)| order(start));
        earlier.dedup_by_key(|(start, _)| order(start));
        let holds_token = |start| {
            syntax
                .function_at(start)
                .is_some_and(|body| body.contains(&token))
        };
        let mut nearest = earlier.iter().take(MOST_FUNCTIONS_CHECKED);
        let around = nearest.find(|(start, _)| holds_token(start));
        around.is_some_and(|&(_, closure)| self.heap.is_uncompiled(closure))
    }

    fn read(&self, script: &Script) -> ScriptText {
        let closures = self.closures.get(script).map_or(&[][..], Vec::as_slice);
        // Deno wraps a CommonJS module in a script of the same name, which has no functions of its own.
        let is_inner =
            |&&closure: &&NodeId| !self.heap.generated_location(closure).is_start_of_script();
        let Some(&closure) = closures.iter().find(is_inner).or(closures.first()) else {
            return ScriptText::Missing;
        };
        if script.origin() == Origin::Runtime {
            return ScriptText::Missing;
        }
        let recorded = self.heap.start_of_source(closure).unwrap_or_default();
        let on_disk = script
            .read_generated()
            .ok()
            .map(|text| Syntax::new(script.clone(), text));
        let fallback = if on_disk.is_some() {
            ScriptText::Changed
        } else {
            ScriptText::Missing
        };
        if let Some(syntax) = on_disk
            && starts_alike(recorded, &syntax)
            && self.has_functions_in_place(&syntax, closures)
        {
            return ScriptText::Known(Rc::new(syntax));
        }
        let may_be_whole = !recorded.is_empty() && utf16_len(recorded) != UNITS_KEPT;
        if may_be_whole {
            let with_text = script.with_text(recorded.to_owned());
            let syntax = Syntax::new(with_text, recorded.to_owned());
            if self.has_functions_in_place(&syntax, closures) {
                return ScriptText::Known(Rc::new(syntax));
            }
        }
        fallback
    }

    /// An edit further down than the snapshot's text goes moves the functions after it.
    fn has_functions_in_place(&self, syntax: &Syntax, closures: &[NodeId]) -> bool {
        let places = distinct(
            closures
                .iter()
                .map(|&closure| self.heap.generated_location(closure)),
        );
        let mut sample = places
            .iter()
            .step_by(places.len().div_ceil(MOST_FUNCTIONS_CHECKED));
        sample.all(|place| place.is_start_of_script() || syntax.token_at(place).is_some())
    }
}

/// A snapshot garbles what is not ASCII, and Node turns TypeScript's types into spaces. So each line that ran must
/// have its letters and digits, in order, in the same line of the file.
fn starts_alike(recorded: &str, file: &Syntax) -> bool {
    recorded
        .lines()
        .zip(1..)
        .all(|(line, number)| is_part_of(line, file.source().line(number).unwrap_or_default()))
}
