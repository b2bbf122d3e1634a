//! The comments by which a script names itself and its source map, as ECMA-426 defines them.

pub const SOURCE_URL: &str = "sourceURL=";
pub const SOURCE_MAPPING_URL: &str = "sourceMappingURL=";
/// Room for the start of a comment, before the word that is searched for.
const OPENER_BYTES: usize = 16;

/// The value of a comment, and the text after it.
struct Directive<'a> {
    value: &'a str,
    rest: &'a str,
}

/// Where the last comment with this word may start.
pub fn start_of_tail(text: &[u8], word: &str) -> Option<usize> {
    // Only the forward search uses SIMD.
    let last = memchr::memmem::find_iter(text, word).last()?;
    Some(last.saturating_sub(OPENER_BYTES))
}

fn last_directive<'a>(text: &'a str, name: &str) -> Option<Directive<'a>> {
    let (before, after) = text.rsplit_once(name)?;
    let opener = before
        .trim_end_matches([' ', '\t'])
        .strip_suffix(['#', '@'])?;
    let (value, rest) = if opener.ends_with("/*") {
        after.split_once("*/")?
    } else if opener.ends_with("//") {
        after.split_once(['\n', '\r']).unwrap_or((after, ""))
    } else {
        return None;
    };
    let value = value.trim();
    // Bundlers and compilers hold the same words in their strings.
    let is_raw_json = value.starts_with("data:") && value.ends_with('}') && value.contains(",{\"");
    let is_inside_string = value.contains(['"', '\'', '`', ' ']) && !is_raw_json;
    (!value.is_empty() && !is_inside_string).then_some(Directive { value, rest })
}

/// V8 takes it from anywhere in the text.
pub fn source_url(text: &str) -> Option<&str> {
    Some(last_directive(text, SOURCE_URL)?.value)
}

/// No code may follow it, apart from the end of a loader's wrapper.
pub fn source_mapping_url(text: &str) -> Option<&str> {
    let Directive { value, rest } = last_directive(text, SOURCE_MAPPING_URL)?;
    rest.lines().all(holds_no_code).then_some(value)
}

/// Whether the line is blank, a comment, or the end of a wrapper.
pub(super) fn holds_no_code(line: &str) -> bool {
    let line = line.trim_start_matches(|character: char| {
        character.is_whitespace() || "})];,".contains(character)
    });
    line.is_empty()
        || ["//", "/*", "*"]
            .iter()
            .any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_comment_names_the_map() {
        for text in [
            "f();\n//# sourceMappingURL=a.map",
            "f();//@ sourceMappingURL=a.map\r\n",
            "/*# sourceMappingURL=a.map */",
            "//#sourceMappingURL=a.map\n//# debugId=1\n\n/* one\n * two\n */\n// three\n",
            "//# sourceMappingURL=old.map\n//# sourceMappingURL=a.map\n}});",
        ] {
            assert_eq!(source_mapping_url(text), Some("a.map"), "{text}");
        }
    }

    #[test]
    fn the_words_in_code_name_nothing() {
        for text in [
            "out += '//# sourceMappingURL=' + name;",
            "out+=\"//# sourceMappingURL=data:application/json;base64,\"+map}",
            "//# sourceMappingURL=a.map\nf();",
            "sourceMappingURL=a.map",
        ] {
            assert_eq!(source_mapping_url(text), None, "{text}");
        }
    }
}
