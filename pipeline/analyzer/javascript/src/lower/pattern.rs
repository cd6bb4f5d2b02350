//! Assignment and destructuring.

use oxc_ast::ast::{
    AssignmentExpression, AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty,
    BindingPattern, Expression, MemberExpression, PropertyKey, SimpleAssignmentTarget,
    UpdateExpression, UpdateOperator,
};
use oxc_span::{GetSpan, Span};

use super::Lowerer;
use super::class::HOME;
use super::scope::Kind;
use crate::Node;
use crate::builtins::globals;
use crate::engine::cause;
use crate::engine::{Hint, Slot, Str, Value};
use crate::runtime::iterate::Unpacked;
use crate::runtime::{convert, errors, object, operators};

/// Something that can be read and then written without evaluating its parts twice.
enum Location<'a> {
    Variable(&'a str, Span),
    Member(Slot, Slot),
}

impl<'a> Lowerer<'a, '_> {
    /// Gives a declared name its first value.
    pub(super) fn initialize(&mut self, name: &str, value: Node) -> Node {
        match self.scope.resolve(name) {
            Some((slot, None)) => Node::store(slot, value),
            _ => value,
        }
    }

    pub(super) fn assign_name(&mut self, name: &str, span: Span, value: Node) -> Node {
        let Some((slot, export)) = self.scope.resolve(name) else {
            let name = self.name(name);
            return Node::custom(move |m, frame| {
                let value = m.eval(&value, frame)?;
                globals::write(m, &name, value)
            });
        };
        let kind = self.scope.kind(name);
        let value = match self.scope.may_be_early(name, span.start) && kind != Some(Kind::Parameter)
        {
            true => {
                let check = Node::unary(errors::initialized, Node::Load(slot));
                Node::binary(|_, value, _| Ok(value), value, check)
            }
            false => value,
        };
        match kind {
            Some(Kind::OwnName) => {
                Node::unary(|m, it| errors::refuse(m, "assigns a constant").map(|()| it), value)
            }
            _ if export.is_none() && kind != Some(Kind::Constant) => Node::store(slot, value),
            _ => Node::unary(|m, _| errors::type_error(m, "assigns a constant".to_owned()), value),
        }
    }

    fn assign_super(&mut self, member: &'a MemberExpression<'a>, value: Node) -> Node {
        let parts = [self.this(), self.member_key(member), value, self.hidden_variable(HOME)];
        Node::custom(move |m, frame| {
            let values =
                parts.iter().map(|part| m.eval(part, frame)).collect::<Result<Vec<_>, _>>()?;
            let [this, key, value, home] = &values[..] else { return Ok(Value::Undefined) };
            match (home.as_object().and_then(|home| m.heap[home].parent), convert::to_key(m, key)?)
            {
                (Some(parent), Ok(key))
                    if object::assign(m, parent, &key, value.clone(), this)? => {}
                (_, Ok(_)) => errors::refuse(m, "changes a property that cannot be changed")?,
                _ => return object::set_computed(m, this, key, value.clone()),
            }
            Ok(value.clone())
        })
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
            self.this()
        } else {
            let object = self.expression(member.object());
            self.holding(object, member)
        }
    }

    pub(super) fn assignment(&mut self, assignment: &'a AssignmentExpression<'a>) -> Node {
        let value = self.named_expression(&assignment.right, assigned_name(&assignment.left));
        let target = assignment
            .left
            .as_simple_assignment_target()
            .filter(|_| !assignment.operator.is_assign());
        let Some(target) = target else { return self.assign(&assignment.left, value) };
        let mut out = Vec::new();
        let Some(location) = self.locate(target, &mut out) else { return value };
        let current = self.read(&location);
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
        let current = self.read(&location);
        let step: fn(&mut crate::Machine, Value) -> _ = match update.operator {
            UpdateOperator::Increment => {
                |m, it| operators::change(m, it, |x| x + 1.0, |x| x.checked_add(1))
            }
            UpdateOperator::Decrement => {
                |m, it| operators::change(m, it, |x| x - 1.0, |x| x.checked_sub(1))
            }
        };
        let current = match update.prefix {
            true => current,
            false => Node::store(before, Node::unary(convert::to_numeric, current)),
        };
        out.push(self.write(&location, Node::unary(step, current)));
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
            Ok(name) => Some(Location::Variable(name, target.span())),
            Err(member) => {
                let object = self.written_object(member);
                let key = self.member_key(member);
                Some(Location::Member(self.hold(object, out), self.hold(key, out)))
            }
        }
    }

    fn read(&mut self, location: &Location<'a>) -> Node {
        match location {
            Location::Variable(name, span) => self.variable(name, *span),
            Location::Member(object, key) => {
                Node::binary(object::get_computed, Node::Load(*object), Node::Load(*key))
            }
        }
    }

    fn write(&mut self, location: &Location<'a>, value: Node) -> Node {
        match location {
            Location::Variable(name, span) => self.assign_name(name, *span, value),
            Location::Member(object, key) => {
                Self::assign_computed(Node::Load(*object), Node::Load(*key), value)
            }
        }
    }

    pub(super) fn assign(&mut self, target: &'a AssignmentTarget<'a>, value: Node) -> Node {
        match target.as_simple_assignment_target().map(simple_target) {
            Some(Some(Ok(name))) => self.assign_name(name, target.span(), value),
            Some(Some(Err(member))) if member.object().is_super() => {
                self.assign_super(member, value)
            }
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
                if calls_for_a_key(array) {
                    let reason = "a call or `yield` among the targets of a pattern is not modelled"
                        .to_owned();
                    out.push(Node::skipped(
                        cause::UNMODELLED_FEATURE,
                        reason,
                        self.place(array.span),
                    ));
                }
                let slot = self.temporary();
                let lower = |element: &'a Option<_>| {
                    element.as_ref().map(|it| self.assign_or_default(it, Node::Load(slot)))
                };
                let elements = array.elements.iter().map(lower).collect();
                let rest =
                    array.rest.as_ref().map(|rest| self.assign(&rest.target, Node::Load(slot)));
                out.push(unpack(Node::Load(source), slot, elements, rest));
            }
            AssignmentTarget::ObjectAssignmentTarget(record) => {
                let mut taken = Vec::new();
                if record.properties.is_empty() {
                    out.push(Node::unary(require_object, Node::Load(source)));
                }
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
                            self.assign_name(&field.binding.name, field.binding.span, value)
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
                let value =
                    self.or_default(value, Some(&target.init), assigned_name(&target.binding));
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
            Node::unary(assume_given, Node::Load(slot)),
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
                out.push(self.initialize(&identifier.name, value))
            }
            BindingPattern::AssignmentPattern(pattern) => {
                let value = self.or_default(value, Some(&pattern.right), bound_name(&pattern.left));
                self.bind_pattern(&pattern.left, value, out);
            }
            BindingPattern::ArrayPattern(array) => {
                let slot = self.temporary();
                let mut bind = |pattern: &'a BindingPattern<'a>| {
                    let mut out = Vec::new();
                    self.bind_pattern(pattern, Node::Load(slot), &mut out);
                    Node::sequence(out)
                };
                let elements = array.elements.iter().map(|it| it.as_ref().map(&mut bind)).collect();
                let rest = array.rest.as_ref().map(|rest| bind(&rest.argument));
                out.push(unpack(value, slot, elements, rest));
            }
            BindingPattern::ObjectPattern(record) => {
                let value = if record.properties.is_empty() {
                    Node::unary(require_object, value)
                } else {
                    value
                };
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

fn assigned_name<'a>(target: &AssignmentTarget<'a>) -> &'a str {
    match target {
        AssignmentTarget::AssignmentTargetIdentifier(identifier) => identifier.name.as_str(),
        _ => "",
    }
}

