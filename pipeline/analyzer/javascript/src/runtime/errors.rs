//! The errors that the language itself throws.

use super::{Mode, call, object};
use crate::Machine;
use crate::builtins::globals;
use crate::engine::{self, Arguments, Flow, Signal, Type, Unknown, Value, cause};

/// Throws a new error of a built-in class. Its message is not known: `what` is ours, not Node's.
pub fn throw(m: &mut Machine, class: &str, what: String) -> Signal {
    let message = Unknown::new(m.cause(cause::ERROR, what), Type::Text);
    let message = Unknown { truthy: Some(true), ..message }.into();
    let error = globals::built_in(m, &class.into()).and_then(|class| {
        call::construct(m, &class, Arguments::new(Value::Undefined, [message]), &class)
    });
    error.map_or_else(|signal| signal, |error| m.throw(error))
}

/// An operation that Node refuses. In a library's model that is our fault, not the package's.
pub fn type_error(m: &mut Machine, what: String) -> Flow {
    match m.runtime.mode {
        Mode::Library => Ok(m.model_fault(&what)),
        _ => Err(throw(m, "TypeError", what)),
    }
}

/// A change that is not allowed, which only strict code is told of.
pub fn refuse(m: &mut Machine, what: &str) -> Flow<()> {
    match m.runtime.mode {
        Mode::Strict | Mode::BuiltIn => Err(throw(m, "TypeError", what.to_owned())),
        Mode::Sloppy | Mode::Library => Ok(()),
    }
}

/// What a variable holds before its declaration has run.
pub fn uninitialized(m: &Machine) -> Value {
    Value::Symbol(m.runtime.keys.uninitialized.clone())
}

#[inline]
pub fn initialized(m: &mut Machine, value: Value) -> Flow {
    match &value {
        Value::Symbol(mark) if mark.is(&m.runtime.keys.uninitialized) => {
            Err(throw(m, "ReferenceError", "a variable is used before it has a value".to_owned()))
        }
        _ => Ok(value),
    }
}

pub fn describe(m: &mut Machine, error: &Value) -> String {
    const LONGEST: usize = 300;
    m.refuel(engine::limits::LISTING_STEPS);
    let error = error.objects().last().map_or_else(|| error.clone(), Value::from);
    let message = match &error {
        Value::Object(_) => object::get(m, &error, &"message".into()).unwrap_or_default(),
        other => other.clone(),
    };
    let text = match &message {
        Value::Str(text) => text,
        Value::Unknown(it) if it.cause.kind.as_str() == cause::ERROR => it.cause.reason.as_str(),
        Value::Unknown(unknown) => unknown.sketch(),
        _ => "an error is thrown",
    };
    text.chars().take(LONGEST).collect()
}
