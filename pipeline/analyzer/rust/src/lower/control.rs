//! Blocks, branches, loops and `?`.

use super::Lowering;
use crate::Node;
use crate::engine::{Label, Loop, RETURN, Signal, Slot, Type, Unknown, Value, cause};
use crate::runtime::values::{Presence, Values};
use crate::runtime::{inference, iteration, places, tasks};
use crate::syntax::Syntax;

/// A loop that has called out in so many turns has any number of further ones.
const MOST_OUTSIDE_TURNS: i64 = 16;
const TURNS_PER_ROUND: usize = 32;

/// Where `break` and `continue` go.
pub(super) struct Target {
    name: Option<String>,
    exit: Label,
    /// None for a labelled block.
    next: Option<Label>,
}

fn is_item(syntax: &Syntax) -> bool {
    syntax.kind().ends_with("_item")
        || matches!(syntax.kind(), "use_declaration" | "macro_definition")
}

/// Whether a block names a variable more often than to declare it and to hand it on.
fn is_read_again(variable: &Syntax, block: &Syntax) -> bool {
    let words = block.text().split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| *word == variable.text()).count() > 2
}

impl Lowering {
    pub(super) fn control(&mut self, syntax: &Syntax) -> Option<Node> {
        let operand = syntax.named().next_back().filter(|operand| operand.kind() != "label");
        Some(match syntax.kind() {
            "block" if syntax.child("label").is_some() => {
                let exit = self.new_label();
                self.loops.push(Target {
                    name: syntax.child("label").map(|name| name.text().to_owned()),
                    exit,
                    next: None,
                });
                let body = self.scoped(|own| own.block(syntax));
                self.loops.pop();
                Node::labeled(exit, body)
            }
            "block" => self.scoped(|own| own.block(syntax)),
            "unsafe_block" | "const_block" | "else_clause" => self.expression(operand?),
            "async_block" => {
                let body = operand?;
                let function =
                    self.capturing(syntax, |own| own.function_value(Vec::new(), body, None));
                Node::unary(|m, function| Ok(tasks::future(m, function, Vec::new())), function)
            }
            "if_expression" => {
                let condition = syntax.field("condition")?;
                let then = syntax.field("consequence")?;
                let (condition, then) =
                    self.scoped(|own| (own.value(condition), own.expression(then)));
                let otherwise = syntax
                    .field("alternative")
                    .map_or(Node::NOTHING, |other| self.expression(other));
                Node::branch(condition, then, otherwise)
            }
            "let_condition" => {
                let pattern = syntax.field("pattern")?;
                let subject = self.subject(syntax.field("value")?, pattern);
                self.test(pattern, subject)
            }
            "let_chain" => {
                let parts: Vec<Node> = syntax.named().map(|part| self.value(part)).collect();
                parts.into_iter().reduce(|before, next| Node::And(Box::new([before, next])))?
            }
            "match_expression" => self.match_expression(syntax)?,
            "while_expression" | "loop_expression" | "for_expression" => self.any_loop(syntax)?,
            "return_expression" => {
                Node::jump(RETURN, operand.map_or(Node::NOTHING, |value| self.expression(value)))
            }
            "break_expression" | "continue_expression" => {
                let name = syntax.child("label").map(Syntax::text);
                let is_meant = |target: &&Target| {
                    name.map_or(target.next.is_some(), |_| target.name.as_deref() == name)
                };
                let target = self.loops.iter().rev().find(is_meant)?;
                let label =
                    if syntax.kind() == "break_expression" { target.exit } else { target.next? };
                Node::jump(label, operand.map_or(Node::NOTHING, |value| self.expression(value)))
            }
            "try_expression" => Node::unary(propagate, self.expression(operand?)),
            _ => return None,
        })
    }

    fn block(&mut self, syntax: &Syntax) -> Node {
        let (items, statements): (Vec<_>, Vec<_>) =
            self.members(syntax).into_iter().partition(|(_, node)| is_item(node));
        if !items.is_empty() {
            self.module = self.program.collect_block(self.module, items);
        }
        let mut steps = Vec::new();
        for (_, statement) in &statements {
            let lowered = match (statement.kind(), statement.named().next()) {
                ("let_declaration", _) if statement.child("ERROR").is_none() => {
                    self.let_declaration(statement, syntax)
                }
                ("expression_statement", Some(inner)) => Some(self.expression(inner)),
                _ => Some(self.expression(statement)),
            };
            let broken = || {
                Node::skipped(
                    cause::SYNTAX,
                    "some source cannot be parsed".to_owned(),
                    statement.place(),
                )
            };
            steps.push(Node::at(statement.place(), lowered.unwrap_or_else(broken)));
        }
        if statements.last().is_some_and(|(_, last)| last.text().ends_with(';')) {
            steps.push(Node::NOTHING);
        }
        Node::sequence(steps)
    }

    fn let_declaration(&mut self, syntax: &Syntax, block: &Syntax) -> Option<Node> {
        let pattern = syntax.field("pattern")?;
        if syntax.child("mutable_specifier").is_some() {
            self.mutable.insert(pattern.name().to_owned());
        }
        let Some(source) = syntax.field("value") else {
            return Some(self.bind(pattern, Node::NOTHING));
        };
        let mut value = if pattern.contains(&["ref"]) {
            self.place(source, false)
        } else {
            self.operand(source)
        };
        if let Some(ty) = syntax.field("type") {
            value = self.typed(value, ty);
        } else if source.text().ends_with(".into()")
            && !self.is_in_model()
            && is_read_again(pattern, block)
        {
            value = Node::unary(inference::converting, value);
        }
        Some(match syntax.field("alternative") {
            Some(otherwise) => {
                let otherwise = self.expression(otherwise);
                Node::branch(self.test(pattern, value), Node::NOTHING, otherwise)
            }
            None => self.bind(pattern, value),
        })
    }

