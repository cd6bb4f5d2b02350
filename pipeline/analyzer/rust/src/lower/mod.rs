//! Lowers functions into the evaluator's nodes. Variables become slots here; other names are
//! resolved when they run.

mod control;
mod expressions;
mod macros;
mod patterns;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::engine::{Code, Flow, Frame, Function, Label, RETURN, Slot, Value, cause};
use crate::project::item::Item;
use crate::project::program::{ModuleId, Program};
use crate::project::types::{Bindings, Ty, bound};
use crate::runtime::values::Values;
use crate::runtime::{Rust, Signature, Special, calls, coerce, copies, inference};
use crate::syntax::attributes::Attributes;
use crate::syntax::{Snippet, Syntax};
use crate::{Machine, Node};

struct Lowering {
    program: Rc<Program>,
    module: ModuleId,
    /// How many slots each open frame has so far, the function's first.
    frames: Vec<u32>,
    /// Each variable in scope, with its frame and slot.
    variables: Vec<(String, usize, u32)>,
    /// The names that have been declared with `mut`.
    mutable: FxHashSet<String>,
    loops: Vec<control::Target>,
    labels: Label,
    depth: u32,
    macro_depth: u32,
}

/// What a node needs in order to resolve names and types when it runs.
#[derive(Clone, Copy)]
struct Site {
    module: ModuleId,
    /// How many frames out the function's own is.
    depth: u32,
}

/// The type parameters of the function whose frame is so far out.
pub fn bindings_in(m: &Machine, frame: &Rc<Frame>, depth: u32) -> Rc<Bindings> {
    match m.special(&frame.outer(depth).get(0)) {
        Some(Special::Types(bindings)) => bindings.clone(),
        _ => Rc::default(),
    }
}

impl Site {
    fn bindings(self, m: &Machine, frame: &Rc<Frame>) -> Rc<Bindings> {
        bindings_in(m, frame, self.depth)
    }

    fn ty(self, m: &Machine, frame: &Rc<Frame>, syntax: &Syntax) -> Ty {
        m.runtime.program.ty(syntax, self.module, &self.bindings(m, frame))
    }
}

/// A function, or the value of a constant or static as a function of nothing.
pub fn function(program: &Rc<Program>, item: &Item) -> Rc<Function<Rust>> {
    let make = || {
        let result = item.syntax.field("return_type").or(item.syntax.field("type")).cloned();
        let body = item.syntax.field("body").or(item.syntax.field("value")).cloned();
        lazily(program, item.module, item.parameters().cloned().collect(), body, result)
    };
    item.function.get_or_init(make).clone()
}

fn lazily(
    program: &Rc<Program>,
    module: ModuleId,
    parameters: Vec<Syntax>,
    body: Option<Syntax>,
    result: Option<Syntax>,
) -> Rc<Function<Rust>> {
    // The program owns its functions.
    let program = Rc::downgrade(program);
    Function::new(Signature { parameters: parameters.clone(), module, depth: 0 }, move || {
        let program = program.upgrade().expect("a function runs only while its program lives");
        let mut lowering = Lowering {
            program,
            module,
            frames: vec![1],
            variables: Default::default(),
            mutable: Default::default(),
            loops: Default::default(),
            labels: RETURN,
            depth: 0,
            macro_depth: 0,
        };
        let body = lowering.body(&parameters, body.as_ref(), result.as_ref());
        Code { slots: lowering.frames[0], body }
    })
}

/// Evaluates an expression that stands in an attribute.
pub fn evaluate(m: &mut Machine, source: &Snippet, module: ModuleId, bindings: &Bindings) -> Flow {
    if let Some(value) = crate::syntax::literal::value(&source.text) {
        return Ok(value);
    }
    m.spend(100 + source.text.len())?;
    let function = lazily(&m.runtime.program, module, Vec::new(), source.as_expression(), None);
    calls::invoke(m, &function, bindings.clone(), Vec::new())
}

fn is_lent_mutably(ty: &Syntax) -> bool {
    matches!(ty.kind(), "reference_type" | "self_parameter")
        && ty.child("&").is_some()
        && ty.child("mutable_specifier").is_some()
}

impl Lowering {
    fn site(&self) -> Site {
        Site { module: self.module, depth: self.frames.len() as u32 - 1 }
    }

    fn temporary(&mut self) -> Slot {
        let slots = self.frames.last_mut().expect("a frame is open");
        *slots += 1;
        Slot { depth: 0, index: *slots - 1 }
    }

    fn declare(&mut self, name: &str) -> Slot {
        let slot = self.temporary();
        self.variables.push((name.to_owned(), self.frames.len() - 1, slot.index));
        slot
    }

    /// Notes the variables of a declaration that says `mut` anywhere.
    fn note_mutable(&mut self, declaration: &Syntax) {
        let words = || declaration.text().split(|c: char| !c.is_alphanumeric() && c != '_');
        if words().any(|word| word == "mut") {
            self.mutable.extend(words().map(str::to_owned));
        }
    }

