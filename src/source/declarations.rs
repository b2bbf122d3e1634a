//! Where a variable is declared, and where a property is first set. When in doubt there is no answer.

use std::ops::Range;

use super::expressions::{CONTROL_KEYWORDS, is_value_end};
use super::syntax::{Syntax, TokenIndex};

const VARIABLE_KEYWORDS: [&str; 3] = ["let", "const", "var"];
/// How far back the keyword of `var a = 1, b = 2` is looked for, in tokens outside brackets.
const LONGEST_DECLARATION_LIST: usize = 2000;
/// `= __toESM(require(` is as far as bundlers put an import from its name.
const MOST_TOKENS_TO_REQUIRE: usize = 4;

#[derive(Clone, PartialEq)]
pub struct Declaration {
    /// The name.
    pub token: TokenIndex,
    /// Where the name means this.
    pub scope: Range<TokenIndex>,
}

impl Syntax {
    /// The variables of this name that can be seen from the token, innermost first.
    pub fn visible_variables(&self, name: &str, from: TokenIndex) -> Vec<Declaration> {
        let mut visible = self.variables(name, self.everything());
        visible.retain(|declaration| declaration.scope.contains(&from));
        visible.sort_by_cached_key(|declaration| declaration.scope.len());
        visible.dedup_by_key(|declaration| declaration.scope.clone());
        visible
    }

    pub fn declares(&self, name: &str) -> bool {
        !self.variables(name, self.everything()).is_empty()
    }

    /// Where the variable is used, leaving out properties and other variables of its name.
    pub fn uses(&self, variable: &Declaration) -> Vec<TokenIndex> {
        let name = self.text(variable.token);
        let mut shadows = self.variables(name, variable.scope.clone());
        shadows.retain(|other| other.scope != variable.scope);
        shadows.sort_by_cached_key(|shadow| shadow.scope.start);
        let mut shadows = shadows.iter().peekable();
        let mut shadowed_until = 0;
        let mut uses = Vec::new();
        for token in self.find(name, variable.scope.clone()) {
            while let Some(shadow) = shadows.next_if(|shadow| shadow.scope.start <= token) {
                shadowed_until = shadowed_until.max(shadow.scope.end);
            }
            if token >= shadowed_until && token != variable.token && !self.is_property(token) {
                uses.push(token);
            }
        }
        uses
    }

    pub fn is_property(&self, token: TokenIndex) -> bool {
        matches!(self.text_before(token, 1), "." | "?.")
    }

    /// The variable whose declaration gives it the value that starts at the token.
    pub fn variable_set_to(&self, value: TokenIndex) -> Option<Declaration> {
        let token = value.checked_sub(2)?;
        let is_declared = self.text(token + 1) == "=" && self.is_in_declaration_list(token);
        is_declared.then(|| Declaration {
            token,
            scope: self.scope_of_statement(token),
        })
    }

    /// The variable of `const { name } = value` or `const { name: other } = value`.
    pub fn variable_taken_from(&self, value: TokenIndex, name: &str) -> Option<Declaration> {
        let pattern = self.opener(value.checked_sub(2)?)?;
        if self.after(pattern) + 1 != value || !self.is_pattern(pattern) {
            return None;
        }
        let key = self.level_from(pattern + 1).find(|&token| {
            self.text(token) == name && matches!(self.text_before(token, 1), "{" | ",")
        })?;
        let is_renamed = self.text(key + 1) == ":";
        self.declaration_at(if is_renamed { key + 2 } else { key })
    }

    /// The variables of `import … from 'module'` or `… = require('module')`, from the module's name.
    pub fn variables_importing(&self, module: TokenIndex) -> Vec<Declaration> {
        let last = match [3, 2, 1].map(|back| self.text_before(module, back)) {
            [_, _, "from"] => module.saturating_sub(2),
            ["=", "require", "("] => module.saturating_sub(4),
            _ => return Vec::new(),
        };
        let names = match self.opener(last) {
            Some(pattern) if self.text(last) == "}" => pattern + 1..last,
            _ => last..last + 1,
        };
        let names = names.filter(|&token| is_value_end(self.text(token)));
        names
            .filter_map(|token| self.declaration_at(token))
            .collect()
    }

