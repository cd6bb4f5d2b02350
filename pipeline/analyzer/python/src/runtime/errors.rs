//! Raising, catching and describing exceptions.

use super::objects::{self, BASE_EXCEPTION, BUILTINS, EXCEPTION, OBJECT, TUPLE};
use super::{Python, calls, classes, imports, unknowns};
use crate::M;
use crate::builtins::format;
use crate::engine::{Flow, HOLE, ObjectId, Side, Signal, Type, Unknown, Value, cause};
use crate::project::paths;

/// Why the text of an error is unknown, though ours is kept to explain a failure.
pub const WORDING: &str = "the wording of a built-in error is not modelled";
/// The field that marks an error as one that a model did not mean to raise.
const FAULT: &str = "\0fault";
const SLIPS: [&str; 6] =
    ["TypeError", "AttributeError", "NameError", "UnboundLocalError", "KeyError", "IndexError"];

/// Errors that the code now running is ready for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Catches {
    pub import: bool,
    pub attribute: bool,
    pub exit: bool,
}

pub fn ready_for(m: &mut M, catches: Catches, run: impl FnOnce(&mut M) -> Flow) -> Flow {
    let outer = m.runtime.catches;
    m.runtime.catches = Catches {
        import: outer.import || catches.import,
        attribute: outer.attribute || catches.attribute,
        exit: outer.exit || catches.exit,
    };
    let result = run(m);
    m.runtime.catches = outer;
    result
}

fn built_in(m: &M, class: &str) -> Value {
    objects::field(m, &BUILTINS.into(), class).unwrap_or(EXCEPTION.into())
}

pub fn with_arguments(m: &mut M, class: &str, arguments: Vec<Value>) -> Value {
    let arguments = objects::new_sequence(m, TUPLE, arguments);
    let class_id = built_in(m, class).as_object().unwrap_or(EXCEPTION);
    let error = objects::new_instance(m, class_id, [("args", arguments)]);
    if m.runtime.is_in_model && SLIPS.contains(&class) {
        blame_model(m, &error);
    }
    error
}

pub fn blame_model(m: &mut M, error: &Value) {
    error.objects().for_each(|id| objects::hide(m, id, FAULT, true.into()));
}

/// The error is one that the real code raises too, as for a missing key.
pub fn clear_model(m: &mut M, error: ObjectId) {
    m.heap.edit(error).properties.remove(&FAULT.into());
}

fn in_our_words(m: &M, message: &str) -> Value {
    Unknown::sketched(
        m.cause(cause::UNMODELLED_FEATURE, WORDING),
        &format!("{HOLE}{message}{HOLE}"),
    )
}

/// A built-in exception.
pub fn new(m: &mut M, class: &str, message: impl AsRef<str>) -> Value {
    let message = in_our_words(m, message.as_ref());
    with_arguments(m, class, vec![message])
}

/// Throws a built-in exception.
#[cold]
pub fn fail(m: &mut M, class: &str, message: impl AsRef<str>) -> Signal {
    let error = new(m, class, message);
    m.throw(error)
}

/// The same, with the argument that CPython gives it.
#[cold]
pub fn fail_with(m: &mut M, class: &str, argument: Value) -> Signal {
    let error = with_arguments(m, class, vec![argument]);
    m.throw(error)
}

/// If the error is a model's own fault, reports it so and gives the unknown result.
pub fn as_fault(m: &mut M, error: &Value) -> Option<Value> {
    let id = error.objects().find(|id| m.heap[*id].properties.named(FAULT).is_some())?;
    let description = describe(m, &id.into());
    let result = m.model_fault(&description);
    m.doubt_everything(result.doubt()?);
    Some(result)
}

/// Runs the body of an `except` clause.
pub fn handling(m: &mut M, error: Value, is_model: bool, run: impl FnOnce(&mut M) -> Flow) -> Flow {
    if !is_model {
        as_fault(m, &error);
    }
    m.runtime.handled.push(error);
    let result = run(m);
    m.runtime.handled.pop();
    result
}

/// `raise` alone.
pub fn raise_again(m: &mut M) -> Flow {
    match m.runtime.handled.last().cloned() {
        Some(error) => Err(Signal::Throw(error)),
        None => Err(fail(m, "RuntimeError", "No active exception to reraise")),
    }
}

/// Runs code, and gives `instead` on the paths where it raises this built-in exception.
pub fn replacing(m: &mut M, class: &str, body: Side<Python>, instead: Value) -> Flow {
    let last_caught = m.seen.last_caught.take();
    let result = m.catching(body, &mut |m, error| {
        m.split(&error, &mut |m, error| {
            let is_taken = matches(m, error.clone(), built_in(m, class))?;
            let mut pass_on = |_: &mut M| Err(Signal::Throw(error.clone()));
            match m.decide(&is_taken)? {
                Ok(true) => Ok(instead.clone()),
                Ok(false) => pass_on(m),
                Err(doubt) => m.fork(&doubt.cause, &mut pass_on, &mut |_| Ok(instead.clone())),
            }
        })
    });
    m.seen.last_caught = last_caught;
    result
}

/// What `raise` makes of its operand.
pub fn instance(m: &mut M, error: Value) -> Flow {
    let error =
        if objects::as_class(m, &error).is_some() { calls::apply(m, error, [])? } else { error };
    let is_error = error.doubt().is_some()
        || objects::is_instance(m, &error, BASE_EXCEPTION)
        || classes::unknown_base(m, objects::class_of(m, &error)).is_some();
    if is_error {
        Ok(error)
    } else {
        Err(fail(m, "TypeError", "exceptions must derive from BaseException"))
    }
}

