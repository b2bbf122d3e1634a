//! The table that the explorer opens on.

use super::{OVERVIEW, SCREENS, Screen, View, catalogue};
use crate::load::Loaded;

/// The name of a table or of a screen. Some, such as `maps`, are both.
#[derive(Clone, Copy, Default)]
pub struct StartingPoint {
    table: Option<&'static View>,
    screen: Option<&'static Screen>,
}

impl StartingPoint {
    pub fn named(name: &str) -> Self {
        Self {
            table: catalogue::table_named(name),
            screen: SCREENS
                .iter()
                .copied()
                .find(|screen| screen.name.eq_ignore_ascii_case(name)),
        }
    }

    /// The named table or, if the files lack its data, the named screen's first that they have.
    pub fn table(self, loaded: Option<&Loaded>) -> &'static View {
        let with_data = loaded.and_then(|loaded| {
            let named = self.table.filter(|table| table.has_data(loaded));
            named.or_else(|| self.screen?.first_table(loaded))
        });
        with_data
            .or(self.table)
            .or(self.screen.map(Screen::usual_table))
            .unwrap_or(&OVERVIEW)
    }
}
