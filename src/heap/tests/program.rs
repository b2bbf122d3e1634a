//! The snapshot of a program with one module of its own, `/app/a.js`, laid out as Node's are.

use super::snapshots::{EdgeLine, NODE_FIELDS, NodeLine, snapshot_of};

const SHARED: u64 = 7;

/// Ids below 100 are its own.
pub struct Program {
    /// By script id, less one.
    sources: Vec<String>,
    nodes: Vec<NodeLine>,
    edges: Vec<EdgeLine>,
    locations: Vec<u64>,
}

impl Program {
    pub const GLOBAL: u64 = 2;
    /// The context with the module's variables.
    pub const MODULE: u64 = 3;

    pub fn new(source: &str) -> Self {
        Self::named("/app/a.js", source)
    }

    pub fn named(name: &str, source: &str) -> Self {
        let mut program = Self {
            sources: vec![source.to_owned()],
            nodes: Vec::new(),
            edges: Vec::new(),
            locations: Vec::new(),
        };
        program
            .node(1, "synthetic", 0, "")
            .node(Self::GLOBAL, "object", 8, "global")
            .edge(1, "shortcut", "global", Self::GLOBAL);
        program.node(Self::MODULE, "object", 8, "system / Context");
        program
            .node(SHARED, "code", 8, "")
            .node(9, "code", 8, name)
            .node(11, "string", 8, source);
        program
            .edge(SHARED, "internal", "script", 9)
            .edge(9, "internal", "source", 11);
        program
            .closure(5, "", "")
            .edge(Self::GLOBAL, "property", "main", 5);
        program
    }

    pub fn node(&mut self, id: u64, kind: &str, size: u64, name: &str) -> &mut Self {
        self.nodes.push(NodeLine {
            id,
            node_type: kind.to_owned(),
            detachedness: 0,
            size,
            name: name.to_owned(),
        });
        self
    }

    pub fn edge(&mut self, from: u64, kind: &str, name: &str, to: u64) -> &mut Self {
        self.edges.push(EdgeLine {
            from,
            edge_type: kind.to_owned(),
            name: name.to_owned(),
            to,
        });
        self
    }

    /// A second script, which a function of the global object's keeps.
    pub fn library(&mut self, name: &str, source: &str) -> &mut Self {
        self.sources.push(source.to_owned());
        self.node(13, "code", 8, "")
            .node(15, "code", 8, name)
            .node(17, "string", 8, source)
            .edge(13, "internal", "script", 15)
            .edge(15, "internal", "source", 17)
            .node(19, "closure", 64, "")
            .located_at(source)
            .edge(19, "internal", "shared", 13)
            .edge(Self::GLOBAL, "property", "library", 19)
    }

    /// Places the last node at the first occurrence of `text` in the sources.
    pub fn located_at(&mut self, text: &str) -> &mut Self {
        let mut scripts = (1..).zip(&self.sources);
        let (script_id, before) = scripts
            .find_map(|(id, source)| Some((id, &source[..source.find(text)?])))
            .unwrap();
        let line = before.matches('\n').count();
        let column = before.len() - before.rfind('\n').map_or(0, |end| end + 1);
        let index = (self.nodes.len() - 1) * NODE_FIELDS.len();
        self.locations
            .extend([index as u64, script_id, line as u64, column as u64]);
        self
    }

    /// A function of the module, whose parameters are at `text`.
    pub fn closure(&mut self, id: u64, name: &str, text: &str) -> &mut Self {
        self.node(id, "closure", 64, name).located_at(text);
        self.edge(id, "internal", "context", Self::MODULE)
            .edge(id, "internal", "shared", SHARED)
    }

    pub fn variable(&mut self, name: &str, id: u64, class: &str) -> &mut Self {
        self.node(id, "object", 16, class)
            .edge(Self::MODULE, "context", name, id)
    }

    /// An object that is the value of its owner's property.
    pub fn property(&mut self, owner: u64, name: &str, id: u64, class: &str) -> &mut Self {
        self.node(id, "object", 16, class)
            .edge(owner, "property", name, id)
    }

    pub fn element(&mut self, array: u64, id: u64) -> &mut Self {
        self.edge(array, "element", &id.to_string(), id)
    }

    pub fn json(&self) -> String {
        snapshot_of(&self.nodes, &self.edges, &self.locations)
    }

    pub(super) fn sample() -> String {
        let mut program = Self::new("const all = [];\nall.push(() => 1);\n");
        program
            .variable("all", 101, "Array")
            .closure(103, "f", "() =>")
            .element(101, 103);
        program
            .node(105, "object", 1 << 20, "Big")
            .edge(101, "internal", "elements", 105);
        program.json()
    }
}
