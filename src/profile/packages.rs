//! Whose package a stack's time is.

use std::sync::Arc;

use super::{Activity, Function, FunctionId, FunctionWeight, Profile, Sample, StackId, Weight};
use crate::base::text::file_name;
use crate::base::{HashSet, IdVec, group_in_order, sum_in_order};
use crate::source::{Origin, Script};

pub const OWN_CODE: &str = "(app)";
pub const RUNTIME_CODE: &str = "(runtime)";

/// The innermost run of frames that are in one package. The runtime's frames belong to their caller's.
#[derive(Clone)]
pub struct PackageOnStack {
    pub name: Arc<str>,
    /// The frame at which the package is entered.
    pub entry: StackId,
}

impl Function {
    /// The one that ran or, for a bundle, that its source map names. `None` for the runtime's code.
    pub fn package(&self) -> Option<String> {
        let unnamed = match self.owner() {
            Origin::App => OWN_CODE,
            // A script from the web is in no package.
            Origin::Dependency => file_name(self.start.script_name().unwrap_or_default()),
            Origin::Runtime => return None,
        };
        let original = self.location();
        let mut scripts = self.start.script.iter().chain(&original.script);
        Some(
            scripts
                .find_map(Script::package)
                .unwrap_or(unnamed)
                .to_owned(),
        )
    }
}

/// The samples in which a package was running, and those in which it was on the stack.
#[derive(Default)]
pub struct PackageWeight {
    pub name: Arc<str>,
    pub own: Weight,
    pub total: Weight,
    /// The functions by which it is entered. Their `own` is the package's, below them.
    pub entries: Vec<FunctionWeight>,
}

impl Profile {
    /// Of the selected samples. A package counts once in a stack, at the entry that is nearest to the running code.
    pub fn weigh_packages(
        &self,
        is_selected: impl Fn(&Sample, Activity) -> bool,
    ) -> Vec<PackageWeight> {
        let packages = self.packages();
        let samples = self
            .samples
            .iter()
            .zip(self.activities())
            .filter(|&(sample, activity)| is_selected(sample, activity));
        let mut shares = Vec::new();
        for (stack, weight) in
            sum_in_order(samples.map(|(sample, _)| (sample.stack, sample.weight)))
        {
            let outward =
                |inner: &&PackageOnStack| packages[self.stacks.caller(inner.entry)?].as_ref();
            let mut seen = HashSet::new();
            for package in std::iter::successors(packages[stack].as_ref(), outward) {
                let own = if seen.is_empty() {
                    weight
                } else {
                    Weight::default()
                };
                if seen.insert(&package.name) {
                    shares.push((
                        package.name.clone(),
                        (Some(self.stacks.function(package.entry)), own, weight),
                    ));
                }
            }
            if seen.is_empty() {
                shares.push((RUNTIME_CODE.into(), (None, weight, weight)));
            }
        }
        let sum = |(name, shares): (_, Vec<(Option<FunctionId>, Weight, Weight)>)| {
            let by_entry =
                group_in_order(shares.iter().filter_map(|share| Some((share.0?, share))));
            let entries = by_entry
                .into_iter()
                .map(|(function, shares)| FunctionWeight {
                    function,
                    own: shares.iter().map(|&&(_, own, _)| own).sum(),
                    total: shares.iter().map(|&&(_, _, total)| total).sum(),
                });
            PackageWeight {
                name,
                own: shares.iter().map(|&(_, own, _)| own).sum(),
                total: shares.iter().map(|&(_, _, total)| total).sum(),
                entries: entries.collect(),
            }
        };
        group_in_order(shares).into_iter().map(sum).collect()
    }

    /// `None` for a stack that has only the runtime's frames.
    pub fn packages(&self) -> IdVec<StackId, Option<PackageOnStack>> {
        let mut known = HashSet::<Arc<str>>::new();
        let mut names =
            IdVec::<FunctionId, Option<Option<Arc<str>>>>::filled(None, self.functions.len());
        let mut packages = IdVec::filled(None::<PackageOnStack>, self.stacks.len());
        for stack in self.stacks.ids() {
            let function = self.stacks.function(stack);
            let name = names[function].get_or_insert_with(|| {
                Some(
                    known
                        .get_or_insert(self.functions[function].package()?.into())
                        .clone(),
                )
            });
            let outer = self
                .stacks
                .caller(stack)
                .and_then(|caller| packages[caller].clone());
            packages[stack] = match name {
                Some(name) if outer.as_ref().is_none_or(|outer| outer.name != *name) => {
                    Some(PackageOnStack {
                        name: name.clone(),
                        entry: stack,
                    })
                }
                _ => outer,
            };
        }
        packages
    }
}
