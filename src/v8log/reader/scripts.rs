//! The records of scripts' texts. V8 tells scripts apart by id, and names can repeat or be missing.

use std::sync::Arc;

use anyhow::Result;

use super::{LogReader, Parsed, Record};
use crate::base::{HashMap, HashSet, IdVec, define_id, stable_hash};
use crate::input::{Check, Disk, Extent, Line, Store};
use crate::source::{
    Origin, RecordedText, SOURCE_MAPPING_URL, SOURCE_URL, Script, ScriptParts, Scripts, TextStart,
    local_path, source_url, start_of_tail,
};
use crate::v8log::escapes::Escapes;

define_id! {
    /// A name and a text. Scripts that agree in both are one, whatever their ids.
    TextId
}

#[derive(Clone, Default)]
pub struct ScriptRecords {
    /// Every name that a record has mentioned.
    pub names: HashSet<String>,
    pub texts: IdVec<TextId, LoggedScript>,
    pub by_script_id: HashMap<u64, TextId>,
    by_content: HashMap<(String, u64), TextId>,
    /// The last file of the program's that was compiled, which is likely the one that evaluates what follows.
    last_own_file: Option<TextId>,
}

#[derive(Clone)]
pub struct LoggedScript {
    /// Empty for evaluated code with no `sourceURL`.
    name: String,
    pub naming: Naming,
    text: Option<TextExtents>,
    pub start: Option<TextStart>,
    evaluated_in: Option<TextId>,
}

#[derive(Clone, Copy)]
struct TextExtents {
    whole: Extent,
    /// From the last source map comment on, so that looking for a map need not read megabytes.
    tail: Option<Extent>,
}

/// What the name in a function's record tells about its script.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// It is the first script of that name.
    Sufficient,
    /// An earlier script has the name too.
    Repeated,
    /// The record has no name, but the text has a `sourceURL`.
    InText,
    Missing,
}

/// The scripts of a log, and which of them each text is.
pub struct BuiltScripts {
    pub all: Scripts,
    pub of_text: IdVec<TextId, Option<Script>>,
}

impl LoggedScript {
    pub fn rough_origin(&self) -> Origin {
        Origin::of(&self.name)
    }
}

impl ScriptRecords {
    pub fn mention(&mut self, name: &str) {
        self.names.get_or_insert_with(name, str::to_owned);
    }

    fn add(
        &mut self,
        id: u64,
        name: String,
        naming: Naming,
        text: Option<TextExtents>,
        fingerprint: u64,
    ) {
        let content = (name.clone(), fingerprint);
        let known = self.by_content.get(&content).copied();
        let text_id = known.unwrap_or_else(|| {
            let is_repeated = naming == Naming::Sufficient && self.names.contains(&name);
            self.mention(&name);
            let text_id = self.texts.push(LoggedScript {
                name,
                naming: if is_repeated {
                    Naming::Repeated
                } else {
                    naming
                },
                text,
                start: None,
                evaluated_in: self.last_own_file,
            });
            self.by_content.insert(content, text_id);
            text_id
        });
        self.by_script_id.insert(id, text_id);
        let name = &self.texts[text_id].name;
        if Origin::of(name) == Origin::App && local_path(name).is_some() {
            self.last_own_file = Some(text_id);
        }
    }

    pub fn build(&self, store: &Arc<Store>, escapes: Escapes, disk: &Disk) -> BuiltScripts {
        let origin_of = Origin::rule_among(self.names.iter().map(String::as_str));
        let mut without_text: HashSet<_> =
            self.names.iter().filter(|name| !name.is_empty()).collect();
        let mut of_text = IdVec::default();
        for logged in self.texts.iter() {
            let is_first_of_name = without_text.remove(&logged.name);
            let recorded = logged.text.map(|extents| LoggedText {
                store: store.clone(),
                extents,
                escapes,
            });
            of_text.push((logged.naming != Naming::Missing).then(|| {
                Script::new(ScriptParts {
                    name: logged.name.clone(),
                    origin: origin_of(&logged.name),
                    variant: if is_first_of_name {
                        0
                    } else {
                        logged.text.map_or(1, |text| text.whole.fingerprint())
                    },
                    is_original: false,
                    recorded: recorded.map(|text| Box::new(text) as _),
                    start: logged.start.unwrap_or_default(),
                    package: None,
                    named_in: logged
                        .evaluated_in
                        .and_then(|file| local_path(&self.texts[file].name)),
                    disk: disk.clone(),
                })
            }));
        }
        let only_named = without_text
            .into_iter()
            .map(|name| Script::named(name, origin_of(name), disk));
        BuiltScripts {
            all: of_text
                .iter()
                .flatten()
                .cloned()
                .chain(only_named)
                .collect(),
            of_text,
        }
    }
}

impl LogReader {
    pub(super) fn script_source(&mut self, mut record: Record) -> Parsed {
        let Some(id) = record.fields.unsigned() else {
            // `script` is the source record in V8 6.8. Later it is an event, with a word in place of the id.
            let is_event = record.name == b"script";
            return is_event.then_some(());
        };
        let name = self.escapes.decode(record.fields.raw()?);
        let source = record.fields.remainder()?;
        let (name, naming) = if !name.is_empty() && name != "<unknown>" {
            (name.into_owned(), Naming::Sufficient)
        } else if let Some(url) = self.source_url_in(source) {
            (url, Naming::InText)
        } else {
            (String::new(), Naming::Missing)
        };
        let is_kept = !source.is_empty() && naming != Naming::Missing;
        let text = is_kept
            .then(|| self.keep_text(record.line, source))
            .flatten();
        let fingerprint = text.map_or_else(|| stable_hash(source), |text| text.whole.fingerprint());
        self.code.scripts.add(id, name, naming, text, fingerprint);
        Some(())
    }

    fn source_url_in(&self, source: &[u8]) -> Option<String> {
        let tail = self
            .escapes
            .decode(&source[start_of_tail(source, SOURCE_URL)?..]);
        source_url(&tail).map(str::to_owned)
    }

    fn keep_text(&mut self, line: Line, source: &[u8]) -> Option<TextExtents> {
        let tail = start_of_tail(source, SOURCE_MAPPING_URL).map(|start| &source[start..]);
        Some(TextExtents {
            whole: self.keep(line, source, Check::Whole)?,
            tail: tail.and_then(|tail| self.keep(line, tail, Check::Whole)),
        })
    }
}

/// The last field of a `script-source` record.
struct LoggedText {
    store: Arc<Store>,
    extents: TextExtents,
    escapes: Escapes,
}

impl RecordedText for LoggedText {
    fn read(&self) -> Result<String> {
        Ok(self
            .escapes
            .decode_owned(self.store.read(self.extents.whole)?))
    }

    fn read_tail(&self) -> Result<String> {
        let tail = self
            .extents
            .tail
            .map(|tail| self.store.read(tail))
            .transpose()?;
        Ok(self.escapes.decode_owned(tail.unwrap_or_default()))
    }
}
