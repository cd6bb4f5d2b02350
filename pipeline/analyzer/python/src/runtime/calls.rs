//! Calling anything.

use super::objects::*;
use super::{attributes, classes, deeper, errors, functions, unknowns};
use crate::M;
use crate::engine::{Arguments, Flow, Kind, Signal, Str, Value};

/// Moves a bound receiver in among the positional arguments.
#[inline]
pub fn shift_receiver(arguments: &mut Arguments) {
    if !matches!(arguments.this, Value::Undefined) {
        let receiver = std::mem::take(&mut arguments.this);
        arguments.positional.insert(0, receiver);
    }
}

#[inline]
pub fn with_receiver(mut arguments: Arguments, receiver: Value) -> Arguments {
    shift_receiver(&mut arguments);
    arguments.this = receiver;
    arguments
}

pub fn apply(m: &mut M, callee: Value, positional: impl IntoIterator<Item = Value>) -> Flow {
    call(m, callee, Arguments::new(Value::Undefined, positional))
}

/// An argument by position or by name; undefined if it is missing or None.
pub fn option(arguments: &Arguments, position: usize, name: &str) -> Value {
    let named =
        || arguments.named.iter().find(|(key, _)| key.as_str() == name).map(|(_, value)| value);
    match arguments.positional.get(position).or_else(named) {
        None | Some(Value::Null) => Value::Undefined,
        Some(value) => value.clone().present(),
    }
}

pub fn call(m: &mut M, callee: Value, mut arguments: Arguments) -> Flow {
    split!(m, callee => call(m, callee, arguments.clone()));
    let id = match unknowns::used(m, callee) {
        Value::Object(id) => id,
        Value::Unknown(unknown) => return unknowns::call(m, &unknown, arguments),
        other => return Err(not_callable(m, &other)),
    };
    let object = &m.heap[id];
    match &object.kind {
        Kind::Special(Special::Function(closure)) => {
            functions::call(m, &closure.clone(), arguments)
        }
        &Kind::Native(native) => {
            if object.parent != Some(NATIVE_METHOD) {
                shift_receiver(&mut arguments);
            } else if matches!(arguments.this, Value::Undefined) && !arguments.positional.is_empty()
            {
                let this = arguments.positional.remove(0).present();
                if !crate::builtins::accepts_receiver(m, id, &this) {
                    return Err(errors::fail(m, "TypeError", "the method is of another class"));
                }
                arguments.this = this;
            }
            if !m.runtime.is_in_model && !crate::builtins::accepts(m, id, &arguments) {
                // An object may stand for a number, through its `__index__`.
                if arguments.positional.iter().any(|it| class_of(m, it) > EXCEPTION) {
                    return Ok(super::unfollowed(m, "this call of a built-in"));
                }
                return Err(errors::fail(
                    m,
                    "TypeError",
                    "the built-in does not take these arguments",
                ));
            }
            let this = std::mem::take(&mut arguments.this);
            split!(m, this => native(m, Arguments { this, ..arguments.clone() }));
            arguments.this = this;
            native(m, arguments)
        }
        Kind::Special(Special::Method(parts)) => {
            let (receiver, function) = (**parts).clone();
            deeper(m, |m| call(m, function, with_receiver(arguments, receiver)))
        }
        Kind::Special(Special::Class(_)) if object.parent == Some(TYPE) => {
            classes::instantiate(m, id, arguments)
        }
        _ => match attributes::lookup_named(m, class_of(m, &id.into()), "__call__") {
            Some(method) => deeper(m, |m| call_member(m, method, id.into(), arguments)),
            None => match classes::unknown_base(m, class_of(m, &id.into())).cloned() {
                Some(base) => unknowns::call(m, &base, with_receiver(arguments, id.into())),
                None => Err(not_callable(m, &id.into())),
            },
        },
    }
}

fn not_callable(m: &mut M, value: &Value) -> Signal {
    let class = class_name(m, value);
    errors::fail(m, "TypeError", format!("'{class}' object is not callable"))
}

/// Calls a member that was found in the receiver's class.
pub fn call_member(m: &mut M, member: Value, receiver: Value, arguments: Arguments) -> Flow {
    if matches!(class_of(m, &member), FUNCTION | NATIVE_METHOD) {
        return call(m, member, with_receiver(arguments, receiver));
    }
    let bound = attributes::bind(m, member, &receiver, class_of(m, &receiver))?;
    call(m, certain(bound), arguments)
}

