//! Functions. A call's frame starts with the parameters, then the rest parameter if there is one,
//! then (except for arrows) `this`, the function itself, `new.target` and `arguments`.

use std::cell::Cell;
use std::rc::Rc;

use oxc_ast::ast::{
    ArrowFunctionBody, ArrowFunctionExpression, BindingPattern, FormalParameters, Function,
    FunctionType, Statement,
};

use super::pattern::bound_name;
use super::{Deferred, Lowerer};
use crate::Node;
use crate::engine::{self, Code, Kind, Slot};
use crate::runtime::{JavaScript, Role, Signature};

pub const THIS: &str = "%this";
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
        let signature =
            Signature { is_async: function.r#async, is_generator: function.generator, ..signature };
        self.closure(Deferred::Function(function), signature)
    }

    pub(super) fn arrow(&mut self, arrow: &'a ArrowFunctionExpression<'a>, name: &str) -> Node {
        let signature = Signature {
            is_async: arrow.r#async,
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
            parameters: items.len() as u32,
            length: items.iter().take_while(|item| item.initializer.is_none()).count() as u32,
            has_rest: parameters.is_some_and(|parameters| parameters.rest.is_some()),
            is_async: false,
            is_generator: false,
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
        let uses_arguments = signature.uses_arguments.clone();
        engine::Function::new(signature, move || {
            unit.with_tree(|_, deferred| {
                let syntax = deferred.borrow()[position];
                let mut lowerer = Lowerer::new(&unit, deferred, Some(scope.clone()));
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
                        self.function_body(&body.statements, &mut out)
                    }
                    body => out.push(self.expression(body.to_expression())),
                }
            }
            Deferred::Value(expression) => out.push(self.expression(expression)),
            Deferred::Function(function) => {
                self.is_plain_function = !function.generator;
                self.reserve_parameters(&function.params);
                let own_name =
                    function.name().filter(|_| function.r#type == FunctionType::FunctionExpression);
                self.reserve_context(own_name.map(|name| name.as_str()));
                // A declaration of the function's own name is another variable.
                self.in_block(|this| {
                    this.bind_parameters(&function.params, &mut out);
                    match role {
                        Role::Constructor => out.push(this.parameter_properties(&function.params)),
                        Role::DerivedConstructor => {
                            this.constructor_parameters = Some(&function.params)
                        }
                        _ => {}
                    }
                    this.function_body(
                        function.body.as_ref().map_or(&[], |body| &body.statements),
                        &mut out,
                    );
                });
            }
            Deferred::Fields(class, is_static) => {
                self.reserve_context(None);
                self.fields(class, is_static, &mut out);
            }
        }
        Node::sequence(out)
    }

    fn reserve_parameters(&mut self, parameters: &FormalParameters<'a>) {
        self.slots = parameters.items.len() as u32 + u32::from(parameters.rest.is_some());
    }

    fn reserve_context(&mut self, own_name: Option<&str>) {
        for name in [THIS, own_name.unwrap_or("%function"), NEW_TARGET, ARGUMENTS] {
            self.declare(name);
        }
    }

    fn bind_parameters(&mut self, parameters: &'a FormalParameters<'a>, out: &mut Vec<Node>) {
        let listed =
            parameters.items.iter().map(|item| (&item.pattern, item.initializer.as_deref()));
        let all = listed.chain(parameters.rest.iter().map(|rest| (&rest.rest.argument, None)));
        for ((pattern, default), index) in all.zip(0..) {
            match pattern {
                BindingPattern::BindingIdentifier(identifier) => {
                    self.scope.bind(&identifier.name, index, None)
                }
                pattern => self.declare_pattern(pattern),
            }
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

    /// The last statement's `return` needs no jump: its value is the body's.
    fn function_body(&mut self, statements: &'a [Statement<'a>], out: &mut Vec<Node>) {
        self.declare_hoisted(statements);
        self.declare_lexical(statements);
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
