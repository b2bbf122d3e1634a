//! The records about code and scripts.

use super::code_map::CodeMap;
use super::fields::Fields;
use super::{LogReader, MALFORMED, Parsed, Record};
use crate::base::{HashSet, Interner, Sym};
use crate::input::Line;
use crate::v8log::{Code, CodeId, FunctionId, Origin, Script, Tier};

/// How many raw line feeds a function's name may hold.
const MAX_NAME_LINES: u64 = 64;
pub const JAVASCRIPT: &str = "JS";

#[derive(Default)]
pub struct CodeState {
    pub live: CodeMap<CodeId>,
    pub functions: Interner<FunctionId, UnsplitName>,
    source_ids: HashSet<u64>,
    continued: Option<Continued>,
}

/// For JavaScript, `function script:line:column`, which can only be split once all script names are known.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UnsplitName {
    pub kind: Sym,
    pub text: Box<[u8]>,
}

/// A function's record whose name has a raw line feed (V8 6.2, and from 9.4).
struct Continued {
    head: CodeHead,
    tail: Vec<u8>,
    first_line: u64,
}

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
}

impl LogReader {
    pub(super) fn code_creation(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let (tag, _kind_number) = (fields.raw()?, fields.integer()?);
        // V8 5.1 has no time, and 6.2 without --prof logs -1.
        let time = if fields.is_at_address() {
            self.clock
        } else {
            fields.integer()?.try_into().unwrap_or(self.clock)
        };
        let head = CodeHead {
            time,
            start: fields.address()?,
            size: fields.unsigned()?,
        };
        let tail = fields.remainder()?;
        if !matches!(
            tag,
            b"JS" | b"LazyCompile" | b"Function" | b"Script" | b"Eval" | b"InterpretedFunction"
        ) {
            let function = self.function_named(tag, tail);
            self.add_code(head, function, None);
        } else if self.add_function_code(head, tail).is_none() {
            self.code.continued = Some(Continued {
                head,
                tail: tail.to_vec(),
                first_line: line.number,
            });
        }
        Some(())
    }

    /// Takes the line as the rest of a function's name, unless it shows that the record was cut instead.
    pub(super) fn continue_code(&mut self, line: Line, is_record: bool) -> bool {
        let fits = |continued: &mut Continued| {
            !is_record && line.is_whole && line.number - continued.first_line < MAX_NAME_LINES
        };
        let Some(mut continued) = self.code.continued.take_if(fits) else {
            self.abandon_continued_code();
            return false;
        };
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
        let (address, name) = (
            Fields::new(from_right.next()?).address()?,
            from_right.next()?,
        );
        let function = self.function_named(JAVASCRIPT.as_bytes(), name);
        self.log.function_addresses.insert(address, function);
        self.add_code(head, function, Some(tier));
        Some(())
    }

    fn add_code(
        &mut self,
        CodeHead { time, start, size }: CodeHead,
        function: FunctionId,
        tier: Option<Tier>,
    ) {
        self.advance_clock(time);
        self.code.live.insert(
            start,
            size,
            self.log.code.push(Code {
                function,
                tier,
                time,
            }),
        );
    }

    pub(super) fn function_named(&mut self, kind: &[u8], text: &[u8]) -> FunctionId {
        let kind = self.intern(kind);
        self.code.functions.intern(UnsplitName {
            kind,
            text: text.into(),
        })
    }

    pub(super) fn code_move(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (from, to) = (fields.address()?, fields.address()?);
        fields.end().map(|()| self.code.live.relocate(from, to))
    }

    pub(super) fn function_move(&mut self, Record { mut fields, .. }: Record) -> Parsed {
        let (from, to) = (fields.address()?, fields.address()?);
        fields.end()?;
        if let Some(&function) = self.log.function_addresses.get(&from) {
            self.log.function_addresses.insert(to, function);
        }
        Some(())
    }

    pub(super) fn script_source(
        &mut self,
        Record {
            name: record,
            mut fields,
            line,
        }: Record,
    ) -> Parsed {
        // `script` is the source record in V8 6.8. Later it is an event, with a word in place of the id.
        let Some(id) = fields.unsigned() else {
            return (record == b"script").then_some(());
        };
        let (name, source) = (self.escapes.decode(fields.raw()?), fields.remainder()?);
        self.code.source_ids.insert(id);
        self.log.source_count = self.code.source_ids.len();
        if let Some(name) = self.script_named(if name == "<unknown>" { "" } else { &name }) {
            self.log.scripts.get_mut(&name)?.source =
                self.keep(line, source).filter(|_| !source.is_empty());
        }
        Some(())
    }

    /// Registers a script. Its origin is settled at the end of the file.
    pub(super) fn script_named(&mut self, name: &str) -> Option<Sym> {
        let name = Some(self.log.strings.intern(name)).filter(|&name| name != Sym::EMPTY)?;
        let unread = || Script {
            origin: Origin::Runtime,
            source: None,
            source_map: Default::default(),
        };
        self.log.scripts.entry(name).or_insert_with(unread);
        Some(name)
    }
}
