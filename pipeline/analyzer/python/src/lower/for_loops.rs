//! `for` statements.

use ruff_python_ast as ast;

use super::Lowerer;
use super::generators::range_of;
use crate::Node;
use crate::builtins::lists;

impl Lowerer<'_> {
    pub(super) fn for_statement(&mut self, each: &ast::StmtFor) -> Node {
        let dictionary = self.dictionary_walked(&each.target, &each.iter);
        let mut iterable = self.expression(dictionary.unwrap_or(&each.iter));
        // A generator's turns cannot be taken again in another order.
        if self.sought.is_some() && !self.unit.is_model() {
            iterable = Node::unary(lists::blurred_if_unordered, iterable);
        }
        let walk = self.walk(&each.target, &each.iter, iterable, range_of(&each.body));
        self.looping(&each.body, &each.orelse, walk)
    }
}
