//! Statements.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::generators::range_of;
use super::scope::{ScopeKind, bound_by_import};
use super::{LoopLabels, Lowerer, NAMESPACE, NONE, expressions};
use crate::Node;

use crate::engine::{Loop, RETURN, Value, cause, limits};

use crate::runtime::{attributes, errors, imports, iteration, operators, subscripts, variables};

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
                let node = Node::at(
                    self.place(statement),
                    self.nested(statement, |l| l.statement(statement)),
                );
                nodes.push(self.seekable(statement, node));
            }
        }
        nodes
    }

    fn statement(&mut self, statement: &Stmt) -> Node {
        match statement {
            Stmt::Expr(line) => self.leading(&line.value),
            Stmt::Assign(assign) => {
                let value = self.leading(&assign.value);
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
                Node::jump(RETURN, result.value.as_deref().map_or(NONE, |it| self.leading(it)))
            }
            Stmt::If(choice) => self.if_statement(choice),
            Stmt::For(each) => self.for_statement(each),
            Stmt::While(repeat) => {
                let test = match self.expression(&repeat.test) {
                    endless @ Node::Constant(_) if repeat.orelse.is_empty() => endless,
                    test => self.or_within(range_of(&repeat.body), test),
                };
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
            Stmt::With(with) => self.with_statement(with, 0),
            Stmt::Match(choice) => self.in_one_piece(|l| l.match_statement(choice)),
            Stmt::Try(attempt) => self.try_statement(attempt),
            Stmt::Raise(raise) => {
                let Some(error) = &raise.exc else {
                    return Node::custom(|m, _| errors::raise_again(m));
                };
                let is_ours = self.unit.is_model() && error.is_call_expr();
                let error = self.expression(error);
                let reason = raise.cause.as_ref().map_or(Node::NOTHING, |it| self.expression(it));
                Node::binary(
                    if is_ours { errors::raise_in_our_words } else { errors::raise },
                    error,
                    reason,
                )
            }
            Stmt::Assert(assertion) => {
                let message = assertion.msg.as_ref().map(|it| self.expression(it));
                let failure = Node::custom(move |m, frame| {
                    let message =
                        message.iter().map(|it| m.eval(it, frame)).collect::<Result<_, _>>()?;
                    let error = errors::with_arguments(m, "AssertionError", message);
                    Err(m.throw(error))
                });
                Node::branch(self.expression(&assertion.test), NONE, failure)
            }
            Stmt::Import(import) => {
                Node::sequence(import.names.iter().map(|alias| self.import(alias)).collect())
            }
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) => NONE,
            Stmt::Return(_) | Stmt::IpyEscapeCommand(_) => Node::custom(|m, _| {
                Ok(m.skip(cause::SYNTAX, "a statement is not valid here".to_owned()))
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
            Expr::Name(name) => {
                Node::sequence(vec![self.load(&name.id), self.store(&name.id, Node::NOTHING)])
            }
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
        let is_read = || self.unit.syntax.text.contains("__annotations__") && !self.unit.is_model();
        let is_kept = self.scope.kind == ScopeKind::Class
            || self.scope.kind == ScopeKind::Module && is_read();
        if let (true, Expr::Name(name)) = (is_kept, &*assign.target) {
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
        let mut arms = vec![self.arm(&choice.test, &choice.body)];
        let mut otherwise = NONE;
        for clause in &choice.elif_else_clauses {
            match &clause.test {
                Some(test) => arms.push(self.arm(test, &clause.body)),
                None => otherwise = self.block(&clause.body),
            }
        }
        self.first_of(arms, otherwise, choice)
    }

    fn arm(&mut self, test: &Expr, body: &[Stmt]) -> (Node, Node) {
        let test = self.expression(test);
        (self.or_within(range_of(body), test), self.block(body))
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
                Ok(m.skip(cause::LIMIT, "a statement has too many branches".to_owned()))
            });
            otherwise = Node::at(self.place(statement), skip);
        }
        arms.into_iter()
            .rev()
            .fold(otherwise, |otherwise, (test, then)| Node::branch(test, then, otherwise))
    }

    pub(super) fn looping(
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

    fn import(&mut self, alias: &ast::Alias) -> Node {
        let name = self.intern(&alias.name);
        let may_fail = self.imports_may_fail;
        let top = alias
            .name
            .split_once('.')
            .filter(|_| alias.asname.is_none())
            .map(|(top, _)| self.intern(top));
        let is_unused = !may_fail
            && !self.unit.is_model()
            && self.is_named_only_by_imports(&bound_by_import(alias));
        let module = Node::custom(move |m, _| {
            let mut module = imports::import(m, &name, may_fail)?;
            if is_unused {
                module = imports::import_for_effect(m, module)?;
            }
            top.as_ref().map_or(Ok(module), |top| imports::import(m, top, false))
        });
        self.store(&bound_by_import(alias), module)
    }

    fn is_named_only_by_imports(&self, name: &str) -> bool {
        let text = &self.unit.syntax.text;
        text.match_indices(name).all(|(at, _)| {
            let line = text[..at].rsplit('\n').next().unwrap_or_default().trim_start();
            line.starts_with("import ") || line.starts_with("from ") || line.contains('#')
        })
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
