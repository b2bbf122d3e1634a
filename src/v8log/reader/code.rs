//! The records about code.

use super::code_map::CodeMap;
use super::fields::Fields;
use super::scripts::{ScriptRecords, TextId};
use super::{LogReader, MALFORMED, Parsed, Record};
use crate::base::{HashMap, HashSet, IdVec, Interner};
use crate::input::Line;
use crate::profile::{FunctionId, FunctionKind};
use crate::source::Origin;
use crate::v8log::charges::{CodePoint, SourceInfo};
use crate::v8log::{Code, CodeId, Tier};

/// How many raw line feeds a function's name may hold.
const MAX_NAME_LINES: u64 = 64;

#[derive(Clone, Default)]
pub struct CodeState {
    pub created: IdVec<CodeId, Code>,
    /// Guessed from the end of each name, since ticks need them before the scripts are known.
    pub rough_origins: IdVec<CodeId, Origin>,
    pub source_infos: HashMap<CodeId, SourceInfo>,
    pub live: CodeMap<CodeId>,
    pub functions: Interner<FunctionId, UnsplitName>,
    pub function_addresses: HashMap<u64, FunctionId>,
    pub scripts: ScriptRecords,
    pub texts_of_functions: HashMap<FunctionId, TextId>,
    /// Evaluated code with no name shares its functions, but not its sites.
    pub unnamed_texts: HashMap<CodeId, TextId>,
    /// V8 logs wrong positions in such code.
    pub inlining_other_scripts: HashSet<CodeId>,
    /// Until anything refers to its function.
    pub newest: Option<NewestCode>,
    continued: Option<ContinuedRecord>,
    builtin_kind: Option<i64>,
}

/// For JavaScript, `function script:line:column`, which can only be split once all script names are known.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UnsplitName {
    pub kind: FunctionKind,
    pub text: Box<[u8]>,
    /// Where the name does not tell.
    pub script: Option<TextId>,
}

#[derive(Clone)]
pub struct NewestCode {
    pub code: CodeId,
    pub function_address: u64,
    /// Whether no other code has its function.
    pub has_new_function: bool,
}

/// A function's record whose name has a raw line feed (V8 6.2, and from 9.4).
#[derive(Clone)]
struct ContinuedRecord {
    head: CodeHead,
    tail: Vec<u8>,
    first_line: u64,
}

/// The fields of `code-creation` that come before the name.
#[derive(Clone, Copy)]
struct CodeHead {
    time: u64,
    start: u64,
    size: u64,
}

impl CodeState {
    pub fn is_continued(&self) -> bool {
        self.continued.is_some()
    }

    pub fn function_named(&mut self, kind: FunctionKind, text: &[u8]) -> FunctionId {
        self.newest = None;
        self.functions.intern(UnsplitName {
            kind,
            text: text.into(),
            script: None,
        })
    }

    pub fn unknown_function(&mut self) -> FunctionId {
        self.function_named(FunctionKind::Unknown, b"(unknown)")
    }

    #[inline]
    pub fn point_at(&mut self, address: u64) -> Option<CodePoint> {
        self.newest = None;
        let (code, offset) = self.live.find_with_offset(address)?;
        Some(CodePoint {
            code,
            offset: offset as u32,
        })
    }

    pub fn is_javascript(&self, point: CodePoint) -> bool {
        self.created[point.code].tier.is_some()
    }

    /// Code of which only the function's name and the tier are known.
    pub fn add_unplaced(&mut self, name: &str, tier: Tier) -> CodeId {
        let function = self.function_named(FunctionKind::JavaScript, name.as_bytes());
        self.add(Code {
            function,
            tier: Some(tier),
            time: 0,
        })
    }

    fn add(&mut self, code: Code) -> CodeId {
        let name = &self.functions.values[code.function].text;
        let script = name
            .rsplit(|&byte| byte == b' ')
            .next()
            .filter(|script| code.tier.is_some() && !script.starts_with(b":"));
        self.rough_origins
            .push(script.map_or(Origin::Runtime, |script| {
                Origin::of(&String::from_utf8_lossy(script))
            }));
        self.created.push(code)
    }
}

