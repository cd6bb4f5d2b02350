//! Lowers loops and `try`.

use mcp_passport_analyzer_engine::{self as engine, Extent, Slot};

use super::{Node, Role, Scope};
use crate::builtins::{edits, order};
use crate::prelude::*;
use crate::syntax::{Catch, Expr, Loop, NEAREST, Target};

impl Scope {
    pub(super) fn attempt(
        &mut self,
        body: &Expr,
        catches: &[Catch],
        finally: Option<&Expr>,
    ) -> Node {
        let body = self.lower(body);
        let finally = finally.map(|code| self.lower(code));
        let handler = (!catches.is_empty()).then(|| self.block(|scope| scope.handler(catches)));
        Node::Try(Box::new(engine::Try { body, handler, finally }))
    }

    pub(super) fn repeat(&mut self, parts: &Loop) -> Node {
        let label = parts.label.as_deref().unwrap_or(NEAREST);
        self.labeled(&[NEAREST, label], |scope| {
            let head = scope.lower(&parts.head);
            let iterator = asked_iterator(parts).map(|iterator| scope.lower(iterator));
            let item =
                parts.variable.as_ref().map(|_| scope.declare(&"<item>".into(), Role::Local, None));
            // Each turn has its own frame, for the lambdas made in it.
            scope.sizes.push(0);
            let mut turn = Vec::new();
            if let (Some(name), Some(item)) = (&parts.variable, item) {
                turn.push(Node::store(
                    scope.declare(name, Role::Local, None),
                    Node::Load(Slot { depth: 1, ..item }),
                ));
            }
            turn.push(scope.labeled(
                &[&format!("continue {NEAREST}"), &format!("continue {label}")],
                |scope| scope.lower(&parts.body),
            ));
            turn.push(scope.lower(&parts.update));
            let body = Node::Scope(scope.sizes.pop().unwrap_or(0), Box::new(Node::sequence(turn)));
            match item {
                Some(item) => Node::custom(move |m, frame| {
                    let items = m.eval(&head, frame)?;
                    let turn = &mut |m: &mut Machine, value| {
                        m.store(frame, item, value);
                        m.eval(&body, frame)
                    };
                    m.read_query(&items, Extent::Whole, &mut |m, items| {
                        order::for_each(m, &items, turn)
                    })
                }),
                None if let Some(iterator) = iterator => {
                    let body = Rc::new(body);
                    let turn = body.clone();
                    let unordered = Node::custom(move |m, frame| {
                        let iterator = m.eval(&iterator, frame)?;
                        edits::walk_in_any_order(m, &iterator, &mut |m| m.eval(&turn, frame))?;
                        Ok(Value::Null)
                    });
                    let body = Node::custom(move |m, frame| m.eval(&body, frame));
                    Node::sequence(vec![
                        unordered,
                        Node::Loop(Box::new(engine::Loop { test: head, body })),
                    ])
                }
                None => Node::Loop(Box::new(engine::Loop { test: head, body })),
            }
        })
    }

    fn handler(&mut self, catches: &[Catch]) -> (Slot, Node) {
        let error = Str::from("<error>");
        let slot = self.declare(&error, Role::Local, None);
        let handler = catches.iter().rev().fold(
            Node::Throw(Box::new(Node::Load(slot))),
            |otherwise, catch| {
                let tests = catch.types.iter().map(|ty| {
                    self.lower(&Expr::Is(Box::new(Expr::Name(error.clone())), ty.clone()))
                });
                let test = tests
                    .reduce(|first, second| Node::Or(Box::new([first, second])))
                    .unwrap_or(Node::constant(true));
                let body = Expr::Block(vec![
                    Expr::Declare(catch.name.clone(), None, Box::new(Expr::Name(error.clone()))),
                    catch.body.clone(),
                ]);
                Node::branch(test, self.lower(&body), otherwise)
            },
        );
        (slot, handler)
    }
}

/// The variable of which a loop first asks whether it has more.
fn asked_iterator(parts: &Loop) -> Option<&Expr> {
    fn asked(test: &Expr) -> Option<&Expr> {
        let Expr::Call(call) = test else { return None };
        let Target::Value(receiver) = &call.target else { return None };
        matches!(call.name.as_str(), "hasNext" | "hasMoreElements").then_some(receiver)
    }
    // In a class file, the body starts by putting the variable on the stack and asking that.
    let in_body = || match first_steps(&parts.body)[..] {
        [Expr::Assign(load), Expr::Assign(test)] if matches!(parts.head, Expr::Constant(_)) => {
            asked(&test[1]).map(|_| &load[1])
        }
        _ => None,
    };
    asked(&parts.head).or_else(in_body).filter(|iterator| matches!(iterator, Expr::Name(_)))
}

/// The first two statements that code runs.
fn first_steps(code: &Expr) -> Vec<&Expr> {
    match code {
        Expr::Run(steps) => steps.iter().flat_map(first_steps).take(2).collect(),
        Expr::Labeled(_, body) | Expr::Try(body, ..) => first_steps(body),
        step => vec![step],
    }
}
