//! From the charges of one line to its cost: which kind it is, and the evidence.

use super::CostKind;
use crate::base::{HashMap, sum_in_order};
use crate::profile::{Function, FunctionId, FunctionKind, Functions};
use crate::source::js::Operation;
use crate::v8log::{Charge, TickSum, Work};

pub const HELPER_PREFIX: &str = "v8::internal::";
pub const NAMES_SHOWN: usize = 3;
/// A kind with less of a line's ticks does not explain it.
const LEAST_TELLING_SHARE: f64 = 0.3;
/// Hashing is a small part of what a built key costs, but nothing else tells it from a plain keyed access.
const LEAST_HASHING_SHARE: f64 = 0.1;
/// Code that V8 has cached costs little but joining and hashing its text, and `Function` often goes by another name.
const LEAST_EVAL_SHARE: f64 = 0.01;

/// Waking or awaiting another thread says nothing about the line's own work.
const SYNCHRONIZES: [&str; 4] = ["pthread_", "lll_", "futex", "syscall"];

/// Remembers the kind that each function's name suggests.
pub struct CostClassifier<'a> {
    functions: &'a Functions,
    kinds: HashMap<FunctionId, Option<CostKind>>,
}

/// Most ticks first.
pub fn heaviest_first<Key: Clone + Eq + std::hash::Hash>(
    ticks: impl Iterator<Item = (Key, f64)>,
) -> Vec<(Key, f64)> {
    let mut sums = sum_in_order(ticks);
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    sums
}

pub fn sum_of(charges: &[&(Charge, TickSum)]) -> f64 {
    charges.iter().map(|(_, sum)| sum.ticks).sum()
}

impl<'a> CostClassifier<'a> {
    pub fn new(functions: &'a Functions) -> Self {
        Self {
            functions,
            kinds: HashMap::new(),
        }
    }

    /// `operations` are those at the line's position, as far as the parser tells.
    pub fn kind(&mut self, charges: &[&(Charge, TickSum)], operations: &[Operation]) -> CostKind {
        let hinted = self.hint(charges, operations);
        let mut kinds: Vec<_> = charges
            .iter()
            .map(|(charge, sum)| (self.kind_of(charge.work, hinted), sum.ticks))
            .collect();
        let all = sum_of(charges);

        let hashing: f64 = kinds
            .iter()
            .filter(|(kind, _)| *kind == Some(CostKind::ComputedKey))
            .map(|(_, ticks)| ticks)
            .sum();
        if hashing >= LEAST_HASHING_SHARE * all {
            for (kind, _) in &mut kinds {
                if matches!(
                    kind,
                    Some(CostKind::Megamorphic | CostKind::StringBuilding | CostKind::Collection)
                ) {
                    *kind = Some(CostKind::ComputedKey);
                }
            }
        }
        // V8's C++ helpers serve every kind, so they count neither for nor against one.
        let helpers = charges
            .iter()
            .zip(&kinds)
            .filter(|((charge, _), (kind, _))| kind.is_none() && self.is_helper(charge.work));
        let neutral: f64 = helpers.map(|(_, (_, ticks))| ticks).sum();
        let telling = LEAST_TELLING_SHARE * (all - neutral.min(all / 2.0));
        let known = kinds
            .into_iter()
            .filter_map(|(kind, ticks)| Some((kind?, ticks)));
        match heaviest_first(known).first() {
            Some(&(kind, ticks)) if ticks >= telling => kind,
            _ => CostKind::Other,
        }
    }

    /// The kind of the ticks whose names cannot tell.
    fn hint(
        &mut self,
        charges: &[&(Charge, TickSum)],
        operations: &[Operation],
    ) -> Option<CostKind> {
        let named = charges
            .iter()
            .filter_map(|(charge, sum)| Some((self.kind_of(charge.work, None)?, sum.ticks)));
        let by_name: HashMap<_, _> = sum_in_order(named).into_iter().collect();
        let least_eval_ticks = LEAST_EVAL_SHARE * sum_of(charges);
        if by_name.get(&CostKind::Eval) > Some(&least_eval_ticks) {
            return Some(CostKind::Eval);
        }
        operations.iter().find_map(CostKind::of_operation)
    }