fn kind_of_tag(tag: &[u8]) -> FunctionKind {
    match tag {
        b"JS" | b"LazyCompile" | b"Function" | b"Script" | b"Eval" | b"InterpretedFunction" => {
            FunctionKind::JavaScript
        }
        b"Builtin" => FunctionKind::Builtin,
        b"BytecodeHandler" => FunctionKind::BytecodeHandler,
        // V8 never writes this tag. It lets a log carry its native names to another machine.
        b"CPP" => FunctionKind::Native,
        b"RegExp" => FunctionKind::RegExp,
        _ => FunctionKind::Generated(String::from_utf8_lossy(tag).into()),
    }
}

impl LogReader {
    pub(super) fn code_creation(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let mut kind = kind_of_tag(fields.raw()?);
        let kind_number = fields.integer()?;
        if kind == FunctionKind::Builtin {
            self.code.builtin_kind.get_or_insert(kind_number);
        }
        // WebAssembly has JavaScript's tag. V8 renumbers the kinds, but keeps its distance from that of built-ins.
        let wasm_kind = self
            .code
            .builtin_kind
            .map(|builtin| builtin.saturating_add(2));
        if kind == FunctionKind::JavaScript && Some(kind_number) == wasm_kind {
            kind = FunctionKind::Wasm;
        }
        // V8 5.1 has no time.
        let time = if fields.is_at_address() {
            self.clock
        } else {
            self.time_or_clock(fields.integer()?)
        };
        let head = CodeHead {
            time,
            start: fields.address()?,
            size: fields.unsigned()?,
        };
        let tail = fields.remainder()?;
        if kind != FunctionKind::JavaScript {
            let is_builtin = kind == FunctionKind::Builtin;
            let name = if kind == FunctionKind::Wasm {
                tail.rsplitn(3, |&byte| byte == b',').last()?
            } else {
                tail
            };
            let function = self.code.function_named(kind, name);
            if is_builtin {
                self.ticks.libraries.add_builtin(head.start, function);
            }
            self.add_code(head, function, None);
        } else if self.add_function_code(head, tail).is_none() {
            self.code.continued = Some(ContinuedRecord {
                head,
                tail: tail.to_vec(),
                first_line: line.number,
            });
        }
        Some(())
    }

    /// Takes the line as the rest of a function's name, unless it shows that the record was cut instead.
    pub(super) fn continue_code(&mut self, line: Line, is_record: bool) -> bool {
        let Some(mut continued) = self.code.continued.take() else {
            return false;
        };
        let is_too_long = line.number - continued.first_line >= MAX_NAME_LINES;
        if is_record || !line.is_whole || is_too_long {
            self.warnings.at_line(MALFORMED, continued.first_line);
            return false;
        }
        continued.tail.push(b'\n');
        continued.tail.extend_from_slice(line.bytes);
        if self
            .add_function_code(continued.head, &continued.tail)
            .is_none()
        {
            self.code.continued = Some(continued);
        }
        true
    }

    pub(super) fn abandon_continued_code(&mut self) {
        if let Some(continued) = self.code.continued.take() {
            self.warnings.at_line(MALFORMED, continued.first_line);
        }
    }

    /// The name may hold raw commas, so the function's address and the marker are taken from the right.
    fn add_function_code(&mut self, head: CodeHead, tail: &[u8]) -> Parsed {
        let mut from_right = tail.rsplitn(3, |&byte| byte == b',');
        let tier = Tier::from_marker(from_right.next()?)?;
        let address = Fields::new(from_right.next()?).address()?;
        let name = from_right.next()?;
        let known_functions = self.code.functions.values.len();
        let function = self.code.function_named(FunctionKind::JavaScript, name);
        self.code.function_addresses.insert(address, function);
        self.code.newest = Some(NewestCode {
            code: self.add_code(head, function, Some(tier)),
            function_address: address,
            has_new_function: self.code.functions.values.len() > known_functions,
        });
        Some(())
    }

    fn add_code(&mut self, head: CodeHead, function: FunctionId, tier: Option<Tier>) -> CodeId {
        self.advance_clock(head.time);
        let code = self.code.add(Code {
            function,
            tier,
            time: head.time,
        });
        self.code.live.insert(head.start, head.size, code);
        code
    }

    pub(super) fn code_move(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let from = fields.address()?;
        let to = fields.address()?;
        fields.end()?;
        self.code.live.relocate(from, to);
        Some(())
    }

    pub(super) fn function_move(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let from = fields.address()?;
        let to = fields.address()?;
        fields.end()?;
        if let Some(&function) = self.code.function_addresses.get(&from) {
            self.code.function_addresses.insert(to, function);
        }
        Some(())
    }
}
