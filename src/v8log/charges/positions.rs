//! The position tables of `code-source-info`: from an offset in code to a place in source, and the calls inlined there.

use std::rc::Rc;

use super::CodePoint;
use crate::base::{HashMap, HashSet};
use crate::input::Extent;
use crate::profile::FunctionId;
use crate::source::js::{Operation, ParsedScript};
use crate::source::{CompiledText, Location, Script};
use crate::v8log::{CodeId, Log, Tier};

/// In UTF-16 units. A longer function is the wrapper of a whole bundle, whose own lines cost little.
const LONGEST_FUNCTION_PARSED: u64 = 1 << 20;

/// One record. Its tables stay in the file, since few are ever needed.
#[derive(Clone)]
pub struct SourceInfo {
    /// Where the function starts and ends in its script.
    pub start: u64,
    pub end: u64,
    pub tables: Extent,
    pub inlined: Box<[Option<FunctionId>]>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub function: FunctionId,
    /// `None` if only the function is known.
    pub logged: Option<Location>,
}

impl Place {
    pub fn somewhere_in(function: FunctionId) -> Self {
        Self {
            function,
            logged: None,
        }
    }
}

/// `C12O340I1` in the table of positions, or `F0O226I1` in that of inlinings.
#[derive(Clone, Copy)]
struct TableEntry {
    /// The offset in the code, or the index of the inlined function. The outer function, inlined in itself, has none.
    key: Option<u64>,
    script_offset: Option<u64>,
    /// The inlining that the script offset is in.
    inlining: Option<u64>,
}

#[derive(Default)]
struct PositionTables {
    positions: Vec<TableEntry>,
    inlinings: Vec<TableEntry>,
}

fn parse_entries(table: &str, letter: char) -> Vec<TableEntry> {
    let entries = table.split(letter).skip(1).map(|entry| {
        let mut numbers = entry.split(['O', 'I']).map(|number| number.parse().ok());
        let mut next = || numbers.next().flatten();
        TableEntry {
            key: next(),
            script_offset: next(),
            inlining: next(),
        }
    });
    entries.collect()
}

/// Reads tables and script texts when they are first needed.
pub struct Positions<'a> {
    log: &'a Log,
    bytecode: HashMap<FunctionId, CodeId>,
    tables: HashMap<CodeId, Rc<PositionTables>>,
    texts: HashMap<Script, Option<CompiledText>>,
    /// Some code of each function that has a `code-source-info` record.
    described_code: HashMap<FunctionId, CodeId>,
    parsed: HashMap<FunctionId, Option<ParsedScript>>,
}

impl<'a> Positions<'a> {
    pub fn new(log: &'a Log) -> Self {
        let interpreted = log
            .code
            .entries()
            .filter(|(_, code)| code.tier == Some(Tier::Interpreted));
        Self {
            log,
            bytecode: interpreted.map(|(id, code)| (code.function, id)).collect(),
            tables: HashMap::new(),
            texts: HashMap::new(),
            described_code: log
                .source_infos
                .keys()
                .map(|&code| (log.code[code].function, code))
                .collect(),
            parsed: HashMap::new(),
        }
    }

    pub fn text_of(&mut self, script: &Script) -> Option<&CompiledText> {
        self.texts
            .entry(script.clone())
            .or_insert_with(|| script.compiled_text())
            .as_ref()
    }

    /// The place, then each call that it was inlined at. Never empty.
    pub fn at(&mut self, point: CodePoint) -> Vec<Place> {
        let tables = self.tables(point.code);
        let passed = tables
            .positions
            .partition_point(|entry| entry.key <= Some(point.offset.into()));
        let entry = passed.checked_sub(1).map(|last| tables.positions[last]);
        let chain = entry.and_then(|entry| self.chain(point.code, &tables, entry));
        chain.unwrap_or_else(|| vec![Place::somewhere_in(self.log.code[point.code].function)])
    }

    /// The call that returns to this address. An interpreted frame points at its call, and machine code past it.
    pub fn before(&mut self, return_address: CodePoint) -> Vec<Place> {
        let is_machine_code = self.log.code[return_address.code].tier != Some(Tier::Interpreted);
        self.at(CodePoint {
            offset: return_address.offset.saturating_sub(is_machine_code.into()),
            ..return_address
        })
    }

