//! Tells which errors end the program.
//!
//! The evaluator takes a side of a branch that exits as not taken. In Go the exit is usually
//! several `return err` away, so each call is told whether its error would travel all the way. Only
//! then is the side that returns it dropped; an error that the caller gets over is merged like any
//! value.

use std::rc::Rc;

use super::Lowerer;
use crate::engine::{Frame, Slot, Value};
use crate::project::types::{ERROR, INT};
use crate::runtime::call::IS_VITAL;
use crate::syntax::{Syntax, Tree, unparenthesized};

/// Statements between a call and the test of its error.
const MOST_STATEMENTS_BETWEEN: usize = 3;
/// Errors that only say that a server has stopped.
const SHUTDOWN_ERRORS: [&str; 3] = ["Canceled", "ErrServerClosed", "EOF"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stakes {
    None,
    /// The error ends the current function, and matters as much as that function's own.
    Inherited(Slot),
    Fatal,
}

impl Stakes {
    pub fn are_vital(self, frame: &Rc<Frame>) -> bool {
        match self {
            Stakes::Inherited(slot) => {
                matches!(frame.outer(slot.depth).get(slot.index), Value::Bool(true))
            }
            other => other == Stakes::Fatal,
        }
    }
}

/// Whether a call of this function never returns, or not with an error.
pub fn is_exit(callee: &str) -> bool {
    let name = callee.rsplit('.').next().unwrap_or(callee).to_lowercase();
    callee.contains(".Fatal()")
        || ["exit", "fatal", "panic", "die", "checkerr", "must"]
            .iter()
            .any(|word| name.starts_with(word))
}

/// The variable that a statement stores a call's last result in.
fn error_variable(statement: &Syntax) -> Option<&str> {
    let is_assignment = matches!(statement.kind, "short_var_declaration" | "assignment_statement");
    Some(statement.list("left").last().filter(|_| is_assignment)?.text())
}

/// The variable that a condition compares with nil, and whether it holds when that is not nil.
pub fn nil_test(condition: &Syntax) -> Option<(&Syntax, bool)> {
    let condition = unparenthesized(condition);
    let is_test = matches!(condition.token, "==" | "!=") && condition.text_of("right") == "nil";
    Some((condition.child("left").filter(|_| is_test)?, condition.token == "!="))
}

fn tests_error(condition: &Syntax, variable: &str) -> bool {
    match condition.child("left") {
        Some(left) if condition.token == "&&" => {
            SHUTDOWN_ERRORS.iter().any(|name| condition.text_of("right").contains(name))
                && tests_error(left, variable)
        }
        Some(left) if condition.token == "||" => tests_error(left, variable),
        _ => {
            nil_test(condition).is_some_and(|(tested, is_set)| is_set && tested.text() == variable)
        }
    }
}

impl Lowerer {
    pub(super) fn inherited(&self) -> Stakes {
        Stakes::Inherited(self.slot(self.function_level, IS_VITAL))
    }

    /// The stakes of the call in a statement, given the statements after it.
    pub(super) fn stakes_of(
        &self,
        statement: &Syntax,
        following: &[Syntax],
        ends_function: bool,
    ) -> Stakes {
        match error_variable(statement) {
            None | Some("_")
                if ends_function && following.is_empty() && self.results.is_empty() =>
            {
                self.inherited()
            }
            None | Some("_") => Stakes::None,
            Some(variable) => {
                let mentions = |next: &&Syntax| {
                    next.contains(&|node| node.kind == "identifier" && node.text() == variable)
                };
                following
                    .iter()
                    .take(MOST_STATEMENTS_BETWEEN + 1)
                    .find(mentions)
                    .map_or(Stakes::None, |next| self.outcome(next, variable))
            }
        }
    }

    /// What a statement does about an error in a variable.
    fn outcome(&self, statement: &Syntax, variable: &str) -> Stakes {
        let is_tested =
            statement.child("condition").is_some_and(|condition| tests_error(condition, variable));
        match statement.child("consequence") {
            Some(block) if is_tested && !block.contains(&|node| self.recovers(node)) => {
                block.statements().last().map_or(Stakes::None, |last| self.ending(last))
            }
            _ => self.ending(statement),
        }
    }

    fn ending(&self, statement: &Syntax) -> Stakes {
        match (statement.kind, statement.children.first()) {
            ("return_statement", _) if !self.recovers(statement) => self.inherited(),
            ("expression_statement", Some(call)) if is_exit(call.text_of("function")) => {
                Stakes::Fatal
            }
            _ => Stakes::None,
        }
    }

    /// Whether a statement carries on as if there had been no error.
    fn recovers(&self, node: &Tree) -> bool {
        let last =
            node.children.first().and_then(|list| list.children.last()).map(|value| value.text());
        match (node.kind, self.results.last()) {
            // `return fallback()` may well succeed.
            ("return_statement", Some(&ERROR)) => last.is_some_and(|last| {
                last == "nil" || (last.ends_with(')') && !last.to_lowercase().contains("err"))
            }),
            ("return_statement", Some(&INT)) => last == Some("0"),
            ("return_statement", result) => result.is_some(),
            (kind, _) => {
                matches!(kind, "continue_statement" | "break_statement" | "goto_statement")
            }
        }
    }
}
