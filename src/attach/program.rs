//! Which program, in which runtime, an inspector belongs to.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::inspector::{Limit, Session};
use super::{Target, process};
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
    /// V8 drops the counters of coverage when a session switches its debugger or its CPU profiler off.
    #[serde(default)]
    pub takes_coverage: bool,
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

/// With the command that started the process, as far as that can be told.
pub fn advice_on_maps(target: &Target, program: Option<&Program>) -> String {
    const CAUSE: &str = "maps and inline caches cannot be switched on in a running process";
    let runtime = match program.map(|program| program.kind) {
        Some(RuntimeKind::Page) => {
            return format!("{CAUSE}; start the browser with --js-flags=\"--log-maps --log-ic\"");
        }
        Some(RuntimeKind::Deno) => "deno run",
        Some(RuntimeKind::Node) | None => "node",
    };
    let quoted = |words: &[String]| shlex::try_join(words.iter().map(String::as_str)).ok();
    let as_started = match target {
        Target::Pid(pid) => process::command_of(*pid).and_then(|words| quoted(&words)),
        Target::Address(_) => None,
    };
    let command = as_started.unwrap_or_else(|| {
        let arguments = program.and_then(|program| quoted(&program.arguments));
        format!("{runtime} {}", arguments.as_deref().unwrap_or("app.js"))
    });
    format!("{CAUSE}; restart it with: v8scope record -- {command}")
}
