//! Futures, which run when they are awaited, and tasks and threads, which run when they are spawned.

use std::rc::Rc;

use super::values::{Presence, Values};
use super::{Special, calls};
use crate::Machine;
use crate::engine::{Flow, Signal, Value, cause};

/// A future that calls the function.
pub fn future(m: &mut Machine, function: Value, arguments: Vec<Value>) -> Value {
    m.new_special(Special::Future(function, arguments.into()))
}

/// A future that finishes only when the program is ending.
pub fn endless(m: &mut Machine) -> Value {
    m.new_special(Special::Endless)
}

pub fn is_endless(m: &Machine, value: &Value) -> bool {
    matches!(m.special(value), Some(Special::Endless))
}

/// `value.await`. The models give most results as they are, without a future around them.
pub fn finish(m: &mut Machine, value: Value) -> Flow {
    let future = m.read(value.clone());
    if future.has_alternatives() {
        return m.split(&future, &mut finish);
    }
    match m.special(&future).cloned() {
        Some(Special::Future(function, arguments)) => calls::call(m, &function, arguments.to_vec()),
        Some(Special::Endless) => Err(Signal::Stuck),
        Some(Special::Spawned(outcome, task)) => {
            task.into_iter().for_each(|task| m.wait_for(task));
            match outcome.get(0) {
                Value::Null => Err(Signal::Stuck),
                outcome => Ok(outcome),
            }
        }
        _ => Ok(value),
    }
}

/// Runs a future as a task, and gives its handle.
pub fn spawn(m: &mut Machine, future: &Value) -> Flow {
    let outcome = m.heap.frame(None, vec![Value::Null], 1);
    let Some(function) = future.as_object() else { return Ok(m.some(future.clone())) };
    let task = m.spawn_function(function, &mut |m| {
        let result = catch_unwind(m, future)?;
        m.heap.store(&outcome, 0, result);
        Ok(Value::Undefined)
    })?;
    Ok(m.new_special(Special::Spawned(Rc::clone(&outcome), task)))
}

/// Awaits a future, and gives its panic as an error.
pub fn catch_unwind(m: &mut Machine, future: &Value) -> Flow {
    let mut run = |m: &mut Machine| finish(m, future.clone()).map(|value| m.some(value));
    m.catching(&mut run, &mut |m, panic| Ok(m.error(panic)))
}

/// What an empty channel gives. A task has run ahead of those who may yet send.
pub fn receive_later(m: &mut Machine) -> Flow {
    m.runtime.outside_contacts += 1;
    match m.current_task() {
        Some(_) => Ok(m.unknown(cause::ORDER, "depends on what is sent to a task")),
        None => Err(Signal::Stuck),
    }
}

/// `select!`: awaits each future on a path of its own, and goes on with the one at that position.
/// A future that is ready comes before one that waits for the world outside.
pub fn select(
    m: &mut Machine,
    count: usize,
    future: &dyn Fn(&mut Machine, usize) -> Flow,
    then: &dyn Fn(&mut Machine, usize, Value) -> Flow,
) -> Flow {
    let guard = m.cause(cause::ORDER, "depends on which future of a `select!` is first");
    let positions: Vec<Value> = (0..count as i64).map(Value::Int).collect();
    let is_one_ready = std::cell::Cell::new(false);
    let round = |m: &mut Machine, takes_any: bool| {
        m.for_one_of(&positions, &guard, &mut |m, at| {
            let Value::Int(at) = at else { return Err(Signal::Dropped) };
            let before = (m.has_started(), m.requests_made());
            let result = future(m, at as usize).and_then(|future| finish(m, future));
            let has_progressed = before != (m.has_started(), m.requests_made());
            let is_known = |value: &Value| !matches!(m.outcome(value), Presence::Unknown(..));
            let is_ready = has_progressed || result.as_ref().is_ok_and(is_known);
            is_one_ready.set(is_one_ready.get() || is_ready);
            match result {
                Ok(_) | Err(Signal::Stuck) if !is_ready && !takes_any => Err(Signal::Dropped),
                result => then(m, at as usize, result?),
            }
        })
    };
    m.fork(&guard, &mut |m| round(m, false), &mut |m| {
        if is_one_ready.get() { Err(Signal::Dropped) } else { round(m, true) }
    })
}
