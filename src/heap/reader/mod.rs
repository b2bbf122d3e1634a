//! Reading a snapshot as its own `meta` describes it. Anything inconsistent is refused: its sizes would be wrong.

mod builder;
mod checks;
mod header;

use std::io::BufRead;

use anyhow::{Context, Result, bail};

use self::builder::GraphBuilder;
use super::Graph;
use crate::base::text::clip;
use crate::base::units::count;
use crate::input::Progress;
use crate::input::json::Scanner;

/// A damaged file can have a member name of any length, and error messages quote it.
const MEMBER_NAME_CELLS: usize = 40;

pub fn read(reader: &mut impl BufRead, progress: &Progress) -> Result<Graph> {
    let mut scanner = Scanner::new(reader);
    let mut member = String::from("snapshot");
    let builder = read_members(&mut scanner, &mut member, progress)
        .with_context(|| format!("in `{member}`, near byte {}", count(scanner.offset)))?;
    builder.finish()
}

/// Reads the file's one object. `member` is kept at the name of the member being read, for an error's message.
fn read_members<R: BufRead>(
    scanner: &mut Scanner<R>,
    member: &mut String,
    progress: &Progress,
) -> Result<GraphBuilder> {
    scanner.expect(b'{')?;
    let mut builder: Option<GraphBuilder> = None;
    loop {
        *member = scanner.string(|name| clip(name, MEMBER_NAME_CELLS).into_owned())?;
        scanner.expect(b':')?;
        match (member.as_str(), &mut builder) {
            (name, Some(builder)) => builder.read_member(name, scanner, progress)?,
            ("snapshot", None) => {
                let header = serde_json::from_slice(scanner.value_text()?)?;
                builder = Some(GraphBuilder::new(header)?);
            }
            ("nodes" | "edges", None) => {
                bail!(
                    "it comes before `snapshot`, which describes it; has a tool reordered the file?"
                )
            }
            (_, None) => scanner.skip_value()?,
        }
        if !scanner.has_more(b'}')? {
            return builder.context("the file has no `snapshot` member");
        }
    }
}
