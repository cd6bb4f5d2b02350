//! A value that is one of a few. A read joins them, a call forks over them, a write weakens each.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Cause, Flow, HOLE, Hint, Language, Machine, ObjectId, Origins, Type, Unknown, Value};
use super::{limits, walk::Visit};

/// The objects that a value may be, and what else it may be.
#[derive(Default)]
pub(super) struct Parts {
    pub objects: SmallVec<[ObjectId; 8]>,
    /// A scalar, or an unknown that is none of the program's objects.
    pub rest: Option<Value>,
}

impl Parts {
    pub fn of(value: &Value) -> Parts {
        Parts { objects: value.objects().collect(), rest: rest_of(value) }
    }
}

#[inline]
fn rest_of(value: &Value) -> Option<Value> {
    match value {
        Value::Object(_) => None,
        Value::Unknown(unknown) => match &unknown.hint {
            Hint::Candidate(_) => Some(Unknown::nothing(&unknown.cause)),
            Hint::OneOf(values) => values.last().filter(|it| it.as_object().is_none()).cloned(),
            _ => Some(value.clone()),
        },
        _ => Some(value.clone()),
    }
}

impl Value {
    /// Whether using it takes [`Machine::split`].
    #[inline]
    pub fn has_alternatives(&self) -> bool {
        matches!(self, Value::Unknown(unknown) if matches!(unknown.hint, Hint::OneOf(_)))
    }

    /// The objects that it is or may be.
    #[inline]
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        let value = if let Value::Maybe(maybe) = self { &maybe.value } else { self };
        let (one, several) = match value.as_unknown().map(|unknown| &unknown.hint) {
            Some(Hint::Candidate(id)) => (Some(*id), &[][..]),
            Some(Hint::OneOf(values)) => (None, &values[..]),
            _ => (value.as_object(), &[][..]),
        };
        one.into_iter().chain(several.iter().filter_map(Value::as_object))
    }
}

impl<L: Language> Machine<L> {
    /// Does something with each value that this one may be, each on a path of its own.
    #[inline]
    pub fn split(&mut self, value: &Value, action: Visit<L>) -> Flow {
        match value {
            Value::Unknown(unknown) if let Hint::OneOf(values) = &unknown.hint => {
                self.for_one_of(values, &unknown.cause, action)
            }
            _ => action(self, value.clone()),
        }
    }

    /// The same for each value but null, which would throw if it were used.
    #[inline]
    pub fn split_defined(&mut self, value: &Value, action: Visit<L>) -> Flow {
        let Some(unknown) = value.as_unknown().filter(|_| value.objects().next().is_some()) else {
            return action(self, value.clone());
        };
        if unknown.ty == Type::Any {
            self.may_fail(&unknown.cause);
        }
        self.split(&unknown.defined(), action)
    }

    /// Does something with one of the values, of which there must be some.
    pub fn for_one_of(&mut self, values: &[Value], guard: &Rc<Cause>, action: Visit<L>) -> Flow {
        if let [only] = values {
            return action(self, only.clone());
        }
        let (first, second) = values.split_at(values.len() / 2);
        let action = std::cell::RefCell::new(action);
        self.fork(guard, &mut |m| m.for_one_of(first, guard, *action.borrow_mut()), &mut |m| {
            m.for_one_of(second, guard, *action.borrow_mut())
        })
    }

    /// One of the values: what a read at an unknown key or position gives. Entries that may be
    /// absent count as there.
    pub fn any_of(&mut self, values: impl IntoIterator<Item = Value>, guard: &Rc<Cause>) -> Value {
        let mut all = Parts::default();
        let mut cause = guard.clone();
        for value in values {
            self.heap.copied += 1;
            let value = value.inner();
            // A missing library explains more than the condition does.
            if let Some(needing) = value.doubt().filter(|cause| cause.dependency.is_some()) {
                cause = needing.clone();
            }
            value.objects().for_each(|id| all.objects.push(id));
            all.rest = match (all.rest, rest_of(value)) {
                (Some(one), Some(another)) => Some(self.either_scalar(&one, &another, &cause)),
                (one, another) => one.or(another),
            };
        }
        self.combine(all, &cause)
    }

