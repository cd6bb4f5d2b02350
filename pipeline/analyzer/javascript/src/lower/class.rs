//! Classes.

use oxc_ast::ast::{
    CallExpression, Class, ClassElement, Decorator, FormalParameters, MethodDefinition,
    MethodDefinitionKind,
};

use super::function::{NEW_TARGET, THIS};
use super::{Deferred, Lowerer};
use crate::Node;
use crate::engine::{Argument, Arguments, Callee, Flags, Place, Slot, Value};
use crate::runtime::{Role, call, object};

/// The object whose parent `super.x` reads.
pub const HOME: &str = "%home";
const CLASS: &str = "%class";

impl<'a> Lowerer<'a, '_> {
    pub(super) fn class(&mut self, class: &'a Class<'a>, name: &str) -> Node {
        let name = class.name().map_or(name, |own| own.as_str());
        let parent = class.heritage.as_ref().map(|heritage| self.expression(&heritage.expression));
        self.in_block(|this| {
            let slot = this.declare(CLASS);
            let prototype = this.declare(HOME);
            if let Some(own) = class.name() {
                this.scope.bind(&own, slot.index, None);
            }
            let mut out = vec![Node::store(slot, this.constructor(class, name, parent))];
            out.push(Node::store(
                prototype,
                Node::member(Node::Load(slot), this.name("prototype")),
            ));
            for method in
                methods(class).filter(|method| method.kind != MethodDefinitionKind::Constructor)
            {
                let home = if method.r#static { slot } else { prototype };
                out.push(this.with_home(home, |this| this.method(method, home)));
                if !method.decorators.is_empty() {
                    out.push(this.decorated_method(method, home));
                }
            }
            if has_fields(class, true) {
                let initializer = this.with_home(slot, |this| this.field_initializer(class, true));
                out.push(Node::call(
                    Callee::Bound(Node::Load(slot), initializer),
                    Vec::new(),
                    Place::NONE,
                ));
            }
            for decorator in class.decorators.iter().rev() {
                let replacement = this.decorate(decorator, vec![Node::Load(slot)]);
                out.push(Node::store(slot, Node::Or(Box::new([replacement, Node::Load(slot)]))));
            }
            out.push(Node::Load(slot));
            Node::sequence(out)
        })
    }

    fn with_home(&mut self, home: Slot, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        self.in_block(|this| {
            this.scope.bind(HOME, home.index, None);
            lower(this)
        })
    }

    fn constructor(&mut self, class: &'a Class<'a>, name: &str, parent: Option<Node>) -> Node {
        let written =
            methods(class).find(|method| method.kind == MethodDefinitionKind::Constructor);
        let constructor = match written {
            Some(method) => {
                let role =
                    if parent.is_some() { Role::DerivedConstructor } else { Role::Constructor };
                self.function_as(&method.value, name, role)
            }
            None => self.closure(
                Deferred::Fields(class, false),
                self.signature(name, Role::ImplicitConstructor, None),
            ),
        };
        // An implicit constructor's body is its field initializer.
        let fields = (written.is_some() && has_fields(class, false))
            .then(|| self.field_initializer(class, false));
        Node::custom(move |m, frame| {
            let parent = parent.as_ref().map(|parent| m.eval(parent, frame)).transpose()?;
            let fields = fields.as_ref().map(|fields| m.eval(fields, frame)).transpose()?;
            let constructor = m.eval(&constructor, frame)?;
            call::make_class(m, constructor, parent, fields)
        })
    }

    fn field_initializer(&mut self, class: &'a Class<'a>, is_static: bool) -> Node {
        self.closure(Deferred::Fields(class, is_static), self.signature("", Role::Plain, None))
    }

    fn method(&mut self, method: &'a MethodDefinition<'a>, home: Slot) -> Node {
        let name = self.fixed_key(&method.key);
        let key = self.key(&method.key);
        let kind = method.kind;
        let function = self.function_as(&method.value, name.as_deref().unwrap_or(""), Role::Plain);
        Node::custom(move |m, frame| {
            let key = m.eval(&key, frame)?;
            let function = m.eval(&function, frame)?;
            match (frame.get(home.index), kind) {
                (Value::Object(home), MethodDefinitionKind::Method) => {
                    object::define_computed(m, home, &key, function, Flags::HIDDEN)?;
                }
                (Value::Object(home), _) => {
                    object::define_half_accessor(
                        m,
                        home,
                        &key,
                        function,
                        kind == MethodDefinitionKind::Get,
                        true,
                    )?;
                }
                _ => {}
            }
            Ok(Value::Undefined)
        })
    }

    /// Decorators are called as TypeScript's `experimentalDecorators` does, which servers'
    /// frameworks use.
    fn decorated_method(&mut self, method: &'a MethodDefinition<'a>, home: Slot) -> Node {
        let calls = method.decorators.iter().rev().map(|decorator| {
            let descriptor =
                Node::binary(object::describe, Node::Load(home), self.key(&method.key));
            let arguments = vec![Node::Load(home), self.key(&method.key), descriptor];
            self.decorate(decorator, arguments)
        });
        Node::sequence(calls.collect())
    }

    fn decorate(&mut self, decorator: &'a Decorator<'a>, arguments: Vec<Node>) -> Node {
        let callee = Callee::Function(self.expression(&decorator.expression));
        Node::call(
            callee,
            arguments.into_iter().map(Argument::Plain).collect(),
            self.place(decorator.span),
        )
    }

    pub(super) fn fields(&mut self, class: &'a Class<'a>, is_static: bool, out: &mut Vec<Node>) {
        for element in class.body.body.iter().filter(|element| is_field(element, is_static)) {
            let (key, value) = match element {
                ClassElement::PropertyDefinition(field) => (&field.key, field.value.as_ref()),
                ClassElement::AccessorProperty(field) => (&field.key, field.value.as_ref()),
                ClassElement::StaticBlock(block) => {
                    self.declare_hoisted(&block.body);
                    out.push(self.block(&block.body));
                    continue;
                }
                _ => continue,
            };
            // Whether TypeScript emits a bare field depends on its settings; leaving it out loses
            // no value.
            if value.is_none() && self.unit.is_typescript && !key.is_private_identifier() {
                continue;
            }
            let flags = if key.is_private_identifier() { Flags::HIDDEN } else { Flags::PLAIN };
            let name = self.fixed_key(key);
            let this = self.hidden_variable(THIS);
            let key = self.key(key);
            let value = value.map_or(Node::NOTHING, |value| {
                self.named_expression(value, name.as_deref().unwrap_or(""))
            });
            out.push(Node::custom(move |m, frame| {
                let this = m.eval(&this, frame)?;
                let key = m.eval(&key, frame)?;
                let value = m.eval(&value, frame)?;
                if let Value::Object(this) = this {
                    object::define_computed(m, this, &key, value, flags)?;
                }
                Ok(Value::Undefined)
            }));
        }
        out.push(Node::NOTHING);
    }

    /// `constructor(private name: string)` also sets `this.name`.
    pub(super) fn parameter_properties(&mut self, parameters: &FormalParameters<'a>) -> Node {
        let marked =
            parameters.items.iter().filter(|item| item.accessibility.is_some() || item.readonly);
        let assignments =
            marked.filter_map(|item| item.pattern.get_identifier_name()).map(|name| {
                let value = self.variable(&name, parameters.span);
                self.assign_member(self.hidden_variable(THIS), self.name(&name), value)
            });
        Node::sequence(assignments.collect())
    }

    pub(super) fn super_call(&mut self, call: &'a CallExpression<'a>) -> Node {
        let class = self.hidden_variable(CLASS);
        let target = self.hidden_variable(NEW_TARGET);
        let nodes = self.arguments(&call.arguments);
        let construct = Node::custom(move |m, frame| {
            let class = m.eval(&class, frame)?;
            let target = m.eval(&target, frame)?;
            let mut arguments = Arguments::default();
            m.eval_arguments(&nodes, frame, &mut arguments)?;
            call::construct_parent(m, &class, arguments, &target)
        });
        let mut out = vec![Node::at(self.place(call.span), self.assign_name(THIS, construct))];
        if let Some(parameters) = self.constructor_parameters {
            out.extend([self.parameter_properties(parameters), self.hidden_variable(THIS)]);
        }
        Node::sequence(out)
    }
}

fn methods<'a>(class: &'a Class<'a>) -> impl Iterator<Item = &'a MethodDefinition<'a>> {
    class.body.body.iter().filter_map(|element| match element {
        ClassElement::MethodDefinition(method) if method.value.body.is_some() => Some(&**method),
        _ => None,
    })
}

fn is_field(element: &ClassElement, is_static: bool) -> bool {
    match element {
        ClassElement::PropertyDefinition(field) => field.r#static == is_static && !field.declare,
        ClassElement::AccessorProperty(field) => field.r#static == is_static,
        ClassElement::StaticBlock(_) => is_static,
        _ => false,
    }
}

fn has_fields(class: &Class, is_static: bool) -> bool {
    class.body.body.iter().any(|element| is_field(element, is_static))
}
