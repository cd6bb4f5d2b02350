//! Lowers methods to the evaluator's nodes. Local variables become slots; other names are looked up
//! as code runs.

mod calls;
mod control;
mod stated;
mod variables;

use std::cell::Cell;

use mcp_passport_analyzer_engine::{self as engine, Code, Frame, Function, Label, Slot};

use crate::prelude::*;
use crate::runtime::numbers::{self, Width};
use crate::runtime::{Context, Jvm, classes, names, operators, types};
use crate::syntax::kotlin::{IMPLICIT, PROPERTY};
use crate::syntax::{Dialect, Expr, NEAREST, TypeName, last_segment};

type Node = engine::Node<Jvm>;

const RETURN: &str = "<return>";
/// More than one package can use, and below the engine's own. A worker's count starts again here.
const MOST_LABELS: Label = Label::MAX / 2;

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
    /// What an assignment converts to.
    ty: Option<TypeName>,
    /// The declared type, or else that of the first value.
    stated: Option<TypeName>,
}

#[derive(Clone)]
pub struct Scope {
    pub site: Site,
    /// The class whose members' types are known here.
    class: Option<Rc<Class>>,
    variables: Vec<Variable>,
    /// How many slots each open frame has.
    sizes: Vec<u32>,
    labels: Vec<(Str, Label)>,
    /// The property whose accessor this is.
    backing: Option<Str>,
}

