//! Raising, catching and describing exceptions.

use super::objects::{self, BASE_EXCEPTION, BUILTINS, EXCEPTION, OBJECT, TUPLE};
use super::{calls, classes, variables};
use crate::M;
use crate::builtins::format;
use crate::engine::{Flow, Hint, Signal, Value, cause};
use crate::project::paths;

/// Errors that the code now running is ready for.
#[derive(Clone, Copy, Default)]
pub struct Catches {
    pub import: bool,
    pub attribute: bool,
}

pub fn catching(m: &mut M, catches: Catches, run: impl FnOnce(&mut M) -> Flow) -> Flow {
    let outer = m.runtime.catches;
    m.runtime.catches = Catches {
        import: outer.import || catches.import,
        attribute: outer.attribute || catches.attribute,
    };
    let result = run(m);
    m.runtime.catches = outer;
    result
}

/// Throws a built-in exception.
#[cold]
pub fn fail(m: &mut M, class: &str, argument: impl Into<Value>) -> Signal {
    let class = objects::field(m, &BUILTINS.into(), class)
        .and_then(|class| class.as_object())
        .unwrap_or(EXCEPTION);
    let arguments = objects::new_sequence(m, TUPLE, vec![argument.into()]);
    let error = objects::new_instance(m, class, [("args", arguments)]);
    m.throw(error)
}

/// A handler that takes every error would hide a fault of the models, and with it perhaps some
/// tools.
pub fn note_swallowed(m: &mut M, error: Value) -> Flow {
    if ["TypeError", "AttributeError", "NameError"].iter().any(|class| is_a(m, &error, class)) {
        let reason = format!(
            "start-up goes on after an error that may not be real: {}",
            describe(m, &error)
        );
        variables::skip(m, cause::ERROR, &reason);
    }
    Ok(Value::Null)
}

pub fn fail_assertion(m: &mut M, message: Value) -> Flow {
    Err(fail(m, "AssertionError", message))
}

pub fn raise(m: &mut M, error: Value) -> Flow {
    let error =
        if objects::as_class(m, &error).is_some() { calls::apply(m, error, [])? } else { error };
    if is_a(m, &error, "SystemExit") {
        let status = arguments(m, &error).into_iter().next().unwrap_or(Value::Null);
        return Err(exit(&status));
    }
    Err(m.throw(error))
}

pub fn exit(status: &Value) -> Signal {
    Signal::Exit(matches!(
        status,
        Value::Undefined | Value::Null | Value::Int(0) | Value::Bool(false)
    ))
}

/// Whether the error is an instance of a built-in exception class.
pub fn is_a(m: &M, error: &Value, class: &str) -> bool {
    let class = objects::field(m, &BUILTINS.into(), class).and_then(|class| class.as_object());
    class.is_some_and(|class| objects::is_instance(m, error, class))
}

/// Whether an `except` clause takes the error. A class that is not known takes only its own kind.
pub fn matches(m: &mut M, error: Value, class: Value) -> Flow {
    if let Some(options) = objects::sequence(m, &class).cloned() {
        for option in options {
            if let Value::Bool(true) =
                super::deeper(m, |m| matches(m, error.clone(), objects::certain(option)))?
            {
                return Ok(true.into());
            }
        }
        return Ok(false.into());
    }
    let unknown_base =
        error.as_unknown().or_else(|| classes::unknown_base(m, objects::class_of(m, &error)));
    Ok(Value::Bool(match (&class, unknown_base) {
        (Value::Object(OBJECT | BASE_EXCEPTION | EXCEPTION), Some(_)) => true,
        (Value::Object(class), _) => objects::is_instance(m, &error, *class),
        (Value::Unknown(class), Some(error)) => match (&class.hint, &error.hint) {
            (Hint::Member(class), Hint::Member(error)) => {
                class.as_str() == error.trim_end_matches("()")
            }
            _ => false,
        },
        _ => false,
    }))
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
        Ok(Value::Unknown(unknown)) => unknown.sketch().to_owned(),
        _ => String::new(),
    };
    let message: String = paths::hide_folders(&message).chars().take(400).collect();
    if message.is_empty() { class.to_string() } else { format!("{class}: {message}") }
}
