//! The line of source that a row leads with.

use std::sync::Arc;

use crate::base::HashMap;
use crate::base::text::{utf16_len, utf16_slice};
use crate::source::{Location, Script, SourceText};

const UNITS_BEFORE_COLUMN: usize = 12;
const UNITS_QUOTED: usize = 100;

/// It reads files, so it belongs to the building of a table and not to its cells.
#[derive(Default)]
pub struct SourceQuotes(HashMap<Script, Option<Arc<SourceText>>>);

impl SourceQuotes {
    /// From the line's start or, in a line as long as a minified one, from shortly before the column.
    pub fn at(&mut self, location: &Location) -> Option<String> {
        let text = self.text_of(location)?;
        let line = text.line(location.line()?)?;
        let indent = utf16_len(&line[..line.len() - line.trim_start().len()]);
        let column = location.column().unwrap_or(1) as usize - 1;
        if column < indent + UNITS_QUOTED {
            return Some(utf16_slice(line, indent, UNITS_QUOTED).replace('\t', " "));
        }
        let near = utf16_slice(line, column - UNITS_BEFORE_COLUMN, UNITS_QUOTED);
        Some(format!("…{}", near.replace('\t', " ")))
    }

    /// From the start of the expression that the column is in, which tells the rows of one line apart.
    /// A store's column is that of its `=`, so it gets the whole line.
    pub fn at_expression(&mut self, location: &Location) -> Option<String> {
        let text = self.text_of(location)?;
        let line = text.line(location.line()?)?;
        let column = location.column()? as usize - 1;
        let reach = column.min(UNITS_BEFORE_COLUMN);
        let before = utf16_slice(line, column - reach, reach);
        let receiver = before.rsplit([' ', '\t', '(', '[', '{', ',', ';']).next()?;
        let rest = utf16_slice(line, column, UNITS_QUOTED).replace('\t', " ");
        if receiver.is_empty() {
            return self.at(location);
        }
        Some(format!("…{receiver}{rest}"))
    }

    fn text_of(&mut self, location: &Location) -> Option<Arc<SourceText>> {
        let script = location.script.as_ref()?;
        let text = self.0.entry(script.clone());
        text.or_insert_with(|| script.text().ok()).clone()
    }
}
