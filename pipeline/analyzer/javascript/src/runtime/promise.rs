//! Promises. Async code is run at once and to its end, as a task that the engine checks for order.

use std::rc::Rc;

use super::object::{set_slot, slot};
use super::{JavaScript, Mode, Special, call, errors, microtasks, modules, object};
use crate::Machine;
use crate::engine::{
    Arguments, Cause, Failures, Flow, Hint, Kind, ObjectId, Pause, Side, Signal, Str, Task, Type,
    Unknown, Value, cause,
};

/// One wait runs no more timers than this.
const MOST_TIMERS: usize = 50;

pub fn new(m: &mut Machine) -> ObjectId {
    m.allocate(Some(m.runtime.prototypes.promise), Kind::Special(Special::Promise))
}

pub fn as_promise(m: &Machine, value: &Value) -> Option<ObjectId> {
    value.as_object().filter(|id| matches!(m.heap.sort_of(*id), Kind::Special(Special::Promise)))
}

/// `Promise.resolve`.
pub fn resolved(m: &mut Machine, value: Value) -> Flow {
    if as_promise(m, &value).is_some() {
        return Ok(value);
    }
    let promise = new(m);
    resolve(m, promise, value)?;
    Ok(promise.into())
}

/// The functions that resolve and reject a promise. Only the first call of either counts.
pub fn resolvers(m: &mut Machine, promise: ObjectId) -> [Value; 2] {
    let state = object::new_object(m);
    super::synchronize(m, state);
    [true, false].map(|resolves| {
        let native = crate::builtins::function(m, settle_once);
        call::bind(m, native, Arguments::new(state.into(), [promise.into(), resolves.into()]))
    })
}

fn settle_once(m: &mut Machine, a: Arguments) -> Flow {
    let (Value::Object(state), Value::Object(promise)) = (&a.this, a.get(0)) else {
        return Ok(Value::Undefined);
    };
    let key = m.runtime.keys.settled.clone();
    let mut act = |m: &mut Machine| {
        match a.get(1) {
            Value::Bool(true) => resolve(m, promise, a.get(2))?,
            _ => reject(m, promise, a.get(2))?,
        }
        Ok(Value::Undefined)
    };
    let earlier = slot(m, *state, &key);
    set_slot(m, *state, &key, true.into());
    match earlier {
        None => act(m),
        Some(Value::Maybe(maybe)) => m.perhaps(&maybe.guard, &mut act),
        Some(_) => Ok(Value::Undefined),
    }
}

pub fn resolve(m: &mut Machine, promise: ObjectId, value: Value) -> Flow<()> {
    let key = m.runtime.keys.fulfilled.clone();
    if value.as_object() == Some(promise) {
        let thrown = errors::throw(m, "TypeError", "a promise waits for itself".to_owned());
        return reject_thrown(m, promise, Err(thrown));
    }
    if value.as_object().is_none() || is_plain_promise(m, &value) || is_plain_collection(m, &value)
    {
        return settle(m, promise, &key, value);
    }
    let then = match object::get(m, &value, &m.runtime.keys.then.clone()) {
        Ok(then) if call::is_callable(m, &then) => then,
        Ok(_) => return settle(m, promise, &key, value),
        thrown => return reject_thrown(m, promise, thrown),
    };
    let [resolve, reject] = resolvers(m, promise);
    microtasks::run_deferred(m)?;
    let (result, _) = m.pausable(&mut |m| {
        m.pause(Pause::Brief);
        let given = Arguments::new(value.clone(), [resolve.clone(), reject.clone()]);
        m.catching(&mut |m| call::call(m, &then, given.clone()), &mut |m, error| {
            call::call(m, &reject, Arguments::new(Value::Undefined, [error]))
        })
    });
    result.map(drop)
}

/// Looking for a list's `then` is no read of its items, which a task may just have written.
fn is_plain_collection(m: &mut Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| {
        matches!(m.heap.sort_of(id), Kind::List(_) | Kind::Map(_))
            && !m.unwatched(|m| may_have_then(m, id))
    })
}

