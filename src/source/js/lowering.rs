//! From the parser's tree to our flat tables.

use std::ops::Range;

use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, AssignmentOperator, BinaryOperator, Expression, LogicalOperator, PropertyKey,
    UnaryOperator,
};
use oxc_semantic::{Scoping, Semantic};
use oxc_span::{GetSpan, Span};

use super::node::{Construct, Declared, NodeIndex, SyntaxKind, SyntaxRole, VariableIndex};
use crate::base::{Id, IdVec};

pub struct ScriptTables {
    pub nodes: IdVec<NodeIndex, Construct>,
    pub variables: IdVec<VariableIndex, Declared>,
}

/// Where the children of one of the parser's nodes go.
#[derive(Clone, Copy)]
enum Slot {
    /// It is a construct of ours, and says which role each child has.
    Kept(NodeIndex),
    /// It is left out, so its children have this role in the construct around it.
    Skipped(Option<NodeIndex>, SyntaxRole),
}

/// `shift` leads from the parser's offsets to the script's.
pub fn lower(semantic: &Semantic, shift: i64) -> ScriptTables {
    let shifted = |span: Span| -> Range<u32> {
        let offset = |parsed: u32| (i64::from(parsed) + shift).max(0) as u32;
        offset(span.start)..offset(span.end)
    };
    let tree = semantic.nodes();
    let scoping = semantic.scoping();
    let variables = scoping.symbol_ids().map(|symbol| Declared {
        binding: None,
        scope: shifted(
            tree.kind(scoping.get_node_id(scoping.symbol_scope_id(symbol)))
                .span(),
        ),
    });
    let mut tables = ScriptTables {
        nodes: IdVec::default(),
        variables: variables.collect(),
    };

    // The parser lists each node before those inside it.
    let mut slots: Vec<Slot> = Vec::with_capacity(tree.len());
    for node in tree.iter() {
        let syntax = node.kind();
        let parent_id = tree.parent_id(node.id());
        let (parent, role) = match slots.get(parent_id.index()) {
            None => (None, SyntaxRole::Inside),
            Some(&Slot::Kept(index)) => (Some(index), role_in(tree.kind(parent_id), syntax)),
            Some(&Slot::Skipped(index, role)) => (index, role),
        };
        let role = if is_type(syntax) {
            SyntaxRole::Inside
        } else {
            role
        };
        let role_inside = role_through(syntax, role);
        let needs_placeholder = role_inside != role && is_counted(role, tree.kind(parent_id));
        let placeholder = needs_placeholder.then(|| placeholder_for(syntax));
        let Some((kind, name)) = construct_of(syntax).or(placeholder) else {
            slots.push(Slot::Skipped(parent, role_inside));
            continue;
        };
        let variable = variable_of(syntax, scoping);
        let index = tables.nodes.push(Construct {
            kind,
            role,
            parent,
            end: 0,
            bytes: shifted(syntax.span()),
            name: shifted(name),
            variable,
        });
        if let (SyntaxKind::Binding, Some(variable)) = (kind, variable) {
            tables.variables[variable].binding.get_or_insert(index);
        }
        slots.push(Slot::Kept(index));
    }
    mark_ends(&mut tables.nodes);
    tables
}

fn mark_ends(nodes: &mut IdVec<NodeIndex, Construct>) {
    for index in nodes.ids().rev() {
        let end = nodes[index].end.max(index.index() as u32 + 1);
        nodes[index].end = end;
        if let Some(parent) = nodes[index].parent {
            nodes[parent].end = nodes[parent].end.max(end);
        }
    }
}

fn variable_of(syntax: AstKind, scoping: &Scoping) -> Option<VariableIndex> {
    let symbol = match syntax {
        AstKind::BindingIdentifier(name) => name.symbol_id.get(),
        AstKind::IdentifierReference(name) => {
            scoping.get_reference(name.reference_id.get()?).symbol_id()
        }
        _ => None,
    };
    Some(VariableIndex::at(symbol?.index()))
}

