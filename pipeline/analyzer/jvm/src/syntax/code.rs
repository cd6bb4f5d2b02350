//! The statements and expressions that methods' bodies are read into.

use super::*;
use mcp_passport_analyzer_engine::{Place, Str, Value, cause};
use std::rc::Rc;

#[derive(Clone)]
pub struct Argument {
    pub name: Option<Str>,
    pub value: Expr,
    pub is_spread: bool,
}

impl From<Expr> for Argument {
    fn from(value: Expr) -> Self {
        Argument { name: None, value, is_spread: false }
    }
}

#[derive(Clone)]
pub enum Target {
    /// A name with nothing before it.
    Implicit,
    Value(Expr),
    Super,
    New(TypeName),
    /// Makes an object of an anonymous class.
    Anonymous(Str),
    /// Another constructor of this class, or of its superclass.
    OwnConstructor,
    SuperConstructor,
}

#[derive(Clone)]
pub struct Call {
    pub target: Target,
    pub name: Str,
    pub types: Vec<TypeName>,
    pub arguments: Vec<Argument>,
    pub has_trailing_lambda: bool,
    pub place: Place,
}

#[derive(Clone)]
pub struct Loop {
    pub label: Option<Str>,
    /// With a variable, the head is what it walks; without, the condition.
    pub variable: Option<Str>,
    pub head: Expr,
    pub body: Expr,
    pub update: Expr,
}

#[derive(Clone)]
pub struct Catch {
    pub name: Str,
    pub types: Vec<TypeName>,
    pub body: Expr,
}

