//! Comprehensions and generator expressions.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr};

use ruff_text_size::{TextRange, TextSize};

use super::scope::{Scope, ScopeKind};
use super::{Lowerer, NONE, and, balanced};
use crate::builtins::{dicts, lists};
use crate::engine::{Slot, Value};
use crate::runtime::generators::{self, Body, Site};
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
/// A generator expression has no result, and keeps the place that it seeks here.
const RESULT: Slot = Slot { depth: 0, index: 1 };
/// A generator expression has one `yield`, at offset 0, which every clause encloses.
const EVERYWHERE: TextRange = TextRange::new(TextSize::new(0), TextSize::new(1));

impl Lowerer<'_> {
    pub(super) fn comprehension(
        &mut self,
        kind: Comprehension,
        generators: &[ast::Comprehension],
        key: Option<&Expr>,
        element: &Expr,
    ) -> Node {
        let is_lazy = kind == Comprehension::Generator;

        let mut scope = Scope::new(ScopeKind::Function, Some(&self.scope));
        let _reserved = [SOURCE, RESULT].map(|_| scope.temporary());
        generators.iter().for_each(|generator| scope.bind_target(&generator.target, true));
        let mut inner = self.inner(scope);
        inner.sought = is_lazy.then_some(RESULT);
        let source = self.optional(generators.first().map(|first| inner.walked(first)));
        let key = inner.optional(key);
        let element = inner.expression(element);
        let add = match kind {
            Comprehension::List => Node::binary(lists::append, Node::Load(RESULT), element),
            Comprehension::Generator => super::generators::give(
                Site { sought: RESULT, offset: 0, is_resumable: true },
                element,
            ),
            Comprehension::Set => Node::binary(dicts::add_member, Node::Load(RESULT), element),
            Comprehension::Dict => Node::custom(move |m, frame| {
                let key = m.eval(&key, frame)?;
                let value = m.eval(&element, frame)?;
                subscripts::set(m, frame.get(RESULT.index), key, value)
            }),
        };
        let body = inner.clauses(generators, true, add);
        if is_lazy {
            let code =
                Rc::new(inner.finish(super::generators::body(Node::sequence(vec![body, NONE]))));
            let body = Body::Expression {
                code: code.clone(),
                sought: RESULT,
                is_model: self.unit.is_model(),
            };
            return Node::custom(move |m, frame| {
                let source = m.eval(&source, frame).and_then(|it| iteration::iterator(m, it))?;
                let frame = m.heap.frame(Some(Rc::clone(frame)), vec![source.clone()], code.slots);
                let generator = generators::new(m, body.clone(), frame);
                lists::inherit_order(m, &generator, &source);
                Ok(generator)
            });
        }
        let code = inner.finish(body);
        Node::custom(move |m, frame| {
            let source = m.eval(&source, frame)?;
            let result = match kind {
                Comprehension::Set => dicts::new_set(m, SET, Vec::new())?,
                Comprehension::Dict => objects::new_dict(m, 0).into(),
                _ => objects::new_sequence(m, LIST, Vec::new()),
            };
            let frame = m.heap.frame(
                Some(Rc::clone(frame)),
                vec![source.clone(), result.clone()],
                code.slots,
            );
            m.eval(&code.body, &frame)?;
            lists::inherit_order(m, &result, &source);
            Ok(result)
        })
    }

    fn walked<'e>(&self, generator: &'e ast::Comprehension) -> &'e Expr {
        self.dictionary_walked(&generator.target, &generator.iter).unwrap_or(&generator.iter)
    }

    fn clauses(&mut self, generators: &[ast::Comprehension], is_first: bool, add: Node) -> Node {
        let Some((generator, rest)) = generators.split_first() else { return add };
        let iterable =
            if is_first { Node::Load(SOURCE) } else { self.expression(self.walked(generator)) };
        let pass_on_order = |m: &mut M, result: Value, source: Value| {
            lists::inherit_order(m, &result, &source);
            Ok(source)
        };
        let iterable = if is_first || self.sought.is_some() {
            iterable
        } else {
            Node::binary(pass_on_order, Node::Load(RESULT), iterable)
        };
        let mut body = self.nested(generator, |l| l.clauses(rest, false, add));
        if !generator.ifs.is_empty() {
            let tests = generator.ifs.iter().map(|test| self.expression(test)).collect();
            body = Node::branch(self.or_within(EVERYWHERE, balanced(tests, and)), body, NONE);
        }
        self.walk(&generator.target, &generator.iter, iterable, EVERYWHERE)(body)
    }
}