    /// What was asked for says more than the helper that happened to run, unless that is a look-up with a new key.
    fn kind_of(&mut self, work: Work, hinted: Option<CostKind>) -> Option<CostKind> {
        let Work::Engine {
            leaf,
            entry,
            hidden_caller: None,
        } = work
        else {
            // No fix at this line changes how the code that it calls works.
            return None;
        };
        if SYNCHRONIZES.iter().any(|start| {
            self.functions[leaf]
                .name
                .trim_start_matches('_')
                .starts_with(start)
        }) {
            return None;
        }
        let of_leaf = self.kind_of_function(leaf);
        let of_entry = entry.and_then(|entry| self.kind_of_function(entry));
        let is_native = matches!(
            self.functions[leaf].kind,
            FunctionKind::Native | FunctionKind::Library
        );
        match of_entry {
            None | Some(CostKind::Megamorphic | CostKind::Collection) if is_native => {
                hinted.or(of_leaf).or(of_entry)
            }
            _ => of_entry.or(of_leaf).or(hinted),
        }
    }

    fn is_helper(&self, work: Work) -> bool {
        matches!(work, Work::Engine { leaf, hidden_caller: None, .. } if self.functions[leaf].name.starts_with(HELPER_PREFIX))
    }

    fn kind_of_function(&mut self, id: FunctionId) -> Option<CostKind> {
        let function = &self.functions[id];
        *self.kinds.entry(id).or_insert_with(|| match function.kind {
            FunctionKind::RegExp => Some(CostKind::RegExp),
            _ => CostKind::of_name(&function.name),
        })
    }

    /// The built-ins and native functions with most of the line's ticks, each with its share of those.
    pub fn chief_leaves(&self, charges: &[&(Charge, TickSum)]) -> Vec<(Function, f64)> {
        let leaves = charges
            .iter()
            .filter_map(|(charge, sum)| match charge.work {
                Work::Engine { leaf, .. } => Some((leaf, sum.ticks)),
                _ => None,
            });
        let all = sum_of(charges);
        let shown = heaviest_first(leaves).into_iter().take(NAMES_SHOWN);
        shown
            .map(|(leaf, ticks)| (self.functions[leaf].clone(), ticks / all))
            .collect()
    }

    /// What the line calls that takes much of its ticks, unless that is one of V8's helpers or a nameless part of a binary.
    pub fn chief_callee(&self, charges: &[&(Charge, TickSum)]) -> Option<Function> {
        let callees = charges
            .iter()
            .filter_map(|(charge, sum)| match charge.work {
                Work::Engine {
                    leaf,
                    entry,
                    hidden_caller,
                } => Some((hidden_caller.or(entry).unwrap_or(leaf), sum.ticks)),
                _ => None,
            });
        let &(callee, ticks) = heaviest_first(callees).first()?;
        let function = &self.functions[callee];
        let is_telling = ticks >= LEAST_TELLING_SHARE * sum_of(charges)
            && !function.name.starts_with(HELPER_PREFIX)
            && function.kind != FunctionKind::Library;
        is_telling.then(|| function.clone())
    }

    /// The pattern that takes most of the line's ticks, if one does.
    pub fn chief_pattern(&self, charges: &[&(Charge, TickSum)]) -> Option<Function> {
        let patterns = charges
            .iter()
            .filter_map(|(charge, sum)| match charge.work {
                Work::Engine { leaf, .. } if self.functions[leaf].kind == FunctionKind::RegExp => {
                    Some((leaf, sum.ticks))
                }
                _ => None,
            });
        let &(pattern, ticks) = heaviest_first(patterns).first()?;
        (ticks >= LEAST_TELLING_SHARE * sum_of(charges)).then(|| self.functions[pattern].clone())
    }
}
