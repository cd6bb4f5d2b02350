//! Using values that are not known: their members, and calls to them.

use std::rc::Rc;

use super::{SPECIAL_KEY, call, object};
use crate::Machine;
use crate::engine::{Arguments, Cause, Flow, Hint, Str, Type, Unknown, Value, cause};

/// A chain of calls on a library is followed this far in words.
const LONGEST_PATH: usize = 120;

/// Methods that register something on a server. On an unknown receiver, the registration is lost.
const REGISTERING: &[&str] = &["tool", "registerTool", "addTool", "addTools", "setRequestHandler"];
/// String methods after which a text is still as empty, or as full, as it was.
const TIDYING: &[&str] =
    &["trim", "trimEnd", "trimStart", "toString", "toLowerCase", "toUpperCase", "normalize"];
const GIVING_TEXT: &[&str] = &[
    "replace",
    "replaceAll",
    "substring",
    "substr",
    "padStart",
    "padEnd",
    "repeat",
    "charAt",
    "join",
    "toISOString",
    "toFixed",
    "toLocaleString",
    "toLocaleDateString",
    "toDateString",
];
const GIVING_TRUTH: &[&str] =
    &["includes", "startsWith", "endsWith", "has", "test", "some", "every"];

pub fn member(m: &mut Machine, unknown: &Unknown, key: &Str) -> Flow {
    Ok(match &unknown.hint {
        Hint::Candidate(id) => return object::get(m, &(*id).into(), key),
        _ if key.starts_with(SPECIAL_KEY) => unknown.derive(Type::Any),
        Hint::Member(path) => library_member(&unknown.cause, path, key),
        _ if unknown.ty == Type::Text && key.as_str() == "length" => {
            Unknown { truthy: unknown.truthy, ..Unknown::new(unknown.cause.clone(), Type::Number) }
                .into()
        }
        _ => unknown.derive(Type::Any),
    })
}

/// A property that an open object does not list.
pub fn absent_member(cause: &Rc<Cause>, key: &str) -> Value {
    if cause.kind.as_str() == cause::UNMODELLED_LIBRARY {
        library_member(cause, "", key)
    } else {
        Unknown::new(cause.clone(), Type::Any).into()
    }
}

/// A library's classes and its default export surely exist. Its other members might be flags.
fn library_member(cause: &Rc<Cause>, path: &str, key: &str) -> Value {
    let exists = !path.contains('(')
        && (matches!(key, "default" | "__esModule") || key.starts_with(char::is_uppercase));
    let path = if path.len() < LONGEST_PATH { format!("{path}.{key}") } else { path.to_owned() };
    let ty = if exists { Type::Defined } else { Type::Any };
    Unknown {
        cause: cause.clone(),
        ty,
        truthy: exists.then_some(true),
        hint: Hint::Member(path.into()),
    }
    .into()
}

pub fn call(m: &mut Machine, callee: &Unknown, arguments: Arguments, constructs: bool) -> Flow {
    let escapes = m.seen.escapes.len();
    m.note_unmodelled_call(callee, &arguments);
    for argument in &arguments.positional {
        if call::is_callable(m, argument) {
            m.seen.deferred.push(argument.clone());
        }
    }
    let hint = match (&callee.hint, arguments.get(0)) {
        // A monitoring wrapper hands back the server that it is given.
        (_, Value::Object(server)) if m.seen.escapes.len() > escapes && !constructs => {
            Hint::Candidate(server)
        }
        (Hint::Member(path), _) if path.len() < LONGEST_PATH => {
            Hint::Member(format!("{path}()").into())
        }
        (Hint::Member(_), _) => callee.hint.clone(),
        _ => Hint::None,
    };
    let ty = if constructs { Type::Defined } else { Type::Any };
    let cause = Cause { place: m.place, ..Cause::clone(&callee.cause) };
    let cause = if callee.cause.place.is_some() && !matches!(hint, Hint::Member(_)) {
        callee.cause.clone()
    } else {
        cause.into()
    };
    Ok(Unknown { cause, ty, truthy: constructs.then_some(true), hint }.into())
}

pub fn method(
    m: &mut Machine,
    receiver: &Rc<Unknown>,
    name: &Str,
    mut arguments: Arguments,
) -> Flow {
    if let Hint::Candidate(id) = receiver.hint {
        arguments.this = id.into();
        return call::method(m, name, arguments);
    }
    let callback = arguments.get(0);
    let any = || {
        Arguments::new(
            Value::Undefined,
            [receiver.derive(Type::Any), receiver.derive(Type::Number)],
        )
    };
    match name.as_str() {
        "then" if call::is_callable(m, &callback) => {
            let result = call::call(m, &callback, any());
            return super::promise::from_result(m, result);
        }
        "catch" | "bind" => return Ok(arguments.this),
        "finally" if call::is_callable(m, &callback) => {
            return call::call(m, &callback, Arguments::default()).map(|_| arguments.this);
        }
        "forEach" | "map" | "flatMap" if call::is_callable(m, &callback) => {
            m.perhaps(&receiver.cause, &mut |m| call::call(m, &callback, any()))?;
            return Ok(receiver.derive(Type::Defined));
        }
        name if TIDYING.contains(&name) && receiver.ty == Type::Text => {
            return Ok(match (&receiver.hint, name) {
                (Hint::Sketch(text), "trim") => {
                    Unknown::sketched(receiver.cause.clone(), text.trim())
                }
                (Hint::Sketch(_), "toLowerCase" | "toUpperCase") => {
                    Unknown { hint: Hint::None, ..Unknown::clone(receiver) }.into()
                }
                _ => arguments.this,
            });
        }
        name if GIVING_TEXT.contains(&name) || TIDYING.contains(&name) => {
            let truthy =
                receiver.truthy.filter(|_| receiver.cause.kind.as_str() == cause::CONFIGURATION);
            return Ok(
                Unknown { truthy, ..Unknown::new(receiver.cause.clone(), Type::Text) }.into()
            );
        }
        name if GIVING_TRUTH.contains(&name) => return Ok(receiver.derive(Type::Bool)),
        name if REGISTERING.contains(&name)
            && arguments.positional.len() > usize::from(name == "tool") =>
        {
            m.seen.escapes.push(receiver.cause.clone());
        }
        _ => {}
    }
    match member(m, receiver, name)? {
        Value::Unknown(function) => call(m, &function, arguments, false),
        function => call::call(m, &function, arguments),
    }
}
