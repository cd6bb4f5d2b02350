//! The value domain: ordinary values, and unknowns that say why they are unknown.

use std::rc::Rc;

use super::{ObjectId, Origins, Place, Str};

/// Stands for each unknown piece of a partly known text.
pub const HOLE: &str = "\u{fffd}";

/// The names that gaps are counted by.
pub mod cause {
    /// A folder, the clock, the platform or anything else that differs between machines.
    pub const MACHINE_STATE: &str = "machine_state";
    /// A variable or argument that the user must supply.
    pub const CONFIGURATION: &str = "configuration";
    /// A variable or argument that the user may supply, with any value.
    pub const SWITCH: &str = "switch";
    /// The answer of another MCP server.
    pub const REMOTE_SERVER: &str = "remote_server";
    /// The network, another process or a request.
    pub const RUN_TIME_INPUT: &str = "run_time_input";
    pub const UNMODELLED_LIBRARY: &str = "unmodelled_library";
    pub const UNMODELLED_FEATURE: &str = "unmodelled_feature";
    pub const SYNTAX: &str = "syntax";
    pub const LIMIT: &str = "limit";
    /// Evaluation ended in an error.
    pub const ERROR: &str = "error";
    /// When a task, a thread or a generator runs.
    pub const ORDER: &str = "order";
    /// One of our own models failed.
    pub const ANALYZER_ERROR: &str = "analyzer_error";
    pub const UNREACHED: &str = "unreached";
    /// Code that was made unreadable on purpose.
    pub const OBFUSCATED: &str = "obfuscated";
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    /// JavaScript's `undefined`; elsewhere, a variable that has no value yet.
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Str),
    /// A unique key. Its text starts with a control character, so that no ordinary key equals it.
    Symbol(Str),
    Object(ObjectId),
    Unknown(Rc<Unknown>),
    /// An entry that may be absent. It occurs only inside containers and argument lists:
    /// read it through [`Value::present`] or [`super::Machine::for_each`].
    Maybe(Rc<Maybe>),
}

#[derive(Debug)]
pub struct Maybe {
    pub value: Value,
    /// The unknown that decides whether it is there.
    pub guard: Rc<Cause>,
}

#[derive(Clone, Debug)]
pub struct Cause {
    /// One of [`cause`], or a model's own.
    pub kind: Str,
    pub reason: String,
    pub place: Place,
    /// The dependency whose source would make the value known.
    pub dependency: Option<Str>,
}

#[derive(Clone, Debug)]
pub struct Unknown {
    pub cause: Rc<Cause>,
    pub ty: Type,
    pub truthy: Option<bool>,
    pub hint: Hint,
    pub origins: Origins,
}

/// What is known of an unknown's type. Every type but `Any` excludes null and undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Defined,
    Bool,
    Number,
    Text,
}

#[derive(Clone, Debug)]
pub enum Hint {
    None,
    /// The text, with [`HOLE`] for each unknown piece.
    Sketch(Str),
    /// It is this object or nothing. Using nothing would throw, so a use means the object.
    Candidate(ObjectId),
    /// It is one of these: objects, and after them at most one other value.
    OneOf(Rc<[Value]>),
    /// The JSON text of this value, which has unknown parts.
    Serialized(Value),
    /// A dotted path into a library that has no model.
    Member(Str),
}

impl Maybe {
    #[cold]
    fn to_unknown(&self) -> Value {
        let hint = match &self.value {
            Value::Object(id) => Hint::Candidate(*id),
            Value::Unknown(unknown) => match &unknown.hint {
                Hint::OneOf(values) => {
                    let objects = self.value.objects().map(Value::from);
                    let rest = match values.last() {
                        Some(Value::Object(_)) => Unknown::nothing(&self.guard),
                        _ => unknown.derive(Type::Any),
                    };
                    Hint::OneOf(objects.chain([rest]).collect())
                }
                Hint::Candidate(_) | Hint::Member(_) => unknown.hint.clone(),
                _ => Hint::None,
            },
            _ => Hint::None,
        };
        let origins = Origins::of_either([&self.value]);
        Unknown { hint, origins, ..Unknown::new(self.guard.clone(), Type::Any) }.into()
    }
}

impl Unknown {
    pub fn new(cause: Rc<Cause>, ty: Type) -> Self {
        Unknown { cause, ty, truthy: None, hint: Hint::None, origins: Origins::default() }
    }

    /// Null, undefined or false.
    pub fn nothing(cause: &Rc<Cause>) -> Value {
        Unknown { truthy: Some(false), ..Unknown::new(cause.clone(), Type::Any) }.into()
    }

    /// Where in a library without a model it comes from.
    pub fn library_path(&self) -> Option<&Str> {
        if let Hint::Member(path) = &self.hint { Some(path) } else { None }
    }

    /// The result of an operation on this unknown.
    pub fn derive(&self, ty: Type) -> Value {
        Unknown { origins: self.origins_of_result(ty), ..Unknown::new(self.cause.clone(), ty) }
            .into()
    }

