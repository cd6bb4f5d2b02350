//! Generators. One is run to its end when it is first asked, and its items are then handed out.

use std::cell::Cell;
use std::rc::Rc;

use super::object::{set_slot, slot};
use super::{Mode, Special, errors, iterate, object, promise};
use crate::engine::{
    Ahead, Arguments, End, Flow, Frame, Kind, ObjectId, Pause, RETURN, Signal, Task, Type, Unknown,
    Value, cause,
};
use crate::{Machine, Node};

/// A generator function's statements, without its parameters.
pub struct Code {
    pub body: Node,
    pub mode: Mode,
    pub is_async: bool,
    /// It is written as an argument, as compilers write an async function for an older runtime.
    pub is_argument: bool,
    pub facts: Rc<Facts>,
}

/// How the body could tell what its reader does.
#[derive(Default)]
pub struct Facts {
    pub uses_sent_values: Cell<bool>,
    pub has_try: Cell<bool>,
    pub delegates: Cell<bool>,
}

pub struct Body {
    code: Rc<Code>,
    pub frame: Rc<Frame>,
}

/// Where the items of a running generator go.
#[derive(Clone)]
pub enum Sink {
    /// The list, and after how many items its only reader closes the generator.
    Items(ObjectId, Option<usize>, bool),
    /// Each item is awaited, and sent back in.
    Awaiter,
}

pub enum Step {
    /// It may be an entry in doubt.
    Item(Value),
    Done(Value),
}

pub fn new(m: &mut Machine, code: &Rc<Code>, frame: &Rc<Frame>, function: &Value) -> Flow {
    let prototypes = m.runtime.prototypes;
    let usual = if code.is_async { prototypes.async_generator } else { prototypes.generator };
    let own = object::get(m, function, &m.runtime.keys.prototype.clone())?.as_object();
    let body = Rc::new(Body { code: code.clone(), frame: frame.clone() });
    Ok(m.allocate(Some(own.unwrap_or(usual)), Kind::Special(Special::Generator(body))).into())
}

fn body_of(m: &Machine, value: &Value) -> Option<(ObjectId, Rc<Body>)> {
    match &m.heap[value.as_object()?].kind {
        Kind::Special(Special::Generator(body)) => Some((value.as_object()?, body.clone())),
        _ => None,
    }
}

pub fn is_generator(m: &Machine, value: &Value) -> bool {
    body_of(m, value).is_some()
}

fn run_body(m: &mut Machine, body: &Body, sink: Sink) -> Flow {
    let outer = std::mem::replace(&mut m.runtime.mode, body.code.mode);
    m.runtime.sinks.push(sink);
    let result = m.deeper(|m| m.run_body(&body.code.body, &body.frame));
    m.runtime.sinks.pop();
    m.runtime.mode = outer;
    result
}

/// The list of a generator's items, which also holds how it ended and how far it has been read.
fn new_run(m: &mut Machine, generator: ObjectId) -> ObjectId {
    let keys = m.runtime.keys.clone();
    let run = m.allocate(None, Kind::List(Vec::new()));
    super::synchronize(m, run);
    set_slot(m, generator, &keys.run, run.into());
    run
}

fn start(
    m: &mut Machine,
    generator: ObjectId,
    body: &Body,
    limit: Option<usize>,
) -> Flow<ObjectId> {
    let keys = m.runtime.keys.clone();
    let run = new_run(m, generator);
    let is_async = body.code.is_async;
    let (end, ahead) = m.run_ahead(&mut |m| {
        let result = run_body(m, body, Sink::Items(run, limit, is_async));
        let result = result.and_then(|it| if is_async { promise::wait(m, it) } else { Ok(it) });
        if is_async {
            note_task(m, run, usize::MAX);
        }
        result
    })?;
    match end {
        End::Returned(value) => set_slot(m, run, &keys.fulfilled, value),
        End::Threw(error) => set_slot(m, run, &keys.rejected, error),
        End::Unknown(rest) => {
            m.heap.edit(run).list_mut().into_iter().for_each(|it| it.push(rest.clone()))
        }
    }
    set_slot(m, run, &keys.task, Value::Int(ahead.0.into()));
    set_slot(m, run, &keys.position, Value::Float(0.0));
    Ok(run)
}

