//! Operations on values that are not known.

use std::rc::Rc;

use super::calls;
use super::objects::{self, COROUTINE, FUNCTION, LIST, METHOD};
use crate::M;
use crate::builtins::format;
use crate::engine::{Arguments, Cause, Flow, HOLE, Hint, Str, Type, Unknown, Value, cause};

/// A path into a library grows no longer than this.
const PATH_BYTES: usize = 200;

pub fn of(cause: &Rc<Cause>, ty: Type) -> Value {
    if ty == Type::Text {
        Unknown::sketched(cause.clone(), HOLE)
    } else {
        Unknown::new(cause.clone(), ty).into()
    }
}

/// Using a value that is an object or nothing means the object.
#[inline]
pub fn used(value: Value) -> Value {
    match value.as_unknown().map(|unknown| &unknown.hint) {
        Some(Hint::Candidate(object)) => (*object).into(),
        _ => value,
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
    if let (Hint::Member(path), Some(true)) = (&unknown.hint, unknown.truthy) {
        Some(path)
    } else {
        None
    }
}

fn extended(unknown: &Unknown, path: &Str, ending: &str, is_object: bool) -> Value {
    let path =
        if path.len() < PATH_BYTES { format!("{path}{ending}").into() } else { path.clone() };
    let (ty, truthy) = if is_object { (Type::Defined, Some(true)) } else { (Type::Any, None) };
    Unknown { cause: unknown.cause.clone(), ty, truthy, hint: Hint::Member(path) }.into()
}

pub fn member(unknown: &Unknown, key: &str) -> Value {
    let Hint::Member(path) = &unknown.hint else { return unknown.derive(Type::Any) };
    // A constant such as `HAS_SSL`, or an instance's field, may well be false.
    let is_object =
        unknown.truthy == Some(true) && !path.contains('(') && key.contains(char::is_lowercase);
    match key {
        "__name__" | "__doc__" | "__version__" | "__file__" => of(&unknown.cause, Type::Text),
        _ => extended(unknown, path, &format!(".{key}"), is_object),
    }
}

/// A name that a model leaves out, whose path already ends in `key`.
pub fn as_member(unknown: &Unknown, key: &str) -> Value {
    let is_object = key.contains(char::is_lowercase) && !key.starts_with("__");
    if let Hint::Member(path) = &unknown.hint {
        extended(unknown, path, "", is_object)
    } else {
        unknown.derive(Type::Any)
    }
}

pub fn call(m: &mut M, callee: &Unknown, mut arguments: Arguments) -> Flow {
    calls::shift_receiver(&mut arguments);
    // Whatever the callee is, a server that it is handed may gain tools.
    m.note_unmodelled_call(
        &Unknown { hint: Hint::Member(HOLE.into()), ..callee.clone() },
        &arguments,
    );
    for value in arguments.positional.iter().chain(arguments.named.iter().map(|(_, value)| value)) {
        match objects::class_of(m, value) {
            // An event loop that has no model still runs what it is handed.
            COROUTINE => {
                calls::in_background(m, value.clone())?;
            }
            FUNCTION | METHOD => m.seen.deferred.push(value.clone()),
            _ => {}
        }
    }
    let Hint::Member(path) = &callee.hint else { return Ok(callee.derive(Type::Any)) };
    let name = path.rsplit('.').next().unwrap_or_default();
    Ok(extended(callee, path, "()", name.starts_with(char::is_uppercase) && !name.ends_with(')')))
}

pub fn call_method(
    m: &mut M,
    receiver: &Rc<Unknown>,
    name: &Str,
    mut arguments: Arguments,
) -> Flow {
    arguments.this = Value::Undefined;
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
        "lower" | "upper" | "strip" | "lstrip" | "rstrip" | "replace" | "expandtabs" | "format" => {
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
        _ => receiver.derive(Type::Defined),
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
