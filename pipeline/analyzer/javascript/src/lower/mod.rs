//! Lowers oxc's syntax tree, one function at a time.

mod class;
mod expression;
mod function;
mod lazy;
mod literal;
mod module;
mod pattern;
mod scope;
mod statement;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use oxc_ast::ast::{
    ArrowFunctionExpression, Class, Expression, FormalParameters, Function, PropertyKey,
};
use oxc_span::Span;

pub use module::{MODULE_VARIABLES, lower_module};
use scope::Scope;

use crate::Node;
use crate::engine::{Label, Place, RETURN, Slot, Str, cause, limits};
use crate::runtime::generator::Facts;
use crate::runtime::{Mode, convert};
use crate::syntax::Unit;

/// Syntax that waits to be lowered until it is first called.
#[derive(Clone, Copy)]
pub enum Deferred<'a> {
    /// With true, it is written as the argument of a call.
    Function(&'a Function<'a>, bool),
    Arrow(&'a ArrowFunctionExpression<'a>),
    /// A class's instance fields, or its static fields and blocks.
    Fields(&'a Class<'a>, bool),
    /// The body of a constructor that is not written.
    Nothing,
    /// The value of a declaration that may wait.
    Value(&'a Expression<'a>),
}

/// A statement that `break` or `continue` can leave.
struct Target<'a> {
    names: Vec<&'a str>,
    is_breakable: bool,
    exit: Label,
    next_turn: Option<Label>,
}

struct Lowerer<'a, 'u> {
    unit: &'u Rc<Unit>,
    deferred: &'u RefCell<Vec<Deferred<'a>>>,
    scope: Rc<Scope>,
    /// Slots handed out in the innermost frame.
    slots: u32,
    targets: Vec<Target<'a>>,
    /// The names in front of the loop that is about to be lowered.
    loop_names: Vec<&'a str>,
    /// Whether anything jumps to each label.
    used_labels: Vec<bool>,
    /// Where the optional chain being lowered ends.
    chain: Option<Label>,
    depth: u32,
    /// Not a generator, whose `yield` could not be moved into another function.
    is_plain_function: bool,
    mode: Mode,
    /// Of the generator whose body this is.
    facts: Rc<Facts>,
    /// Where the function starts that is the argument being lowered.
    argument_start: Option<u32>,
    uses_arguments: Rc<Cell<bool>>,
    /// In a derived constructor: the parameters that become fields once `super` returns.
    constructor_parameters: Option<&'a FormalParameters<'a>>,
}

impl<'a, 'u> Lowerer<'a, 'u> {
    fn new(
        unit: &'u Rc<Unit>,
        deferred: &'u RefCell<Vec<Deferred<'a>>>,
        outer: Option<Rc<Scope>>,
    ) -> Self {
        Lowerer {
            unit,
            deferred,
            scope: Scope::frame(outer),
            slots: 0,
            targets: Vec::new(),
            loop_names: Vec::new(),
            used_labels: vec![false; RETURN as usize + 1],
            chain: None,
            depth: 0,
            is_plain_function: true,
            mode: unit.mode,
            facts: Rc::default(),
            argument_start: None,
            uses_arguments: Rc::default(),
            constructor_parameters: None,
        }
    }

    fn place(&self, span: Span) -> Place {
        Place { file: self.unit.file, offset: span.start }
    }

    fn name(&self, text: &str) -> Str {
        self.unit.names.intern(text)
    }

    fn temporary(&mut self) -> Slot {
        self.slots += 1;
        Slot { depth: 0, index: self.slots - 1 }
    }

    /// Evaluates a node once, so that its slot can be read many times.
    fn hold(&mut self, value: Node, out: &mut Vec<Node>) -> Slot {
        let slot = self.temporary();
        out.push(Node::store(slot, value));
        slot
    }

    fn new_label(&mut self) -> Label {
        self.used_labels.push(false);
        self.used_labels.len() as Label - 1
    }

    fn jump(&mut self, label: Label, value: Node) -> Node {
        self.used_labels[label as usize] = true;
        Node::jump(label, value)
    }

    fn close_label(&self, label: Label, body: Node) -> Node {
        if self.used_labels[label as usize] { Node::labeled(label, body) } else { body }
    }

    fn unsupported(&self, what: &str, span: Span) -> Node {
        Node::skipped(
            cause::UNMODELLED_FEATURE,
            format!("{what} is not modelled"),
            self.place(span),
        )
    }

    /// Lowers one level deeper, within the limit on nesting.
    fn nested(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        if self.depth >= limits::SYNTAX_DEPTH {
            let reason = format!("code nests deeper than {}", limits::SYNTAX_DEPTH);
            return Node::skipped(cause::LIMIT, reason, self.place(span));
        }
        self.depth += 1;
        let node = lower(self);
        self.depth -= 1;
        node
    }

    /// A key that is known without evaluating anything.
    fn fixed_key(&self, key: &PropertyKey<'a>) -> Option<Str> {
        match key {
            PropertyKey::StaticIdentifier(identifier) => Some(self.name(&identifier.name)),
            PropertyKey::StringLiteral(text) if !text.lone_surrogates => {
                Some(self.name(&text.value))
            }
            PropertyKey::NumericLiteral(number) => Some(convert::number_text(number.value).into()),
            PropertyKey::PrivateIdentifier(identifier) => Some(self.private_name(&identifier.name)),
            _ => None,
        }
    }

    fn key(&mut self, key: &'a PropertyKey<'a>) -> Node {
        match self.fixed_key(key) {
            Some(key) => Node::constant(key),
            None => self.expression(key.to_expression()),
        }
    }
}
