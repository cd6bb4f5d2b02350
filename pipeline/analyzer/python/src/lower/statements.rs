//! Statements.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::scope::{ScopeKind, bound_by_import};
use super::{FALSE, LoopLabels, Lowerer, NAMESPACE, NONE, TRUE, expressions};
use crate::Node;
use crate::builtins::lists;
use crate::engine::{Loop, RETURN, Slot, Try, Value, cause, limits};
use crate::runtime::errors::Catches;
use crate::runtime::{
    attributes, calls, errors, imports, iteration, operators, subscripts, variables,
};
use crate::syntax::blocks;

impl Lowerer<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Node {
        Node::sequence(self.statements(block))
    }

    pub(super) fn statements(&mut self, block: &[Stmt]) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(block.len() + 1);
        for statement in block {
            let is_prose =
                matches!(statement, Stmt::Expr(line) if line.value.is_string_literal_expr());
            if !is_prose || self.scope.kind == ScopeKind::Dynamic {
                nodes.push(Node::at(
                    self.place(statement),
                    self.nested(statement, |l| l.statement(statement)),
                ));
            }
        }
        nodes
    }

    fn statement(&mut self, statement: &Stmt) -> Node {
        match statement {
            Stmt::Expr(line) => self.expression(&line.value),
            Stmt::Assign(assign) => {
                let value = self.expression(&assign.value);
                if let [target] = &assign.targets[..] {
                    return self.assign(target, value);
                }
                let held = self.scope.temporary();
                let stores =
                    assign.targets.iter().map(|target| self.assign(target, Node::Load(held)));
                Node::sequence(std::iter::once(Node::store(held, value)).chain(stores).collect())
            }
            Stmt::AugAssign(assign) => self.augmented_assignment(assign),
            Stmt::AnnAssign(assign) => self.annotated_assignment(assign),
            Stmt::Delete(delete) => {
                Node::sequence(delete.targets.iter().map(|target| self.delete(target)).collect())
            }
            Stmt::FunctionDef(function) => self.function_definition(function),
            Stmt::ClassDef(class) => self.class_definition(class),
            Stmt::TypeAlias(alias) => self.type_alias(alias),
            Stmt::Return(result) if self.is_function => {
                Node::jump(RETURN, self.optional(result.value.as_deref()))
            }
            Stmt::If(choice) => self.if_statement(choice),
            Stmt::For(each) => {
                let iterable = self.expression(
                    super::walks::dictionary_walked(&each.target, &each.iter).unwrap_or(&each.iter),
                );
                let mut gathered = Vec::new();
                if self.unit.file != 0 {
                    find_gathered(&each.body, &mut gathered);
                }
                let held = self.scope.temporary();
                let walk = self.walk(&each.target, &each.iter, Node::store(held, iterable));
                let repeat = self.looping(&each.body, &each.orelse, walk);
                if gathered.is_empty() {
                    return repeat;
                }
                // What a loop over a set gathers is in an order that changes from run to run.
                let doubted = gathered.into_iter().map(|name| {
                    self.store(
                        name,
                        Node::binary(lists::gathered_from, self.load(name), Node::Load(held)),
                    )
                });
                let is_unordered = Node::unary(
                    |m, it| Ok(lists::order_doubt(m, &it).is_some().into()),
                    Node::Load(held),
                );
                Node::sequence(vec![
                    repeat,
                    Node::branch(is_unordered, Node::sequence(doubted.collect()), NONE),
                ])
            }
            Stmt::While(repeat) => {
                let test = self.expression(&repeat.test);
                self.looping(&repeat.body, &repeat.orelse, |body| {
                    Node::Loop(Box::new(Loop { test, body }))
                })
            }
            Stmt::Break(_) => self.loops.last_mut().map_or(NONE, |labels| {
                labels.is_exited = true;
                Node::jump(labels.exit, NONE)
            }),
            Stmt::Continue(_) => self.loops.last_mut().map_or(NONE, |labels| {
                labels.is_continued = true;
                Node::jump(labels.next, NONE)
            }),
            Stmt::With(with) => self.with_statement(&with.items, &with.body),
            Stmt::Match(choice) => self.match_statement(choice),
            Stmt::Try(attempt) => self.try_statement(attempt),
            Stmt::Raise(raise) => match (&raise.exc, self.handling.last()) {
                (Some(error), _) => Node::unary(errors::raise, self.expression(error)),
                (None, Some(error)) => Node::Throw(Box::new(Node::Load(*error))),
                (None, None) => Node::custom(|m, _| {
                    Err(errors::fail(m, "RuntimeError", "an error is raised again"))
                }),
            },
            Stmt::Assert(assertion) => {
                let failure =
                    Node::unary(errors::fail_assertion, self.optional(assertion.msg.as_deref()));
                Node::branch(self.expression(&assertion.test), NONE, failure)
            }
            Stmt::Import(import) => {
                Node::sequence(import.names.iter().map(|alias| self.import(alias)).collect())
            }
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) => NONE,
            Stmt::Return(_) | Stmt::IpyEscapeCommand(_) => Node::custom(|m, _| {
                Ok(variables::skip(m, cause::SYNTAX, "a statement is not valid here"))
            }),
        }
    }

    pub(super) fn assign(&mut self, target: &Expr, value: Node) -> Node {
        match target {
            Expr::Name(name) => self.store(&name.id, value),
            Expr::Attribute(attribute) => {
                let object = self.expression(&attribute.value);
                let key = self.key(&attribute.attr);
                Node::custom(move |m, frame| {
                    let value = m.eval(&value, frame)?;
                    let object = m.eval(&object, frame)?;
                    attributes::set(m, object, &key, value)
                })
            }
            Expr::Subscript(subscript) => {
                let object = self.expression(&subscript.value);
                let key = self.expression(&subscript.slice);
                Node::custom(move |m, frame| {
                    let value = m.eval(&value, frame)?;
                    let object = m.eval(&object, frame)?;
                    let key = m.eval(&key, frame)?;
                    subscripts::set(m, object, key, value)
                })
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let star = elts.iter().position(Expr::is_starred_expr);
                let held = self.scope.temporary();
                let stores: Vec<Node> = elts
                    .iter()
                    .map(|element| self.nested(element, |l| l.assign(element, Node::Load(held))))
                    .collect();
                Node::custom(move |m, frame| {
                    let value = m.eval(&value, frame)?;
                    for (part, store) in
                        iteration::unpack(m, &value, stores.len(), star)?.into_iter().zip(&stores)
                    {
                        m.store(frame, held, part);
                        m.eval(store, frame)?;
                    }
                    Ok(Value::Null)
                })
            }
            Expr::Starred(starred) => self.assign(&starred.value, value),
            _ => value,
        }
    }

    fn delete(&mut self, target: &Expr) -> Node {
        match target {
            Expr::Name(name) => self.store(&name.id, Node::NOTHING),
            Expr::Attribute(attribute) => {
                let key = Node::constant(self.key(&attribute.attr));
                Node::binary(attributes::delete, self.expression(&attribute.value), key)
            }
            Expr::Subscript(subscript) => Node::binary(
                subscripts::delete,
                self.expression(&subscript.value),
                self.expression(&subscript.slice),
            ),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                Node::sequence(
                    elts.iter()
                        .map(|element| self.nested(element, |l| l.delete(element)))
                        .collect(),
                )
            }
            _ => NONE,
        }
    }

    fn augmented_assignment(&mut self, assign: &ast::StmtAugAssign) -> Node {
        let operator = expressions::operator(assign.op);
        let operand = self.expression(&assign.value);
        match &*assign.target {
            Expr::Name(name) => {
                let old = self.load(&name.id);
                let new = Node::custom(move |m, frame| {
                    let old = m.eval(&old, frame)?;
                    let operand = m.eval(&operand, frame)?;
                    operators::in_place(m, operator, old, operand)
                });
                self.store(&name.id, new)
            }
            Expr::Attribute(attribute) => {
                let object = self.expression(&attribute.value);
                let key = self.key(&attribute.attr);
                Node::custom(move |m, frame| {
                    let object = m.eval(&object, frame)?;
                    let old = attributes::get(m, object.clone(), &key)?;
                    let operand = m.eval(&operand, frame)?;
                    let new = operators::in_place(m, operator, old, operand)?;
                    attributes::set(m, object, &key, new)
                })
            }
            Expr::Subscript(subscript) => {
                let object = self.expression(&subscript.value);
                let key = self.expression(&subscript.slice);
                Node::custom(move |m, frame| {
                    let object = m.eval(&object, frame)?;
                    let key = m.eval(&key, frame)?;
                    let old = subscripts::get(m, object.clone(), key.clone())?;
                    let operand = m.eval(&operand, frame)?;
                    let new = operators::in_place(m, operator, old, operand)?;
                    subscripts::set(m, object, key, new)
                })
            }
            _ => operand,
        }
    }

    fn annotated_assignment(&mut self, assign: &ast::StmtAnnAssign) -> Node {
        let mut nodes = Vec::new();
        if let Some(value) = &assign.value {
            let value = self.expression(value);
            nodes.push(self.assign(&assign.target, value));
        }
        if let (ScopeKind::Class, Expr::Name(name)) = (self.scope.kind, &*assign.target) {
            let key = self.key(&name.id);
            let annotation = self.annotation(&assign.annotation);
            let table = self.intern("__annotations__");
            nodes.push(Node::custom(move |m, frame| {
                let annotation = m.eval(&annotation, frame)?;
                variables::annotate(m, &frame.get(NAMESPACE), &table, &key, annotation)
            }));
        }
        Node::sequence(nodes)
    }

    fn if_statement(&mut self, choice: &ast::StmtIf) -> Node {
        let mut arms = vec![(self.expression(&choice.test), self.block(&choice.body))];
        let mut otherwise = NONE;
        for clause in &choice.elif_else_clauses {
            match &clause.test {
                Some(test) => arms.push((self.expression(test), self.block(&clause.body))),
                None => otherwise = self.block(&clause.body),
            }
        }
        self.first_of(arms, otherwise, choice)
    }

    /// Runs the first arm whose test holds.
    pub(super) fn first_of(
        &self,
        mut arms: Vec<(Node, Node)>,
        mut otherwise: Node,
        statement: &impl Ranged,
    ) -> Node {
        if arms.len() > limits::SYNTAX_DEPTH as usize {
            arms.truncate(limits::SYNTAX_DEPTH as usize);
            let skip = Node::custom(|m, _| {
                Ok(variables::skip(m, cause::LIMIT, "a statement has too many branches"))
            });
            otherwise = Node::at(self.place(statement), skip);
        }
        arms.into_iter()
            .rev()
            .fold(otherwise, |otherwise, (test, then)| Node::branch(test, then, otherwise))
    }

    fn looping(
        &mut self,
        body: &[Stmt],
        orelse: &[Stmt],
        repeat: impl FnOnce(Node) -> Node,
    ) -> Node {
        self.last_label += 2;
        let exit = self.last_label - 1;
        let next = self.last_label;
        self.loops.push(LoopLabels { exit, next, is_exited: false, is_continued: false });
        let body = self.block(body);
        let labels = self.loops.pop().expect("pushed above");
        let mut nodes =
            vec![repeat(if labels.is_continued { Node::labeled(next, body) } else { body })];
        nodes.extend(self.statements(orelse));
        if labels.is_exited {
            Node::labeled(exit, Node::sequence(nodes))
        } else {
            Node::sequence(nodes)
        }
    }

    fn with_statement(&mut self, items: &[ast::WithItem], body: &[Stmt]) -> Node {
        let Some((item, rest)) = items.split_first() else { return self.block(body) };
        let [manager, error] = [(); 2].map(|()| self.scope.temporary());
        let entered =
            Node::unary(calls::enter, Node::store(manager, self.expression(&item.context_expr)));
        let entered = match &item.optional_vars {
            Some(target) => self.assign(target, entered),
            None => entered,
        };
        let body = self.nested(item, |l| l.with_statement(rest, body));
        let exit = || Node::binary(calls::exit, Node::Load(manager), Node::Load(error));
        let handler = Node::branch(exit(), NONE, Node::Throw(Box::new(Node::Load(error))));
        let finally = Node::branch(
            Node::unary(|_, error| Ok(error.is_nullish().into()), Node::Load(error)),
            exit(),
            NONE,
        );
        let attempt = Try { body, handler: Some((error, handler)), finally: Some(finally) };
        Node::sequence(vec![entered, Node::store(error, NONE), Node::Try(Box::new(attempt))])
    }

    fn try_statement(&mut self, attempt: &ast::StmtTry) -> Node {
        let handlers: Vec<_> =
            attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(found)| found).collect();
        let names = |wanted: &[&str]| {
            handlers.iter().any(|handler| names_any(handler.type_.as_deref(), wanted))
        };
        let catches = Catches {
            import: names(&["ImportError", "ModuleNotFoundError"]),
            attribute: names(&["AttributeError"]),
        };
        let is_about_imports = attempt
            .body
            .iter()
            .take(2)
            .any(|line| line.is_import_stmt() || line.is_import_from_stmt());
        let catches_all =
            handlers.iter().any(|handler| handler.type_.is_none()) || names(&["Exception"]);
        let may_fail = (catches.import || (catches_all && is_about_imports))
            && !handlers.iter().all(|h| gives_up(&h.body));
        let outer = std::mem::replace(&mut self.imports_may_fail, may_fail);
        let mut body = self.block(&attempt.body);
        self.imports_may_fail = outer;
        if catches.import || catches.attribute {
            let inner = body;
            let catches = Catches { import: catches.import && may_fail, ..catches };
            body = Node::custom(move |m, frame| {
                errors::catching(m, catches, |m| m.eval(&inner, frame))
            });
        }
        if !handlers.is_empty() {
            let error = self.scope.temporary();
            let handler = self.handlers(&handlers, error, attempt);
            let tried = Node::sequence(vec![body, TRUE]);
            let handler = Node::sequence(vec![handler, FALSE]);
            body = Node::Try(Box::new(Try {
                body: tried,
                handler: Some((error, handler)),
                finally: None,
            }));
            if !attempt.orelse.is_empty() {
                body = Node::branch(body, self.block(&attempt.orelse), NONE);
            }
        }
        if attempt.finalbody.is_empty() {
            return body;
        }
        Node::Try(Box::new(Try {
            body,
            handler: None,
            finally: Some(self.block(&attempt.finalbody)),
        }))
    }

    fn handlers(
        &mut self,
        handlers: &[&ast::ExceptHandlerExceptHandler],
        error: Slot,
        attempt: &ast::StmtTry,
    ) -> Node {
        self.handling.push(error);
        let mut arms = Vec::new();
        for handler in handlers {
            let test = match &handler.type_ {
                Some(class) => {
                    Node::binary(errors::matches, Node::Load(error), self.expression(class))
                }
                None => TRUE,
            };
            let mut body = self.statements(&handler.body);
            let takes_all = handler.type_.is_none()
                || names_any(handler.type_.as_deref(), &["Exception", "BaseException"]);
            if takes_all && self.unit.file != 0 && !gives_up(&handler.body) {
                body.insert(0, Node::unary(errors::note_swallowed, Node::Load(error)));
            }
            if let Some(name) = &handler.name {
                body.insert(0, self.store(name, Node::Load(error)));
            }
            arms.push((test, Node::sequence(body)));
        }
        self.handling.pop();
        self.first_of(arms, Node::Throw(Box::new(Node::Load(error))), attempt)
    }

    fn import(&mut self, alias: &ast::Alias) -> Node {
        let name = self.intern(&alias.name);
        let may_fail = self.imports_may_fail;
        let top = alias
            .name
            .split_once('.')
            .filter(|_| alias.asname.is_none())
            .map(|(top, _)| self.intern(top));
        let module = Node::custom(move |m, _| {
            let module = imports::import(m, &name, may_fail)?;
            top.as_ref().map_or(Ok(module), |top| imports::import(m, top, false))
        });
        self.store(&bound_by_import(alias), module)
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) -> Node {
        let name = self.intern(import.module.as_deref().unwrap_or_default());
        let level = import.level;
        let importer = self.module();
        let may_fail = self.imports_may_fail;
        let held = self.scope.temporary();
        let module = Node::custom(move |m, frame| {
            let importer = m.eval(&importer, frame)?;
            let name = imports::absolute_name(m, &importer, &name, level)?;
            imports::import(m, &name, may_fail)
        });
        let mut nodes = vec![Node::store(held, module)];
        for alias in &import.names {
            nodes.push(if alias.name.as_str() == "*" {
                Node::binary(imports::import_all, Node::Load(held), self.module())
            } else {
                let key = self.intern(&alias.name);
                let value = Node::custom(move |m, frame| {
                    imports::import_name(m, frame.get(held.index), &key)
                });
                self.store(&bound_by_import(alias), value)
            });
        }
        Node::sequence(nodes)
    }
}

/// The variables that a block adds to with `+=`, `append` or `extend`.
fn find_gathered<'b>(block: &'b [Stmt], names: &mut Vec<&'b str>) {
    for statement in block.iter().filter(|it| !it.is_function_def_stmt() && !it.is_class_def_stmt())
    {
        let receiver = match statement {
            Stmt::AugAssign(assign) => Some(&assign.target),
            Stmt::Expr(line) => {
                (line.value.as_call_expr().and_then(|call| call.func.as_attribute_expr()))
                    .filter(|method| matches!(method.attr.as_str(), "append" | "extend"))
                    .map(|method| &method.value)
            }
            _ => None,
        };
        names.extend(receiver.and_then(|it| it.as_name_expr()).map(|name| name.id.as_str()));
        blocks(statement).into_iter().for_each(|inner| find_gathered(inner, names));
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
