//! The small form that every language is lowered to. Everything is an expression.
//!
//! Control flow lives here, because it must cope with unknown conditions. Whatever is peculiar to
//! one language is an operation: a Rust function of that front end, applied to evaluated operands.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Flow, Frame, Language, Machine, Place, Str, Value};

/// Names a [`Node::Labeled`] within one function.
pub type Label = u32;

/// The label that ends a function's body.
pub const RETURN: Label = 0;

/// A variable: how many frames out, and which slot there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub depth: u32,
    pub index: u32,
}

type Custom<L> = Box<dyn Fn(&mut Machine<L>, &Rc<Frame>) -> Flow>;

pub enum Node<L: Language> {
    Constant(Value),
    Load(Slot),
    /// Gives the stored value.
    Store(Slot, Box<Node<L>>),
    Member(Box<Node<L>>, Str),
    Unary(fn(&mut Machine<L>, Value) -> Flow, Box<Node<L>>),
    Binary(fn(&mut Machine<L>, Value, Value) -> Flow, Box<[Node<L>; 2]>),
    /// An operation that evaluates its own operands.
    Custom(Custom<L>),
    Call(Box<Call<L>>),
    /// Notes the place for the objects and unknowns that the inner node makes.
    At(Place, Box<Node<L>>),
    /// Gives the last node's value.
    Sequence(Box<[Node<L>]>),
    /// Condition, then, else.
    If(Box<[Node<L>; 3]>),
    /// The first value if it is false, else the second.
    And(Box<[Node<L>; 2]>),
    /// The first value if it is true, else the second.
    Or(Box<[Node<L>; 2]>),
    /// Where the paths that jump to the label meet. `break`, `continue` and `return` are all jumps.
    Labeled(Label, Box<Node<L>>),
    Jump(Label, Box<Node<L>>),
    Loop(Box<Loop<L>>),
    /// Stores each item of the first node in the slot and runs the second.
    Each(Slot, Box<[Node<L>; 2]>),
    /// Runs the node in a fresh frame of so many slots.
    Scope(u32, Box<Node<L>>),
    Throw(Box<Node<L>>),
    Try(Box<Try<L>>),
}

pub struct Loop<L: Language> {
    pub test: Node<L>,
    pub body: Node<L>,
}

pub struct Try<L: Language> {
    pub body: Node<L>,
    /// Where the thrown value goes, and what runs then.
    pub handler: Option<(Slot, Node<L>)>,
    pub finally: Option<Node<L>>,
}

pub struct Call<L: Language> {
    pub callee: Callee<L>,
    pub arguments: Vec<Argument<L>>,
    pub place: Place,
}

pub enum Callee<L: Language> {
    Function(Node<L>),
    /// Receiver and name.
    Method(Node<L>, Str),
    /// Receiver and function.
    Bound(Node<L>, Node<L>),
}

pub enum Argument<L: Language> {
    Plain(Node<L>),
    Spread(Node<L>),
    Named(Str, Node<L>),
    SpreadNamed(Node<L>),
}

/// A function's body, with the number of slots that its frame needs.
pub struct Code<L: Language> {
    pub slots: u32,
    pub body: Node<L>,
}

/// A function in the source. Its body is lowered when it is first called.
pub struct Function<L: Language> {
    pub signature: L::Signature,
    code: OnceCell<Code<L>>,
    lower: Box<dyn Fn() -> Code<L>>,
}

impl<L: Language> Function<L> {
    pub fn new(signature: L::Signature, lower: impl Fn() -> Code<L> + 'static) -> Rc<Self> {
        Rc::new(Function { signature, code: OnceCell::new(), lower: Box::new(lower) })
    }

    #[inline]
    pub fn code(&self) -> &Code<L> {
        self.code.get_or_init(|| super::uncounted(&self.lower))
    }
}

impl<L: Language> Node<L> {
    pub const NOTHING: Self = Node::Constant(Value::Undefined);

    pub fn constant(value: impl Into<Value>) -> Self {
        Node::Constant(value.into())
    }

    pub fn store(slot: Slot, value: Self) -> Self {
        Node::Store(slot, Box::new(value))
    }

    pub fn member(object: Self, key: Str) -> Self {
        Node::Member(Box::new(object), key)
    }

    pub fn unary(operation: fn(&mut Machine<L>, Value) -> Flow, operand: Self) -> Self {
        Node::Unary(operation, Box::new(operand))
    }

    pub fn binary(
        operation: fn(&mut Machine<L>, Value, Value) -> Flow,
        left: Self,
        right: Self,
    ) -> Self {
        Node::Binary(operation, Box::new([left, right]))
    }

    pub fn custom(run: impl Fn(&mut Machine<L>, &Rc<Frame>) -> Flow + 'static) -> Self {
        Node::Custom(Box::new(run))
    }

    pub fn call(callee: Callee<L>, arguments: Vec<Argument<L>>, place: Place) -> Self {
        Node::Call(Box::new(Call { callee, arguments, place }))
    }

    pub fn at(place: Place, node: Self) -> Self {
        if place.is_some() { Node::At(place, Box::new(node)) } else { node }
    }

    pub fn sequence(mut nodes: Vec<Self>) -> Self {
        if nodes.len() > 1 {
            Node::Sequence(nodes.into())
        } else {
            nodes.pop().unwrap_or(Self::NOTHING)
        }
    }

    pub fn branch(condition: Self, then: Self, otherwise: Self) -> Self {
        Node::If(Box::new([condition, then, otherwise]))
    }

    pub fn labeled(label: Label, body: Self) -> Self {
        Node::Labeled(label, Box::new(body))
    }

    pub fn jump(label: Label, value: Self) -> Self {
        Node::Jump(label, Box::new(value))
    }

    /// Stands for statements that are passed over, and might have registered anything.
    pub fn skipped(kind: &'static str, reason: String, place: Place) -> Self {
        Node::at(place, Node::custom(move |m, _| Ok(m.skip(kind, reason.clone()))))
    }

    /// Stands for code that cannot be lowered. Lowering never fails.
    pub fn unknown(kind: &'static str, reason: impl Into<String>, place: Place) -> Self {
        let reason = reason.into();
        Node::at(place, Node::custom(move |m, _| Ok(m.unknown(kind, reason.clone()))))
    }
}
