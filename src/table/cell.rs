//! One value of a table.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::base::highs;

/// JSON and CSV round a float to six decimals.
const FLOAT_ROUNDING: f64 = 1e6;

/// Raw: text is not yet safe for a terminal, and numbers have no unit.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    #[default]
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Address(u64),
    Text(Cow<'a, str>),
    /// A word that sorts by its rank, such as the state of an inline cache.
    Ranked(u8, &'static str),
}

impl Cell<'_> {
    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(*value),
            _ => None,
        }
    }

    /// A number without its sign. Any other cell stays as it is.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Int(value) => Self::Int(value.abs()),
            Self::Float(value) => Self::Float(value.abs()),
            other => other,
        }
    }

    /// How a number compares with zero.
    pub fn sign(&self) -> Option<Ordering> {
        match self {
            Self::Int(value) => Some(value.cmp(&0)),
            Self::Float(value) => value.partial_cmp(&0.0),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Ranked(_, word) => Some(word),
            _ => None,
        }
    }

    /// As JSON and CSV spell it, without quoting. Null is empty.
    pub fn raw(&self) -> Cow<'_, str> {
        match self {
            Self::Bool(value) => value.to_string().into(),
            Self::Int(value) => value.to_string().into(),
            Self::Float(value) => {
                let rounded = (value * FLOAT_ROUNDING).round() / FLOAT_ROUNDING;
                rounded.to_string().into()
            }
            Self::Address(address) => format!("{address:#x}").into(),
            _ => self.as_text().unwrap_or_default().into(),
        }
    }

    pub fn borrowed(&self) -> Cell<'_> {
        match self {
            Self::Text(text) => Cell::Text(Cow::Borrowed(text)),
            _ => self.clone(),
        }
    }

    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Bool(value) => Cell::Bool(value),
            Self::Int(value) => Cell::Int(value),
            Self::Float(value) => Cell::Float(value),
            Self::Address(address) => Cell::Address(address),
            Self::Text(text) => Cell::Text(Cow::Owned(text.into_owned())),
            Self::Ranked(rank, word) => Cell::Ranked(rank, word),
        }
    }

    /// A total order. `a.js:9` comes before `a.js:10`.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => split_line_number(a).cmp(&split_line_number(b)),
            (Self::Address(a), Self::Address(b)) => a.cmp(b),
            _ => self.magnitude().total_cmp(&other.magnitude()),
        }
    }

    /// Orders cells of different kinds: null is the least, and text the greatest.
    fn magnitude(&self) -> f64 {
        match *self {
            Self::Null => f64::NEG_INFINITY,
            Self::Bool(value) => value.into(),
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
            Self::Address(address) => address as f64,
            Self::Ranked(rank, _) => rank.into(),
            Self::Text(_) => f64::INFINITY,
        }
    }
}

/// `a.js:9` gives `a.js:` and 9.
fn split_line_number(text: &str) -> (&str, Option<u32>) {
    let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
    if name.ends_with(':') {
        (name, text[name.len()..].parse().ok())
    } else {
        (text, None)
    }
}

/// Cuts the values into at most `width` stretches, and draws the highest value of each as one character.
///
/// The scale starts at zero, so a small change draws flat. A stretch without values is a space.
pub fn sparkline(values: &[Option<u64>], width: usize) -> String {
    // No full block, so that the lines of neighbouring rows do not touch.
    const LEVELS: [char; 7] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇'];
    const TOP_LEVEL: u128 = LEVELS.len() as u128 - 1;

    let heights = highs(values, width);
    let highest = u128::from(heights.iter().flatten().copied().max().unwrap_or(0)).max(1);
    let level = |height: u64| (u128::from(height) * TOP_LEVEL + highest / 2) / highest;
    let glyph = |height: u64| LEVELS[level(height) as usize];
    heights
        .iter()
        .map(|height| height.map_or(' ', glyph))
        .collect()
}

macro_rules! cell_from_integer {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Cell<'_> {
            fn from(value: $integer) -> Self {
                Self::Int(value as i128)
            }
        }
    )*};
}
cell_from_integer!(u32, u64, usize, i64, i128);

impl From<bool> for Cell<'_> {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Cell<'_> {
    fn from(value: f64) -> Self {
        if value.is_finite() {
            Self::Float(value)
        } else {
            Self::Null
        }
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<Cow<'a, str>> for Cell<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
