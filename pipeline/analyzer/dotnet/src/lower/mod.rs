//! Lowers a method, from C# or from IL, to the evaluator's nodes when it is first called.

pub mod assignments;
pub mod calls;
pub mod creation;
pub mod expressions;
pub mod il;
pub mod patterns;
pub mod statements;
pub mod typing;

use std::cell::RefCell;
use std::rc::Rc;

use crate::engine::{self, Flow, Frame, Function, Label, Place, Slot, Str, Value, cause, limits};
use crate::project::types::{Code, FIRST_PARAMETER, Form, Method, Node, Parameter, Ty};
use crate::project::{MODELS, Program};
use crate::runtime::{self, Machine, Net};
use crate::syntax::members::Reader;
use crate::syntax::names::Scope;
use crate::syntax::tree::Syntax;
use assignments::set_member;

const GENERICS: &str = "<generics>";
pub const YIELDED: &str = "<yielded>";

#[derive(Clone)]
pub struct Variable {
    name: String,
    pub slot: Slot,
    pub ty: Ty,
    pub is_reference: bool,
}

#[derive(Default)]
struct Layout {
    visible: Vec<Variable>,
    /// The slots of the patterns' subjects that are evidently numbers, and so not in a box.
    numbers: Vec<u32>,
    slots: u32,
}

pub struct Lowerer {
    pub program: Rc<Program>,
    pub scope: Scope,
    frames: Vec<Layout>,
    labels: Label,
    pub break_label: Option<Label>,
    pub continue_label: Option<Label>,
    /// The value before the `?.` whose chain is being lowered.
    pub receiver: Option<Slot>,
    /// The property whose accessor this is, and whether it is static.
    pub property: Option<(Str, bool)>,
    depth: u32,
}

/// A type that may mention the running method's type parameters.
#[derive(Clone)]
pub struct LateType {
    ty: Ty,
    generics: Slot,
}

impl LateType {
    pub fn get(&self, m: &Machine, frame: &Rc<Frame>) -> Ty {
        if self.ty.is_open() {
            self.ty.substitute(&runtime::bindings(m, &load(frame, self.generics)))
        } else {
            self.ty.clone()
        }
    }
}

pub fn load(frame: &Rc<Frame>, slot: Slot) -> Value {
    frame.outer(slot.depth).get(slot.index)
}

/// Code that is lowered when it first runs.
pub fn defer(
    program: &Program,
    scope: &Scope,
    parameters: &[Parameter],
    lower: impl Fn(&mut Lowerer) -> Node + 'static,
) -> Code {
    let program = program.this.clone();
    let scope = scope.clone();
    let parameters = parameters.to_vec();
    Function::new((), move || {
        let mut lowerer = Lowerer {
            program: program.upgrade().expect("the program outlives its runs"),
            scope: scope.clone(),
            frames: Vec::new(),
            labels: 0,
            break_label: None,
            continue_label: None,
            receiver: None,
            property: None,
            depth: 0,
        };
        lowerer.function("this", &parameters, &lower)
    })
}

impl Lowerer {
    fn function(
        &mut self,
        this: &str,
        parameters: &[Parameter],
        lower: &dyn Fn(&mut Self) -> Node,
    ) -> engine::Code<Net> {
        let outer = (self.break_label.take(), self.continue_label.take());
        let (slots, body) = self.in_frame(|lowerer| {
            lowerer.declare(this, Ty::inferred());
            lowerer.declare(GENERICS, Ty::inferred());
            for parameter in parameters {
                lowerer.declare_as(&parameter.name, parameter.ty.clone(), parameter.is_reference);
            }
            lower(lowerer)
        });
        (self.break_label, self.continue_label) = outer;
        engine::Code { slots: slots.max(FIRST_PARAMETER), body }
    }

