//! Lowers methods to the evaluator's nodes. Local variables become slots; other names are looked up as code runs.

use std::cell::Cell;

use mcp_passport_analyzer_core::engine::{self, Code, Frame, Function, Label, Slot};

use crate::library::lists;
use crate::prelude::*;
use crate::runtime::{Context, Jvm, calls, classes, names, operators, types};
use crate::syntax::kotlin::IMPLICIT;
use crate::syntax::kotlin::PROPERTY;
use crate::syntax::{Call, Catch, Expr, Loop, NEAREST, Target, TypeName, last_segment};

type Node = engine::Node<Jvm>;

const RETURN: &str = "<return>";

thread_local! {
    /// A `return` in a Kotlin lambda passes through other functions, so no two labels may be equal.
    static LABELS: Cell<Label> = const { Cell::new(0) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Local,
    Delegated,
    /// `it`, which belongs to an outer lambda if this one is given no argument.
    Implicit,
    /// The object whose method runs.
    This,
    Receiver,
    TypeParameter,
}

#[derive(Clone)]
struct Variable {
    name: Str,
    role: Role,
    level: usize,
    index: u32,
    ty: Option<TypeName>,
}

#[derive(Clone)]
pub struct Scope {
    pub site: Site,
    variables: Vec<Variable>,
    /// How many slots each open frame has.
    sizes: Vec<u32>,
    labels: Vec<(Str, Label)>,
    /// The property whose accessor this is.
    backing: Option<Str>,
}

/// A frame holds `this`, the receiver, the parameters and the type parameters, in that order.
pub fn function(method: &Rc<Method>, outer: Scope) -> Rc<Function<Jvm>> {
    let (method, signature) = (method.clone(), (method.clone(), outer.site.clone()));
    Function::new(signature, move || outer.clone().code(&method))
}

/// What the code around an expression offers it when it runs.
struct Surroundings {
    site: Site,
    receivers: Vec<(Str, Slot)>,
    this: Option<Slot>,
    type_parameters: Vec<(Str, Slot)>,
}

fn load(frame: &Rc<Frame>, slot: Slot) -> Value {
    frame.outer(slot.depth).get(slot.index)
}

impl Surroundings {
    fn context(&self, m: &Machine, frame: &Rc<Frame>) -> Context {
        let mut receivers = Vec::new();
        for (label, slot) in &self.receivers {
            let (mut value, mut label) = (load(frame, *slot), label.clone());
            while !matches!(value, Value::Undefined) {
                let outer = value.as_object().and_then(|id| m.heap[id].properties.named(classes::OUTER).cloned());
                receivers.push((label, value));
                value = outer.unwrap_or_default();
                label = m.class_of(&value).map_or("".into(), |class| class.simple_name().into());
            }
        }
        Context { site: self.site.clone(), receivers, this: self.this.map_or(Value::Null, |slot| load(frame, slot)) }
    }

    fn resolve(&self, m: &Machine, frame: &Rc<Frame>, ty: &TypeName) -> Type {
        let known = |(name, slot): &(Str, Slot)| {
            (name.clone(), m.type_in(&load(frame, *slot)).unwrap_or_else(|| Type::library("?")))
        };
        let (names, values): (Vec<Str>, Vec<Type>) = self.type_parameters.iter().map(known).unzip();
        m.runtime.program.resolve(&self.site, ty).substituted(&names, &values)
    }
}

impl Scope {
    pub fn new(site: Site) -> Self {
        Scope { site, variables: Vec::new(), sizes: Vec::new(), labels: Vec::new(), backing: None }
    }

    fn declare(&mut self, name: &Str, role: Role, ty: Option<TypeName>) -> Slot {
        let level = self.sizes.len() - 1;
        let index = self.sizes[level];
        self.sizes[level] += 1;
        self.variables.push(Variable { name: name.clone(), role, level, index, ty });
        Slot { depth: 0, index }
    }

    fn slot(&self, variable: &Variable) -> Slot {
        Slot { depth: (self.sizes.len() - 1 - variable.level) as u32, index: variable.index }
    }

    fn with_role(&self, roles: &[Role]) -> Vec<(Str, Slot)> {
        let found = self.variables.iter().rev().filter(|variable| roles.contains(&variable.role));
        found.map(|variable| (variable.name.clone(), self.slot(variable))).collect()
    }

    fn local(&self, name: &Str) -> Option<Variable> {
        self.variables
            .iter()
            .rev()
            .find(|variable| variable.name == *name && !matches!(variable.role, Role::This | Role::Receiver))
            .cloned()
    }

    fn surroundings(&self) -> Surroundings {
        Surroundings {
            site: self.site.clone(),
            receivers: self.with_role(&[Role::This, Role::Receiver]),
            this: self.with_role(&[Role::This]).first().map(|(_, slot)| *slot),
            type_parameters: self.with_role(&[Role::TypeParameter]),
        }
    }

    fn code(mut self, method: &Method) -> Code<Jvm> {
        let is_inner = method.modifiers.has("lambda") || self.labels.iter().any(|(name, _)| name.as_str() == RETURN);
        self.sizes.push(0);
        let class: Str = last_segment(self.site.owner.as_deref().unwrap_or_default()).into();
        self.declare(
            &if is_inner { "".into() } else { class },
            if is_inner { Role::Receiver } else { Role::This },
            None,
        );
        self.declare(&method.name, Role::Receiver, None);
        let role = |is_implicit| if is_implicit { Role::Implicit } else { Role::Local };
        let slots: Vec<Slot> =
            method.parameters.iter().map(|p| self.declare(&p.name, role(p.modifiers.has(IMPLICIT)), None)).collect();
        for name in &method.type_parameters {
            self.declare(name, Role::TypeParameter, None);
        }
        if method.modifiers.has(PROPERTY) {
            self.backing = Some(method.name.clone());
        }
        let mut nodes = Vec::new();
        for (parameter, slot) in method.parameters.iter().zip(slots) {
            if let Some(default) = &parameter.default {
                let is_missing = Node::unary(|_, value| Ok(matches!(value, Value::Undefined).into()), Node::Load(slot));
                nodes.push(Node::branch(
                    is_missing,
                    Node::store(slot, self.typed(default, parameter.ty.as_ref())),
                    Node::NOTHING,
                ));
            }
        }
        let own_label = format!("@{}", method.name);
        let passes_return_on = self.site.is_kotlin() && method.modifiers.has("lambda");
        let labels: &[&str] = if passes_return_on { &[&own_label] } else { &[&own_label, RETURN] };
        nodes.push(self.labeled(labels, |scope| scope.lower(method.body.as_ref().unwrap_or(&Expr::NULL))));
        Code { slots: self.sizes.pop().unwrap_or(0), body: Node::sequence(nodes) }
    }

    fn labeled(&mut self, names: &[&str], body: impl FnOnce(&mut Self) -> Node) -> Node {
        let (label, before) = (LABELS.get() + 1, self.labels.len());
        LABELS.set(label);
        self.labels.extend(names.iter().map(|name| (Str::from(*name), label)));
        let body = body(self);
        self.labels.truncate(before);
        Node::labeled(label, body)
    }

    fn jump(&mut self, name: &str, value: &Expr) -> Node {
        match self.labels.iter().rev().find(|(known, _)| known.as_str() == name) {
            Some(&(_, label)) => Node::jump(label, self.lower(value)),
            None => {
                Node::skipped(cause::UNMODELLED_FEATURE, "a jump's target is not understood".to_owned(), Place::NONE)
            }
        }
    }

    fn block<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.variables.len();
        let node = body(self);
        self.variables.truncate(before);
        node
    }

    fn all(&mut self, code: &[Expr]) -> Vec<Node> {
        code.iter().map(|expr| self.lower(expr)).collect()
    }

    /// A node that is given its surroundings and its operands' values.
    fn with(
        &mut self,
        operands: &[&Expr],
        run: impl Fn(&mut Machine, &Surroundings, &Rc<Frame>, Vec<Value>) -> Flow + 'static,
    ) -> Node {
        let operands: Vec<Node> = operands.iter().map(|operand| self.lower(operand)).collect();
        let around = self.surroundings();
        Node::custom(move |m, frame| {
            let values =
                operands.iter().map(|node| m.eval(node, frame)).map(|value| value.map(defined)).collect::<Flow<_>>()?;
            run(m, &around, frame, values)
        })
    }

    fn typed(&mut self, value: &Expr, ty: Option<&TypeName>) -> Node {
        let Some(ty) = ty.cloned() else { return Node::unary(|_, value| Ok(defined(value)), self.lower(value)) };
        self.with(&[value], move |m, around, _, values| types::coerce(m, values[0].clone(), &ty, &around.site))
    }

    fn lower(&mut self, expr: &Expr) -> Node {
        match expr {
            Expr::Constant(value) => Node::Constant(value.clone()),
            Expr::Name(name) => self.name(name),
            Expr::This(label) => {
                let label = label.clone();
                self.with(&[], move |m, around, frame, _| Ok(names::this(m, &around.context(m, frame), label.as_ref())))
            }
            Expr::Member(object, name) => {
                let name = name.clone();
                self.with(&[object], move |m, around, frame, values| {
                    names::member(m, &around.context(m, frame), &values[0], &name)
                })
            }
            Expr::OwnField(name) => {
                let name = name.clone();
                self.with(&[], move |m, around, frame, _| names::own_field(m, &around.context(m, frame), &name, None))
            }
            Expr::Type(ty) | Expr::ClassLiteral(ty) => {
                let (ty, is_literal) = (ty.clone(), matches!(expr, Expr::ClassLiteral(_)));
                self.with(&[], move |m, around, frame, _| {
                    let ty = around.resolve(m, frame, &ty);
                    if is_literal { Ok(m.special(Special::Type(ty))) } else { names::type_as_value(m, &ty) }
                })
            }
            Expr::Annotation(annotation) => {
                let annotation = annotation.clone();
                self.with(&[], move |m, around, _, _| {
                    crate::library::reflection::annotation(m, &around.site, &annotation)
                })
            }
            Expr::Call(call) => self.call(call),
            Expr::Reference(target, name) => self.reference(target.as_deref(), name.clone()),
            Expr::Function(method) => {
                let function = function(method, self.clone());
                Node::custom(move |m, frame| {
                    Ok(m.allocate(None, Kind::Closure(function.clone(), frame.clone())).into())
                })
            }
            Expr::LocalClass(name) => self.capture(name),
            Expr::Operator(operator, operands) => {
                let operator = operator.clone();
                self.with(&operands.iter().collect::<Vec<_>>(), move |m, around, frame, values| {
                    match values.iter().any(|value| value.as_object().is_some()) {
                        true => operators::apply(m, &around.context(m, frame), &operator, &values),
                        false => operators::apply(m, &Context::at(around.site.clone()), &operator, &values),
                    }
                })
            }
            Expr::Is(value, ty) => {
                let ty = ty.clone();
                self.with(&[value], move |m, around, frame, values| {
                    Ok(types::test(m, &values[0], &around.resolve(m, frame, &ty)))
                })
            }
            Expr::Cast(value, ty) => {
                let ty = ty.clone();
                self.with(&[value], move |m, around, _, values| types::cast(m, values[0].clone(), &ty, &around.site))
            }
            Expr::Declare(name, ty, value) => {
                let value = self.typed(value, ty.as_ref());
                Node::store(self.declare(name, Role::Local, ty.clone()), value)
            }
            Expr::DeclareDelegated(name, value) => {
                let value = self.lower(value);
                Node::store(self.declare(name, Role::Delegated, None), value)
            }
            Expr::Assign(parts) => self.assign(&parts[0], &parts[1]),
            Expr::If(parts) => Node::branch(self.lower(&parts[0]), self.lower(&parts[1]), self.lower(&parts[2])),
            Expr::Block(code) => self.block(|scope| Node::sequence(scope.all(code))),
            Expr::Run(code) => Node::sequence(self.all(code)),
            Expr::Loop(parts) => self.block(|scope| scope.repeat(parts)),
            Expr::Labeled(name, body) => self.labeled(&[name], |scope| scope.lower(body)),
            Expr::Break(name, value) => self.jump(name, value),
            Expr::Continue(name) => self.jump(&format!("continue {}", name.as_deref().unwrap_or(NEAREST)), &Expr::NULL),
            Expr::Return(label, value) => {
                self.jump(&label.as_ref().map_or(RETURN.to_owned(), |label| format!("@{label}")), value)
            }
            Expr::Throw(error) => Node::Throw(Box::new(self.lower(error))),
            Expr::Try(body, catches, finally) => {
                let (body, finally) = (self.lower(body), finally.as_ref().map(|code| self.lower(code)));
                let handler = (!catches.is_empty()).then(|| self.block(|scope| scope.handler(catches)));
                Node::Try(Box::new(engine::Try { body, handler, finally }))
            }
            Expr::Skipped(kind, reason, place) => Node::skipped(kind, reason.clone(), *place),
        }
    }

    fn name(&mut self, name: &Str) -> Node {
        match (self.local(name), &self.backing) {
            (Some(Variable { role: Role::Implicit, .. }), _) => {
                let outer = self.variables.iter().rev().filter(|variable| variable.name == *name);
                let slots: Vec<Slot> = outer.map(|variable| self.slot(variable)).collect();
                Node::custom(move |_, frame| {
                    Ok(slots
                        .iter()
                        .map(|slot| load(frame, *slot))
                        .find(|value| !matches!(value, Value::Undefined))
                        .unwrap_or(Value::Null))
                })
            }
            (Some(variable), _) if variable.role == Role::Delegated => {
                Node::unary(names::delegated_value, Node::Load(self.slot(&variable)))
            }
            (Some(variable), _) => Node::Load(self.slot(&variable)),
            (None, Some(property)) if name.as_str() == "field" => self.lower(&Expr::OwnField(property.clone())),
            _ => {
                let name = name.clone();
                self.with(&[], move |m, around, frame, _| names::lookup(m, &around.context(m, frame), &name))
            }
        }
    }

    fn assign(&mut self, target: &Expr, value: &Expr) -> Node {
        match target.clone() {
            Expr::Name(name) => match (self.local(&name), self.backing.clone()) {
                // A text that grows in a loop shows the loop's order.
                (Some(variable), _)
                    if self.slot(&variable).depth > 0
                        && matches!(value, Expr::Operator(sign, _) if sign.as_str() == "+") =>
                {
                    let ordered = |m: &mut Machine, sum: Value| {
                        Ok(if sum.as_str().is_some() && !m.runtime.unordered_loops.is_empty() {
                            lists::unordered(m)
                        } else {
                            sum
                        })
                    };
                    Node::store(self.slot(&variable), Node::unary(ordered, self.typed(value, variable.ty.as_ref())))
                }
                (Some(variable), _) => Node::store(self.slot(&variable), self.typed(value, variable.ty.as_ref())),
                (None, Some(property)) if name.as_str() == "field" => self.assign(&Expr::OwnField(property), value),
                _ => self.with(&[value], move |m, around, frame, values| {
                    names::assign(m, &around.context(m, frame), None, &name, values[0].clone())
                }),
            },
            Expr::OwnField(name) => self.with(&[value], move |m, around, frame, values| {
                names::own_field(m, &around.context(m, frame), &name, Some(values[0].clone()))
            }),
            Expr::Member(object, name) => self.with(&[&object, value], move |m, around, frame, values| {
                names::assign(m, &around.context(m, frame), Some(&values[0]), &name, values[1].clone())
            }),
            Expr::Operator(operator, operands) if operator.as_str() == "[]" => {
                self.lower(&Expr::Operator("[]=".into(), [operands, vec![value.clone()]].concat()))
            }
            _ => Node::skipped(
                cause::UNMODELLED_FEATURE,
                "the target of an assignment is not modelled".to_owned(),
                Place::NONE,
            ),
        }
    }

    fn reference(&mut self, target: Option<&Expr>, name: Str) -> Node {
        if let Some(variable) = self.local(&name).filter(|_| target.is_none()) {
            return Node::Load(self.slot(&variable));
        }
        self.with(target.as_slice(), move |m, around, frame, values| {
            let context = Rc::new(around.context(m, frame));
            Ok(m.special(Special::Reference(context, values.first().cloned(), name.clone())))
        })
    }

    /// Lets a local class see the variables that are now in scope.
    fn capture(&self, class: &Str) -> Node {
        let site = Site { owner: Some(class.clone()), ..self.site.clone() };
        let (class, scope) = (class.clone(), Scope { site, labels: Vec::new(), backing: None, ..self.clone() });
        Node::custom(move |m, frame| {
            m.runtime.program.scopes.borrow_mut().entry(class.clone()).or_insert_with(|| scope.clone());
            m.runtime.captured.insert(class.clone(), frame.clone());
            Ok(Value::Null)
        })
    }

    fn call(&mut self, call: &Call) -> Node {
        let receiver = if let Target::Value(receiver) = &call.target { Some(receiver) } else { None };
        let operands: Vec<&Expr> =
            receiver.into_iter().chain(call.arguments.iter().map(|argument| &argument.value)).collect();
        let shapes: Vec<_> =
            call.arguments.iter().map(|argument| (argument.name.clone(), argument.is_spread)).collect();
        let local = self.local(&call.name).filter(|_| self.site.is_kotlin()).map(|variable| self.slot(&variable));
        let (name, types, place, has_trailing_lambda) =
            (call.name.clone(), call.types.clone(), call.place, call.has_trailing_lambda);
        let target = if receiver.is_some() { Target::Value(Expr::NULL) } else { call.target.clone() };
        let capture = if let Target::Anonymous(class) = &target {
            call.name.is_empty().then(|| self.capture(class))
        } else {
            None
        };
        let node = self.with(&operands, move |m, around, frame, mut values| {
            let receiver = matches!(target, Target::Value(_)).then(|| values.remove(0));
            let mut args = Args {
                types: types.iter().map(|ty| around.resolve(m, frame, ty)).collect(),
                has_trailing_lambda,
                ..Args::default()
            };
            for (value, shape) in values.into_iter().zip(&shapes) {
                match shape {
                    (Some(name), _) => args.named.push((name.clone(), value)),
                    (None, true) => args.values.extend(m.items(&value)?),
                    (None, false) => args.values.push(value),
                }
            }
            m.place = if place.is_some() { place } else { m.place };
            let (context, local) = (
                around.context(m, frame),
                local.map(|slot| load(frame, slot)).filter(|value| calls::is_callable(m, value)),
            );
            match (&target, receiver, local) {
                (Target::New(ty), ..) => classes::new(m, &context, &around.resolve(m, frame, ty), args),
                (Target::Anonymous(class), ..) => classes::new_anonymous(m, &context, class, &name, args),
                (Target::OwnConstructor, ..) => classes::chain_constructor(m, &context, true, args),
                (Target::SuperConstructor, ..) => classes::chain_constructor(m, &context, false, args),
                (Target::Super, ..) => calls::call_super(m, &context, &name, args),
                (_, receiver, Some(function)) if receiver.is_none() || calls::takes_receiver(m, &function) => {
                    calls::call_local(m, &context, &function, receiver, args)
                }
                (_, Some(receiver), _) => calls::call_method(m, &context, &receiver, &name, args),
                _ => calls::call_name(m, &context, &name, args),
            }
        });
        Node::sequence(capture.into_iter().chain([node]).collect())
    }

    fn repeat(&mut self, parts: &Loop) -> Node {
        let label = parts.label.as_deref().unwrap_or(NEAREST);
        self.labeled(&[NEAREST, label], |scope| {
            let head = scope.lower(&parts.head);
            let item = parts.variable.as_ref().map(|_| scope.declare(&"<item>".into(), Role::Local, None));
            // Each turn has its own frame, for the lambdas made in it.
            scope.sizes.push(0);
            let mut turn = Vec::new();
            if let (Some(name), Some(item)) = (&parts.variable, item) {
                turn.push(Node::store(scope.declare(name, Role::Local, None), Node::Load(Slot { depth: 1, ..item })));
            }
            turn.push(scope.labeled(&[&format!("continue {NEAREST}"), &format!("continue {label}")], |scope| {
                scope.lower(&parts.body)
            }));
            turn.push(scope.lower(&parts.update));
            let body = Node::Scope(scope.sizes.pop().unwrap_or(0), Box::new(Node::sequence(turn)));
            match item {
                Some(item) => Node::custom(move |m, frame| {
                    let items = m.eval(&head, frame)?;
                    let turn = &mut |m: &mut Machine, value| {
                        m.store(frame, item, value);
                        m.eval(&body, frame)
                    };
                    lists::in_any_order(m, &items, |m| m.for_each(&items, turn).map(|()| Value::Null))
                }),
                None => Node::Loop(Box::new(engine::Loop { test: head, body })),
            }
        })
    }

    fn handler(&mut self, catches: &[Catch]) -> (Slot, Node) {
        let error = Str::from("<error>");
        let slot = self.declare(&error, Role::Local, None);
        let handler = catches.iter().rev().fold(Node::Throw(Box::new(Node::Load(slot))), |otherwise, catch| {
            let tests =
                catch.types.iter().map(|ty| self.lower(&Expr::Is(Box::new(Expr::Name(error.clone())), ty.clone())));
            let test =
                tests.reduce(|first, second| Node::Or(Box::new([first, second]))).unwrap_or(Node::constant(true));
            let body = Expr::Block(vec![
                Expr::Declare(catch.name.clone(), None, Box::new(Expr::Name(error.clone()))),
                catch.body.clone(),
            ]);
            Node::branch(test, self.lower(&body), otherwise)
        });
        (slot, handler)
    }
}

/// Undefined means a missing argument, so the value of a statement must not pass for one.
pub fn defined(value: Value) -> Value {
    if matches!(value, Value::Undefined) { Value::Null } else { value }
}
