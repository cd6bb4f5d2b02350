//! Using values that are not known: their members, and calls to them.

use std::rc::Rc;

use super::{SPECIAL_KEY, call, object, operators, promise};
use crate::Machine;
use crate::engine::walk::Visit;
use crate::engine::{
    Arguments, Exposure, Flow, Hint, Language, ObjectId, Str, Type, Unknown, Value, cause,
};

/// Methods that register something on a server. On an unknown receiver, the registration is lost.
const REGISTERING: &[&str] = &["tool", "registerTool", "addTool", "addTools", "setRequestHandler"];
/// String methods after which a text is still as empty, or as full, as it was.
const TIDYING: &[&str] =
    &["trim", "trimEnd", "trimStart", "toString", "toLowerCase", "toUpperCase", "normalize"];
/// The summaries of the built-in methods have paths that start so.
const BUILT_IN: &str = "(value)";
const USER_AGENT_SEARCH: &str = "navigator.userAgent.includes";
/// Its major version follows.
const NODE_USER_AGENT: &str = "Node.js/";

/// Uses a value as an object: with each object that it may be, and as itself if it may be another.
#[inline]
pub fn with_object(m: &mut Machine, value: &Value, action: Visit<super::JavaScript>) -> Flow {
    match value {
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => {
            m.may_fail(&unknown.cause);
            action(m, id.into())
        }
        _ => m.split(value, action),
    }
}

pub fn may_be_key(unknown: &Unknown, key: &Str) -> bool {
    !object::is_private(key) && operators::may_spell(unknown, key)
}

pub fn member(m: &mut Machine, unknown: &Rc<Unknown>, key: &Str) -> Flow {
    Ok(match &unknown.hint {
        Hint::Candidate(_) | Hint::OneOf(_) => {
            let value = Value::Unknown(unknown.clone());
            return with_object(m, &value, &mut |m, value| object::get(m, &value, key));
        }
        _ if unknown.ty == Type::Text && key.as_str() == "length" => {
            Unknown { truthy: unknown.truthy, ..Unknown::new(unknown.cause.clone(), Type::Number) }
                .into()
        }
        _ => {
            if unknown.ty == Type::Any && unknown.truthy != Some(true) {
                m.may_fail(&unknown.cause);
            }
            library_member(unknown, key)
        }
    })
}

/// A property that an open object does not list.
pub fn unlisted_member(m: &Machine, id: ObjectId, key: &str) -> Value {
    match m.heap[id].unlisted() {
        Some(Value::Unknown(rest)) if !Value::Unknown(rest.clone()).has_alternatives() => {
            library_member(&rest, key)
        }
        rest => rest.unwrap_or_default(),
    }
}

/// A library's classes and its default export surely exist. Its other members might be flags.
fn library_member(owner: &Unknown, key: &str) -> Value {
    let Some(path) = owner.library_path().filter(|_| !key.starts_with(SPECIAL_KEY)) else {
        return owner.derive(Type::Any);
    };
    let is_wrapping = matches!(key, "default" | "__esModule");
    let exists = !path.contains('(') && (is_wrapping || key.starts_with(char::is_uppercase));
    let member = owner.part(&if key == "default" { String::new() } else { format!(".{key}") });
    if exists { Unknown { ty: Type::Defined, truthy: Some(true), ..member } } else { member }.into()
}

