//! From a holder's names to the line that declares it. No line is better than a wrong one.

use super::additions;
use super::history::History;
use super::idiom::{Idiom, LeakKind};
use super::mention::Mention;
use super::naming::{HolderName, Name, NameKind};
use super::sources::{ScriptText, Sources};
use super::tracer::{Trace, traces, uses_by_name_alone};
use super::users_lines::UsersLines;
use crate::base::HashSet;
use crate::base::text::utf16_slice;
use crate::findings::RelatedLine;
use crate::heap::{Heap, NodeKind};
use crate::source::{Location, Origin};

const MOST_RELATED_ADDITIONS: usize = 3;
const IDLE_ADDITION: &str =
    "the function that adds to it has not run lately, so another may add too";
const BY_NAME_ALONE: &str =
    "the line is known by the property's name alone, which another object may have too";
const BY_CLASS_ALONE: &str =
    "a snapshot does not name local variables, so the line is known by the class alone";
const PILING_CODE: &str = "the code whose objects pile up";
const NO_ADDITION: &str = "no line that adds to it was found, so the line is a declaration";

/// All are in the source that someone wrote.
pub struct Lines {
    pub declared_at: Location,
    pub added_at: Option<Location>,
    /// The user's call that makes a library add to the holder.
    pub called_at: Option<Location>,
    /// The user's variable that keeps the library's object.
    pub kept_at: Option<Location>,
    pub is_in_library: bool,
    pub related: Vec<RelatedLine>,
    /// Of the script that ran.
    pub origin: Option<Origin>,
    /// Why the line is missing, or is not the holder's own.
    pub doubt: Option<&'static str>,
}

impl Lines {
    pub fn of(history: &History, name: &HolderName, idiom: &Idiom, sources: &mut Sources) -> Self {
        let heap = history.heap;
        let names = &name.names[..idiom
            .emitter
            .as_ref()
            .map_or(name.names.len(), |emitter| emitter.names)];
        let traces = traces(heap, names, sources);
        let trace = &traces[names.len() - 1];
        let (additions, is_by_name) = lines_that_add(heap, idiom, names, trace, sources);
        let (added_at, is_idle) = match &additions[..] {
            [only] => (
                Some(only.location()),
                sources.is_idle(&only.syntax, only.token),
            ),
            _ if idiom.kind == LeakKind::PendingPromise => {
                (waiting_handler(heap, idiom, sources), false)
            }
            _ => (None, false),
        };

        let declared_at = trace.declaration.as_ref().map(Mention::location);
        let is_local = names[names.len() - 1].kind == NameKind::Local;
        let (ran_at, doubt) = match (&declared_at, &added_at) {
            // Timers and the runtime's own emitters have no declaration in the program.
            (Some(location), _) | (None, Some(location)) if is_by_name => {
                (location.clone(), Some(BY_NAME_ALONE))
            }
            (Some(location), _) | (None, Some(location)) if is_local => {
                (location.clone(), Some(BY_CLASS_ALONE))
            }
            (Some(location), _) | (None, Some(location)) => {
                (location.clone(), is_idle.then_some(IDLE_ADDITION))
            }
            (None, None) => without_declaration(heap, &names[0], idiom, sources),
        };
        let is_in_library = added_at.as_ref().unwrap_or(&ran_at).origin() == Origin::Dependency
            || additions.is_empty() && is_property_of_library(heap, names);
        let users = if is_in_library {
            UsersLines::of(&traces, idiom.callback, &ran_at, sources)
        } else {
            UsersLines::default()
        };
        let mut lines = Self {
            origin: ran_at.script.as_ref().map(|script| script.origin()),
            declared_at: ran_at.original(),
            added_at: added_at
                .map(|location| location.original())
                .or(users.call.clone()),
            called_at: users.call,
            kept_at: users.variable,
            is_in_library,
            related: users.related,
            doubt: users.doubt.or(doubt),
        };
        if declared_at.is_some() && lines.added_at.is_none() && additions.is_empty() {
            lines.admit_no_addition(heap, idiom);
        }
        lines.relate_others(declared_at.is_some(), &additions);
        lines
    }

    /// The code of the entries is then the best lead.
    fn admit_no_addition(&mut self, heap: &Heap, idiom: &Idiom) {
        self.doubt.get_or_insert(NO_ADDITION);
        let code = idiom.culprit.map(|node| heap.location(node));
        if let Some(location) = code.filter(Location::is_known) {
            let line = RelatedLine::new(PILING_CODE, location);
            self.related.push(line);
        }
    }

