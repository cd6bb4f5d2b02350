//! Tasks. One that has never had to wait is its result.

use super::{Machine, Net, call_delegate, record, type_of};
use crate::engine::{Arguments, Flow, Pause, Side, Task, Value, cause};

const PENDING: &str = "PendingTask";
const RESULT: &str = "<result>";
const TASK: &str = "<task>";

/// Runs the body of an `async` method, whose caller may go on before it ends.
pub fn run_async(m: &mut Machine, body: Side<Net>) -> Flow {
    let (result, task) = m.pausable(body);
    let Some(task) = task else { return result };
    let result = result.inspect_err(|_| m.take_turn(task))?;
    Ok(record(m, PENDING, vec![(RESULT.into(), result), (TASK.into(), Value::Int(task.0.into()))]))
}

/// `Task.Run`.
pub fn spawn(m: &mut Machine, function: &Value) -> Flow {
    let unfinished = m.unknown(cause::ORDER, "a task may not finish");
    let pending = record(m, PENDING, vec![(RESULT.into(), unfinished)]);
    let set = |m: &mut Machine, key: &str, value: Value| {
        pending.objects().for_each(|id| m.heap.edit(id).properties.set(&key.into(), value.clone()));
        Ok(Value::Null)
    };
    let task = m.spawn(&mut |m| {
        let result = call_delegate(m, function, Arguments::default())?;
        let result = finish(m, result)?;
        set(m, RESULT, result)
    })?;
    set(m, TASK, task.map_or(Value::Null, |task| Value::Int(task.0.into())))?;
    Ok(pending)
}

pub fn is_pending(m: &Machine, value: &Value) -> bool {
    value.objects().any(|id| type_of(m, &id.into()).is_some_and(|ty| ty.is(PENDING)))
}

/// Waits for a task, and gives its result. Any other value is its own.
pub fn finish(m: &mut Machine, value: Value) -> Flow {
    if !is_pending(m, &value) {
        return Ok(value);
    }
    let Some(id) = value.as_object() else { return m.split_defined(&value, &mut finish) };
    if let Some(&Value::Int(task)) = m.heap[id].properties.named(TASK) {
        m.wait_for(Task(task as u32));
    }
    let result = m.heap[id].properties.named(RESULT).cloned().unwrap_or_default();
    if let Some(cause) = result.doubt().filter(|cause| *cause.kind == *cause::ORDER) {
        m.may_fail(cause);
    }
    Ok(result)
}

/// `await`. A library's task may take any time.
pub fn wait(m: &mut Machine, value: Value) -> Flow {
    if value.doubt().is_some() && value.objects().next().is_none() {
        m.pause(Pause::Long);
    }
    finish(m, value)
}
