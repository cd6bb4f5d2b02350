//! `await`, and the tasks and threads of the standard library's models.

use super::objects::{self, *};
use super::{Table, attributes, calls, deeper, functions, generators, unknowns};
use crate::M;
use crate::engine::{Arguments, Flow, Kind, Pause, Signal, Task, Value, cause};

/// A program that sleeps more often than this may be waiting for something that never comes.
const PATIENT_NAPS: u32 = 30;
const MOST_TASKS: u32 = 200;
const MOST_NAPS: u32 = 3_000;

pub fn await_value(m: &mut M, value: Value) -> Flow {
    split!(m, value => await_value(m, value));
    let value = unknowns::used(m, value);
    let Some(id) = value.as_object() else {
        if value.doubt().is_some() && !m.runtime.is_in_model {
            generators::pause(m)?;
        }
        return Ok(value);
    };
    match objects::special(m, &value).cloned() {
        Some(Special::Coroutine(closure, frame)) => {
            m.heap.edit(id).kind = Kind::Special(Special::Awaited);
            m.runtime.coroutines += 1;
            let result = functions::enter(m, &closure, &frame);
            m.runtime.coroutines -= 1;
            result
        }
        Some(Special::Awaited) => {
            Ok(m.unknown(cause::UNMODELLED_FEATURE, "a coroutine is awaited twice"))
        }
        _ if let Some(method) = attributes::lookup_named(m, class_of(m, &value), "_awaited") => {
            deeper(m, |m| calls::apply(m, method, [value]))
        }
        _ if let Some(method) = attributes::lookup_named(m, class_of(m, &value), "__await__") => {
            let steps = deeper(m, |m| calls::apply(m, method, [value]))?;
            if class_of(m, &steps) == COROUTINE {
                return await_value(m, steps);
            }
            generators::pause(m)?;
            m.items(&steps)?;
            Ok(generators::result(m, &steps))
        }
        _ => Ok(value),
    }
}

fn handle(task: Option<Task>) -> Value {
    task.map_or(Value::Null, |task| Value::Int(task.0.into()))
}

fn run(m: &mut M, function: &Value) -> Flow {
    let generators = std::mem::take(&mut m.runtime.generators);
    m.runtime.tasks += 1;
    let result = calls::apply(m, function.clone(), []).and_then(|it| await_value(m, it));
    m.runtime.tasks -= 1;
    m.runtime.generators = generators;
    result
}

fn spawn(m: &mut M, arguments: Arguments) -> Flow {
    m.runtime.spawned += 1;
    if m.runtime.spawned > MOST_TASKS {
        m.skip(cause::LIMIT, "start-up makes too many tasks".to_owned());
        return Ok(Value::Null);
    }
    m.spawn(&mut |m| run(m, &arguments.get(0))).map(handle)
}

/// `overlap(function)`: runs it now, and from its first wait on as a task. Its errors are the
/// caller's, who goes on even if it waits for ever.
fn overlap(m: &mut M, arguments: Arguments) -> Flow {
    let mut held = None;
    let mut error = None;
    let mut body = |m: &mut M| {
        let (result, failures) = m.holding_failures(&mut |m| run(m, &arguments.get(0)));
        held = failures;
        if let Err(Signal::Throw(thrown)) = &result {
            error = Some(thrown.clone());
        }
        result
    };
    let (result, task) = m.pausable(&mut |m| m.to_any_end(&mut body));
    result?;
    held.into_iter().for_each(|failures| m.raise_failures(failures));
    error.map_or(Ok(handle(task)), |error| Err(Signal::Throw(error)))
}

fn sleep(m: &mut M, _: Arguments) -> Flow {
    generators::pause(m)?;
    m.runtime.naps += 1;
    if m.runtime.naps > MOST_NAPS {
        m.skip(cause::LIMIT, "the program sleeps too often".to_owned());
        return Err(Signal::Stuck);
    }
    // A server in another thread may answer meanwhile.
    let is_beside_server = m.has_started() && m.runtime.tasks == 0 && m.runtime.coroutines == 0;
    if m.runtime.naps > PATIENT_NAPS || is_beside_server {
        let cause = m.cause(cause::ORDER, "depends on how long the program waits");
        m.perhaps(&cause, &mut |_| Err(Signal::Stuck))?;
    }
    Ok(Value::Null)
}

pub const RUNTIME: Table = &[
    ("spawn", spawn),
    ("overlap", overlap),
    ("wait_for", |m, a| {
        if let Value::Int(task) = a.get(0) {
            m.wait_for(Task(task as u32));
        }
        Ok(Value::Null)
    }),
    ("hand_over", |m, _| {
        let task = m.current_task();
        if task.is_some() {
            m.pause(Pause::Long);
        }
        Ok(handle(task))
    }),
    ("is_in_task", |m, _| Ok((m.runtime.tasks > 0).into())),
    ("sleep", sleep),
    ("pause", |m, _| generators::pause(m).map(|()| Value::Null)),
    ("is_in_coroutine", |m, _| Ok((m.runtime.coroutines > 0).into())),
    ("wait_for_ever", |_, _| Err(Signal::Stuck)),
];
