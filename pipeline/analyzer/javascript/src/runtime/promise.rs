//! Async code runs eagerly: an async function runs to its end and gives a settled promise.
//!
//! Pending promises and timers are in `models/javascript/runtime/promise.ts`, which shares these
//! fields.

use super::{call, modules, object};
use crate::Machine;
use crate::engine::{Arguments, Flags, Flow, ObjectId, Signal, Value};

const FULFILLED: f64 = 1.0;
const REJECTED: f64 = 2.0;

pub fn is_promise(m: &Machine, id: ObjectId) -> bool {
    m.heap[id].properties.get(&m.runtime.keys.state).is_some()
}

/// The promise of a finished async call.
pub fn from_result(m: &mut Machine, result: Flow) -> Flow {
    let (state, outcome) = match result {
        Ok(Value::Object(id)) if is_promise(m, id) => return Ok(id.into()),
        Ok(value) => (FULFILLED, value),
        Err(Signal::Throw(error)) => {
            m.note_caught(&error);
            (REJECTED, error)
        }
        Err(signal) => return Err(signal),
    };
    let id = m.allocate_record(Some(m.runtime.prototypes.promise), 2);
    let properties = &mut m.heap.edit(id).properties;
    properties.define(&m.runtime.keys.state, Value::Float(state), Flags::HIDDEN);
    properties.define(&m.runtime.keys.outcome, outcome, Flags::HIDDEN);
    if state == REJECTED && m.is_certain() {
        m.runtime.unhandled.push(id);
    }
    Ok(id.into())
}

/// `await`.
pub fn await_value(m: &mut Machine, value: Value) -> Flow {
    let Value::Object(id) = value else { return Ok(value) };
    let field =
        |key| m.heap[id].properties.get(key).map(|property| property.value.clone().present());
    match (field(&m.runtime.keys.state), field(&m.runtime.keys.outcome)) {
        (Some(Value::Float(FULFILLED)), Some(outcome)) => Ok(outcome),
        (Some(Value::Float(REJECTED)), Some(error)) => {
            m.runtime.unhandled.retain(|rejected| *rejected != id);
            Err(Signal::Throw(error))
        }
        (None, _)
            if !object::chain(m, id)
                .any(|link| m.heap[link].properties.named("then").is_some()) =>
        {
            Ok(value)
        }
        _ => {
            let wait = modules::runtime_export(m, "promise.ts", "waitFor")?;
            call::call(m, &wait, Arguments::new(Value::Undefined, [value]))
        }
    }
}

/// The error of the first rejected promise that nothing handled, which ends a Node process.
pub fn unhandled_error(m: &Machine) -> Option<Value> {
    let id = m.runtime.unhandled.first()?;
    Some(m.heap[*id].properties.get(&m.runtime.keys.outcome)?.value.clone())
}
