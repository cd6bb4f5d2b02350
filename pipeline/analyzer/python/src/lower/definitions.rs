//! Functions, classes and their annotations.

use std::cell::OnceCell;
use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::scope::{Scope, ScopeKind, Search};
use super::{Lowerer, NONE, Unit};
use crate::engine::{Arguments, Function, Place, Signal, Str, Value, cause};
use crate::runtime::objects::TUPLE;
use crate::runtime::{calls, classes, errors, functions, imports, objects};
use crate::syntax::docstring;
use crate::{Code, Node};

enum Source {
    Function(TextRange),
    Lambda(Box<ast::ExprLambda>),
}

/// A `def` or `lambda`. Nothing but its name is worked out before it is needed.
pub struct Definition {
    pub name: Str,
    pub is_async: bool,
    unit: Rc<Unit>,
    source: Source,
    outer: Rc<Scope>,
    shape: OnceCell<Shape>,
    annotations: OnceCell<Code>,
}

/// A function's parameters, in the order of its frame's slots.
pub struct Shape {
    /// Positional parameters, keyword-only ones, then `*args` and `**kwargs`.
    pub names: Vec<Str>,
    pub positional_only: usize,
    pub positional: usize,
    /// Positional and keyword-only parameters together.
    pub named: usize,
    pub has_rest: bool,
    pub has_keywords: bool,
    /// A generator's frame holds the place that it seeks in the slot after the parameters.
    pub is_generator: bool,
}

impl Definition {
    fn function(&self) -> Option<&ast::StmtFunctionDef> {
        if let Source::Function(range) = self.source {
            self.unit.syntax.function_at(range)
        } else {
            None
        }
    }

    fn parameters(&self) -> Option<&ast::Parameters> {
        match &self.source {
            Source::Function(_) => Some(&self.function()?.parameters),
            Source::Lambda(lambda) => lambda.parameters.as_deref(),
        }
    }

    pub fn is_model(&self) -> bool {
        self.unit.is_model()
    }

    pub fn place(&self) -> Place {
        match &self.source {
            Source::Function(range) => self.unit.place(range.start().into()),
            Source::Lambda(lambda) => self.unit.place(lambda.start().into()),
        }
    }

    pub fn qualified_name(&self) -> String {
        format!("{}{}", self.outer.qualifier, self.name)
    }

    pub fn docstring(&self) -> Option<&str> {
        docstring(&self.function()?.body)
    }

    pub fn source(&self) -> &str {
        self.unit.syntax.slice(match &self.source {
            Source::Function(range) => *range,
            Source::Lambda(lambda) => lambda.range,
        })
    }

    /// How many frames lie between the function's closure and its module.
    pub fn module_depth(&self) -> u32 {
        self.outer.module_depth()
    }

    pub fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| {
            let none = ast::Parameters::default();
            let parameters = self.parameters().unwrap_or(&none);
            let positional = parameters.posonlyargs.len() + parameters.args.len();
            let is_yield =
                |expression: &Expr| expression.is_yield_expr() || expression.is_yield_from_expr();
            Shape {
                names: in_slot_order(parameters)
                    .map(|parameter| self.unit.names.intern(&parameter.name))
                    .collect(),
                positional_only: parameters.posonlyargs.len(),
                positional,
                named: positional + parameters.kwonlyargs.len(),
                has_rest: parameters.vararg.is_some(),
                has_keywords: parameters.kwarg.is_some(),
                is_generator: self.source().contains("yield")
                    && self
                        .function()
                        .is_some_and(|function| Search::in_block(&function.body, is_yield)),
            }
        })
    }

    /// Gives the `__annotations__` dictionary, in a frame inside the function's closure.
    pub fn annotations(&self) -> &Code {
        self.annotations.get_or_init(|| {
            let mut lowerer = Lowerer::new(
                &self.unit,
                Rc::new(Scope::new(ScopeKind::Annotation, Some(&self.outer))),
            );
            let entries: Vec<_> = (self.function().into_iter().flat_map(annotations))
                .map(|(name, annotation)| (lowerer.intern(name), lowerer.annotation(annotation)))
                .collect();
            lowerer.finish(Node::custom(move |m, frame| {
                let values =
                    entries.iter().map(|(name, node)| Ok((name.clone(), m.eval(node, frame)?)));
                let values = values.collect::<Result<Vec<_>, Signal>>()?;
                Ok(objects::new_record(m, values))
            }))
        })
    }

    fn code(&self) -> Code {
        let mut scope = Scope::new(ScopeKind::Function, Some(&self.outer));
        scope.qualifier = format!("{}.<locals>.", self.qualified_name());
        for parameter in self.parameters().into_iter().flat_map(in_slot_order) {
            scope.bind(&parameter.name.id, false);
        }
        // Repeated parameter names are not valid, but each still has a slot.
        while (scope.slots() as usize) < self.shape().names.len() {
            scope.temporary();
        }
        let sought = self.shape().is_generator.then(|| scope.temporary());
        let block = self.function().map_or(&[][..], |function| &function.body);
        match &self.source {
            Source::Function(_) => scope.bind_block(block, self.source()),
            Source::Lambda(lambda) => scope.bind_walruses(&lambda.body),
        }
        let mut lowerer =
            Lowerer { sought, is_function: true, ..Lowerer::new(&self.unit, Rc::new(scope)) };
        let (block, result) = match (&self.source, block) {
            (Source::Lambda(lambda), _) => (block, Some(&*lambda.body)),
            (_, [rest @ .., Stmt::Return(result)]) if sought.is_none() => {
                (rest, result.value.as_deref())
            }
            _ => (block, None),
        };
        let mut nodes = lowerer.statements(block);
        nodes
            .push(result.map_or(NONE, |result| {
                Node::at(lowerer.place(result), lowerer.expression(result))
            }));
        let body = Node::sequence(nodes);
        lowerer.finish(if sought.is_some() { super::generators::body(body) } else { body })
    }
}

