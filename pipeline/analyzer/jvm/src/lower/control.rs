//! Lowers loops and `try`.

use mcp_passport_analyzer_engine::{self as engine, Slot};

use super::{Node, Role, Scope};
use crate::builtins::order;
use crate::prelude::*;
use crate::syntax::{Catch, Expr, Loop, NEAREST, Target, last_segment};

/// The name that `Class.forName` is given at the start of a block, as in a test for an optional
/// library.
fn sought_class(code: &Expr) -> Option<&Expr> {
    match code {
        Expr::Block(all) | Expr::Run(all) => sought_class(all.first()?),
        Expr::Declare(_, _, value) | Expr::Return(_, value) => sought_class(value),
        Expr::Assign(parts) => sought_class(&parts[1]),
        Expr::Call(call) => match &call.target {
            Target::Value(Expr::Name(class))
                if class.as_str() == "Class" && call.name.as_str() == "forName" =>
            {
                Some(&call.arguments.first()?.value).filter(|name| name.is_repeatable())
            }
            Target::Value(receiver) => sought_class(receiver),
            _ => None,
        },
        _ => None,
    }
}

fn is_absent_class(m: &mut Machine, name: Value) -> Flow {
    let is_there = |name: &Str| {
        name.starts_with("java.") || m.runtime.program.class(&name.replace('$', ".")).is_some()
    };
    Ok(if name.as_str().is_some_and(is_there) {
        false.into()
    } else {
        m.unknown_from_any([&name], Sort::Bool, "whether a class is on the class path is not known")
    })
}

impl Scope {
    pub(super) fn attempt(
        &mut self,
        body: &Expr,
        catches: &[Catch],
        finally: Option<&Expr>,
    ) -> Node {
        let attempt =
            |body, handler, finally| Node::Try(Box::new(engine::Try { body, handler, finally }));
        let is_caught = catches.iter().flat_map(|catch| &catch.types).any(|ty| {
            matches!(
                last_segment(&ty.name),
                "ClassNotFoundException"
                    | "ReflectiveOperationException"
                    | "Exception"
                    | "Throwable"
            )
        });
        let sought = sought_class(body).filter(|_| is_caught).map(|name| self.lower(name));
        let body = self.lower(body);
        let finally = finally.map(|code| self.lower(code));
        let handler = (!catches.is_empty()).then(|| self.block(|scope| scope.handler(catches)));
        match (sought, handler) {
            // A side of a branch that throws is not taken, so the branch must lie around the
            // handler.
            (Some(name), Some((slot, handler))) => {
                let handler = Rc::new(handler);
                let handled = |body| {
                    let handler = handler.clone();
                    attempt(
                        body,
                        Some((slot, Node::custom(move |m, frame| m.eval(&handler, frame)))),
                        None,
                    )
                };
                let failure = Node::custom(|m, _| {
                    Err(m.fail("ClassNotFoundException", m.unmodelled("a message")))
                });
                attempt(
                    Node::branch(
                        Node::unary(is_absent_class, name),
                        handled(failure),
                        handled(body),
                    ),
                    None,
                    finally,
                )
            }
            (_, handler) => attempt(body, handler, finally),
        }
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
                    order::in_any_order(m, &items, |m| {
                        m.for_each(&items, turn).map(|()| Value::Null)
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
