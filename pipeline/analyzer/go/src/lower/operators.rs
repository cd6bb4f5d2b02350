//! Binary operators, whose meaning hangs on whether an operand is a constant or an interface.

use super::Lowerer;
use crate::Node;
use crate::engine::Value;
use crate::project::resolve::Nature;
use crate::runtime::{access, constants, nils, operators, values};
use crate::syntax::{Syntax, unparenthesized};

impl Lowerer {
    pub(super) fn binary(&mut self, operator: &'static str, left: &Syntax, right: &Syntax) -> Node {
        // Models compare what they are given with nil to find a nil of any type.
        if matches!(operator, "==" | "!=")
            && self.scope.file.id != 0
            && let Some(test) = self.interface_test(operator, unparenthesized(left), right)
        {
            return test;
        }
        if matches!(operator, "==" | "!=") && self.scope.file.id != 0 && right.kind == "nil" {
            return Self::nil_comparison(operator, self.expression(left));
        }
        let sides = Box::new([self.expression(left), self.expression(right)]);
        let are_constant = match operator {
            "&&" => return Node::And(sides),
            "||" => return Node::Or(sides),
            "<<" | ">>" => [false; 2],
            _ => [left, right].map(|side| self.is_constant(side)),
        };
        Node::custom(move |m, frame| {
            let mut left = m.eval(&sides[0], frame)?;
            let mut right = m.eval(&sides[1], frame)?;
            match are_constant {
                [true, true] => return constants::binary(m, operator, left, right),
                [true, false] => left = constants::beside(m, left, &right),
                [false, true] => right = constants::beside(m, right, &left),
                [false, false] => {}
            }
            operators::binary(m, operator, left, right)
        })
    }

    /// A nil pointer that has been put in an interface is not nil.
    fn nil_comparison(operator: &'static str, held: Node) -> Node {
        Node::custom(move |m, frame| {
            let held = m.eval(&held, frame)?;
            let is_nil =
                if nils::is_held(m, &held) { false.into() } else { operators::is_nil(m, &held) };
            if operator == "==" { Ok(is_nil) } else { m.negate(is_nil) }
        })
    }

    /// Compares what may be an interface with nil or a constant. One that holds another type
    /// differs from both.
    fn interface_test(
        &mut self,
        operator: &'static str,
        held: &Syntax,
        other: &Syntax,
    ) -> Option<Node> {
        if !matches!(other.kind, "nil" | "interpreted_string_literal") && !self.is_constant(other) {
            return None;
        }
        // A field's or an entry's type shows in its owner. Finding that again must have no effects.
        let is_part = matches!(held.kind, "selector_expression" | "index_expression")
            && self.program.meaning(&self.scope, held).is_none()
            && !held.contains(&|node| {
                matches!(node.kind, "call_expression" | "binary_expression" | "unary_expression")
            });
        if !is_part && self.nature(held) != Nature::Interface {
            return None;
        }
        let part = is_part.then(|| self.target(held));
        let held = self.expression(held);
        let other = self.expression(other);
        Some(Node::custom(move |m, frame| {
            let held = m.eval(&held, frame)?;
            let other = m.eval(&other, frame)?;
            let differs =
                values::type_of(m, &held).is_some_and(|ty| Some(ty) != values::type_of(m, &other));
            let other = constants::beside(m, other, &held);
            let answer = operators::binary(m, operator, held, other)?;
            if !differs || !answer.is(&Value::Bool(operator == "==")) {
                return Ok(answer);
            }
            let is_interface = match &part {
                Some(part) => {
                    let location = part.locate(m, frame)?;
                    access::declared_type(m, &location)
                        .is_some_and(|ty| m.runtime.program.is_interface(ty))
                }
                None => true,
            };
            Ok(if is_interface { Value::Bool(operator == "!=") } else { answer })
        }))
    }

    /// Whether an expression is made of number and rune literals and named constants alone.
    pub(super) fn is_constant(&self, node: &Syntax) -> bool {
        let node = unparenthesized(node);
        match node.kind {
            "int_literal" | "float_literal" | "rune_literal" | "iota" => true,
            "unary_expression" | "binary_expression" => {
                node.children.iter().rev().all(|part| self.is_constant(part))
            }
            _ => self.nature(node) == Nature::Constant,
        }
    }
}