fn in_slot_order(parameters: &ast::Parameters) -> impl Iterator<Item = &ast::Parameter> {
    let named = parameters.iter_non_variadic_params().map(|parameter| &parameter.parameter);
    named.chain(parameters.vararg.as_deref()).chain(parameters.kwarg.as_deref())
}

fn annotations(function: &ast::StmtFunctionDef) -> impl Iterator<Item = (&str, &Expr)> {
    let parameters = function.parameters.iter();
    let parameters = parameters
        .filter_map(|parameter| Some((parameter.name().as_str(), parameter.annotation()?)));
    parameters.chain(function.returns.as_deref().map(|annotation| ("return", annotation)))
}

impl Lowerer<'_> {
    /// An annotation never raises: one that fails is unknown.
    pub(super) fn annotation(&mut self, annotation: &Expr) -> Node {
        if self.unit.quotes_annotations {
            return Node::constant(self.intern(self.unit.syntax.slice(annotation.range())));
        }
        let node = Node::at(self.place(annotation), self.expression(annotation));
        Node::custom(move |m, frame| {
            m.catching(&mut |m| m.eval(&node, frame), &mut |m, error| {
                // One that only may fail is taken not to, as the function could not be defined.
                if error.doubt().is_some() {
                    return Err(Signal::Dropped);
                }
                let reason = format!("an annotation fails: {}", errors::describe(m, &error));
                Ok(m.unknown(cause::ERROR, reason))
            })
        })
    }

    pub(super) fn function_definition(&mut self, function: &ast::StmtFunctionDef) -> Node {
        let made = self.with_type_parameters(function.type_params.as_deref(), |l, _| {
            // Annotations wait until they are asked for, unless waiting could change them.
            let may_change =
                |name: &Expr| name.as_name_expr().is_some_and(|name| l.scope.may_change(&name.id));
            let is_urgent = !l.unit.quotes_annotations
                && l.unit.file != 0
                && annotations(function)
                    .any(|(_, annotation)| Search::in_expression(annotation, may_change));
            let source = Source::Function(function.range);
            let made =
                l.function(&function.name, function.is_async, source, Some(&function.parameters));
            if is_urgent { Node::unary(functions::fix_annotations, made) } else { made }
        });
        self.decorated(&function.name, &function.decorator_list, made)
    }

    pub(super) fn lambda(&mut self, lambda: &ast::ExprLambda) -> Node {
        self.function(
            "<lambda>",
            false,
            Source::Lambda(Box::new(lambda.clone())),
            lambda.parameters.as_deref(),
        )
    }

    fn function(
        &mut self,
        name: &str,
        is_async: bool,
        source: Source,
        parameters: Option<&ast::Parameters>,
    ) -> Node {
        let named = parameters.into_iter().flat_map(ast::Parameters::iter_non_variadic_params);
        let mut defaults = Vec::new();
        for (at, parameter) in named.enumerate() {
            if let Some(default) = &parameter.default {
                defaults.resize_with(at, || Node::NOTHING);
                defaults.push(self.expression(default));
            }
        }
        let definition = Rc::new(Definition {
            name: self.intern(name),
            is_async,
            unit: self.unit.clone(),
            source,
            outer: self.scope.clone(),
            shape: OnceCell::new(),
            annotations: OnceCell::new(),
        });
        let function = Function::new(definition.clone(), move || definition.code());
        Node::custom(move |m, frame| {
            let place = m.place;
            let defaults =
                defaults.iter().map(|default| m.eval(default, frame)).collect::<Result<_, _>>()?;
            m.place = place;
            Ok(functions::new_function(m, function.clone(), frame.clone(), defaults))
        })
    }

    fn decorated(&mut self, name: &str, decorators: &[ast::Decorator], made: Node) -> Node {
        if decorators.is_empty() {
            return self.store(name, made);
        }
        let decorators: Vec<(Place, Node)> =
            decorators.iter().map(|it| (self.place(it), self.expression(&it.expression))).collect();
        let decorated = Node::custom(move |m, frame| {
            let values = decorators
                .iter()
                .map(|(_, node)| m.eval(node, frame))
                .collect::<Result<Vec<_>, _>>()?;
            let mut value = m.eval(&made, frame)?;
            for (decorator, (place, _)) in values.into_iter().zip(&decorators).rev() {
                if place.is_some() {
                    m.place = *place;
                }
                value = functions::decorate(m, decorator, value)?;
            }
            Ok(value)
        });
        self.store(name, decorated)
    }

    pub(super) fn class_definition(&mut self, class: &ast::StmtClassDef) -> Node {
        let made = self.with_type_parameters(class.type_params.as_deref(), |l, parameters| {
            l.class(class, parameters)
        });
        self.decorated(&class.name, &class.decorator_list, made)
    }

    fn class(&mut self, class: &ast::StmtClassDef, type_parameters: Option<Node>) -> Node {
        let arguments =
            class.arguments.as_ref().map(|arguments| self.arguments(arguments)).unwrap_or_default();
        let generic = type_parameters
            .map(|parameters| helper_call("typing", "_generic_base", vec![parameters]));
        let source = self.unit.syntax.slice(class.range);
        let mut scope = Scope::new(ScopeKind::Class, Some(&self.scope));
        let qualified_name = format!("{}{}", scope.qualifier, class.name);
        scope.qualifier = format!("{qualified_name}.");
        scope.class_name = Some(class.name.id.clone());
        scope.bind_block(&class.body, source);
        let mut inner = self.inner(scope);
        let body = inner.block(&class.body);
        let body = classes::Body {
            name: self.intern(&class.name),
            qualified_name: qualified_name.into(),
            docstring: docstring(&class.body).map(Str::from),
            attribute_docstrings: self.attribute_docstrings(&class.body),
            needs_cell: source.contains("super") || source.contains("__class__"),
            module_depth: self.scope.module_depth(),
            code: inner.finish(body),
        };
        Node::custom(move |m, frame| {
            let mut bases = Arguments::default();
            m.eval_arguments(&arguments, frame, &mut bases)?;
            if let Some(generic) = &generic {
                bases.positional.push(m.eval(generic, frame)?);
            }
            classes::define(m, &body, bases, frame)
        })
    }

    fn attribute_docstrings(&self, block: &[Stmt]) -> Vec<(Str, Str)> {
        let described = |pair: &[Stmt]| {
            let name = pair[0].as_ann_assign_stmt()?.target.as_name_expr()?;
            let text = docstring(&pair[1..])?;
            Some((self.intern(&name.id), text.into()))
        };
        block.windows(2).filter_map(described).collect()
    }

    pub(super) fn type_alias(&mut self, alias: &ast::StmtTypeAlias) -> Node {
        let Expr::Name(name) = &*alias.name else { return NONE };
        let made = self.with_type_parameters(alias.type_params.as_deref(), |l, parameters| {
            let range = alias.value.range();
            let body = alias.value.clone();
            let value = l.lambda(&ast::ExprLambda {
                node_index: Default::default(),
                range,
                parameters: None,
                body,
            });
            let operands =
                vec![Node::constant(l.intern(&name.id)), value, parameters.unwrap_or(NONE)];
            helper_call("typing", "_type_alias", operands)
        });
        self.store(&name.id, made)
    }

    /// Lowers a definition inside the scope of its type parameters, which it is handed as a tuple.
    fn with_type_parameters(
        &mut self,
        parameters: Option<&ast::TypeParams>,
        lower: impl FnOnce(&mut Self, Option<Node>) -> Node,
    ) -> Node {
        let Some(parameters) = parameters else { return lower(self, None) };
        let mut scope = Scope::new(ScopeKind::Annotation, Some(&self.scope));
        parameters.iter().for_each(|parameter| scope.bind(&parameter.name().id, false));
        let mut inner = self.inner(scope);
        let mut nodes = Vec::new();
        let mut loads = Vec::new();
        for parameter in parameters.iter() {
            let bound = parameter.as_type_var().and_then(|variable| variable.bound.as_deref());
            let bound = bound.map_or(NONE, |bound| inner.annotation(bound));
            let operands = vec![Node::constant(inner.intern(parameter.name())), bound];
            nodes.push(
                inner.store(parameter.name(), helper_call("typing", "_type_parameter", operands)),
            );
            loads.push(inner.load(parameter.name()));
        }
        let tuple = Node::custom(move |m, frame| {
            let parameters =
                loads.iter().map(|load| m.eval(load, frame)).collect::<Result<_, _>>()?;
            Ok(objects::new_sequence(m, TUPLE, parameters))
        });
        nodes.push(lower(&mut inner, Some(tuple)));
        let code = inner.finish(Node::sequence(nodes));
        Node::Scope(code.slots, Box::new(code.body))
    }
}

/// Calls a function of a standard-library model.
pub(super) fn helper_call(module: &'static str, name: &'static str, operands: Vec<Node>) -> Node {
    Node::custom(move |m, frame| {
        let values = operands
            .iter()
            .map(|operand| m.eval(operand, frame))
            .collect::<Result<Vec<Value>, _>>()?;
        let helper = imports::helper(m, module, name)?;
        calls::apply(m, helper, values)
    })
}
