//! The outline of a file, from its syntax tree. Quotes, brackets and semicolons are not in that.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{IfStatement, Statement};
use oxc_ast_visit::Visit;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use crate::engine::Outline;

pub fn outline(path: &str, text: &str, outline: &mut Outline) {
    let is_typescript = path.trim_end_matches('x').ends_with("ts");
    let source_type =
        SourceType::unambiguous().with_typescript(is_typescript).with_jsx(path.ends_with('x'));
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    // Places count from after a byte order mark.
    let text = text.trim_start_matches('\u{feff}');
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, source_type).with_options(options).parse();
    outline.open_function(0..text.len() as u32);
    Walker { outline, skipped: 0 }.visit_program(&parsed.program);
    outline.close();
}

struct Walker<'a> {
    outline: &'a mut Outline,
    /// How deep the walk is in a function that no call has reached.
    skipped: u32,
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
        if self.skipped > 0 || is_function(kind) && !self.outline.wants(span.clone()) {
            self.skipped += 1;
            return;
        }
        match kind {
            _ if is_function(kind) => self.outline.open_function(span),
            AstKind::SwitchCase(_) => self.outline.open_arm(span),
            AstKind::BlockStatement(_) | AstKind::EmptyStatement(_) => {}
            // A key may be written with quotes or without.
            AstKind::IdentifierName(it) => self.outline.token(format!("'{}", it.name)),
            AstKind::StringLiteral(it) => self.outline.token(format!("'{}", it.value)),
            _ => {
                if matches!(kind, AstKind::CallExpression(_) | AstKind::NewExpression(_)) {
                    self.outline.note_call();
                }
                self.outline.token(format!("{:?} {}", kind.ty(), detail(kind).unwrap_or_default()));
            }
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        match kind {
            _ if self.skipped > 0 => self.skipped -= 1,
            _ if is_function(kind) => self.outline.close(),
            AstKind::SwitchCase(_) => self.outline.close(),
            AstKind::BlockStatement(_) | AstKind::EmptyStatement(_) => {}
            _ => self.outline.token(")"),
        }
    }

    fn visit_if_statement(&mut self, branch: &IfStatement<'a>) {
        if self.skipped > 0 {
            return;
        }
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
