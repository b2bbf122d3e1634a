//! What a column holds, who sees it, and how its cells read.

use std::borrow::Cow;

use super::Cell;
use crate::base::{text, units};

/// No screen is wider, and a cell can hold a 10 MB line.
const WIDEST_TEXT: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Text,
    /// Text whose end matters most.
    Path,
    /// Text whose two ends matter most.
    Trail,
    /// A picture made of characters, which is neither searched nor sorted.
    Drawing,
    /// A share from 0 to 1, drawn as a bar.
    Bar,
    /// A number that is no quantity, such as a line.
    Plain,
    /// An object's id, which `@123` searches for.
    Id,
    Count,
    Bytes,
    Micros,
    /// A time on an isolate's clock, in microseconds.
    Moment,
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    Everyone,
    /// The explorer alone. Its key is no contract.
    Screen,
    Reports,
    /// JSON and CSV alone.
    Data,
    /// It only serves to group or match rows.
    Nobody,
}

/// One meaning a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Dim,
    Strong,
    /// A place in source.
    Link,
    Bad,
    Warning,
    Good,
    /// The nth part of a stacked chart.
    Series(usize),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub key: String,
    pub title: String,
    pub format: Format,
    pub audience: Audience,
    /// Gives way first on a narrow screen.
    pub is_minor: bool,
    /// Takes the row's tone.
    pub is_toned: bool,
    /// Takes the room that is left on the screen. Without such a column, the first does.
    pub is_flexible: bool,
    /// The rows' order unless another is asked for.
    pub is_default_sort: bool,
    /// Tells which row of a baseline is the same.
    pub is_identity: bool,
    /// Is summed in a group, and compared with a baseline.
    pub is_measure: bool,
    pub is_signed: bool,
}

macro_rules! constructors {
    ($($name:ident => $format:ident),*) => {$(
        pub fn $name(key: &str) -> Self {
            Self::new(key, Format::$format)
        }
    )*};
}

macro_rules! options {
    ($($name:ident => $field:ident: $value:expr),*) => {$(
        pub fn $name(self) -> Self {
            Self { $field: $value, ..self }
        }
    )*};
}

impl Column {
    /// The title follows from the key: `over_allocated_bytes` is "Over allocated".
    pub fn new(key: &str, format: Format) -> Self {
        let mut title = key
            .strip_suffix("_bytes")
            .or(key.strip_suffix("_us"))
            .unwrap_or(key)
            .replace('_', " ");
        title
            .get_mut(..1)
            .into_iter()
            .for_each(str::make_ascii_uppercase);
        let (is_minor, is_toned, is_flexible, is_default_sort, is_identity, is_measure, is_signed) =
            Default::default();
        let (key, audience) = (key.to_owned(), Audience::Everyone);
        Self {
            key,
            title,
            format,
            audience,
            is_minor,
            is_toned,
            is_flexible,
            is_default_sort,
            is_identity,
            is_measure,
            is_signed,
        }
    }

    constructors!(text => Text, path => Path, plain => Plain, id => Id, count => Count, bytes => Bytes);
    constructors!(micros => Micros, moment => Moment, percent => Percent);
    options!(minor => is_minor: true, toned => is_toned: true, flexible => is_flexible: true);
    options!(sorted => is_default_sort: true, identity => is_identity: true, measure => is_measure: true);
    options!(signed => is_signed: true, screen_only => audience: Audience::Screen);
    options!(reports_only => audience: Audience::Reports, data_only => audience: Audience::Data);
    options!(hidden => audience: Audience::Nobody);

    pub fn titled(self, title: &str) -> Self {
        Self {
            title: title.to_owned(),
            ..self
        }
    }

    pub fn is_on_screen(&self) -> bool {
        matches!(self.audience, Audience::Everyone | Audience::Screen)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.format, Format::Text | Format::Path | Format::Trail)
    }

    pub fn is_picture(&self) -> bool {
        matches!(self.format, Format::Drawing | Format::Bar)
    }

    pub fn is_number(&self) -> bool {
        !self.is_text() && !self.is_picture()
    }

    /// The cell for people, and safe for a terminal.
    pub fn show<'a>(&self, cell: &'a Cell) -> Cow<'a, str> {
        match *cell {
            Cell::Int(value) => {
                let sign = if self.is_signed && value > 0 { "+" } else { "" };
                format!("{sign}{}", self.format.show(value)).into()
            }
            Cell::Float(value) => match self.format {
                Format::Percent => units::percent(value),
                Format::Micros => units::micros(value),
                _ => format!("{value:.1}"),
            }
            .into(),
            Cell::Bool(value) => if value { "yes" } else { "no" }.into(),
            _ => match cell.as_text() {
                Some(whole) if whole.len() <= WIDEST_TEXT => text::printable(whole),
                Some(long) => text::printable(&text::clip(long, WIDEST_TEXT))
                    .into_owned()
                    .into(),
                None => cell.raw(),
            },
        }
    }
}

impl Format {
    pub fn show(self, value: i128) -> String {
        match self {
            Self::Count => units::count(value),
            Self::Bytes => units::bytes(value),
            Self::Micros => units::micros(value as f64),
            Self::Moment => units::moment(value as u64),
            Self::Id => format!("@{value}"),
            _ => value.to_string(),
        }
    }
}
