//! Findings: one cause each, with the line to edit. The rules are in a folder for each family.

#[cfg(test)]
mod answers;
mod blame;
mod finding;
mod gate;
mod memory;
mod ranking;
mod shapes;
mod time;
mod wording;

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

pub use blame::{Blame, LineRole};
pub use finding::{Cause, Finding, FindingKind};
pub use gate::Gate;
pub use memory::{
    FEWEST_COLLECTIONS, GrowthAccount, GrowthTotals, HeldObjects, Leak, LeakKind, Retention,
    Unexamined, Verdict,
};
pub use ranking::{LEAST_NOTABLE_SHARE, RankedFinding};
pub use time::{
    Cost, CostAccount, CostKind, LEAST_CAUSE_SHARE, Occupation, Prices, RatioInterval,
    StallFigures, TimeAccount, TimeChange, TimeRow, WaitAccount, mean, time_changes,
};

use self::memory::MemoryReport;
use self::time::{ModuleLoading, ParsedScripts, Shapes, StallReader};
use crate::base::TimeRange;
use crate::load::{Capture, File, Loaded};
use crate::source::Scope;

/// The findings of every loaded file, the baseline's included. Each file's are worked out once, when first asked for.
pub struct Findings {
    loaded: Loaded,
    /// In the order of `Loaded::files`.
    by_file: Vec<OfFile>,
    memory: OnceLock<MemoryReport>,
}

#[derive(Default)]
struct OfFile {
    /// An error is kept as text, since each caller gets a copy.
    findings: OnceLock<Result<Vec<Arc<Finding>>, String>>,
    /// One for each scope.
    accounts: [OnceLock<Arc<CostAccount>>; 3],
    prices: OnceLock<Option<Prices>>,
    scripts: ParsedScripts,
    loading: OnceLock<ModuleLoading>,
}

impl Findings {
    pub fn new(loaded: &Loaded) -> Self {
        Self {
            loaded: loaded.clone(),
            by_file: loaded.files().map(|_| OfFile::default()).collect(),
            memory: OnceLock::new(),
        }
    }

    /// Worst first, and at most one for each kind, line and function.
    pub fn in_file(&self, file: &Arc<File>) -> Result<&[Arc<Finding>]> {
        let Some(own) = self.of_file(file) else {
            return Ok(&[]);
        };
        let found = own
            .findings
            .get_or_init(|| self.find(file).map_err(|error| format!("{error:#}")));
        found
            .as_deref()
            .map_err(|message| anyhow!("{}: {message}", file.name))
    }

    /// What the lines of this scope cost. A profile that is no log gives only its calls into libraries.
    pub fn cost_account(&self, file: &Arc<File>, scope: Scope) -> Result<Arc<CostAccount>> {
        let (Some(own), Some(profile)) = (self.of_file(file), &file.profile) else {
            return Ok(Arc::default());
        };
        let account = &own.accounts[scope as usize];
        let Some(log) = &file.log else {
            return Ok(account
                .get_or_init(|| Arc::new(CostAccount::of_stacks(profile, &own.scripts)))
                .clone());
        };
        let with_maps = self.capture_of(file).log_of(file).unwrap_or(file);
        let shapes = Shapes {
            log: with_maps.log.as_ref().unwrap_or(log),
            findings: self.in_file(with_maps)?,
        };
        Ok(account
            .get_or_init(|| Arc::new(CostAccount::new(log, profile, &shapes, &own.scripts, scope)))
            .clone())
    }

    /// One for each line, most time first.
    pub fn stalls(&self, file: &Arc<File>, range: Option<TimeRange>) -> Result<Vec<RankedFinding>> {
        let (Some(own), Some(profile)) = (self.of_file(file), &file.profile) else {
            return Ok(Vec::new());
        };
        let reader = StallReader {
            profile,
            account: &*self.cost_account(file, Scope::Deps)?,
            scripts: &own.scripts,
        };
        let found = reader.findings(file, range).into_iter();
        Ok(found
            .map(|finding| RankedFinding::unpriced(file, finding))
            .collect())
    }

    /// What this log's sites and findings cost. `None` with no ticks for its thread.
    pub fn prices(&self, file: &Arc<File>) -> Option<&Prices> {
        let prices = self.of_file(file)?.prices.get_or_init(|| {
            let ticks = self.capture_of(file).logged_ticks_of(file)?;
            Some(Prices::new(
                ticks.log.as_ref()?,
                ticks.profile.as_ref()?,
                file.log.as_ref()?,
            ))
        });
        prices.as_ref()
    }

    /// Of the whole capture, in the order of their table.
    pub fn leaks(&self) -> &[RankedFinding] {
        &self.memory().leaks
    }

    pub fn growth_account(&self, scope: Scope) -> GrowthAccount<'_> {
        GrowthAccount::new(self.memory(), scope)
    }

    fn memory(&self) -> &MemoryReport {
        self.memory.get_or_init(|| MemoryReport::of(&self.loaded))
    }

    fn of_file(&self, file: &Arc<File>) -> Option<&OfFile> {
        Some(&self.by_file[self.loaded.files().position(|loaded| loaded == file)?])
    }

    fn capture_of(&self, file: &File) -> &Capture {
        match &self.loaded.baseline {
            Some(baseline) if self.loaded.is_of_baseline(file) => baseline,
            _ => &self.loaded.capture,
        }
    }

    fn find(&self, file: &Arc<File>) -> Result<Vec<Arc<Finding>>> {
        let Some(log) = &file.log else {
            return Ok(Vec::new());
        };
        let mut findings = shapes::find(log)?;
        findings.sort_by(ranking::worst_first);
        ranking::keep_one_for_each_cause(&mut findings, |finding| finding);
        Ok(findings.into_iter().map(Arc::new).collect())
    }
}
