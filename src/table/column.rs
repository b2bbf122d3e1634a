//! What a column holds, who sees it, and how its cells read.

use std::borrow::Cow;

use super::Cell;
use crate::base::{text, units};

/// No screen is wider, and a cell can hold a 10 MB line.
const WIDEST_TEXT: usize = 1000;

/// How a column's cells are written for people.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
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

/// On a narrow screen, the least important column gives way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Minor,
    Ordinary,
    /// It answers the question that its table is for.
    Major,
}

/// What the row of a group shows for its members' cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Total {
    Blank,
    Sum,
    Highest,
    /// What all members have, or nothing if they differ.
    Common,
    /// The sum of one column divided by that of another. Both are given by index.
    Ratio {
        part: usize,
        whole: usize,
    },
}

/// Each has one meaning and one colour.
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
    /// In source.
    Keyword,
    /// A string, number or regular expression in source.
    Literal,
    /// A part of a chart, or a bar.
    Series(Hue),
    /// The frame of the pane that has the keys.
    Focus,
}

/// Tells the parts of a chart apart. Without colour, each has a fill of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hue {
    Blue,
    Magenta,
    Cyan,
    Green,
    Yellow,
    Red,
    /// For all the parts that are too small or too many for a colour.
    Grey,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub key: String,
    pub title: String,
    pub notation: Notation,
    pub audience: Audience,
    pub total: Total,
    pub importance: Importance,
    /// Takes the row's tone.
    pub is_toned: bool,
    /// Takes the room that is left on the screen. Without such a column, the first does.
    pub is_flexible: bool,
    /// Holds lines of source, which `Rows::coloured_code` gives in colours.
    pub is_code: bool,
    /// The rows' order unless another is asked for.
    pub is_default_sort: bool,
    /// Tells which row of a baseline is the same.
    pub is_identity: bool,
    /// Is compared with a baseline.
    pub is_measure: bool,
    pub is_signed: bool,
    /// Holds the total of a tree's row: its own weight and that of all rows below it.
    pub is_weight: bool,
    /// As the default order, it puts the largest changes first, whatever their sign.
    pub sorts_by_magnitude: bool,
    /// Of the rows that match a search equally well, the cursor goes to the one with the most in this column.
    pub ranks_matches: bool,
}

impl Column {
    pub fn new(key: &str, notation: Notation) -> Self {
        Self {
            key: key.to_owned(),
            title: title_of(key),
            notation,
            audience: Audience::Everyone,
            total: Total::Blank,
            importance: Importance::Ordinary,
            is_toned: false,
            is_flexible: false,
            is_code: false,
            is_default_sort: false,
            is_identity: false,
            is_measure: false,
            is_signed: false,
            is_weight: false,
            sorts_by_magnitude: false,
            ranks_matches: false,
        }
    }

    pub fn text(key: &str) -> Self {
        Self::new(key, Notation::Text)
    }

    pub fn path(key: &str) -> Self {
        Self::new(key, Notation::Path)
    }

    pub fn plain(key: &str) -> Self {
        Self::new(key, Notation::Plain)
    }

    pub fn id(key: &str) -> Self {
        Self::new(key, Notation::Id)
    }

    pub fn count(key: &str) -> Self {
        Self::new(key, Notation::Count)
    }

    pub fn bytes(key: &str) -> Self {
        Self::new(key, Notation::Bytes)
    }

    pub fn micros(key: &str) -> Self {
        Self::new(key, Notation::Micros)
    }

    pub fn moment(key: &str) -> Self {
        Self::new(key, Notation::Moment)
    }

    pub fn percent(key: &str) -> Self {
        Self::new(key, Notation::Percent)
    }

    /// An untitled bar, on the screen alone.
    pub fn bar() -> Self {
        Self::new("bar", Notation::Bar)
            .titled("")
            .screen_only()
            .totalled(Total::Sum)
    }

    pub fn code(self) -> Self {
        Self {
            is_code: true,
            ..self
        }
    }

    pub fn titled(self, title: &str) -> Self {
        Self {
            title: title.to_owned(),
            ..self
        }
    }

    pub fn totalled(self, total: Total) -> Self {
        Self { total, ..self }
    }

