//! Comprehensions and generator expressions.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr};

use super::scope::{Scope, ScopeKind};
use super::{Lowerer, NONE, and, balanced};
use crate::builtins::{dicts, lists};
use crate::engine::{Slot, Value};
use crate::runtime::objects::{LIST, SET};
use crate::runtime::{iteration, objects, subscripts};
use crate::{M, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comprehension {
    List,
    Set,
    Dict,
    Generator,
}

/// The slots of a comprehension's frame.
const SOURCE: Slot = Slot { depth: 0, index: 0 };
const RESULT: Slot = Slot { depth: 0, index: 1 };

impl Lowerer<'_> {
    pub(super) fn comprehension(
        &mut self,
        kind: Comprehension,
        generators: &[ast::Comprehension],
        key: Option<&Expr>,
        element: &Expr,
    ) -> Node {
        let source = self.optional(generators.first().map(walked));
        let mut scope = Scope::new(ScopeKind::Function, Some(&self.scope));
        let _reserved = [SOURCE, RESULT].map(|_| scope.temporary());
        generators.iter().for_each(|generator| scope.bind_target(&generator.target, true));
        let mut inner = self.inner(scope);
        let key = inner.optional(key);
        let element = inner.expression(element);
        let add = match kind {
            Comprehension::List | Comprehension::Generator => {
                Node::binary(lists::append, Node::Load(RESULT), element)
            }
            Comprehension::Set => Node::binary(dicts::add_member, Node::Load(RESULT), element),
            Comprehension::Dict => Node::custom(move |m, frame| {
                let key = m.eval(&key, frame)?;
                let value = m.eval(&element, frame)?;
                subscripts::set(m, frame.get(RESULT.index), key, value)
            }),
        };
        let body = inner.clauses(generators, true, add);
        let code = inner.finish(body);
        Node::custom(move |m, frame| {
            let source = m.eval(&source, frame)?;
            let result = match kind {
                Comprehension::List | Comprehension::Generator => {
                    objects::new_sequence(m, LIST, Vec::new())
                }
                Comprehension::Set => dicts::new_set(m, SET, Vec::new())?,
                Comprehension::Dict => objects::new_dict(m, 0).into(),
            };
            let frame =
                m.heap.frame(Some(Rc::clone(frame)), vec![source, result.clone()], code.slots);
            let outcome = m.eval(&code.body, &frame);
            if kind == Comprehension::Generator {
                iteration::replay(m, result, outcome)
            } else {
                outcome.map(|_| result)
            }
        })
    }

    fn clauses(&mut self, generators: &[ast::Comprehension], is_first: bool, add: Node) -> Node {
        let Some((generator, rest)) = generators.split_first() else { return add };
        let iterable =
            if is_first { Node::Load(SOURCE) } else { self.expression(walked(generator)) };
        let pass_on_order = |m: &mut M, result: Value, source: Value| {
            lists::inherit_order(m, &result, &source);
            Ok(source)
        };
        let iterable = Node::binary(pass_on_order, Node::Load(RESULT), iterable);
        let mut body = self.nested(generator, |l| l.clauses(rest, false, add));
        if !generator.ifs.is_empty() {
            let tests = generator.ifs.iter().map(|test| self.expression(test)).collect();
            body = Node::branch(balanced(tests, and), body, NONE);
        }
        self.walk(&generator.target, &generator.iter, iterable)(body)
    }
}

fn walked(generator: &ast::Comprehension) -> &Expr {
    super::walks::dictionary_walked(&generator.target, &generator.iter).unwrap_or(&generator.iter)
}
