//! Source code, as every kind of file refers to it: scripts, locations in them, their text and their source maps.

mod basis;
mod comparison;
mod compiled;
mod directives;
mod discovery;
pub mod js;
mod location;
mod origin;
mod package;
mod paths;
mod script;
mod scripts;
mod source_map;
mod text;
mod tokens;

pub use basis::{Basis, Choice, Clue, Obstacle, Placement, choose};
pub use comparison::is_part_of;
pub use compiled::{CompiledText, TextStart};
pub use directives::{SOURCE_MAPPING_URL, SOURCE_URL, source_url, start_of_tail};
pub use location::Location;
pub use origin::{Origin, Scope};
pub use package::{imported_package, installed_package};
pub use paths::{local_path, resolve, without_file_scheme};
pub use script::{RecordedText, Script, ScriptParts};
pub use scripts::Scripts;
pub use source_map::{SourceMap, is_source_map};
pub use text::{Piece, SourceText};
pub use tokens::{TokenKind, Tokens};
