//! Array and object literals.

use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, ObjectExpression, ObjectProperty, ObjectPropertyKind,
    PropertyKind,
};

use super::Lowerer;
use super::class::HOME;
use crate::Node;
use crate::engine::{Flags, Str, Value};
use crate::runtime::{convert, object};

enum Field {
    Fixed(Str, Node),
    /// With true, the value is a function or class that takes its name from the key.
    Computed(Node, Node, bool),
    Accessor(Node, Node, bool),
    Spread(Node),
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn array(&mut self, array: &'a ArrayExpression<'a>) -> Node {
        let elements: Vec<(Node, bool)> = (array.elements.iter())
            .map(|element| match element {
                ArrayExpressionElement::SpreadElement(spread) => {
                    (self.expression(&spread.argument), true)
                }
                element => (self.optional(element.as_expression()), false),
            })
            .collect();
        Node::custom(move |m, frame| {
            m.reserve_items(elements.len() / 4)?;
            let mut items = Vec::with_capacity(elements.len());
            for (element, is_spread) in &elements {
                let value = m.eval(element, frame)?;
                if *is_spread { items.extend(m.items(&value)?) } else { items.push(value) }
            }
            Ok(object::new_array(m, items).into())
        })
    }

    fn field(&mut self, field: &'a ObjectPropertyKind<'a>) -> Field {
        match field {
            ObjectPropertyKind::SpreadProperty(spread) => {
                Field::Spread(self.expression(&spread.argument))
            }
            ObjectPropertyKind::ObjectProperty(field) => {
                match (field.kind, self.fixed_key(&field.key)) {
                    (PropertyKind::Init, Some(key)) => {
                        let value = self.field_value(field, &key);
                        Field::Fixed(key, value)
                    }
                    (PropertyKind::Init, None) => {
                        let is_named_by_key =
                            field.value.get_inner_expression().is_anonymous_function_definition();
                        Field::Computed(
                            self.key(&field.key),
                            self.field_value(field, ""),
                            is_named_by_key,
                        )
                    }
                    (kind, _) => Field::Accessor(
                        self.key(&field.key),
                        self.field_value(field, ""),
                        kind == PropertyKind::Get,
                    ),
                }
            }
        }
    }

    /// In a literal's own method, `super` is not that of a class around it. It is left unknown.
    fn field_value(&mut self, field: &'a ObjectProperty<'a>, name: &str) -> Node {
        if (field.method || field.kind != PropertyKind::Init) && self.scope.resolve(HOME).is_some()
        {
            return self.in_block(|this| {
                this.declare(HOME);
                this.named_expression(&field.value, name)
            });
        }
        self.named_expression(&field.value, name)
    }

    pub(super) fn object(&mut self, literal: &'a ObjectExpression<'a>) -> Node {
        let fields: Vec<Field> = literal.properties.iter().map(|field| self.field(field)).collect();
        let place = self.place(literal.span);
        Node::custom(move |m, frame| {
            if place.is_some() {
                m.place = place;
            }
            m.spend(fields.len())?;
            let id = m.allocate_record(Some(m.runtime.prototypes.object), fields.len());
            for field in &fields {
                match field {
                    Field::Fixed(key, value) => match m.eval(value, frame)? {
                        parent if key.as_str() == "__proto__" => object::set_parent(m, id, &parent),
                        value => m.heap.edit(id).properties.define(key, value, Flags::PLAIN),
                    },
                    Field::Computed(key, value, is_named_by_key) => {
                        let key = m.eval(key, frame)?;
                        let value = m.eval(value, frame)?;
                        if let (Value::Object(function), true) = (&value, is_named_by_key) {
                            let name = convert::concatenate(m, std::slice::from_ref(&key))?;
                            object::define(
                                m,
                                *function,
                                &m.runtime.keys.name.clone(),
                                name,
                                Flags::HIDDEN,
                            );
                        }
                        object::define_computed(m, id, &key, value, Flags::PLAIN)?;
                    }
                    Field::Accessor(key, function, is_getter) => {
                        let key = m.eval(key, frame)?;
                        let function = m.eval(function, frame)?;
                        object::define_half_accessor(m, id, &key, function, *is_getter, false)?;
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
