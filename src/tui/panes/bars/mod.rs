//! The single rows that frame the panes.

pub mod footer;
pub mod header;
pub mod prompt;
pub mod title;
