//! Lowers Go's syntax to the evaluator's nodes, one function at a time.

mod builtins;
mod calls;
mod control;
mod embed;
mod errors;
mod expressions;
mod literals;
mod loops;
mod operators;
mod statements;

use std::cell::OnceCell;
use std::rc::Rc;

use crate::engine::{Code, Frame, Label, Place, Slot, Value, cause};
use crate::project::resolve::{Meaning, Nature, Scope, parameters};
use crate::project::types::{NO_ARGUMENTS, Shape, TypeId};
use crate::project::{Globals, Member, Program};
use crate::runtime::call::{FIRST_PARAMETER, RECEIVER, TYPE_ARGUMENTS};
use crate::runtime::{Go, Signature};
use crate::syntax::{self, Syntax, unparenthesized};
use crate::{Function, Machine, Node};

struct Lowerer {
    program: Rc<Program>,
    scope: Scope,
    /// How many frames in from the declaration's own the current one is.
    level: u32,
    /// The level of the current function's own frame.
    function_level: u32,
    /// Slots taken in the current frame.
    slots: u32,
    /// Where the current block starts: `:=` reuses the variables declared since.
    block_start: u32,
    body_start: u32,
    results: Vec<TypeId>,
    /// The first slot of the results, if they have names.
    named_results: Option<u32>,
    exits: Vec<Exit>,
    /// The labels further down that a `goto` may jump to.
    forward_labels: Vec<(String, Label)>,
    last_label: Label,
    iota: Option<i64>,
    /// The calls that have been made ahead of their statements, and where the results are.
    made_calls: Vec<(Syntax, Slot)>,
    /// Where the clause of each `range` loop starts that the code is in.
    ranges: Vec<u32>,
    /// Where the second `s` of the latest `s = append(s, …)` starts.
    replaced_base: Option<u32>,
}

/// Where `break` and `continue` lead.
struct Exit {
    name: Option<String>,
    end: Label,
    next: Option<Label>,
}

/// A type that may mention the type parameters of the declaration being run.
#[derive(Clone, Copy)]
struct Typed {
    ty: TypeId,
    /// How many frames out the type arguments are, if it needs them.
    depth: Option<u32>,
}

impl Typed {
    fn get(self, m: &Machine, frame: &Rc<Frame>) -> TypeId {
        let Some(depth) = self.depth else { return self.ty };
        let arguments = if let Value::Int(ty) = frame.outer(depth).get(TYPE_ARGUMENTS) {
            ty as TypeId
        } else {
            NO_ARGUMENTS
        };
        m.runtime.program.types.substitute(self.ty, arguments)
    }
}

/// A declared function or method.
pub fn declared(program: &Rc<Program>, mut scope: Scope, node: &Syntax) -> Rc<Function> {
    let mut receiver = node.list("receiver").first().and_then(|receiver| receiver.child("type"));
    if let Some(pointer) = receiver.filter(|ty| ty.kind == "pointer_type") {
        receiver = pointer.children.first();
    }
    let inherited = receiver.map_or(&[][..], |ty| ty.list("type_arguments"));
    let own = parameters(node.child("type_parameters"));
    scope.bind_type_parameters(
        program,
        inherited.iter().map(unparenthesized).chain(own.iter().filter_map(|p| p.0)),
    );
    let constraints =
        own.iter().map(|(_, constraint, _)| program.resolve(&scope, *constraint)).collect();
    function(program, scope, node, 0, constraints)
}

fn function(
    program: &Rc<Program>,
    scope: Scope,
    node: &Syntax,
    level: u32,
    constraints: Vec<TypeId>,
) -> Rc<Function> {
    let ty = program.function_type(&scope, node);
    let has_named_results =
        parameters(node.child("result")).iter().any(|result| result.0.is_some());
    let signature = Signature {
        ty,
        constraints,
        syntax: node.clone(),
        deferring: OnceCell::new(),
        is_literal: level > 0,
        has_named_results,
    };
    // The program owns its functions, so they must not own it.
    let program = Rc::downgrade(program);
    let node = node.clone();
    Function::new(signature, move || {
        let program = program.upgrade().expect("a function runs only while its program exists");
        Lowerer::new(program, scope.clone(), level).function_body(&node, ty, has_named_results)
    })
}

/// The code that gives the values of one package-level spec.
pub fn globals(program: &Rc<Program>, globals: &Globals) -> Code<Go> {
    let mut lowerer = Lowerer::new(program.clone(), Scope::of(globals.file.clone()), 0);
    lowerer.iota = globals.iota;
    let body = match lowerer.embedded(&globals.spec) {
        Some(contents) => contents,
        None => lowerer.spec_values(&globals.spec, &globals.source, globals.only),
    };
    Code { slots: lowerer.slots, body }
}

impl Lowerer {
    fn new(program: Rc<Program>, scope: Scope, level: u32) -> Self {
        Lowerer {
            program,
            scope,
            level,
            function_level: level,
            slots: FIRST_PARAMETER,
            block_start: 0,
            body_start: 0,
            results: Vec::new(),
            named_results: None,
            exits: Vec::new(),
            forward_labels: Vec::new(),
            last_label: crate::engine::RETURN,
            iota: None,
            made_calls: Vec::new(),
            ranges: Vec::new(),
            replaced_base: None,
        }
    }

