//! The outline of a file, from its syntax tree. Quotes, brackets and docstrings are not in it.

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, StmtIf};
use ruff_text_size::{Ranged, TextRange};

use super::Syntax;
use crate::engine::Outline;

pub fn outline(text: &str, outline: &mut Outline) {
    let syntax = Syntax::parse(text.trim_start_matches('\u{feff}'));
    outline.open_function(0..syntax.text.len() as u32);
    Walker { outline, open: Vec::new() }.visit_body(&syntax.body);
    outline.close();
}

struct Walker<'a> {
    outline: &'a mut Outline,
    /// What each node that is being walked has left to be closed.
    open: Vec<Opened>,
}

enum Opened {
    Nothing,
    Node,
    Part,
}

fn span(range: TextRange) -> std::ops::Range<u32> {
    range.start().into()..range.end().into()
}

/// The name, value or operator of a node.
fn detail(node: AnyNodeRef) -> String {
    match node {
        AnyNodeRef::Identifier(it) => it.id.to_string(),
        AnyNodeRef::ExprName(it) => it.id.to_string(),
        AnyNodeRef::ExprAttribute(it) => it.attr.to_string(),
        AnyNodeRef::Keyword(it) => it.arg.as_ref().map(ToString::to_string).unwrap_or_default(),
        AnyNodeRef::ExprStringLiteral(it) => it.value.to_str().to_owned(),
        AnyNodeRef::BytesLiteral(it) => format!("{:?}", it.as_slice()),
        AnyNodeRef::InterpolatedStringLiteralElement(it) => it.value.to_string(),
        AnyNodeRef::InterpolatedElement(it) => format!("{:?}", it.conversion),
        AnyNodeRef::ExprNumberLiteral(it) => format!("{:?}", it.value),
        AnyNodeRef::ExprBooleanLiteral(it) => it.value.to_string(),
        AnyNodeRef::ExprBinOp(it) => format!("{:?}", it.op),
        AnyNodeRef::ExprBoolOp(it) => format!("{:?}", it.op),
        AnyNodeRef::ExprUnaryOp(it) => format!("{:?}", it.op),
        AnyNodeRef::ExprCompare(it) => format!("{:?}", it.ops),
        AnyNodeRef::StmtAugAssign(it) => format!("{:?}", it.op),
        _ => String::new(),
    }
}

impl Walker<'_> {
    fn walk_branch(&mut self, branch: &StmtIf) {
        let others = branch.elif_else_clauses.iter();
        let others = others.map(|clause| (clause.start(), clause.test.as_ref(), &clause.body));
        let first = (branch.start(), Some(&*branch.test), &branch.body);
        for (start, test, body) in std::iter::once(first).chain(others) {
            let end = body.last().map_or(start, Ranged::end);
            self.outline.open_arm(span(TextRange::new(start, end.max(start))));
            test.into_iter().for_each(|test| self.visit_expr(test));
            self.visit_body(body);
            self.outline.close();
        }
    }
}

impl<'a> SourceOrderVisitor<'a> for Walker<'_> {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        let span = span(node.range());
        let (opened, signal) = match node {
            AnyNodeRef::StmtFunctionDef(_) if self.outline.wants(span.clone()) => {
                self.outline.open_function(span);
                (Opened::Part, TraversalSignal::Traverse)
            }
            AnyNodeRef::MatchCase(_) => {
                self.outline.open_arm(span);
                (Opened::Part, TraversalSignal::Traverse)
            }
            AnyNodeRef::StmtIf(branch) => {
                self.walk_branch(branch);
                (Opened::Nothing, TraversalSignal::Skip)
            }
            AnyNodeRef::StmtExpr(it) if it.value.is_string_literal_expr() => {
                (Opened::Nothing, TraversalSignal::Skip)
            }
            AnyNodeRef::StmtFunctionDef(_) | AnyNodeRef::StringLiteral(_) => {
                (Opened::Nothing, TraversalSignal::Skip)
            }
            _ => {
                if matches!(node, AnyNodeRef::ExprCall(_)) {
                    self.outline.note_call();
                }
                self.outline.token(format!("{:?} {}", node.kind(), detail(node)));
                (Opened::Node, TraversalSignal::Traverse)
            }
        };
        self.open.push(opened);
        signal
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        match self.open.pop() {
            Some(Opened::Node) => self.outline.token(")"),
            Some(Opened::Part) => self.outline.close(),
            _ => {}
        }
    }
}