fn is_plain_promise(m: &Machine, value: &Value) -> bool {
    let then = |id| object::lookup(m, id, &m.runtime.keys.then).map(|it| &it.value);
    as_promise(m, value).and_then(then).is_some_and(|then| then.is(&m.runtime.promise_then))
}

fn reject_thrown(m: &mut Machine, promise: ObjectId, result: Flow) -> Flow<()> {
    match result {
        Err(Signal::Throw(error)) => reject(m, promise, error),
        other => other.map(drop),
    }
}

pub fn reject(m: &mut Machine, promise: ObjectId, error: Value) -> Flow<()> {
    if m.is_certain() {
        m.runtime.unhandled.push(promise);
    }
    settle(m, promise, &m.runtime.keys.rejected.clone(), error)
}

/// The value of a fulfilled promise may be another promise, which it then follows.
fn settle(m: &mut Machine, promise: ObjectId, key: &Str, value: Value) -> Flow<()> {
    let keys = m.runtime.keys.clone();
    set_slot(m, promise, key, value);
    set_slot(m, promise, &keys.settled, true.into());
    if let (Some(task), None) = (m.current_task(), slot(m, promise, &keys.task)) {
        set_slot(m, promise, &keys.task, Value::Int(task.0.into()));
    }
    let Some(reactions) = m.heap.edit(promise).properties.remove(&keys.reactions) else {
        return Ok(());
    };
    m.for_each(&reactions.present(), &mut |m, reaction| {
        call::call(m, &reaction, Arguments::default())
    })
}

/// Runs an async function's body, and gives its promise.
pub fn run_async(m: &mut Machine, body: Side<JavaScript>) -> Flow {
    let promise = new(m);
    run_for(m, promise, body)?;
    Ok(promise.into())
}

fn run_for(m: &mut Machine, promise: ObjectId, body: Side<JavaScript>) -> Flow<()> {
    let long_pauses = m.runtime.long_pauses;
    let mut task = None;
    let (result, failures) = m.holding_failures(&mut |m| {
        let (result, paused) = m.pausable(&mut |m| microtasks::with_own_line(m, body));
        task = paused;
        result
    });
    if let Some(task) = task {
        follow_task(m, promise, task);
    }
    if let Some(failures) = failures {
        set_slot(m, promise, &m.runtime.keys.failures.clone(), Value::Int(failures.0.into()));
        m.runtime.unasked.push(promise);
    }
    match result {
        Ok(value) => resolve(m, promise, value),
        Err(Signal::Throw(error)) => {
            m.note_caught(&error);
            reject(m, promise, error)
        }
        // It ends the program once something has happened, such as the end of its input.
        Err(Signal::Exit(true) | Signal::Stuck) if m.runtime.long_pauses > long_pauses => {
            set_slot(m, promise, &m.runtime.keys.never.clone(), true.into());
            Ok(())
        }
        Err(signal) => Err(signal),
    }
}

pub fn follow_task(m: &mut Machine, promise: ObjectId, task: Task) {
    set_slot(m, promise, &m.runtime.keys.task.clone(), Value::Int(task.0.into()));
}

/// `promise.then(on_value, on_error)`.
pub fn then(m: &mut Machine, promise: ObjectId, on_value: Value, on_error: Value) -> Flow {
    let result = new(m);
    react(m, Arguments::new(promise.into(), [on_value, on_error, result.into()]))?;
    Ok(result.into())
}