/// The kind of construct, and where its name is.
fn construct_of(syntax: AstKind) -> Option<(SyntaxKind, Span)> {
    let named = match syntax {
        AstKind::IdentifierReference(name) if name.name == "undefined" => {
            (SyntaxKind::Nothing, name.span)
        }
        AstKind::IdentifierReference(name) => (SyntaxKind::Name, name.span),
        // The span of a binding includes its type.
        AstKind::BindingIdentifier(name) => (
            SyntaxKind::Binding,
            Span::sized(name.span.start, name.name.len() as u32),
        ),
        AstKind::StaticMemberExpression(member) => (SyntaxKind::Member, member.property.span),
        AstKind::PrivateFieldExpression(member) => (SyntaxKind::Member, member.field.span),
        AstKind::ComputedMemberExpression(member) => match &member.expression {
            Expression::StringLiteral(key) => (SyntaxKind::Member, key.span.shrink(1)),
            _ => (SyntaxKind::Index, Span::default()),
        },
        AstKind::StringLiteral(text) => (SyntaxKind::String, text.span.shrink(1)),
        AstKind::ObjectProperty(property) => (
            SyntaxKind::Property,
            name_of_key(&property.key, property.computed),
        ),
        AstKind::BindingProperty(property) => (
            SyntaxKind::Property,
            name_of_key(&property.key, property.computed),
        ),
        AstKind::PropertyDefinition(field) => (
            SyntaxKind::ClassMember {
                is_static: field.r#static,
            },
            name_of_key(&field.key, field.computed),
        ),
        AstKind::MethodDefinition(method) => (
            SyntaxKind::ClassMember {
                is_static: method.r#static,
            },
            name_of_key(&method.key, method.computed),
        ),
        AstKind::Function(function) => (
            SyntaxKind::Function,
            Span::empty(function.params.span.start),
        ),
        AstKind::ArrowFunctionExpression(arrow) => {
            (SyntaxKind::Arrow, Span::empty(arrow.params.span.start))
        }
        AstKind::ImportDeclaration(import) if import.import_kind.is_value() => {
            (SyntaxKind::Import, import.source.span.shrink(1))
        }
        AstKind::ExportAllDeclaration(export) => (SyntaxKind::Import, export.source.span.shrink(1)),
        AstKind::ExportNamedDeclaration(export) => {
            (SyntaxKind::Import, export.source.as_ref()?.span.shrink(1))
        }
        AstKind::ImportExpression(import) => match &import.source {
            Expression::StringLiteral(module) => (SyntaxKind::Import, module.span.shrink(1)),
            _ => return None,
        },
        _ => (nameless_kind_of(syntax)?, Span::default()),
    };
    Some(named)
}

fn placeholder_for(syntax: AstKind) -> (SyntaxKind, Span) {
    match syntax {
        AstKind::NumericLiteral(number) => (SyntaxKind::Number, number.span),
        _ => (SyntaxKind::Other, Span::default()),
    }
}

fn nameless_kind_of(syntax: AstKind) -> Option<SyntaxKind> {
    Some(match syntax {
        AstKind::Program(_) => SyntaxKind::Program,
        AstKind::Class(_) => SyntaxKind::Class,
        AstKind::ForInStatement(_) => SyntaxKind::KeyLoop,
        AstKind::ForStatement(_)
        | AstKind::ForOfStatement(_)
        | AstKind::WhileStatement(_)
        | AstKind::DoWhileStatement(_) => SyntaxKind::Loop,
        AstKind::ThisExpression(_) => SyntaxKind::This,
        AstKind::CallExpression(_) => SyntaxKind::Call,
        AstKind::NewExpression(_) => SyntaxKind::New,
        AstKind::VariableDeclarator(_) => SyntaxKind::Assignment,
        AstKind::AssignmentExpression(assignment) => match assignment.operator {
            AssignmentOperator::Assign => SyntaxKind::Assignment,
            AssignmentOperator::LogicalOr | AssignmentOperator::LogicalNullish => {
                SyntaxKind::AssignmentIfMissing
            }
            AssignmentOperator::Addition => SyntaxKind::Append,
            _ => return None,
        },
        AstKind::LogicalExpression(logical) if logical.operator != LogicalOperator::And => {
            SyntaxKind::Choice
        }
        AstKind::ConditionalExpression(_) => SyntaxKind::Choice,
        AstKind::BinaryExpression(binary) => match binary.operator {
            BinaryOperator::Addition => SyntaxKind::Concatenation,
            BinaryOperator::Instanceof => SyntaxKind::InstanceOf,
            _ => return None,
        },
        AstKind::TemplateLiteral(_) => SyntaxKind::Concatenation,
        AstKind::ArrayExpression(_) => SyntaxKind::Array,
        AstKind::ObjectExpression(_) => SyntaxKind::Object,
        AstKind::ObjectPattern(_) => SyntaxKind::ObjectPattern,
        AstKind::SpreadElement(_) => SyntaxKind::Spread,
        AstKind::ReturnStatement(_) => SyntaxKind::Return,
        AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Delete => {
            SyntaxKind::Delete
        }
        AstKind::NullLiteral(_) => SyntaxKind::Nothing,
        _ => return None,
    })
}

fn name_of_key(key: &PropertyKey, is_computed: bool) -> Span {
    match key {
        PropertyKey::StringLiteral(text) => text.span.shrink(1),
        _ if is_computed => Span::default(),
        _ => key.span(),
    }
}