/// The promise of an async generator's item follows the task that made it.
fn note_task(m: &mut Machine, run: ObjectId, position: usize) {
    if let Some(task) = m.pause(Pause::Brief) {
        set_slot(m, run, &position.to_string().into(), Value::Int(task.0.into()));
    }
}

/// Starts a generator whose only reader takes so many items and then closes it.
pub fn start_for(m: &mut Machine, generator: &Value, count: usize) -> Flow<()> {
    if let Some((id, body)) = body_of(m, generator).filter(|_| count > 0)
        && slot(m, id, &m.runtime.keys.run).is_none()
    {
        start(m, id, &body, Some(count))?;
    }
    Ok(())
}

pub fn yield_one(m: &mut Machine, value: Value) -> Flow {
    let Some(Sink::Items(run, limit, is_async)) = m.runtime.sinks.last().cloned() else {
        return promise::await_value(m, value);
    };
    let value = if is_async { promise::await_value(m, value)? } else { value };
    let Some(items) = m.heap.edit(run).list_mut() else { return Ok(Value::Undefined) };
    items.push(value);
    let count = items.len();
    if Some(count) == limit && object::array::gap_in(items).is_none() {
        set_slot(m, run, &m.runtime.keys.settled.clone(), true.into());
        return Err(Signal::Jump(RETURN, Value::Undefined));
    }
    if is_async {
        note_task(m, run, count - 1);
    }
    m.yielded()?;
    Ok(Value::Undefined)
}

pub fn yield_all(m: &mut Machine, iterable: Value) -> Flow {
    let is_async = matches!(m.runtime.sinks.last(), Some(Sink::Items(.., true)));
    iterate::delegate(m, &iterable, is_async)
}

/// Does something with the run that the generator has, or gets now.
fn with_run<T>(
    m: &mut Machine,
    generator: &Value,
    action: &mut dyn FnMut(&mut Machine, ObjectId, &Body) -> Flow<T>,
) -> Flow<T> {
    let Some((id, body)) = body_of(m, generator) else {
        return Err(errors::throw(m, "TypeError", "this is not a generator".to_owned()));
    };
    let run = match slot(m, id, &m.runtime.keys.run) {
        None => start(m, id, &body, None)?,
        Some(Value::Object(run)) => run,
        Some(other) => {
            other.doubt().into_iter().for_each(|cause| m.doubt_everything(cause));
            other.objects().next().map_or_else(|| start(m, id, &body, None), Ok)?
        }
    };
    if slot(m, run, &m.runtime.keys.position).is_none() {
        m.skip(cause::ORDER, "a generator is asked while it runs".to_owned());
        return Err(errors::throw(m, "TypeError", "a generator is already running".to_owned()));
    }
    action(m, run, &body)
}

pub fn step(m: &mut Machine, generator: &Value) -> Flow<Step> {
    with_run(m, generator, &mut |m, run, _| advance(m, run))
}

fn advance(m: &mut Machine, run: ObjectId) -> Flow<Step> {
    let keys = m.runtime.keys.clone();
    let position = slot(m, run, &keys.position).unwrap_or_default();
    let taken = object::array::number_index(&position);
    if let Some(Value::Int(ahead)) = slot(m, run, &keys.task) {
        m.resume(Ahead(ahead as u32), taken.unwrap_or(usize::MAX));
    }
    let Some(taken) = taken else {
        let cause = position.doubt().cloned().unwrap_or_else(|| m.cause(cause::ORDER, ""));
        m.may_fail(&cause);
        let any = m.read_anywhere(run, Some(Unknown::new(cause.clone(), Type::Any).into()), &cause);
        return Ok(Step::Item(any.maybe(&cause)));
    };
    if let Some(item) = m.heap[run].list().and_then(|items| items.get(taken)).cloned() {
        set_slot(m, run, &keys.position, Value::Float(taken as f64 + 1.0));
        return Ok(Step::Item(item));
    }
    finish(m, run).map(Step::Done)
}