/// Statements are expressions too.
#[derive(Clone)]
pub enum Expr {
    Constant(Value),
    Name(Str),
    This(Option<Str>),
    Member(Box<Expr>, Str),
    /// A field of the class itself, past any accessor.
    OwnField(Str),
    Type(TypeName),
    ClassLiteral(TypeName),
    Annotation(Annotation),
    Call(Box<Call>),
    Reference(Option<Box<Expr>>, Str),
    Function(Rc<Method>),
    LocalClass(Str),
    Operator(Str, Vec<Expr>),
    Is(Box<Expr>, TypeName),
    Cast(Box<Expr>, TypeName),
    /// Has this type without a conversion: a literal's suffix, a pattern or an instruction says so.
    Typed(Box<Expr>, TypeName),
    Declare(Str, Option<TypeName>, Box<Expr>),
    DeclareDelegated(Str, Box<Expr>),
    Assign(Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Block(Vec<Expr>),
    /// Like a block, but what it declares stays in scope.
    Run(Vec<Expr>),
    Loop(Box<Loop>),
    Labeled(Str, Box<Expr>),
    Break(Str, Box<Expr>),
    Continue(Option<Str>),
    Return(Option<Str>, Box<Expr>),
    Throw(Box<Expr>),
    Try(Box<Expr>, Vec<Catch>, Option<Box<Expr>>),
    /// Code that could not be read: a cause, the reason and the place.
    Skipped(&'static str, String, Place),
}

/// The label of a `break` that names none.
pub const NEAREST: &str = "<nearest>";

impl Expr {
    pub const NULL: Expr = Expr::Constant(Value::Null);

    pub(super) fn constant(value: impl Into<Value>) -> Self {
        Expr::Constant(value.into())
    }

    pub(super) fn typed(self, ty: TypeName) -> Self {
        Expr::Typed(Box::new(self), ty)
    }

    /// A number, with the type that its suffix gives it.
    pub(super) fn number(text: &str) -> Option<Self> {
        let value = literals::number(text)?;
        let suffix = text.chars().last()?.to_ascii_lowercase();
        Some(match (value, suffix) {
            (value, _) if text.contains(['u', 'U']) => {
                Expr::Constant(value).typed(TypeName::plain("ULong"))
            }
            (value, 'l') => Expr::Constant(value).typed(TypeName::plain("long")),
            (Value::Float(number), 'f') => {
                Expr::Constant(literals::single(number as f32)).typed(TypeName::plain("float"))
            }
            (value, _) => Expr::Constant(value),
        })
    }

    pub fn without_type(&self) -> &Self {
        if let Expr::Typed(inner, _) = self { inner } else { self }
    }

    pub(super) fn operator(name: &str, operands: impl Into<Vec<Expr>>) -> Self {
        match (name, <[Expr; 2]>::try_from(operands.into())) {
            ("&&", Ok([left, right])) => Expr::branch(left, right, Expr::constant(false)),
            ("||", Ok([left, right])) => Expr::branch(left, Expr::constant(true), right),
            (_, operands) => {
                Expr::Operator(name.into(), operands.map_or_else(|operands| operands, Vec::from))
            }
        }
    }

    pub(super) fn branch(condition: Expr, then: Expr, otherwise: Expr) -> Self {
        Expr::If(Box::new([condition, then, otherwise]))
    }

    pub(super) fn assign(target: Expr, value: Expr) -> Self {
        Expr::Assign(Box::new([target, value]))
    }

    pub(super) fn declare(name: &Str, value: Expr) -> Self {
        Expr::Declare(name.clone(), None, Box::new(value))
    }

    pub(super) fn leave(label: &str) -> Self {
        Expr::Break(label.into(), Box::new(Expr::NULL))
    }

    pub(super) fn call(target: Target, name: &str, arguments: Vec<Argument>, place: Place) -> Self {
        let types = Vec::new();
        Expr::Call(Box::new(Call {
            target,
            name: name.into(),
            types,
            arguments,
            has_trailing_lambda: false,
            place,
        }))
    }

    pub(super) fn method(self, name: &str, arguments: Vec<Expr>, place: Place) -> Self {
        Expr::call(
            Target::Value(self),
            name,
            arguments.into_iter().map(Into::into).collect(),
            place,
        )
    }

    pub(super) fn repeat(
        label: Option<Str>,
        variable: Option<Str>,
        head: Expr,
        body: Expr,
        update: Expr,
    ) -> Self {
        Expr::Loop(Box::new(Loop { label, variable, head, body, update }))
    }

    pub(super) fn repeat_until_false(label: Option<Str>, body: Expr, condition: Expr) -> Self {
        let update = Expr::branch(condition, Expr::NULL, Expr::leave(NEAREST));
        Expr::repeat(label, None, Expr::constant(true), body, update)
    }

    /// Whether evaluating it twice does no harm.
    pub fn is_repeatable(&self) -> bool {
        match self {
            Expr::Constant(_) | Expr::Name(_) | Expr::This(_) => true,
            Expr::Member(object, _) | Expr::Typed(object, _) => object.is_repeatable(),
            Expr::Operator(_, operands) => operands.iter().all(Expr::is_repeatable),
            _ => false,
        }
    }

    /// The target of a compound assignment, to be named a second time.
    pub(super) fn again(&self) -> Self {
        let reason = || "a compound assignment to this target is not modelled".to_owned();
        if self.is_repeatable() {
            self.clone()
        } else {
            Expr::Skipped(cause::UNMODELLED_FEATURE, reason(), Place::NONE)
        }
    }

    /// `++` or `--`, before or after its target.
    pub(super) fn step(target: Expr, operator: &str, is_prefix: bool) -> Self {
        let old = Str::from("<old>");
        let sign = &operator[..1];
        let update = Expr::assign(
            target.again(),
            Expr::operator(sign, [Expr::Name(old.clone()), Expr::constant(Value::Int(1))]),
        );
        let result = if is_prefix { target.again() } else { Expr::Name(old.clone()) };
        Expr::Block(vec![Expr::declare(&old, target), update, result])
    }

    /// Creates an enum's constant, whose name and position the constructor finds in place.
    pub(super) fn enum_constant(
        name: &Str,
        class: &Str,
        arguments: Vec<Argument>,
        place: Place,
    ) -> Self {
        Expr::assign(
            Expr::OwnField(name.clone()),
            Expr::call(Target::Anonymous(class.clone()), name, arguments, place),
        )
    }
}
