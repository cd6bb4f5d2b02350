//! Lowers the reading of a name, and assignments.

use mcp_passport_analyzer_engine::Slot;

use super::{Node, Role, Scope, Variable, load};
use crate::prelude::*;
use crate::runtime::names;
use crate::syntax::Expr;

impl Scope {
    pub(super) fn name(&mut self, name: &Str) -> Node {
        match (self.local(name), &self.backing) {
            (Some(Variable { role: Role::Implicit, .. }), _) => {
                let outer = self.variables.iter().rev().filter(|variable| variable.name == *name);
                let slots: Vec<Slot> = outer.map(|variable| self.slot(variable)).collect();
                Node::custom(move |_, frame| {
                    Ok(slots
                        .iter()
                        .map(|slot| load(frame, *slot))
                        .find(|value| !matches!(value, Value::Undefined))
                        .unwrap_or(Value::Null))
                })
            }
            (Some(variable), _) if variable.role == Role::Delegated => {
                Node::unary(names::delegated_value, Node::Load(self.slot(&variable)))
            }
            (Some(variable), _) => Node::Load(self.slot(&variable)),
            (None, Some(property)) if name.as_str() == "field" => {
                self.lower(&Expr::OwnField(property.clone()))
            }
            _ => {
                let name = name.clone();
                self.with(&[], move |m, around, frame, _| {
                    names::lookup(m, &around.context(m, frame), &name)
                })
            }
        }
    }

    pub(super) fn assign(&mut self, target: &Expr, value: &Expr) -> Node {
        match target.clone() {
            Expr::Name(name) => match (self.local(&name), self.backing.clone()) {
                (Some(variable), _) => {
                    Node::store(self.slot(&variable), self.typed(value, variable.ty.as_ref()))
                }
                (None, Some(property)) if name.as_str() == "field" => {
                    self.assign(&Expr::OwnField(property), value)
                }
                _ => self.with(&[value], move |m, around, frame, values| {
                    names::assign(m, &around.context(m, frame), None, &name, values[0].clone())
                }),
            },
            Expr::OwnField(name) => self.with(&[value], move |m, around, frame, values| {
                names::own_field(m, &around.context(m, frame), &name, Some(values[0].clone()))
            }),
            Expr::Member(object, name) => {
                let owner = self.field_owner(&object);
                self.with(&[&object, value], move |m, around, frame, values| {
                    m.split_defined(&values[0], &mut |m, object| {
                        let context = around.context(m, frame);
                        names::through_declared(
                            m,
                            &context,
                            &object,
                            (&name, owner.as_ref()),
                            &|m, context| {
                                names::assign(m, context, Some(&object), &name, values[1].clone())
                            },
                        )
                    })
                })
            }
            Expr::Operator(operator, operands) if operator.as_str() == "[]" => {
                self.lower(&Expr::Operator("[]=".into(), [operands, vec![value.clone()]].concat()))
            }
            _ => Node::skipped(
                cause::UNMODELLED_FEATURE,
                "the target of an assignment is not modelled".to_owned(),
                Place::NONE,
            ),
        }
    }
}
