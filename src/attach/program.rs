//! Which program, in which runtime, an inspector belongs to.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::inspector::{Limit, Session};
use crate::base::text::file_name;

const IDENTITY: &str = include_str!("../../assets/attach/identity.js");

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum RuntimeKind {
    Node,
    Deno,
    Page,
}

#[derive(Deserialize)]
pub struct Program {
    pub kind: RuntimeKind,
    /// The runtime's, with its version.
    pub name: String,
    /// 0 for a page.
    pub pid: u32,
    /// The script and its arguments, or the page's URL.
    pub arguments: Vec<String>,
}

impl Program {
    pub fn identify(session: &mut Session) -> Result<Self> {
        session
            .evaluate(IDENTITY, Limit::USUAL)
            .context("cannot tell which program this is")
    }

    pub fn title(&self) -> String {
        let script = self.arguments.first().map_or("node", String::as_str);
        match self.kind {
            RuntimeKind::Page => format!("{script}, {}", self.name),
            _ => format!("{} (pid {}), {}", file_name(script), self.pid, self.name),
        }
    }
}

pub fn exposure_warning(port: u16) -> String {
    format!(
        "warning: its inspector listens on more than loopback, so whoever reaches port {port} can run code in it; have it listen on 127.0.0.1"
    )
}
