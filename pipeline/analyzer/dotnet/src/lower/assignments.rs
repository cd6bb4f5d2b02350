//! Lowers assignments, `++` and `--`.

use super::expressions::{Holder, typed_operator};
use super::{Lowerer, load};
use crate::engine::{Slot, Str, Value};
use crate::project::types::{Node, Ty};
use crate::runtime;
use crate::runtime::{Operand, View};
use crate::syntax::tree::Syntax;

/// A place that can be read and written, whose operands have been evaluated.
enum Location {
    Variable(Slot, Ty),
    Reference(Slot),
    Static(Ty, Str),
    Member(Slot, Str, Option<View>),
    /// What the keyword `field` stands for.
    Backing(Str),
    Item(Slot, Slot),
    Nowhere,
}

impl Lowerer {
    fn location(&mut self, node: &Syntax, steps: &mut Vec<Node>) -> Location {
        let mut keep = |lowerer: &mut Self, value: Node| {
            let slot = lowerer.temporary();
            steps.push(Node::store(slot, value));
            slot
        };
        let (holder, name) = match (node.kind(), self.variable(node.word())) {
            ("identifier", Some(variable)) if variable.is_reference => {
                return Location::Reference(variable.slot);
            }
            ("identifier", Some(variable)) => {
                return Location::Variable(variable.slot, variable.ty);
            }
            ("identifier", None) if node.word() == "_" => return Location::Nowhere,
            ("identifier", None) if self.is_backing_field(node.word()) => {
                if let Some((property, false)) = self.property.clone() {
                    return Location::Backing(property);
                }
                steps.push(self.unsupported(node));
                return Location::Nowhere;
            }
            ("identifier", None) => self
                .implicit_holder(node.word())
                .unwrap_or((Holder::Value(self.this()), node.word().into())),
            ("member_access_expression" | "member_binding_expression", _) => {
                if let Some(owner) =
                    node.field("expression").filter(|owner| self.may_hold_tuple(owner))
                {
                    return Location::Member(
                        self.unshared(&owner, steps),
                        node.name().into(),
                        None,
                    );
                }
                (self.holder(node, &node.name()), node.name().into())
            }
            ("element_access_expression" | "element_binding_expression", _) => {
                let (object, index) = self.indexed(node);
                return Location::Item(keep(self, object), keep(self, index));
            }
            _ => {
                let skipped = self.unsupported(node);
                keep(self, skipped);
                return Location::Nowhere;
            }
        };
        match holder {
            Holder::Type(ty) => Location::Static(ty, name),
            Holder::Value(object) => Location::Member(keep(self, object), name, self.view(node)),
        }
    }

    pub fn is_backing_field(&self, name: &str) -> bool {
        name == "field"
            && self.property.is_some()
            && self.variable(name).is_none()
            && self.find_member(name).is_none()
    }

    pub fn backing_field(&self, property: &Str) -> Node {
        let this = self.slot_of("this");
        let property = property.clone();
        Node::custom(move |m, frame| runtime::get_field(m, load(frame, this), &property))
    }

    fn may_hold_tuple(&self, node: &Syntax) -> bool {
        let is_named =
            || self.variable(node.word()).is_some() || self.find_member(node.word()).is_some();
        let is_location = match node.kind() {
            "identifier" => is_named(),
            kind => matches!(kind, "member_access_expression" | "element_access_expression"),
        };
        is_location
            && self.as_type(node).is_none()
            && self.evident_type(node).is_none_or(|ty| ty.is("ValueTuple"))
    }

    fn read(&self, location: &Location) -> Node {
        match location {
            Location::Variable(slot, _) => Node::Load(*slot),
            Location::Reference(slot) => Node::unary(runtime::dereference, Node::Load(*slot)),
            Location::Static(ty, name) => self.member(Holder::Type(ty.clone()), name.clone(), None),
            Location::Member(object, name, view) => {
                self.member(Holder::Value(Node::Load(*object)), name.clone(), view.clone())
            }
            Location::Backing(property) => self.backing_field(property),
            Location::Item(object, index) => {
                Node::binary(runtime::get_item, Node::Load(*object), Node::Load(*index))
            }
            Location::Nowhere => Node::NOTHING,
        }
    }

