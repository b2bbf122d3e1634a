//! Everything that is asked of a script's text, and of the source map in it.

use std::sync::Arc;

use crate::input::Disk;
use crate::source::js::{ParsedScript, SyntaxNode, with_aliases};
use crate::source::{Location, Origin, Script, SourceText, Tokens, source_url};

/// A question about a name can read the whole script.
const NODES_TRIED: usize = 40;

pub fn script(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    source_url(&text);
    Tokens::new(&text).count();
    for name in ["/app/a.js", "/app/a.ts"] {
        let script = Script::named(name, Origin::App, &Disk::default()).with_text(text.clone());
        script.doubt();
        let source = Arc::new(SourceText::recorded(text.clone()));
        let as_function = ParsedScript::of_function(script.clone(), source.clone(), 0..text.len());
        for parsed in [ParsedScript::of_script(script, source), as_function]
            .iter()
            .flatten()
        {
            ask_of_script(parsed);
        }
    }
}

fn ask_of_script(parsed: &ParsedScript) {
    for import in parsed.imports().take(NODES_TRIED) {
        import.variables();
    }
    let step = parsed.root().descendants().count() / NODES_TRIED + 1;
    for node in parsed.root().descendants().step_by(step) {
        let location = node.location();
        parsed.lines_of_function(&location);
        parsed.operations_at(&location);
        if let Some(class) = parsed.class_at(&location) {
            class.instance_declaration(node.name());
            class.instance_uses(node.name());
            class.static_property(node.name());
            class.calls_given_function();
            class.start_of_function();
        }
        follow_value(node);
        location.original_name(node.name());
        quote(&location.original());
        quote(&location.without_column().original());
    }
}

fn follow_value(node: SyntaxNode) {
    for variable in node.visible_variables(node.name()) {
        variable.is_import();
    }
    node.literal_uses(node.name());
    node.declared_as();
    for alias in with_aliases(vec![node]).into_iter().take(NODES_TRIED) {
        alias.effect();
        alias.entry();
        alias.property(node.name());
        alias.is_used_with(node.name());
        alias.runs_once();
    }
}

fn quote(location: &Location) -> Option<()> {
    let text = location.script.as_ref()?.text().ok()?;
    for piece in text.pieces(location.line()?) {
        text.piece(&piece);
    }
    Some(())
}
