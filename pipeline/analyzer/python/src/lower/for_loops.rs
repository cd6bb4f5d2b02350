//! `for` statements. The order of a set changes from run to run, and so may what a loop over one
//! leaves behind.

use ruff_python_ast::{self as ast, Stmt};

use super::generators::range_of;
use super::scope::Search;
use super::{Lowerer, NONE};
use crate::Node;
use crate::builtins::lists;
use crate::engine::{Try, Value};
use crate::runtime::objects::{LIST, new_sequence, sequence};
use crate::syntax::blocks;

/// What a loop's body does that depends on the order of its turns.
#[derive(Default)]
struct Traces<'b> {
    /// The variables that it adds to with `+=`.
    gathered: Vec<&'b str>,
    /// The lists that it appends to, and the dictionaries that it stores in.
    filled: Vec<&'b ast::Expr>,
    /// Those that it sets to something other than a literal.
    assigned: Vec<&'b str>,
    /// Whether it breaks, or returns something other than a literal.
    stops: bool,
}

impl<'b> Traces<'b> {
    fn find(&mut self, block: &'b [Stmt]) {
        let name = |it: &'b ast::Expr| it.as_name_expr().map(|name| name.id.as_str());
        for statement in block {
            match statement {
                Stmt::FunctionDef(_) | Stmt::ClassDef(_) => continue,
                Stmt::AugAssign(assign) => self.gathered.extend(name(&assign.target)),
                Stmt::Assign(assign) => {
                    let entries = assign.targets.iter().filter_map(|it| it.as_subscript_expr());
                    self.filled.extend(entries.map(|entry| &*entry.value).filter(|it| is_path(it)));
                    if !assign.value.is_literal_expr() {
                        self.assigned.extend(assign.targets.iter().filter_map(name));
                    }
                }
                Stmt::Expr(line) => {
                    let method =
                        line.value.as_call_expr().and_then(|it| it.func.as_attribute_expr());
                    let adding =
                        method.filter(|it| matches!(it.attr.as_str(), "append" | "extend"));
                    self.filled
                        .extend(adding.map(|method| &*method.value).filter(|it| is_path(it)));
                }
                Stmt::Break(_) => self.stops = true,
                Stmt::Return(result) => {
                    self.stops |= result.value.as_ref().is_some_and(|it| !it.is_literal_expr());
                }
                _ => {}
            }
            blocks(statement).into_iter().for_each(|inner| self.find(inner));
        }
    }
}

/// A variable, or a field reached from one.
fn is_path(expression: &ast::Expr) -> bool {
    expression.as_attribute_expr().map_or(expression.is_name_expr(), |it| is_path(&it.value))
}

/// The test of a loop that only looks for an item, if evaluating it twice changes nothing.
fn search_test(each: &ast::StmtFor) -> Option<&ast::Expr> {
    let [Stmt::If(choice)] = &each.body[..] else { return None };
    let item = &each.target.as_name_expr()?.id;
    let is_on_item = |call: &ast::ExprCall| {
        let receiver = call.func.as_attribute_expr().and_then(|it| it.value.as_name_expr());
        receiver.is_some_and(|name| name.id == *item)
    };
    let has_effect = |it: &ast::Expr| {
        it.is_named_expr() || it.as_call_expr().is_some_and(|call| !is_on_item(call))
    };
    let is_plain =
        choice.elif_else_clauses.is_empty() && !Search::in_expression(&choice.test, has_effect);
    is_plain.then_some(&choice.test)
}

impl Lowerer<'_> {
    /// Leaves out of an unordered source the items that fail the test. Where one is left, the order
    /// does not matter.
    fn matching(&mut self, target: &ast::Expr, test: &ast::Expr, source: Node) -> Node {
        let [item, found] = [(); 2].map(|()| self.scope.temporary());
        let keep = Node::binary(lists::append, Node::Load(found), Node::Load(item));
        let assignment = self.assign(target, Node::Load(item));
        let turn =
            Node::sequence(vec![assignment, Node::branch(self.expression(test), keep, NONE)]);
        Node::custom(move |m, frame| {
            let source = m.eval(&source, frame)?;
            if lists::order_doubt(m, &source).is_none() {
                return Ok(source);
            }
            let list = new_sequence(m, LIST, Vec::new());
            m.store(frame, found, list.clone());
            m.for_each(&source, &mut |m, value| {
                m.store(frame, item, value);
                m.eval(&turn, frame)
            })?;
            if sequence(m, &list).is_some_and(|items| items.len() > 1) {
                lists::inherit_order(m, &list, &source);
            }
            Ok(list)
        })
    }
    pub(super) fn for_statement(&mut self, each: &ast::StmtFor) -> Node {
        let dictionary = self.dictionary_walked(&each.target, &each.iter);
        let held = self.scope.temporary();
        let mut iterable = self.expression(dictionary.unwrap_or(&each.iter));
        let mut traces = Traces::default();
        if !self.unit.is_model() {
            traces.find(&each.body);
        }
        let may_stop = traces.stops && dictionary.is_none();
        if may_stop && let Some(test) = search_test(each) {
            iterable = self.matching(&each.target, test, iterable);
        }
        iterable = Node::store(held, iterable);
        if may_stop {
            iterable = Node::unary(lists::perhaps_reached, iterable);
        }
        let walk = self.walk(&each.target, &each.iter, iterable, range_of(&each.body));
        let repeat = self.looping(&each.body, &each.orelse, walk);
        let error = self.scope.temporary();
        let pass_on_order = |m: &mut crate::M, filled: Value, source: Value| {
            lists::inherit_order(m, &filled, &source);
            Ok(filled)
        };
        let mut doubts: Vec<Node> = (traces.filled.iter())
            .map(|filled| Node::binary(pass_on_order, self.expression(filled), Node::Load(held)))
            .collect();
        let doubt = |name: &str, change| {
            self.store(name, Node::binary(change, self.load(name), Node::Load(held)))
        };
        doubts.extend(traces.gathered.iter().map(|name| doubt(name, lists::gathered_from as _)));
        doubts.extend(traces.assigned.iter().map(|name| doubt(name, lists::left_by as _)));
        // A variable may have no value.
        let attempt =
            |body| Node::Try(Box::new(Try { body, handler: Some((error, NONE)), finally: None }));
        let doubts: Vec<Node> = doubts.into_iter().map(attempt).collect();
        if doubts.is_empty() {
            return repeat;
        }
        let is_unordered =
            Node::unary(|m, it| Ok(lists::order_doubt(m, &it).is_some().into()), Node::Load(held));
        Node::sequence(vec![repeat, Node::branch(is_unordered, Node::sequence(doubts), NONE)])
    }
}
