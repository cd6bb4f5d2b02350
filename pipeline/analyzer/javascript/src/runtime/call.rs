//! Calls.

use std::rc::Rc;

pub use super::class::construct;
use super::object::proxy;
use super::{JavaScript, Mode, Role, Special, class, errors, object, promise, unknowns};
use crate::Machine;
use crate::engine::{
    Arguments, Flags, Flow, Frame, Function, Hint, Kind, ObjectId, Str, Type, Unknown, Value, cause,
};

pub fn is_callable(m: &Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| match m.heap[id].kind {
        Kind::Closure(..) | Kind::Native(_) | Kind::Special(Special::Bound(_)) => true,
        Kind::Special(Special::Proxy { target, .. }) => is_callable(m, &target.into()),
        _ => false,
    })
}

pub fn is_constructor(m: &Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| match &m.heap[id].kind {
        Kind::Closure(function, _) => {
            let signature = &function.signature;
            !matches!(signature.role, Role::Arrow | Role::Method)
                && !signature.is_async
                && !signature.is_generator
        }
        Kind::Native(_) => object::slot(m, id, &m.runtime.keys.prototype).is_some(),
        Kind::Special(Special::Bound(bound)) => is_constructor(m, &bound.0),
        Kind::Special(Special::Proxy { target, .. }) => is_constructor(m, &(*target).into()),
        _ => false,
    })
}

pub fn bind(m: &mut Machine, function: Value, arguments: Arguments) -> Value {
    let bound = Special::Bound(Rc::new((function, arguments)));
    m.allocate(Some(m.runtime.prototypes.function), Kind::Special(bound)).into()
}

#[inline]
pub fn method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
    if let Value::Unknown(receiver) = &arguments.this {
        return unknowns::method(m, &receiver.clone(), name, arguments);
    }
    match object::get(m, &arguments.this, name)? {
        Value::Undefined => missing_method(m, name, arguments),
        function => call(m, &function, arguments),
    }
}

/// A method that is not there may be missing from a model and not from the real thing.
#[cold]
fn missing_method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
    let cause = m.cause(cause::UNMODELLED_FEATURE, format!("the method `{name}` is not modelled"));
    let receiver = Rc::new(Unknown::new(cause, Type::Any));
    let this = Value::Unknown(receiver.clone());
    unknowns::method(m, &receiver, name, Arguments { this, ..arguments })
}

#[inline]
pub fn call(m: &mut Machine, callee: &Value, arguments: Arguments) -> Flow {
    if let Value::Object(id) = callee {
        match &m.heap[*id].kind {
            Kind::Closure(function, scope)
                if matches!(function.signature.role, Role::Arrow | Role::Plain | Role::Method) =>
            {
                let function = function.clone();
                let entered = enter(m, *id, &function, scope.clone(), arguments, Value::Undefined);
                return entered.map(|(value, _)| value);
            }
            Kind::Native(native) => return native(m, arguments),
            _ => {}
        }
    }
    call_unusual(m, callee, arguments)
}

fn call_unusual(m: &mut Machine, callee: &Value, arguments: Arguments) -> Flow {
    let id = match callee {
        Value::Unknown(unknown) if matches!(unknown.hint, Hint::Candidate(_) | Hint::OneOf(_)) => {
            return unknowns::with_object(m, callee, &mut |m, it| call(m, &it, arguments.clone()));
        }
        Value::Unknown(unknown) if unknown.truthy != Some(false) => {
            return unknowns::call(m, unknown, arguments, false);
        }
        Value::Object(id) if is_callable(m, callee) => *id,
        _ => return errors::type_error(m, "calls something that is not a function".to_owned()),
    };
    match &m.heap[id].kind {
        Kind::Special(Special::Bound(bound)) => {
            let target = bound.0.clone();
            let mut all = bound.1.clone();
            all.positional.extend(arguments.positional);
            m.deeper(|m| call(m, &target, all))
        }
        &Kind::Special(Special::Proxy { target, handler }) => {
            let list = object::new_array(m, arguments.positional.to_vec());
            let given = [target.into(), arguments.this.clone(), list.into()];
            match proxy::trap(m, target, handler, "apply", given)? {
                Some(result) => Ok(result),
                None => call(m, &target.into(), arguments),
            }
        }
        _ => class::call_without_new(m, id, arguments),
    }
}

/// Runs a function's body, and gives its result and its frame.
#[inline]
pub fn enter(
    m: &mut Machine,
    id: ObjectId,
    function: &Rc<Function<JavaScript>>,
    scope: Rc<Frame>,
    arguments: Arguments,
    new_target: Value,
) -> Flow<(Value, Rc<Frame>)> {
    let signature = &function.signature;
    let slot_count = function.code().slots;
    let is_arrow = signature.role == Role::Arrow;
    let all =
        (signature.uses_arguments.get() && !is_arrow).then(|| arguments_object(m, &arguments));
    let mut slots = Vec::with_capacity(slot_count as usize);
    let given =
        place_arguments(m, arguments.positional.into_iter(), signature.parameters, &mut slots);
    if signature.has_rest {
        slots.push(object::new_array(m, given.collect()).into());
    }
    if !is_arrow {
        let this = match arguments.this {
            this if signature.mode != Mode::Sloppy => this,
            Value::Undefined | Value::Null => m.runtime.global.into(),
            this @ (Value::Object(_) | Value::Unknown(_)) => this,
            primitive => super::convert::to_object(m, &primitive)?.map_or(primitive, Value::from),
        };
        slots.extend([this, id.into(), new_target, all.unwrap_or_default()]);
    }
    let frame = m.heap.frame(Some(scope), slots, slot_count);
    let outer = std::mem::replace(&mut m.runtime.mode, signature.mode);
    let result = match signature.is_async && !signature.is_generator {
        true => promise::run_async(m, &mut |m| m.invoke(function, &frame)),
        false => m.invoke(function, &frame),
    };
    m.runtime.mode = outer;
    Ok((result?, frame))
}

/// Fills the parameters' slots, and gives the arguments that are left.
#[inline]
fn place_arguments<Given: Iterator<Item = Value> + Clone>(
    m: &mut Machine,
    mut given: Given,
    parameters: u32,
    slots: &mut Vec<Value>,
) -> Given {
    while slots.len() < parameters as usize {
        match given.next() {
            // After an argument that may be absent, any of the rest may be in any place.
            Some(Value::Maybe(maybe)) => {
                let rest = given.clone().chain([maybe.value.clone(), Value::Undefined]);
                let any = m.any_of(rest, &maybe.guard);
                slots.resize_with(parameters as usize, || any.another());
            }
            value => slots.push(value.unwrap_or_default()),
        }
    }
    given
}

fn arguments_object(m: &mut Machine, arguments: &Arguments) -> Value {
    let items = Kind::List(arguments.positional.to_vec());
    let id = m.allocate(Some(m.runtime.prototypes.object), items);
    let keys = &m.runtime.keys;
    let properties = &mut m.heap.edit(id).properties;
    properties.define(&keys.arguments, true.into(), Flags::HIDDEN);
    properties.define(&keys.iterator, m.runtime.array_iterator.clone(), Flags::HIDDEN);
    id.into()
}
