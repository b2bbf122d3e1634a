//! Running the parser, on a thread with a stack that is large enough.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::limits::{ParseFailure, stack_bytes_for};
use super::lowering::{ScriptTables, lower};

/// What makes a program of a function's text, which starts at its parameters or is an arrow or a class. The text may use
/// `await` and `yield` as operators, or as names.
const FUNCTION_WRAPPERS: [(&str, &str); 4] = [
    ("(async function*", ")"),
    ("(async function*(){(", ")})"),
    ("(function", ")"),
    ("(function(){(", ")})"),
];

/// Nothing but trying tells a module from a script.
pub fn parse_script(text: &str, name: &str) -> Result<ScriptTables, ParseFailure> {
    let path = name.split(['?', '#']).next().unwrap_or(name);
    let language = SourceType::from_path(path).unwrap_or_default();
    on_large_stack(text, || {
        let as_module = parse(text, language.with_module(true), 0);
        as_module.or_else(|| parse(text, language.with_script(true), 0))
    })
}

pub fn parse_function(script: &str, bytes: Range<usize>) -> Result<ScriptTables, ParseFailure> {
    let text = script.get(bytes.clone()).ok_or(ParseFailure::Syntax)?;
    on_large_stack(text, || {
        FUNCTION_WRAPPERS.iter().find_map(|(before, after)| {
            let shift = bytes.start as i64 - before.len() as i64;
            let program = format!("{before}{text}\n{after}");
            parse(&program, SourceType::cjs(), shift)
                .or_else(|| parse(&program, SourceType::mjs(), shift))
        })
    })
}

fn on_large_stack(
    text: &str,
    parse: impl FnOnce() -> Option<ScriptTables> + Send,
) -> Result<ScriptTables, ParseFailure> {
    let builder = std::thread::Builder::new().stack_size(stack_bytes_for(text)?);
    std::thread::scope(|threads| {
        let thread = builder.spawn_scoped(threads, parse);
        let parsed = thread.map_err(|_| ParseFailure::NoStack)?.join();
        parsed.ok().flatten().ok_or(ParseFailure::Syntax)
    })
}

/// `shift` leads from an offset in `text` to one in the script.
fn parse(text: &str, language: SourceType, shift: i64) -> Option<ScriptTables> {
    let arena = Allocator::default();
    let options = ParseOptions {
        // A CommonJS module is the body of a function.
        allow_return_outside_function: true,
        allow_v8_intrinsics: true,
        preserve_parens: false,
    };
    let parsed = Parser::new(&arena, text, language)
        .with_options(options)
        .parse();
    if parsed.panicked || !parsed.errors.is_empty() {
        return None;
    }
    let semantic = SemanticBuilder::new().build(&parsed.program).semantic;
    Some(lower(&semantic, shift))
}
