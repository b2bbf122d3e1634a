//! Writes small logs record by record.

use std::sync::Arc;

use crate::findings::{Finding, Findings};
use crate::source::Scope;
use crate::testing::load;

/// A map's address.
pub type Map = u32;

/// The line of events in a built-in, such as `Object.assign`.
pub const BUILT_IN: u32 = 0;
/// The line at which Maglev code in V8 13.6 logs every event.
pub const LOST_LINE: u32 = 1;
const NO_MAP: Map = 0;
const OPTIMIZED_CODE_ADDRESS: u32 = 0x9000;

/// The change of state in an IC record.
#[derive(Clone, Copy)]
pub enum Step {
    Cold,
    ToMonomorphic,
    ToPolymorphic,
    ToMegamorphic,
}

impl Step {
    fn old_and_new_state(self) -> &'static str {
        match self {
            Self::Cold => "X,X",
            Self::ToMonomorphic => "0,1",
            Self::ToPolymorphic => "1,P",
            Self::ToMegamorphic => "P,N",
        }
    }
}

#[derive(Default)]
struct MapRecord<'a> {
    kind: &'a str,
    from: Map,
    to: Map,
    line: u32,
    reason: &'a str,
    name: &'a str,
}

/// Writes a log of `/app.js`. Function `fN` has the lines from `10 N`, so a line also says whose code ran.
pub struct LogWriter {
    text: String,
    last_map: Map,
    time: u64,
}

impl LogWriter {
    pub fn new() -> Self {
        let mut log = Self {
            text: "v8-version,13,6,0,0,0\n".to_owned(),
            last_map: NO_MAP,
            time: 0,
        };
        for line in (10..100).step_by(10) {
            let interpreted = '~';
            log.code(line, pc_at(line), interpreted);
        }
        log
    }

    /// The root of a class whose constructor the log does not know.
    pub fn class(&mut self, name: &str) -> Map {
        let map = self.map("JS_OBJECT_TYPE");
        self.initial_map(map, name)
    }

    /// The root of a class whose details name the function at `line` as its constructor.
    pub fn class_constructed_at(&mut self, name: &str, line: u32) -> Map {
        let function = function_name_at(line);
        let tagged_address = function_address_at(line) + 1;
        let map = self.map(&format!(
            r"JS_OBJECT_TYPE\n - constructor: 0x1 <JSFunction {function} (sfi = {tagged_address:#x})>"
        ));
        self.initial_map(map, name)
    }

    pub fn array(&mut self, elements_kind: &str) -> Map {
        self.map(&format!(
            r"JS_ARRAY_TYPE\n - elements kind: {elements_kind}_ELEMENTS"
        ))
    }

    pub fn dictionary(&mut self) -> Map {
        self.map(r"JS_OBJECT_TYPE\n - dictionary_map")
    }

    /// Adds a field that holds small integers.
    pub fn add(&mut self, parent: Map, name: &str, line: u32) -> Map {
        self.add_as(parent, name, 's', line)
    }

    pub fn add_all(&mut self, parent: Map, names: &[&str], line: u32) -> Map {
        names
            .iter()
            .fold(parent, |map, name| self.add(map, name, line))
    }

    /// `representation` is V8's letter: `s` for smi, `d` for double, `v` for none.
    pub fn add_as(&mut self, from: Map, name: &str, representation: char, line: u32) -> Map {
        let to = self.map(&format!(
            r"JS_OBJECT_TYPE\n\n  [0]: #{name} (data field 0:{representation}\x2C p: 0\x2C attrs: [WEC]) @ Any"
        ));
        self.map_record(MapRecord {
            kind: "Transition",
            from,
            to,
            line,
            name,
            ..MapRecord::default()
        });
        to
    }

    pub fn deprecate(&mut self, from: Map, line: u32) {
        self.map_record(MapRecord {
            kind: "Deprecate",
            from,
            line,
            ..MapRecord::default()
        });
    }

    pub fn normalize(&mut self, from: Map, to: Map, reason: &str, line: u32) {
        self.map_record(MapRecord {
            kind: "Normalize",
            from,
            to,
            line,
            reason,
            ..MapRecord::default()
        });
    }

    /// Optimizes the function that holds `line`.
    pub fn optimize(&mut self, line: u32) {
        let turbofan = '*';
        self.code(line, OPTIMIZED_CODE_ADDRESS, turbofan);
    }

