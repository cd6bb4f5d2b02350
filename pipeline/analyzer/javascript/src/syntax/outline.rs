//! The outline of a file, from its syntax tree. Quotes, brackets and semicolons are not in that.

use std::fmt::{self, Write};

use oxc_ast::AstKind;
use oxc_ast::ast::{ArrowFunctionExpression, Function, IfStatement, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::Unit;
use crate::engine::Outline;

pub fn outline(unit: &Unit, outline: &mut Outline) {
    outline.open_function(0..unit.length as u32);
    unit.with_tree(|program, _| Walker { outline, token: String::new() }.visit_program(program));
    outline.close();
}

struct Walker<'a> {
    outline: &'a mut Outline,
    /// Room for writing one.
    token: String,
}

impl Walker<'_> {
    fn add(&mut self, token: fmt::Arguments) {
        self.token.clear();
        _ = self.token.write_fmt(token);
        self.outline.token(&self.token);
    }

    fn is_reached(&self, function: Span) -> bool {
        self.outline.wants(function.start..function.end)
    }
}

fn is_function(kind: AstKind) -> bool {
    matches!(kind, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_))
}

/// The name, value or operator of a node.
fn detail(kind: AstKind) -> Option<String> {
    Some(match kind {
        AstKind::IdentifierReference(it) => it.name.to_string(),
        AstKind::BindingIdentifier(it) => it.name.to_string(),
        AstKind::LabelIdentifier(it) => it.name.to_string(),
        AstKind::PrivateIdentifier(it) => it.name.to_string(),
        AstKind::TemplateElement(it) => it.value.raw.to_string(),
        AstKind::NumericLiteral(it) => it.value.to_string(),
        AstKind::BigIntLiteral(it) => it.value.to_string(),
        AstKind::BooleanLiteral(it) => it.value.to_string(),
        AstKind::RegExpLiteral(it) => it.regex.to_string(),
        AstKind::BinaryExpression(it) => it.operator.as_str().to_owned(),
        AstKind::LogicalExpression(it) => it.operator.as_str().to_owned(),
        AstKind::UnaryExpression(it) => it.operator.as_str().to_owned(),
        AstKind::UpdateExpression(it) => format!("{}{}", it.operator.as_str(), it.prefix),
        AstKind::AssignmentExpression(it) => it.operator.as_str().to_owned(),
        _ => return None,
    })
}

impl<'a> Visit<'a> for Walker<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let span = kind.span().start..kind.span().end;
        match kind {
            _ if is_function(kind) => self.outline.open_function(span),
            AstKind::SwitchCase(_) => self.outline.open_arm(span),
            AstKind::BlockStatement(_) | AstKind::EmptyStatement(_) => {}
            // A key may be written with quotes or without.
            AstKind::IdentifierName(it) => self.add(format_args!("'{}", it.name)),
            AstKind::StringLiteral(it) => self.add(format_args!("'{}", it.value)),
            _ => {
                if matches!(kind, AstKind::CallExpression(_) | AstKind::NewExpression(_)) {
                    self.outline.note_call();
                }
                self.add(format_args!("{:?} {}", kind.ty(), detail(kind).unwrap_or_default()));
            }
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        match kind {
            _ if is_function(kind) => self.outline.close(),
            AstKind::SwitchCase(_) => self.outline.close(),
            AstKind::BlockStatement(_) | AstKind::EmptyStatement(_) => {}
            _ => self.outline.token(")"),
        }
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        if self.is_reached(function.span) {
            walk::walk_function(self, function, flags);
        }
    }

    fn visit_arrow_function_expression(&mut self, function: &ArrowFunctionExpression<'a>) {
        if self.is_reached(function.span) {
            walk::walk_arrow_function_expression(self, function);
        }
    }

    fn visit_if_statement(&mut self, branch: &IfStatement<'a>) {
        self.outline.open_arm(branch.span.start..branch.consequent.span().end);
        self.visit_expression(&branch.test);
        self.visit_statement(&branch.consequent);
        self.outline.close();
        match &branch.alternate {
            Some(Statement::IfStatement(next)) => self.visit_if_statement(next),
            Some(last) => {
                self.outline.open_arm(last.span().start..last.span().end);
                self.visit_statement(last);
                self.outline.close();
            }
            None => {}
        }
    }
}