    /// Each place that the code has, once. Sparkplug's are those of the function's bytecode.
    pub fn all_in(&mut self, code: CodeId) -> Vec<Vec<Place>> {
        let created = self.log.code[code];
        let code = match self.bytecode.get(&created.function) {
            Some(&bytecode) if created.tier == Some(Tier::Sparkplug) => bytecode,
            _ => code,
        };
        let tables = self.tables(code);
        let mut seen = HashSet::new();
        let distinct = tables
            .positions
            .iter()
            .filter(|entry| seen.insert((entry.script_offset, entry.inlining)));
        distinct
            .filter_map(|&entry| self.chain(code, &tables, entry))
            .collect()
    }

    /// Each place in the function's own text that its bytecode has.
    pub fn all_of(&mut self, function: FunctionId) -> Vec<Location> {
        let Some(&bytecode) = self.bytecode.get(&function) else {
            return Vec::new();
        };
        let places = self.all_in(bytecode).into_iter().flatten();
        places.filter_map(|place| place.logged).collect()
    }

    /// What runs at a place in the function. Only that function is parsed, since a bundle may be megabytes long.
    pub fn operations_at(&mut self, function: FunctionId, logged: &Location) -> Vec<Operation> {
        if !self.parsed.contains_key(&function) {
            let parsed = self.parse(function);
            self.parsed.insert(function, parsed);
        }
        let parsed = self.parsed[&function].as_ref();
        parsed
            .map(|parsed| parsed.operations_at(logged))
            .unwrap_or_default()
    }

    fn parse(&mut self, function: FunctionId) -> Option<ParsedScript> {
        let log = self.log;
        let info = log.source_infos.get(self.described_code.get(&function)?)?;
        if info.end.checked_sub(info.start)? > LONGEST_FUNCTION_PARSED {
            return None;
        }
        let script = log.functions[function].start.script.as_ref()?;
        self.text_of(script)?.parse_function(info.start..info.end)
    }

    fn tables(&mut self, code: CodeId) -> Rc<PositionTables> {
        if let Some(known) = self.tables.get(&code) {
            return known.clone();
        }
        let tables = Rc::new(self.read_tables(code).unwrap_or_default());
        self.tables.insert(code, tables.clone());
        tables
    }

    /// `None` where they would give wrong lines.
    fn read_tables(&mut self, code: CodeId) -> Option<PositionTables> {
        let created = self.log.code[code];
        // Sparkplug's table is that of the bytecode, so its offsets mean nothing in the machine code.
        if created.tier == Some(Tier::Sparkplug) {
            return None;
        }
        let info = self.log.source_infos.get(&code)?;
        // Another script of the same name, or one that starts in the middle of a page, has the function elsewhere.
        let start = &self.log.functions[created.function].start;
        // Evaluated code has no script, but the functions that it inlines have.
        if let Some(script) = &start.script
            && self.text_of(script)?.location_at(info.start)? != *start
        {
            return None;
        }
        let text = String::from_utf8(self.log.store.read(info.tables).ok()?).ok()?;
        let mut fields = text.split(',');
        Some(PositionTables {
            positions: parse_entries(fields.next()?, 'C'),
            inlinings: parse_entries(fields.next().unwrap_or_default(), 'F'),
        })
    }

    fn chain(
        &mut self,
        code: CodeId,
        tables: &PositionTables,
        mut entry: TableEntry,
    ) -> Option<Vec<Place>> {
        let outer = self.log.code[code].function;
        let inlined = &self.log.source_infos.get(&code)?.inlined;
        let mut chain = Vec::new();
        while let Some(inlining) = entry.inlining {
            let call = *tables.inlinings.get(inlining as usize)?;
            let function = match call.key {
                Some(index) => (*inlined.get(index as usize)?)?,
                None => outer,
            };
            chain.push(self.place(function, entry));
            let is_circle = chain.len() > tables.inlinings.len();
            if is_circle {
                return None;
            }
            entry = call;
        }
        chain.push(self.place(outer, entry));
        Some(chain)
    }

    fn place(&mut self, function: FunctionId, entry: TableEntry) -> Place {
        let start = &self.log.functions[function].start;
        let text = start
            .script
            .as_ref()
            .and_then(|script| self.text_of(script));
        let logged = text
            .zip(entry.script_offset)
            .and_then(|(text, offset)| text.location_at(offset));
        Place {
            function,
            logged: logged.filter(|logged| logged.line() >= start.line()),
        }
    }
}
