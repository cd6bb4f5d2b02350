//! The `for` clause of a loop or comprehension.

use ruff_python_ast::Expr;

use super::Lowerer;
use crate::Node;
use crate::engine::Value;
use crate::runtime::{generators, iteration};

impl Lowerer<'_> {
    /// Makes a loop of its body. `iterable` is the dictionary itself where
    /// [`Self::dictionary_walked`] finds one.
    pub(super) fn walk(
        &mut self,
        target: &Expr,
        source: &Expr,
        iterable: Node,
        body_range: ruff_text_size::TextRange,
    ) -> Box<dyn FnOnce(Node) -> Node> {
        let item = self.scope.temporary();
        let each: iteration::Each = if self.unit.author == super::Author::LibraryModel {
            iteration::each_once
        } else if self.unit.is_model() {
            iteration::each
        } else {
            iteration::each_as_ordered
        };
        let (Some(_), Expr::Tuple(pair)) = (self.dictionary_walked(target, source), target) else {
            let assignment = self.assign(target, Node::Load(item));
            let resumption = self.sought.map(|sought| (sought, self.scope.temporary()));
            let is_call = source.is_call_expr();
            return Box::new(move |body| {
                Node::custom(move |m, frame| {
                    let mut visit = |m: &mut crate::M, value| {
                        m.store(frame, item, value);
                        m.eval(&assignment, frame)?;
                        m.eval(&body, frame)
                    };
                    let Some((slot, held)) = resumption else {
                        let first_new = m.heap.len() as u32;
                        let iterable = m.eval(&iterable, frame)?;
                        let is_own =
                            is_call && iterable.as_object().is_some_and(|id| id.0 >= first_new);
                        let is_closed = is_own && generators::has_cleanup(m, &iterable);
                        let each = if is_closed { generators::each_then_close } else { each };
                        return each(m, &iterable, &mut visit);
                    };
                    match super::generators::sought(frame, slot) {
                        Some(offset) if body_range.contains(offset.into()) => {
                            m.eval(&body, frame)?;
                        }
                        Some(_) => return Ok(Value::Null),
                        None => {
                            let iterable = m.eval(&iterable, frame)?;
                            let iterator = iteration::iterator(m, iterable)?;
                            generators::inherit_order(m, &iterator);
                            m.store(frame, held, iterator);
                        }
                    }
                    iteration::each_of_iterator(m, &frame.get(held.index), &mut visit)
                })
            });
        };
        let stores = [0, 1].map(|at| self.assign(&pair.elts[at], Node::Load(item)));
        Box::new(move |body| {
            Node::custom(move |m, frame| {
                let mapping = m.eval(&iterable, frame)?;
                iteration::each_entry(m, mapping, each, &mut |m, entry| {
                    for (part, store) in entry.into_iter().zip(&stores) {
                        m.store(frame, item, part);
                        m.eval(store, frame)?;
                    }
                    m.eval(&body, frame)
                })
            })
        })
    }

    /// The `table` of `for key, value in table.items()`: a loop so common that it is worth
    /// making no pairs for.
    pub(super) fn dictionary_walked<'e>(
        &self,
        target: &Expr,
        source: &'e Expr,
    ) -> Option<&'e Expr> {
        let call = source
            .as_call_expr()
            .filter(|call| call.arguments.is_empty() && self.sought.is_none())?;
        let method =
            call.func.as_attribute_expr().filter(|method| method.attr.as_str() == "items")?;
        let pair = target.as_tuple_expr()?;
        (pair.len() == 2 && !pair.iter().any(Expr::is_starred_expr)).then_some(&method.value)
    }
}
