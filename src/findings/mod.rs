//! Findings: one cause each, with the line to edit. The rules are in a folder for each family.

mod finding;
mod gate;
mod ranking;
mod shapes;

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

pub use finding::{Finding, FindingKind, RelatedLine};
pub use gate::Gate;
pub use ranking::RankedFinding;

use crate::load::{File, Loaded};

/// The findings of every loaded file, the baseline's included. Each file's are worked out once, when first asked for.
pub struct Findings {
    loaded: Loaded,
    /// In the order of `Loaded::files`. An error is kept as text, since each caller gets a copy.
    by_file: Vec<OnceLock<Result<Vec<Arc<Finding>>, String>>>,
}

impl Findings {
    pub fn new(loaded: &Loaded) -> Self {
        Self {
            loaded: loaded.clone(),
            by_file: loaded.files().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Worst first, and at most one for each kind and line.
    pub fn in_file(&self, file: &Arc<File>) -> Result<&[Arc<Finding>]> {
        let Some(index) = self
            .loaded
            .files()
            .position(|loaded| Arc::ptr_eq(loaded, file))
        else {
            return Ok(&[]);
        };
        let found = self.by_file[index]
            .get_or_init(|| self.find(file).map_err(|error| format!("{error:#}")));
        found
            .as_deref()
            .map_err(|message| anyhow!("{}: {message}", file.name))
    }

    fn find(&self, file: &Arc<File>) -> Result<Vec<Arc<Finding>>> {
        let Some(log) = &file.log else {
            return Ok(Vec::new());
        };
        let mut findings = shapes::find(log)?;
        findings.sort_by(ranking::worst_first);
        ranking::keep_one_for_each_line(&mut findings, |finding| finding);
        Ok(findings.into_iter().map(Arc::new).collect())
    }
}