    fn declaration_at(&self, token: TokenIndex) -> Option<Declaration> {
        let scope = self.scope_declared_by(token)?;
        Some(Declaration { token, scope })
    }

    /// Whether its declaration only gives a name to something of another module's.
    pub fn is_import(&self, variable: TokenIndex) -> bool {
        let pattern = self
            .opener(variable)
            .filter(|&opener| self.is_pattern(opener));
        let target = pattern.unwrap_or(variable);
        let value = self.after(target);
        self.text_before(target, 1) == "import"
            || self
                .find("require", value..value + MOST_TOKENS_TO_REQUIRE)
                .next()
                .is_some()
    }

    fn variables(&self, name: &str, range: Range<TokenIndex>) -> Vec<Declaration> {
        let tokens = self.find(name, range);
        tokens
            .filter_map(|token| self.declaration_at(token))
            .collect()
    }

    fn scope_declared_by(&self, name: TokenIndex) -> Option<Range<TokenIndex>> {
        let before = self.text_before(name, 1);
        if self.is_property(name) {
            return None;
        }
        if self.text(name + 1) == "=>" {
            return Some(name..self.end_of_expression(name + 2));
        }
        if matches!(before, "function" | "class" | "import") || self.is_in_declaration_list(name) {
            return Some(self.scope_of_statement(name));
        }
        let opener = self.opener(name)?;
        let starts_item = name == opener + 1 || matches!(before, "," | "..." | ":" | "as");
        let ends_item = matches!(self.text(name + 1), "," | "=" | ")" | "}" | "]");
        match self.text(opener) {
            "(" if starts_item && before != ":" && (ends_item || self.text(name + 1) == ":") => {
                self.scope_of_parameters(opener)
            }
            _ if !starts_item || !ends_item => None,
            _ if self.is_pattern(opener) => Some(self.scope_of_statement(opener)),
            _ => self.scope_of_parameters(self.opener(opener)?),
        }
    }

    /// Whether the bracket opens the names of a destructuring declaration or an import.
    fn is_pattern(&self, opener: TokenIndex) -> bool {
        matches!(self.text(opener), "{" | "[")
            && (self.text_before(opener, 1) == "import" || self.is_in_declaration_list(opener))
    }

    fn is_in_declaration_list(&self, target: TokenIndex) -> bool {
        let before = self.text_before(target, 1);
        if before != "," {
            return VARIABLE_KEYWORDS.contains(&before);
        }
        let mut token = target - 1;
        for _ in 0..LONGEST_DECLARATION_LIST {
            match self.text_before(token, 1) {
                "" | ";" | "(" | "[" | "{" | "return" => return false,
                ")" | "]" | "}" => token = self.opener(token - 1).unwrap_or(0),
                word if VARIABLE_KEYWORDS.contains(&word) => return true,
                _ => token -= 1,
            }
        }
        false
    }

    /// The variables of a `for` belong to its body.
    fn scope_of_statement(&self, token: TokenIndex) -> Range<TokenIndex> {
        match self.opener(token) {
            Some(opener) if self.text(opener) == "(" => {
                opener..self.end_of_expression(self.after(opener))
            }
            _ => self.block_around(token),
        }
    }

    /// `None` unless the parentheses hold parameters.
    fn scope_of_parameters(&self, opener: TokenIndex) -> Option<Range<TokenIndex>> {
        let body = self.after(opener);
        match self.text(body) {
            _ if self.text(opener) != "("
                || CONTROL_KEYWORDS.contains(&self.text_before(opener, 1)) =>
            {
                None
            }
            "{" => Some(opener..self.after(body)),
            "=>" => Some(opener..self.end_of_expression(body + 1)),
            _ => None,
        }
    }

    /// The body of the class whose constructor starts at the token. For a plain function it is the block around it,
    /// where the methods of its prototype are.
    pub fn body_of_class(&self, constructor: TokenIndex) -> Range<TokenIndex> {
        if self.text(constructor) == "class"
            && let Some(body) = self
                .level_from(constructor)
                .find(|&token| self.text(token) == "{")
        {
            return self.group(body);
        }
        self.block_around(constructor)
    }

