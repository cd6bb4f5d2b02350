//! Lowers loops and `try`.

use mcp_passport_analyzer_engine::{self as engine, Extent, Slot};

use super::{Node, Role, Scope};
use crate::builtins::order;
use crate::prelude::*;
use crate::syntax::{Catch, Expr, Loop, NEAREST};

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
