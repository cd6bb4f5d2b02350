//! `try` and `with` statements.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::generators::range_of;
use super::{FALSE, Lowerer, NONE, TRUE};
use crate::Node;
use crate::engine::{Slot, Try, cause};
use crate::runtime::errors::Catches;
use crate::runtime::{calls, errors};

type Handler = ast::ExceptHandlerExceptHandler;

fn attempt(body: Node, handler: Option<(Slot, Node)>, finally: Option<Node>) -> Node {
    Node::Try(Box::new(Try { body, handler, finally }))
}

fn throw(error: Slot) -> Node {
    Node::Throw(Box::new(Node::Load(error)))
}

impl Lowerer<'_> {
    pub(super) fn with_statement(&mut self, with: &ast::StmtWith, position: usize) -> Node {
        let Some(item) = with.items.get(position) else { return self.block(&with.body) };
        let [manager, error, is_open] = [(); 3].map(|()| self.scope.temporary());
        let is_async = with.is_async;
        let made = Node::store(manager, self.expression(&item.context_expr));
        let entered = Node::custom(move |m, frame| {
            m.eval(&made, frame).and_then(|manager| calls::enter(m, manager, is_async))
        });
        let entered = match &item.optional_vars {
            Some(target) => self.assign(target, entered),
            None => entered,
        };
        let body = self.nested(item, |l| l.with_statement(with, position + 1));
        let exit = |error: Node| {
            Node::custom(move |m, frame| {
                let error = m.eval(&error, frame)?;
                calls::exit(m, frame.get(manager.index), error, is_async)
            })
        };
        let handler = Node::sequence(vec![
            Node::store(is_open, FALSE),
            Node::branch(exit(Node::Load(error)), NONE, throw(error)),
        ]);
        let finally = self.unless_seeking(Node::branch(Node::Load(is_open), exit(NONE), NONE));
        Node::sequence(vec![
            self.unless_seeking(entered),
            Node::store(is_open, TRUE),
            attempt(body, Some((error, handler)), Some(finally)),
        ])
    }

    pub(super) fn try_statement(&mut self, statement: &ast::StmtTry) -> Node {
        let handlers = statement.handlers.iter();
        let handlers: Vec<_> = handlers.map(|ast::ExceptHandler::ExceptHandler(it)| it).collect();
        let mut body = self.guarded_block(&statement.body, &handlers);
        if let Some(range) = handlers.iter().map(|it| it.range).reduce(TextRange::cover) {
            let error = self.scope.temporary();
            if self.sought.is_some() {
                body = Node::branch(self.or_within(range, FALSE), throw(error), body);
            }
            self.last_label += 1;
            let end = self.last_label;
            let mut handler = self.handlers(&handlers, error, statement);
            if !statement.orelse.is_empty() {
                handler = Node::jump(end, handler);
            }
            body = attempt(body, Some((error, handler)), None);
            if !statement.orelse.is_empty() {
                body =
                    Node::labeled(end, Node::sequence(vec![body, self.block(&statement.orelse)]));
            }
        }
        if statement.finalbody.is_empty() {
            return body;
        }
        let finally = self.in_one_piece(|l| l.block(&statement.finalbody));
        attempt(body, None, Some(self.unless_seeking(finally)))
    }

    fn guarded_block(&mut self, block: &[Stmt], handlers: &[&Handler]) -> Node {
        let names = |wanted: &[&str]| {
            handlers.iter().any(|handler| names_any(handler.type_.as_deref(), wanted))
        };
        let is_bare = handlers.iter().any(|it| it.type_.is_none()) || names(&["BaseException"]);
        let is_needed = handlers.iter().all(|handler| gives_up(&handler.body));
        let import = names(&["ImportError", "ModuleNotFoundError"]) && !is_needed;
        let catches = Catches {
            import,
            attribute: names(&["AttributeError"]),
            exit: is_bare || names(&["SystemExit"]),
        };
        let may_fail = import || (is_bare || names(&["Exception"])) && !is_needed;
        let outer = std::mem::replace(&mut self.imports_may_fail, may_fail);
        let body = self.block(block);
        self.imports_may_fail = outer;
        if catches == Catches::default() {
            return body;
        }
        Node::custom(move |m, frame| errors::ready_for(m, catches, |m| m.eval(&body, frame)))
    }

    fn handlers(&mut self, handlers: &[&Handler], error: Slot, statement: &ast::StmtTry) -> Node {
        if statement.is_star {
            let reason = "`except*` is not modelled".to_owned();
            let skipped = Node::skipped(cause::UNMODELLED_FEATURE, reason, self.place(statement));
            // One that only explains a failure ends the program, whichever errors it takes.
            let is_needed = handlers.iter().all(|handler| gives_up(&handler.body));
            return if is_needed { throw(error) } else { skipped };
        }
        let mut arms = Vec::new();
        for handler in handlers {
            let test = match &handler.type_ {
                Some(class) => {
                    Node::binary(errors::matches, Node::Load(error), self.expression(class))
                }
                None => TRUE,
            };
            let block = self.block(&handler.body);
            let is_model = self.unit.is_model();
            let mut body = Node::custom(move |m, frame| {
                errors::handling(m, frame.get(error.index), is_model, |m| m.eval(&block, frame))
            });
            if let Some(name) = &handler.name {
                let bind = self.unless_seeking(self.store(name, Node::Load(error)));
                let unbind = self.unless_seeking(self.store(name, Node::NOTHING));
                body = Node::sequence(vec![bind, attempt(body, None, Some(unbind))]);
            }
            arms.push((self.or_within(range_of(&handler.body), test), body));
        }
        self.first_of(arms, throw(error), &statement.range())
    }
}

fn names_any(classes: Option<&Expr>, wanted: &[&str]) -> bool {
    match classes {
        Some(Expr::Name(name)) => wanted.contains(&name.id.as_str()),
        Some(Expr::Tuple(tuple)) => {
            tuple.iter().filter(|class| class.is_name_expr()).any(|c| names_any(Some(c), wanted))
        }
        _ => false,
    }
}

/// A handler that raises or exits only explains a failure: what it guards is needed.
fn gives_up(handler: &[Stmt]) -> bool {
    match handler.last() {
        Some(Stmt::Raise(_)) => true,
        Some(Stmt::Expr(line)) => line.value.as_call_expr().is_some_and(|call| match &*call.func {
            Expr::Name(name) => name.id == "exit",
            Expr::Attribute(attribute) => attribute.attr.as_str() == "exit",
            _ => false,
        }),
        _ => false,
    }
}
