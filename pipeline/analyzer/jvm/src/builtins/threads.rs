//! Threads, executors and coroutines.

use mcp_passport_analyzer_engine::Task;

use super::{Answer, Miss};
use crate::prelude::*;
use crate::runtime::{calls, escape};

/// A hand-written server answers a request on whichever thread it likes.
fn is_answering(m: &Machine) -> bool {
    m.requests_made() != Some(0)
}

/// What a thread's constructor is given to run.
pub fn task_among(m: &Machine, args: &Args) -> Value {
    let is_task = |value: &&Value| calls::may_be_callable(m, value) || m.class_of(value).is_some();
    args.all().find(is_task).cloned().unwrap_or(Value::Null)
}

/// Hands a function, or an object with a `run` method, to another thread.
pub fn start(m: &mut Machine, task: &Value) -> Flow {
    const REASON: &str = "depends on when another thread runs";
    if is_answering(m) && !task.is_nullish() {
        m.to_any_end(&mut |m| m.apply(task, &[]))?;
    } else {
        let is_entry = |m: &Machine, function: &Value| match m.special_in(function) {
            Some(Special::Bound(bound)) => matches!(&*bound.method.name, "run" | "call"),
            _ => true,
        };
        for function in escape::functions_in(m, task) {
            if is_entry(m, &function) {
                m.call_any_time(&function, REASON)?;
            }
        }
    }
    Ok(Unknown::new(m.cause(cause::ORDER, REASON), Sort::Defined).into())
}

/// `launch` and `async`. A coroutine `is_child` of the scope that is running, or of another.
pub fn launch(m: &mut Machine, function: &Value, is_child: bool) -> Flow {
    let unfinished = m.unknown(cause::ORDER, "a coroutine may not finish");
    let job = m.library_object("Job", &[("value", unfinished)]);
    let run = &mut |m: &mut Machine| {
        let value = m.apply(function, &[])?;
        m.set(&job, "value", value);
        Ok(Value::Null)
    };
    if is_answering(m) {
        m.to_any_end(run)?;
    } else if let Some(task) = m.spawn(run)? {
        m.set(&job, "task", Value::Int(task.0.into()));
        m.runtime.children.extend(is_child.then_some(task));
    }
    Ok(job)
}

/// Runs a function, and waits for the coroutines that it launches.
fn in_scope(m: &mut Machine, function: &Value) -> Flow {
    let earlier = m.runtime.children.len();
    let result = m.apply(function, &[]);
    m.runtime.children.split_off(earlier).into_iter().for_each(|task| m.wait_for(task));
    result
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let function = a.last();
    let takes_function = calls::is_callable(m, &function);
    Ok(match name {
        "runBlocking" | "withContext" | "coroutineScope" | "supervisorScope" if takes_function => {
            in_scope(m, &function)?
        }
        "withTimeout" if takes_function => {
            m.may_fail(&m.cause(cause::ORDER, "depends on how long something takes"));
            in_scope(m, &function)?
        }
        "launch" | "async" if takes_function => launch(m, &function, true)?,
        "Thread.sleep" | "delay" => sleep(m)?,
        _ if name.starts_with("TimeUnit.") && name.ends_with(".sleep") => sleep(m)?,
        "Thread.currentThread" => m.library_object("Thread", &[("is current", true.into())]),
        _ if name.starts_with("Executors.new") => m.library_object("Executor", &[]),
        _ => return Err(Miss::Absent),
    })
}

fn sleep(m: &mut Machine) -> Flow {
    m.may_be_late("depends on whether the lists are asked for during a sleep")
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    Ok(match (m.tag(this), name) {
        ("Thread", "start") => start(m, &m.get(this, "task"))?,
        ("Thread", "run") => m.apply(&m.get(this, "task"), &[])?,
        ("Thread", "join") if a.len() == 0 && m.get(this, "is current").is(&true.into()) => {
            return Err(Signal::Stuck.into());
        }
        ("Thread", "isInterrupted") => false.into(),
        ("Thread", "getContextClassLoader") => {
            m.special(Special::Type(Type::library("ClassLoader")))
        }
        ("Executor", "execute" | "submit") => start(m, &a.get(0))?,
        ("Job", "await" | "join") => {
            if let Value::Int(task) = m.get(this, "task") {
                m.wait_for(Task(task as u32));
            }
            let value = m.get(this, "value");
            if let Some(cause) = value.doubt().filter(|_| name == "await") {
                m.may_fail(cause);
            }
            value
        }
        _ => return Err(Miss::Absent),
    })
}