    /// The same value, on a path where its truth is settled.
    pub fn assuming(&self, truthy: bool) -> Value {
        match (&self.hint, truthy) {
            (Hint::Candidate(object), true) => Value::Object(*object),
            _ if self.ty == Type::Bool => Value::Bool(truthy),
            _ => {
                let ty = if truthy && self.ty == Type::Any { Type::Defined } else { self.ty };
                Unknown { ty, truthy: Some(truthy), ..self.clone() }.into()
            }
        }
    }

    /// The same value, on a path where it is not null.
    pub fn defined(&self) -> Value {
        let is_nothing = |value: &Value| match value {
            Value::Unknown(unknown) => unknown.ty == Type::Any && unknown.truthy == Some(false),
            _ => value.is_nullish(),
        };
        let hint = match &self.hint {
            Hint::Candidate(object) => return (*object).into(),
            _ if self.ty != Type::Any => return self.clone().into(),
            Hint::OneOf(values) => {
                Hint::OneOf(values.iter().filter(|it| !is_nothing(it)).cloned().collect())
            }
            hint => hint.clone(),
        };
        Unknown { hint, ty: Type::Defined, truthy: None, ..self.clone() }.into()
    }

    /// A text known in part.
    pub fn sketched(cause: Rc<Cause>, sketch: &str) -> Value {
        let truthy = sketch.split(HOLE).any(|piece| !piece.is_empty()).then_some(true);
        Unknown { truthy, hint: Hint::Sketch(sketch.into()), ..Unknown::new(cause, Type::Text) }
            .into()
    }

    /// Its text as far as known.
    pub fn sketch(&self) -> &str {
        match &self.hint {
            Hint::Sketch(text) => text,
            _ => HOLE,
        }
    }
}

impl Value {
    /// An entry that is there only if `guard` allows.
    pub fn maybe(self, guard: &Rc<Cause>) -> Value {
        match self {
            Value::Maybe(_) => self,
            value => Value::Maybe(Rc::new(Maybe { value, guard: guard.clone() })),
        }
    }

    /// Any number of unknown entries.
    pub fn any_entries(cause: &Rc<Cause>) -> Value {
        Value::from(Unknown::new(cause.clone(), Type::Any)).maybe(cause)
    }

    /// Whether it is an entry that stands for any number of others.
    pub fn is_any_entries(&self) -> bool {
        let is_anything = |it: &Rc<Unknown>| it.ty == Type::Any && matches!(it.hint, Hint::None);
        matches!(self, Value::Maybe(maybe) if maybe.value.as_unknown().is_some_and(is_anything))
    }

    /// An entry's value, whether or not it may be absent.
    #[inline]
    pub fn inner(&self) -> &Value {
        if let Value::Maybe(maybe) = self { &maybe.value } else { self }
    }

    /// A value of which as much is known, and which need not equal this one.
    pub fn another(&self) -> Value {
        self.as_unknown().map_or_else(|| self.clone(), |it| Unknown::clone(it).into())
    }

    /// A container's entry as an ordinary value: one that may be absent is unknown.
    #[inline(always)]
    pub fn present(self) -> Value {
        if let Value::Maybe(maybe) = self { maybe.to_unknown() } else { self }
    }

    /// The cause, if this is an unknown or an entry that may be absent.
    #[inline]
    pub fn doubt(&self) -> Option<&Rc<Cause>> {
        match self {
            Value::Unknown(unknown) => Some(&unknown.cause),
            Value::Maybe(maybe) => Some(&maybe.guard),
            _ => None,
        }
    }

    #[inline]
    pub fn as_object(&self) -> Option<ObjectId> {
        if let Value::Object(id) = self { Some(*id) } else { None }
    }

    #[inline]
    pub fn as_str(&self) -> Option<&Str> {
        if let Value::Str(text) = self { Some(text) } else { None }
    }

    #[inline]
    pub fn as_unknown(&self) -> Option<&Rc<Unknown>> {
        if let Value::Unknown(unknown) = self { Some(unknown) } else { None }
    }

    #[inline]
    pub fn is_nullish(&self) -> bool {
        matches!(self, Value::Undefined | Value::Null)
    }

    /// Equal as primitives, or the very same object or unknown.
    #[inline]
    pub fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Undefined, Value::Undefined) | (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Value::Str(a), Value::Str(b)) | (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Object(a), Value::Object(b)) => a == b,
            (Value::Unknown(a), Value::Unknown(b)) => Rc::ptr_eq(a, b),
            (Value::Maybe(a), Value::Maybe(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Value::Unknown(Rc::new(unknown))
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Value::Bool(value)
    }
}

impl From<Str> for Value {
    fn from(text: Str) -> Self {
        Value::Str(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::Str(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value::Str(text.into())
    }
}

impl From<ObjectId> for Value {
    fn from(id: ObjectId) -> Self {
        Value::Object(id)
    }
}
