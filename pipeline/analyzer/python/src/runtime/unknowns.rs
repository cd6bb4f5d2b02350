//! Operations on values that are not known.

use std::rc::Rc;

use super::objects::{self, FUNCTION, LIST, METHOD};
use super::{calls, escape};
use crate::M;
use crate::builtins::format;
use crate::engine::summary::{Calls, Gives};
use crate::engine::{
    Arguments, Cause, Flow, HOLE, Hint, Str, Summary, Type, Unknown, Value, cause,
};

pub fn of(cause: &Rc<Cause>, ty: Type) -> Value {
    if ty == Type::Text {
        Unknown::sketched(cause.clone(), HOLE)
    } else {
        Unknown::new(cause.clone(), ty).into()
    }
}

/// The text that an unknown is turned into.
pub fn text_from(unknown: &Rc<Unknown>) -> Value {
    Unknown::of_pieces(unknown.cause.clone(), HOLE, std::slice::from_ref(unknown))
}

/// An operation of the package's on this unknown may raise an error. The models test first.
pub fn may_fail(m: &mut M, unknown: &Unknown) {
    may_fail_for(m, &unknown.cause);
}

pub fn may_fail_for(m: &mut M, cause: &Rc<Cause>) {
    if !m.runtime.is_in_model {
        m.may_fail(cause);
    }
}

/// Using a value that is an object or nothing means the object, or an error.
#[inline]
pub fn used(m: &mut M, value: Value) -> Value {
    match &value {
        Value::Unknown(unknown) if let Hint::Candidate(object) = unknown.hint => {
            may_fail(m, unknown);
            object.into()
        }
        _ => value,
    }
}

/// Reading an entry that may be absent means its value, or an error.
#[inline]
pub fn there(m: &mut M, entry: Value) -> Value {
    let Value::Maybe(maybe) = entry else { return entry };
    may_fail_for(m, &maybe.guard);
    maybe.value.clone()
}

/// The values that this one may be.
pub fn alternatives(value: &Value) -> Vec<Value> {
    match value.as_unknown().map(|unknown| (&unknown.hint, &unknown.cause)) {
        Some((Hint::OneOf(values), _)) => values.to_vec(),
        Some((Hint::Candidate(id), cause)) => vec![(*id).into(), Unknown::nothing(cause)],
        _ => vec![value.clone()],
    }
}

/// A token or address of the user's choice, which equals no literal.
pub fn is_user_value(unknown: &Unknown) -> bool {
    unknown.ty == Type::Text
        && matches!(unknown.hint, Hint::None)
        && unknown.cause.kind.as_str() == cause::CONFIGURATION
}

/// The path of a library's own class, function or constant, or of a new instance: never a value it
/// was handed.
pub fn library_object(unknown: &Unknown) -> Option<&Str> {
    unknown.library_path().filter(|path| unknown.ty != Type::Any || !path.contains('('))
}

pub fn is_summarized(unknown: &Unknown) -> bool {
    unknown.library_path().is_some_and(|path| escape::SUMMARIES.find(path).is_some())
}

/// The libraries that have a summary write the names of classes, and no others, in CapWords.
fn is_class(unknown: &Unknown) -> bool {
    let path = unknown.library_path().filter(|path| !path.contains('('));
    let name = path.and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && is_summarized(unknown)
}

pub fn member(unknown: &Unknown, key: &str) -> Value {
    match key {
        "__name__" | "__version__" | "__file__" => of(&unknown.cause, Type::Text),
        _ => as_member(&unknown.part(&format!(".{key}"))),
    }
}

/// A name in a library, which may hold anything unless it is known for a class.
pub fn as_member(unknown: &Unknown) -> Value {
    let truthy = is_class(unknown).then_some(true);
    let ty = if truthy.is_some() { Type::Defined } else { Type::Any };
    Unknown { ty, truthy, ..unknown.clone() }.into()
}

/// Whether a decorator is given its target, and not the options or error classes before that.
fn is_decorating(m: &M, decorator: &Unknown, arguments: &Arguments) -> bool {
    let has_options = decorator.library_path().is_some_and(|path| path.ends_with(')'));
    let is_target = |id| {
        matches!(m.heap[id].parent, Some(FUNCTION | METHOD))
            || has_options && objects::class_info(m, id).is_some()
    };
    arguments.positional.len() == 1 && arguments.get(0).objects().any(is_target)
}