/// Takes how the generator ended. It is told once.
fn finish(m: &mut Machine, run: ObjectId) -> Flow {
    let keys = m.runtime.keys.clone();
    let object = m.heap.edit(run);
    object.list_mut().into_iter().for_each(Vec::clear);
    object.properties.remove(&keys.task);
    object.properties.set(&keys.position, Value::Float(0.0));
    let value = object.properties.remove(&keys.fulfilled);
    match object.properties.remove(&keys.rejected) {
        Some(error) => Err(Signal::Throw(error.present())),
        None => Ok(value.unwrap_or_default().present()),
    }
}

fn doubt_reader(m: &mut Machine, what: &str) {
    m.skip(cause::ORDER, format!("{what} a generator that has begun is not modelled"));
}

/// `next(sent)`.
pub fn next(m: &mut Machine, a: Arguments) -> Flow {
    if let Some((id, body)) = body_of(m, &a.this)
        && body.code.is_argument
        && !body.code.is_async
        && m.runtime.executors > 0
        && slot(m, id, &m.runtime.keys.run).is_none()
    {
        // A promise's executor drives it, and awaits each item.
        stop(m, id);
        let promise = promise::run_async(m, &mut |m| run_body(m, &body, Sink::Awaiter))?;
        return Ok(iterate::result(m, promise, true.into()));
    }
    with_run(m, &a.this, &mut |m, run, body| {
        let position = m.runtime.keys.position.clone();
        let has_begun = !slot(m, run, &position).is_some_and(|it| it.is(&Value::Float(0.0)));
        let facts = &body.code.facts;
        let listens = facts.uses_sent_values.get() || facts.delegates.get();
        if has_begun && listens && !matches!(a.get(0), Value::Undefined) {
            doubt_reader(m, "sending a value to");
        }
        let step = advance(m, run)?;
        Ok(iterate::result_of_step(m, step, run, &position))
    })
}

/// The same for an async generator, whose steps are promises.
pub fn asynchronously(m: &mut Machine, a: Arguments, method: crate::Native) -> Flow {
    let keys = m.runtime.keys.clone();
    let run = |m: &Machine| slot(m, a.this.as_object()?, &keys.run)?.as_object();
    let position = run(m).and_then(|run| slot(m, run, &keys.position));
    let position = position.as_ref().and_then(object::array::number_index).unwrap_or(0);
    let is_async = body_of(m, &a.this).is_some_and(|(_, body)| body.code.is_async);
    let result = promise::run_async(m, &mut |m| {
        if !is_async {
            return Err(errors::throw(m, "TypeError", "this is no async generator".to_owned()));
        }
        let step = method(m, a.clone())?;
        let key = m.runtime.keys.value.clone();
        let value = object::get(m, &step, &key)?;
        if promise::as_promise(m, &value).is_some() {
            let value = promise::await_value(m, value)?;
            object::set(m, &step, &key, value)?;
        }
        Ok(step)
    })?;
    let task = |at: usize| slot(m, run(m)?, &at.to_string().into());
    if let (Some(Value::Int(task)), Some(id)) =
        (task(position).or_else(|| task(usize::MAX)), result.as_object())
    {
        promise::follow_task(m, id, Task(task as u32));
    }
    Ok(result)
}

/// Gives a generator a run that is over.
fn stop(m: &mut Machine, generator: ObjectId) {
    let run = new_run(m, generator);
    set_slot(m, run, &m.runtime.keys.position.clone(), Value::Float(0.0));
}

/// Ends a generator early, as `return` and `throw` do.
pub fn close(m: &mut Machine, generator: &Value) -> Flow<()> {
    let keys = m.runtime.keys.clone();
    if let Some((id, _)) = body_of(m, generator).filter(|(id, _)| slot(m, *id, &keys.run).is_none())
    {
        stop(m, id);
    }
    with_run(m, generator, &mut |m, run, body| {
        let facts = &body.code.facts;
        let is_over = slot(m, run, &keys.task).is_none();
        let was_closed = slot(m, run, &keys.settled).is_some();
        if !is_over && !was_closed && (facts.has_try.get() || facts.delegates.get()) {
            doubt_reader(m, "closing");
        }
        match finish(m, run) {
            Err(thrown) if was_closed => Err(thrown),
            _ => Ok(()),
        }
    })
}