/// A frame holds `this`, the receiver, the parameters and the type parameters, in that order.
pub fn function(method: &Rc<Method>, outer: Scope) -> Rc<Function<Jvm>> {
    let signature = (method.clone(), outer.site.clone());
    let method = method.clone();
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
            let mut value = load(frame, *slot);
            let mut label = label.clone();
            while !matches!(value, Value::Undefined) {
                let outer = value
                    .as_object()
                    .and_then(|id| m.heap[id].properties.named(classes::OUTER).cloned());
                receivers.push((label, value));
                value = outer.unwrap_or_default();
                label = m.class_of(&value).map_or("".into(), |class| class.simple_name().into());
            }
        }
        Context {
            site: self.site.clone(),
            receivers,
            this: self.this.map_or(Value::Null, |slot| load(frame, slot)),
        }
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
        Scope {
            site,
            class: None,
            variables: Vec::new(),
            sizes: Vec::new(),
            labels: Vec::new(),
            backing: None,
        }
    }

    pub fn of(class: &Rc<Class>) -> Self {
        Scope { class: Some(class.clone()), ..Scope::new(Site::of(class)) }
    }

    fn declare(&mut self, name: &Str, role: Role, ty: Option<TypeName>) -> Slot {
        self.declare_as(name, role, ty.clone(), ty)
    }

    fn declare_as(
        &mut self,
        name: &Str,
        role: Role,
        ty: Option<TypeName>,
        stated: Option<TypeName>,
    ) -> Slot {
        let level = self.sizes.len() - 1;
        let index = self.sizes[level];
        self.sizes[level] += 1;
        self.variables.push(Variable { name: name.clone(), role, level, index, ty, stated });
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
            .find(|variable| {
                variable.name == *name && !matches!(variable.role, Role::This | Role::Receiver)
            })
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
        let is_inner = method.modifiers.has("lambda")
            || self.labels.iter().any(|(name, _)| name.as_str() == RETURN);
        // A receiver's members may hide those of the class.
        if self.site.is_kotlin() && (is_inner || method.receiver.is_some()) {
            self.class = None;
        }
        self.sizes.push(0);
        let class: Str = last_segment(self.site.owner.as_deref().unwrap_or_default()).into();
        self.declare(
            &if is_inner { "".into() } else { class },
            if is_inner { Role::Receiver } else { Role::This },
            None,
        );
        self.declare(&method.name, Role::Receiver, None);
        let role = |is_implicit| if is_implicit { Role::Implicit } else { Role::Local };
        let mut slots = Vec::new();
        for parameter in &method.parameters {
            let ty =
                parameter.ty.clone().map(|ty| if parameter.is_variadic { ty.array() } else { ty });
            slots.push(self.declare(&parameter.name, role(parameter.modifiers.has(IMPLICIT)), ty));
        }
        for name in &method.type_parameters {
            self.declare(name, Role::TypeParameter, None);
        }
        if method.modifiers.has(PROPERTY) {
            self.backing = Some(method.name.clone());
        }
        let mut nodes = Vec::new();
        for (parameter, slot) in method.parameters.iter().zip(slots) {
            if let Some(default) = &parameter.default {
                let is_missing = Node::unary(
                    |_, value| Ok(matches!(value, Value::Undefined).into()),
                    Node::Load(slot),
                );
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
        nodes.push(
            self.labeled(labels, |scope| scope.lower(method.body.as_ref().unwrap_or(&Expr::NULL))),
        );
        Code { slots: self.sizes.pop().unwrap_or(0), body: Node::sequence(nodes) }
    }

    fn labeled(&mut self, names: &[&str], body: impl FnOnce(&mut Self) -> Node) -> Node {
        let label = LABELS.get() % MOST_LABELS + 1;
        let before = self.labels.len();
        LABELS.set(label);
        self.labels.extend(names.iter().map(|name| (Str::from(*name), label)));
        let body = body(self);
        self.labels.truncate(before);
        Node::labeled(label, body)
    }

    fn jump(&mut self, name: &str, value: &Expr) -> Node {
        match self.labels.iter().rev().find(|(known, _)| known.as_str() == name) {
            Some(&(_, label)) => Node::jump(label, self.lower(value)),
            None => Node::skipped(
                cause::UNMODELLED_FEATURE,
                "a jump's target is not understood".to_owned(),
                Place::NONE,
            ),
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
        let operands = operands.iter().map(|operand| self.lower(operand)).collect();
        self.with_nodes(operands, run)
    }

    fn with_nodes(
        &self,
        operands: Vec<Node>,
        run: impl Fn(&mut Machine, &Surroundings, &Rc<Frame>, Vec<Value>) -> Flow + 'static,
    ) -> Node {
        let around = self.surroundings();
        Node::custom(move |m, frame| {
            let values = operands
                .iter()
                .map(|node| m.eval(node, frame))
                .map(|value| value.map(defined))
                .collect::<Flow<_>>()?;
            run(m, &around, frame, values)
        })
    }

    fn typed(&mut self, value: &Expr, ty: Option<&TypeName>) -> Node {
        let Some(ty) = ty.cloned() else {
            return Node::unary(|_, value| Ok(defined(value)), self.lower(value));
        };
        let width = Some(self.width_of(value)).filter(|_| ty.name.as_str() == "double");
        self.with(&[value], move |m, around, _, mut values| match (values.swap_remove(0), width) {
            (number @ Value::Float(_), Some(Width::Double)) => Ok(number),
            (number @ Value::Float(_), Some(Width::Float)) => Ok(numbers::widened(number)),
            (value, _) => types::coerce(m, value, &ty, &around.site),
        })
    }

    fn operator(&mut self, operator: Str, operands: &[Expr]) -> Node {
        if matches!(operator.as_str(), "+=" | "-=") && self.is_read_only(&operands[0]) {
            return Node::constant(false);
        }
        if operator.as_str() == "equals" && self.are_of_one_width(operands) {
            let [left, right] = [0, 1].map(|at| self.lower(&operands[at]));
            return Node::binary(
                |m, left, right| Ok(operators::same(m, &left, &right)),
                left,
                right,
            );
        }
        let is_identity = matches!(operator.as_str(), "==" | "!=") && self.are_boxed(operands);
        let widths: Vec<Width> = operands
            .iter()
            .filter(|_| stated::is_arithmetic(&operator))
            .map(|operand| self.width_of(operand))
            .collect();
        let is_text = operator.as_str() == "+"
            && (!self.site.is_kotlin() || widths.first() == Some(&Width::Text));
        let operands = match operands {
            _ if is_text => operands.iter().map(|operand| self.shown(operand)).collect(),
            [target, value] if matches!(operator.as_str(), "+" | "+=") => {
                vec![self.lower(target), self.addend(target, value)]
            }
            _ => self.all(operands),
        };
        self.with_nodes(operands, move |m, around, frame, values| {
            if is_identity && operators::may_be_two_boxes(&values[0], &values[1]) {
                return Ok(m.unknown_from_any(
                    [],
                    Sort::Bool,
                    "the identity of a box is not modelled",
                ));
            }
            match values.iter().any(|value| value.objects().next().is_some()) {
                true => operators::apply(m, &around.context(m, frame), &operator, &values, &widths),
                false => operators::apply(
                    m,
                    &Context::at(around.site.clone()),
                    &operator,
                    &values,
                    &widths,
                ),
            }
        })
    }

    /// Java finds a field by the declared type of its object.
    fn field_owner(&self, object: &Expr) -> Option<TypeName> {
        if self.site.is_kotlin() { None } else { self.type_of(object) }
    }

    fn lower(&mut self, expr: &Expr) -> Node {
        match expr {
            Expr::Constant(value) => Node::Constant(value.clone()),
            Expr::Name(name) => self.name(name),
            Expr::This(label) => {
                let label = label.clone();
                self.with(&[], move |m, around, frame, _| {
                    Ok(names::this(m, &around.context(m, frame), label.as_ref()))
                })
            }
            Expr::Member(object, name) => {
                let name = name.clone();
                let owner = self.field_owner(object);
                self.with(&[object], move |m, around, frame, values| {
                    m.split_defined(&values[0], &mut |m, object| {
                        let context = around.context(m, frame);
                        names::through_declared(
                            m,
                            &context,
                            &object,
                            (&name, owner.as_ref()),
                            &|m, context| names::member(m, context, &object, &name),
                        )
                    })
                })
            }
            Expr::OwnField(name) => {
                let name = name.clone();
                self.with(&[], move |m, around, frame, _| {
                    names::own_field(m, &around.context(m, frame), &name, None)
                })
            }
            Expr::Type(ty) | Expr::ClassLiteral(ty) => {
                let ty = ty.clone();
                let is_literal = matches!(expr, Expr::ClassLiteral(_));
                self.with(&[], move |m, around, frame, _| {
                    let ty = around.resolve(m, frame, &ty);
                    if is_literal {
                        Ok(m.special(Special::Type(ty)))
                    } else {
                        names::type_as_value(m, &ty)
                    }
                })
            }
            Expr::Annotation(annotation) => {
                let annotation = annotation.clone();
                self.with(&[], move |m, around, _, _| {
                    crate::builtins::reflection::annotation(m, &around.site, &annotation)
                })
            }
            Expr::Call(call) => {
                let node = self.call(call);
                self.noting_width(expr, node)
            }
            Expr::Reference(target, name) => self.reference(target.as_deref(), name.clone()),
            Expr::Function(method) => {
                let function = function(method, self.clone());
                Node::custom(move |m, frame| {
                    Ok(m.allocate(None, Kind::Closure(function.clone(), frame.clone())).into())
                })
            }
            Expr::LocalClass(name) => self.capture(name),
            Expr::Operator(operator, operands) => self.operator(operator.clone(), operands),
            Expr::Is(value, ty) => {
                let ty = ty.clone();
                self.with(&[value], move |m, around, frame, values| {
                    let ty = around.resolve(m, frame, &ty);
                    m.split(&values[0], &mut |m, value| Ok(types::test(m, &value, &ty)))
                })
            }
            Expr::Cast(value, ty) => {
                let value = self.typed(value, Some(ty));
                let ty = ty.clone();
                self.with_nodes(vec![value], move |m, around, frame, mut values| {
                    types::check_cast(m, &values[0], &around.resolve(m, frame, &ty));
                    Ok(values.swap_remove(0))
                })
            }
            Expr::Typed(value, _) => {
                let node = self.lower(value);
                self.noting_width(expr, node)
            }
            Expr::Declare(name, ty, value) => {
                // A class file uses one variable for values of several types.
                let is_inferred = self.site.unit.dialect != Dialect::Compiled;
                let stated = ty.clone().or_else(|| is_inferred.then(|| self.type_of(value))?);
                let value = self.typed(value, ty.as_ref());
                Node::store(self.declare_as(name, Role::Local, ty.clone(), stated), value)
            }
            Expr::DeclareDelegated(name, value) => {
                let value = self.lower(value);
                Node::store(self.declare(name, Role::Delegated, None), value)
            }
            Expr::Assign(parts) => self.assign(&parts[0], &parts[1]),
            Expr::If(parts) => match self.promotion(&parts[1], &parts[2]) {
                None => Node::branch(
                    self.lower(&parts[0]),
                    self.lower(&parts[1]),
                    self.lower(&parts[2]),
                ),
                ty => Node::branch(
                    self.lower(&parts[0]),
                    self.typed(&parts[1], ty.as_ref()),
                    self.typed(&parts[2], ty.as_ref()),
                ),
            },
            Expr::Block(code) => self.block(|scope| Node::sequence(scope.all(code))),
            Expr::Run(code) => Node::sequence(self.all(code)),
            Expr::Loop(parts) => self.block(|scope| scope.repeat(parts)),
            Expr::Labeled(name, body) => self.labeled(&[name], |scope| scope.lower(body)),
            Expr::Break(name, value) => self.jump(name, value),
            Expr::Continue(name) => {
                self.jump(&format!("continue {}", name.as_deref().unwrap_or(NEAREST)), &Expr::NULL)
            }
            Expr::Return(label, value) => self.jump(
                &label.as_ref().map_or(RETURN.to_owned(), |label| format!("@{label}")),
                value,
            ),
            Expr::Throw(error) => Node::Throw(Box::new(self.lower(error))),
            Expr::Try(body, catches, finally) => self.attempt(body, catches, finally.as_deref()),
            Expr::Skipped(kind, reason, place) => Node::skipped(kind, reason.clone(), *place),
        }
    }
}

/// Undefined means a missing argument, so the value of a statement must not pass for one.
pub fn defined(value: Value) -> Value {
    if matches!(value, Value::Undefined) { Value::Null } else { value }
}
