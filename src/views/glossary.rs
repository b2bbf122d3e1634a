//! The words that the help explains.

/// Each word that a screen uses, and what it means.
pub type Glossary = &'static [(&'static str, &'static str)];
