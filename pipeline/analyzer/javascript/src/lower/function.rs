//! Functions. A call's frame starts with the parameters, then the rest parameter if there is one,
//! then (except for arrows) `this`, the function itself, `new.target` and `arguments`.

use std::cell::Cell;
use std::rc::Rc;

use oxc_ast::ast::{
    ArrowFunctionBody, ArrowFunctionExpression, BindingPattern, FormalParameter, FormalParameters,
    Function, FunctionType, Statement,
};

use oxc_span::GetSpan;

use super::pattern::bound_name;
use super::scope::Kind as Binding;
use super::{Deferred, Lowerer};
use crate::Node;
use crate::engine::{self, Code, Kind, Slot};
use crate::runtime::{JavaScript, Role, Signature, generator};

pub const THIS: &str = "%this";
const FUNCTION: &str = "%function";
/// Declared in the constructor of a derived class, where `this` may have no value yet.
pub const DERIVED: &str = "%derived";
pub const NEW_TARGET: &str = "%target";
pub const ARGUMENTS: &str = "%arguments";

impl<'a> Lowerer<'a, '_> {
    pub(super) fn function(&mut self, function: &'a Function<'a>, name: &str) -> Node {
        self.function_as(function, function.name().map_or(name, |own| own.as_str()), Role::Plain)
    }

    pub(super) fn function_as(
        &mut self,
        function: &'a Function<'a>,
        name: &str,
        role: Role,
    ) -> Node {
        let signature = self.signature(name, role, Some(&function.params));
        let is_strict = function.body.as_ref().is_some_and(|body| body.has_use_strict_directive());
        let mode = if is_strict { self.mode.at_least_strict() } else { self.mode };
        let signature = Signature {
            is_async: function.r#async,
            is_generator: function.generator,
            place: self.place(function.span),
            mode,
            ..signature
        };
        let is_argument = self.argument_start == Some(function.span.start);
        self.closure(Deferred::Function(function, is_argument), signature)
    }

    pub(super) fn arrow(&mut self, arrow: &'a ArrowFunctionExpression<'a>, name: &str) -> Node {
        let signature = Signature {
            is_async: arrow.r#async,
            place: self.place(arrow.span),
            ..self.signature(name, Role::Arrow, Some(&arrow.params))
        };
        self.closure(Deferred::Arrow(arrow), signature)
    }

    pub(super) fn signature(
        &self,
        name: &str,
        role: Role,
        parameters: Option<&FormalParameters<'a>>,
    ) -> Signature {
        let items = parameters.map_or(&[][..], |parameters| &parameters.items);
        Signature {
            name: self.name(name),
            role,
            mode: self.mode,
            parameters: items.len() as u32,
            length: items.iter().take_while(|item| item.initializer.is_none()).count() as u32,
            has_rest: parameters.is_some_and(|parameters| parameters.rest.is_some()),
            is_async: false,
            is_generator: false,
            place: engine::Place::NONE,
            uses_arguments: if role == Role::Arrow {
                self.uses_arguments.clone()
            } else {
                Rc::new(Cell::new(false))
            },
        }
    }

    pub(super) fn closure(&mut self, syntax: Deferred<'a>, signature: Signature) -> Node {
        let function = self.deferred_function(syntax, signature);
        Node::custom(move |m, frame| {
            let kind = Kind::Closure(function.clone(), frame.clone());
            Ok(m.allocate(Some(m.runtime.prototypes.function), kind).into())
        })
    }

    pub(super) fn deferred_function(
        &mut self,
        syntax: Deferred<'a>,
        signature: Signature,
    ) -> Rc<engine::Function<JavaScript>> {
        let position = self.deferred.borrow().len();
        self.deferred.borrow_mut().push(syntax);
        let unit = self.unit.clone();
        let scope = self.scope.clone();
        let role = signature.role;
        let mode = signature.mode;
        let uses_arguments = signature.uses_arguments.clone();
        engine::Function::new(signature, move || {
            unit.with_tree(|_, deferred| {
                let syntax = deferred.borrow()[position];
                let mut lowerer = Lowerer::new(&unit, deferred, Some(scope.clone()));
                lowerer.mode = mode;
                lowerer.uses_arguments = uses_arguments.clone();
                let body = lowerer.deferred_body(syntax, role);
                Code { slots: lowerer.slots, body }
            })
        })
    }

    fn deferred_body(&mut self, syntax: Deferred<'a>, role: Role) -> Node {
        let mut out = Vec::new();
        match syntax {
            Deferred::Arrow(arrow) => {
                self.reserve_parameters(&arrow.params);
                self.bind_parameters(&arrow.params, &mut out);
                match &arrow.body {
                    ArrowFunctionBody::FunctionBody(body) => {
                        self.body_after(&arrow.params, &body.statements, &mut out)
                    }
                    body => out.push(self.expression(body.to_expression())),
                }
            }
            Deferred::Value(expression) => out.push(self.expression(expression)),
            Deferred::Function(function, is_argument) => {
                self.is_plain_function = !function.generator;
                self.scope.may_run_early.set(function.r#type == FunctionType::FunctionDeclaration);
                self.reserve_parameters(&function.params);
                self.reserve_context(role);
                let own_name =
                    function.name().filter(|_| function.r#type == FunctionType::FunctionExpression);
                if let (Some(name), Some((slot, _))) = (own_name, self.scope.resolve(FUNCTION)) {
                    self.scope.bind(&name, slot.index, None);
                    self.scope.restrict(&name, Binding::OwnName, 0);
                }
                // A declaration of the function's own name is another variable.
                self.in_block(|this| this.function_parts(function, role, is_argument, &mut out));
            }
            Deferred::Nothing => self.reserve_context(role),
            Deferred::Fields(class, is_static) => {
                self.reserve_context(role);
                self.fields(class, is_static, &mut out);
            }
        }
        Node::sequence(out)
    }

    fn reserve_parameters(&mut self, parameters: &FormalParameters<'a>) {
        self.slots = parameters.items.len() as u32 + u32::from(parameters.rest.is_some());
    }

    fn function_parts(
        &mut self,
        function: &'a Function<'a>,
        role: Role,
        is_argument: bool,
        out: &mut Vec<Node>,
    ) {
        self.bind_parameters(&function.params, out);
        match role {
            Role::Constructor => out.push(self.parameter_properties(&function.params)),
            Role::DerivedConstructor => self.constructor_parameters = Some(&function.params),
            _ => {}
        }
        let statements = function.body.as_ref().map_or(&[][..], |body| &body.statements);
        if !function.generator {
            return self.body_after(&function.params, statements, out);
        }
        let mut body = Vec::new();
        self.body_after(&function.params, statements, &mut body);
        let code = Rc::new(generator::Code {
            body: Node::sequence(body),
            mode: self.mode,
            is_async: function.r#async,
            is_argument,
            facts: self.facts.clone(),
        });
        let itself = self.hidden_variable(FUNCTION);
        out.push(Node::custom(move |m, frame| {
            let itself = m.eval(&itself, frame)?;
            generator::new(m, &code, frame, &itself)
        }));
    }

    fn reserve_context(&mut self, role: Role) {
        for name in [THIS, FUNCTION, NEW_TARGET, ARGUMENTS] {
            self.declare(name);
        }
        self.scope.bind(DERIVED, u32::from(role == Role::DerivedConstructor), None);
    }

    fn bind_parameters(&mut self, parameters: &'a FormalParameters<'a>, out: &mut Vec<Node>) {
        let listed =
            parameters.items.iter().map(|item| (&item.pattern, item.initializer.as_deref()));
        let all = listed.chain(parameters.rest.iter().map(|rest| (&rest.rest.argument, None)));
        for ((pattern, default), index) in all.clone().zip(0..) {
            match pattern {
                BindingPattern::BindingIdentifier(identifier) => {
                    self.scope.bind(&identifier.name, index, None);
                    let ready = default.map_or(identifier.span.end, |it| it.span().end);
                    self.scope.restrict(&identifier.name, Binding::Parameter, ready);
                }
                pattern => self.declare_pattern(pattern),
            }
        }
        for ((pattern, default), index) in all.zip(0..) {
            if default.is_some() || !pattern.is_binding_identifier() {
                let value = self.or_default(
                    Node::Load(Slot { depth: 0, index }),
                    default,
                    bound_name(pattern),
                );
                self.bind_pattern(pattern, value, out);
            }
        }
    }

    /// Where parameters have defaults or patterns, a `var` is another variable than the one that a
    /// closure among them sees. One with a parameter's name starts with its value.
    fn body_after(
        &mut self,
        parameters: &'a FormalParameters<'a>,
        statements: &'a [Statement<'a>],
        out: &mut Vec<Node>,
    ) {
        let is_plain = |item: &FormalParameter| {
            item.initializer.is_none() && item.pattern.is_binding_identifier()
        };
        let has_plain_rest =
            parameters.rest.iter().all(|it| it.rest.argument.is_binding_identifier());
        if has_plain_rest && parameters.items.iter().all(is_plain) {
            return self.function_body(statements, out);
        }
        let patterns = parameters.items.iter().map(|item| &item.pattern);
        let patterns = patterns.chain(parameters.rest.iter().map(|rest| &rest.rest.argument));
        let names = patterns.flat_map(BindingPattern::get_binding_identifiers);
        let given: Vec<_> =
            names.filter_map(|it| Some((it.name, self.scope.resolve(&it.name)?.0))).collect();
        self.in_block(|this| {
            this.declare_hoisted(statements);
            for (name, parameter) in given {
                let own =
                    this.scope.resolve(&name).map(|(slot, _)| slot).filter(|it| *it != parameter);
                out.extend(own.map(|own| Node::store(own, Node::Load(parameter))));
            }
            this.function_body(statements, out);
        });
    }

    /// The last statement's `return` needs no jump: its value is the body's.
    fn function_body(&mut self, statements: &'a [Statement<'a>], out: &mut Vec<Node>) {
        self.declare_hoisted(statements);
        self.declare_lexical(statements, out);
        self.hoist_functions(statements, out);
        match statements.split_last() {
            Some((Statement::ReturnStatement(last), before)) => {
                self.statements(before, out);
                out.push(self.optional(last.argument.as_ref()));
            }
            _ => {
                self.statements(statements, out);
                out.push(Node::NOTHING);
            }
        }
    }
}
