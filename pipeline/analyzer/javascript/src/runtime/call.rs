//! Calls, `new` and classes.

use std::rc::Rc;

use super::{JavaScript, Role, Special, iterate, object, promise, type_error, unknowns};
use crate::Machine;
use crate::engine::{
    Arguments, Flags, Flow, Frame, Function, Hint, Kind, ObjectId, Str, Value, cause,
};

pub fn is_callable(m: &Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| match m.heap[id].kind {
        Kind::Closure(..) | Kind::Native(_) | Kind::Special(Special::Bound(_)) => true,
        Kind::Special(Special::Proxy { target, .. }) => is_callable(m, &target.into()),
        _ => false,
    })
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

/// A method that is not there is more often missing from a model than from the real thing.
#[cold]
fn missing_method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
    match m.unknown(cause::UNMODELLED_FEATURE, format!("the method `{name}` is not modelled")) {
        Value::Unknown(receiver) => unknowns::method(
            m,
            &receiver,
            name,
            Arguments { this: Value::Unknown(receiver.clone()), ..arguments },
        ),
        other => Ok(other),
    }
}

#[inline]
pub fn call(m: &mut Machine, callee: &Value, arguments: Arguments) -> Flow {
    if let Value::Object(id) = callee {
        match &m.heap[*id].kind {
            Kind::Closure(function, scope)
                if matches!(function.signature.role, Role::Arrow | Role::Plain) =>
            {
                return enter(
                    m,
                    *id,
                    &function.clone(),
                    scope.clone(),
                    arguments,
                    Value::Undefined,
                )
                .map(|(value, _)| value);
            }
            Kind::Native(native) => return native(m, arguments),
            _ => {}
        }
    }
    call_unusual(m, callee, arguments)
}

fn call_unusual(m: &mut Machine, callee: &Value, arguments: Arguments) -> Flow {
    let id = match callee {
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => {
            return m.fork(
                &unknown.cause,
                &mut |m| call(m, &id.into(), arguments.clone()),
                &mut |_| Err(crate::engine::Signal::Stuck),
            );
        }
        Value::Unknown(unknown) => return unknowns::call(m, unknown, arguments, false),
        Value::Object(id) if is_callable(m, callee) => *id,
        _ => {
            return Ok(
                m.unknown(cause::UNMODELLED_FEATURE, "calls a function that is not modelled")
            );
        }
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
            let trapped = object::trap(
                m,
                handler,
                "apply",
                [target.into(), arguments.this.clone(), list.into()],
            );
            trapped.unwrap_or_else(|| call(m, &target.into(), arguments))
        }
        // A class called without `new`: `Error("…")`, or `Base.call(this)` on a class that models
        // an old-style one.
        _ => match arguments.this.as_object().filter(|this| is_instance(m, *this, id)) {
            Some(this) => initialize(m, id, arguments, callee, Some(this)),
            None => construct(m, callee, arguments, callee),
        },
    }
}

fn is_instance(m: &Machine, id: ObjectId, class: ObjectId) -> bool {
    let prototype = m.heap[class]
        .properties
        .get(&m.runtime.keys.prototype)
        .and_then(|field| field.value.as_object());
    object::chain(m, id).any(|link| Some(link) == prototype)
}

/// Runs a function's body, and gives its result and its frame.
#[inline]
fn enter(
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
    let all = (signature.uses_arguments.get() && !is_arrow)
        .then(|| object::new_array(m, arguments.positional.to_vec()));
    let mut slots = Vec::with_capacity(slot_count as usize);
    let mut given = arguments.positional.into_iter();
    slots.extend(given.by_ref().take(signature.parameters as usize).map(Value::present));
    slots.resize(signature.parameters as usize, Value::Undefined);
    if signature.has_rest {
        slots.push(object::new_array(m, given.collect()).into());
    }
    if !is_arrow {
        slots.extend([
            arguments.this,
            id.into(),
            new_target,
            all.map_or(Value::Undefined, Value::from),
        ]);
    }
    let frame = m.heap.frame(Some(scope), slots, slot_count);
    let value = if signature.is_generator {
        iterate::run_generator(m, function, &frame)?
    } else if signature.is_async {
        let result = m.invoke(function, &frame);
        promise::from_result(m, result)?
    } else {
        m.invoke(function, &frame)?
    };
    Ok((value, frame))
}

