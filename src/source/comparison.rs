//! Whether the text that ran has its lines where the file has them.

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use super::SourceText;
use super::directives::holds_no_code;

/// Loaders wrap a module, drop its `#!` line, and blank out TypeScript's types. None of that moves a line.
pub fn has_same_lines(ran: &SourceText, file: &SourceText, name: &str) -> bool {
    (1..=ran.line_count()).all(|number| is_same_line(ran, file, number, name))
}

pub fn is_same_line(ran: &SourceText, file: &SourceText, number: u32, name: &str) -> bool {
    let own = ran.line(number).unwrap_or_default().trim_end();
    let Some(in_file) = file.line(number).map(str::trim_end) else {
        return holds_no_code(own);
    };
    let is_wrapped = number == 1 && (own.contains(in_file) || in_file.starts_with("#!"));
    let closes_wrapper =
        number == file.line_count() && own.strip_prefix(in_file).is_some_and(holds_no_code);
    own == in_file
        || is_wrapped
        || closes_wrapper
        || is_typescript(name) && is_part_of(own, in_file)
}

/// For a source map, which counts columns too.
pub fn has_same_columns(ran: &SourceText, file: &SourceText) -> bool {
    (1..=file.line_count()).all(|number| {
        let in_file = file.line(number).unwrap_or_default();
        let own = ran.line(number).unwrap_or_default();
        own.starts_with(in_file) || in_file.starts_with("#!")
    })
}

pub fn is_typescript(name: &str) -> bool {
    [".ts", ".mts", ".cts", ".tsx"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// Whether the whole has the part's letters and digits, in order.
pub fn is_part_of(part: &str, whole: &str) -> bool {
    let mut whole = whole.chars();
    let mut wanted = part.chars().filter(char::is_ascii_alphanumeric);
    wanted.all(|character| whole.any(|other| other == character))
}

/// For each line that ran, its line in the file, where a bundler has added lines and rewritten others in place.
///
/// A changed stretch keeps its place if it lies between equal lines, and is equally long in both texts.
pub fn align(ran: &SourceText, file: &SourceText) -> Vec<Option<u32>> {
    let mut input = InternedInput::default();
    input.update_before((1..=ran.line_count()).map(|number| ran.line(number)));
    input.update_after((1..=file.line_count()).map(|number| file.line(number)));
    let mut lines = Vec::new();
    let mut in_file = 1..;
    for Hunk { before, after } in Diff::compute(Algorithm::Histogram, &input).hunks() {
        let is_between_equals = before.start > 0 && before.end < ran.line_count();
        if !is_between_equals || before.len() != after.len() {
            lines.resize_with(before.start as usize, || in_file.next());
            lines.resize(before.end as usize, None);
            in_file = after.end + 1..;
        }
    }
    lines.resize_with(ran.line_count() as usize, || in_file.next());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> SourceText {
        SourceText::recorded(text.to_owned())
    }

    #[test]
    fn a_wrapper_and_blanked_types_move_no_line() {
        let same = |ran, file, name| has_same_lines(&text(ran), &text(file), name);
        assert!(same(
            "(function () {a();\nb();\n});",
            "a();\r\nb();\r\n",
            "a.js"
        ));
        assert!(same(
            "\nlet a         = 1;\n\n//# sourceURL=a.ts",
            "type A = 1;\nlet a: number = 1;",
            "a.ts"
        ));
        assert!(!same(
            "f();\nlet a = 1;",
            "f();\ntype A = 1;\nlet a: A = 1;",
            "a.ts"
        ));
        assert!(!same("a();\nb();", "a();\n\nb();", "a.js"));
    }

    #[test]
    fn rewritten_lines_follow_their_neighbours_and_added_ones_have_no_place() {
        let ran = text(
            "/* harmony */ define();\nvar lib = load();\nfunction f() {\n  (0,lib.g)();\n  return 1;\n}\n//# sourceURL=a",
        );
        let file = text("import { g } from 'lib';\nfunction f() {\n  g();\n  return 1;\n}");
        assert_eq!(
            align(&ran, &file),
            [None, None, Some(2), Some(3), Some(4), Some(5), None]
        );
    }
}