    /// Whether a `this` there is that of a function which is no method, so that its caller chooses it.
    pub fn is_in_free_function(&self, token: TokenIndex) -> bool {
        let openers = std::iter::successors(self.opener(token), |&opener| self.opener(opener));
        let mut heads = openers
            .filter(|&opener| self.text(opener) == "{" && self.text_before(opener, 1) == ")")
            .filter_map(|body| self.opener(body - 1));
        let is_control = |head| {
            let keyword = self.text_before(head, 1);
            keyword == "catch" || CONTROL_KEYWORDS.contains(&keyword)
        };
        let Some(parameters) = heads.find(|&head| !is_control(head)) else {
            return false;
        };
        let keyword = (1..=2).find(|&back| self.text_before(parameters, back) == "function");
        keyword.is_some_and(|back| !matches!(self.text_before(parameters, back + 1), ":" | "="))
    }

    /// Where a class gives its instances the property: as a field, in its constructor, or failing that in a method.
    pub fn instance_property(&self, name: &str, constructor: TokenIndex) -> Option<Declaration> {
        let scope = self.body_of_class(constructor);
        let is_class =
            self.text(constructor) == "class" || self.text_before(constructor, 1) == "constructor";
        let assignment_in = |range| self.assignments("this", name, range).next();
        let field = || {
            let mut members = self.level_from(scope.start + 1);
            members.find(|&token| {
                self.text(token) == name && !self.is_property(token) && self.text(token + 1) == "="
            })
        };
        let mut token = assignment_in(self.group(self.after(constructor)));
        if is_class {
            token = token
                .or_else(field)
                .or_else(|| assignment_in(scope.clone()));
        }
        Some(Declaration {
            token: token?,
            scope,
        })
    }

    /// The names in `owner.name =`.
    pub fn assignments<'a>(
        &'a self,
        owner: &'a str,
        name: &'a str,
        range: Range<TokenIndex>,
    ) -> impl Iterator<Item = TokenIndex> + 'a {
        self.properties(owner, name, range)
            .filter(|&token| matches!(self.text(token + 1), "=" | "??=" | "||="))
    }

    /// The names in `owner.name`.
    pub fn properties<'a>(
        &'a self,
        owner: &'a str,
        name: &'a str,
        range: Range<TokenIndex>,
    ) -> impl Iterator<Item = TokenIndex> + 'a {
        self.find(name, range)
            .filter(move |&token| self.is_property(token) && self.text_before(token, 2) == owner)
    }

    /// The key `name` of the object literal that `owner` is set to.
    pub fn key_in_literal(&self, owner: TokenIndex, name: &str) -> Option<TokenIndex> {
        if !matches!(self.text(owner + 1), "=" | ":") || self.text(owner + 2) != "{" {
            return None;
        }
        let mut members = self.level_from(owner + 3);
        members.find(|&token| {
            self.reads(token, &[name, ":"]) && matches!(self.text_before(token, 1), "{" | ",")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Script;

    /// The line that declares the `x` that is seen from `HERE`, and the lines that use it.
    fn lines_of_x(source: &str) -> Option<(u32, Vec<u32>)> {
        let syntax = Syntax::new(
            Script::named("a.js", Default::default(), &Default::default()),
            source.to_owned(),
        );
        let here = syntax.find("HERE", syntax.everything()).next().unwrap();
        let variable = syntax.visible_variables("x", here).into_iter().next()?;
        let line = |token| syntax.location(token).line().unwrap();
        Some((
            line(variable.token),
            syntax.uses(&variable).into_iter().map(line).collect(),
        ))
    }

    #[test]
    fn a_name_leads_to_the_declaration_that_is_in_scope() {
        let source = "function f() { const x = 1; }\nvar a = g(1, 2),\n  x = [];\nfunction g(x) { x.a(); }\nHERE(x, b.x);\n";
        assert_eq!(lines_of_x(source), Some((3, vec![5])));
    }

    #[test]
    fn parameters_and_patterns_declare_and_arguments_do_not() {
        assert_eq!(
            lines_of_x("f(x);\nconst g = ({ y: x }) =>\n HERE(x)"),
            Some((2, vec![3]))
        );
        assert_eq!(lines_of_x("const { a,\n x } = b;\nHERE"), Some((2, vec![])));
        assert_eq!(lines_of_x("f(a, x);\nif (x) { HERE }\ny = { a, x }"), None);
        assert_eq!(lines_of_x("a.map(x => x + 1)\nHERE"), None);
    }
}
