//! Returns that carry an error, panics and deferred calls.

use std::rc::Rc;

use super::call::{self, DEFERRED, ON_ERROR};
use super::{Go, Special, collections, operators, values};
use crate::Machine;
use crate::engine::walk::Visit;
use crate::engine::{Arguments, Flow, Frame, Kind, Label, RETURN, Side, Signal, Value};
use crate::project::types::{ANY_LIST, ERROR, TypeId};

/// Each active [`apart`] has two labels of its own, above those of any function.
const FIRST_LABEL: Label = Label::MAX / 2;

/// Where the call that the innermost [`apart`] makes jumps to with an error.
pub fn failure_label(m: &Machine) -> Label {
    FIRST_LABEL + 2 * m.runtime.partings
}

/// Makes a call, and goes on with its results: once where it succeeds, and once where it fails.
pub fn apart(m: &mut Machine, call: Side<Go>, then: Visit<Go>) -> Flow {
    m.runtime.partings += 1;
    let failed = failure_label(m);
    let done = failed + 1;
    let mut blame = None;
    let result = m.labeled(done, |m| {
        let results = m.labeled(failed, |m| {
            let result = call(m).and_then(|results| then(m, results));
            if let Err(Signal::Exit(false)) = result {
                blame = Some((m.seen.last_caught.clone(), m.place));
            }
            Err(Signal::Jump(done, result?))
        })?;
        then(m, results)
    });
    m.runtime.partings -= 1;
    // An exit that no error led to says more about why the server does not start.
    if let (Err(Signal::Exit(false)), Some(blame)) = (&result, blame) {
        (m.seen.last_caught, m.place) = blame;
    }
    result
}

/// Parts the results of a library's constructor, which gives either an object or an error.
pub fn part(m: &mut Machine, results: Value, receivers: usize) -> Flow {
    let Some(made) = results.as_unknown().filter(|it| receivers == 2 && it.truthy == Some(true))
    else {
        return Ok(results);
    };
    let failed = failure_label(m);
    let success = values::tuple(m, vec![results.clone(), Value::Null]);
    let failure = values::tuple(m, vec![values::unknown(&made.cause), results.clone()]);
    m.fork(&made.cause, &mut |_| Err(Signal::Jump(failed, failure.clone())), &mut |_| {
        Ok(success.clone())
    })
}

/// Leaves a function with its results. An error takes the way that the caller has asked for.
pub fn leave(m: &mut Machine, on_error: &Value, results: Vec<Value>, last_type: TypeId) -> Flow {
    let exit = |m: &mut Machine, label: Label, error: Option<Value>| {
        let mut results = results.clone();
        results.last_mut().into_iter().zip(error).for_each(|(last, error)| *last = error);
        Err(Signal::Jump(label, call::pack(m, results)))
    };
    let (&Value::Int(failed), ERROR, Some(error)) = (on_error, last_type, results.last()) else {
        return exit(m, RETURN, None);
    };
    match (operators::is_nil(m, error), error) {
        (Value::Bool(true), _) => exit(m, RETURN, None),
        (Value::Unknown(_), Value::Unknown(error)) => m.fork(
            &error.cause,
            &mut |m| exit(m, failed as Label, Some(error.assuming(true))),
            &mut |m| exit(m, RETURN, Some(Value::Null)),
        ),
        _ => exit(m, failed as Label, None),
    }
}

pub fn defer(m: &mut Machine, own: &Rc<Frame>, callee: Value, arguments: Arguments) {
    let pending = m.allocate(None, Kind::Special(Special::Pending(callee, Rc::new(arguments))));
    let earlier = collections::elements(m, &own.get(DEFERRED));
    let calls = values::list(m, ANY_LIST, [pending.into()].into_iter().chain(earlier).collect());
    m.heap.store(own, DEFERRED, calls);
}

/// Runs the body of a function that defers calls, and those calls on every path that leaves it.
/// `finish` is given the results, which are undefined after a panic that was recovered.
pub fn with_deferred(
    m: &mut Machine,
    own: &Rc<Frame>,
    may_recover: bool,
    body: Side<Go>,
    finish: Visit<Go>,
) -> Flow {
    let mut guarded = |m: &mut Machine| {
        let failed = Value::Int(failure_label(m).into());
        m.heap.store(own, ON_ERROR, failed);
        if !may_recover && !m.has_handler() {
            return body(m);
        }
        m.catching(body, &mut |m, panic| recover_from(m, own, panic))
    };
    apart(m, &mut guarded, &mut |m, results| {
        run_deferred(m, own, Value::Undefined)?;
        finish(m, results)
    })
}

fn recover_from(m: &mut Machine, own: &Rc<Frame>, panic: Value) -> Flow {
    let left = run_deferred(m, own, panic.clone())?;
    let mut go_on = |_: &mut Machine| Err(Signal::Throw(panic.clone()));
    match left {
        _ if left.is(&panic) => go_on(m),
        Value::Unknown(left) => m.fork(&left.cause, &mut go_on, &mut |_| Ok(Value::Undefined)),
        _ => Ok(Value::Undefined),
    }
}

/// Makes each deferred call once. Gives the panic, or undefined if there is none any more.
fn run_deferred(m: &mut Machine, own: &Rc<Frame>, panic: Value) -> Flow {
    let deferred = own.get(DEFERRED);
    m.heap.store(own, DEFERRED, Value::Null);
    let state = m.heap.frame(None, vec![panic], 1);
    let outer = m.runtime.panic.replace(state.clone());
    let pending = collections::elements(m, &deferred);
    let result = run_each(m, &pending);
    m.runtime.panic = outer;
    result.map(|_| state.get(0))
}

/// A deferred call that panics leaves the others to be made.
fn run_each(m: &mut Machine, pending: &[Value]) -> Flow {
    let Some((first, rest)) = pending.split_first() else { return Ok(Value::Undefined) };
    let mut run =
        |m: &mut Machine| m.visit_entry(first.clone(), &mut |m, it| call::with(m, &it, []));
    m.with_cleanup(&mut run, &mut |m| m.deeper(|m| run_each(m, rest)))
}

/// `recover()`.
pub fn recover(m: &mut Machine) -> Value {
    let Some(state) = m.runtime.panic.clone() else { return Value::Null };
    let panic = state.get(0);
    m.heap.store(&state, 0, Value::Undefined);
    if panic.is_nullish() { Value::Null } else { panic }
}