fn react(m: &mut Machine, a: Arguments) -> Flow {
    let (Value::Object(promise), Value::Object(result)) = (&a.this, a.get(2)) else {
        return Ok(Value::Undefined);
    };
    mark_handled(m, *promise);
    if let Some(pending) = pending_source(m, *promise) {
        let native = crate::builtins::function(m, react);
        let reaction = call::bind(m, native, a);
        return add_reaction(m, pending, reaction);
    }
    if microtasks::are_deferred(m) && is_settled_here(m, *promise) {
        let native = crate::builtins::function(m, react);
        let reaction = call::bind(m, native, a);
        return microtasks::defer(m, reaction);
    }
    microtasks::run_deferred(m)?;
    let [on_value, on_error] = [0, 1].map(|at| a.get(at));
    let is_given = |m: &Machine, it: &Value| it.doubt().is_some() || call::is_callable(m, it);
    let handles_errors = is_given(m, &on_error);
    let with = |value| Arguments::new(Value::Undefined, [value]);
    run_for(m, result, &mut |m| {
        m.pause_in_line();
        let mut fulfil = |m: &mut Machine| match outcome(m, *promise)? {
            value if !is_given(m, &on_value) => Ok(value),
            value if !handles_errors => call::call(m, &on_value, with(value)),
            // Its errors are not for the other function.
            value => run_async(m, &mut |m| call::call(m, &on_value, with(value.clone()))),
        };
        if !handles_errors {
            return fulfil(m);
        }
        m.catching(&mut fulfil, &mut |m, error| call::call(m, &on_error, with(error)))
    })?;
    Ok(Value::Undefined)
}

fn add_reaction(m: &mut Machine, promise: ObjectId, reaction: Value) -> Flow {
    let key = m.runtime.keys.reactions.clone();
    let mut reactions = match slot(m, promise, &key) {
        Some(earlier) => m.items(&earlier.present())?,
        None => Vec::new(),
    };
    reactions.push(reaction);
    let list = object::new_array(m, reactions);
    super::synchronize(m, list);
    set_slot(m, promise, &key, list.into());
    Ok(Value::Undefined)
}

/// The promise that this one is or follows, if that has not settled on any path.
fn pending_source(m: &Machine, promise: ObjectId) -> Option<ObjectId> {
    let keys = &m.runtime.keys;
    let next = |id: &ObjectId| as_promise(m, &slot(m, *id, &keys.fulfilled)?);
    let last = std::iter::successors(Some(promise), next).take(1000).last()?;
    slot(m, last, &keys.settled).is_none().then_some(last)
}

fn mark_handled(m: &mut Machine, promise: ObjectId) {
    m.runtime.unhandled.retain(|id| *id != promise);
    m.runtime.unasked.retain(|id| *id != promise);
}

/// The `await` operator. A library's model is not late for having one.
pub fn await_value(m: &mut Machine, value: Value) -> Flow {
    microtasks::run_deferred(m)?;
    if m.runtime.mode != Mode::Library {
        m.pause_in_line();
    }
    wait(m, value)
}

/// What awaiting a value gives.
pub fn wait(m: &mut Machine, value: Value) -> Flow {
    match &value {
        Value::Object(id) if as_promise(m, &value).is_some() => outcome(m, *id),
        Value::Object(id) if may_have_then(m, *id) => {
            let promise = resolved(m, value)?;
            m.lose_turn();
            wait(m, promise)
        }
        Value::Unknown(unknown) => match unknown.hint {
            Hint::Candidate(id) if may_have_then(m, id) => {
                let mut nothing = |_: &mut Machine| Ok(Unknown::nothing(&unknown.cause));
                m.fork(&unknown.cause, &mut |m| wait(m, id.into()), &mut nothing)
            }
            Hint::OneOf(_) => m.split(&value, &mut wait),
            Hint::Candidate(_) => Ok(value),
            _ if matches!(unknown.ty, Type::Any | Type::Defined)
                && unknown.truthy != Some(false) =>
            {
                wait_for_event(m, &unknown.cause);
                Ok(value)
            }
            _ => Ok(value),
        },
        _ => Ok(value),
    }
}

fn may_have_then(m: &Machine, id: ObjectId) -> bool {
    object::lookup(m, id, &m.runtime.keys.then).is_some()
}

/// What follows comes after something outside the program, which may fail.
pub fn wait_for_event(m: &mut Machine, cause: &Rc<Cause>) {
    pause_for_long(m);
    m.may_fail(cause);
}

pub fn pause_for_long(m: &mut Machine) {
    m.runtime.long_pauses += 1;
    m.pause(Pause::Long);
    m.wait_for_brief_tasks();
}