    /// What a pattern is matched against: a place, if the pattern borrows from it.
    fn subject(&mut self, value: &Syntax, pattern: &Syntax) -> Node {
        if pattern.contains(&["ref"]) { self.place(value, false) } else { self.expression(value) }
    }

    /// Each arm that matches jumps to the end, so that a long `match` on an unknown does not nest.
    fn match_expression(&mut self, syntax: &Syntax) -> Option<Node> {
        let arms = self.members(syntax.field("body")?);
        let borrowing = arms
            .iter()
            .filter_map(|(_, arm)| arm.field("pattern"))
            .find(|arm| arm.contains(&["ref"]));
        let source = syntax.field("value")?;
        let subject = self.temporary();
        let end = self.new_label();
        let value = match borrowing {
            Some(pattern) => self.subject(source, pattern),
            None => self.expression(source),
        };
        let mut steps = Vec::new();
        for (position, (_, arm)) in arms.iter().enumerate() {
            let head = arm.field("pattern")?;
            let body = arm.field("value")?;
            let pattern = head.children().iter().find(|child| !child.is_comment())?;
            steps.push(self.scoped(|own| {
                let mut test = own.test(pattern, Node::Load(subject));
                if let Some(guard) = head.field("condition") {
                    test = Node::And(Box::new([test, own.value(guard)]));
                }
                let body = own.expression(body);
                match position + 1 == arms.len() {
                    true => Node::sequence(vec![test, body]),
                    false => Node::branch(test, Node::jump(end, body), Node::NOTHING),
                }
            }));
        }
        let arms = Node::labeled(end, Node::sequence(steps));
        Some(Node::custom(move |m, frame| {
            let mut run = |m: &mut crate::Machine, value| {
                m.store(frame, subject, value);
                m.eval(&arms, frame)
            };
            let value = m.eval(&value, frame)?;
            if places::is_in_doubt(m, &value) {
                places::narrow(m, &value, &mut run)
            } else {
                run(m, value)
            }
        }))
    }

    fn any_loop(&mut self, syntax: &Syntax) -> Option<Node> {
        let exit = self.new_label();
        let next = self.new_label();
        let body = syntax.field("body")?;
        let source = syntax.field("value").map(|source| self.expression(source));
        let outer = self.temporary();
        self.loops.push(Target {
            name: syntax.child("label").map(|name| name.text().to_owned()),
            exit,
            next: Some(next),
        });
        // Each turn has its own frame, for the closures that it makes.
        let (slots, turn) = self.framed(|own| {
            let head = match (syntax.field("pattern"), syntax.field("condition")) {
                (Some(pattern), _) => own.bind(pattern, Node::Load(Slot { depth: 1, ..outer })),
                (_, Some(condition)) => {
                    let condition = Node::store(Slot { depth: 1, ..outer }, own.value(condition));
                    Node::branch(condition, Node::NOTHING, Node::jump(exit, Node::NOTHING))
                }
                _ => Node::NOTHING,
            };
            Node::sequence(vec![head, Node::labeled(next, own.expression(body))])
        });
        self.loops.pop();
        let turn = Node::Scope(slots, Box::new(turn));
        let whole = match source {
            Some(source) => Node::custom(move |m, frame| {
                let source = m.eval(&source, frame)?;
                iteration::for_each(m, &source, &mut |m, item| {
                    m.store(frame, outer, item);
                    m.eval(&turn, frame)
                })
            }),
            None => repeat(turn, outer, self.temporary()),
        };
        Some(Node::labeled(exit, whole))
    }
}

/// The evaluator leaves a loop after two rounds that might each have been the last. A round here
/// goes on for as long as turns read a request, or find a `while` condition certainly true.
fn repeat(turn: Node, condition: Slot, counter: Slot) -> Node {
    let body = Node::custom(move |m, frame| {
        for _ in 0..TURNS_PER_ROUND {
            let calls = m.runtime.outside_contacts;
            let reads = m.requests_made();
            m.eval(&turn, frame)?;
            match frame.get(counter.index) {
                _ if m.runtime.outside_contacts == calls => {}
                Value::Int(turns) if turns < MOST_OUTSIDE_TURNS => {
                    m.store(frame, counter, Value::Int(turns + 1))
                }
                _ => {
                    let guard =
                        m.cause(cause::RUN_TIME_INPUT, "depends on how often a loop has turned");
                    m.repeat(&guard, &mut |m| m.eval(&turn, frame))?;
                    return Err(Signal::Stuck);
                }
            }
            if m.requests_made() == reads && !frame.get(condition.index).is(&true.into()) {
                break;
            }
        }
        Ok(Value::Undefined)
    });
    let rounds = Node::Loop(Box::new(Loop { test: Node::constant(true), body }));
    Node::sequence(vec![Node::store(counter, Node::Constant(Value::Int(0))), rounds])
}

/// `?`.
fn propagate(m: &mut crate::Machine, value: Value) -> crate::engine::Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut propagate);
    }
    match m.outcome(&value) {
        Presence::Present(inner) => Ok(inner),
        Presence::Absent(_) => Err(Signal::Jump(RETURN, m.read(value))),
        Presence::Unknown(inner, cause) => {
            let failure = m.error(Unknown::new(cause.clone(), Type::Any).into());
            m.fork(&cause, &mut |_| Err(Signal::Jump(RETURN, failure.clone())), &mut |_| {
                Ok(inner.clone())
            })
        }
    }
}
