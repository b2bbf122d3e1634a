//! The `code-source-info` record, which follows a code's creation and ties it to its script.

use super::code::{CodeState, UnsplitName};
use super::fields::Fields;
use super::function_names::text_start_in;
use super::scripts::{Naming, TextId};
use super::{LogReader, Parsed, Record};
use crate::input::Check;
use crate::v8log::CodeId;
use crate::v8log::charges::SourceInfo;

impl LogReader {
    pub(super) fn source_info(
        &mut self,
        Record {
            mut fields, line, ..
        }: Record,
    ) -> Parsed {
        let code = self.code.live.find(fields.address()?);
        let script_id = fields.integer()?;
        let start = fields.integer()?;
        let end = fields.integer()?.try_into().unwrap_or(0);
        let tables = fields.remainder()?;
        let (Some(code), Ok(start)) = (code, start.try_into()) else {
            return Some(());
        };
        let text = u64::try_from(script_id)
            .ok()
            .and_then(|id| self.code.scripts.by_script_id.get(&id).copied());
        if let Some(text) = text {
            self.code.tie_to_script(code, text, start);
        }
        self.code.newest = None;

        let list = memchr::memchr(b'S', tables).map_or(&[][..], |at| &tables[at..]);
        let addresses = list
            .split(|&byte| byte == b'S')
            .skip(1)
            .map(|address| Fields::new(address).address());
        let inlined: Box<[_]> = addresses
            .map(|address| self.code.function_addresses.get(&address?).copied())
            .collect();
        let texts = &self.code.texts_of_functions;
        let inlines_other_script = inlined
            .iter()
            .flatten()
            .any(|function| texts.get(function).copied() != text);
        if inlines_other_script {
            self.code.inlining_other_scripts.insert(code);
        }
        // Otherwise only ticks need positions, and the profiler starts before any code is logged.
        if inlines_other_script || self.ticks.interval_us.is_some() {
            let tables = self.keep(line, tables, Check::Whole)?;
            self.code.source_infos.insert(
                code,
                SourceInfo {
                    start,
                    end,
                    tables,
                    inlined,
                },
            );
        }
        Some(())
    }
}

impl CodeState {
    /// `start` is the function's offset in the text.
    fn tie_to_script(&mut self, code: CodeId, text: TextId, start: u64) {
        let script = &mut self.scripts.texts[text];
        if start == 0 && script.start.is_none() {
            script.start = text_start_in(&self.functions.values[self.created[code].function].text);
        }
        match script.naming {
            Naming::Sufficient => {}
            Naming::Repeated | Naming::InText => self.move_to_script(code, text),
            Naming::Missing => {
                self.unnamed_texts.insert(code, text);
            }
        }
        self.texts_of_functions
            .insert(self.created[code].function, text);
    }

    /// Gives the newest code a function that is apart from those of the same name and place in other scripts.
    fn move_to_script(&mut self, code: CodeId, text: TextId) {
        let Some(newest) = self.newest.take_if(|newest| newest.code == code) else {
            return;
        };
        let name = UnsplitName {
            script: Some(text),
            ..self.functions.values[self.created[code].function].clone()
        };
        if newest.has_new_function {
            self.functions.forget_newest();
        }
        let function = self.functions.intern(name);
        self.created[code].function = function;
        self.function_addresses
            .insert(newest.function_address, function);
        self.rough_origins[code] = self.scripts.texts[text].rough_origin();
    }
}