fn outcome(m: &mut Machine, promise: ObjectId) -> Flow {
    let keys = m.runtime.keys.clone();
    mark_handled(m, promise);
    if slot(m, promise, &keys.never).is_some_and(|it| it.doubt().is_none()) {
        pause_for_long(m);
        return Err(Signal::Stuck);
    }
    microtasks::run_deferred(m)?;
    run_timers(m, promise)?;
    if let Some(&Value::Int(task)) = slot(m, promise, &keys.task).as_ref().map(Value::inner) {
        m.wait_for(Task(task as u32));
    }
    if let Some(&Value::Int(held)) = slot(m, promise, &keys.failures).as_ref().map(Value::inner) {
        m.raise_failures(Failures(held as u32));
    }
    let value = slot(m, promise, &keys.fulfilled);
    let settled = slot(m, promise, &keys.settled);
    if !matches!(settled, Some(Value::Bool(true))) {
        let event = || m.cause(cause::ORDER, "waits for an event");
        let cause = settled.and_then(|it| it.doubt().cloned()).unwrap_or_else(event);
        wait_for_event(m, &cause);
        let later = Unknown::new(cause.clone(), Type::Any).into();
        let value = m.any_of(value.into_iter().chain([later]), &cause);
        return m.deeper(|m| wait(m, value));
    }
    match (slot(m, promise, &keys.rejected), &value) {
        (Some(Value::Maybe(error)), Some(_)) => m.may_throw(error.value.clone(), &error.guard),
        (Some(error), _) => return Err(Signal::Throw(error.inner().clone())),
        (None, _) => {}
    }
    let value = value.unwrap_or_default().inner().clone();
    // A thenable has been asked when the promise was resolved.
    if value.as_object().is_some() && as_promise(m, &value).is_none() {
        return Ok(value);
    }
    if as_promise(m, &value).is_some() {
        m.lose_turn();
    }
    m.deeper(|m| wait(m, value))
}

fn run_timers(m: &mut Machine, promise: ObjectId) -> Flow<()> {
    for _ in 0..MOST_TIMERS {
        let is_pending = slot(m, promise, &m.runtime.keys.settled).is_none();
        if !is_pending || !modules::is_loaded(m, "timers.ts") {
            break;
        }
        pause_for_long(m);
        let advance = modules::runtime_export(m, "timers.ts", "advance")?;
        if !matches!(call::call(m, &advance, Arguments::default())?, Value::Bool(true)) {
            break;
        }
    }
    Ok(())
}

/// Whether the current line of code has itself given the promise its value.
fn is_settled_here(m: &Machine, promise: ObjectId) -> bool {
    let keys = &m.runtime.keys;
    let own = m.current_task().map(|task| Value::Int(task.0.into()));
    let is_own =
        slot(m, promise, &keys.task).is_none_or(|task| own.is_some_and(|own| own.is(&task)));
    let value = slot(m, promise, &keys.fulfilled);
    is_own && value.is_some_and(|it| it.doubt().is_none() && as_promise(m, &it).is_none())
}

/// Whether it is known when the promise settles, compared with others.
pub fn is_timely(m: &Machine, promise: ObjectId) -> bool {
    let keys = &m.runtime.keys;
    let value = slot(m, promise, &keys.fulfilled).unwrap_or_default();
    slot(m, promise, &keys.task).is_none()
        && value.doubt().is_none()
        && as_promise(m, &value).is_none()
}

/// A rejection that nothing has handled goes to the program's listener, or ends the process.
pub fn report_unhandled(m: &mut Machine) -> Flow<()> {
    let unhandled = std::mem::take(&mut m.runtime.unhandled);
    let Some(listener) = m.runtime.rejection_listener.clone() else {
        let error = unhandled.first().and_then(|id| slot(m, *id, &m.runtime.keys.rejected));
        return error.map_or(Ok(()), |error| Err(Signal::Throw(error.inner().clone())));
    };
    for promise in [unhandled, std::mem::take(&mut m.runtime.unasked)].concat() {
        then(m, promise, Value::Undefined, listener.clone())?;
    }
    Ok(())
}
