//! Iteration and generators.
//!
//! A generator runs to its end when it is called, and `yield` waits for a promise as `await` does.
//! That is also how compilers turn async functions into generators, so their output needs nothing
//! more.

use std::rc::Rc;

use super::{JavaScript, SPECIAL_KEY, call, object, promise, type_error, well_known_symbol};
use crate::Machine;
use crate::builtins::collections;
use crate::engine::walk::{self, Visit};
use crate::engine::{
    Arguments, Flags, Flow, Frame, Function, Kind, ObjectId, Signal, Value, cause,
};

/// An endless generator is left after this many values.
const MOST_YIELDS: usize = 10_000;

/// A built-in iterator: a list that loses each item as it is taken.
pub fn new_iterator(m: &mut Machine, items: Vec<Value>) -> ObjectId {
    m.allocate(Some(m.runtime.prototypes.iterator), Kind::List(items))
}

fn is_iterator(m: &Machine, id: ObjectId) -> bool {
    m.heap[id].parent == Some(m.runtime.prototypes.iterator)
}

/// `for…of`, which sees what its body does to an array, map or set.
pub fn each(m: &mut Machine, iterable: &Value, visit: Visit<JavaScript>) -> Flow<()> {
    match iterable.as_object().map(|id| (id, &m.heap[id].kind)) {
        Some((id, Kind::List(_))) if !is_iterator(m, id) => walk::list(m, id, visit),
        Some((id, Kind::Map(_))) => collections::each(m, id, visit),
        _ => m.for_each(iterable, visit),
    }
}

pub fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
    let id = match iterable {
        Value::Object(id) => *id,
        Value::Str(text) => return Ok(text.chars().map(|c| c.to_string().into()).collect()),
        _ => return not_iterable(m),
    };
    match &m.heap[id].kind {
        Kind::List(_) if is_iterator(m, id) => {
            return Ok(m.heap.edit(id).list_mut().map(std::mem::take).unwrap_or_default());
        }
        Kind::List(items) => return Ok(items.clone()),
        Kind::Map(_) => return Ok(collections::default_items(m, id)),
        _ => {}
    }
    let names = [m.runtime.keys.iterator.clone(), well_known_symbol("asyncIterator")];
    let Some(name) = names.iter().find(|name| object::lookup(m, id, name).is_some()) else {
        let open = object::chain(m, id).find_map(|link| m.heap[link].open.clone());
        return match (object::proxy(m, id), &open) {
            (Some((target, _)), _) => items(m, &target.into()),
            (_, Some(cause)) => Ok(vec![Value::any_entries(cause)]),
            _ => not_iterable(m),
        };
    };
    match call::method(m, name, Arguments::new(iterable.clone(), []))? {
        Value::Object(iterator) if m.heap[iterator].list().is_none() => drain(m, iterator),
        iterator => m.items(&iterator),
    }
}

fn not_iterable(m: &mut Machine) -> Flow<Vec<Value>> {
    let unknown = type_error(m, "iterates over something that is not iterable".to_owned())?;
    m.items(&unknown)
}

fn drain(m: &mut Machine, iterator: ObjectId) -> Flow<Vec<Value>> {
    let [next, done, value] = ["next", "done", "value"].map(Into::into);
    let mut items = Vec::new();
    while items.len() < MOST_YIELDS {
        let step = call::method(m, &next, Arguments::new(iterator.into(), []))?;
        let step = promise::await_value(m, step)?;
        let is_done = object::get(m, &step, &done)?;
        match m.decide(&is_done)? {
            Ok(true) => return Ok(items),
            Ok(false) => items.push(object::get(m, &step, &value)?),
            Err(unknown) => return Ok([items, vec![Value::any_entries(&unknown.cause)]].concat()),
        }
    }
    items.push(Value::any_entries(&m.cause(cause::LIMIT, "an iterator does not end")));
    Ok(items)
}

pub fn to_array(m: &mut Machine, iterable: Value) -> Flow {
    if iterable.as_object().is_some_and(|id| m.heap[id].list().is_some()) {
        return Ok(iterable);
    }
    let items = m.items(&iterable)?;
    Ok(object::new_array(m, items).into())
}

/// What `for await` visits.
pub fn awaited_items(m: &mut Machine, iterable: Value) -> Flow {
    let items = m
        .items(&iterable)?
        .into_iter()
        .map(|item| promise::await_value(m, item))
        .collect::<Flow<_>>()?;
    Ok(object::new_array(m, items).into())
}

/// What `for…in` visits.
pub fn inherited_keys(m: &mut Machine, target: Value) -> Flow {
    let target = if target.as_str().is_some() { to_array(m, target)? } else { target };
    let Value::Object(id) = target else {
        return Ok(if target.doubt().is_some() {
            target
        } else {
            object::new_array(m, Vec::new()).into()
        });
    };
    let mut keys: Vec<Value> = Vec::new();
    for (depth, link) in object::chain(m, id).collect::<Vec<_>>().into_iter().enumerate() {
        for (key, guard) in object::own_keys(m, link, false)? {
            let is_shadowed = depth > 0 && m.heap[id].properties.get(&key).is_some();
            if !is_shadowed && !key.starts_with(SPECIAL_KEY) {
                keys.push(guard.iter().fold(key.into(), Value::maybe));
            }
        }
    }
    keys.extend(m.heap[id].open.iter().map(Value::any_entries));
    Ok(object::new_array(m, keys).into())
}

pub fn run_generator(
    m: &mut Machine,
    function: &Rc<Function<JavaScript>>,
    frame: &Rc<Frame>,
) -> Flow {
    let iterator = new_iterator(m, Vec::new());
    m.runtime.yields.push(iterator);
    let result = m.invoke(function, frame);
    m.runtime.yields.pop();
    match result {
        Ok(value) => {
            object::define(m, iterator, &m.runtime.keys.outcome.clone(), value, Flags::HIDDEN)
        }
        Err(Signal::Suspend(_)) => {
            let rest = Value::any_entries(&m.cause(cause::LIMIT, "a generator does not end"));
            m.heap.edit(iterator).list_mut().into_iter().for_each(|items| items.push(rest.clone()));
        }
        Err(signal) => return Err(signal),
    }
    Ok(iterator.into())
}

fn give(m: &mut Machine, values: Vec<Value>) -> Flow<()> {
    let Some(items) =
        m.runtime.yields.last().and_then(|iterator| m.heap.edit(*iterator).list_mut())
    else {
        return Ok(());
    };
    items.extend(values);
    if items.len() >= MOST_YIELDS { Err(Signal::Suspend(Value::Undefined)) } else { Ok(()) }
}

pub fn yield_one(m: &mut Machine, value: Value) -> Flow {
    let value = promise::await_value(m, value)?;
    give(m, vec![value.clone()])?;
    Ok(value)
}

pub fn yield_all(m: &mut Machine, iterable: Value) -> Flow {
    let items = m.items(&iterable)?;
    give(m, items)?;
    object::get(m, &iterable, &m.runtime.keys.outcome.clone())
}
