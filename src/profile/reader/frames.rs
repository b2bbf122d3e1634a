//! Call frames, which are most of a profile's bytes and repeat all the time.

use std::io::BufRead;

use anyhow::Result;

use crate::base::{HashMap, HashSet};
use crate::input::Disk;
use crate::input::json::Scanner;
use crate::profile::{Function, FunctionId, FunctionKind, Functions};
use crate::source::{Location, Origin, Script, Scripts, without_file_scheme};

pub const GARBAGE_COLLECTOR: &str = "(garbage collector)";
pub const IDLE: &str = "(idle)";
const OTHER_VM_STATES: [&str; 8] = [
    "(program)",
    "(IDLE)",
    "(PARSER)",
    "(BYTECODE_COMPILER)",
    "(COMPILER)",
    "(V8 API)",
    "(EXTERNAL)",
    "(GC)",
];

#[derive(Default)]
pub struct CallFrame {
    function_name: String,
    has_script_id: bool,
    url: String,
    line_number: Option<i64>,
    column_number: Option<i64>,
}

#[derive(Clone, Copy)]
pub enum FrameMember {
    FunctionName,
    ScriptId,
    Url,
    LineNumber,
    ColumnNumber,
}

impl FrameMember {
    pub fn named(key: &[u8]) -> Option<Self> {
        Some(match key {
            b"functionName" => Self::FunctionName,
            b"scriptId" => Self::ScriptId,
            b"url" => Self::Url,
            b"lineNumber" => Self::LineNumber,
            b"columnNumber" => Self::ColumnNumber,
            _ => return None,
        })
    }
}

impl CallFrame {
    pub fn on_line(name: &str, url: &str, line: i64) -> Self {
        Self {
            function_name: name.to_owned(),
            url: url.to_owned(),
            line_number: Some(line),
            ..Self::default()
        }
    }

    fn read<R: BufRead>(scanner: &mut Scanner<R>) -> Result<Self> {
        let mut frame = Self::default();
        scanner.expect(b'{')?;
        while !scanner.eat(b'}')? {
            match scanner.key(FrameMember::named)? {
                Some(member) => frame.read_member(member, scanner)?,
                None => scanner.skip_value()?,
            }
            scanner.eat(b',')?;
        }
        Ok(frame)
    }

    pub fn read_member<R: BufRead>(
        &mut self,
        member: FrameMember,
        scanner: &mut Scanner<R>,
    ) -> Result<()> {
        match member {
            FrameMember::FunctionName => self.function_name = scanner.string(str::to_owned)?,
            // A string in a file, and a number in a trace.
            FrameMember::ScriptId => {
                self.has_script_id = !matches!(scanner.value_text()?, b"0" | b"\"0\"")
            }
            FrameMember::Url => self.url = scanner.string(str::to_owned)?,
            FrameMember::LineNumber => self.line_number = Some(scanner.rounded()?),
            FrameMember::ColumnNumber => self.column_number = Some(scanner.rounded()?),
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct ResolvedFrame {
    pub function: FunctionId,
    /// Native code has none, and its ticks are on the lines of its caller's.
    pub has_script_id: bool,
}

#[derive(Default)]
pub struct Frames {
    pub functions: Functions,
    by_identity: HashMap<(String, Location), FunctionId>,
    by_json: HashMap<Box<[u8]>, ResolvedFrame>,
    /// They only carry their names. Whose code each is can be told once all are known.
    scripts: HashSet<Script>,
}

impl Frames {
    /// Reads a `callFrame`. One whose text has been seen is not parsed again.
    pub fn read<R: BufRead>(&mut self, scanner: &mut Scanner<R>) -> Result<ResolvedFrame> {
        let ahead = scanner.look_ahead()?;
        if let Some(end) = memchr::memchr(b'}', ahead)
            && let Some(&frame) = self.by_json.get(&ahead[..=end])
        {
            scanner.consume(end + 1);
            return Ok(frame);
        }
        let json = scanner.value_text()?;
        if let Some(&frame) = self.by_json.get(json) {
            return Ok(frame);
        }
        let frame = self.intern(CallFrame::read(&mut Scanner::new(&mut &*json))?, 0);
        self.by_json.insert(json.into(), frame);
        Ok(frame)
    }

    /// `first_line` is the number that the file gives to the first line and column.
    pub fn intern(&mut self, frame: CallFrame, first_line: i64) -> ResolvedFrame {
        let has_script_id = frame.has_script_id;
        let (name, kind) = match frame.function_name.as_str() {
            name if frame.url.starts_with("wasm://") => (name, FunctionKind::Wasm),
            name if has_script_id || !frame.url.is_empty() => (name, FunctionKind::JavaScript),
            name @ (GARBAGE_COLLECTOR | IDLE) => (name, FunctionKind::Vm),
            name if OTHER_VM_STATES.contains(&name) => (name, FunctionKind::Vm),
            name => name
                .strip_prefix("RegExp: ")
                .map_or((name, FunctionKind::Builtin), |pattern| {
                    (pattern, FunctionKind::RegExp)
                }),
        };
        let script = self.script_at(&frame.url);
        let [line, column] = [frame.line_number, frame.column_number]
            .map(|number| number.map_or(0, |number| number.saturating_add(1 - first_line)));
        let start = if column > 0 {
            Location::new(script, line, column)
        } else {
            Location::on_line(script, line)
        };
        ResolvedFrame {
            function: self.function(Function {
                name: name.into(),
                kind,
                start,
            }),
            has_script_id,
        }
    }

    pub fn script_at(&mut self, url: &str) -> Option<Script> {
        (!url.is_empty()).then(|| {
            let script = Script::named(&without_file_scheme(url), Origin::App, &Disk::default());
            self.scripts.get_or_insert(script).clone()
        })
    }

    /// For a node that is missing, or has no frame.
    pub fn unknown(&mut self) -> ResolvedFrame {
        ResolvedFrame {
            function: self.function(Function::without_source("(unknown)", FunctionKind::Unknown)),
            has_script_id: false,
        }
    }

    fn function(&mut self, function: Function) -> FunctionId {
        let identity = (function.name.to_string(), function.start.clone());
        *self
            .by_identity
            .entry(identity)
            .or_insert_with(|| self.functions.push(function))
    }

    pub fn finish(mut self, disk: &Disk) -> (Functions, Scripts) {
        let scripts = Scripts::named(self.scripts.iter().map(Script::name), disk);
        for function in self.functions.iter_mut() {
            function.start = scripts.adopt(&function.start);
        }
        self.functions.push(Function::out_of_scope());
        (self.functions, scripts)
    }
}
