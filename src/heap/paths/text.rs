//! An object's trail, as a person would write it.

use super::abridged::{AbridgedTrail, LONGEST_NAME, STEP_SEPARATOR};
use super::dart_text;
use super::trails::{STEPS_AT_EACH_END, TrailHead};
use super::tree::{Label, Root};
use crate::base::text::clip;
use crate::heap::{EdgeId, EdgeKind, Heap, NodeId, NodeKind};
use crate::source::Location;

impl Heap {
    /// `sessions › table › Session.token`
    pub fn path_text(&self, node: NodeId) -> String {
        let Some(trail) = self.abridged_trail(node) else {
            return "(unreachable)".to_owned();
        };
        let text = if self.graph.is_dart {
            dart_text::path_text(self, &trail, node)
        } else {
            self.javascript_path_text(&trail, node)
        };
        if text.is_empty() {
            "(root)".to_owned()
        } else {
            text
        }
    }

    fn abridged_trail(&self, node: NodeId) -> Option<AbridgedTrail> {
        let TrailHead { end, steps } = self.paths().trails.heads[node]?;
        let steps_after = steps.saturating_sub(STEPS_AT_EACH_END);
        let head = self.last_steps_to(end, STEPS_AT_EACH_END);
        Some(AbridgedTrail {
            start: head.first().map_or(end, |&edge| self.graph.source(edge)),
            head,
            left_out: steps_after.saturating_sub(STEPS_AT_EACH_END),
            tail: self.last_steps_to(node, steps_after.min(STEPS_AT_EACH_END)),
        })
    }

    fn javascript_path_text(&self, trail: &AbridgedTrail, node: NodeId) -> String {
        let mut text = self.start_name(trail.start, trail.head.is_empty());
        text.extend(trail.head.iter().map(|&edge| self.step_text(edge)));
        text.extend(trail.gap().as_deref().map(named_step));
        text.extend(trail.tail.iter().map(|&edge| self.step_text(edge)));
        let last_edge = trail.tail.last().or(trail.head.last());
        // An index does not say what the path arrives at.
        if last_edge.is_some_and(|&edge| self.is_shown_as_index(edge)) {
            text.push_str(&named_step(self.class_name(node)));
        }
        text.trim_start_matches(STEP_SEPARATOR).to_owned()
    }

    /// What a program calls the start of its paths, or `None` where only variables have names.
    pub fn root_name(&self, root: Root, first: NodeId) -> Option<String> {
        let name = self.graph.name(first);
        match root {
            Root::Global if name.starts_with("Window") => Some("window".to_owned()),
            Root::Global => Some("global".to_owned()),
            Root::Process => Some("process".to_owned()),
            Root::Timers { repeats } => {
                let function = if repeats { "setInterval" } else { "setTimeout" };
                Some(format!(
                    "{function}({})",
                    if name.is_empty() { "callback" } else { name }
                ))
            }
            Root::WaitingCall => match self.graph.name(self.function_of_call(first)?) {
                "" => Some("(a call that waits)".to_owned()),
                function => Some(format!("{function}()")),
            },
            Root::Module | Root::Native | Root::Engine => None,
        }
    }

    /// The last edges of the node's path, in the path's order.
    fn last_steps_to(&self, node: NodeId, most: u32) -> Vec<EdgeId> {
        let mut edges: Vec<_> = self.edges_back_from(node).take(most as usize).collect();
        edges.reverse();
        edges
    }

    fn start_name(&self, start: NodeId, is_whole_path: bool) -> String {
        let graph = &self.graph;
        let names = self.names();
        if let Some(&name) = names.export_names.get(&start) {
            return clip(&graph.strings[name], LONGEST_NAME).into_owned();
        }
        let root = names.path_of[start].and_then(|path| names.tree.ancestry(path).last());
        let Some((root, Label::Root(kind))) =
            root.map(|root| (&names.tree.paths[root], names.tree.paths[root].label))
        else {
            return String::new();
        };
        match kind {
            Root::Module if is_whole_path => {
                let script = names
                    .context_closures
                    .of(start)
                    .and_then(|closure| self.generated_location(closure).script);
                format!(
                    "the variables of {}",
                    script.map(Location::of_script).unwrap_or_default().short()
                )
            }
            Root::Engine => "(V8)".to_owned(),
            _ => clip(
                &self.root_name(kind, root.first).unwrap_or_default(),
                LONGEST_NAME,
            )
            .into_owned(),
        }
    }

    /// A slot of a table or of a list of roots: its number says nothing, so the step is named after what it holds.
    fn is_slot(&self, edge: EdgeId) -> bool {
        let graph = &self.graph;
        let is_numbered = graph
            .edge_name(edge)
            .is_none_or(|name| name.starts_with(|c: char| c.is_ascii_digit()));
        let is_visible_to_program = match graph.edge_kind(edge) {
            EdgeKind::Property => true,
            EdgeKind::Element => graph.kind(graph.source(edge)) == NodeKind::Object,
            _ => false,
        };
        is_numbered && !is_visible_to_program
    }

    fn is_shown_as_index(&self, edge: EdgeId) -> bool {
        self.graph.edge_kind(edge) == EdgeKind::Element && !self.is_slot(edge)
    }

    /// `.name`, `[3]` or ` › name`
    fn step_text(&self, edge: EdgeId) -> String {
        let graph = &self.graph;
        let target = graph.target(edge);
        // A cell is only a box around its variable's value.
        if graph.name(graph.source(edge)).ends_with("Cell")
            && graph.kind(graph.source(edge)) != NodeKind::Object
        {
            return String::new();
        }
        if self.is_slot(edge) {
            return if graph.kind(target) == NodeKind::Synthetic {
                named_step(graph.name(target))
            } else {
                named_step(self.class_name(target))
            };
        }
        let label = graph.edge_label(edge);
        match graph.edge_kind(edge) {
            EdgeKind::Element => label.into_owned(),
            EdgeKind::Property => format!(".{}", clip(&label, LONGEST_NAME)),
            _ => named_step(&label),
        }
    }
}

fn named_step(name: &str) -> String {
    format!("{STEP_SEPARATOR}{}", clip(name, LONGEST_NAME))
}