/// `raise error from reason`. The reason is undefined if there is none.
pub fn raise(m: &mut M, error: Value, reason: Value) -> Flow {
    let error = instance(m, error)?;
    if let Some(id) = error.as_object() {
        let context = m.runtime.handled.last().filter(|it| !it.is(&error)).cloned();
        let reason = match reason {
            Value::Undefined | Value::Null => None,
            reason => Some(instance(m, reason)?),
        };
        for (name, value) in [("__context__", context), ("__cause__", reason)] {
            value.into_iter().for_each(|value| objects::hide(m, id, name, value));
        }
    }
    if is_a(m, &error, "SystemExit") && !m.runtime.catches.exit {
        return Err(exit_for(m, &error));
    }
    Err(m.throw(error))
}

/// A model raises an error that it has just made, in words that the real library may not use.
pub fn raise_in_our_words(m: &mut M, error: Value, reason: Value) -> Flow {
    if let (Some(id), [Value::Str(message)]) = (error.as_object(), &arguments(m, &error)[..])
        && !is_a(m, &error, "KeyError")
        && !is_a(m, &error, "SystemExit")
    {
        let arguments = vec![in_our_words(m, message)];
        let arguments = objects::new_sequence(m, TUPLE, arguments);
        crate::builtins::put(m, id, "args", arguments);
    }
    raise(m, error, reason)
}

pub fn exit_for(m: &M, error: &Value) -> Signal {
    exit(&arguments(m, error).into_iter().next().unwrap_or(Value::Null))
}

pub fn exit(status: &Value) -> Signal {
    Signal::Exit(matches!(
        status,
        Value::Undefined | Value::Null | Value::Int(0) | Value::Bool(false)
    ))
}

/// Whether the error is an instance of a built-in exception class.
pub fn is_a(m: &M, error: &Value, class: &str) -> bool {
    built_in(m, class).as_object().is_some_and(|class| objects::is_instance(m, error, class))
}

/// Whether an `except` clause takes the error.
pub fn matches(m: &mut M, error: Value, class: Value) -> Flow {
    split!(m, error => matches(m, error, class.clone()));
    if let Some(options) = objects::sequence(m, &class).cloned() {
        let mut answer = Value::Bool(false);
        for option in options {
            match super::deeper(m, |m| matches(m, error.clone(), option.present()))? {
                Value::Bool(true) => return Ok(true.into()),
                Value::Bool(false) => {}
                doubt => answer = doubt,
            }
        }
        return Ok(answer);
    }
    let own_class = objects::class_of(m, &error);
    let unknown = error.as_unknown().or_else(|| classes::unknown_base(m, own_class)).cloned();
    Ok(match (&class, unknown) {
        (Value::Object(OBJECT | BASE_EXCEPTION | EXCEPTION), Some(_)) => true.into(),
        (Value::Object(class), _) if objects::is_instance(m, &error, *class) => true.into(),
        (&Value::Object(class), Some(unknown)) if may_belong(m, &error, &unknown, class) => {
            unknown.derive(Type::Bool)
        }
        // A library's own class takes none of the package's errors, and no built-in one.
        (Value::Unknown(class), None)
            if class.cause.dependency.is_some() && class.library_path().is_some() =>
        {
            false.into()
        }
        (Value::Unknown(class), _) => unknowns::of(&class.cause, Type::Bool),
        (&Value::Object(class), _) if is_error_class(m, class) => false.into(),
        _ => return Err(fail(m, "TypeError", "only exception classes can be caught")),
    })
}

fn is_error_class(m: &M, class: ObjectId) -> bool {
    objects::ancestors(m, class).contains(&BASE_EXCEPTION)
        || classes::unknown_base(m, class).is_some()
}

/// Whether an error that is unknown, or has an unknown base, may be of this class.
fn may_belong(m: &M, error: &Value, unknown: &Unknown, class: ObjectId) -> bool {
    let is_named = |name| built_in(m, name).is(&class.into());
    if is_named("ImportError") || is_named("ModuleNotFoundError") {
        // Only a dependency imports anything late.
        return unknown.cause.dependency.is_some();
    }
    // Signals are no part of a start-up, and a library's class has no base in the package.
    let is_ordinary = objects::ancestors(m, class).contains(&EXCEPTION);
    is_ordinary && (error.doubt().is_some() || imports::defines_in_model(m, class))
        || classes::unknown_base(m, class).is_some()
}

fn arguments(m: &M, error: &Value) -> Vec<Value> {
    objects::field(m, error, "args")
        .and_then(|held| objects::sequence(m, &held).cloned())
        .unwrap_or_default()
}

pub fn describe(m: &mut M, error: &Value) -> String {
    if let Value::Unknown(unknown) = error {
        return format!("an error that {}", unknown.cause.reason);
    }
    let class = objects::class_name(m, error);
    let message = match format::text(m, error.clone()) {
        Ok(Value::Str(text)) => text.to_string(),
        Ok(Value::Unknown(unknown)) if unknown.cause.reason == WORDING => {
            unknown.sketch().replace(HOLE, "")
        }
        Ok(Value::Unknown(unknown)) => unknown.sketch().to_owned(),
        _ => String::new(),
    };
    let message: String = paths::hide_folders(&message).chars().take(400).collect();
    if message.is_empty() { class.to_string() } else { format!("{class}: {message}") }
}
