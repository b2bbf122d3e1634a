use super::*;

fn try_parse(name: &str, text: &str) -> Result<ParsedScript, ParseFailure> {
    let script = Script::named(name, Default::default(), &Default::default());
    ParsedScript::of_script(script, Arc::new(SourceText::recorded(text.to_owned())))
}

fn parse(text: &str) -> ParsedScript {
    try_parse("a.ts", text).unwrap()
}

fn place_of(mark: &str, text: &str) -> Location {
    Location::new(None, 1, text.find(mark).unwrap() as i64 + 1)
}

/// Those of all uses of the script's variable `it`, leaving out mere reads.
fn effects(code: &str) -> String {
    let script = parse(&format!("let it;\n{code}"));
    let uses = script.root().visible_variables("it")[0].uses().collect();
    let effects = with_aliases(uses).into_iter().map(SyntaxNode::effect);
    let named = effects.filter(|&effect| effect != AccessEffect::Reads);
    named
        .map(|effect| format!("{effect:?}"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn an_access_has_the_effect_that_the_language_gives_it() {
    for (code, effect) in [
        ("it?.push(1)", "Adds"),
        ("(it as any[])!.splice(0, 0, 1)", "Adds"),
        ("it.splice(0, 1)", "Removes"),
        ("it[key] ??= 1", "Adds"),
        ("delete it[key]", "Removes"),
        ("it = [...it, 1]", "Adds"),
        ("it = { next: it }", "Adds"),
        ("it = it.concat(1)", "Adds"),
        ("it = [...it]", "Replaces"),
        ("it = it.sort()", "Replaces Reorders"),
        ("it = it.filter(f)", "Replaces"),
        ("it.on('data', f)", "Listens(Some(\"data\"))"),
        ("Promise.race([it, b])", "Waits"),
        ("it.register(1)", ""),
        ("unknown(it)", "PassesOn"),
        (
            "function keep(n: number, list = []) { list.push(n) } keep(1, it)",
            "Adds",
        ),
        (
            "function keep(n, list) { list.push(n) } keep(it, [])",
            "PassesOn",
        ),
        ("const get = () => it; get().add(1)", "Adds"),
        (
            "function f({ a: { it } }): void { it.push(1) } // it.push(2)",
            "",
        ),
    ] {
        assert_eq!(effects(code), effect, "{code}");
    }
}

#[test]
fn a_name_leads_to_the_declaration_that_is_in_scope() {
    let text = "function f() { const x = 1; } var a, x = []; function g(x) { return (HERE) => x; }";
    let script = parse(text);
    let arrow = script.function_at(&place_of("(HERE", text)).unwrap();
    let columns = arrow.visible_variables("x").into_iter();
    let columns: Vec<_> = columns
        .map(|x| x.declaration().unwrap().location().column())
        .collect();
    assert_eq!(columns, [Some(57), Some(38)]);
    assert!(script.function_at(&place_of("return", text)).is_none());
}

#[test]
fn imports_are_found_in_code_alone_and_declare_their_names() {
    let script = parse(
        "import * as a from 'a/x.js'; import b, { c } from 'b'; const { d } = require('d').e;
         import type { T } from 'types'; Buffer.from('hello'); // require('comment')",
    );
    let names = |variables: Vec<Variable>| -> String {
        variables
            .iter()
            .map(|variable| variable.declaration().unwrap().name())
            .collect()
    };
    let imports: Vec<_> = script
        .imports()
        .map(|import| (import.module, names(import.variables())))
        .collect();
    assert_eq!(
        imports,
        [
            ("a/x.js", "a".into()),
            ("b", "bc".into()),
            ("d", "d".into())
        ]
    );
    assert!(script.root().visible_variables("d")[0].is_import());
}

#[test]
fn one_function_is_parsed_by_itself_at_its_own_offsets() {
    for (text, start) in [
        (
            "junk ) async load(a) { if (a) /[{(]/.test(a); return JSON.parse(await a) }",
            "(a) {",
        ),
        ("junk ) (a) => JSON.parse(a)", "(a) =>"),
    ] {
        let script = Script::named("a.js", Default::default(), &Default::default());
        let source = Arc::new(SourceText::recorded(text.to_owned()));
        let function =
            ParsedScript::of_function(script, source, text.find(start).unwrap()..text.len());
        let operations = function.unwrap().operations_at(&place_of("parse", text));
        assert!(
            matches!(&operations[..], [_, Operation::Call(path)] if path.starts_with(&["JSON", "parse"]))
        );
    }
}

#[test]
fn a_script_that_is_broken_or_nested_too_deeply_is_declined() {
    assert_eq!(try_parse("a.js", "a b").err(), Some(ParseFailure::Syntax));
    for opening in [
        "(",
        "[",
        "!",
        "a=>",
        "a+",
        "if(a)b,c;else ",
        "a?b:",
        "`${",
        "{",
        "new ",
        "a<b,",
    ] {
        let nested = opening.repeat(30_000) + "a";
        assert_eq!(
            try_parse("a.ts", &nested).err(),
            Some(ParseFailure::TooDeep),
            "{opening}"
        );
    }
}

#[test]
fn the_deepest_nesting_that_is_allowed_fits_the_stack() {
    let depth = limits::MOST_DEPTH - 2;
    let text = format!("{}a{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(parse(&text).root().descendants().count(), depth + 1);
}
