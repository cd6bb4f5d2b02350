//! Proxies.

use super::{get, integrity};
use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, ObjectId, Value, cause};
use crate::runtime::{Special, call};

/// The target and the handler.
#[inline]
pub fn parts(m: &Machine, id: ObjectId) -> Option<(ObjectId, ObjectId)> {
    match m.heap[id].kind {
        Kind::Special(Special::Proxy { target, handler }) => Some((target, handler)),
        _ => None,
    }
}

/// Calls a trap, if the handler has that one.
pub fn trap<const N: usize>(
    m: &mut Machine,
    target: ObjectId,
    handler: ObjectId,
    name: &str,
    arguments: [Value; N],
) -> Flow<Option<Value>> {
    let function = get(m, &handler.into(), &m.runtime.program.names.intern(name))?;
    if function.is_nullish() {
        return Ok(None);
    }
    let answer =
        m.deeper(|m| call::call(m, &function, Arguments::new(handler.into(), arguments)))?;
    // A trap may not contradict what is fixed in the target.
    let mut properties = m.heap[target].properties.iter();
    let is_fixed = properties.any(|it| it.flags.fixed && it.key != m.runtime.keys.prototype);
    if is_fixed || integrity::level(m, target).is_some() {
        may_break_invariant(m);
    }
    Ok(Some(answer))
}

pub fn may_break_invariant(m: &mut Machine) {
    m.may_fail(&m.cause(cause::UNMODELLED_FEATURE, "a proxy's invariants are not modelled"));
}

/// What a trap that gives a truth value says. If that is not known, the change may be refused.
pub fn agrees(m: &mut Machine, answer: &Value) -> Flow<bool> {
    Ok(m.decide(answer)?.unwrap_or_else(|unknown| {
        m.may_fail(&unknown.cause);
        true
    }))
}

/// For an operation whose trap is not modelled.
pub fn doubt_trap(m: &mut Machine, handler: ObjectId, name: &str) {
    let key = m.runtime.program.names.intern(name);
    let is_trapped = super::lookup(m, handler, &key).is_some_and(|it| !it.value.is_nullish());
    if is_trapped || parts(m, handler).is_some() {
        m.skip(cause::UNMODELLED_FEATURE, format!("a proxy's trap `{name}` is not modelled"));
    }
}