    /// The one to edit.
    pub fn first(&self) -> &Location {
        let nearest = self.users_line().or(self.added_at.as_ref());
        nearest.unwrap_or(&self.declared_at)
    }

    pub fn is_added_to_by_user(&self) -> bool {
        self.added_at.as_ref().map(Location::origin) == Some(Origin::App)
    }

    /// For a holder that is inside a library's object.
    pub fn users_line(&self) -> Option<&Location> {
        self.called_at.as_ref().or(self.kept_at.as_ref())
    }

    fn relate_others(&mut self, is_declared: bool, additions: &[Mention]) {
        let mut others = Vec::new();
        match &self.added_at {
            Some(location) => others.push(RelatedLine::new(
                "the line that adds to it",
                location.clone(),
            )),
            None => others.extend(
                additions
                    .iter()
                    .take(MOST_RELATED_ADDITIONS)
                    .map(|mention| {
                        RelatedLine::new(
                            "one of the lines that add to it",
                            mention.location().original(),
                        )
                    }),
            ),
        }
        if self.declared_at.is_known() {
            let role = if is_declared {
                "the holder is declared here"
            } else {
                PILING_CODE
            };
            others.push(RelatedLine::new(role, self.declared_at.clone()));
        }
        self.related.extend(others);
        let mut named: HashSet<_> = HashSet::from_iter([self.first().without_column()]);
        self.related
            .retain(|line| named.insert(line.location.without_column()));
    }
}

/// With whether only the name of a property speaks for them.
fn lines_that_add(
    heap: &Heap,
    idiom: &Idiom,
    names: &[Name],
    trace: &Trace,
    sources: &mut Sources,
) -> (Vec<Mention>, bool) {
    let declaration = trace.declaration.as_ref();
    let traced = additions::find(heap, idiom, declaration, &trace.uses, sources);
    let is_library_s = is_property_of_library(heap, names)
        || declaration.is_some_and(|declared| declared.location().origin() != Origin::App);
    if !traced.is_empty() || is_library_s {
        return (traced, false);
    }
    let uses = uses_by_name_alone(names, sources);
    let by_name = additions::find(heap, idiom, declaration, &uses, sources);
    let is_found = !by_name.is_empty();
    (by_name, is_found)
}

fn is_property_of_library(heap: &Heap, names: &[Name]) -> bool {
    let property = names.iter().rfind(|name| name.kind == NameKind::Property);
    property.is_some_and(|name| heap.origin_of(name.owner) == Some(Origin::Dependency))
}

/// The handlers that pile up, if they are written right in the call that waits.
fn waiting_handler(heap: &Heap, idiom: &Idiom, sources: &mut Sources) -> Option<Location> {
    let handler = idiom
        .culprit
        .filter(|&node| heap.graph.kind(node) == NodeKind::Closure)?;
    let (syntax, _) = sources.start_of(handler)?;
    let start = heap.generated_location(handler);
    let before = utf16_slice(
        syntax.source().line(start.line()?)?,
        0,
        start.column()? as usize - 1,
    );
    [".then(", ".catch(", ".finally("]
        .iter()
        .any(|call| before.contains(call))
        .then_some(start)
}

/// The code that multiplies, as the snapshot places it, or else only the holder's script.
fn without_declaration(
    heap: &Heap,
    first_name: &Name,
    idiom: &Idiom,
    sources: &mut Sources,
) -> (Location, Option<&'static str>) {
    let around_holder = match first_name.kind {
        NameKind::Local => Some(first_name.owner),
        _ => heap.names().context_closures.of(first_name.owner),
    };
    let location = idiom
        .culprit
        .or(around_holder)
        .map(|node| heap.generated_location(node))
        .unwrap_or_default();
    let Some(script) = location.script.clone() else {
        return (location, None);
    };
    match (sources.text_of(&script), idiom.culprit) {
        (ScriptText::Changed, _) => (
            Location::of_script(script),
            Some("the file on disk is not the one that ran, so there is no line"),
        ),
        (ScriptText::Missing, None) if script.origin() != Origin::Runtime => (
            Location::of_script(script),
            Some("the file is not on this machine, so there is no line"),
        ),
        (_, None) => (Location::of_script(script), None),
        (_, Some(_)) if idiom.kind == LeakKind::Timers => (location, None),
        (_, Some(_)) => (
            location,
            Some("the line is that of the code whose objects pile up"),
        ),
    }
}
