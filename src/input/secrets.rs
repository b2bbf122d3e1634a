//! Keeping passwords on a command line out of the manifest, and so off the screen.

use std::sync::LazyLock;

use regex::Regex;

const MASK: &str = "***";
const SECRET_NAME: &str = r"[\w.-]*(?i-u:password|passwd|passphrase|secret|token|credentials?|[-_]key|apikey|[-_]auth|[-_]pass)";

/// `--password`, whose value is the next word.
static SECRET_OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^-{SECRET_NAME}$")));
/// `--password=`, `API_TOKEN=` or `--password ` anywhere in a word, which may be a whole shell command.
static SECRET_ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"({SECRET_NAME}=|(?:^|\s)-{SECRET_NAME}\s+)(?:"[^"]*"|'[^']*'|[^\s&]+)"#
    ))
});
static PASSWORD_IN_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[^/\s:@]*:)[^/\s@]+@"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// It goes by the names of options, so a secret under another name stays.
pub fn without_secrets(words: Vec<String>) -> Vec<String> {
    let mut masked = Vec::new();
    let mut is_value_of_secret = false;
    for word in words {
        if is_value_of_secret && !word.starts_with('-') {
            masked.push(MASK.to_owned());
        } else {
            let text = SECRET_ASSIGNMENT.replace_all(&word, format!("${{1}}{MASK}"));
            let text = PASSWORD_IN_URL.replace_all(&text, format!("${{1}}{MASK}@"));
            masked.push(text.into_owned());
        }
        is_value_of_secret = SECRET_OPTION.is_match(&word);
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(words: &[&str]) -> Vec<String> {
        without_secrets(words.iter().map(|&word| word.to_owned()).collect())
    }

    #[test]
    fn the_value_of_a_secret_option_is_masked_in_each_spelling() {
        assert_eq!(
            masked(&[
                "--password=a",
                "--api-key",
                "b",
                "pg://me:c@db/x",
                "--port",
                "80"
            ]),
            [
                "--password=***",
                "--api-key",
                "***",
                "pg://me:***@db/x",
                "--port",
                "80"
            ]
        );
        assert_eq!(
            masked(&["NPM_TOKEN='a b' node tokens.js --secret c --monkey=d"]),
            ["NPM_TOKEN=*** node tokens.js --secret *** --monkey=d"]
        );
    }
}