    pub fn in_frame(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> (u32, Node) {
        self.frames.push(Layout::default());
        let node = lower(self);
        (self.frames.pop().map_or(0, |layout| layout.slots), node)
    }

    fn layout(&mut self) -> &mut Layout {
        self.frames.last_mut().expect("lowering happens inside a function")
    }

    pub fn in_block(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let visible = self.layout().visible.len();
        let node = lower(self);
        self.layout().visible.truncate(visible);
        node
    }

    /// Counts a level of nesting. Code that is too deep is passed over.
    pub fn nested(&mut self, node: &Syntax, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        if self.depth >= limits::SYNTAX_DEPTH {
            return Node::skipped(
                cause::LIMIT,
                format!("code nests deeper than {}", limits::SYNTAX_DEPTH),
                node.place(),
            );
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    pub fn temporary(&mut self) -> Slot {
        self.layout().slots += 1;
        Slot { depth: 0, index: self.layout().slots - 1 }
    }

    pub fn declare(&mut self, name: &str, ty: Ty) -> Slot {
        self.declare_as(name, ty, false)
    }

    fn declare_as(&mut self, name: &str, ty: Ty, is_reference: bool) -> Slot {
        let slot = self.temporary();
        self.layout().visible.push(Variable { name: name.to_owned(), slot, ty, is_reference });
        slot
    }

    pub fn variable(&self, name: &str) -> Option<Variable> {
        self.frames.iter().rev().enumerate().find_map(|(depth, layout)| {
            let found = layout.visible.iter().rfind(|variable| variable.name == name)?;
            Some(Variable { slot: Slot { depth: depth as u32, ..found.slot }, ..found.clone() })
        })
    }

    pub fn slot_of(&self, name: &str) -> Slot {
        self.variable(name).map_or(Slot { depth: 0, index: 0 }, |variable| variable.slot)
    }

    pub fn this(&self) -> Node {
        Node::Load(self.slot_of("this"))
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    pub fn ty(&self, node: Option<Syntax>) -> Ty {
        self.scope.ty(&self.program, node.as_ref())
    }

    pub fn late(&self, ty: Ty) -> LateType {
        LateType { ty, generics: self.slot_of(GENERICS) }
    }

    /// An operation on a value and a type.
    pub fn typed(
        &self,
        operation: fn(&mut Machine, Value, &Ty) -> Flow,
        value: Node,
        ty: Ty,
    ) -> Node {
        let ty = self.late(ty);
        Node::custom(move |m, frame| {
            let value = m.eval(&value, frame)?;
            let ty = ty.get(m, frame);
            operation(m, value, &ty)
        })
    }

    pub fn unsupported(&self, node: &Syntax) -> Node {
        if node.has_error() {
            return Node::skipped(
                cause::SYNTAX,
                "the source has a syntax error".to_owned(),
                node.place(),
            );
        }
        Node::skipped(
            cause::UNMODELLED_FEATURE,
            format!("C#'s {} is not modelled", node.kind().replace('_', " ")),
            node.place(),
        )
    }

    /// A function's block or expression.
    pub fn body(&mut self, node: &Syntax, returns: &Ty) -> Node {
        let result = if returns.is_any(&["Task", "ValueTask"]) {
            returns.arguments.first().cloned()
        } else {
            Some(returns.clone())
        };
        let result = result.unwrap_or_else(Ty::inferred);
        let is_iterator =
            node.kind() == "block" && !node.own_descendants("yield_statement").is_empty();
        if is_iterator {
            return self.query(|lowerer| {
                let slot = lowerer.declare(YIELDED, Ty::inferred());
                let start =
                    Node::store(slot, Node::custom(|m, _| Ok(runtime::list(m, Vec::new()))));
                let items = Node::sequence(vec![
                    start,
                    Node::labeled(engine::RETURN, lowerer.statement(node)),
                    Node::Load(slot),
                ]);
                lowerer.typed(runtime::convert, items, result)
            });
        }
        let value = match node.kind() {
            "block" => Node::labeled(
                engine::RETURN,
                Node::sequence(vec![self.statement(node), Node::Constant(Value::Null)]),
            ),
            "arrow_expression_clause" => self.operand(node.first()),
            _ => self.expression(node),
        };
        let value = self.typed(runtime::convert, value, result);
        if node.kind() != "await_expression" && node.own_descendants("await_expression").is_empty()
        {
            return value;
        }
        Node::custom(move |m, frame| runtime::tasks::run_async(m, &mut |m| m.eval(&value, frame)))
    }

    /// Code that gives a list, and runs only when that is read. A model's runs at once.
    pub fn query(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        if self.scope.unit == MODELS {
            return self.in_block(lower);
        }
        let receiver = self.receiver.take();
        let (slots, body) = self.in_frame(lower);
        self.receiver = receiver;
        let body = Rc::new(Node::Scope(slots, Box::new(body)));
        Node::custom(move |m, frame| {
            let body = body.clone();
            let frame = frame.clone();
            m.query(Rc::new(move |m| m.eval(&body, &frame)))
        })
    }

    /// A lambda or local function, as a delegate.
    pub fn closure(&mut self, node: &Syntax) -> Node {
        let program = self.program.clone();
        let mut method = Reader { program: &program, scope: self.scope.clone() }.signature(node);
        let Some(body) = node.field("body").or_else(|| node.child("block")) else {
            return self.unsupported(node);
        };
        let declared = method.returns.clone();
        if declared.name.as_str() == "?" {
            let is_plain = body.kind().ends_with("literal")
                || body.kind().starts_with("interpolated")
                || (body.kind() == "binary_expression" && !body.has("??"));
            let shape = if node.has("async") {
                Some(Ty::new("Task", Form::External, vec![Ty::inferred()]))
            } else {
                is_plain.then(|| Ty::external("a lambda's result"))
            };
            method.returns =
                shape.or_else(|| self.evident_result(&body)).unwrap_or(declared.clone());
        }
        let inner = self.scope.with_parameters(&method.type_parameters);
        let outer = std::mem::replace(&mut self.scope, inner);
        let code = RefCell::new(Some(
            self.function("", &method.parameters, &|lowerer| lowerer.body(&body, &declared)),
        ));
        self.scope = outer;
        method.body =
            Some(Function::new((), move || code.take().expect("a function is lowered once")));
        // The compiler chooses the name of a lambda or local function.
        method.name = "".into();
        let method: Rc<Method> = Rc::new(method);
        let generics = self.slot_of(GENERICS);
        Node::custom(move |m, frame| {
            let bindings = runtime::bindings(m, &load(frame, generics));
            Ok(runtime::delegate(
                m,
                vec![method.clone()],
                Value::Null,
                bindings,
                Some(frame.clone()),
            ))
        })
    }

    /// The type of a lambda that always returns `new T(...)`.
    fn evident_result(&self, body: &Syntax) -> Option<Ty> {
        let returned =
            body.own_descendants("return_statement").into_iter().map(|statement| statement.first());
        let results: Vec<_> = if body.kind() == "block" {
            returned.collect::<Option<_>>()?
        } else {
            vec![body.clone()]
        };
        let created = |node: &Syntax| {
            node.field("type").filter(|_| node.kind() == "object_creation_expression")
        };
        let types: Vec<Syntax> = results.iter().map(created).collect::<Option<_>>()?;
        types.iter().all(|ty| ty.text() == types[0].text()).then(|| self.ty(types.first().cloned()))
    }

    /// Keeps a primary constructor's parameter in the object.
    pub fn capture(&mut self, name: &str) -> Node {
        set_member(
            self.slot_of("this"),
            runtime::captured_name(name),
            self.own_view(),
            Node::Load(self.slot_of(name)),
        )
    }

    pub fn unknown_name(&self, name: &str, place: Place) -> Node {
        let name = name.to_owned();
        Node::at(place, Node::custom(move |m, _| Ok(runtime::external(m, &name))))
    }
}
