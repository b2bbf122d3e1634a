//! A snapshot's scripts, parsed, where their text is sure to be the text that ran.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::base::text::utf16_len;
use crate::base::{HashMap, distinct};
use crate::heap::{Heap, NodeId};
use crate::source::js::{ParsedScript, SyntaxNode};
use crate::source::{Location, Obstacle, Origin, Script, SourceText, is_part_of};

/// V8 cuts a script's text here, unless it is told otherwise.
const UNITS_KEPT: usize = 1024;
/// Enough functions to notice an edit, and few enough for a large bundle.
const MOST_FUNCTIONS_CHECKED: usize = 200;

/// Each script is read and parsed once, when first asked for.
pub struct Sources<'a> {
    pub heap: &'a Heap,
    scripts: HashMap<&'a Script, LiveScript>,
}

struct LiveScript {
    /// Never empty.
    closures: Vec<NodeId>,
    closure_by_start: OnceCell<HashMap<Location, NodeId>>,
    parsed: OnceCell<Result<ParsedScript, Obstacle>>,
}

impl<'a> Sources<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let live = |closures| LiveScript {
            closures,
            closure_by_start: OnceCell::new(),
            parsed: OnceCell::new(),
        };
        let by_script = heap.closures_by_script().into_iter();
        Self {
            heap,
            scripts: by_script
                .map(|(script, closures)| (script, live(closures)))
                .collect(),
        }
    }

    /// The user's scripts that parse, by name.
    pub fn own_scripts(&self) -> impl Iterator<Item = &ParsedScript> {
        let all = self.scripts.keys();
        let mut own: Vec<_> = all
            .filter(|script| script.origin() == Origin::App)
            .collect();
        own.sort_by_key(|script| script.name());
        own.into_iter()
            .filter_map(|script| self.parsed(script).ok())
    }

    pub fn parsed(&self, script: &Script) -> Result<&ParsedScript, Obstacle> {
        let live = self.scripts.get(script).ok_or(Obstacle::FileMissing)?;
        let parsed = live
            .parsed
            .get_or_init(|| self.parse(script, &live.closures));
        parsed.as_ref().map_err(|&obstacle| obstacle)
    }

    /// The code of a closure. For the function of a whole module, that is the program.
    pub fn function_of(&self, closure: NodeId) -> Option<SyntaxNode<'_>> {
        self.function_starting_at(&self.heap.generated_location(closure))
    }

    pub fn function_starting_at(&self, start: &Location) -> Option<SyntaxNode<'_>> {
        self.parsed(start.script.as_ref()?).ok()?.function_at(start)
    }

    /// The class or the constructor function that a closure is, or that made an object.
    pub fn class_of(&self, node: NodeId) -> Option<SyntaxNode<'_>> {
        let start = self.heap.generated_location(node);
        self.parsed(start.script.as_ref()?).ok()?.class_at(&start)
    }

    /// Whether the function around the code has never run, or not for long. When in doubt it has.
    pub fn is_idle(&self, code: SyntaxNode) -> bool {
        let mut functions = code.with_ancestors().filter(|node| node.is_function());
        let nearest = functions.find_map(|function| self.closure_at(&function.start_of_function()));
        nearest.is_some_and(|closure| self.heap.is_uncompiled(closure))
    }

    fn closure_at(&self, start: &Location) -> Option<NodeId> {
        let live = self.scripts.get(start.script.as_ref()?)?;
        let by_start = live.closure_by_start.get_or_init(|| {
            let closures = live.closures.iter();
            closures
                .map(|&closure| (self.heap.generated_location(closure), closure))
                .collect()
        });
        by_start.get(start).copied()
    }

    /// The file on disk if it is what ran, or else the snapshot's own text if that is whole.
    fn parse(&self, script: &Script, closures: &[NodeId]) -> Result<ParsedScript, Obstacle> {
        if script.origin() == Origin::Runtime {
            return Err(Obstacle::FileMissing);
        }
        // Deno wraps a CommonJS module in a script of the same name, which has no functions of its own.
        let is_inner =
            |&&closure: &&NodeId| !self.heap.generated_location(closure).is_start_of_script();
        let closure = closures.iter().find(is_inner).unwrap_or(&closures[0]);
        let recorded = self.heap.start_of_source(*closure).unwrap_or_default();

        let from_disk = match script.read_generated().map(SourceText::recorded) {
            Ok(text) if starts_alike(recorded, &text) => {
                self.parse_if_in_place(script.clone(), text, closures)
            }
            Ok(_) => Err(Obstacle::FileChanged),
            Err(_) => Err(Obstacle::FileMissing),
        };
        let may_be_whole = !recorded.is_empty() && utf16_len(recorded) != UNITS_KEPT;
        if from_disk.is_ok() || !may_be_whole {
            return from_disk;
        }
        let with_text = script.with_text(recorded.to_owned());
        match self.parse_if_in_place(
            with_text,
            SourceText::recorded(recorded.to_owned()),
            closures,
        ) {
            Err(Obstacle::FileChanged) => from_disk,
            from_snapshot => from_snapshot,
        }
    }

    /// An edit further down than the snapshot's text goes shows in that it moves the functions after it.
    fn parse_if_in_place(
        &self,
        script: Script,
        text: SourceText,
        closures: &[NodeId],
    ) -> Result<ParsedScript, Obstacle> {
        let parsed = ParsedScript::of_script(script, Arc::new(text)).map_err(Obstacle::Unparsed)?;
        let starts = distinct(
            closures
                .iter()
                .map(|&closure| self.heap.generated_location(closure)),
        );
        let mut sample = starts
            .iter()
            .step_by(starts.len().div_ceil(MOST_FUNCTIONS_CHECKED));
        if sample.all(|start| parsed.function_at(start).is_some()) {
            Ok(parsed)
        } else {
            Err(Obstacle::FileChanged)
        }
    }
}

/// A snapshot garbles what is not ASCII, and Node turns TypeScript's types into spaces. So each line that ran must
/// have its letters and digits, in order, in the same line of the file.
fn starts_alike(recorded: &str, file: &SourceText) -> bool {
    let mut lines = recorded.lines().zip(1..);
    lines.all(|(line, number)| is_part_of(line, file.line(number).unwrap_or_default()))
}
