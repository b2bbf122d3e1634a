//! The ticks of each line and script, from the profile that goes with the file.

use std::sync::Arc;

use anyhow::Result;

use crate::base::HashMap;
use crate::load::{Data, File};
use crate::profile::{LineTicks, Profile, Weight};
use crate::source::{Location, Origin, Scope, Script};
use crate::views::Context;

#[derive(Default)]
pub struct Heat {
    profile: Option<Arc<Profile>>,
    by_line: HashMap<Location, Weight>,
    by_script: HashMap<Script, Weight>,
}

impl Heat {
    pub fn of(context: &Context) -> Result<Self> {
        let file = context
            .capture
            .clean_profile_of(&context.file)
            .unwrap_or(&context.file);
        let profile = match &file.profile {
            Some(profile) if file.has(Data::Ticks) => profile,
            _ => return Ok(Self::default()),
        };
        let mut heat = Self {
            profile: Some(profile.clone()),
            ..Self::default()
        };

        let mut lines = context
            .analysis
            .findings
            .hot_lines(file, context.settings.scope.max(Scope::Deps))?;
        if context.settings.counting.charges_libraries {
            lines.retain(|line| !is_own(line));
            lines.extend(own_lines(context, file)?);
        }
        for line in lines {
            if let Some(script) = line.line.script.clone() {
                *heat.by_script.entry(script).or_default() += line.weight;
                *heat.by_line.entry(line.line).or_default() += line.weight;
            }
        }
        Ok(heat)
    }

    pub fn is_known(&self) -> bool {
        self.profile
            .as_ref()
            .is_some_and(|profile| profile.total().ticks > 0)
    }

    /// Whether the script's lines have moved since the profile was taken.
    pub fn is_edited(&self, script: &Script) -> bool {
        self.profile
            .as_ref()
            .is_some_and(|profile| profile.is_edited(script))
    }

    /// Its share of the time. `None` if it has none.
    pub fn of_line(&self, script: &Script, line: u32) -> Option<f64> {
        let weight = self
            .by_line
            .get(&Location::on_line(Some(script.clone()), line.into()))?;
        self.profile.as_ref()?.share_of(*weight)
    }

    pub fn ticks_in(&self, script: &Script) -> u64 {
        self.by_script.get(script).map_or(0, |weight| weight.ticks)
    }
}

fn is_own(line: &LineTicks) -> bool {
    line.line.origin() == Origin::App
}

/// As in the Overview, the user's lines pay for the libraries that they call, with the compiling of those.
fn own_lines(context: &Context, file: &Arc<File>) -> Result<Vec<LineTicks>> {
    let mut lines = context.analysis.findings.hot_lines(file, Scope::App)?;
    if file.has(Data::LoggedTicks) {
        let account = context.analysis.findings.cost_account(file, Scope::App)?;
        lines.extend_from_slice(&account.compiling_for_libraries);
    }
    lines.retain(is_own);
    Ok(lines)
}
