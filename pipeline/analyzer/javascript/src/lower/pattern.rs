//! Assignment and destructuring.

use oxc_ast::ast::{
    AssignmentExpression, AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty,
    BindingPattern, Expression, MemberExpression, PropertyKey, SimpleAssignmentTarget,
    UpdateExpression, UpdateOperator,
};
use oxc_span::GetSpan;

use super::Lowerer;
use super::function::THIS;
use crate::Node;
use crate::builtins::globals;
use crate::engine::{Slot, Str, Value};
use crate::runtime::{iterate, object, operators};

/// Something that can be read and then written without evaluating its parts twice.
enum Location<'a> {
    Variable(&'a str),
    Member(Slot, Slot),
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn assign_name(&mut self, name: &str, value: Node) -> Node {
        match self.scope.resolve(name) {
            Some((slot, None)) => Node::store(slot, value),
            Some(_) => value,
            None => self.assign_member(
                Node::custom(|m, _| Ok(globals::object(m))),
                self.name(name),
                value,
            ),
        }
    }

    pub(super) fn assign_member(&self, target: Node, key: Str, value: Node) -> Node {
        Node::custom(move |m, frame| {
            let target = m.eval(&target, frame)?;
            let value = m.eval(&value, frame)?;
            object::set(m, &target, &key, value)
        })
    }

    fn assign_computed(target: Node, key: Node, value: Node) -> Node {
        Node::custom(move |m, frame| {
            let target = m.eval(&target, frame)?;
            let key = m.eval(&key, frame)?;
            let value = m.eval(&value, frame)?;
            object::set_computed(m, &target, &key, value)
        })
    }

    fn written_object(&mut self, member: &'a MemberExpression<'a>) -> Node {
        if member.object().is_super() {
            self.hidden_variable(THIS)
        } else {
            self.expression(member.object())
        }
    }

    pub(super) fn assignment(&mut self, assignment: &'a AssignmentExpression<'a>) -> Node {
        let value = self.named_expression(
            &assignment.right,
            assignment.left.get_identifier_name().unwrap_or(""),
        );
        let target = assignment
            .left
            .as_simple_assignment_target()
            .filter(|_| !assignment.operator.is_assign());
        let Some(target) = target else { return self.assign(&assignment.left, value) };
        let mut out = Vec::new();
        let Some(location) = self.locate(target, &mut out) else { return value };
        let current = self.read(&location, target);
        out.push(
            match (
                assignment.operator.to_logical_operator(),
                assignment.operator.to_binary_operator(),
            ) {
                (Some(operator), _) => {
                    let write = self.write(&location, value);
                    self.logical(operator, current, write)
                }
                (_, Some(operator)) => self.write(
                    &location,
                    Node::binary(operators::for_operator(operator), current, value),
                ),
                _ => value,
            },
        );
        Node::sequence(out)
    }

    pub(super) fn update(&mut self, update: &'a UpdateExpression<'a>) -> Node {
        let mut out = Vec::new();
        let Some(location) = self.locate(&update.argument, &mut out) else { return Node::NOTHING };
        let before = self.temporary();
        let current = self.read(&location, &update.argument);
        let step = Node::Constant(Value::Float(if update.operator == UpdateOperator::Increment {
            -1.0
        } else {
            1.0
        }));
        out.push(self.write(
            &location,
            Node::binary(operators::subtract, Node::store(before, current), step),
        ));
        if !update.prefix {
            out.push(Node::Load(before));
        }
        Node::sequence(out)
    }

    fn locate(
        &mut self,
        target: &'a SimpleAssignmentTarget<'a>,
        out: &mut Vec<Node>,
    ) -> Option<Location<'a>> {
        match simple_target(target)? {
            Ok(name) => Some(Location::Variable(name)),
            Err(member) => {
                let object = self.written_object(member);
                let key = self.member_key(member);
                Some(Location::Member(self.hold(object, out), self.hold(key, out)))
            }
        }
    }

    fn read(&mut self, location: &Location<'a>, target: &SimpleAssignmentTarget<'a>) -> Node {
        match location {
            Location::Variable(name) => self.variable(name, target.span()),
            Location::Member(object, key) => {
                Node::binary(object::get_computed, Node::Load(*object), Node::Load(*key))
            }
        }
    }

    fn write(&mut self, location: &Location<'a>, value: Node) -> Node {
        match location {
            Location::Variable(name) => self.assign_name(name, value),
            Location::Member(object, key) => {
                Self::assign_computed(Node::Load(*object), Node::Load(*key), value)
            }
        }
    }

    pub(super) fn assign(&mut self, target: &'a AssignmentTarget<'a>, value: Node) -> Node {
        match target.as_simple_assignment_target().map(simple_target) {
            Some(Some(Ok(name))) => self.assign_name(name, value),
            Some(Some(Err(member))) => {
                let object = self.written_object(member);
                match self.fixed_member_key(member) {
                    Some(key) => self.assign_member(object, key, value),
                    None => Self::assign_computed(object, self.member_key(member), value),
                }
            }
            Some(None) => value,
            None => self.nested(target.span(), |this| this.destructure(target, value)),
        }
    }

    fn destructure(&mut self, target: &'a AssignmentTarget<'a>, value: Node) -> Node {
        let mut out = Vec::new();
        let source = self.hold(value, &mut out);
        match target {
            AssignmentTarget::ArrayAssignmentTarget(array) => {
                let items = self.hold(Node::unary(iterate::to_array, Node::Load(source)), &mut out);
                for (position, element) in array.elements.iter().enumerate() {
                    out.extend(
                        element
                            .as_ref()
                            .map(|element| self.assign_or_default(element, item(items, position))),
                    );
                }
                if let Some(rest) = &array.rest {
                    out.push(self.assign(&rest.target, items_from(items, array.elements.len())));
                }
            }
            AssignmentTarget::ObjectAssignmentTarget(record) => {
                let mut taken = Vec::new();
                for field in &record.properties {
                    let node = match field {
                        AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(field) => {
                            let key = self.name(&field.binding.name);
                            taken.push(Node::constant(key.clone()));
                            let value = self.or_default(
                                Node::member(Node::Load(source), key),
                                field.init.as_ref(),
                                &field.binding.name,
                            );
                            self.assign_name(&field.binding.name, value)
                        }
                        AssignmentTargetProperty::AssignmentTargetPropertyProperty(field) => {
                            let value = self.take_field(source, &field.name, &mut taken);
                            self.assign_or_default(&field.binding, value)
                        }
                    };
                    out.push(node);
                }
                if let Some(rest) = &record.rest {
                    out.push(self.assign(&rest.target, other_fields(source, taken)));
                }
            }
            _ => {}
        }
        out.push(Node::Load(source));
        Node::sequence(out)
    }

    fn assign_or_default(
        &mut self,
        target: &'a AssignmentTargetMaybeDefault<'a>,
        value: Node,
    ) -> Node {
        match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(target) => {
                let value = self.or_default(
                    value,
                    Some(&target.init),
                    target.binding.get_identifier_name().unwrap_or(""),
                );
                self.assign(&target.binding, value)
            }
            target => self.assign(target.to_assignment_target(), value),
        }
    }

    pub(super) fn or_default(
        &mut self,
        value: Node,
        default: Option<&'a Expression<'a>>,
        name: &str,
    ) -> Node {
        let Some(default) = default else { return value };
        let slot = self.temporary();
        let is_missing =
            Node::binary(operators::strict_equal, Node::store(slot, value), Node::NOTHING);
        Node::branch(
            is_missing,
            self.named_expression(default, name),
            Node::unary(operators::assume_defined, Node::Load(slot)),
        )
    }

    fn take_field(
        &mut self,
        source: Slot,
        key: &'a PropertyKey<'a>,
        taken: &mut Vec<Node>,
    ) -> Node {
        match self.fixed_key(key) {
            Some(key) => {
                taken.push(Node::constant(key.clone()));
                Node::member(Node::Load(source), key)
            }
            None => {
                let slot = self.temporary();
                taken.push(Node::Load(slot));
                Node::binary(
                    object::get_computed,
                    Node::Load(source),
                    Node::store(slot, self.key(key)),
                )
            }
        }
    }

    /// Stores a value in the declared names of a pattern.
    pub(super) fn bind_pattern(
        &mut self,
        pattern: &'a BindingPattern<'a>,
        value: Node,
        out: &mut Vec<Node>,
    ) {
        match pattern {
            BindingPattern::BindingIdentifier(identifier) => {
                out.push(self.assign_name(&identifier.name, value))
            }
            BindingPattern::AssignmentPattern(pattern) => {
                let value = self.or_default(value, Some(&pattern.right), bound_name(&pattern.left));
                self.bind_pattern(&pattern.left, value, out);
            }
            BindingPattern::ArrayPattern(array) => {
                let items = self.hold(Node::unary(iterate::to_array, value), out);
                for (position, element) in array.elements.iter().enumerate() {
                    if let Some(element) = element {
                        self.bind_pattern(element, item(items, position), out);
                    }
                }
                if let Some(rest) = &array.rest {
                    self.bind_pattern(&rest.argument, items_from(items, array.elements.len()), out);
                }
            }
            BindingPattern::ObjectPattern(record) => {
                let source = self.hold(value, out);
                let mut taken = Vec::new();
                for field in &record.properties {
                    let value = self.take_field(source, &field.key, &mut taken);
                    self.bind_pattern(&field.value, value, out);
                }
                if let Some(rest) = &record.rest {
                    self.bind_pattern(&rest.argument, other_fields(source, taken), out);
                }
            }
        }
    }
}