pub fn construct(m: &mut Machine, class: &Value, arguments: Arguments, new_target: &Value) -> Flow {
    let id = match class {
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => {
            return construct(m, &id.into(), arguments, &id.into());
        }
        Value::Unknown(unknown) => return unknowns::call(m, unknown, arguments, true),
        Value::Object(id) if is_callable(m, class) => *id,
        _ => return type_error(m, "constructs something that is not a class".to_owned()),
    };
    match &m.heap[id].kind {
        Kind::Special(Special::Bound(bound)) => {
            let target = bound.0.clone();
            let mut all = bound.1.clone();
            all.positional.extend(arguments.positional);
            construct(m, &target, all, &target)
        }
        &Kind::Special(Special::Proxy { target, handler }) => {
            let list = object::new_array(m, arguments.positional.to_vec());
            let trapped =
                object::trap(m, handler, "construct", [target.into(), list.into(), target.into()]);
            trapped.unwrap_or_else(|| construct(m, &target.into(), arguments, new_target))
        }
        _ => initialize(m, id, arguments, new_target, None),
    }
}

fn new_instance(m: &mut Machine, new_target: &Value) -> Flow<ObjectId> {
    let prototype = object::get(m, new_target, &m.runtime.keys.prototype.clone())?;
    let this =
        m.allocate_record(Some(prototype.as_object().unwrap_or(m.runtime.prototypes.object)), 4);
    if prototype.doubt().is_some() {
        object::set_parent(m, this, &prototype);
    }
    Ok(this)
}

fn initialize(
    m: &mut Machine,
    class: ObjectId,
    mut arguments: Arguments,
    new_target: &Value,
    this: Option<ObjectId>,
) -> Flow {
    let closure = match &m.heap[class].kind {
        Kind::Closure(function, scope) => Some((function.clone(), scope.clone())),
        _ => None,
    };
    let role = closure.as_ref().map_or(Role::Plain, |(function, _)| function.signature.role);
    let has_parent = m.heap[class].parent != Some(m.runtime.prototypes.function);
    arguments.this = match (role, this) {
        (_, Some(this)) => this.into(),
        (Role::DerivedConstructor, _) => Value::Undefined,
        (Role::ImplicitConstructor, _) if has_parent => {
            let passed = std::mem::take(&mut arguments);
            m.deeper(|m| construct_parent(m, &class.into(), passed, new_target))?
        }
        _ => new_instance(m, new_target)?.into(),
    };
    if role == Role::Constructor {
        set_fields(m, class, &arguments.this)?;
    }
    let (result, this) = match closure {
        Some((function, scope)) => {
            let (result, frame) = enter(m, class, &function, scope, arguments, new_target.clone())?;
            let this_slot = function.signature.parameters + u32::from(function.signature.has_rest);
            (result, if role == Role::Arrow { Value::Undefined } else { frame.get(this_slot) })
        }
        None => {
            let this = arguments.this.clone();
            (call(m, &class.into(), arguments)?, this)
        }
    };
    Ok(if matches!(result, Value::Object(_)) { result } else { this })
}

fn set_fields(m: &mut Machine, class: ObjectId, this: &Value) -> Flow<()> {
    if let Some(initializer) = m.heap[class].properties.get(&m.runtime.keys.fields) {
        call(m, &initializer.value.clone(), Arguments::new(this.clone(), []))?;
    }
    Ok(())
}

/// `super(…)`: builds the instance through the parent class, then sets this class's fields.
pub fn construct_parent(
    m: &mut Machine,
    class: &Value,
    arguments: Arguments,
    new_target: &Value,
) -> Flow {
    let Value::Object(class) = *class else { return Ok(class.clone()) };
    let parent = m.heap[class].parent.map_or(Value::Undefined, Value::from);
    let this = if is_callable(m, &parent) {
        construct(m, &parent, arguments, new_target)?
    } else {
        if let Some(dependency) =
            parent.as_object().and_then(|id| m.heap[id].open.as_ref()?.dependency.as_ref())
        {
            m.seen.called_dependencies.insert(dependency.to_string());
        }
        new_instance(m, new_target)?.into()
    };
    set_fields(m, class, &this)?;
    Ok(this)
}

/// Links a constructor to its parent class and its field initializer.
pub fn make_class(
    m: &mut Machine,
    constructor: Value,
    parent: Option<Value>,
    fields: Option<Value>,
) -> Flow {
    let Value::Object(class) = constructor else { return Ok(constructor) };
    let key = m.runtime.keys.prototype.clone();
    let prototype = object::get(m, &constructor, &key)?;
    if let (Some(parent), Value::Object(prototype)) = (parent, prototype) {
        let parent = match parent {
            Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => id.into(),
            Value::Undefined => m.unknown(
                cause::UNMODELLED_FEATURE,
                "a class extends something that is not modelled",
            ),
            parent => parent,
        };
        let inherited =
            if parent.is_nullish() { Value::Null } else { object::get(m, &parent, &key)? };
        object::set_parent(m, prototype, &inherited);
        object::set_parent(m, class, &parent);
    }
    if let Some(fields) = fields {
        let key = m.runtime.keys.fields.clone();
        object::define(m, class, &key, fields, Flags::HIDDEN);
    }
    Ok(constructor)
}
