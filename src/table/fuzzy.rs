//! Fuzzy matching of rows: every word of the search must match one of a row's values.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

use super::Cell;
use crate::base::HashMap;

/// Skim gives 16 for a matched character and takes some off for gaps. Below this, the letters are merely scattered.
const LEAST_SCORE_PER_CHARACTER: i64 = 13;
/// Skim's time and memory grow with the text's length times the word's.
const LONGEST_FUZZY_TEXT: usize = 512;
/// Leaves room under each point of score to prefer the shorter text.
const POINT: i64 = 64;
const EXACT: i64 = 1 << 40;
const MOST_REMEMBERED: usize = 1 << 18;

pub struct Matcher {
    skim: SkimMatcherV2,
    words: Vec<Word>,
}

struct Word {
    text: String,
    /// For `@123`.
    id: Option<u64>,
    /// A million rows share a few thousand names, so each is only scored once.
    scores: HashMap<Box<str>, Option<i64>>,
    /// Among the values offered since the last row.
    best: Option<i64>,
}

impl Matcher {
    pub fn new(search: &str) -> Self {
        let word = |text: &str| {
            let id = text
                .strip_prefix('@')
                .and_then(|digits| digits.parse().ok());
            Word {
                text: text.to_lowercase(),
                id,
                scores: HashMap::new(),
                best: None,
            }
        };
        Self {
            skim: SkimMatcherV2::default().ignore_case(),
            words: search.split_whitespace().map(word).collect(),
        }
    }

    pub fn offer(&mut self, text: &str) {
        for word in self
            .words
            .iter_mut()
            .filter(|word| word.id.is_none() && has_in_order(text, &word.text))
        {
            let score = word.scores.get(text).copied().unwrap_or_else(|| {
                let score = score(&self.skim, text, &word.text);
                if word.scores.len() < MOST_REMEMBERED && text.len() <= LONGEST_FUZZY_TEXT {
                    word.scores.insert(text.into(), score);
                }
                score
            });
            word.best = word.best.max(score);
        }
    }

    pub fn offer_id(&mut self, id: u64) {
        self.words
            .iter_mut()
            .filter(|word| word.id == Some(id))
            .for_each(|word| word.best = Some(EXACT));
    }

    /// Only a word that starts with `0x` looks at addresses: hex digits would match nearly any search.
    pub fn offer_address(&mut self, address: u64) {
        for word in &mut self.words {
            let Some(digits) = word
                .text
                .strip_prefix("0x")
                .map(|digits| digits.trim_start_matches('0'))
            else {
                continue;
            };
            let address = format!("{address:x}");
            word.best = word.best.max(
                address
                    .find(digits)
                    .map(|at| EXACT - (at + address.len() - digits.len()) as i64),
            );
        }
    }

    pub fn offer_cell(&mut self, cell: &Cell) {
        match *cell {
            Cell::Int(id) => self.offer_id(id as u64),
            Cell::Address(address) => self.offer_address(address),
            _ => self.offer(cell.as_text().unwrap_or_default()),
        }
    }

    /// The score of the values offered since the last call, if every word matched one.
    pub fn finish_row(&mut self) -> Option<i64> {
        let score = self.words.iter().map(|word| word.best).sum();
        self.words.iter_mut().for_each(|word| word.best = None);
        score
    }

    /// The indices of the characters to highlight.
    pub fn highlights(&self, text: &str) -> Vec<usize> {
        let matching = self.words.iter().filter(|word| {
            has_in_order(text, &word.text) && score(&self.skim, text, &word.text).is_some()
        });
        matching
            .filter_map(|word| self.skim.fuzzy_indices(text, &word.text))
            .flat_map(|(_, indices)| indices)
            .collect()
    }
}

fn score(skim: &SkimMatcherV2, text: &str, word: &str) -> Option<i64> {
    let least = LEAST_SCORE_PER_CHARACTER * word.chars().count() as i64;
    let fuzzy = (text.len() <= LONGEST_FUZZY_TEXT)
        .then(|| skim.fuzzy_match(text, word))
        .flatten()
        .filter(|&score| score >= least);
    let score = fuzzy.or_else(|| text.to_lowercase().contains(word).then_some(least))?;
    Some(score * POINT - (text.len() as i64).min(POINT - 1))
}

/// A cheap test that nearly every text fails.
#[inline]
fn has_in_order(text: &str, word: &str) -> bool {
    let mut bytes = text.bytes();
    !word.is_ascii()
        || word
            .bytes()
            .all(|wanted| bytes.any(|byte| byte.to_ascii_lowercase() == wanted))
}