    pub(super) fn combine(&mut self, parts: Parts, cause: &Rc<Cause>) -> Value {
        let Parts { mut objects, rest } = parts;
        // This sort merges the runs that are in order already.
        objects.sort();
        objects.dedup();
        let is_nothing = |value: &Value| match value {
            Value::Unknown(unknown) => unknown.truthy == Some(false) && unknown.ty == Type::Any,
            _ => value.is_nullish() || matches!(value, Value::Bool(false)),
        };
        let hint = match (&objects[..], &rest) {
            ([], Some(rest)) => return rest.clone(),
            ([], None) => Hint::None,
            (&[only], None) => return only.into(),
            (&[only], Some(rest)) if is_nothing(rest) => Hint::Candidate(only),
            _ if objects.len() > limits::ALTERNATIVES => {
                self.lose_track_of(&objects, cause);
                Hint::None
            }
            _ => Hint::OneOf(objects.iter().map(|&id| id.into()).chain(rest.clone()).collect()),
        };
        let may_be_nullish = rest.as_ref().is_some_and(|rest| type_of(rest) == Type::Any);
        let ty = if may_be_nullish || objects.is_empty() { Type::Any } else { Type::Defined };
        let mut values = rest.into_iter().chain(objects.iter().map(|&id| id.into()));
        let is_true = values.all(|value| self.evident_truth(&value) == Some(true));
        let truthy = (is_true && !objects.is_empty()).then_some(true);
        Unknown { truthy, hint, ..Unknown::new(cause.clone(), ty) }.into()
    }

    /// An unknown that keeps what two values, of which neither is an object, have in common.
    fn either_scalar(&self, a: &Value, b: &Value, cause: &Rc<Cause>) -> Value {
        if a.is(b) {
            return a.clone();
        }
        let ty = match (type_of(a), type_of(b)) {
            (x, y) if x == y => x,
            (Type::Any, _) | (_, Type::Any) => Type::Any,
            _ => Type::Defined,
        };
        let truthy = self.evident_truth(a).filter(|truth| Some(*truth) == self.evident_truth(b));
        let is_false = |value| self.evident_truth(value) == Some(false);
        let hint = match (library_path(a), library_path(b)) {
            _ if ty == Type::Text => Hint::Sketch(common_text(sketch(a), sketch(b)).into()),
            (Some(x), Some(y)) if x == y => Hint::Member(x.clone()),
            (Some(x), Some(y)) if let Some(maker) = common_maker(x, y) => {
                Hint::Member(maker.into())
            }
            (Some(path), None) if is_false(b) => Hint::Member(path.clone()),
            (None, Some(path)) if is_false(a) => Hint::Member(path.clone()),
            _ => Hint::None,
        };
        Unknown { cause: cause.clone(), ty, truthy, hint, origins: Origins::of_either([a, b]) }
            .into()
    }

    /// The truth that every language agrees on.
    fn evident_truth(&self, value: &Value) -> Option<bool> {
        match value {
            Value::Undefined | Value::Null => Some(false),
            Value::Bool(truth) => Some(*truth),
            Value::Int(number) => Some(*number != 0),
            Value::Float(number) => (!number.is_nan()).then_some(*number != 0.0),
            Value::Str(text) => Some(!text.is_empty()),
            Value::Object(id) => L::is_always_true(self, *id).then_some(true),
            Value::Unknown(unknown) => unknown.truthy,
            Value::Symbol(_) | Value::Maybe(_) => None,
        }
    }
}

#[inline]
pub(super) fn type_of(value: &Value) -> Type {
    match value {
        Value::Undefined | Value::Null | Value::Maybe(_) => Type::Any,
        Value::Bool(_) => Type::Bool,
        Value::Int(_) | Value::Float(_) => Type::Number,
        Value::Str(_) => Type::Text,
        Value::Symbol(_) | Value::Object(_) => Type::Defined,
        Value::Unknown(unknown) => unknown.ty,
    }
}

fn library_path(value: &Value) -> Option<&super::Str> {
    value.as_unknown()?.library_path()
}

/// The library or object that two results both come from: `log` for `log.quiet()` and `log.loud()`.
fn common_maker<'a>(a: &'a str, b: &'a str) -> Option<&'a str> {
    let maker = |path: &'a str| Some(path.strip_suffix("()")?.rsplit_once('.')?.0);
    maker(a).filter(|one| Some(*one) == maker(b))
}

fn sketch(value: &Value) -> &str {
    match value {
        Value::Str(text) => text,
        Value::Unknown(unknown) => unknown.sketch(),
        _ => HOLE,
    }
}

/// The start and end that two texts share, around a hole.
fn common_text(a: &str, b: &str) -> String {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(x, y)| x == y).map(|(x, _)| x.len_utf8()).sum()
    }
    let start = shared(a.chars().zip(b.chars()));
    let end = shared(a[start..].chars().rev().zip(b[start..].chars().rev()));
    format!(
        "{}{HOLE}{}",
        a[..start].trim_end_matches(HOLE),
        a[a.len() - end..].trim_start_matches(HOLE)
    )
}
