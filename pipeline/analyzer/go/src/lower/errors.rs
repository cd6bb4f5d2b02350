//! Keeps the paths on which a call has failed apart from the others, until its error is tested.
//!
//! Merged at the function's end, they would put all its work in doubt, though most errors end the
//! program a few `return err` later.

use super::Lowerer;
use crate::Node;
use crate::runtime::errors;
use crate::syntax::{Syntax, unparenthesized};

/// Statements between a call and the test of its error.
const MOST_STATEMENTS_BETWEEN: usize = 3;

/// The variable that a condition compares with nil, and whether it holds when that is not nil.
pub fn nil_test(condition: &Syntax) -> Option<(&Syntax, bool)> {
    let condition = unparenthesized(condition);
    let is_test = matches!(condition.token, "==" | "!=") && condition.text_of("right") == "nil";
    Some((condition.child("left").filter(|_| is_test)?, condition.token == "!="))
}

/// The call that a statement makes before anything else.
fn leading_call(statement: &Syntax) -> Option<&Syntax> {
    let expressions = match statement.kind {
        "if_statement" => return leading_call(statement.child("initializer")?),
        "short_var_declaration" | "assignment_statement" => statement.list("right"),
        "return_statement" => &statement.children.first()?.children,
        "expression_statement" => statement.children.first()?.list("arguments"),
        _ => return None,
    };
    let [call] = expressions else { return None };
    let is_plain_name = |node: &Syntax| !node.contains(&|part| part.kind == "call_expression");
    let callee = statement.children.first().and_then(|outer| outer.child("function"));
    let is_first = callee.is_none_or(is_plain_name);
    (call.kind == "call_expression" && is_first && !statement.has_error).then_some(call)
}

/// How many statements it takes to get to the next use of the first one's last variable.
fn reach(statements: &[Syntax]) -> usize {
    let Some(variable) = statements[0].list("left").last() else { return 1 };
    let mentions = |next: &Syntax| {
        next.contains(&|node| node.kind == "identifier" && node.text() == variable.text())
    };
    let following = statements[1..].iter().take(MOST_STATEMENTS_BETWEEN + 1);
    following.into_iter().position(mentions).map_or(1, |between| between + 2)
}

impl Lowerer {
    /// Statements that follow one another, of which only the first may have a label.
    pub(super) fn stretch(&mut self, mut statements: &[Syntax]) -> Vec<Node> {
        let mut nodes = Vec::new();
        while let Some(first) = statements.first() {
            let Some(call) = leading_call(first).filter(|call| self.may_give_error(call)) else {
                nodes.push(self.statement(first, None));
                statements = &statements[1..];
                continue;
            };
            let (tested, rest) = statements.split_at(reach(statements));
            nodes.push(self.call_and_test(call, tested));
            statements = rest;
        }
        nodes
    }

    fn call_and_test(&mut self, call: &Syntax, statements: &[Syntax]) -> Node {
        let first = &statements[0];
        let receivers = first.child("initializer").unwrap_or(first).list("left").len();
        let lowered = self.call(call, true);
        let results = self.declare(None);
        self.made_calls.push((call.clone(), results));
        let mut nodes = vec![self.statement(first, None)];
        self.made_calls.pop();
        nodes.extend(self.stretch(&statements[1..]));
        let test = Node::sequence(nodes);
        Node::custom(move |m, frame| {
            errors::apart(
                m,
                &mut |m| m.eval(&lowered, frame).and_then(|all| errors::part(m, all, receivers)),
                &mut |m, all| {
                    m.store(frame, results, all);
                    m.eval(&test, frame).map(|_| Default::default())
                },
            )
        })
    }

    /// False for a conversion or a built-in.
    fn may_give_error(&self, call: &Syntax) -> bool {
        call.child("function").is_some_and(|callee| {
            let is_builtin =
                callee.kind == "identifier" && self.program.meaning(&self.scope, callee).is_none();
            !is_builtin && self.program.as_type(&self.scope, callee).is_none()
        })
    }
}
