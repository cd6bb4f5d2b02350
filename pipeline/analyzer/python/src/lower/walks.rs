//! The `for` clause of a loop or comprehension.

use ruff_python_ast::Expr;

use super::Lowerer;
use crate::Node;
use crate::runtime::iteration;

impl Lowerer<'_> {
    /// Makes a loop of its body. `iterable` is the dictionary itself where [`dictionary_walked`]
    /// finds one.
    pub(super) fn walk(
        &mut self,
        target: &Expr,
        source: &Expr,
        iterable: Node,
    ) -> Box<dyn FnOnce(Node) -> Node> {
        let item = self.scope.temporary();
        let (Some(_), Expr::Tuple(pair)) = (dictionary_walked(target, source), target) else {
            let assignment = self.assign(target, Node::Load(item));
            let is_shared = source.is_name_expr() || source.is_attribute_expr();
            return Box::new(move |body| {
                Node::custom(move |m, frame| {
                    let iterable = m.eval(&iterable, frame)?;
                    iteration::each(m, &iterable, is_shared, &mut |m, value| {
                        m.store(frame, item, value);
                        m.eval(&assignment, frame)?;
                        m.eval(&body, frame)
                    })
                })
            });
        };
        let stores = [0, 1].map(|at| self.assign(&pair.elts[at], Node::Load(item)));
        Box::new(move |body| {
            Node::custom(move |m, frame| {
                let mapping = m.eval(&iterable, frame)?;
                iteration::each_entry(m, mapping, &mut |m, entry| {
                    for (part, store) in entry.into_iter().zip(&stores) {
                        m.store(frame, item, part);
                        m.eval(store, frame)?;
                    }
                    m.eval(&body, frame)
                })
            })
        })
    }
}

/// The `table` of `for key, value in table.items()`: a loop so common that it is worth making no
/// pairs for.
pub(super) fn dictionary_walked<'e>(target: &Expr, source: &'e Expr) -> Option<&'e Expr> {
    let call = source.as_call_expr().filter(|call| call.arguments.is_empty())?;
    let method = call.func.as_attribute_expr().filter(|method| method.attr.as_str() == "items")?;
    let pair = target.as_tuple_expr()?;
    (pair.len() == 2 && !pair.iter().any(Expr::is_starred_expr)).then_some(&method.value)
}