/// A use of a built-in that its model does not cover. It may do anything with what it is given.
pub fn unmodelled_use(m: &mut Machine, what: &str, arguments: &Arguments) -> Flow {
    let cause = m.cause(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"));
    m.call_unmodelled(&Unknown::new(cause, Type::Any), arguments)
}

/// The same where the built-in may run code that it was not given, such as a patched prototype's.
pub fn unfollowed(m: &mut Machine, what: &str) -> Value {
    m.skip(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
}

/// Whether the call asks `navigator` for the name of another runtime, as many libraries do.
fn asks_for_other_runtime(callee: &Unknown, arguments: &Arguments) -> bool {
    let is_search = callee.library_path().is_some_and(|it| it.as_str() == USER_AGENT_SEARCH);
    let is_foreign = |letter: char| letter.is_alphabetic() && !NODE_USER_AGENT.contains(letter);
    is_search && matches!(arguments.get(0), Value::Str(name) if name.chars().any(is_foreign))
}

pub fn call(m: &mut Machine, callee: &Unknown, mut arguments: Arguments, constructs: bool) -> Flow {
    if let Some(identifier) = super::random::made_by(m, callee) {
        return Ok(identifier);
    }
    if asks_for_other_runtime(callee, &arguments) {
        return Ok(false.into());
    }
    let is_closed = |m: &Machine, id| super::JavaScript::exposure(m, id) == Exposure::Closed;
    // A model's own object has no method that the model does not know to be harmless to it.
    if arguments.this.as_object().is_some_and(|id| is_closed(m, id)) {
        arguments.this = Value::Undefined;
    }
    let was_sure = m.seen.skipped_code.is_none();
    Ok(match (m.call_unmodelled(callee, &arguments)?, arguments.get(0)) {
        (Value::Unknown(result), _) if constructs => {
            Unknown { ty: Type::Defined, truthy: Some(true), ..Unknown::clone(&result) }.into()
        }
        // A monitoring wrapper hands back the server, of which nothing is certain any more.
        (Value::Unknown(result), Value::Object(server))
            if was_sure && m.seen.skipped_code.is_some() && is_closed(m, server) =>
        {
            Unknown { hint: Hint::Candidate(server), ..Unknown::clone(&result) }.into()
        }
        (result, _) => result,
    })
}

pub fn method(m: &mut Machine, receiver: &Rc<Unknown>, name: &Str, arguments: Arguments) -> Flow {
    if arguments.this.objects().next().is_some() {
        return with_object(m, &arguments.this, &mut |m, this| {
            call::method(m, name, Arguments { this, ..arguments.clone() })
        });
    }
    match name.as_str() {
        "then" | "catch" | "finally"
            if arguments.positional.iter().any(|it| call::is_callable(m, it)) =>
        {
            let this = promise::resolved(m, arguments.this.clone())?;
            return call::method(m, name, Arguments { this, ..arguments });
        }
        "bind" if arguments.positional.len() == 1 => return Ok(arguments.this),
        name if TIDYING.contains(&name) && receiver.ty == Type::Text => {
            return Ok(tidied(receiver, name));
        }
        name if REGISTERING.contains(&name)
            && arguments.positional.len() > usize::from(name == "tool") =>
        {
            m.seen.escapes.push(receiver.cause.clone());
        }
        _ => {}
    }
    // What is no library's object is data, and has the methods of the language.
    let is_data = receiver.library_path().is_none_or(|path| path.contains('('));
    let table = super::JavaScript::summaries().filter(|_| is_data);
    let built_in = table.and_then(|table| table.find(&format!("{BUILT_IN}.{name}")));
    let function = receiver.part(&format!(".{name}"));
    if let Some(identifier) = super::random::made_by(m, &function) {
        return Ok(identifier);
    }
    let Some(summary) = built_in
        .filter(|_| !matches!(name.as_str(), "get" | "set") || receiver.library_path().is_none())
    else {
        return call(m, &function, arguments, false);
    };
    let is_scalar = !matches!(receiver.ty, Type::Any | Type::Defined);
    let summary = summary.failing(summary.fails && !is_scalar);
    Ok(match m.call_summarized(&function, &summary, &arguments)? {
        // A token or an address stays one.
        Value::Unknown(text)
            if text.ty == Type::Text && receiver.cause.kind.as_str() == cause::CONFIGURATION =>
        {
            Unknown { truthy: receiver.truthy, ..Unknown::clone(&text) }.into()
        }
        result => result,
    })
}

fn tidied(text: &Rc<Unknown>, method: &str) -> Value {
    match (&text.hint, method) {
        (Hint::Sketch(sketch), "trim") => Unknown::sketched(text.cause.clone(), sketch.trim()),
        (Hint::Sketch(sketch), "trimEnd") => {
            Unknown::sketched(text.cause.clone(), sketch.trim_end())
        }
        (Hint::Sketch(_), _) if method != "toString" => {
            Unknown { hint: Hint::None, ..Unknown::clone(text) }.into()
        }
        _ => Value::Unknown(text.clone()),
    }
}
