//! Calling anything.

use super::objects::{self, *};
use super::{attributes, classes, deeper, errors, functions, unknowns};
use crate::M;
use crate::engine::{Arguments, Flow, Kind, Signal, Str, Type, Value};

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
    let id = match unknowns::used(callee) {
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
                arguments.this = arguments.positional.remove(0).present();
            }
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
    arguments.this = unknowns::used(std::mem::replace(&mut arguments.this, Value::Null));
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
        Some(method) => call(m, certain(method), arguments),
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
        return Ok(classes::unknown_base(m, class).map(|base| base.derive(Type::Any)));
    };
    let arguments = Arguments::new(Value::Undefined, positional);
    deeper(m, |m| call_member(m, method, receiver.clone(), arguments)).map(Some)
}

/// `await`. A coroutine runs to its end at once.
pub fn await_value(m: &mut M, value: Value) -> Flow {
    let value = unknowns::used(value);
    let Some(id) = value.as_object() else { return Ok(value) };
    match objects::special(m, &value).filter(|_| class_of(m, &value) == COROUTINE).cloned() {
        Some(Special::Pending(closure, frame)) => {
            m.heap.edit(id).kind = Kind::Special(Special::Awaited(Value::Null));
            let result = m.invoke(&closure.function, &frame)?;
            m.heap.edit(id).kind = Kind::Special(Special::Awaited(result.clone()));
            Ok(result)
        }
        Some(Special::Awaited(result)) => Ok(result),
        _ => match attributes::lookup_named(m, class_of(m, &value), "_awaited") {
            Some(method) => deeper(m, |m| apply(m, method, [value])),
            None => Ok(value),
        },
    }
}

/// Runs a task that nothing waits for: if it fails or never ends, the program goes on.
pub fn in_background(m: &mut M, awaitable: Value) -> Flow {
    let result = await_value(m, awaitable);
    if let Err(Signal::Throw(error)) = &result {
        errors::note_swallowed(m, error.clone())?;
    }
    match result {
        Err(Signal::Throw(_) | Signal::Stuck) => Ok(m.unknown(
            crate::engine::cause::RUN_TIME_INPUT,
            "comes from a task that does not finish",
        )),
        result => result,
    }
}

/// The start of a `with` or `async with` statement.
pub fn enter(m: &mut M, manager: Value) -> Flow {
    let manager = unknowns::used(manager);
    if manager.doubt().is_some() {
        return Ok(manager);
    }
    match protocol(m, &manager, ["__aenter__", "__enter__"], Vec::new())? {
        Some(entered) => Ok(entered),
        None => attributes::missing(m, &manager, &"context_manager".into()),
    }
}

/// The end of a `with` statement. Gives whether the error, if there is one, is swallowed.
pub fn exit(m: &mut M, manager: Value, error: Value) -> Flow {
    let class = if error.is_nullish() { Value::Null } else { class_of(m, &error).into() };
    let answer = protocol(
        m,
        &unknowns::used(manager),
        ["__aexit__", "__exit__"],
        vec![class, error, Value::Null],
    )?;
    Ok(answer.filter(|answer| answer.doubt().is_none()).unwrap_or(Value::Null))
}

fn protocol(
    m: &mut M,
    manager: &Value,
    [awaited, plain]: [&str; 2],
    positional: Vec<Value>,
) -> Flow<Option<Value>> {
    let is_async = attributes::lookup_named(m, class_of(m, manager), awaited).is_some();
    match special(m, manager, if is_async { awaited } else { plain }, positional)? {
        Some(result) if is_async => await_value(m, result).map(Some),
        result => Ok(result),
    }
}
