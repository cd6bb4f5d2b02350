//! Classes.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    CallExpression, Class, ClassElement, Decorator, Expression, FormalParameters, MethodDefinition,
    MethodDefinitionKind, PropertyKey,
};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::function::{NEW_TARGET, THIS};
use super::scope::Kind;
use super::{Deferred, Lowerer};
use crate::engine::{Argument, Arguments, Callee, Flags, Flow, Place, Slot, Str, Value};
use crate::runtime::object::descriptor::{self, Descriptor};
use crate::runtime::object::function;
use crate::runtime::{Role, class, convert, errors, object, private_key};
use crate::{Machine, Node};

/// The object whose parent `super.x` reads.
pub const HOME: &str = "%home";
const CLASS: &str = "%class";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Member {
    Method,
    Getter,
    Setter,
}

impl Member {
    pub fn prefix(self) -> &'static str {
        match self {
            Member::Method => "",
            Member::Getter => "get ",
            Member::Setter => "set ",
        }
    }

    pub fn descriptor(self, function: Value, flags: Flags) -> Descriptor {
        let field = Descriptor::of_field(function, flags);
        let accessor = Descriptor { value: None, writable: None, ..field.clone() };
        match self {
            Member::Method => field,
            Member::Getter => Descriptor { get: field.value, ..accessor },
            Member::Setter => Descriptor { set: field.value, ..accessor },
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn class(&mut self, class: &'a Class<'a>, name: &str) -> Node {
        let name = class.name().map_or(name, |own| own.as_str());
        let strict = self.mode.at_least_strict();
        let outer = std::mem::replace(&mut self.mode, strict);
        let node = self.in_block(|this| this.class_body(class, name));
        self.mode = outer;
        node
    }

    fn class_body(&mut self, class: &'a Class<'a>, name: &str) -> Node {
        let slot = self.declare(CLASS);
        let own_name =
            class.name().map(|own| self.declare_as(&own, Kind::Constant, class.span.end));
        let mut out = Vec::from_iter(self.uninitialized(own_name.into_iter().collect()));
        for key in class.body.body.iter().filter_map(ClassElement::property_key) {
            if let PropertyKey::PrivateIdentifier(private) = key {
                let unique =
                    format!("{}\u{2}{}:{}", private.name, self.unit.file, class.span.start);
                self.scope.bind(
                    &format!("#{}", private.name),
                    0,
                    Some(self.name(&private_key(&unique))),
                );
            }
        }
        if reaches_other_privates(class) {
            out.push(Node::at(self.place(class.span), Node::custom(class::note_evaluation)));
        }
        let parent = class.heritage.as_ref().map(|heritage| self.expression(&heritage.expression));
        let prototype = self.declare(HOME);
        out.push(Node::store(slot, self.constructor(class, name, parent)));
        out.push(Node::store(prototype, Node::member(Node::Load(slot), self.name("prototype"))));
        for element in &class.body.body {
            self.element(element, slot, prototype, &mut out);
        }
        if has_fields(class, false) {
            let initializer = self.field_initializer(class, false);
            out.push(Node::binary(set_initializer, Node::Load(slot), initializer));
        }
        let name_itself = |out: &mut Vec<Node>| {
            out.extend(own_name.map(|own| Node::store(own, Node::Load(slot))));
        };
        name_itself(&mut out);
        if has_fields(class, true) {
            let initializer = self.with_home(slot, |this| this.field_initializer(class, true));
            out.push(Node::call(
                Callee::Bound(Node::Load(slot), initializer),
                Vec::new(),
                Place::NONE,
            ));
        }
        for decorator in class.decorators.iter().rev() {
            let replacement = self.decorate(decorator, vec![Node::Load(slot)]);
            out.push(Node::store(slot, Node::Or(Box::new([replacement, Node::Load(slot)]))));
            name_itself(&mut out);
        }
        out.push(Node::Load(slot));
        Node::sequence(out)
    }

    /// Defines a method, or works out the key of a field.
    fn element(
        &mut self,
        element: &'a ClassElement<'a>,
        class: Slot,
        prototype: Slot,
        out: &mut Vec<Node>,
    ) {
        match element {
            ClassElement::MethodDefinition(method)
                if method.value.body.is_some()
                    && method.kind != MethodDefinitionKind::Constructor =>
            {
                let home = if method.r#static { class } else { prototype };
                let holder = match method.key.is_private_identifier() && !method.r#static {
                    true => Node::unary(class::private_methods, Node::Load(class)),
                    false => Node::Load(home),
                };
                out.push(self.method(method, home, holder));
                if !method.decorators.is_empty() {
                    out.push(self.decorated_method(method, home));
                }
            }
            ClassElement::PropertyDefinition(field) if self.fixed_key(&field.key).is_none() => {
                let key = Node::unary(convert::to_key_value, self.key(&field.key));
                out.push(Node::store(self.declare(&key_variable(&field.key)), key));
            }
            _ => {}
        }
    }

    pub(super) fn with_home(&mut self, home: Slot, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        self.in_block(|this| {
            this.scope.bind(HOME, home.index, None);
            lower(this)
        })
    }

    fn constructor(&mut self, class: &'a Class<'a>, name: &str, parent: Option<Node>) -> Node {
        let written = class.body.body.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(method) if method.value.body.is_some() => {
                Some(method).filter(|it| it.kind == MethodDefinitionKind::Constructor)
            }
            _ => None,
        });
        let role = match (written, &parent) {
            (_, None) => Role::Constructor,
            (Some(_), Some(_)) => Role::DerivedConstructor,
            (None, Some(_)) => Role::ImplicitDerivedConstructor,
        };
        let constructor = match written {
            Some(method) => self.function_as(&method.value, name, role),
            None => self.closure(Deferred::Nothing, self.signature(name, role, None)),
        };
        match parent {
            Some(parent) => Node::binary(class::extend, constructor, parent),
            None => constructor,
        }
    }

    fn field_initializer(&mut self, class: &'a Class<'a>, is_static: bool) -> Node {
        self.closure(Deferred::Fields(class, is_static), self.signature("", Role::Method, None))
    }

    /// The name that a function takes from a key, if that is known without evaluating anything.
    pub(super) fn name_of_key(&self, key: &PropertyKey<'a>) -> Option<String> {
        match key {
            PropertyKey::PrivateIdentifier(private) => Some(format!("#{}", private.name)),
            key => self.fixed_key(key).map(|key| key.to_string()),
        }
    }

    fn method(&mut self, method: &'a MethodDefinition<'a>, home: Slot, holder: Node) -> Node {
        let member = match method.kind {
            MethodDefinitionKind::Get => Member::Getter,
            MethodDefinitionKind::Set => Member::Setter,
            _ => Member::Method,
        };
        let name = self.name_of_key(&method.key).map(|name| member.prefix().to_owned() + &name);
        let is_named = name.is_some();
        let key = self.key(&method.key);
        let flags = Flags { read_only: method.key.is_private_identifier(), ..Flags::HIDDEN };
        let function = self.with_home(home, |this| {
            this.function_as(&method.value, &name.unwrap_or_default(), Role::Method)
        });
        Node::custom(move |m, frame| {
            let key = m.eval(&key, frame)?;
            let key = convert::to_key_value(m, key)?;
            let function = m.eval(&function, frame)?;
            if !is_named {
                function::name_after(m, &function, member.prefix(), &key)?;
            }
            if let Value::Object(holder) = m.eval(&holder, frame)? {
                object::define_computed(m, holder, &key, member.descriptor(function, flags))?;
            }
            Ok(Value::Undefined)
        })
    }

    /// Decorators are called as TypeScript's `experimentalDecorators` does, which servers'
    /// frameworks use.
    fn decorated_method(&mut self, method: &'a MethodDefinition<'a>, home: Slot) -> Node {
        let calls = method.decorators.iter().rev().map(|decorator| {
            let descriptor = Node::binary(describe, Node::Load(home), self.key(&method.key));
            let arguments = vec![Node::Load(home), self.key(&method.key), descriptor];
            self.decorate(decorator, arguments)
        });
        Node::sequence(calls.collect())
    }

    fn decorate(&mut self, decorator: &'a Decorator<'a>, arguments: Vec<Node>) -> Node {
        let callee = Callee::Function(self.expression(&decorator.expression));
        let arguments = arguments.into_iter().map(Argument::Plain).collect();
        Node::call(callee, arguments, self.place(decorator.span))
    }

    pub(super) fn fields(&mut self, class: &'a Class<'a>, is_static: bool, out: &mut Vec<Node>) {
        for element in class.body.body.iter().filter(|element| is_field(element, is_static)) {
            let (key, value) = match element {
                ClassElement::PropertyDefinition(field) => (&field.key, field.value.as_ref()),
                ClassElement::AccessorProperty(field) => (&field.key, field.value.as_ref()),
                ClassElement::StaticBlock(block) => {
                    out.push(self.in_block(|this| {
                        this.declare_hoisted(&block.body);
                        this.block(&block.body)
                    }));
                    continue;
                }
                _ => continue,
            };
            // Whether TypeScript emits a bare field depends on its settings; leaving it out loses
            // no value.
            if value.is_none() && self.unit.is_typescript && !key.is_private_identifier() {
                continue;
            }
            let name = self.name_of_key(key);
            let takes_name = name.is_none()
                && value
                    .is_some_and(|it| it.get_inner_expression().is_anonymous_function_definition());
            let this = self.hidden_variable(THIS);
            let key = match self.fixed_key(key) {
                Some(key) => Node::constant(key),
                None => self.hidden_variable(&key_variable(key)),
            };
            let name = name.unwrap_or_default();
            let value = value.map_or(Node::NOTHING, |value| self.named_expression(value, &name));
            out.push(Node::custom(move |m, frame| {
                let this = m.eval(&this, frame)?;
                let key = m.eval(&key, frame)?;
                let value = m.eval(&value, frame)?;
                if takes_name {
                    function::name_after(m, &value, "", &key)?;
                }
                define_field(m, &this, &key, value)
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
                let value = self.hidden_variable(&name);
                self.assign_member(self.hidden_variable(THIS), self.name(&name), value)
            });
        Node::sequence(assignments.collect())
    }

    pub(super) fn super_call(&mut self, call: &'a CallExpression<'a>) -> Node {
        let class = self.hidden_variable(CLASS);
        let target = self.hidden_variable(NEW_TARGET);
        let this = self.hidden_variable(THIS);
        let nodes = self.arguments(&call.arguments);
        let construct = Node::custom(move |m, frame| {
            let class = m.eval(&class, frame)?;
            let target = m.eval(&target, frame)?;
            let mut arguments = Arguments::default();
            m.eval_arguments(&nodes, frame, &mut arguments)?;
            let made = class::construct_parent(m, &class, arguments, &target)?;
            if m.runtime.mode.is_package() && m.eval(&this, frame)?.as_object().is_some() {
                return Err(errors::throw(
                    m,
                    "ReferenceError",
                    "`super` is called twice".to_owned(),
                ));
            }
            Ok(made)
        });
        let fields = Node::binary(
            class::set_fields,
            self.hidden_variable(CLASS),
            self.initialize(THIS, construct),
        );
        let mut out = vec![Node::at(self.place(call.span), fields)];
        if let Some(parameters) = self.constructor_parameters {
            out.extend([self.parameter_properties(parameters), self.hidden_variable(THIS)]);
        }
        Node::sequence(out)
    }

    /// The key of a private name, which is that of the class that declares it.
    pub(super) fn private_name(&self, name: &str) -> Str {
        let declared = self.scope.resolve(&format!("#{name}")).and_then(|(_, key)| key);
        declared.unwrap_or_else(|| self.name(&private_key(name)))
    }
}

fn key_variable(key: &PropertyKey) -> String {
    format!("%key {}", key.span().start)
}

fn set_initializer(m: &mut Machine, class: Value, initializer: Value) -> Flow {
    let key = m.runtime.keys.fields.clone();
    class.objects().for_each(|class| object::set_slot(m, class, &key, initializer.clone()));
    Ok(class)
}

fn describe(m: &mut Machine, home: Value, key: Value) -> Flow {
    match (home, convert::to_key(m, &key)?) {
        (Value::Object(home), Ok(key)) => descriptor::describe(m, home, &key),
        _ => Ok(Value::Undefined),
    }
}

fn define_field(m: &mut Machine, this: &Value, key: &Value, value: Value) -> Flow {
    match (this, key) {
        (Value::Object(this), Value::Str(key)) if object::is_private(key) => {
            class::add_private(m, *this, key, value, Flags::HIDDEN)?;
        }
        (Value::Object(this), _) => {
            object::define_computed(m, *this, key, Descriptor::of_field(value, Flags::PLAIN))?;
        }
        _ => _ = object::set_computed(m, this, key, value)?,
    }
    Ok(Value::Undefined)
}

fn is_field(element: &ClassElement, is_static: bool) -> bool {
    match element {
        ClassElement::PropertyDefinition(field) => field.r#static == is_static && !field.declare,
        ClassElement::AccessorProperty(field) => field.r#static == is_static,
        ClassElement::StaticBlock(_) => is_static,
        _ => false,
    }
}

/// Whether it may use one of its private names on an object that another evaluation of it has made.
fn reaches_other_privates(class: &Class) -> bool {
    struct Search(bool);
    impl<'a> Visit<'a> for Search {
        fn enter_node(&mut self, kind: AstKind<'a>) {
            self.0 |= match kind {
                AstKind::PrivateFieldExpression(it) => {
                    !matches!(it.object, Expression::ThisExpression(_))
                }
                AstKind::PrivateInExpression(_) => true,
                _ => false,
            };
        }
    }
    let is_private =
        |it: &&ClassElement| it.property_key().is_some_and(PropertyKey::is_private_identifier);
    let mut privates = class.body.body.iter().filter(is_private).peekable();
    if privates.peek().is_none() {
        return false;
    }
    let mut search = Search(privates.any(ClassElement::r#static));
    search.visit_class_body(&class.body);
    search.0
}

fn has_fields(class: &Class, is_static: bool) -> bool {
    class.body.body.iter().any(|element| is_field(element, is_static))
}
