//! Everything that is asked of a script's text, and of the source map in it.

use crate::input::Disk;
use crate::source::{Location, Origin, Script, Syntax, TokenIndex, source_url};

/// Each question about a name reads the whole script.
const TOKENS_TRIED: usize = 40;

pub fn script(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    source_url(&text);
    let script = Script::named("/app/a.js", Origin::App, &Disk::default()).with_text(text.clone());
    script.doubt();
    let syntax = Syntax::new(script.clone(), text);
    let step = syntax.everything().len() / TOKENS_TRIED + 1;
    for token in syntax.everything().step_by(step) {
        follow_name(&syntax, token);
        let location = syntax.location(token);
        syntax.lines_of_function(&location);
        location.original_name(syntax.text_before(token, 1));
        quote(&location.original());
        quote(&location.without_column().original());
        if let Some(compiled) = script.compiled_text() {
            compiled.call_at(&location);
            compiled.around(&location);
        }
    }
}

fn follow_name(syntax: &Syntax, token: TokenIndex) {
    let name = syntax.text(token);
    for variable in syntax.visible_variables(name, token) {
        syntax.uses(&variable);
        syntax.is_import(variable.token);
        syntax.key_in_literal(variable.token, name);
    }
    syntax.instance_property(name, token);
    syntax.body_of_class(token);
    syntax.end_of_expression(token);
    let start = syntax.start_of_chain(token);
    syntax.is_at_top_level(start);
    syntax.variables_importing(token);
    let set = syntax.variable_set_to(start);
    let taken = syntax.variable_taken_from(start, syntax.text_before(start, 3));
    for variable in set.into_iter().chain(taken) {
        syntax.uses(&variable);
    }
}

fn quote(location: &Location) -> Option<()> {
    let text = location.script.as_ref()?.text().ok()?;
    for piece in text.pieces(location.line()?) {
        text.piece(&piece);
    }
    Some(())
}
