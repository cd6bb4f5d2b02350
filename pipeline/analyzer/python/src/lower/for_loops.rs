//! `for` statements. The order of a set changes from run to run, and so may what a loop over one
//! leaves behind.

use ruff_python_ast::{self as ast, Stmt};

use super::generators::range_of;
use super::{Lowerer, NONE};
use crate::Node;
use crate::builtins::lists;
use crate::engine::{Try, Value};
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

impl Lowerer<'_> {
    pub(super) fn for_statement(&mut self, each: &ast::StmtFor) -> Node {
        let dictionary = self.dictionary_walked(&each.target, &each.iter);
        let held = self.scope.temporary();
        let mut iterable = Node::store(held, self.expression(dictionary.unwrap_or(&each.iter)));
        let mut traces = Traces::default();
        if !self.unit.is_model() {
            traces.find(&each.body);
        }
        if traces.stops && dictionary.is_none() {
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