fn require_object(m: &mut crate::Machine, value: Value) -> crate::engine::Flow {
    match value.is_nullish() {
        true => errors::type_error(m, "takes undefined apart".to_owned()),
        false => Ok(value),
    }
}

/// The value, on a path where it is not undefined. It may still be null.
fn assume_given(_: &mut crate::Machine, value: Value) -> crate::engine::Flow {
    Ok(match &value {
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => id.into(),
        _ => value,
    })
}

/// An array pattern. Each of its parts finds its value in the slot.
fn unpack(source: Node, slot: Slot, elements: Vec<Option<Node>>, rest: Option<Node>) -> Node {
    Node::custom(move |m, frame| {
        let source = m.eval(&source, frame)?;
        m.split(&source, &mut |m, source| {
            let mut items = Unpacked::new(m, &source, rest.is_none().then_some(elements.len()))?;
            let mut take_all = || {
                for (position, element) in elements.iter().enumerate() {
                    let item = items.item(m, position, element.is_some())?;
                    m.store(frame, slot, item);
                    element.as_ref().map(|element| m.eval(element, frame)).transpose()?;
                }
                let Some(rest) = &rest else { return Ok(Value::Undefined) };
                let list = items.rest(m, elements.len())?;
                m.store(frame, slot, list);
                m.eval(rest, frame)
            };
            let result = take_all();
            items.close(m, result)
        })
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

/// Node makes such a call before it reads the item, and the evaluator after.
fn calls_for_a_key(pattern: &oxc_ast::ast::ArrayAssignmentTarget) -> bool {
    let elements = pattern.elements.iter().flatten().filter_map(|it| it.as_assignment_target());
    elements.chain(pattern.rest.iter().map(|rest| &rest.target)).any(|target| {
        matches!(target, AssignmentTarget::ComputedMemberExpression(it) if matches!(it.expression, Expression::CallExpression(_) | Expression::YieldExpression(_)))
    })
}