    fn write(&self, location: &Location, value: Node) -> Node {
        match location {
            Location::Variable(slot, ty) => {
                Node::store(*slot, self.typed(runtime::convert, value, ty.clone()))
            }
            Location::Reference(slot) => {
                Node::binary(runtime::write_through, Node::Load(*slot), value)
            }
            Location::Static(ty, name) => {
                let ty = self.late(ty.clone());
                let name = name.clone();
                Node::custom(move |m, frame| {
                    let value = m.eval(&value, frame)?;
                    runtime::set_static(m, &ty.get(m, frame), &name, value)
                })
            }
            Location::Member(object, name, view) => {
                set_member(*object, name.clone(), view.clone(), value)
            }
            Location::Backing(property) => {
                let this = self.slot_of("this");
                let property = property.clone();
                Node::custom(move |m, frame| {
                    let value = m.eval(&value, frame)?;
                    runtime::set_field(m, load(frame, this), &property, value)
                })
            }
            Location::Item(object, index) => set_item(*object, Node::Load(*index), value),
            Location::Nowhere => value,
        }
    }

    pub fn assign(&mut self, target: &Syntax, value: Node) -> Node {
        if matches!(target.kind(), "tuple_expression" | "declaration_expression") {
            return self.deconstruct(target, value);
        }
        let mut steps = Vec::new();
        let location = self.location(target, &mut steps);
        steps.push(self.write(&location, value));
        Node::sequence(steps)
    }

    /// `++` or `--`.
    pub fn step(&mut self, target: &Syntax, sign: &'static str, is_prefix: bool) -> Node {
        let mut steps = Vec::new();
        let old = self.temporary();
        let location = self.location(target, &mut steps);
        let new = self.compound(
            target,
            sign,
            Node::store(old, self.read(&location)),
            Node::Constant(Value::Int(1)),
            None,
        );
        steps.push(self.write(&location, new));
        steps.extend((!is_prefix).then_some(Node::Load(old)));
        Node::sequence(steps)
    }

    /// The result is cast back to the target's type.
    fn compound(
        &self,
        target: &Syntax,
        sign: &'static str,
        old: Node,
        value: Node,
        value_type: Option<Ty>,
    ) -> Node {
        let ty = self.evident_type(target);
        let result = typed_operator(
            sign,
            old,
            value,
            [Operand::of(ty.as_ref()), Operand::of(value_type.as_ref())],
        );
        match ty.filter(Ty::is_integer) {
            Some(ty) => self.typed(runtime::cast, result, ty),
            None => result,
        }
    }

    /// The object whose member is to be written. A tuple is first replaced by a copy, since it may
    /// be shared.
    fn unshared(&mut self, owner: &Syntax, steps: &mut Vec<Node>) -> Slot {
        let object = self.temporary();
        let copy_back = self.nested(owner, |lowerer| {
            let location = lowerer.location(owner, steps);
            steps.push(Node::store(object, lowerer.read(&location)));
            Node::store(
                object,
                lowerer.write(&location, Node::unary(runtime::copy, Node::Load(object))),
            )
        });
        // Too deep a chain leaves the slot empty, and `copy_back` then reports the limit.
        let is_tuple = Node::unary(
            |m, value| {
                Ok((matches!(value, Value::Undefined) || runtime::is_tuple(m, &value)).into())
            },
            Node::Load(object),
        );
        steps.push(Node::branch(is_tuple, copy_back, Node::NOTHING));
        object
    }

    pub fn assignment(&mut self, node: &Syntax) -> Node {
        let Some(target) = node.field("left") else { return self.unsupported(node) };
        if let ("conditional_access_expression", Some(inner)) =
            (target.kind(), target.children().last())
        {
            return self.unless_null(&target, |lowerer| lowerer.assignment_to(&inner, node));
        }
        self.assignment_to(&target, node)
    }

    fn assignment_to(&mut self, target: &Syntax, node: &Syntax) -> Node {
        let sign =
            node.field("operator").and_then(|sign| sign.kind().strip_suffix('=')).unwrap_or("");
        let value = self.operand(node.field("right"));
        if sign.is_empty() {
            return self.assign(target, value);
        }
        let mut steps = Vec::new();
        let location = self.location(target, &mut steps);
        let old = self.read(&location);
        let step = match sign {
            "??" => self.combine(sign, old, self.write(&location, value)),
            _ => {
                let value_type = node.field("right").and_then(|right| self.evident_type(&right));
                self.write(&location, self.compound(target, sign, old, value, value_type))
            }
        };
        steps.push(step);
        Node::sequence(steps)
    }
}

pub fn set_member(object: Slot, name: Str, view: Option<View>, value: Node) -> Node {
    Node::custom(move |m, frame| {
        let value = m.eval(&value, frame)?;
        let object = load(frame, object);
        let Some(view) = &view else { return runtime::set_member(m, object, &name, value) };
        view.access(m, &object, &name, &mut |m, name| {
            runtime::set_member(m, object.clone(), name, value.clone())
        })
    })
}

pub fn set_item(object: Slot, index: Node, value: Node) -> Node {
    Node::custom(move |m, frame| {
        let index = m.eval(&index, frame)?;
        let value = m.eval(&value, frame)?;
        runtime::set_item(m, load(frame, object), index, value)
    })
}