    /// Adds a method to a prototype, which deoptimizes the latest optimized code.
    pub fn change_prototype(&mut self, from: Map, line: u32) {
        let to = self.map("JS_OBJECT_TYPE");
        let time = self.tick();
        let size_and_code = format!("16,{OPTIMIZED_CODE_ADDRESS:#x}");
        let not_inlined = "-1,0";
        self.text += &format!(
            "code-deopt,{time},{size_and_code},{not_inlined},dependency-change,</app.js:30:1>,code dependencies\n"
        );
        self.map_record(MapRecord {
            kind: "ReplaceDescriptors",
            from,
            to,
            line,
            reason: "CopyAddDescriptor",
            name: "method",
        });
    }

    pub fn miss(&mut self, kind: &str, line: u32, step: Step, map: Map, key: &str) {
        let pc = pc_at(line);
        let time = self.tick();
        let place = line_and_column(line);
        let states = step.old_and_new_state();
        self.text += &format!("{kind},{pc:#x},{time},{place},{states},{map:#x},{key},,\n");
    }

    /// A site on each of the lines sees each of the maps, and turns megamorphic at the fifth.
    pub fn sites(&mut self, kind: &str, lines: &[u32], maps: &[Map]) {
        for &line in lines {
            for (index, &map) in maps.iter().enumerate() {
                let step = match index {
                    0 => Step::ToMonomorphic,
                    1..4 => Step::ToPolymorphic,
                    _ => Step::ToMegamorphic,
                };
                self.miss(kind, line, step, map, "id");
            }
        }
    }

    /// Makes the log ten times as long, with nothing of note in it.
    pub fn run_on(&mut self) {
        self.time *= 10;
        self.map("JS_OBJECT_TYPE");
    }

    /// The kind, line and subject of each finding.
    pub fn findings(&self) -> Vec<String> {
        let describe = |finding: &Arc<Finding>| {
            let line = finding.location().line().unwrap();
            format!(
                "{} {line} {}",
                finding.kind().name(),
                finding.words().subject
            )
        };
        self.ranked().iter().map(describe).collect()
    }

    pub fn only_finding(&self) -> Arc<Finding> {
        let mut findings = self.ranked();
        assert_eq!(findings.len(), 1, "{:?}", self.findings());
        findings.remove(0)
    }

    /// The line and role of each of the only finding's related lines.
    pub fn related_lines(&self) -> Vec<String> {
        let finding = self.only_finding();
        let lines = finding.related.iter();
        lines
            .map(|related| {
                format!(
                    "{} {}",
                    related.location.line().unwrap(),
                    related.role_text()
                )
            })
            .collect()
    }

    pub fn ranked(&self) -> Vec<Arc<Finding>> {
        let ranking = Findings::new(&load(&self.text))
            .ranking(Scope::All)
            .unwrap();
        ranking
            .findings
            .into_iter()
            .map(|ranked| ranked.finding)
            .collect()
    }

    fn tick(&mut self) -> u64 {
        self.time += 1;
        self.time
    }

    fn code(&mut self, line: u32, address: u32, tier_marker: char) {
        let time = self.time;
        let name = function_name_at(line);
        let first_line = line / 10 * 10;
        let function = function_address_at(line);
        let size = 16;
        self.text += &format!(
            "code-creation,JS,9,{time},{address:#x},{size},{name} /app.js:{first_line}:1,{function:#x},{tier_marker}\n"
        );
    }

    fn map(&mut self, type_and_details: &str) -> Map {
        self.last_map += 1;
        let map = self.last_map;
        let time = self.tick();
        self.text += &format!("map-create,{time},{map:#x}\n");
        self.text += &format!("map-details,{time},{map:#x},Map\\n - type: {type_and_details}\\n\n");
        map
    }

    fn initial_map(&mut self, to: Map, name: &str) -> Map {
        self.map_record(MapRecord {
            kind: "InitialMap",
            to,
            line: 10,
            name,
            ..MapRecord::default()
        });
        to
    }

    fn map_record(&mut self, record: MapRecord) {
        let MapRecord {
            kind,
            from,
            to,
            line,
            reason,
            name,
        } = record;
        let time = self.tick();
        let pc = pc_at(line);
        let place = line_and_column(line);
        self.text +=
            &format!("map,{kind},{time},{from:#x},{to:#x},{pc:#x},{place},{reason},{name}\n");
    }
}

fn function_name_at(line: u32) -> String {
    format!("f{}", line / 10)
}

fn function_address_at(line: u32) -> u32 {
    (line / 10) << 4
}

/// Code that has lost its line is that of `f2`.
fn pc_at(line: u32) -> u32 {
    let function = if line == LOST_LINE { 2 } else { line / 10 };
    function << 8
}

fn line_and_column(line: u32) -> String {
    match line {
        BUILT_IN => "0,-1".to_owned(),
        LOST_LINE => "1,1".to_owned(),
        _ => format!("{line},5"),
    }
}