/// The role of a child, where its parent is one of our constructs.
fn role_in(parent: AstKind, child: AstKind) -> SyntaxRole {
    let span = child.span();
    let role_if = |is_it: bool, role| if is_it { role } else { SyntaxRole::Inside };
    let of_call = |callee: &Expression, arguments: &[Argument]| {
        if callee.span() == span {
            SyntaxRole::Callee
        } else {
            role_if(
                arguments
                    .first()
                    .is_some_and(|first| first.span().start <= span.start),
                SyntaxRole::Argument,
            )
        }
    };
    let is_value = |value: Option<&Expression>| value.is_some_and(|value| value.span() == span);
    match parent {
        AstKind::StaticMemberExpression(member) => {
            role_if(is_value(Some(&member.object)), SyntaxRole::Object)
        }
        AstKind::PrivateFieldExpression(member) => {
            role_if(is_value(Some(&member.object)), SyntaxRole::Object)
        }
        AstKind::ComputedMemberExpression(member) => {
            role_if(is_value(Some(&member.object)), SyntaxRole::Object)
        }
        AstKind::CallExpression(call) => of_call(&call.callee, &call.arguments),
        AstKind::NewExpression(new) => of_call(&new.callee, &new.arguments),
        AstKind::AssignmentExpression(assignment) if assignment.right.span() == span => {
            SyntaxRole::Value
        }
        AstKind::VariableDeclarator(declarator) if is_value(declarator.init.as_ref()) => {
            SyntaxRole::Value
        }
        AstKind::VariableDeclarator(_) | AstKind::AssignmentExpression(_) => SyntaxRole::Target,
        AstKind::ConditionalExpression(choice) => {
            role_if(choice.test.span() != span, SyntaxRole::Value)
        }
        AstKind::ObjectProperty(property) => {
            role_if(is_value(Some(&property.value)), SyntaxRole::Value)
        }
        AstKind::BindingProperty(property) => {
            role_if(property.value.span() == span, SyntaxRole::Target)
        }
        AstKind::PropertyDefinition(field) => {
            role_if(is_value(field.value.as_ref()), SyntaxRole::Value)
        }
        AstKind::MethodDefinition(_) => {
            role_if(matches!(child, AstKind::Function(_)), SyntaxRole::Value)
        }
        AstKind::ForInStatement(head) => role_if(head.body.span() == span, SyntaxRole::Body),
        AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) | AstKind::Class(_) => {
            match child {
                AstKind::BindingIdentifier(_) => SyntaxRole::Target,
                AstKind::FormalParameters(_) => SyntaxRole::Parameter,
                AstKind::FunctionBody(_) => role_if(
                    matches!(parent, AstKind::ArrowFunctionExpression(arrow) if arrow.expression),
                    SyntaxRole::Value,
                ),
                _ => SyntaxRole::Inside,
            }
        }
        AstKind::BinaryExpression(binary) => role_if(
            matches!(
                binary.operator,
                BinaryOperator::Addition | BinaryOperator::Instanceof
            ),
            SyntaxRole::Value,
        ),
        AstKind::LogicalExpression(logical) => {
            role_if(logical.operator != LogicalOperator::And, SyntaxRole::Value)
        }
        AstKind::UnaryExpression(unary) => {
            role_if(unary.operator == UnaryOperator::Delete, SyntaxRole::Target)
        }
        AstKind::TemplateLiteral(_)
        | AstKind::ArrayExpression(_)
        | AstKind::ObjectExpression(_)
        | AstKind::SpreadElement(_)
        | AstKind::ReturnStatement(_) => SyntaxRole::Value,
        _ => SyntaxRole::Inside,
    }
}

/// The role of the children of a node that is left out. A wrapper, such as `?.` or `as`, hands its own role on.
fn role_through(syntax: AstKind, own: SyntaxRole) -> SyntaxRole {
    match syntax {
        _ if own == SyntaxRole::Body => own,
        AstKind::ChainExpression(_)
        | AstKind::Argument(_)
        | AstKind::AwaitExpression(_)
        | AstKind::TSAsExpression(_)
        | AstKind::TSSatisfiesExpression(_)
        | AstKind::TSNonNullExpression(_)
        | AstKind::TSTypeAssertion(_)
        | AstKind::FormalParameters(_)
        | AstKind::FormalParameter(_)
        | AstKind::FunctionBody(_)
        | AstKind::ExpressionStatement(_) => own,
        _ => SyntaxRole::Inside,
    }
}

/// A type stands beside a value or a name, and has no role of its own.
fn is_type(syntax: AstKind) -> bool {
    syntax.is_type() || matches!(syntax, AstKind::TSTypeAnnotation(_))
}

fn is_counted(role: SyntaxRole, parent: AstKind) -> bool {
    matches!(role, SyntaxRole::Argument | SyntaxRole::Parameter)
        || matches!(parent, AstKind::ArrayExpression(_))
}
