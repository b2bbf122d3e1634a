//! The client against a scripted inspector.

mod faults;
mod samples;
mod scripted;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use tempfile::TempDir;

use self::scripted::{Script, ScriptedInspector};
use super::{AttachOptions, Attachment, News};
use crate::base::Cancellation;
use crate::input::Source;
use crate::load::{Loaded, Plan};
use crate::testing::columns_of;

const AS_NODE: Script = |_, _| false;

fn open(
    address: SocketAddr,
    folder: &TempDir,
    flags: &str,
    leaving: &Cancellation,
) -> Result<Attachment> {
    let options = AttachOptions {
        profile: flags.contains("profile"),
        allocations: flags.contains("allocations"),
        gc_stats: flags.contains("gc-stats"),
        heap: flags.contains("heap"),
        force: flags.contains("force"),
        output: Some(folder.path().to_owned()),
        ..AttachOptions::default()
    };
    Attachment::open(&address.to_string().parse()?, options, leaving, &|_| {})
}

/// What `attach --for` has left.
struct Visit {
    inspector: ScriptedInspector,
    folder: TempDir,
    /// The remarks, and then the error if there was one.
    said: String,
}

impl Visit {
    fn new(flags: &str, script: Script) -> Self {
        Self::lasting(Duration::from_millis(10), flags, script)
    }

    fn lasting(duration: Duration, flags: &str, script: Script) -> Self {
        let inspector = ScriptedInspector::start(script);
        let folder = tempfile::tempdir().unwrap();
        let mut attachment =
            open(inspector.address, &folder, flags, &Cancellation::default()).unwrap();
        let (sender, news) = channel();
        let outcome = attachment.record_for(duration, move |item| sender.send(item).unwrap());
        attachment.detach();
        let mut said = String::new();
        for item in news {
            if let News::Cost(text) | News::Remark(text) | News::Ended(text) = item {
                said += &format!("{text}\n");
            }
        }
        if let Err(error) = outcome {
            said += &format!("error: {error:#}");
        }
        Self {
            inspector,
            folder,
            said,
        }
    }

    fn files(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .folder
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().display().to_string())
            .collect();
        names.retain(|name| name != ".gitignore");
        names.sort();
        names
    }

    fn load(&self) -> Loaded {
        let plan = Plan {
            sources: vec![Source::Path(self.folder.path().to_owned())],
            ..Plan::default()
        };
        plan.read(&Arc::default()).unwrap()
    }

    fn table(&self, name: &str, keys: &[&str]) -> Value {
        columns_of(name, self.load(), keys)
    }

    #[track_caller]
    fn assert_said(&self, part: &str) {
        assert!(self.said.contains(part), "no `{part}` in:\n{}", self.said);
    }
}
