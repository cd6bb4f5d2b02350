//! Array and object literals.

use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, Expression, ObjectExpression, ObjectProperty,
    ObjectPropertyKind, PropertyKind,
};

use super::Lowerer;
use super::class::Member;
use crate::Node;
use crate::engine::{Flags, Slot, Str, Value};
use crate::runtime::object::descriptor::Descriptor;
use crate::runtime::object::function;
use crate::runtime::{Role, convert, object};

enum Field {
    Fixed(Str, Node),
    /// With true, the value is a function or class that takes its name from the key.
    Computed(Node, Node, bool),
    Accessor(Node, Node, Member),
    Prototype(Node),
    Spread(Node),
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn array(&mut self, array: &'a ArrayExpression<'a>) -> Node {
        let elements: Vec<(Node, bool)> = (array.elements.iter())
            .map(|element| match element {
                ArrayExpressionElement::SpreadElement(spread) => {
                    (self.expression(&spread.argument), true)
                }
                ArrayExpressionElement::Elision(_) => {
                    (Node::custom(|m, _| Ok(Value::Symbol(m.runtime.keys.hole.clone()))), false)
                }
                element => (self.expression(element.to_expression()), false),
            })
            .collect();
        let has_holes = array.elements.iter().any(ArrayExpressionElement::is_elision);
        Node::custom(move |m, frame| {
            m.reserve_items(elements.len() / 4)?;
            let mut items = Vec::with_capacity(elements.len());
            for (element, is_spread) in &elements {
                let value = m.eval(element, frame)?;
                if *is_spread { items.extend(m.items(&value)?) } else { items.push(value) }
            }
            Ok(if has_holes {
                crate::builtins::array::with_holes(m, items)
            } else {
                object::new_array(m, items).into()
            })
        })
    }

    fn field(&mut self, field: &'a ObjectPropertyKind<'a>, home: &mut Option<Slot>) -> Field {
        match field {
            ObjectPropertyKind::SpreadProperty(spread) => {
                Field::Spread(self.expression(&spread.argument))
            }
            ObjectPropertyKind::ObjectProperty(field) => {
                match (field.kind, self.fixed_key(&field.key)) {
                    (PropertyKind::Init, Some(key))
                        if key.as_str() == "__proto__"
                            && !(field.computed || field.shorthand || field.method) =>
                    {
                        Field::Prototype(self.expression(&field.value))
                    }
                    (PropertyKind::Init, Some(key)) => {
                        let value = self.field_value(field, &key, home);
                        Field::Fixed(key, value)
                    }
                    (PropertyKind::Init, None) => {
                        let is_named_by_key =
                            field.value.get_inner_expression().is_anonymous_function_definition();
                        Field::Computed(
                            self.key(&field.key),
                            self.field_value(field, "", home),
                            is_named_by_key,
                        )
                    }
                    (kind, _) => Field::Accessor(
                        self.key(&field.key),
                        self.field_value(field, "", home),
                        if kind == PropertyKind::Get { Member::Getter } else { Member::Setter },
                    ),
                }
            }
        }
    }

    /// `home` holds the literal for its methods, which find `super` through it.
    fn field_value(
        &mut self,
        field: &'a ObjectProperty<'a>,
        name: &str,
        home: &mut Option<Slot>,
    ) -> Node {
        match &field.value {
            Expression::FunctionExpression(method)
                if field.method || field.kind != PropertyKind::Init =>
            {
                let home = *home.get_or_insert_with(|| self.temporary());
                self.with_home(home, |this| this.function_as(method, name, Role::Method))
            }
            value => self.named_expression(value, name),
        }
    }

    pub(super) fn object(&mut self, literal: &'a ObjectExpression<'a>) -> Node {
        let mut home = None;
        let fields: Vec<Field> =
            literal.properties.iter().map(|field| self.field(field, &mut home)).collect();
        let place = self.place(literal.span);
        Node::custom(move |m, frame| {
            if place.is_some() {
                m.place = place;
            }
            m.spend(fields.len())?;
            let id = m.allocate_record(Some(m.runtime.prototypes.object), fields.len());
            home.into_iter().for_each(|home| m.store(frame, home, id.into()));
            for field in &fields {
                match field {
                    Field::Fixed(key, value) => {
                        let value = m.eval(value, frame)?;
                        m.heap.edit(id).properties.define(key, value, Flags::PLAIN);
                    }
                    Field::Prototype(parent) => {
                        if let parent @ (Value::Object(_) | Value::Null | Value::Unknown(_)) =
                            m.eval(parent, frame)?
                        {
                            object::set_parent(m, id, &parent);
                        }
                    }
                    Field::Computed(key, value, is_named_by_key) => {
                        let key = m.eval(key, frame)?;
                        let key = convert::to_key_value(m, key)?;
                        let value = m.eval(value, frame)?;
                        if *is_named_by_key {
                            function::name_after(m, &value, "", &key)?;
                        }
                        object::define_computed(
                            m,
                            id,
                            &key,
                            Descriptor::of_field(value, Flags::PLAIN),
                        )?;
                    }
                    Field::Accessor(key, function, member) => {
                        let key = m.eval(key, frame)?;
                        let key = convert::to_key_value(m, key)?;
                        let function = m.eval(function, frame)?;
                        function::name_after(m, &function, member.prefix(), &key)?;
                        object::define_computed(
                            m,
                            id,
                            &key,
                            member.descriptor(function, Flags::PLAIN),
                        )?;
                    }
                    Field::Spread(source) => {
                        let source = m.eval(source, frame)?;
                        object::copy_fields(m, id, &source, false)?;
                    }
                }
            }
            Ok(id.into())
        })
    }
}