    fn variable(&self, name: &str) -> Option<Slot> {
        let (_, frame, index) = self.variables.iter().rev().find(|(known, ..)| known == name)?;
        Some(Slot { depth: (self.frames.len() - 1 - frame) as u32, index: *index })
    }

    fn new_label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    /// Lowers something whose variables and items end with it.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let variables = self.variables.len();
        let module = self.module;
        let lowered = lower(self);
        self.variables.truncate(variables);
        self.module = module;
        lowered
    }

    /// Lowers something that runs in a frame of its own, and gives that frame's size.
    fn framed(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> (u32, Node) {
        self.frames.push(0);
        let node = self.scoped(lower);
        (self.frames.pop().unwrap_or_default(), node)
    }

    /// The children that `cfg` leaves in.
    fn members(&self, parent: &Syntax) -> Vec<(Attributes, Syntax)> {
        self.program.module(self.module).owner.configuration.members(parent)
    }

    /// Binds the arguments, which the caller has put in the next slots, and runs the body.
    fn body(
        &mut self,
        parameters: &[Syntax],
        body: Option<&Syntax>,
        result: Option<&Syntax>,
    ) -> Node {
        let slots: Vec<Slot> = parameters.iter().map(|_| self.temporary()).collect();
        let mut steps = Vec::new();
        for (parameter, slot) in parameters.iter().zip(slots) {
            let argument = Node::Load(slot);
            self.note_mutable(parameter);
            steps.push(
                match (parameter.kind(), parameter.field("pattern"), parameter.field("type")) {
                    ("self_parameter", ..) if is_lent_mutably(parameter) => {
                        Node::store(self.declare("self"), argument)
                    }
                    ("self_parameter", ..) if parameter.child("&").is_some() => {
                        Node::store(self.declare("self"), read(argument))
                    }
                    ("self_parameter", ..) => {
                        Node::store(self.declare("self"), self.copied(read(argument)))
                    }
                    ("parameter", Some(pattern), Some(ty)) => {
                        let value = match parameter.child("mutable_specifier") {
                            _ if is_lent_mutably(ty) => self.lent(argument, ty),
                            Some(_) => self.copied(self.argument(argument, ty)),
                            None => self.argument(argument, ty),
                        };
                        self.bind(pattern, value)
                    }
                    _ => self.bind(parameter, argument),
                },
            );
        }
        let Some(body) = body else {
            return Node::unknown(
                cause::SYNTAX,
                "some source cannot be parsed",
                Default::default(),
            );
        };
        let value = Node::labeled(RETURN, self.expression(body));
        steps.push(match result {
            Some(ty) => self.typed(value, ty),
            None => value,
        });
        Node::sequence(steps)
    }

    /// A `&mut` stays one where the parameter's type may stand for it: a type parameter, `impl
    /// Trait` or a guard.
    fn argument(&self, value: Node, ty: &Syntax) -> Node {
        if self.is_in_model() || ty.kind() == "reference_type" {
            return self.typed(read(value), ty);
        }
        let site = self.site();
        let written = ty.clone();
        Node::custom(move |m, frame| {
            let value = m.eval(&value, frame)?;
            let ty = site.ty(m, frame, &written);
            let may_be_lent = matches!(ty, Ty::Unknown | Ty::Unmodelled(..))
                || bound(&site.bindings(m, frame), written.text()).is_some();
            coerce::coerce(m, if may_be_lent { value } else { m.read(value) }, &ty)
        })
    }

    fn lent(&self, place: Node, ty: &Syntax) -> Node {
        if self.is_in_model() {
            return place;
        }
        let site = self.site();
        let ty = ty.clone();
        Node::custom(move |m, frame| {
            let place = m.eval(&place, frame)?;
            let ty = site.ty(m, frame, &ty);
            inference::settle_lent(m, &place, &ty).map(|()| place)
        })
    }

    /// Models are written to need no copies.
    fn copied(&self, value: Node) -> Node {
        if self.is_in_model() { value } else { Node::unary(copies::copy, value) }
    }

    fn is_in_model(&self) -> bool {
        self.program.module(self.module).owner.manifest.is_none()
    }

    fn typed(&self, value: Node, ty: &Syntax) -> Node {
        let site = self.site();
        let ty = ty.clone();
        Node::custom(move |m, frame| {
            let value = m.eval(&value, frame)?;
            let ty = site.ty(m, frame, &ty);
            coerce::coerce(m, value, &ty)
        })
    }
}

/// The value behind a node that may give a reference.
fn read(node: Node) -> Node {
    Node::unary(|m, value| Ok(m.read(value)), node)
}

fn evaluate_all(m: &mut Machine, nodes: &[Node], frame: &Rc<Frame>) -> Flow<Vec<Value>> {
    nodes.iter().map(|node| m.eval(node, frame)).collect()
}