pub fn call_method(m: &mut M, name: &Str, mut arguments: Arguments) -> Flow {
    arguments.this = unknowns::used(m, std::mem::replace(&mut arguments.this, Value::Null));
    let is_ordinary = match &arguments.this {
        Value::Unknown(unknown) => {
            return unknowns::call_method(m, &unknown.clone(), name, arguments);
        }
        Value::Undefined => false,
        Value::Object(id) => {
            let object = &m.heap[*id];
            !matches!(
                object.kind,
                Kind::Special(Special::Class(_) | Special::Module(_) | Special::Super(..))
            ) && object.properties.get(name).is_none()
                && !m.runtime.descriptors.intercepts_reads
        }
        _ => true,
    };
    if is_ordinary
        && let Some(method) = attributes::lookup(m, class_of(m, &arguments.this), name)
        && matches!(class_of(m, &method), FUNCTION | NATIVE_METHOD)
    {
        return call(m, method, arguments);
    }
    let receiver = std::mem::take(&mut arguments.this);
    match attributes::find(m, &receiver, name)? {
        Some(method) => {
            let method = attributes::there(m, method);
            // A method that has no model can reach its receiver.
            let is_inherited = method.as_unknown().is_some_and(|it| it.library_path().is_some())
                && receiver.as_object().is_some_and(|id| m.heap[id].properties.get(name).is_none())
                && class_of(m, &receiver) != MODULE
                && attributes::lookup(m, class_of(m, &receiver), name).is_none();
            call(
                m,
                method,
                if is_inherited { with_receiver(arguments, receiver) } else { arguments },
            )
        }
        // A method that a model lacks may do anything to its receiver.
        None => {
            let method = attributes::missing(m, &receiver, name)?;
            call(m, method, with_receiver(arguments, receiver))
        }
    }
}

/// Calls a special method, if the receiver's class has it.
pub fn special(
    m: &mut M,
    receiver: &Value,
    name: &str,
    positional: impl IntoIterator<Item = Value>,
) -> Flow<Option<Value>> {
    let class = class_of(m, receiver);
    let Some(method) = attributes::lookup_named(m, class, name) else {
        let Some(base) = classes::unknown_base(m, class).cloned() else { return Ok(None) };
        let method = base.part(&format!("().{name}"));
        return unknowns::call(m, &method, Arguments::new(receiver.clone(), positional)).map(Some);
    };
    let arguments = Arguments::new(Value::Undefined, positional);
    deeper(m, |m| call_member(m, method, receiver.clone(), arguments)).map(Some)
}

/// The start of a `with` or `async with` statement.
pub fn enter(m: &mut M, manager: Value, is_async: bool) -> Flow {
    protocol(m, manager, if is_async { "__aenter__" } else { "__enter__" }, &[])
}

/// The end of a `with` statement. Gives whether the error, if there is one, is swallowed.
pub fn exit(m: &mut M, manager: Value, error: Value, is_async: bool) -> Flow {
    let class = match &error {
        Value::Null => Value::Null,
        Value::Unknown(unknown) => Value::Unknown(unknown.clone()),
        _ => class_of(m, &error).into(),
    };
    let traceback =
        if error.is_nullish() { Value::Null } else { super::unmodelled(m, "a traceback") };
    let name = if is_async { "__aexit__" } else { "__exit__" };
    let answer = protocol(m, manager, name, &[class, error, traceback])?;
    // No library that has a summary swallows an error here.
    Ok(if answer.as_unknown().is_some_and(|it| unknowns::is_summarized(it)) {
        Value::Null
    } else {
        answer
    })
}

fn protocol(m: &mut M, manager: Value, name: &str, positional: &[Value]) -> Flow {
    split!(m, manager => protocol(m, manager, name, positional));
    let manager = unknowns::used(m, manager);
    let class = class_of(m, &manager);
    if let Some(unknown) = manager.as_unknown() {
        return unknowns::call(m, &unknown.part(&format!(".{name}")), Arguments::default());
    }
    match special(m, &manager, name, positional.iter().cloned())? {
        Some(result) if name.starts_with("__a") => super::tasks::await_value(m, result),
        Some(result) => Ok(result),
        None if class_info(m, class).is_some_and(|info| info.model.is_some()) => {
            Ok(super::unchecked(m, "`with` on this object"))
        }
        None => Err(errors::fail(m, "TypeError", "the object is no context manager")),
    }
}
