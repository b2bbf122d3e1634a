//! Source code, as every kind of file refers to it: scripts, locations in them, their text and their source maps.

mod compiled;
mod declarations;
mod disk;
mod location;
mod origin;
mod script;
mod scripts;
mod source_map;
mod syntax;
mod text;
mod tokens;

pub use compiled::CompiledText;
pub use declarations::Declaration;
pub use location::Location;
pub use origin::{Origin, Scope};
pub use script::{RecordedText, Script};
pub use scripts::Scripts;
pub use source_map::SourceMap;
pub use syntax::{Syntax, TokenIndex};
pub use text::{Piece, SourceText};
