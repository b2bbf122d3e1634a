//! What was skipped or is in doubt, counted by cause.

use std::borrow::Cow;

use crate::base::units::count;

/// Enough examples to find the cause in the file, and few enough for one line of output.
const LINES_KEPT: usize = 5;

#[derive(Clone, Debug)]
pub struct Warning {
    pub cause: Cow<'static, str>,
    pub count: u64,
    pub first_lines: Vec<u64>,
}

impl Warning {
    pub fn lines(&self) -> String {
        self.first_lines
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// `v8.log: 2 × malformed record, skipped (lines 7, 90)`
    pub fn describe(&self, file: &str) -> String {
        let times = if self.count > 1 {
            format!("{} × ", count(self.count))
        } else {
            String::new()
        };
        let lines = match self.first_lines.len() as u64 {
            0 => String::new(),
            1 => format!(" (line {})", self.lines()),
            kept if kept < self.count => format!(" (lines {}, …)", self.lines()),
            _ => format!(" (lines {})", self.lines()),
        };
        format!("{file}: {times}{}{lines}", self.cause)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Warnings(Vec<Warning>);

impl Warnings {
    pub fn at_line(&mut self, cause: &'static str, line: u64) {
        let warning = self.entry(cause.into());
        warning.count += 1;
        if warning.first_lines.len() < LINES_KEPT {
            warning.first_lines.push(line);
        }
    }

    /// Counts a cause that has no line number.
    pub fn add(&mut self, cause: impl Into<Cow<'static, str>>, count: u64) {
        if count > 0 {
            self.entry(cause.into()).count += count;
        }
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Warning> {
        self.0.iter()
    }

    fn entry(&mut self, cause: Cow<'static, str>) -> &mut Warning {
        let known = self.0.iter().position(|warning| warning.cause == cause);
        if let Some(index) = known {
            return &mut self.0[index];
        }
        let index = self.0.len();
        self.0.push(Warning {
            cause,
            count: 0,
            first_lines: Vec::new(),
        });
        &mut self.0[index]
    }
}
