//! What the user asks of a table: a search and an order.

use anyhow::{Result, bail};

use super::Rows;

/// Keys and flags build the same query.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub filter: String,
    pub sort: Option<Sort>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sort {
    pub key: String,
    /// Against the column's natural order, in which text rises and quantities fall.
    pub is_reversed: bool,
}

impl std::str::FromStr for Sort {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self {
            key: text.trim_start_matches('-').to_owned(),
            is_reversed: text.starts_with('-'),
        })
    }
}

impl Query {
    /// Fails if the rows have no such column to sort by.
    pub fn check(&self, rows: &dyn Rows) -> Result<()> {
        if let Some(Sort { key, .. }) = &self.sort
            && rows.column_named(key).is_none()
        {
            let public = rows.columns().iter().filter(|column| column.is_public());
            let keys: Vec<_> = public.map(|column| column.key.as_str()).collect();
            bail!(
                "no column `{key}` to sort by; there are: {}",
                keys.join(", ")
            );
        }
        Ok(())
    }
}