pub fn call(m: &mut M, callee: &Unknown, arguments: Arguments) -> Flow {
    let mut summary = m.summary_of(callee).clone();
    if summary.gives == Gives::Argument && !is_decorating(m, callee, &arguments) {
        summary.gives = Gives::Anything;
    }
    // A model calls an unknown of its own only to get an unknown result.
    summary.fails &= !m.runtime.is_in_model || callee.cause.dependency.is_some();
    escape::use_up_iterators(m, &arguments, &callee.cause);
    Ok(match m.call_summarized(callee, &summary, &arguments)? {
        Value::Unknown(result) if is_class(callee) && result.ty == Type::Any => {
            Unknown { ty: Type::Defined, ..Unknown::clone(&result) }.into()
        }
        result => result,
    })
}

/// Calls a method of a number, a text or nothing, which leaves its arguments alone.
fn call_harmless(m: &mut M, receiver: &Unknown, arguments: &Arguments) -> Flow {
    let mut summary = Summary::READS;
    summary.calls = Calls::Never;
    summary.fails = !m.runtime.is_in_model;
    m.call_summarized(receiver, &summary, arguments)
}

pub fn call_method(
    m: &mut M,
    receiver: &Rc<Unknown>,
    name: &Str,
    mut arguments: Arguments,
) -> Flow {
    arguments.this = Value::Undefined;
    if matches!(receiver.ty, Type::Number | Type::Bool)
        || receiver.truthy == Some(false) && receiver.ty == Type::Any
    {
        return call_harmless(m, receiver, &arguments);
    }
    if receiver.ty != Type::Text {
        return calls::call(m, member(receiver, name), arguments);
    }
    Ok(match name.as_str() {
        "lower" | "upper" | "casefold" | "strip" | "lstrip" | "rstrip" | "removeprefix"
        | "removesuffix"
            if is_user_value(receiver) =>
        {
            Value::Unknown(receiver.clone())
        }
        "format" => {
            may_fail(m, receiver);
            of(&receiver.cause, Type::Text)
        }
        "lower" | "upper" | "strip" | "lstrip" | "rstrip" | "replace" | "expandtabs" => {
            arguments.this = receiver.sketch().into();
            let result = calls::call_method(m, name, arguments)?;
            Unknown::sketched(receiver.cause.clone(), format::sketch(&result))
        }
        "title" | "capitalize" | "casefold" | "join" | "removeprefix" | "removesuffix" => {
            of(&receiver.cause, Type::Text)
        }
        "split" | "rsplit" | "splitlines" => {
            // Something that is not empty has a first piece.
            let piece = if is_user_value(receiver) {
                Value::Unknown(receiver.clone())
            } else {
                of(&receiver.cause, Type::Text)
            };
            let first = (receiver.truthy == Some(true)).then(|| piece.clone());
            objects::new_sequence(
                m,
                LIST,
                first
                    .into_iter()
                    .chain([of(&receiver.cause, Type::Text).maybe(&receiver.cause)])
                    .collect(),
            )
        }
        "startswith" | "endswith" => receiver.derive(Type::Bool),
        name if name.starts_with("is") => receiver.derive(Type::Bool),
        _ => {
            may_fail(m, receiver);
            receiver.derive(Type::Defined)
        }
    })
}

/// Whether a text that is known in part could be this one.
pub fn could_be(unknown: &Unknown, text: &str) -> bool {
    let sketch = unknown.sketch();
    let start = sketch.split(HOLE).next();
    let end = sketch.rsplit(HOLE).next();
    !is_user_value(unknown)
        && text.starts_with(start.unwrap_or_default())
        && text.ends_with(end.unwrap_or_default())
}

/// Lists a condition under which the result holds.
pub fn assume(m: &mut M, kind: &str, reason: String) {
    m.count_search(m.seen.assumed.len());
    if !m.seen.assumed.iter().any(|earlier| earlier.reason == reason) {
        m.seen.assumed.push(m.cause(kind, reason));
    }
}