    /// A quantity that is compared with a baseline, and summed in a group.
    pub fn measure(self) -> Self {
        Self {
            is_measure: true,
            total: Total::Sum,
            ..self
        }
    }

    pub fn sorted(self) -> Self {
        self.sorted_if(true)
    }

    pub fn sorted_if(self, is_default_sort: bool) -> Self {
        Self {
            is_default_sort,
            ..self
        }
    }

    pub fn minor(self) -> Self {
        Self {
            importance: Importance::Minor,
            ..self
        }
    }

    pub fn major(self) -> Self {
        Self {
            importance: Importance::Major,
            ..self
        }
    }

    pub fn toned(self) -> Self {
        Self {
            is_toned: true,
            ..self
        }
    }

    pub fn flexible(self) -> Self {
        Self {
            is_flexible: true,
            ..self
        }
    }

    pub fn identity(self) -> Self {
        Self {
            is_identity: true,
            ..self
        }
    }

    pub fn signed(self) -> Self {
        Self {
            is_signed: true,
            ..self
        }
    }

    /// Gives a tree a flame graph and folded stacks. A table has at most one such column, and it is a quantity.
    pub fn weight(self) -> Self {
        Self {
            is_weight: true,
            ..self
        }
    }

    pub fn ranking_matches(self) -> Self {
        Self {
            ranks_matches: true,
            ..self
        }
    }

    pub fn screen_only(self) -> Self {
        Self {
            audience: Audience::Screen,
            ..self
        }
    }

    pub fn reports_only(self) -> Self {
        Self {
            audience: Audience::Reports,
            ..self
        }
    }

    pub fn data_only(self) -> Self {
        Self {
            audience: Audience::Data,
            ..self
        }
    }

    pub fn hidden(self) -> Self {
        Self {
            audience: Audience::Nobody,
            ..self
        }
    }

    pub fn is_on_screen(&self) -> bool {
        matches!(self.audience, Audience::Everyone | Audience::Screen)
    }

    /// Whether its key is a contract.
    pub fn is_public(&self) -> bool {
        !matches!(self.audience, Audience::Screen | Audience::Nobody)
    }

    pub fn is_text(&self) -> bool {
        matches!(
            self.notation,
            Notation::Text | Notation::Path | Notation::Trail
        )
    }

    pub fn is_picture(&self) -> bool {
        matches!(self.notation, Notation::Drawing | Notation::Bar)
    }

    pub fn is_number(&self) -> bool {
        !self.is_text() && !self.is_picture()
    }

    /// The cell for people, and safe for a terminal.
    pub fn show<'a>(&self, cell: &'a Cell) -> Cow<'a, str> {
        match *cell {
            Cell::Int(value) => {
                format!("{}{}", self.sign(value > 0), self.notation.show(value)).into()
            }
            Cell::Float(value) => format!(
                "{}{}",
                self.sign(value > 0.0),
                self.notation.show_fraction(value)
            )
            .into(),
            Cell::Bool(true) => "yes".into(),
            Cell::Bool(false) => "no".into(),
            _ => match cell.as_text() {
                Some(whole) if whole.len() <= WIDEST_TEXT => text::printable(whole),
                Some(long) => text::printable(&text::clip(long, WIDEST_TEXT))
                    .into_owned()
                    .into(),
                None => cell.raw(),
            },
        }
    }

    fn sign(&self, is_positive: bool) -> &'static str {
        if self.is_signed && is_positive {
            "+"
        } else {
            ""
        }
    }
}

/// `over_allocated_bytes` is "Over allocated".
fn title_of(key: &str) -> String {
    let without_unit = key
        .strip_suffix("_bytes")
        .or(key.strip_suffix("_us"))
        .unwrap_or(key);
    let mut title = without_unit.replace('_', " ");
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    title
}

impl Notation {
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

    fn show_fraction(self, value: f64) -> String {
        match self {
            Self::Percent => units::percent(value),
            Self::Micros => units::micros(value),
            _ => format!("{value:.1}"),
        }
    }

    pub fn is_quantity(self) -> bool {
        matches!(
            self,
            Self::Bar | Self::Count | Self::Bytes | Self::Micros | Self::Percent
        )
    }
}