    fn function_body(mut self, node: &Syntax, ty: TypeId, has_named_results: bool) -> Code<Go> {
        self.block_start = node.start;
        self.body_start = node.child("body").map_or(0, |body| body.start);
        let mut types = Vec::new();
        if let Shape::Function { parameters, results, .. } = &*self.program.types.shape(ty) {
            self.results.clone_from(results);
            types = [&parameters[..], results].concat();
        }
        let mut types = types.into_iter();
        let mut declare = |this: &mut Self, list: &str| {
            for (name, ..) in parameters(node.child(list)) {
                this.declare_as(
                    name,
                    types.next().map_or(Nature::Variable, |ty| this.nature_for(ty)),
                );
            }
        };
        if let Some(name) =
            node.list("receiver").first().and_then(|receiver| receiver.child("name"))
        {
            self.scope.bind(
                name,
                Meaning::Local {
                    level: self.level,
                    index: RECEIVER,
                    declared_at: name.start,
                    nature: Nature::Variable,
                },
            );
        }
        declare(&mut self, "parameters");
        if has_named_results {
            self.named_results = Some(self.slots);
            declare(&mut self, "result");
        }
        let body = match node.child("body") {
            Some(body)
                if !node.children.iter().any(|part| part.has_error && part.role != "body") =>
            {
                self.statements(body)
            }
            None if !node.has_error => self.unknown(node, "a function without a body"),
            _ => self.skipped(node),
        };
        Code { slots: self.slots, body }
    }

    fn place(&self, node: &Syntax) -> Place {
        self.scope.file.place(node)
    }

    /// Takes a slot in the current frame, for a variable or for the lowerer's own use.
    fn declare(&mut self, name: Option<&Syntax>) -> Slot {
        self.declare_as(name, Nature::Variable)
    }

    fn declare_as(&mut self, name: Option<&Syntax>, nature: Nature) -> Slot {
        let index = self.slots;
        self.slots += 1;
        if let Some(name) = name.filter(|name| name.text() != "_") {
            self.scope.bind(
                name,
                Meaning::Local { level: self.level, index, declared_at: name.start, nature },
            );
        }
        Slot { depth: 0, index }
    }

    fn nature_for(&self, ty: TypeId) -> Nature {
        match *self.program.structure(ty) {
            Shape::Interface { .. } => Nature::Interface,
            Shape::Pointer(_) if self.scope.file.id != 0 => Nature::Pointer(ty),
            _ => Nature::Variable,
        }
    }

    fn nature(&self, node: &Syntax) -> Nature {
        match self.program.meaning(&self.scope, unparenthesized(node)) {
            Some(Meaning::Local { nature, .. }) => nature,
            Some(Meaning::Member(Member::Global(globals, _))) if globals.iota.is_some() => {
                Nature::Constant
            }
            Some(Meaning::Member(Member::Global(ref globals, _)))
                if let Some(ty) = globals.source.child("type") =>
            {
                self.nature_for(self.program.resolve(&Scope::of(globals.file.clone()), Some(ty)))
            }
            _ => Nature::Variable,
        }
    }

    fn slot(&self, level: u32, index: u32) -> Slot {
        Slot { depth: self.level - level, index }
    }

    fn local(&self, node: &Syntax) -> Option<(Slot, u32)> {
        match self
            .program
            .meaning(&self.scope, Some(node).filter(|node| node.kind == "identifier")?)?
        {
            Meaning::Local { level, index, declared_at, .. } => {
                Some((self.slot(level, index), declared_at))
            }
            _ => None,
        }
    }

    fn label(&mut self) -> Label {
        self.last_label += 1;
        self.last_label
    }

    fn typed(&self, ty: TypeId) -> Typed {
        Typed { ty, depth: self.program.types.is_generic(ty).then_some(self.level) }
    }

    fn resolve(&self, node: Option<&Syntax>) -> Typed {
        self.typed(self.program.resolve(&self.scope, node))
    }

    /// Lowers something that has its own block of names.
    fn nested<T>(&mut self, start: u32, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.scope.clone(), std::mem::replace(&mut self.block_start, start));
        let result = lower(self);
        (self.scope, self.block_start) = outer;
        result
    }

    fn unknown(&self, node: &Syntax, what: &str) -> Node {
        Node::unknown(
            cause::UNMODELLED_FEATURE,
            format!("{what} is not modelled"),
            self.place(node),
        )
    }

    /// Stands for code that cannot be read, and so might do anything.
    fn skipped(&self, node: &Syntax) -> Node {
        match node.kind {
            syntax::TOO_DEEP => {
                let reason =
                    format!("the source nests deeper than {}", crate::engine::limits::SYNTAX_DEPTH);
                Node::skipped(cause::LIMIT, reason, self.place(node))
            }
            _ => Node::skipped(
                cause::SYNTAX,
                "the source cannot be parsed".to_owned(),
                self.place(node),
            ),
        }
    }
}

fn eval_all(m: &mut Machine, nodes: &[Node], frame: &Rc<Frame>) -> crate::engine::Flow<Vec<Value>> {
    nodes.iter().map(|node| m.eval(node, frame)).collect()
}
