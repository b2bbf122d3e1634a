//! Fuzzy matching of rows: every word of the search must match one of a row's values.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

use super::Cell;
use crate::base::HashMap;

/// Skim gives 16 for a matched character and takes some off for gaps. Below this, the letters are merely scattered.
const LEAST_SCORE_PER_CHARACTER: i64 = 13;
/// Skim's time and memory grow with the text's length times the word's.
const LONGEST_FUZZY_TEXT: usize = 512;
/// Skim's scores are multiplied by this, so that taking off a text's length only breaks ties.
const SCORE_SCALE: i64 = 64;
/// For an id or an address. It is above the score of any text.
const EXACT_SCORE: i64 = 1 << 40;
/// For a row's name that is the word, another text that is, and one that contains it. Each is above any score of a looser match.
const NAME_BONUS: i64 = 1 << 38;
const EQUAL_BONUS: i64 = 1 << 36;
const CONTAINED_BONUS: i64 = 1 << 28;
/// Bounds the memory of a search through texts that are all different.
const MOST_CACHED_SCORES: usize = 1 << 18;

/// How literally a row matches, by the loosest of the search's words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// The row's first value is the word.
    Named,
    Equal,
    Contained,
    Fuzzy,
}

impl Closeness {
    fn of_score(score: i64) -> Self {
        match score {
            NAME_BONUS.. => Self::Named,
            EQUAL_BONUS.. => Self::Equal,
            CONTAINED_BONUS.. => Self::Contained,
            _ => Self::Fuzzy,
        }
    }
}

/// Scores one row at a time: offer each of the row's values, then call [`Matcher::finish_row`].
pub struct Matcher {
    skim: SkimMatcherV2,
    words: Vec<SearchWord>,
    /// The first text of a row is its name.
    has_had_name: bool,
}

struct SearchWord {
    /// In lower case.
    text: String,
    /// For `@123`, which matches no text.
    id: Option<u64>,
    /// A million rows share a few thousand names, so each is only scored once.
    cached_scores: HashMap<Box<str>, Option<i64>>,
    /// Among the values offered since the last row.
    best_score: Option<i64>,
}

impl SearchWord {
    fn new(text: &str) -> Self {
        Self {
            text: text.to_lowercase(),
            id: text.strip_prefix('@').and_then(|id| id.parse().ok()),
            cached_scores: HashMap::new(),
            best_score: None,
        }
    }

    fn cached_score(&mut self, skim: &SkimMatcherV2, text: &str) -> Option<i64> {
        if let Some(&score) = self.cached_scores.get(text) {
            return score;
        }
        let score = self.score(skim, text);
        let fits_in_cache =
            self.cached_scores.len() < MOST_CACHED_SCORES && text.len() <= LONGEST_FUZZY_TEXT;
        if fits_in_cache {
            self.cached_scores.insert(text.into(), score);
        }
        score
    }

    /// A text that contains the word always matches, even if it is too long for skim.
    fn score(&self, skim: &SkimMatcherV2, text: &str) -> Option<i64> {
        let least = LEAST_SCORE_PER_CHARACTER * self.text.chars().count() as i64;
        let fuzzy_score = if text.len() <= LONGEST_FUZZY_TEXT {
            skim.fuzzy_match(text, &self.text)
        } else {
            None
        };
        let lower = text.to_lowercase();
        let bonus = if lower == self.text {
            EQUAL_BONUS
        } else if lower.contains(&self.text) {
            CONTAINED_BONUS
        } else {
            0
        };
        let score = match fuzzy_score {
            Some(score) if score >= least => score,
            _ if bonus > 0 => least,
            _ => return None,
        };
        let length_penalty = (text.len() as i64).min(SCORE_SCALE - 1);
        Some(bonus + score * SCORE_SCALE - length_penalty)
    }

    /// Only a word that starts with `0x` looks at addresses: hex digits would match nearly any search.
    fn address_score(&self, address: u64) -> Option<i64> {
        let wanted = self.text.strip_prefix("0x")?.trim_start_matches('0');
        let digits = format!("{address:x}");
        let start = digits.find(wanted)?;
        let unmatched = digits.len() - wanted.len();
        Some(EXACT_SCORE - (start + unmatched) as i64)
    }

    /// Whether the text has the word's letters in order: a cheap test that nearly every text fails.
    #[inline]
    fn may_match(&self, text: &str) -> bool {
        // The test only knows the cases of ASCII letters.
        if !self.text.is_ascii() {
            return true;
        }
        let mut unread = text.bytes();
        self.text
            .bytes()
            .all(|wanted| unread.any(|byte| byte.to_ascii_lowercase() == wanted))
    }
}

impl Matcher {
    pub fn new(search: &str) -> Self {
        Self {
            skim: SkimMatcherV2::default().ignore_case(),
            words: search.split_whitespace().map(SearchWord::new).collect(),
            has_had_name: false,
        }
    }

    pub fn offer(&mut self, text: &str) {
        for word in &mut self.words {
            if word.id.is_none() && word.may_match(text) {
                let score = match word.cached_score(&self.skim, text) {
                    Some(equal @ EQUAL_BONUS..) if !self.has_had_name => Some(equal + NAME_BONUS),
                    score => score,
                };
                word.best_score = word.best_score.max(score);
            }
        }
        self.has_had_name = true;
    }

    pub fn offer_id(&mut self, id: u64) {
        for word in &mut self.words {
            if word.id == Some(id) {
                word.best_score = Some(EXACT_SCORE);
            }
        }
    }

    pub fn offer_address(&mut self, address: u64) {
        for word in &mut self.words {
            word.best_score = word.best_score.max(word.address_score(address));
        }
    }

    pub fn offer_cell(&mut self, cell: &Cell) {
        match *cell {
            Cell::Int(id) => self.offer_id(id as u64),
            Cell::Address(address) => self.offer_address(address),
            _ => self.offer(cell.as_text().unwrap_or_default()),
        }
    }

    /// Of the values offered since the last row was finished.
    pub fn closeness(&self) -> Closeness {
        let loosest = self.words.iter().filter_map(|word| word.best_score).min();
        Closeness::of_score(loosest.unwrap_or(0))
    }

    /// The score of the values offered since the last call, if every word matched one.
    pub fn finish_row(&mut self) -> Option<i64> {
        let score = self.words.iter().map(|word| word.best_score).sum();
        for word in &mut self.words {
            word.best_score = None;
        }
        self.has_had_name = false;
        score
    }

    /// The indices of the characters to highlight.
    pub fn highlights(&self, text: &str) -> Vec<usize> {
        self.words
            .iter()
            .filter(|word| word.may_match(text) && word.score(&self.skim, text).is_some())
            .filter_map(|word| self.skim.fuzzy_indices(text, &word.text))
            .flat_map(|(_score, indices)| indices)
            .collect()
    }
}