/// The name that an anonymous function takes when it is bound to the pattern.
pub(super) fn bound_name<'a>(pattern: &BindingPattern<'a>) -> &'a str {
    pattern.get_identifier_name().map_or("", |name| name.as_str())
}

/// The variable or the member that a target names, under any type assertions.
fn simple_target<'a>(
    target: &'a SimpleAssignmentTarget<'a>,
) -> Option<Result<&'a str, &'a MemberExpression<'a>>> {
    match (target, target.get_expression().map(Expression::get_inner_expression)) {
        (SimpleAssignmentTarget::AssignmentTargetIdentifier(identifier), _)
        | (_, Some(Expression::Identifier(identifier))) => Some(Ok(identifier.name.as_str())),
        (_, Some(expression)) => expression.as_member_expression().map(Err),
        (target, None) => target.as_member_expression().map(Err),
    }
}

fn item(items: Slot, position: usize) -> Node {
    Node::binary(
        object::get_computed,
        Node::Load(items),
        Node::Constant(Value::Float(position as f64)),
    )
}

fn items_from(items: Slot, start: usize) -> Node {
    Node::custom(move |m, frame| {
        let items = m.items(&frame.get(items.index))?;
        let doubt = items
            .iter()
            .take(start)
            .find_map(|item| matches!(item, Value::Maybe(_)).then(|| item.doubt())?);
        let rest = match doubt {
            Some(cause) => vec![Value::any_entries(cause)],
            None => items.into_iter().skip(start).collect(),
        };
        Ok(object::new_array(m, rest).into())
    })
}

fn other_fields(source: Slot, taken: Vec<Node>) -> Node {
    Node::custom(move |m, frame| {
        let rest = object::new_object(m);
        object::copy_fields(m, rest, &frame.get(source.index), false)?;
        for key in &taken {
            let key = m.eval(key, frame)?;
            object::delete(m, rest.into(), key)?;
        }
        Ok(rest.into())
    })
}
