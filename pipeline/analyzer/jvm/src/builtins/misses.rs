//! What becomes of a call that no model answers: an unknown result, and doubt about whatever it may
//! have changed.

use super::{Answer, Miss, views};
use crate::prelude::*;
use crate::runtime::{calls, unmodelled};

/// The starts of the names of methods that keep what they are given.
const STORING: &[&str] =
    &["add", "put", "push", "offer", "insert", "append", "accumulate", "plusAssign", "set"];
const REMOVING: &[&str] =
    &["remove", "retain", "clear", "pop", "poll", "delete", "drain", "without", "minusAssign"];
const REPLACING: &[&str] = &["replace", "merge", "compute", "fill", "lazySet", "complete"];
const REORDERING: &[&str] = &["reverse", "shuffle", "swap", "rotate", "sort"];
/// These change their receiver, but many free functions start so too.
const AMBIGUOUS: &[&str] = &["load", "with", "next", "arraycopy", "listIterator"];

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

pub fn is_mutator(name: &str) -> bool {
    [STORING, REMOVING, REPLACING, REORDERING].iter().any(|starts| starts_with_any(name, starts))
        && !starts_with_any(name, &["sorted", "reversed", "shuffled", "setOf"])
}

/// Turns a miss into an unknown. A collection that the call may have changed is in doubt from then
/// on.
pub fn or_unknown(
    m: &mut Machine,
    answer: Answer,
    receiver: &Value,
    name: &str,
    args: &Args,
) -> Flow {
    let is_absent = match answer {
        Ok(value) => return Ok(value),
        Err(Miss::Signal(signal)) => return Err(signal),
        Err(miss) => matches!(miss, Miss::Absent),
    };
    let path = m.path_in(receiver);
    let inherited = m
        .class_of(receiver)
        .and_then(|class| Some(m.runtime.program.lineage(&class).1.first()?.name.clone()));
    let result = match (path.clone().or(inherited), receiver) {
        (Some(path), _) if is_absent => {
            unmodelled::unmodelled_call(m, &format!("{path}.{name}"), args)
        }
        (_, Value::Unknown(unknown)) => unmodelled::unknown_call(m, unknown, name, args),
        _ => m.unknown_from_any(
            path.is_none().then_some(receiver).into_iter().chain(args.all()),
            Sort::Any,
            &format!("this use of `{name}` is not modelled"),
        ),
    };
    let Some(cause) = result.doubt() else { return Ok(result) };
    if is_mutator(name) || starts_with_any(name, AMBIGUOUS) {
        let target = if path.is_some() {
            args.get(if name == "arraycopy" { 2 } else { 0 })
        } else {
            receiver.clone()
        };
        forget_by(m, &target, name, cause);
    }
    let is_collection = m.is_list(receiver) || m.is_map(receiver);
    // Kotlin's `mapTo` and its like fill their first argument.
    if (name.ends_with("To") && name != "compareTo" || name == "toCollection") && is_collection {
        forget(m, &args.get(0), cause);
    }
    if (is_collection || receiver.as_str().is_some()) && !starts_with_any(name, STORING) {
        visit_unknown_items(m, &args.last(), cause)?;
    }
    Ok(result)
}

/// What a function does to the program's own objects, if a library calls it, may happen any number
/// of times.
pub fn visit_unknown_items(m: &mut Machine, function: &Value, cause: &Rc<Cause>) -> Flow<()> {
    let Some(id) = function.as_object().filter(|_| calls::is_callable(m, function)) else {
        return Ok(());
    };
    let count = if let Kind::Closure(lambda, _) = &m.heap[id].kind {
        lambda.signature.0.parameters.len()
    } else {
        1
    };
    let items = vec![Value::from(Unknown::new(cause.clone(), Sort::Any)); count];
    m.perhaps(cause, &mut |m| m.apply(function, &items)).map(drop)
}

/// The object that holds the contents of a view, or of a subclass of a library's collection.
fn holder(m: &Machine, target: &Value) -> Value {
    let inner = m.delegate(target).unwrap_or(target.clone());
    views::source(m, &inner).unwrap_or(inner)
}

/// As [`spoil`], and the method's name says what else may have happened to a map's entries.
pub fn forget_by(m: &mut Machine, target: &Value, method: &str, cause: &Rc<Cause>) {
    forget(m, target, cause);
    let removes = starts_with_any(method, REMOVING);
    let replaces = starts_with_any(method, REPLACING);
    let holder = holder(m, target);
    if let Some(id) = holder.as_object().filter(|_| m.is_map(&holder) && (removes || replaces)) {
        for (_, value) in m.heap.edit(id).map_mut().into_iter().flat_map(|map| map.values_mut()) {
            *value = if removes { value.clone().maybe(cause) } else { Value::any_entries(cause) };
        }
    }
}

/// A list may now hold anything, and a map may hold more.
pub fn forget(m: &mut Machine, target: &Value, cause: &Rc<Cause>) {
    let target = &holder(m, target);
    let unknown = Value::from(Unknown::new(cause.clone(), Sort::Any));
    match m.tag(target) {
        "StringBuilder" => m.set(target, "text", unknown.clone()),
        "Holder" => m.set(target, "value", unknown.clone()),
        _ => {}
    }
    let Some(id) = target.as_object().filter(|_| m.is_list(target) || m.is_map(target)) else {
        return;
    };
    let object = m.heap.edit(id);
    match &mut object.kind {
        Kind::List(items) => {
            *items = items.drain(..).chain([unknown]).map(|item| item.maybe(cause)).collect()
        }
        _ => object.open = Some(cause.clone()),
    }
}
